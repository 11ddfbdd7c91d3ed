//! What a grammar makes of each distinct token, worked out once.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::Grammar;
use super::automaton::Letter;
use super::classes::{ClassId, Classes, Membership, Traits};
use super::syntax::Node;
use crate::read::{Lexicon, Tag, Token, TokenId};
use crate::strings::Interner;

/// A word is its text, this, and its part of speech, which sorts words by their text.
pub const SEPARATOR: char = '\t';

#[derive(Clone, Copy, Debug, Default)]
pub struct Entry {
    /// The hash of the token as a pattern writes it.
    pub written: u64,
    /// Its number as a concept or property.
    pub word: u32,
    pub tag: Tag,
    /// Its part of speech as a property, or 0.
    pub property: u8,
}

/// All that the search needs of a token. Every token of a corpus is asked for it, so it is kept small enough to stay
/// in the cache.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sign(u32);

impl Sign {
    pub const CONCEPT: u32 = 1;
    pub const PRONOUN: u32 = 2;
    pub const PROPERTY: u32 = 4;
    /// A token that is no concept and has no entry yet.
    pub const PENDING: Self = Self(!7);

    fn new(letter: Letter, roles: u32) -> Self {
        Self(letter.0 << 3 | roles)
    }

    #[inline(always)]
    pub fn letter(self) -> Letter {
        Letter(self.0 >> 3)
    }

    /// Whether it has any of these roles.
    #[inline(always)]
    pub fn is(self, roles: u32) -> bool {
        self.0 & roles != 0
    }
}

pub struct Entries {
    grammar: Arc<Grammar>,
    /// This thread's own copy, since threads that share a regular expression wait for each other.
    classes: Classes,
    /// By token number, as are the next three.
    pub all: Vec<Entry>,
    pub signs: Vec<Sign>,
    /// If the grammar counts them, each token's number as an inflected form: a word whose part of speech is its tag and
    /// its form, such as `NNS teeth`.
    pub inflected: Vec<u32>,
    /// How often each token was met.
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
        let (all, signs, inflected, tallies, letters, words, scratch) = Default::default();
        Self { grammar, classes, all, signs, inflected, tallies, alphabet, letters, words, scratch }
    }

    /// Catches up with the lexicon. Most distinct tokens never stand near a listed concept, so they are left pending.
    pub fn update(&mut self, lexicon: &Lexicon) {
        for id in lexicon.ids_from(self.all.len()) {
            self.all.push(Entry::default());
            self.tallies.push(0);
            self.signs.push(if id.is_edge() { Sign::new(Letter::EDGE, 0) } else { Sign::PENDING });
            if !self.grammar.is_selective() || self.grammar.is_listed(&self.grammar.word(lexicon.get(id))) {
                self.sign(lexicon, id);
            }
        }
    }

    /// A token's sign. After this its entry holds too.
    pub fn sign(&mut self, lexicon: &Lexicon, id: TokenId) -> Sign {
        if self.signs[id.index()] == Sign::PENDING {
            (self.all[id.index()], self.signs[id.index()]) = self.entry(id, lexicon.get(id));
        }
        self.signs[id.index()]
    }

    pub fn forget_tokens(&mut self) {
        (self.all, self.signs, self.inflected, self.tallies, self.words) = Default::default();
    }

    fn entry(&mut self, id: TokenId, token: Token) -> (Entry, Sign) {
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
        let text = &*grammar.word(token);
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
        if inflects {
            self.inflected.resize(self.all.len(), 0);
            self.inflected[id.index()] = self.words.intern(&name());
        }
        let settings = &grammar.settings;
        let stopped = |pos| !settings.stop.is_empty() && settings.stop.contains(&(text.to_owned(), pos));
        self.scratch.clear();
        grammar.write(Token { form: &form, tag: token.tag, lemma: &lemma }, member, &mut self.scratch);
        let property = property.filter(|&pos| !stopped(Some(pos)) && !stopped(None));
        let passes = |test: &Node| match *test {
            Node::In(class) => member.has(class),
            Node::Outside(class) => !member.has(class),
            _ => true,
        };
        let roles = (Sign::CONCEPT * u32::from(concept.is_some() && grammar.is_listed(text)))
            | (Sign::PRONOUN * u32::from(grammar.pronouns.tests.iter().any(passes)))
            | (Sign::PROPERTY * u32::from(property.is_some()));
        let (written, property) = (xxh3_64(self.scratch.as_bytes()), property.map_or(0, |pos| pos as u8));
        (Entry { written, word, tag: token.tag, property }, Sign::new(letter, roles))
    }
}

impl Grammar {
    /// Whether only listed concepts, and the tokens that are read around them, matter. Only those concepts then have
    /// a frequency.
    #[inline]
    pub(super) fn is_selective(&self) -> bool {
        self.settings.concepts.is_some() && !self.file.inflections && self.pronouns.tests.is_empty()
    }

    fn is_listed(&self, word: &str) -> bool {
        self.settings.concepts.as_ref().is_none_or(|listed| listed.contains(word))
    }

    /// What a token is called as a concept or property.
    fn word<'a>(&'a self, token: Token<'a>) -> Cow<'a, str> {
        if self.file.lowercase { self.lower(token.lemma) } else { token.lemma.into() }
    }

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
