//! The words that one tagger has met, each with its features summed.

use std::hash::BuildHasher;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use foldhash::fast::RandomState;
use xxhash_rust::xxh3::xxh3_128;

use super::context::Facts;
use super::features::describe;
use super::model::{CENTRE, HIDDEN, Model, Row, SUM_SHIFT, WINDOW, add};
use crate::machine::{Pages, prefetch, vectorized};

/// The most words held at once.
pub const CAPACITY: usize = 1 << 17;
/// The word that stands beyond both ends of a sentence.
pub const EDGE: u32 = 0;

const SLOTS: usize = 2 * CAPACITY;

/// What a word adds to the hidden layer from each place in the window.
pub type Sums = [Row; WINDOW];

/// A form of up to 15 bytes with its length, or a 128-bit hash of a longer one. Never zero.
type Key = u128;

/// A place in the hash table, which is free while its key is zero.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Slot {
    key: Key,
    facts: Facts,
}

/// A look-up that has been started.
#[derive(Clone, Copy)]
pub struct Probe {
    key: Key,
    home: usize,
}

pub struct Cache {
    model: Model<'static>,
    hasher: RandomState,
    slots: Pages,
    sums: Pages,
    len: usize,
    folded: String,
    rows: [Vec<usize>; 2],
}

impl Cache {
    pub fn new(model: Model<'static>) -> Cache {
        let mut cache = Cache {
            model,
            hasher: RandomState::default(),
            slots: Pages::new(SLOTS * size_of::<Slot>()),
            sums: Pages::new(CAPACITY * size_of::<Sums>()),
            len: 0,
            folded: String::new(),
            rows: Default::default(),
        };
        cache.push("");
        cache
    }

    /// How many more words fit.
    pub fn room(&self) -> usize {
        CAPACITY - self.len
    }

    /// Forgets every word but [`EDGE`].
    pub fn clear(&mut self) {
        self.slots.fill(0);
        self.len = 1;
    }

    /// The sums of every word, by its number.
    #[inline(always)]
    pub fn sums(&self) -> &[Sums] {
        cast_slice(&self.sums[..CAPACITY * size_of::<Sums>()])
    }

    #[inline(always)]
    fn slots(&mut self) -> &mut [Slot] {
        cast_slice_mut(&mut self.slots[..SLOTS * size_of::<Slot>()])
    }

    /// Starts to look up the first `len` bytes. Passing the rest of the text too lets one load read the form.
    #[inline(always)]
    pub fn probe(&mut self, text: &[u8], len: usize) -> Probe {
        let key = if len > 15 {
            xxh3_128(&text[..len]) | 1 << 127
        } else {
            let bytes = text.first_chunk().copied().unwrap_or_else(|| {
                let mut padded = [0; 16];
                padded[..len].copy_from_slice(&text[..len]);
                padded
            });
            u128::from_le_bytes(bytes) & ((1 << (8 * len)) - 1) | (len as u128 + 1) << 120
        };
        let home = self.hasher.hash_one(key) as usize % SLOTS;
        prefetch(&self.slots()[home]);
        Probe { key, home }
    }

    /// The facts of a word, which is added if new. There must be room.
    #[inline(always)]
    pub fn word<'a>(&mut self, Probe { key, home }: Probe, form: impl FnOnce() -> &'a str) -> Facts {
        let mut at = home;
        loop {
            let slot = &self.slots()[at];
            if slot.key == key {
                return slot.facts;
            }
            if slot.key == 0 {
                let facts = self.push(form());
                self.slots()[at] = Slot { key, facts };
                return facts;
            }
            at = (at + 1) % SLOTS;
        }
    }

    #[inline(never)]
    fn push(&mut self, form: &str) -> Facts {
        let Cache { model, folded, rows, .. } = self;
        rows.iter_mut().for_each(Vec::clear);
        let facts = describe(form, &model.lexicon, folded, |feature| {
            if let Some(first) = model.features.get(feature.hash) {
                for place in 0..WINDOW {
                    prefetch(&model.rows[first + place * usize::from(feature.wide)]);
                }
                rows[usize::from(feature.wide)].push(first);
            }
        });
        let [narrow, wide] = &*rows;
        let sums: &mut Sums = &mut cast_slice_mut(&mut self.sums)[self.len];
        vectorized(
            #[inline(always)]
            || {
                for (place, rounded) in sums.iter_mut().enumerate() {
                    let mut sum = [1 << SUM_SHIFT >> 1; HIDDEN];
                    for first in wide {
                        add(&mut sum, &model.rows[first + place]);
                    }
                    for &row in if place == CENTRE { &narrow[..] } else { &[] } {
                        add(&mut sum, &model.rows[row]);
                    }
                    for unit in 0..HIDDEN {
                        rounded[unit] = (sum[unit] >> SUM_SHIFT).clamp(-128, 127) as i8;
                    }
                }
            },
        );
        self.len += 1;
        Facts { word: self.len as u32 - 1, ..facts }
    }
}
