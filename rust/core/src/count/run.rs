//! A run: the counts for a piece of corpus, sorted, with a vocabulary of its own, in memory or in a file.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::matching::Tuple;
use crate::strings::Strings;
use crate::{Error, Result};

/// A tuple and how often it occurs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    pub pattern: u64,
    pub kind: u32,
    pub property: u32,
    pub property_modifier: u32,
    pub concept_modifier: u32,
    pub concept: u32,
    pub count: u32,
}

impl From<Tuple> for Row {
    fn from(Tuple { concept, property, kind, pattern, concept_modifier, property_modifier }: Tuple) -> Self {
        Self { pattern, kind, property, property_modifier, concept_modifier, concept, count: 1 }
    }
}

impl Row {
    /// A hash of rows that adds up, wrapping, however they are split.
    pub fn digest(rows: &[Self]) -> u64 {
        rows.iter().map(|row| xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(row))).fold(0, u64::wrapping_add)
    }

    /// The order of a concept's rows. The fields are laid out so that this costs no shuffling.
    #[inline(always)]
    pub(super) fn key(&self) -> (u128, u64) {
        let tuple = u128::from(self.property) << 96 | u128::from(self.kind) << 64 | u128::from(self.pattern);
        (tuple, u64::from(self.concept_modifier) << 32 | u64::from(self.property_modifier))
    }

    /// The same row under other numbers for its words and types.
    #[inline(always)]
    pub(super) fn renamed(self, words: &[u32], types: &[u32]) -> Self {
        Self {
            concept: words[self.concept as usize],
            property: words[self.property as usize],
            concept_modifier: words[self.concept_modifier as usize],
            property_modifier: words[self.property_modifier as usize],
            kind: types[self.kind as usize],
            ..self
        }
    }
}

/// Adds up neighbours that are the same tuple.
pub(super) fn add_up(rows: &mut Vec<Row>) -> Result<()> {
    let mut overflow = false;
    rows.dedup_by(|row, kept| {
        let same = (row.concept == kept.concept) & (row.key() == kept.key());
        let (sum, over) = kept.count.overflowing_add(if same { row.count } else { 0 });
        (kept.count, overflow) = (sum, overflow | over);
        same
    });
    if overflow {
        Err(Error::Limit(format!("one tuple occurs more than {} times, the limit", u32::MAX)))
    } else {
        Ok(())
    }
}

/// Words and types in byte order, the empty string first, so that numbers sort as their strings do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vocabulary {
    pub words: Strings,
    /// How often each word occurs in the corpus.
    pub frequencies: Vec<u64>,
    pub types: Strings,
}

/// What a run knows besides its rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Index {
    pub vocabulary: Vocabulary,
    /// Each concept that has rows, and where they end.
    pub ends: Vec<(u32, u64)>,
}

impl Index {
    pub fn note(&mut self, rows: &[Row]) {
        let mut end = self.ends.last().map_or(0, |&(_, end)| end);
        for rows in rows.chunk_by(|a, b| a.concept == b.concept) {
            end += rows.len() as u64;
            self.ends.push((rows[0].concept, end));
        }
    }
}

/// Where a run is kept: a file, or anything else that can be read in pieces.
pub trait Store: Send + Sync {
    fn size(&self) -> io::Result<u64>;
    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()>;
}

/// A file is opened for each read, so that a merge of thousands needs few descriptors.
impl Store for PathBuf {
    fn size(&self) -> io::Result<u64> {
        Ok(self.metadata()?.len())
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        positioned_io::ReadAt::read_exact_at(&File::open(self)?, offset, bytes)
    }
}

pub struct Run(Stored);

enum Stored {
    Memory(Option<Index>, Vec<Row>),
    /// Its name, and what a `Writer` wrote.
    File(PathBuf, Box<dyn Store>),
}

impl Run {
    /// Sorts rows that are numbered by any vocabulary whose first word and type are the empty string.
    pub fn new(rows: &[Row], words: &Strings, frequencies: &[u64], types: &Strings) -> Result<Self> {
        let (mut used, mut sizes) = (vec![false; words.len()], vec![0; words.len()]);
        let mut used_types = vec![false; types.len()];
        for row in rows {
            sizes[row.concept as usize] += 1;
            used_types[row.kind as usize] = true;
            for word in [row.property, row.concept_modifier, row.property_modifier] {
                used[word as usize] = true;
            }
        }
        let is_used = |word: usize| word == 0 || used[word] || sizes[word] > 0 || frequencies[word] > 0;
        let (sorted_words, ranks) = words.sorted(is_used);
        let (sorted_types, type_ranks) = types.sorted(|kind| kind == 0 || used_types[kind]);
        let (mut next, mut sorted_frequencies) = (vec![0; sorted_words.len()], vec![0; sorted_words.len()]);
        for word in (0..words.len()).filter(|&word| is_used(word)) {
            next[ranks[word] as usize] = sizes[word];
            sorted_frequencies[ranks[word] as usize] = frequencies[word];
        }
        // Dealing the rows out by concept first leaves only short sorts, which run in the cache.
        next.iter_mut().fold(0, |start, size| start + std::mem::replace(size, start));
        let mut sorted: Vec<Row> = bytemuck::zeroed_vec(rows.len());
        for row in rows {
            let row = row.renamed(&ranks, &type_ranks);
            sorted[next[row.concept as usize]] = row;
            next[row.concept as usize] += 1;
        }
        next.into_iter().fold(0, |start, end| {
            sorted[start..end].sort_unstable_by_key(Row::key);
            end
        });
        add_up(&mut sorted)?;
        sorted.shrink_to_fit();
        let vocabulary = Vocabulary { words: sorted_words, frequencies: sorted_frequencies, types: sorted_types };
        let mut index = Index { vocabulary, ends: Vec::new() };
        index.note(&sorted);
        Ok(Self(Stored::Memory(Some(index), sorted)))
    }

