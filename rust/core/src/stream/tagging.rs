//! Runs the built-in tagger over raw text and numbers its tokens.

use std::ops::Range;

use crate::Result;
use crate::read::{Block, Lines, NOT_UTF8, Reader, Tag, Tagset, Token, TokenId};
use crate::tag::{self, Tagger};

#[derive(Default)]
pub(super) struct Tagging {
    tagger: Tagger,
    tokens: Vec<tag::Token>,
    /// For each of the tagger's words, its last two tags and their tokens: this spares hashing the form again.
    recent: Vec<[Option<(tag::Tag, TokenId)>; 2]>,
    generation: u64,
}

impl Tagging {
    pub fn read(&mut self, block: &Block, part: Range<usize>, lines: Lines, reader: &mut Reader) -> Result<()> {
        for paragraph in lines.paragraphs(&block.text[part.clone()]) {
            let start = part.start + paragraph.start;
            match simdutf8::compat::from_utf8(&block.text[start..][..paragraph.len()]) {
                Ok(text) => self.paragraph(text, start, reader),
                Err(error) => reader.notes.bad_line(block, start + error.valid_up_to(), NOT_UTF8)?,
            }
        }
        Ok(())
    }

    fn paragraph(&mut self, text: &str, offset: usize, reader: &mut Reader) {
        self.tagger.paragraph(text, &mut self.tokens);
        if std::mem::replace(&mut self.generation, self.tagger.generation()) != self.generation {
            self.recent.clear();
        }
        for token in &self.tokens {
            let (word, form) = (token.word as usize, || &text[token.start as usize..token.end as usize]);
            let id = match self.recent.get(word) {
                Some(&[Some((tag, id)), _]) if tag == token.tag => id,
                Some(&[_, Some((tag, id))]) if tag == token.tag => id,
                _ => {
                    let id = number(form(), token.tag, reader);
                    if token.word != tag::Token::NO_WORD {
                        self.recent.resize(self.recent.len().max(word + 1), [None; 2]);
                        self.recent[word] = [Some((token.tag, id)), self.recent[word][0]];
                    }
                    id
                }
            };
            reader.tokens.push(id, offset + token.start as usize);
            if token.ends_sentence {
                reader.tokens.push(TokenId::SENTENCE, offset + token.end as usize);
            }
        }
        reader.tokens.push(TokenId::PARAGRAPH, offset + text.len());
    }
}

fn number(form: &str, penn: tag::Tag, reader: &mut Reader) -> TokenId {
    let key = [form.as_bytes(), &[penn.index() as u8]].concat();
    reader.keys.get(&key, 0..key.len()).unwrap_or_else(|| {
        let lemma = tag::lemma(form, penn);
        let tag = Tagset::named("penn").and_then(|set| set.map(penn.name(), &lemma)).unwrap_or_else(Tag::unknown);
        let id = reader.lexicon.add(Token { form, tag, lemma: &lemma });
        reader.keys.insert(&key, id);
        id
    })
}
