//! The words that one tagger has met, each with its features summed.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use xxhash_rust::xxh3::xxh3_128;

use super::context::Facts;
use super::features::describe;
use super::model::{CENTRE, HIDDEN, Model, Row, SUM_SHIFT, WINDOW};

/// The most words held at once.
pub const CAPACITY: usize = 1 << 17;
/// The word that stands beyond both ends of a sentence.
pub const EDGE: u32 = 0;

const SLOTS: usize = 2 * CAPACITY;

/// What a word adds to the hidden layer from each place in the window.
#[repr(align(64))]
pub struct Sums(pub [Row; WINDOW]);

/// A form of up to 15 bytes with its length, or a 128-bit hash of a longer one. Never zero.
#[derive(Clone, Copy)]
pub struct Key(u128);

impl Key {
    /// The key of the first `len` bytes. Passing the rest of the text too lets one load read the form.
    #[inline(always)]
    pub fn new(text: &[u8], len: usize) -> Key {
        if len > 15 {
            return Key(xxh3_128(&text[..len]) | 1 << 127);
        }
        let bytes = text.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 16];
            padded[..len].copy_from_slice(&text[..len]);
            padded
        });
        Key(u128::from_le_bytes(bytes) & ((1 << (8 * len)) - 1) | (len as u128 + 1) << 120)
    }
}

pub struct Cache {
    model: Model<'static>,
    hasher: RandomState,
    /// Open addressing, with linear probing: the id of a word, or [`EDGE`] where free.
    slots: Vec<u32>,
    words: Vec<(Key, Facts)>,
    sums: Vec<Sums>,
    folded: String,
}

impl Cache {
    pub fn new(model: Model<'static>) -> Cache {
        let mut cache = Cache {
            model,
            hasher: RandomState::default(),
            slots: vec![EDGE; SLOTS],
            words: Vec::with_capacity(CAPACITY),
            sums: Vec::with_capacity(CAPACITY),
            folded: String::new(),
        };
        cache.push(Key(0), "");
        cache
    }

    /// How many more words fit.
    pub fn room(&self) -> usize {
        CAPACITY - self.words.len()
    }

    pub fn clear(&mut self) {
        self.slots.fill(EDGE);
        self.words.truncate(1);
        self.sums.truncate(1);
    }

    #[inline(always)]
    pub fn sums(&self, id: u32) -> &Sums {
        &self.sums[id as usize]
    }

    /// The id and facts of a word, which is added if new. There must be room.
    #[inline(always)]
    pub fn word<'a>(&mut self, key: Key, form: impl FnOnce() -> &'a str) -> (u32, Facts) {
        let mut at = self.hasher.hash_one(key.0) as usize;
        loop {
            let id = self.slots[at % SLOTS];
            let (held, facts) = self.words[id as usize];
            if held.0 == key.0 {
                return (id, facts);
            }
            if id == EDGE {
                let id = self.words.len() as u32;
                self.slots[at % SLOTS] = id;
                return (id, self.push(key, form()));
            }
            at = at.wrapping_add(1);
        }
    }

    #[inline(never)]
    fn push(&mut self, key: Key, form: &str) -> Facts {
        let model = &self.model;
        let mut sums = [[1 << SUM_SHIFT >> 1; HIDDEN]; WINDOW];
        let facts = describe(form, &model.lexicon, &mut self.folded, |feature| {
            let Some(first) = model.features.get(feature.hash) else { return };
            let places = if feature.wide { &mut sums[..] } else { &mut sums[CENTRE..=CENTRE] };
            for (sum, row) in places.iter_mut().zip(&model.rows[first..]) {
                add(sum, row);
            }
        });
        self.sums.push(Sums(sums.map(|sum| sum.map(|x| (x >> SUM_SHIFT).clamp(-128, 127) as i8))));
        self.words.push((key, facts));
        facts
    }
}

#[inline(always)]
pub fn add(sum: &mut [i16; HIDDEN], row: &Row) {
    for (sum, &weight) in sum.iter_mut().zip(row) {
        *sum += i16::from(weight);
    }
}
