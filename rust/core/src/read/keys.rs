//! The table that turns a token's bytes into its number. It is asked once for every token of a corpus.
//!
//! A key is read as a few masked words, then hashed and compared with no branch on its length: a mispredicted branch
//! costs more than the whole look-up. It lies in the table itself, so that a look-up misses the cache at most once.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::RandomState;

use super::TokenId;
use crate::machine::{Pages, prefetch};

/// 64 bytes of ones and 64 of zeros. A stretch of it masks a key.
static MASK: [u8; 128] = {
    let (mut mask, mut at) = ([0; 128], 0);
    while at < 64 {
        mask[at] = 0xff;
        at += 1;
    }
    mask
};

/// Open addressing, at most half full. A slot of `N` words holds a key padded with zeros, the key's length plus one
/// in a byte, and the token's number in four.
struct Table<const N: usize> {
    slots: Pages,
    used: usize,
    seeds: [u64; N],
}

impl<const N: usize> Default for Table<N> {
    fn default() -> Self {
        let seeds = std::array::from_fn(|i| RandomState::default().hash_one(i));
        Self { slots: Pages::new((8 * N) << 10), used: 0, seeds }
    }
}

impl<const N: usize> Table<N> {
    const LONGEST: usize = 8 * N - 5;

    /// The slot for a key, without a number. For a key that is too long, one that is never stored.
    #[inline(always)]
    fn slot(text: &[u8], key: Range<usize>) -> [u64; N] {
        let len = key.end.wrapping_sub(key.start).min(Self::LONGEST + 1);
        let spare;
        let window = match text.get(key.start..key.start + 8 * N) {
            Some(window) => window,
            None => {
                spare = padded(&text[key.start..]);
                &spare[..8 * N]
            }
        };
        let (words, masks) = (window.as_chunks().0, MASK[64 - len..][..8 * N].as_chunks().0);
        std::array::from_fn(|i| {
            let word = u64::from_le_bytes(words[i]) & u64::from_le_bytes(masks[i]);
            if i + 1 < N { word } else { word & 0xff_ffff | (len as u64 + 1) << 24 }
        })
    }

    #[inline(always)]
    fn slots(&self) -> &[[u64; N]] {
        bytemuck::cast_slice::<u8, u64>(&self.slots).as_chunks().0
    }

    #[inline(always)]
    fn hash(&self, key: &[u64; N]) -> usize {
        (0..N / 2).fold(0, |hash, i| {
            let last = if i + 1 == N / 2 { key[N - 1] << 32 } else { key[2 * i + 1] };
            let product = u128::from(key[2 * i] ^ self.seeds[2 * i]) * u128::from(last ^ self.seeds[2 * i + 1]);
            hash ^ (product >> 64) as u64 ^ product as u64
        }) as usize
    }

    #[inline(always)]
    fn holds(slot: &[u64; N], key: &[u64; N]) -> bool {
        (0..N - 1).fold((slot[N - 1] ^ key[N - 1]) << 32, |differ, i| differ | slot[i] ^ key[i]) == 0
    }

    #[inline(always)]
    fn id(slot: &[u64; N]) -> TokenId {
        TokenId((slot[N - 1] >> 32) as u32)
    }

    #[inline(always)]
    fn probe(&self, key: &[u64; N], step: usize) -> &[u64; N] {
        &self.slots()[self.hash(key).wrapping_add(step) & (self.slots().len() - 1)]
    }

    /// Where the key is, or would go.
    fn find(&self, key: &[u64; N]) -> usize {
        let (slots, mut at) = (self.slots(), self.hash(key));
        loop {
            at &= slots.len() - 1;
            if Self::holds(&slots[at], key) || slots[at][N - 1] == 0 {
                return at;
            }
            at += 1;
        }
    }

    fn get(&self, text: &[u8], key: Range<usize>) -> Option<TokenId> {
        let slot = &self.slots()[self.find(&Self::slot(text, key))];
        (slot[N - 1] != 0).then(|| Self::id(slot))
    }

    fn insert(&mut self, key: &[u8], id: TokenId) {
        let mut slot = Self::slot(key, 0..key.len());
        slot[N - 1] |= u64::from(id.0) << 32;
        self.used += 1;
        if 2 * self.used > self.slots().len() {
            let mut old: Vec<_> = self.slots().iter().filter(|slot| slot[N - 1] != 0).copied().collect();
            self.slots = Pages::new(2 * self.slots.len());
            // Tokens met early are the frequent ones: placed first, they stay at their first probe.
            old.sort_unstable_by_key(|slot| Self::id(slot).0);
            old.into_iter().for_each(|slot| self.place(slot));
        }
        self.place(slot);
    }

