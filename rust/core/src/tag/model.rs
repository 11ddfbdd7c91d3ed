//! The file of weights. It is used where it lies in the binary, so loading costs nothing.

use bytemuck::{Pod, cast_slice};

use super::features::Profile;

/// The size of the hidden layer.
pub const HIDDEN: usize = 64;
/// The number of words in the window.
pub const WINDOW: usize = 5;
/// The place in the window of the word being tagged.
pub const CENTRE: usize = 2;
/// Sums of features are shifted right by this much, so that they too fit in a byte.
pub const SUM_SHIFT: u32 = 1;

/// What something adds to the hidden layer.
pub type Row = [i8; HIDDEN];

const ALIGN: usize = 64;

/// The lexicon and the network.
#[derive(Clone, Copy, Default)]
pub struct Model<'a> {
    pub lexicon: Lexicon<'a>,
    /// From a feature's hash to its first row.
    pub features: Table<'a>,
    /// [`WINDOW`] rows for each feature that neighbours see, and one for each other feature.
    pub rows: &'a [Row],
    /// A row for each state of the context.
    pub states: &'a [Row],
    /// For each tag, the weights of the hidden layer.
    pub output: &'a [[i16; HIDDEN]],
    /// For each tag, a constant.
    pub bias: &'a [i32],
}

/// How each known word is used in a large corpus.
#[derive(Clone, Copy, Default)]
pub struct Lexicon<'a> {
    /// From a folded word's hash to its profile.
    pub words: Table<'a>,
    pub profiles: &'a [Profile],
}

impl Model<'static> {
    /// The model that ships.
    pub fn built_in() -> Self {
        #[repr(C, align(64))]
        struct Aligned<T: ?Sized>(T);
        static BYTES: &Aligned<[u8]> = &Aligned(*include_bytes!("data/english.bin"));
        Model::from_bytes(&BYTES.0)
    }
}

impl<'a> Model<'a> {
    /// Reads what [`Model::to_bytes`] wrote.
    fn from_bytes(mut bytes: &'a [u8]) -> Self {
        fn section<'a, T: Pod>(bytes: &mut &'a [u8]) -> &'a [T] {
            let len = u64::from_le_bytes(*bytes.first_chunk().expect("a section starts with its length")) as usize;
            let (section, rest) = bytes[ALIGN..].split_at(len.next_multiple_of(ALIGN));
            *bytes = rest;
            cast_slice(&section[..len])
        }
        let bytes = &mut bytes;
        Model {
            lexicon: Lexicon { words: Table(section(bytes)), profiles: section(bytes) },
            features: Table(section(bytes)),
            rows: section(bytes),
            states: section(bytes),
            output: section(bytes),
            bias: section(bytes),
        }
    }

    /// Each array after its length in bytes, little-endian, and aligned to a cache line.
    pub fn to_bytes(&self) -> Vec<u8> {
        let sections: [&[u8]; 7] = [
            cast_slice(self.lexicon.words.0),
            cast_slice(self.lexicon.profiles),
            cast_slice(self.features.0),
            cast_slice(self.rows),
            cast_slice(self.states),
            cast_slice(self.output),
            cast_slice(self.bias),
        ];
        let mut bytes = Vec::new();
        for section in sections {
            for part in [&(section.len() as u64).to_le_bytes(), section] {
                bytes.extend(part);
                bytes.resize(bytes.len().next_multiple_of(ALIGN), 0);
            }
        }
        bytes
    }
}

/// A fixed map from hashes to small numbers, at four bytes a slot.
///
/// It keeps only part of each hash, so about one absent key in 5,000 is taken for another.
#[derive(Clone, Copy, Default)]
pub struct Table<'a>(pub &'a [u32]);

impl Table<'_> {
    const VALUE_BITS: u32 = 17;

    /// The slots for these entries. Earlier ones are quicker to find.
    pub fn build(entries: &[(u64, usize)]) -> Vec<u32> {
        let mut slots = vec![0; entries.len() * 7 / 4 + 1];
        for &(hash, value) in entries {
            assert!(value < 1 << Self::VALUE_BITS, "too many entries for a table");
            let (home, mark) = Table(&slots).locate(hash);
            let free = (home..slots.len()).chain(0..home).find(|&at| slots[at] == 0).expect("there are spare slots");
            slots[free] = mark << Self::VALUE_BITS | value as u32;
        }
        slots
    }

    /// The number stored for this hash.
    #[inline]
    pub fn get(&self, hash: u64) -> Option<usize> {
        let (mut at, mark) = self.locate(hash);
        loop {
            match self.0[at] {
                0 => return None,
                slot if slot >> Self::VALUE_BITS == mark => return Some(slot as usize % (1 << Self::VALUE_BITS)),
                _ => at = if at + 1 == self.0.len() { 0 } else { at + 1 },
            }
        }
    }

    fn locate(&self, hash: u64) -> (usize, u32) {
        ((((hash >> 32) * self.0.len() as u64) >> 32) as usize, (hash as u32 >> Self::VALUE_BITS).max(1))
    }
}

#[inline(always)]
pub fn add(sum: &mut [i16; HIDDEN], row: &Row) {
    // A copy cannot overlap the sum, which lets the sum stay in registers.
    let row = *row;
    for unit in 0..HIDDEN {
        sum[unit] += i16::from(row[unit]);
    }
}