    /// The run that a `Writer` left at `path`.
    pub fn open(path: PathBuf) -> Self {
        Self::in_store(path.clone(), path)
    }

    /// The same, wherever it was taken since. Messages call it `name`.
    pub fn in_store(name: PathBuf, store: impl Store + 'static) -> Self {
        Self(Stored::File(name, Box::new(store)))
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        let Stored::Memory(Some(Index { vocabulary, ends }), rows) = &self.0 else { return 0 };
        size_of_val(&rows[..]) + size_of_val(&ends[..]) + vocabulary.words.bytes() + 8 * vocabulary.words.len()
    }

    /// The size of a stored run's index, which is about what a merge keeps of it in memory.
    pub fn index_size(&self) -> Result<u64> {
        let Stored::File(name, store) = &self.0 else { return Ok(0) };
        index_place(&**store).map(|place| place.end - place.start).map_err(Error::disk(name))
    }

    /// Gives up the index, which a merge needs once.
    pub(super) fn take_index(&mut self) -> Result<Index> {
        let read = |store: &dyn Store| {
            let place = index_place(store)?;
            let mut index = vec![0; (place.end - place.start) as usize];
            store.read_at(place.start, &mut index)?;
            postcard::from_bytes(&index).map_err(io::Error::other)
        };
        match &mut self.0 {
            Stored::Memory(index, _) => Ok(index.take().expect("a merge owns its runs and asks once")),
            Stored::File(name, store) => read(&**store).map_err(Error::disk(name)),
        }
    }

    pub(super) fn rows(&self, range: Range<u64>) -> Result<Cow<'_, [Row]>> {
        match &self.0 {
            _ if range.is_empty() => Ok(Cow::default()),
            Stored::Memory(_, rows) => Ok(rows[range.start as usize..range.end as usize].into()),
            Stored::File(name, store) => {
                let mut rows: Vec<Row> = bytemuck::zeroed_vec((range.end - range.start) as usize);
                let read = store.read_at(range.start * size_of::<Row>() as u64, bytemuck::cast_slice_mut(&mut rows));
                read.map(|()| rows.into()).map_err(Error::disk(name))
            }
        }
    }
}

fn index_place(store: &dyn Store) -> io::Result<Range<u64>> {
    let (end, mut rows) = (store.size()?.saturating_sub(8), [0; 8]);
    store.read_at(end, &mut rows)?;
    Ok(u64::from_le_bytes(rows).saturating_mul(size_of::<Row>() as u64).min(end)..end)
}

/// Writes a run to a working file: the rows in this machine's byte order, the index, and the number of rows.
pub struct Writer {
    path: PathBuf,
    file: File,
    index: Index,
}

impl Writer {
    pub fn create(path: &Path, vocabulary: Vocabulary) -> Result<Self> {
        let file = File::create(path).map_err(Error::disk(path))?;
        Ok(Self { path: path.to_owned(), file, index: Index { vocabulary, ends: Vec::new() } })
    }

    /// Whether rows from elsewhere can come next: they are in order, and use only numbers of the vocabulary.
    pub fn accepts(&self, rows: &[Row]) -> bool {
        let Vocabulary { words, types, .. } = &self.index.vocabulary;
        let known = |row: &Row| {
            let highest = row.concept.max(row.property).max(row.concept_modifier).max(row.property_modifier);
            (highest as usize) < words.len() && (row.kind as usize) < types.len()
        };
        rows.iter().all(known)
            && rows.is_sorted_by_key(|row| (row.concept, row.key()))
            && rows.first().is_none_or(|first| self.index.ends.last().is_none_or(|last| last.0 < first.concept))
    }

    /// Adds the sorted rows of some whole concepts.
    pub fn add(&mut self, rows: &[Row]) -> Result<()> {
        self.index.note(rows);
        self.file.write_all(bytemuck::cast_slice(rows)).map_err(Error::disk(&self.path))
    }

    pub fn finish(mut self) -> Result<()> {
        let rows = self.index.ends.last().map_or(0, |&(_, end)| end);
        let index = postcard::to_stdvec(&self.index).map_err(io::Error::other);
        index
            .and_then(|index| self.file.write_all(&index))
            .and_then(|()| self.file.write_all(&rows.to_le_bytes()))
            .map_err(Error::disk(&self.path))
    }
}
