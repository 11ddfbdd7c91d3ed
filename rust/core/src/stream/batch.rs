//! Turns a block into tokens, by reading its columns or by tagging its text.

use std::ops::Range;

use super::tagging::{Tagging, lemmatize};
use crate::Result;
use crate::machine::vectorized;
use crate::read::{Block, Keys, Layout, Lexicon, Notes, Reader, Token, TokenId, Tokens};

/// The tokens of one block.
pub struct Batch<'a> {
    pub block: &'a Block,
    pub lexicon: &'a Lexicon,
    /// Whole sentences, with an edge before the first and after the last. Edges may repeat.
    pub ids: &'a [TokenId],
    pub(super) offsets: &'a [u32],
    /// Tokens before this one belong to the previous block, and are here only to be looked back at.
    pub start: usize,
}

pub struct Sentence {
    pub tokens: Range<usize>,
    pub line: u64,
}

impl Batch<'_> {
    pub fn token(&self, at: usize) -> Token<'_> {
        self.lexicon.get(self.ids[at])
    }

    /// How many tokens after this one its syntactic head is, or 0 for a root, if the input is parsed CoNLL-U.
    pub fn head(&self, at: usize) -> Option<isize> {
        matches!(self.block.origin.layout, Layout::Columns(_)).then_some(())?;
        let line = self.block.text[self.offsets[at] as usize..].split(|&byte| byte == b'\n').next()?;
        let number = |field| std::str::from_utf8(field).ok()?.parse::<u16>().ok().map(|n| n as isize);
        let mut fields = line.split(|&byte| byte == b'\t');
        let (own, head) = (number(fields.next()?)?, number(fields.nth(5)?)?);
        Some(if head == 0 { 0 } else { head - own })
    }

    /// Where the sentence of the token at `at` starts, looking back a thousand tokens at most.
    pub fn sentence_start(&self, at: usize) -> usize {
        at - self.ids[..at].iter().rev().take(1000).take_while(|id| !id.is_edge()).count()
    }

    /// The block's own sentences.
    pub fn sentences(&self) -> impl Iterator<Item = Sentence> {
        let (mut next, mut counted, mut line) = (self.start, 0, self.block.first_line);
        self.ids[self.start..].split(|id| id.is_edge()).filter_map(move |ids| {
            let tokens = next..next + ids.len();
            next = tokens.end + 1;
            let offset = ids.first().map(|_| self.offsets[tokens.start] as usize)?;
            line += self.block.origin.lines_in(&self.block.text[std::mem::replace(&mut counted, offset)..offset]);
            Some(Sentence { tokens, line })
        })
    }

    /// Writes a sentence on one line, and gives the bytes that each token takes in it. Raw text keeps its spacing.
    pub fn write(&self, tokens: Range<usize>, text: &mut String, spans: &mut Vec<Range<usize>>) {
        text.clear();
        spans.clear();
        let raw = matches!(self.block.origin.layout, Layout::Text { .. });
        self.lexicon.prefetch(&self.ids[tokens.clone()]);
        for at in tokens.clone() {
            let token = self.token(at);
            let joined = at == tokens.start || {
                let before = self.token(at - 1);
                if self.ids[at].is_edge() || self.ids[at - 1].is_edge() {
                    self.ids[at].is_edge()
                } else if raw {
                    self.offsets[at - 1] as usize + before.form.len() == self.offsets[at] as usize
                } else {
                    matches!(token.tag.name(), "," | "SENT" | ")" | "POS" | "''")
                        || matches!(token.form, ";" | ":" | "n't")
                        || matches!(before.tag.name(), "(" | "``")
                }
            };
            text.extend((!joined).then_some(' '));
            spans.push(text.len()..text.len() + token.form.len());
            text.push_str(token.form);
        }
    }
}

/// One thread's memory of the tokens that it has met.
#[derive(Default)]
pub(super) struct Decoder {
    pub lexicon: Lexicon,
    /// A line's bytes mean something else in another layout.
    keys: Vec<(Layout, Keys)>,
    tokens: Tokens,
    tagging: Option<Tagging>,
}

impl Decoder {
    pub fn decode<'a>(&'a mut self, block: &'a Block, notes: &mut Notes) -> Result<Batch<'a>> {
        self.tokens.clear();
        self.tokens.push(TokenId::PARAGRAPH, 0);
        self.read(block, 0..block.context, &mut Notes::default())?;
        let start = self.tokens.ids.len();
        self.read(block, block.context..block.text.len(), notes)?;
        self.tokens.push(TokenId::PARAGRAPH, block.text.len());
        let Tokens { ids, offsets } = &self.tokens;
        let (tokens, sentences) = vectorized(
            #[inline(always)]
            || {
                let words =
                    ids[start..].iter().zip(&ids[start - 1..]).map(|(id, last)| (!id.is_edge(), last.is_edge()));
                words.fold((0, 0), |sums, (word, opens)| (sums.0 + u32::from(word), sums.1 + u32::from(word & opens)))
            },
        );
        notes.tokens += u64::from(tokens);
        notes.sentences += u64::from(sentences);
        Ok(Batch { block, lexicon: &self.lexicon, ids, offsets, start })
    }

    fn read(&mut self, block: &Block, part: Range<usize>, notes: &mut Notes) -> Result<()> {
        let layout = &block.origin.layout;
        let at = self.keys.iter().position(|(known, _)| known == layout).unwrap_or_else(|| {
            self.keys.push((layout.clone(), Keys::default()));
            self.keys.len() - 1
        });
        let (first, keys) = (self.tokens.ids.len(), &mut self.keys[at].1);
        let mut reader = Reader { keys, lexicon: &mut self.lexicon, tokens: &mut self.tokens, notes, lemmatize };
        match layout {
            Layout::Columns(columns) => {
                columns.read(block, part, &mut reader)?;
                if columns.order.tag.is_none() {
                    self.tagging.get_or_insert_default().tag_anew(first, &mut reader);
                }
                Ok(())
            }
            Layout::Text { lines, .. } => self.tagging.get_or_insert_default().read(block, part, *lines, &mut reader),
            Layout::Skipped(_) => Ok(()),
        }
    }
}
