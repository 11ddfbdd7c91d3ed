//! Reads tagged text with one token a line: vertical files and CoNLL-U.
//!
//! A line is taken apart only the first time that its form, tag and lemma are met. After that it costs one look-up.

use std::ops::Range;

use super::fields::{Line, is_closer};
use super::scan::{STRETCH, line_ends, mask};
use super::{Block, Keys, Lexicon, Notes, Order, Tag, Tagset, Token, TokenId, Tokens};
use crate::Result;
use crate::machine::{places, vectorized};

/// What ends a sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sentences {
    /// `<s>` and `</s>`.
    Markup,
    BlankLines,
    /// A token tagged `SENT`, with any closing quotes and brackets after it, or a blank line.
    Punctuation,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Columns {
    pub conllu: bool,
    pub order: Order,
    /// How many columns a line has.
    pub width: usize,
    /// A tab or a space.
    pub separator: u8,
    /// Lemmas end in a part of speech, as in `tiger-n`.
    pub lempos: bool,
    pub tagset: &'static Tagset,
    pub sentences: Sentences,
    /// What the summary calls the input, if it was rewritten into columns.
    pub title: Option<String>,
}

impl Columns {
    /// The part of a line that decides its token, if that is plain to see. Other columns, such as a parse, would
    /// make nearly every line distinct.
    #[inline(always)]
    fn key(&self, text: &[u8], line: Range<usize>, last: usize) -> Option<Range<usize>> {
        let mut tabs = mask(text, line.start, self.separator);
        let (first, empty) = (tabs.trailing_zeros() as usize, tabs & (tabs >> 1 | 1));
        for _ in 0..last {
            tabs &= tabs.wrapping_sub(1);
        }
        let end = tabs.trailing_zeros() as usize;
        if end >= line.len().min(64) || empty << (63 - end) != 0 {
            return None;
        }
        // A tab anywhere in a line makes tabs its separator.
        if self.separator != b'\t' && text[line.clone()].contains(&b'\t') {
            return None;
        }
        if !self.conllu {
            return Some(line.start..line.start + end);
        }
        // A CoNLL-U word has a plain number. The bit 0x10 is set in digits, and not in `-`, `.` or `#`.
        let id = u64::from_le_bytes(*text[line.start..].first_chunk()?);
        let digits = (!id & 0x1010_1010_1010_1010).trailing_zeros() as usize / 8;
        (digits == first).then_some(line.start + first + 1..line.start + end)
    }

