//! Lists pairs one by one with their sentences, for `explain` and for concordances.

use std::ops::Range;
use std::sync::Arc;

use crate::Result;
use crate::matching::{Grammar, Namer, Pair, SEPARATOR};
use crate::stream::{Batch, Consumer, Control};

#[derive(Clone, Debug)]
pub enum Selection {
    /// Every concept and property within the window, counted or not.
    Candidates,
    /// The counted pairs whose property has this lemma.
    Property(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Listed {
    /// The input, block and token, which give the order of the corpus.
    pub place: (usize, u64, usize),
    pub line: u64,
    pub sentence: String,
    /// Characters of the sentence.
    pub concept_span: Range<usize>,
    pub property_span: Range<usize>,
    pub concept: String,
    pub concept_modifier: String,
    pub property: String,
    pub property_modifier: String,
    pub pos: String,
    pub pattern: String,
    pub kind: String,
    pub counted: bool,
    /// The name and description of each rule that decided it.
    pub reasons: Vec<(String, String)>,
}

pub struct Lister {
    namer: Namer,
    selection: Selection,
    pub listed: Vec<Listed>,
}

impl Lister {
    pub fn new(grammar: Arc<Grammar>, selection: Selection) -> Self {
        Self { namer: Namer::new(grammar), selection, listed: Vec::new() }
    }
}

/// The characters of `text` that these bytes are.
pub(super) fn characters(text: &str, bytes: Range<usize>) -> Range<usize> {
    let start = text[..bytes.start].chars().count();
    start..start + text[bytes].chars().count()
}

/// How many tokens are shown on either side of a pair, so that an endless sentence is not copied for each.
const SHOWN: usize = 100;

impl Consumer for Lister {
    fn take(&mut self, batch: &Batch, _: &Control) -> Result<()> {
        let mut pairs = Vec::new();
        match &self.selection {
            Selection::Candidates => self.namer.matcher.find_candidates(batch, &mut pairs)?,
            Selection::Property(_) => self.namer.matcher.find(batch, &mut pairs)?,
        }
        let (mut sentences, mut spans) = (batch.sentences().peekable(), Vec::new());
        for pair in &pairs {
            let tuple = self.namer.tuple(batch, pair);
            let word = |id: u32| self.namer.words().get(id as usize).rsplit_once(SEPARATOR).unwrap_or_default();
            if matches!(&self.selection, Selection::Property(wanted) if wanted != word(tuple.property).0) {
                continue;
            }
            while sentences.next_if(|sentence| sentence.tokens.end <= pair.concept).is_some() {}
            let Some(sentence) = sentences.peek() else { break };
            let Pair { concept, property, .. } = *pair;
            let start = batch.sentence_start(pair.head).max(concept.saturating_sub(SHOWN));
            let mut text = String::new();
            batch.write(start..sentence.tokens.end.min(concept + SHOWN), &mut text, &mut spans);
            let reasons = self.namer.matcher.reasons(pair).into_iter();
            self.listed.push(Listed {
                place: (batch.block.origin.index, batch.block.index, concept),
                line: sentence.line,
                concept_span: characters(&text, spans[concept - start].clone()),
                property_span: characters(&text, spans[property - start].clone()),
                sentence: text,
                concept: word(tuple.concept).0.to_owned(),
                concept_modifier: word(tuple.concept_modifier).0.to_owned(),
                property: word(tuple.property).0.to_owned(),
                property_modifier: word(tuple.property_modifier).0.to_owned(),
                pos: word(tuple.property).1.to_owned(),
                pattern: self.namer.pattern(batch, pair),
                kind: self.namer.types().get(tuple.kind as usize).to_owned(),
                counted: self.namer.matcher.is_counted(pair),
                reasons: reasons.map(|(name, about)| (name.to_owned(), about.to_owned())).collect(),
            });
        }
        Ok(())
    }

    fn forget_tokens(&mut self) -> Result<()> {
        self.namer.forget_tokens();
        Ok(())
    }
}
