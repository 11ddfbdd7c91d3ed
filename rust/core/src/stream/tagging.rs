//! Runs the built-in tagger over raw text or untagged tokens, and numbers its tokens.

use std::ops::Range;

use crate::Result;
use crate::read::{Block, JOINT, Lines, Reader, Tag, Tagset, Token, TokenId, Word, checked, paragraphs};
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
    pub fn read(&mut self, block: &Block, part: Range<usize>, lines: Option<Lines>, reader: &mut Reader) -> Result<()> {
        let text = &block.text[part.clone()];
        reader.notes.joined_lines += memchr::memchr_iter(JOINT, text).count() as u64;
        for paragraph in paragraphs(text) {
            let start = part.start + paragraph.start;
            match checked(&text[paragraph]) {
                Ok(text) => self.paragraph(text, start, lines != Some(Lines::Sentences), reader),
                Err(problem) => reader.notes.bad_line(block, start, &problem)?,
            }
        }
        Ok(())
    }

    /// Replaces the tokens from `first` on with tagged ones.
    pub fn tag_anew(&mut self, first: usize, reader: &mut Reader) {
        let (mut ids, mut tags, mut form) = (reader.tokens.ids.split_off(first), Vec::new(), String::new());
        for sentence in ids.split_mut(|id| id.is_edge()) {
            let forms: Vec<_> = sentence.iter().map(|&id| reader.lexicon.get(id).form).collect();
            self.tagger.sentence(&forms, &mut tags);
            for (id, &tag) in sentence.iter_mut().zip(&tags) {
                reader.lexicon.get(*id).form.clone_into(&mut form);
                *id = number(&form, tag, reader);
            }
        }
        reader.tokens.ids.append(&mut ids);
    }

    fn paragraph(&mut self, text: &str, offset: usize, split: bool, reader: &mut Reader) {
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
            if token.ends_sentence & split {
                reader.tokens.push(TokenId::SENTENCE, offset + token.end as usize);
            }
        }
        reader.tokens.push(TokenId::PARAGRAPH, offset + text.len());
    }
}

fn number(form: &str, penn: tag::Tag, reader: &mut Reader) -> TokenId {
    reader.once([form, penn.name()], |reader| {
        let lemma = &tag::lemma(form, penn);
        let tag = Tagset::penn().map(penn.name(), Word { form, lemma, features: "" }).unwrap_or_else(Tag::unknown);
        reader.lexicon.add(Token { form, tag, lemma }, penn.name())
    })
}

/// The lemma of a form that came with a tag but with no lemma.
pub(super) fn lemmatize(form: &str, inner: Tag) -> String {
    let penn = match inner.name() {
        "NP" => "NNP".into(),
        "NPS" => "NNPS".into(),
        "PP" => "PRP".into(),
        "PP$" => "PRP$".into(),
        name => name.replace("VV", "VB").replace("VH", "VB"),
    };
    tag::lemma(form, tag::Tag::from_name(&penn).unwrap_or(tag::Tag::SYM)).into_owned()
}
