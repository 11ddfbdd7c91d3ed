//! From a paragraph to tagged tokens.

use super::Tag;
use super::cache::{self, Cache, EDGE, Key, add};
use super::context::{Facts, walk};
use super::model::{CENTRE, HIDDEN, Model, WINDOW};
use super::split::sentence;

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
        Tagger { model, cache, generation: 0, spans: vec![], ids: vec![], facts: vec![], tags: vec![] }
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
            if self.begin(self.spans.len()) {
                out[unnumbered..].iter_mut().for_each(|token| token.word = Token::NO_WORD);
                unnumbered = out.len();
            }
            for &(start, end) in &self.spans {
                let (id, facts) =
                    self.cache.word(Key::new(&text.as_bytes()[start..], end - start), || &text[start..end]);
                self.ids.push(id);
                self.facts.push(facts);
            }
            self.finish();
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
            self.begin(forms.len());
            for form in forms {
                let (id, facts) = self.cache.word(Key::new(form.as_bytes(), form.len()), || form);
                self.ids.push(id);
                self.facts.push(facts);
            }
            self.finish();
            out.extend(&self.tags);
        }
    }

    /// Starts a sentence, and tells whether the cache had to be emptied for it.
    fn begin(&mut self, tokens: usize) -> bool {
        self.facts.clear();
        self.ids.clear();
        self.ids.extend([EDGE; CENTRE]);
        let full = self.cache.room() < tokens;
        if full {
            self.cache.clear();
            self.generation += 1;
        }
        full
    }

    fn finish(&mut self) {
        self.ids.extend([EDGE; CENTRE]);
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            #[target_feature(enable = "avx2")]
            fn with_avx2(tagger: &mut Tagger) {
                tagger.choose_tags();
            }
            // SAFETY: the processor has AVX2.
            return unsafe { with_avx2(self) };
        }
        self.choose_tags();
    }

    #[inline(always)]
    fn choose_tags(&mut self) {
        let Tagger { model, cache, ids, facts, tags, .. } = self;
        walk(
            facts,
            tags,
            #[inline(always)]
            |at, states| {
                let mut hidden = [0; HIDDEN];
                for (place, &id) in ids[at..at + WINDOW].iter().enumerate() {
                    add(&mut hidden, &cache.sums(id).0[place]);
                }
                for state in states {
                    add(&mut hidden, &model.states[state]);
                }
                for unit in &mut hidden {
                    *unit = (*unit).max(0);
                }
                let mut best = (i32::MIN, Tag::NN);
                for tag in facts[at].tags {
                    let mut score = model.bias[tag.index()];
                    for (&unit, &weight) in hidden.iter().zip(&model.output[tag.index()]) {
                        score += i32::from(unit) * i32::from(weight);
                    }
                    best = std::hint::select_unpredictable(score > best.0, (score, tag), best);
                }
                best.1
            },
        );
    }
}
