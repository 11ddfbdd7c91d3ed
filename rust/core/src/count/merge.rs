//! Adds up runs, a range of concepts at a time.

use std::ops::Range;
use std::path::Path;

use super::run::{Row, Run, Vocabulary, Writer, add_up};
use crate::Result;
use crate::strings::Strings;

/// A run, with its numbers translated to those of the merge. Both are in byte order, so its rows stay sorted.
struct Member {
    run: Run,
    words: Vec<u32>,
    types: Vec<u32>,
    /// Each concept that has rows, and where they end.
    ends: Vec<(u32, u64)>,
}

pub struct Merge {
    pub vocabulary: Vocabulary,
    members: Vec<Member>,
}

impl Merge {
    pub fn new(mut runs: Vec<Run>) -> Result<Self> {
        let indexes = runs.iter_mut().map(Run::take_index).collect::<Result<Vec<_>>>()?;
        let (words, own_words) = Strings::merged(indexes.iter().map(|index| &index.vocabulary.words));
        let (types, own_types) = Strings::merged(indexes.iter().map(|index| &index.vocabulary.types));
        let (mut frequencies, mut members) = (vec![0; words.len()], Vec::new());
        for ((run, index), (words, types)) in runs.into_iter().zip(indexes).zip(own_words.into_iter().zip(own_types)) {
            let (counted, mut ends) = (index.vocabulary.frequencies, index.ends);
            words.iter().zip(counted).for_each(|(&word, count)| frequencies[word as usize] += count);
            ends.iter_mut().for_each(|(concept, _)| *concept = words[*concept as usize]);
            members.push(Member { run, words, types, ends });
        }
        Ok(Self { vocabulary: Vocabulary { words, frequencies, types }, members })
    }

    /// Cuts the concepts into ranges that each read at most `rows` rows, or else one concept.
    pub fn plan(&self, rows: u64) -> Vec<Range<u32>> {
        let mut sizes = vec![0; self.vocabulary.words.len()];
        for member in &self.members {
            member.ends.iter().fold(0, |start, &(concept, end)| {
                sizes[concept as usize] += end - start;
                end
            });
        }
        let (mut ranges, mut start, mut total) = (Vec::new(), 0, 0);
        for (concept, size) in (0..).zip(sizes) {
            if total > 0 && size > 0 && total + size > rows {
                ranges.push(start..concept);
                (start, total) = (concept, 0);
            }
            total += size;
        }
        ranges.push(start..self.vocabulary.words.len() as u32);
        ranges
    }

    /// The rows of a range of concepts, sorted and added up. `add` puts each concept's into what `with_room` makes.
    pub fn part<T>(
        &self,
        concepts: Range<u32>,
        with_room: impl FnOnce(usize) -> T,
        add: impl Fn(&mut T, &[Row]),
    ) -> Result<T> {
        let mut pieces = Vec::new();
        for member in &self.members {
            let start_of = |concept| {
                let before = member.ends.partition_point(|&(other, _)| other < concept);
                before.checked_sub(1).map_or(0, |last| member.ends[last].1)
            };
            pieces.push(member.run.rows(start_of(concepts.start)..start_of(concepts.end))?);
        }
        let mut groups: Vec<(u32, &Member, &[Row])> = Vec::new();
        for (member, rows) in self.members.iter().zip(&pieces) {
            let by_concept = rows.chunk_by(|a, b| a.concept == b.concept);
            groups.extend(by_concept.map(|rows| (member.words[rows[0].concept as usize], member, rows)));
        }
        groups.sort_by_key(|&(concept, ..)| concept);
        let mut merged = with_room(pieces.iter().map(|rows| rows.len()).sum());
        let mut one = Vec::new();
        for groups in groups.chunk_by(|a, b| a.0 == b.0) {
            for (_, member, rows) in groups {
                one.extend(rows.iter().map(|row| row.renamed(&member.words, &member.types)));
            }
            // The stable sort finds the sorted stretches and only merges them.
            one.sort_by_key(Row::key);
            add_up(&mut one)?;
            add(&mut merged, &one);
            one.clear();
        }
        Ok(merged)
    }

    /// Writes the sum as one run, with parts of `rows` rows merged side by side. An error from `go_on`, which is
    /// called now and then, ends the work.
    pub fn write<E>(
        &self,
        path: &Path,
        rows: u64,
        threads: usize,
        mut go_on: impl FnMut() -> Result<(), E>,
    ) -> Result<Result<(), E>> {
        let mut writer = Writer::create(path, self.vocabulary.clone())?;
        for ranges in self.plan(rows).chunks(threads) {
            if let Err(stop) = go_on() {
                return Ok(Err(stop));
            }
            for part in crate::threads::each(ranges, |range| {
                self.part(range.clone(), Vec::with_capacity, Vec::extend_from_slice)
            }) {
                writer.add(&part?)?;
            }
        }
        writer.finish().map(Ok)
    }
}
