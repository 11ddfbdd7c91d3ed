//! From a paragraph to tagged tokens.

use std::hint::select_unpredictable;

use super::cache::{self, Cache, EDGE, Probe, Sums};
use super::context::{Facts, States, walk};
use super::model::{CENTRE, HIDDEN, Model, WINDOW, add};
use super::split::sentence;
use super::{Tag, TagSet};
use crate::machine::{prefetch, vectorized};

/// A token of a paragraph.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Token {
    /// The offset in bytes where it starts.
    pub start: u32,
    /// The offset in bytes just after it.
    pub end: u32,
    /// A number below [`Tagger::WORDS`] that stands for this exact form until [`Tagger::generation`] changes.
    /// It is [`Token::NO_WORD`] if the generation changed later in the same paragraph.
    pub word: u32,
    /// Its part of speech.
    pub tag: Tag,
    /// Whether it is the last of its sentence.
    pub ends_sentence: bool,
}

impl Token {
    /// In [`Token::word`]: the form has no number.
    pub const NO_WORD: u32 = u32::MAX;
}

/// One thread's tagger. It caches words in bounded memory, and its tags never depend on what it saw before.
pub struct Tagger {
    model: Model<'static>,
    cache: Cache,
    generation: u64,
    spans: Vec<(usize, usize)>,
    probes: Vec<Probe>,
    /// The words of the sentence, with [`CENTRE`] edges on each side.
    ids: Vec<u32>,
    facts: Vec<Facts>,
    tags: Vec<Tag>,
}

impl Default for Tagger {
    fn default() -> Self {
        Self::new()
    }
}

impl Tagger {
    /// A sentence is cut after this many tokens.
    pub const LONGEST_SENTENCE: usize = 500;
    /// The bound on [`Token::word`].
    pub const WORDS: usize = cache::CAPACITY;

    /// A tagger for English.
    pub fn new() -> Self {
        Self::with_model(Model::built_in())
    }

    #[doc(hidden)]
    pub fn with_model(model: Model<'static>) -> Self {
        let cache = Cache::new(model);
        Tagger { model, cache, generation: 0, spans: vec![], probes: vec![], ids: vec![], facts: vec![], tags: vec![] }
    }

    /// How often the cache has been emptied, which renumbers [`Token::word`]. Read it after each paragraph.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Tokenizes, splits and tags one paragraph, and replaces the contents of `out` with its tokens.
    /// Line breaks count as spaces, and the last token ends a sentence.
    ///
    /// # Panics
    /// If the paragraph is 4 GiB or longer.
    pub fn paragraph(&mut self, text: &str, out: &mut Vec<Token>) {
        assert!(u32::try_from(text.len()).is_ok(), "a paragraph must be shorter than 4 GiB");
        out.clear();
        let (mut at, mut unnumbered) = (0, 0);
        loop {
            at = sentence(text, at, Self::LONGEST_SENTENCE, &mut self.spans);
            if self.spans.is_empty() {
                return;
            }
            if self.make_room(self.spans.len()) {
                out[unnumbered..].iter_mut().for_each(|token| token.word = Token::NO_WORD);
                unnumbered = out.len();
            }
            let Tagger { cache, spans, probes, facts, .. } = self;
            probes.extend(spans.iter().map(|&(start, end)| cache.probe(&text.as_bytes()[start..], end - start)));
            facts.extend(
                probes.iter().zip(&*spans).map(|(&probe, &(start, end))| cache.word(probe, || &text[start..end])),
            );
            self.choose_tags();
            let tokens = self.spans.iter().zip(&self.ids[CENTRE..]).zip(&self.tags);
            out.extend(tokens.map(|((&(start, end), &word), &tag)| Token {
                start: start as u32,
                end: end as u32,
                word,
                tag,
                ends_sentence: false,
            }));
            out.last_mut().expect("the sentence has a token").ends_sentence = true;
        }
    }

    /// Tags the given tokens of one sentence, and replaces the contents of `out` with their tags.
    pub fn sentence(&mut self, forms: &[&str], out: &mut Vec<Tag>) {
        out.clear();
        for forms in forms.chunks(Self::LONGEST_SENTENCE) {
            self.make_room(forms.len());
            let Tagger { cache, probes, facts, .. } = self;
            probes.extend(forms.iter().map(|form| cache.probe(form.as_bytes(), form.len())));
            facts.extend(probes.iter().zip(forms).map(|(&probe, form)| cache.word(probe, || form)));
            self.choose_tags();
            out.extend(&self.tags);
        }
    }

    /// Gets ready for a sentence, and tells whether the cache had to be emptied for it.
    fn make_room(&mut self, tokens: usize) -> bool {
        self.probes.clear();
        self.facts.clear();
        let full = self.cache.room() < tokens;
        if full {
            self.cache.clear();
            self.generation += 1;
        }
        full
    }

    fn choose_tags(&mut self) {
        let Tagger { model, cache, ids, facts, tags, .. } = self;
        let sums = cache.sums();
        ids.clear();
        ids.extend([EDGE; CENTRE]);
        ids.extend(facts.iter().map(|facts| facts.word));
        ids.extend([EDGE; CENTRE]);
        for (facts, window) in facts.iter().zip(ids.windows(WINDOW)) {
            // A word with one tag needs no rows. Fetching the edge's instead is cheaper than a branch.
            let needed = u32::from(facts.tags.is_ambiguous());
            for (place, id) in window.iter().enumerate() {
                prefetch(&sums[(id * needed) as usize][place]);
            }
        }
        vectorized(
            #[inline(always)]
            || {
                walk(
                    facts,
                    tags,
                    #[inline(always)]
                    |at, states| best_tag(model, sums, &ids[at..at + WINDOW], states, facts[at].tags),
                )
            },
        );
    }
}

/// Runs the network on one token.
#[inline(always)]
fn best_tag(model: &Model, sums: &[Sums], window: &[u32], states: States, candidates: TagSet) -> Tag {
    let mut hidden = [0; HIDDEN];
    for place in 0..WINDOW {
        add(&mut hidden, &sums[window[place] as usize][place]);
    }
    for &state in &states {
        add(&mut hidden, &model.states[state]);
    }
    for unit in &mut hidden {
        *unit = (*unit).max(0);
    }
    let mut best = (i32::MIN, Tag::NN);
    for tag in candidates {
        let (weights, mut score) = (&model.output[tag.index()], model.bias[tag.index()]);
        for unit in 0..HIDDEN {
            score += i32::from(hidden[unit]) * i32::from(weights[unit]);
        }
        best = select_unpredictable(score > best.0, (score, tag), best);
    }
    best.1
}
