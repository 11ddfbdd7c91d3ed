//! The table that turns a token's bytes into its number. It is asked once for every token of a corpus.
//!
//! A short key is read as four masked words, hashed and compared with no branch on its length: a mispredicted
//! branch costs more than the whole look-up.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::RandomState;

use super::TokenId;

/// The longest key that fits in a slot, beside its length and its number.
const SHORT: usize = 27;

/// A key's bytes, padded with zeros, its length plus one, and a token's number in the last four bytes.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Slot([u64; 4]);

static MASKS: [[[u8; 8]; 4]; SHORT + 1] = {
    let mut masks = [[[0; 8]; 4]; SHORT + 1];
    let mut i = 0;
    while i < 32 * masks.len() {
        masks[i / 32][i % 32 / 8][i % 8] = if i % 32 < i / 32 { 0xff } else { 0 };
        i += 1;
    }
    masks
};

impl Slot {
    #[inline(always)]
    fn new(window: &[u8; 32], len: usize) -> Self {
        let (words, _) = window.as_chunks::<8>();
        let mut slot = Self(std::array::from_fn(|i| u64::from_le_bytes(words[i]) & u64::from_le_bytes(MASKS[len][i])));
        slot.0[3] |= (len as u64 + 1) << 24;
        slot
    }

    /// The slot for a short key, or `None` for a long one.
    #[inline(always)]
    fn of(text: &[u8], key: &Range<usize>) -> Option<Self> {
        let len = key.end - key.start;
        match text[key.start..].first_chunk() {
            _ if len > SHORT => None,
            Some(window) => Some(Self::new(window, len)),
            None => Some(Self::new(&std::array::from_fn(|i| *text.get(key.start + i).unwrap_or(&0)), len)),
        }
    }

    #[inline(always)]
    fn holds(&self, key: &Self) -> bool {
        let ([a, b, c, d], [w, x, y, z]) = (self.0, key.0);
        (a ^ w) | (b ^ x) | (c ^ y) | (d ^ z) << 32 == 0
    }

    fn is_free(&self) -> bool {
        self.0[3] == 0
    }
}

pub struct Keys {
    /// Open addressing, at most half full.
    slots: Vec<Slot>,
    used: usize,
    seeds: [u64; 4],
    long: HashMap<Box<[u8]>, TokenId>,
}

impl Default for Keys {
    fn default() -> Self {
        let seeds = std::array::from_fn(|i| RandomState::default().hash_one(i));
        Self { slots: vec![Slot::default(); 1 << 10], used: 0, seeds, long: HashMap::default() }
    }
}

impl Keys {
    /// The number kept for `text[key]`.
    #[inline(always)]
    pub fn get(&self, text: &[u8], key: Range<usize>) -> Option<TokenId> {
        let Some(wanted) = Slot::of(text, &key) else { return self.long.get(&text[key]).copied() };
        let slot = &self.slots[self.find(&wanted)];
        (!slot.is_free()).then_some(TokenId((slot.0[3] >> 32) as u32))
    }

    pub fn insert(&mut self, key: &[u8], id: TokenId) {
        let Some(mut slot) = Slot::of(key, &(0..key.len())) else {
            self.long.insert(key.into(), id);
            return;
        };
        slot.0[3] |= u64::from(id.0) << 32;
        self.used += 1;
        if 2 * self.used > self.slots.len() {
            let larger = vec![Slot::default(); 2 * self.slots.len()];
            let mut old = std::mem::replace(&mut self.slots, larger);
            // Tokens met early are the frequent ones: placed first, they stay at their first probe.
            old.retain(|slot| !slot.is_free());
            old.sort_unstable_by_key(|slot| slot.0[3] >> 32);
            old.into_iter().for_each(|slot| self.place(slot));
        }
        self.place(slot);
    }

    fn place(&mut self, slot: Slot) {
        let at = self.find(&slot);
        self.slots[at] = slot;
    }

    /// Where the key is, or would go.
    #[inline(always)]
    fn find(&self, key: &Slot) -> usize {
        let fold = |a: u64, b: u64| {
            let product = u128::from(a) * u128::from(b);
            (product >> 64) as u64 ^ product as u64
        };
        let ([a, b, c, d], [w, x, y, z]) = (key.0, self.seeds);
        let mask = self.slots.len() - 1;
        let mut at = (fold(a ^ w, b ^ x) ^ fold(c ^ y, d << 32 ^ z)) as usize & mask;
        while !self.slots[at].holds(key) && !self.slots[at].is_free() {
            at = (at + 1) & mask;
        }
        at
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_apart_keys_of_every_length_wherever_they_stand() {
        let mut keys = Keys::default();
        let key = |n: usize| [vec![0; n % 40], if n < 40 { vec![] } else { n.to_string().into_bytes() }].concat();
        for n in 0..3000 {
            assert_eq!(keys.get(&key(n), 0..key(n).len()), None);
            keys.insert(&key(n), TokenId(n as u32));
        }
        for n in 0..3000 {
            let text = [b"xy".to_vec(), key(n), vec![b'z'; n % 37]].concat();
            assert_eq!(keys.get(&text, 2..2 + key(n).len()), Some(TokenId(n as u32)));
        }
    }
}
