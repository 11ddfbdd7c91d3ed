//! Names what a pair is an instance of: its words, its type and its pattern.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::entries::{Entry, SEPARATOR};
use super::grammar::Action;
use super::syntax::Field;
use super::{Grammar, Matcher, Pair};
use crate::read::Token;
use crate::stream::Batch;
use crate::strings::{Interner, Strings};

/// What is counted. Words and types are numbers, of which 0 means none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tuple {
    pub concept: u32,
    pub property: u32,
    pub kind: u32,
    /// A hash of the pattern's text that is the same in every run, so that patterns need no table to be merged.
    pub pattern: u64,
    /// The words before the concept and the property. Scoring decides which of them form phrases.
    pub concept_modifier: u32,
    pub property_modifier: u32,
}

/// Past this many entries a cache starts afresh.
const CACHE: usize = 1 << 18;

/// A matcher with one thread's names for words and types.
pub struct Namer {
    pub matcher: Matcher,
    types: Interner,
    /// By a hash of the side, the deciding patterns, the part of speech and the captured token.
    typed: HashMap<u64, u32>,
    /// The captured token's place, by a hash of the pattern and the connector's letters.
    captured: HashMap<u64, Option<u8>>,
    hasher: foldhash::quality::RandomState,
    /// The word for each token that has been a modifier by itself.
    modifiers: Vec<u32>,
}

/// Adds to a hash. Saved models hold the results, so this can never change.
#[inline(always)]
fn mix(hash: u64, value: u64) -> u64 {
    xxh3_64_with_seed(&value.to_le_bytes(), hash)
}

impl Namer {
    pub fn new(grammar: Arc<Grammar>) -> Self {
        let (types, typed, captured, hasher, modifiers) = Default::default();
        Self { matcher: Matcher::new(grammar), types, typed, captured, hasher, modifiers }
    }

    pub fn words(&self) -> &Strings {
        self.matcher.entries.words.strings()
    }

    pub fn types(&self) -> &Strings {
        self.types.strings()
    }

    /// How often each word was met since the last call.
    pub fn take_frequencies(&mut self) -> Vec<u64> {
        let mut frequencies = vec![0; self.words().len()];
        let entries = &mut self.matcher.entries;
        for (id, tally) in entries.tallies.iter_mut().enumerate().filter(|(_, tally)| **tally > 0) {
            let tally = u64::from(std::mem::take(tally));
            frequencies[entries.all[id].word as usize] += tally;
            frequencies[entries.inflected.get(id).map_or(0, |&word| word as usize)] += tally;
        }
        frequencies[0] = 0;
        frequencies
    }

    pub fn forget_tokens(&mut self) {
        self.matcher.entries.forget_tokens();
        (self.types, self.typed, self.modifiers) = Default::default();
    }

    #[inline(always)]
    fn entry(&self, batch: &Batch, at: usize) -> &Entry {
        &self.matcher.entries.all[batch.ids[at].index()]
    }

    #[inline]
    pub fn tuple(&mut self, batch: &Batch, pair: &Pair) -> Tuple {
        let (concept, property) = (self.entry(batch, pair.concept), self.entry(batch, pair.property));
        let ends = (pair.side as usize) << 16 | concept.tag.index() << 8 | property.tag.index();
        Tuple {
            concept: self.entry(batch, pair.head).word,
            property: property.word,
            pattern: pair.connector().fold(ends as u64, |hash, at| mix(hash, self.entry(batch, at).written)),
            kind: self.kind(batch, pair),
            concept_modifier: self.modifier(batch, pair.head, false),
            property_modifier: self.modifier(batch, pair.property, true),
        }
    }

