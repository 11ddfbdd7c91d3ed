//! What every reader produces: a stream of numbers that stand for distinct tokens.

use super::Tag;
use crate::strings::Strings;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TokenId(pub(crate) u32);

impl TokenId {
    /// A line that holds neither a token nor an edge. It never enters a batch.
    pub(crate) const NOTHING: Self = Self(0);
    /// The edge of a sentence.
    pub const SENTENCE: Self = Self(1);
    /// The edge of a paragraph, and so of a sentence too.
    pub const PARAGRAPH: Self = Self(2);

    pub fn is_edge(self) -> bool {
        self.0 <= Self::PARAGRAPH.0
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token<'a> {
    pub form: &'a str,
    pub tag: Tag,
    pub lemma: &'a str,
}

/// The tokens that one thread has met. The same token may have several numbers.
#[derive(Debug)]
pub struct Lexicon {
    /// Form, lemma and given tag in turn.
    strings: Strings,
    tags: Vec<Tag>,
}

impl Default for Lexicon {
    fn default() -> Self {
        let mut lexicon = Self { strings: Strings::default(), tags: Vec::new() };
        for _ in 0..=TokenId::PARAGRAPH.0 {
            lexicon.add(Token { form: "", tag: Tag::unknown(), lemma: "" });
        }
        lexicon
    }
}

impl Lexicon {
    pub fn add(&mut self, token: Token) -> TokenId {
        self.add_as(token, "")
    }

    /// Adds a token with the tag that its input or the tagger gave it.
    pub fn add_as(&mut self, token: Token, given: &str) -> TokenId {
        self.strings.push(token.form);
        self.strings.push(token.lemma);
        self.strings.push(given);
        self.tags.push(token.tag);
        TokenId(self.tags.len() as u32 - 1)
    }

    pub fn get(&self, id: TokenId) -> Token<'_> {
        let at = id.index();
        Token { form: self.strings.get(3 * at), tag: self.tags[at], lemma: self.strings.get(3 * at + 1) }
    }

    pub fn tag(&self, id: TokenId) -> Tag {
        self.tags[id.index()]
    }

    /// The token's tag before it was mapped onto the inner set.
    pub fn given_tag(&self, id: TokenId) -> &str {
        self.strings.get(3 * id.index() + 2)
    }

    /// The numbers from `first` on, for those who keep a table beside this one.
    pub fn ids_from(&self, first: usize) -> impl Iterator<Item = TokenId> + use<> {
        (first as u32..self.tags.len() as u32).map(TokenId)
    }

    /// About how much memory it takes, with the tables that are kept beside it.
    pub fn bytes(&self) -> usize {
        2 * self.strings.bytes() + 100 * self.tags.len()
    }
}

/// Whole sentences, with an edge before the first and after the last. Edges may repeat.
#[derive(Debug, Default)]
pub struct Tokens {
    pub ids: Vec<TokenId>,
    /// Where each token, or its line, starts in the block's text.
    pub offsets: Vec<u32>,
}

impl Tokens {
    pub fn push(&mut self, id: TokenId, offset: usize) {
        self.ids.push(id);
        self.offsets.push(offset as u32);
    }

    /// Takes out the lines from `first` on that hold nothing.
    pub(super) fn drop_nothing(&mut self, first: usize) {
        if !self.ids[first..].iter().fold(false, |any, &id| any | (id == TokenId::NOTHING)) {
            return;
        }
        let mut kept = first;
        for at in first..self.ids.len() {
            let id = self.ids[at];
            (self.ids[kept], self.offsets[kept]) = (id, self.offsets[at]);
            kept += usize::from(id != TokenId::NOTHING);
        }
        self.ids.truncate(kept);
        self.offsets.truncate(kept);
    }

    pub fn clear(&mut self) {
        self.ids.clear();
        self.offsets.clear();
    }
}
