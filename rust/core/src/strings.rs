//! Strings stored once and known by number.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// A list of strings in one allocation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    pub fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.ends.push(self.text.len());
    }

    pub fn get(&self, index: usize) -> &str {
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        &self.text[start..self.ends[index]]
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The memory that they take.
    pub fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.ends[..])
    }

    /// The strings of some sorted lists, each once and the empty one first, and for each list its strings' new indexes.
    pub fn merged<'a>(lists: impl Iterator<Item = &'a Self>) -> (Self, Vec<Vec<u32>>) {
        let lists: Vec<_> = lists.collect();
        let mut indexes: Vec<_> = lists.iter().map(|list| Vec::with_capacity(list.len())).collect();
        let numbered = lists.iter().enumerate().map(|(at, list)| list.iter().map(move |text| (prefix(text), text, at)));
        let (mut merged, mut last) = (Self::from_iter([""]), "");
        for (_, text, list) in numbered.kmerge() {
            if std::mem::replace(&mut last, text) != text {
                merged.push(text);
            }
            indexes[list].push(merged.len() as u32 - 1);
        }
        (merged, indexes)
    }

    /// The chosen strings in byte order, and for each old index its new one.
    pub fn sorted(&self, chosen: impl Fn(usize) -> bool) -> (Self, Vec<u32>) {
        let mut order: Vec<_> = (0..self.len()).filter(|&i| chosen(i)).map(|i| (prefix(self.get(i)), i)).collect();
        order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| self.get(a.1).cmp(self.get(b.1))));
        let mut ranks = vec![0; self.len()];
        for (rank, &(_, index)) in order.iter().enumerate() {
            ranks[index] = rank as u32;
        }
        (order.iter().map(|&(_, index)| self.get(index)).collect(), ranks)
    }
}

/// The first bytes as a number, which settles most comparisons without a look at the text.
fn prefix(string: &str) -> u64 {
    u64::from_be_bytes(std::array::from_fn(|i| *string.as_bytes().get(i).unwrap_or(&0)))
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(items: I) -> Self {
        let mut strings = Self::default();
        items.into_iter().for_each(|item| strings.push(item.as_ref()));
        strings
    }
}

/// Numbers strings in the order of first sight. Number 0 is the empty string.
#[derive(Clone, Debug)]
pub struct Interner {
    strings: Strings,
    /// With part of each hash, so that growing the table does not read the strings again.
    table: HashTable<(u32, u32)>,
    hasher: RandomState,
}

impl Default for Interner {
    fn default() -> Self {
        let mut interner =
            Self { strings: Strings::default(), table: HashTable::new(), hasher: RandomState::default() };
        interner.intern("");
        interner
    }
}

fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Interner {
    pub fn find(&self, string: &str) -> Option<u32> {
        let hash = self.hasher.hash_one(string) as u32;
        let same = |&(other, id): &(u32, u32)| other == hash && self.strings.get(id as usize) == string;
        self.table.find(widen(hash), same).map(|&(_, id)| id)
    }

    pub fn intern(&mut self, string: &str) -> u32 {
        let hash = self.hasher.hash_one(string) as u32;
        let strings = &mut self.strings;
        let same = |&(other, id): &(u32, u32)| other == hash && strings.get(id as usize) == string;
        let entry = self.table.entry(widen(hash), same, |&(hash, _)| widen(hash));
        let added = entry.or_insert_with(|| {
            strings.push(string);
            (hash, strings.len() as u32 - 1)
        });
        added.get().1
    }

    pub fn strings(&self) -> &Strings {
        &self.strings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interns_once_and_sorts_by_bytes() {
        let mut interner = Interner::default();
        let ids = ["watermelons", "ant", "watermelon", "ant", "zebra"].map(|word| interner.intern(word));
        assert_eq!(ids, [1, 2, 3, 2, 4]);
        let (sorted, ranks) = interner.strings().sorted(|index| index != 4);
        assert_eq!(sorted.iter().collect::<Vec<_>>(), ["", "ant", "watermelon", "watermelons"]);
        assert_eq!(ranks[..4], [0, 3, 1, 2]);
        let (merged, indexes) = Strings::merged([&sorted, &Strings::from_iter(["bee", "watermelon"])].into_iter());
        assert_eq!((merged.get(2), indexes), ("bee", vec![vec![0, 1, 3, 4], vec![2, 3]]));
    }
}