    /// The pattern as the article's authors write it.
    pub fn pattern(&self, batch: &Batch, pair: &Pair) -> String {
        let (grammar, mut text) = (&self.matcher.grammar, String::new());
        for at in pair.connector() {
            let token = batch.token(at);
            let (form, lemma) = (grammar.lower(token.form), grammar.lower(token.lemma));
            let member = &self.matcher.entries.alphabet[self.matcher.signs[at].letter().0 as usize];
            text.extend((!text.is_empty()).then_some('_'));
            grammar.write(Token { form: &form, tag: token.tag, lemma: &lemma }, member, &mut text);
        }
        let tag = |at| batch.token(at).tag.name();
        [if text.is_empty() { "_" } else { &text }, pair.side.name(), tag(pair.concept), tag(pair.property)].join("+")
    }

    #[inline]
    fn modifier(&mut self, batch: &Batch, head: usize, of_property: bool) -> u32 {
        if self.matcher.grammar.modifiers.is_empty() {
            return 0;
        }
        let tokens = self.matcher.modifier(batch, head, of_property);
        match batch.ids[tokens.clone()] {
            [] => 0,
            [id] => {
                self.modifiers.resize(self.matcher.entries.all.len(), 0);
                if self.modifiers[id.index()] == 0 {
                    self.modifiers[id.index()] = self.phrase(batch, tokens);
                }
                self.modifiers[id.index()]
            }
            _ => self.phrase(batch, tokens),
        }
    }

    /// The word, with no part of speech, for the forms of some tokens.
    fn phrase(&mut self, batch: &Batch, tokens: Range<usize>) -> u32 {
        let forms: Vec<_> = tokens.map(|at| batch.token(at).form.to_lowercase()).collect();
        self.matcher.entries.words.intern(&format!("{}{SEPARATOR}", forms.join(" ")))
    }

    #[inline]
    fn kind(&mut self, batch: &Batch, pair: &Pair) -> u32 {
        let (grammar, entries) = (&*self.matcher.grammar, &self.matcher.entries);
        let entry = |at: usize| &entries.all[batch.ids[at].index()];
        let side = &grammar.sides[pair.side as usize];
        let first = (pair.patterns & side.types).trailing_zeros() as usize;
        let Some(Action::Type(core, capture)) = side.all.get(first).map(|pattern| &pattern.action) else { return 0 };
        if self.captured.len().max(self.typed.len()) > CACHE {
            self.captured.clear();
            self.typed.clear();
        }
        let token = capture.as_ref().and_then(|capture| {
            let letters = || pair.connector().map(|at| self.matcher.signs[at].letter().0);
            let mut key = self.hasher.build_hasher();
            (first, pair.side).hash(&mut key);
            letters().for_each(|letter| letter.hash(&mut key));
            let find = || capture.find(letters().map(|letter| &entries.alphabet[letter as usize])).map(|at| at as u8);
            let place = (*self.captured.entry(key.finish()).or_insert_with(find))?;
            Some((batch.ids[pair.connector().start + usize::from(place)], capture.field))
        });
        let (flags, pos) = (pair.patterns & side.flags, entry(pair.property).property);
        let key = self.hasher.hash_one((pair.side, first, flags, pos, token.map(|(id, _)| id)));
        *self.typed.entry(key).or_insert_with(|| {
            let core = match token.map(|(id, field)| (batch.lexicon.get(id), field)) {
                Some((token, Field::Form)) => core.replace("{}", &grammar.lower(token.form)),
                Some((token, Field::Lemma)) => core.replace("{}", &grammar.lower(token.lemma)),
                None if core.contains("{}") => return 0,
                None => core.clone(),
            };
            let flag = |(bit, pattern): (usize, &super::grammar::Pattern)| match &pattern.action {
                Action::Flag(name) if flags >> bit & 1 == 1 => Some(format!("+{name}")),
                _ => None,
            };
            let flags: std::collections::BTreeSet<_> = side.all.iter().enumerate().filter_map(flag).collect();
            self.types.intern(&format!("{core}+{}+{}{}", pair.side.name(), char::from(pos), String::from_iter(flags)))
        })
    }
}
