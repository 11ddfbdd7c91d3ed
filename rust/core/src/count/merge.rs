//! Adds up runs, a range of concepts at a time.

use std::ops::Range;
use std::path::Path;

use super::run::{Row, Run, Vocabulary, Writer, add_up};
use crate::Result;
use crate::strings::Interner;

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
    pub fn new(runs: Vec<Run>) -> Result<Self> {
        let (mut words, mut types, mut counted) = (Interner::default(), Interner::default(), vec![0]);
        let mut members = Vec::new();
        for mut run in runs {
            let index = run.take_index()?;
            let own: Vec<_> = index.vocabulary.words.iter().map(|word| words.intern(word)).collect();
            counted.resize(words.strings().len(), 0);
            own.iter().zip(index.vocabulary.frequencies).for_each(|(&word, count)| counted[word as usize] += count);
            let types = index.vocabulary.types.iter().map(|kind| types.intern(kind)).collect();
            members.push(Member { run, words: own, types, ends: index.ends });
        }
        let [(words, ranks), (types, type_ranks)] = [words, types].map(|met| met.strings().sorted(|_| true));
        let mut frequencies = vec![0; counted.len()];
        ranks.iter().zip(counted).for_each(|(&rank, count)| frequencies[rank as usize] = count);
        for member in &mut members {
            member.words.iter_mut().for_each(|word| *word = ranks[*word as usize]);
            member.types.iter_mut().for_each(|kind| *kind = type_ranks[*kind as usize]);
            member.ends.iter_mut().for_each(|(concept, _)| *concept = member.words[*concept as usize]);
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
