//! The table that turns a token's bytes into its number. It is asked once for every token of a corpus.
//!
//! A key is read as four masked words, then hashed and found with no branch: a mispredicted branch costs more than the
//! whole look-up. The table holds only the 64-bit hash, so that a look-up reads one cache line. The seeds are random,
//! and the chance that any two of a million keys are confused is 1 in 37 million.

use std::hash::BuildHasher;
use std::hint::select_unpredictable;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use foldhash::quality::RandomState;

use super::TokenId;
use crate::machine::{Pages, prefetch};

/// The longest key that `guess_all` can find.
const SHORT: usize = 32;
/// How many keys it hashes while it waits for a bucket.
const AHEAD: usize = 64;

/// For each length, the mask of a key.
static MASKS: [[u64; SHORT / 8]; SHORT + 2] = {
    let (mut masks, mut at) = ([[0; _]; _], 0);
    while at < SHORT {
        masks[at + 1] = masks[at];
        masks[at + 1][at / 8] |= 0xff << (at % 8 * 8);
        at += 1;
    }
    masks
};

/// A cache line. What does not fit goes to the next one.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Bucket {
    hashes: [u64; 5],
    ids: [u32; 5],
    used: u32,
}

impl Bucket {
    #[inline(always)]
    fn get(&self, hash: u64) -> TokenId {
        TokenId((0..5).fold(Keys::UNSURE.0, |id, at| select_unpredictable(self.hashes[at] == hash, self.ids[at], id)))
    }
}

pub struct Keys {
    buckets: Pages,
    used: usize,
    seeds: [u64; SHORT / 8],
    long: RandomState,
}

impl Default for Keys {
    fn default() -> Self {
        let (buckets, long) = (Pages::new(size_of::<Bucket>() << 10), RandomState::default());
        Self { buckets, used: 0, seeds: std::array::from_fn(|at| long.hash_one(at)), long }
    }
}

/// For a key that is not short, this is a hash that is never stored.
#[inline(always)]
fn short_hash(seeds: &[u64; SHORT / 8], text: &[u8], key: Range<usize>) -> u64 {
    let len = key.end.wrapping_sub(key.start).min(SHORT + 1);
    let window = text.get(key.start..key.start + SHORT).and_then(<[u8]>::first_chunk).copied();
    let window: [u8; SHORT] = window.unwrap_or_else(|| padded(&text[key.start..]));
    let word = |at: usize| u128::from(u64::from_le_bytes(window.as_chunks().0[at]) & MASKS[len][at] ^ seeds[at]);
    let products = (word(0) * word(1)) ^ (word(2) * word(3));
    ((products >> 64) as u64 ^ products as u64).wrapping_add(len as u64)
}

#[cold]
fn padded(text: &[u8]) -> [u8; SHORT] {
    let mut window = [0; SHORT];
    window[..text.len()].copy_from_slice(text);
    window
}

/// A hash's own bucket. These keep their order when the table grows, so that growing reads and writes in sequence.
#[inline(always)]
fn home(hash: u64, buckets: &[Bucket]) -> usize {
    (hash >> (buckets.len().leading_zeros() + 1)) as usize
}

impl Keys {
    /// What `guess_all` gives for a key that `get` must be asked for.
    pub const UNSURE: TokenId = TokenId(u32::MAX);

    fn hash(&self, text: &[u8], key: Range<usize>) -> u64 {
        if key.len() <= SHORT { short_hash(&self.seeds, text, key) } else { self.long.hash_one(&text[key]) }
    }

    /// The number kept for `text[key]`.
    pub fn get(&self, text: &[u8], key: Range<usize>) -> Option<TokenId> {
        let (hash, buckets) = (self.hash(text, key), bytemuck::cast_slice::<u8, Bucket>(&self.buckets));
        let mut at = home(hash, buckets);
        while buckets[at].get(hash) == Self::UNSURE && buckets[at].used == 5 {
            at = (at + 1) & (buckets.len() - 1);
        }
        Some(buckets[at].get(hash)).filter(|&id| id != Self::UNSURE)
    }

    /// Fills `ids` with the numbers of the short keys that are in their own bucket, which is nearly all, and `UNSURE`
    /// for the others. A bucket is fetched long before it is read, so that the waits for memory overlap.
    #[inline(always)]
    pub fn guess_all(&self, text: &[u8], keys: impl Iterator<Item = Range<usize>>, ids: &mut [TokenId]) {
        let (seeds, buckets) = (self.seeds, bytemuck::cast_slice::<u8, Bucket>(&self.buckets));
        let (mut asked, count) = ([0; AHEAD], ids.len());
        let answer = |hash: u64| buckets[home(hash, buckets)].get(hash);
        for (at, key) in (0..count).zip(keys) {
            let hash = short_hash(&seeds, text, key);
            prefetch(buckets.as_ptr().wrapping_add(home(hash, buckets)));
            let earlier = std::mem::replace(&mut asked[at % AHEAD], hash);
            if let Some(id) = ids.get_mut(at.wrapping_sub(AHEAD)) {
                *id = answer(earlier);
            }
        }
        (count.saturating_sub(AHEAD)..count).for_each(|at| ids[at] = answer(asked[at % AHEAD]));
    }

    /// Starts to fetch what `get` will need for a key that `guess_all` was unsure of.
    #[inline(always)]
    pub fn prefetch(&self, text: &[u8], key: Range<usize>) {
        let buckets = bytemuck::cast_slice::<u8, Bucket>(&self.buckets);
        prefetch(
            buckets
                .as_ptr()
                .wrapping_add(home(self.hash(text, key.clone()), buckets) + usize::from(key.len() <= SHORT)),
        );
    }

    /// Adds a key that is not there yet.
    pub fn insert(&mut self, key: &[u8], id: TokenId) {
        self.used += 1;
        if self.used > 4 * self.buckets.len() / size_of::<Bucket>() {
            let larger = Pages::new(2 * self.buckets.len());
            for old in bytemuck::cast_slice::<u8, Bucket>(&std::mem::replace(&mut self.buckets, larger)) {
                (0..old.used as usize).for_each(|at| self.place(old.hashes[at], old.ids[at]));
            }
        }
        self.place(self.hash(key, 0..key.len()), id.0);
    }

    fn place(&mut self, hash: u64, id: u32) {
        let buckets = bytemuck::cast_slice_mut::<u8, Bucket>(&mut self.buckets);
        let mut at = home(hash, buckets);
        while buckets[at].used == 5 {
            at = (at + 1) & (buckets.len() - 1);
        }
        let Bucket { hashes, ids, used } = &mut buckets[at];
        (hashes[*used as usize], ids[*used as usize], *used) = (hash, id, *used + 1);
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
        let mut guessed = [Keys::UNSURE; 5000];
        for n in 0..5000 {
            let (text, place) = ([b"xy".to_vec(), key(n), vec![b'z'; n % 67]].concat(), 2..2 + key(n).len());
            assert_eq!(keys.get(&text, place.clone()), Some(TokenId(n as u32)));
            keys.guess_all(&text, std::iter::once(place), &mut guessed[n..=n]);
            assert!([TokenId(n as u32), Keys::UNSURE].contains(&guessed[n]));
        }
        assert!(guessed.iter().filter(|&&id| id != Keys::UNSURE).count() > 1000);
    }
}