    fn place(&mut self, slot: [u64; N]) {
        let at = self.find(&slot);
        bytemuck::cast_slice_mut::<u8, u64>(&mut self.slots).as_chunks_mut().0[at] = slot;
    }
}

#[cold]
fn padded(text: &[u8]) -> [u8; 64] {
    let mut window = [0; 64];
    window[..text.len()].copy_from_slice(text);
    window
}

type Short = Table<4>;
type Long = Table<8>;

#[derive(Default)]
pub struct Keys {
    short: Short,
    long: Long,
    longer: HashMap<Box<[u8]>, TokenId>,
    /// The keys of `guess_all`, each with its first probe.
    asked: Vec<([u64; 4], usize)>,
}

impl Keys {
    /// What `guess_all` gives for a key that `get` must be asked for.
    pub const UNSURE: TokenId = TokenId(u32::MAX);

    /// The number kept for `text[key]`.
    pub fn get(&self, text: &[u8], key: Range<usize>) -> Option<TokenId> {
        match key.len() {
            len if len <= Short::LONGEST => self.short.get(text, key),
            len if len <= Long::LONGEST => self.long.get(text, key),
            _ => self.longer.get(&text[key]).copied(),
        }
    }

    /// Adds to `ids` the numbers of the short keys that are at their first probe, which is nearly all, and `UNSURE`
    /// for the others. All slots are fetched before any is read, so that the waits for memory overlap.
    #[inline(always)]
    pub fn guess_all(
        &mut self,
        text: &[u8],
        keys: impl ExactSizeIterator<Item = Range<usize>>,
        ids: &mut Vec<TokenId>,
    ) {
        let (slots, count) = (self.short.slots(), keys.len());
        self.asked.resize(self.asked.len().max(count), Default::default());
        for (asked, key) in self.asked.iter_mut().zip(keys) {
            let key = Short::slot(text, key);
            let at = self.short.hash(&key) & (slots.len() - 1);
            prefetch(&slots[at]);
            *asked = (key, at);
        }
        let first = ids.len();
        ids.resize(first + count, Self::UNSURE);
        for (id, (key, at)) in ids[first..].iter_mut().zip(&self.asked) {
            let slot = &slots[*at];
            *id = std::hint::select_unpredictable(Short::holds(slot, key), Short::id(slot), Self::UNSURE);
        }
    }

    /// Starts to fetch what `get` will need for a key that `guess_all` was unsure of.
    #[inline(always)]
    pub fn prefetch(&self, text: &[u8], key: Range<usize>) {
        if key.len() > Short::LONGEST {
            prefetch(self.long.probe(&Long::slot(text, key), 0));
        } else {
            prefetch(self.short.probe(&Short::slot(text, key), 1));
        }
    }

    pub fn insert(&mut self, key: &[u8], id: TokenId) {
        match key.len() {
            len if len <= Short::LONGEST => self.short.insert(key, id),
            len if len <= Long::LONGEST => self.long.insert(key, id),
            _ => _ = self.longer.insert(key.into(), id),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_apart_keys_of_every_length_wherever_they_stand() {
        let mut keys = Keys::default();
        let key = |n: usize| [vec![0; n % 70], if n < 70 { vec![] } else { n.to_string().into_bytes() }].concat();
        for n in 0..5000 {
            assert_eq!(keys.get(&key(n), 0..key(n).len()), None);
            keys.insert(&key(n), TokenId(n as u32));
        }
        let mut guessed = Vec::new();
        for n in 0..5000 {
            let (text, place) = ([b"xy".to_vec(), key(n), vec![b'z'; n % 67]].concat(), 2..2 + key(n).len());
            assert_eq!(keys.get(&text, place.clone()), Some(TokenId(n as u32)));
            keys.guess_all(&text, std::iter::once(place), &mut guessed);
            assert!([TokenId(n as u32), Keys::UNSURE].contains(&guessed[n]));
        }
        assert!(guessed.iter().filter(|&&id| id != Keys::UNSURE).count() > 1000);
    }
}
