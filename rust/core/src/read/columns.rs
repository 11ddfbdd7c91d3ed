//! Reads tagged text with one token a line: vertical files and CoNLL-U.
//!
//! A line is taken apart only the first time that its form, tag and lemma are met. After that it costs one look-up.

use std::ops::Range;

use super::scan::{STRETCH, line_ends, mask};
use super::{Block, Keys, Lexicon, Notes, Tag, Tagset, Token, TokenId, Tokens};
use crate::Result;
use crate::machine::vectorized;

/// What ends a sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sentences {
    /// `<s>` and `</s>`.
    Markup,
    BlankLines,
    /// A token tagged `SENT`, or a blank line.
    Punctuation,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Columns {
    pub conllu: bool,
    pub form: usize,
    pub tag: usize,
    pub lemma: usize,
    /// How many columns a line has.
    pub width: usize,
    pub tagset: &'static str,
    pub sentences: Sentences,
}

enum Line<'a> {
    /// Markup, a comment or a blank line.
    Mark(TokenId),
    Token(Token<'a>),
    /// A token with a tag that the tag set lacks.
    Unmapped(Token<'a>, &'a str),
    Bad(String),
}

impl Columns {
    fn parse<'a>(&self, line: &'a str) -> Line<'a> {
        let line = line.trim_end_matches(['\r', '\n']);
        if let Some(mark) = self.mark(line) {
            return Line::Mark(mark);
        }
        let fields = || line.split('\t').filter(|field| self.conllu || !field.is_empty());
        let field = |column| fields().nth(column).map(str::trim);
        let (Some(form), Some(name), Some(lemma)) = (field(self.form), field(self.tag), field(self.lemma)) else {
            let (found, needed) = (fields().count(), self.last() + 1);
            return Line::Bad(format!("the line has {found} of the {needed} columns that a token needs; mend it"));
        };
        match Tagset::named(self.tagset).and_then(|set| set.map(name, lemma)) {
            Some(tag) => Line::Token(Token { form, tag, lemma }),
            None => Line::Unmapped(Token { form, tag: Tag::unknown(), lemma }, name),
        }
    }

    /// What a line stands for if it is not a token.
    fn mark(&self, line: &str) -> Option<TokenId> {
        let trimmed = line.trim();
        if trimmed.is_empty() {
            return Some(if self.sentences == Sentences::Markup { TokenId::NOTHING } else { TokenId::SENTENCE });
        }
        if self.conllu {
            return match trimmed.strip_prefix('#').map(str::trim_start) {
                Some(note) if note.starts_with("newpar") || note.starts_with("newdoc") => Some(TokenId::PARAGRAPH),
                Some(_) => Some(TokenId::NOTHING),
                None => {
                    line.split_once('\t').is_some_and(|(id, _)| id.contains(['-', '.'])).then_some(TokenId::NOTHING)
                }
            };
        }
        let element = trimmed.strip_prefix('<')?.strip_suffix('>').filter(|inside| !inside.contains('\t'))?;
        Some(match element.trim_start_matches('/').split([' ', '/']).next() {
            Some("s") => TokenId::SENTENCE,
            Some("p" | "text" | "doc" | "head") => TokenId::PARAGRAPH,
            _ => TokenId::NOTHING,
        })
    }

    fn last(&self) -> usize {
        self.form.max(self.tag).max(self.lemma)
    }

    /// The part of a line that decides its token, if that is plain to see. Other columns, such as a parse, would
    /// make nearly every line distinct.
    #[inline(always)]
    fn key(&self, text: &[u8], line: Range<usize>) -> Option<Range<usize>> {
        let mut tabs = mask(text, line.start, b'\t');
        let (first, doubled) = (tabs.trailing_zeros() as usize, tabs & tabs >> 1);
        for _ in 0..self.last() {
            tabs &= tabs.wrapping_sub(1);
        }
        let end = tabs.trailing_zeros() as usize;
        if end >= line.len().min(64) || doubled << (63 - end) != 0 {
            return None;
        }
        let start = if self.conllu { first + 1 } else { 0 };
        // A CoNLL-U word has a plain number. Ranges and empty nodes have three characters or more.
        let word = !self.conllu || text[line.start].is_ascii_digit() && first < 3;
        word.then_some(line.start + start..line.start + end)
    }

    /// Adds the tokens of a part of the block.
    pub fn read(&self, block: &Block, part: Range<usize>, reader: &mut Reader) -> Result<()> {
        let first = reader.tokens.ids.len();
        if self.width <= self.last() + 1 {
            vectorized(
                #[inline(always)]
                || self.read_keyed(block, part, reader, Some),
            )?;
        } else {
            vectorized(
                #[inline(always)]
                || self.read_keyed(block, part, reader, |line| self.key(&block.text, line)),
            )?;
        }
        if self.sentences == Sentences::Punctuation {
            let Tokens { ids, offsets } = &mut *reader.tokens;
            let (stop, read) = (Tag::named("SENT"), ids.split_off(first).into_iter().zip(offsets.split_off(first)));
            for (id, offset) in read {
                reader.tokens.push(id, offset as usize);
                if Some(reader.lexicon.get(id).tag) == stop {
                    reader.tokens.push(TokenId::SENTENCE, offset as usize);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn read_keyed(
        &self,
        block: &Block,
        part: Range<usize>,
        reader: &mut Reader,
        key_of: impl Fn(Range<usize>) -> Option<Range<usize>>,
    ) -> Result<()> {
        let text = &block.text[..];
        let (mut start, mut ends) = (part.start as u32, [0; _]);
        for from in part.clone().step_by(STRETCH) {
            let ends = line_ends(&text[..part.end], from, &mut ends);
            let Some((last, others)) = ends.split_last() else { continue };
            let Tokens { ids, offsets } = &mut *reader.tokens;
            let first = ids.len();
            offsets.push(std::mem::replace(&mut start, last + 1));
            offsets.extend(others.iter().map(|end| end + 1));
            let lines = offsets[first..].iter().zip(ends).map(|(&start, &end)| start as usize..end as usize);
            // A line with no key asks for one that is too long to be found.
            reader.keys.guess_all(text, lines.map(|line| key_of(line).unwrap_or(0..usize::MAX)), ids);
            for chunk in (first..first + ends.len()).step_by(32) {
                let ids = reader.tokens.ids[chunk..].iter().take(32);
                let mut unsure = ids.enumerate().fold(0, |bits, (at, &id)| bits | u32::from(id == Keys::UNSURE) << at);
                while unsure != 0 {
                    let at = chunk + unsure.trailing_zeros() as usize;
                    let line = reader.tokens.offsets[at] as usize..ends[at - first] as usize;
                    let key = key_of(line.clone());
                    reader.tokens.ids[at] = match key.clone().and_then(|key| reader.keys.get(text, key)) {
                        Some(id) => id,
                        None => self.meet(block, line, key, reader)?,
                    };
                    unsure &= unsure - 1;
                }
            }
            reader.tokens.drop_nothing(first);
        }
        Ok(())
    }

    /// Takes apart a line that the table does not know.
    #[cold]
    fn meet(
        &self,
        block: &Block,
        line: Range<usize>,
        key: Option<Range<usize>>,
        reader: &mut Reader,
    ) -> Result<TokenId> {
        let read = match std::str::from_utf8(&block.text[line.clone()]) {
            Ok(text) => self.parse(text),
            Err(_) => Line::Bad(super::NOT_UTF8.into()),
        };
        let (id, keep) = match read {
            // Markup with attributes seldom comes twice.
            Line::Mark(id) => (id, line.len() < 10 && !self.conllu),
            Line::Token(token) => (reader.lexicon.add(token), true),
            Line::Unmapped(token, name) => {
                *reader.notes.unmapped_tags.entry(name.to_owned()).or_default() += 1;
                (reader.lexicon.add(token), false)
            }
            Line::Bad(problem) => {
                reader.notes.bad_line(block, line.start, &problem)?;
                (TokenId::SENTENCE, false)
            }
        };
        if let Some(key) = key.filter(|_| keep) {
            reader.keys.insert(&block.text[key], id);
        }
        Ok(id)
    }

    /// The starts of the last sentence in `text` and of the one before, which is the next block's context.
    pub(super) fn cut(&self, text: &[u8]) -> Option<(usize, usize)> {
        let (mut at, mut token, mut last) = (text.len(), None, None);
        for line in text.split_inclusive(|&byte| byte == b'\n').rev() {
            at -= line.len();
            let (ends, is_token) = match self.parse(&String::from_utf8_lossy(line)) {
                Line::Mark(id) => (id != TokenId::NOTHING, false),
                Line::Bad(_) => (true, false),
                Line::Token(token) | Line::Unmapped(token, _) => {
                    (self.sentences == Sentences::Punctuation && token.tag.name() == "SENT", true)
                }
            };
            if let Some(start) = token.take_if(|_| ends) {
                match last {
                    Some(end) => return Some((end, start)),
                    None => last = Some(start),
                }
            }
            token = if is_token { Some(at) } else { token };
        }
        last.map(|end| (end, token.unwrap_or(end)))
    }
}

/// One thread's tables, lent for the reading of a block.
pub struct Reader<'a> {
    pub keys: &'a mut Keys,
    pub lexicon: &'a mut Lexicon,
    pub tokens: &'a mut Tokens,
    pub notes: &'a mut Notes,
}