    /// Adds the tokens of a part of the block.
    pub fn read(&self, block: &Block, part: Range<usize>, reader: &mut Reader) -> Result<()> {
        let (first, last) = (reader.tokens.ids.len(), self.order.last());
        if self.width <= last + 1 && !self.conllu {
            vectorized(
                #[inline(always)]
                || self.read_keyed(block, part, reader, Some),
            )?;
        } else {
            vectorized(
                #[inline(always)]
                || self.read_keyed(block, part, reader, |line| self.key(&block.text, line, last)),
            )?;
        }
        if self.sentences == Sentences::Punctuation {
            reader.split_at_stops(first);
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
        let (mut start, mut ends, mut doubts) = (part.start as u32, [0; _], Vec::new());
        for from in part.clone().step_by(STRETCH) {
            let ends = line_ends(&text[..part.end], from, &mut ends);
            let Some((last, others)) = ends.split_last() else { continue };
            let Tokens { ids, offsets } = &mut *reader.tokens;
            let first = ids.len();
            offsets.push(std::mem::replace(&mut start, last + 1));
            offsets.extend(others.iter().map(|end| end + 1));
            let lines = offsets[first..].iter().zip(ends).map(|(&start, &end)| start as usize..end as usize);
            ids.resize(offsets.len(), Keys::UNSURE);
            // A line with no key asks for one that is too long to be found.
            reader.keys.guess_all(text, lines.map(|line| key_of(line).unwrap_or(0..usize::MAX)), &mut ids[first..]);
            for chunk in (first..first + ends.len()).step_by(32) {
                for at in places(chunk, &reader.tokens.ids[chunk..], |id| id == Keys::UNSURE) {
                    let line = reader.tokens.offsets[at] as usize..ends[at - first] as usize;
                    let key = key_of(line.clone());
                    key.iter().for_each(|key| reader.keys.prefetch(text, key.clone()));
                    doubts.push((at, line, key));
                }
            }
            for (at, line, key) in doubts.drain(..) {
                reader.tokens.ids[at] = match key.clone().and_then(|key| reader.keys.get(text, key)) {
                    Some(id) => id,
                    None => self.meet(block, line, key, reader)?,
                };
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
        let text = &block.text[line.clone()];
        let word = match self.parse(text) {
            Line::Word(word) => word,
            Line::Mark(id) => {
                // Markup with attributes seldom comes twice.
                if key.is_some_and(|key| key == line) && line.len() < 10 {
                    reader.keys.insert(text, id);
                }
                return Ok(id);
            }
            Line::Bad(problem) => {
                return reader.notes.bad_line(block, line.start, &problem).map(|()| TokenId::SENTENCE);
            }
        };
        let key = key.filter(|_| word.is_keyed && word.tag.is_some());
        if word.tag.is_none() {
            reader.notes.unmapped(word.given);
        }
        let add = |reader: &mut Reader| {
            let (form, lemma, tag) = self.resolve(&word, reader.lemmatize);
            reader.lexicon.add(Token { form, tag, lemma: &lemma }, word.given)
        };
        let Some(key) = key else { return Ok(reader.once([&word.form, word.given, &word.lemma, word.features], add)) };
        let id = add(reader);
        reader.keys.insert(&block.text[key], id);
        Ok(id)
    }

    /// The starts of the last sentence in `text` and of the one before, which is the next block's context.
    pub(super) fn cut(&self, text: &[u8]) -> Option<(usize, usize)> {
        // Going backward: the nearest token, and the nearest that could follow a stop in a new sentence.
        let (mut at, mut token, mut opener, mut last) = (text.len(), None, None, None);
        for line in text.split_inclusive(|&byte| byte == b'\n').rev() {
            at -= line.len();
            let (start, tag) = match self.parse(&line[..line.len() - 1]) {
                Line::Mark(TokenId::NOTHING) => continue,
                Line::Mark(_) | Line::Bad(_) => (token, None),
                Line::Word(word) => {
                    let tag = word.tag.unwrap_or_else(Tag::unknown);
                    (opener.filter(|_| self.sentences == Sentences::Punctuation && tag.name() == "SENT"), Some(tag))
                }
            };
            if let Some(start) = start {
                if let Some(end) = last.replace(start) {
                    return Some((end, start));
                }
                (token, opener) = (None, None);
            }
            if let Some(tag) = tag {
                (token, opener) = (Some(at), if is_closer(tag) { opener } else { Some(at) });
            }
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
    /// Gives the lemma of a form where the input does not.
    pub lemmatize: fn(&str, Tag) -> String,
}

impl Reader<'_> {
    /// The number of a token that cannot be looked up by its line. It is added only when these parts are new.
    pub fn once<const N: usize>(&mut self, parts: [&str; N], add: impl FnOnce(&mut Self) -> TokenId) -> TokenId {
        // No line's key has a line break.
        let key = parts.join("\n").into_bytes();
        self.keys.get(&key, 0..key.len()).unwrap_or_else(|| {
            let id = add(self);
            self.keys.insert(&key, id);
            id
        })
    }

    /// Puts edges among the tokens from `first` on, where a stop and the closing marks after it end.
    fn split_at_stops(&mut self, first: usize) {
        let Tokens { ids, offsets } = &mut *self.tokens;
        let (stop, read) = (Tag::named("SENT"), ids.split_off(first).into_iter().zip(offsets.split_off(first)));
        let mut stopped = false;
        for (id, offset) in read {
            let tag = self.lexicon.tag(id);
            if stopped && !is_closer(tag) {
                self.tokens.push(TokenId::SENTENCE, offset as usize);
                stopped = false;
            }
            stopped |= Some(tag) == stop;
            self.tokens.push(id, offset as usize);
        }
        if stopped {
            self.tokens.push(TokenId::SENTENCE, self.tokens.offsets.last().map_or(0, |&last| last as usize));
        }
    }
}
