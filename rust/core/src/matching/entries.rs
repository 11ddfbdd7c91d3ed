//! What a grammar makes of each distinct token, worked out once.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::Grammar;
use super::automaton::Letter;
use super::classes::{ClassId, Classes, Membership, Traits};
use super::syntax::Node;
use crate::read::{Lexicon, Tag, Token};
use crate::strings::Interner;

/// A word is its text, this, and its part of speech, which sorts words by their text.
pub const SEPARATOR: char = '\t';

#[derive(Clone, Copy, Debug, Default)]
pub struct Entry {
    /// The hash of the token as a pattern writes it.
    pub written: u64,
    /// Its number as a concept or property.
    pub word: u32,
    /// Its number as an inflected form: a word whose part of speech is its tag and its form, such as `NNS teeth`.
    pub inflected: u32,
    pub letter: Letter,
    pub tag: Tag,
    /// Its part of speech as a property, or 0.
    pub property: u8,
    pub concept: bool,
}

pub struct Entries {
    grammar: Arc<Grammar>,
    /// This thread's own copy, since threads that share a regular expression wait for each other.
    classes: Classes,
    /// By token number.
    pub all: Vec<Entry>,
    /// By token number: twice how often it was met, plus 1 for a concept or pronoun, where matching starts. Every token
    /// of a corpus comes here, and most to nothing else, so it is kept small enough to stay in the cache.
    pub tallies: Vec<u32>,
    /// By letter.
    pub alphabet: Vec<Membership>,
    letters: HashMap<Traits, Letter>,
    pub words: Interner,
    scratch: String,
}

impl Entries {
    pub fn new(grammar: Arc<Grammar>) -> Self {
        let (classes, alphabet) = (grammar.classes.clone(), vec![grammar.classes.membership(None)]);
        let (all, tallies, letters, words, scratch) = Default::default();
        Self { grammar, classes, all, tallies, alphabet, letters, words, scratch }
    }

    /// Catches up with the lexicon.
    pub fn update(&mut self, lexicon: &Lexicon) {
        for id in lexicon.ids_from(self.all.len()) {
            let entry = if id.is_edge() { Entry::default() } else { self.entry(lexicon.get(id)) };
            let member = &self.alphabet[entry.letter.0 as usize];
            let passes = |test: &Node| match *test {
                Node::In(class) => member.has(class),
                Node::Outside(class) => !member.has(class),
                _ => true,
            };
            let pronoun = !id.is_edge() && self.grammar.pronouns.tests.iter().any(passes);
            self.tallies.push(u32::from(entry.concept || pronoun));
            self.all.push(entry);
        }
    }

    pub fn forget_tokens(&mut self) {
        (self.all, self.tallies, self.words) = Default::default();
    }

    fn entry(&mut self, token: Token) -> Entry {
        let grammar = &*self.grammar;
        let (form, lemma) = (grammar.lower(token.form), grammar.lower(token.lemma));
        let traits = self.classes.traits(token, Token { form: &form, tag: token.tag, lemma: &lemma });
        let letter = *self.letters.entry(traits).or_insert_with(|| {
            let member = self.classes.membership(Some(traits));
            let known = self.alphabet.iter().position(|other| *other == member).unwrap_or(self.alphabet.len());
            self.alphabet.extend((known == self.alphabet.len()).then_some(member));
            Letter(known as u32)
        });
        let member = &self.alphabet[letter.0 as usize];
        let text = if grammar.file.lowercase { &lemma } else { token.lemma };
        let pos =
            |anchors: &[(char, ClassId)]| anchors.iter().find(|(_, class)| member.has(*class)).map(|(pos, _)| *pos);
        let (concept, property) = (pos(&grammar.concepts), pos(&grammar.properties));
        let word = concept.or(property).map_or(0, |pos| {
            self.scratch.clear();
            self.scratch.push_str(text);
            self.scratch.extend([SEPARATOR, pos]);
            self.words.intern(&self.scratch)
        });
        let inflects = grammar.file.inflections
            && property.is_some()
            && (form != lemma || matches!(token.tag.name(), "NNS" | "VVN"));
        let name = || format!("{text}{SEPARATOR}{} {form}", token.tag.name());
        let inflected = if inflects { self.words.intern(&name()) } else { 0 };
        let settings = &grammar.settings;
        let stopped = |pos| !settings.stop.is_empty() && settings.stop.contains(&(text.to_owned(), pos));
        self.scratch.clear();
        grammar.write(Token { form: &form, tag: token.tag, lemma: &lemma }, member, &mut self.scratch);
        Entry {
            written: xxh3_64(self.scratch.as_bytes()),
            word,
            inflected,
            letter,
            tag: token.tag,
            property: property.filter(|&pos| !stopped(Some(pos)) && !stopped(None)).map_or(0, |pos| pos as u8),
            concept: concept.is_some() && settings.concepts.as_ref().is_none_or(|listed| listed.contains(text)),
        }
    }
}

impl Grammar {
    /// A form or lemma in lower case and in the grammar's spelling.
    pub(super) fn lower<'a>(&'a self, text: &'a str) -> Cow<'a, str> {
        let plain = text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
        let lower = if plain { Cow::from(text) } else { text.to_lowercase().into() };
        self.file.connector.spell.get(&*lower).map_or(lower, Cow::from)
    }

    /// Writes a token, already in lower case, as part of a pattern.
    pub(super) fn write(&self, lower: Token, member: &Membership, text: &mut String) {
        let masked = self.mask.is_some_and(|class| member.has(class));
        let (form, lemma) = if masked { ("", "") } else { (lower.form, lower.lemma) };
        text.extend([form, "/", lower.tag.name(), "/", lemma]);
    }
}
