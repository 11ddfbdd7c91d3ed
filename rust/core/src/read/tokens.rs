//! What every reader produces: a stream of numbers that stand for distinct tokens.

use super::Tag;
use crate::machine::prefetch;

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

/// Where a token's form, lemma and given tag start in the lexicon's text, and where they end.
#[derive(Clone, Copy, Debug)]
struct Place {
    form: u32,
    lemma: u32,
    given: u32,
    given_len: u16,
    /// Most lemmas are their form, and are not stored again.
    is_lemma: bool,
    tag: Tag,
}

/// The tokens that one thread has met. The same token may have several numbers.
#[derive(Debug)]
pub struct Lexicon {
    text: String,
    places: Vec<Place>,
}

impl Default for Lexicon {
    fn default() -> Self {
        let mut lexicon = Self { text: String::new(), places: Vec::new() };
        for _ in 0..=TokenId::PARAGRAPH.0 {
            lexicon.add(Token { form: "", tag: Tag::unknown(), lemma: "" }, "");
        }
        lexicon
    }
}

impl Lexicon {
    /// Adds a token with the tag that its input or the tagger gave it.
    pub fn add(&mut self, token: Token, given: &str) -> TokenId {
        let (is_lemma, given_len) = (token.form == token.lemma, given.len().try_into().unwrap_or(0));
        let [form, lemma, given] = [token.form, if is_lemma { "" } else { token.lemma }, given].map(|part| {
            self.text.push_str(part);
            (self.text.len() - part.len()) as u32
        });
        self.places.push(Place { form, lemma, given, given_len, is_lemma, tag: token.tag });
        TokenId(self.places.len() as u32 - 1)
    }

    pub fn get(&self, id: TokenId) -> Token<'_> {
        let place = self.places[id.index()];
        let form = &self.text[place.form as usize..place.lemma as usize];
        let lemma = if place.is_lemma { form } else { &self.text[place.lemma as usize..place.given as usize] };
        Token { form, tag: place.tag, lemma }
    }

    /// Starts to fetch some tokens. One at a time, each rare one would be two waits for memory.
    pub fn prefetch(&self, ids: &[TokenId]) {
        ids.iter().for_each(|id| prefetch(self.text.as_ptr().wrapping_add(self.places[id.index()].form as usize)));
    }

    pub fn tag(&self, id: TokenId) -> Tag {
        self.places[id.index()].tag
    }

    /// The token's tag before it was mapped onto the inner set.
    pub fn given_tag(&self, id: TokenId) -> &str {
        let place = self.places[id.index()];
        &self.text[place.given as usize..][..place.given_len.into()]
    }

    /// The numbers from `first` on, for those who keep a table beside this one.
    pub fn ids_from(&self, first: usize) -> impl Iterator<Item = TokenId> + use<> {
        (first as u32..self.places.len() as u32).map(TokenId)
    }

    /// About how much memory it takes, with the tables that are kept beside it.
    pub fn bytes(&self) -> usize {
        2 * self.text.len() + 100 * self.places.len()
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
