//! Chooses example sentences from the spools, by lowest hash, so that the choice never depends on threads or order.

use std::fs::File;
use std::io;
use std::num::NonZeroU8;
use std::ops::Range;
use std::path::PathBuf;

use bytemuck::Zeroable;
use foldhash::HashMap;
use positioned_io::ReadAt;

use super::listing::characters;
use super::spool::{Match, Record, Spooled};
use crate::machine::prefetch;
use crate::strings::{Interner, Strings};
use crate::{Error, Result};

/// Sentences of this many bytes are chosen before shorter and longer ones.
const READABLE: Range<usize> = 25..200;

/// The numbers of a model's words and types.
pub struct Names {
    pub words: Interner,
    pub types: Interner,
}

/// A property that needs examples, in the numbers of the model's vocabulary.
#[derive(Clone, Copy, Debug)]
pub struct Wanted {
    pub concept: u32,
    pub property: u32,
    /// A match must have these modifiers, unless they are 0; then one with none is preferred.
    pub concept_modifier: u32,
    pub property_modifier: u32,
    /// The sort of type that is preferred: twice a number for its name without flags, plus 1 if it is negated.
    /// A match must agree with it in negation.
    pub sort: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    /// Its place among the wanted.
    pub wanted: u32,
    pub input: u32,
    pub line: u64,
    /// The least is the best, in any model.
    pub priority: u64,
    pub sentence: String,
    /// Characters of the sentence.
    pub concept_span: Range<usize>,
    pub property_span: Range<usize>,
}

/// The least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// With a 1 before them, so that an empty slot takes no more room.
    faults: NonZeroU8,
    hash: u32,
    input: u32,
    line: u64,
    spans: [u16; 4],
    offset: u64,
    bytes: u16,
    spool: u32,
}

/// Chooses examples from spools, a slice of the work at a time.
pub struct Chooser {
    spools: Vec<PathBuf>,
    /// By concept, its modifier, the property and whether that is negated: the place among the wanted, the
    /// property's modifier and the sort.
    wanted: HashMap<[u32; 4], [u32; 3]>,
    /// For each type.
    sorts: Vec<u32>,
    /// Rules out most matches without a look-up.
    is_concept: Vec<bool>,
    each: usize,
    best: Vec<Option<Candidate>>,
    /// The spool being read, how far, and its numbers in the model's terms.
    spool: usize,
    offset: u64,
    words: Vec<u32>,
    types: Vec<u32>,
}

impl Chooser {
    /// For `each` examples of every wanted property.
    pub fn new(spools: Vec<PathBuf>, wanted: Vec<Wanted>, sorts: Vec<u32>, each: usize) -> Self {
        let mut is_concept = vec![false; wanted.iter().map(|one| one.concept as usize + 1).max().unwrap_or(0)];
        wanted.iter().for_each(|one| is_concept[one.concept as usize] = true);
        let best = vec![None; wanted.len() * each];
        let entry = |(place, one): (u32, Wanted)| {
            ([one.concept, one.concept_modifier, one.property, one.sort % 2], [place, one.property_modifier, one.sort])
        };
        let (wanted, words, types) = ((0..).zip(wanted).map(entry).collect(), Vec::new(), Vec::new());
        Self { spools, wanted, sorts, is_concept, each, best, spool: 0, offset: 0, words, types }
    }

    /// Reads on for a moment, and tells whether there is more.
    pub fn advance(&mut self, names: &Names) -> Result<bool> {
        let Some(path) = self.spools.get(self.spool).cloned() else { return Ok(false) };
        let mut read = || {
            let (file, mut bytes, mut matches) = (File::open(&path)?, Vec::new(), Vec::new());
            let (length, stop) = (file.metadata()?.len(), self.offset + (32 << 20));
            while self.offset < length.min(stop) {
                let mut size = [0; 8];
                file.read_exact_at(self.offset, &mut size)?;
                bytes.resize(u64::from_le_bytes(size).min(length) as usize, 0);
                file.read_exact_at(self.offset + 8, &mut bytes)?;
                self.offset += 8 + bytes.len() as u64;
                let record: Record = postcard::from_bytes(&bytes).map_err(io::Error::other)?;
                matches.resize(record.sentences.iter().map(|one| one.matches as usize).sum(), Match::zeroed());
                file.read_exact_at(self.offset, bytemuck::cast_slice_mut(&mut matches))?;
                self.offset += size_of_val(&matches[..]) as u64;
                self.consider(&record, &matches, names);
            }
            if self.offset >= length {
                (self.spool, self.offset) = (self.spool + 1, 0);
            }
            Ok(true)
        };
        read().map_err(Error::disk(&path))
    }

    fn consider(&mut self, record: &Record, matches: &[Match], names: &Names) {
        let learn = |numbers: &mut Vec<u32>, (known, new): &(usize, Strings), all: &Interner| {
            numbers.truncate(*known);
            numbers.extend(new.iter().map(|string| all.find(string).unwrap_or(0)));
        };
        learn(&mut self.words, &record.words, &names.words);
        learn(&mut self.types, &record.types, &names.types);
        // The tables are far larger than the cache. In a loop that only looks up and fetches, the waits overlap.
        let mut offers = Vec::new();
        for (at, found) in matches.iter().enumerate() {
            if self.is_concept.get(self.words[found.words[0] as usize] as usize) != Some(&true) {
                continue;
            }
            let [concept, property, modifiers @ ..] = found.words.map(|word| self.words[word as usize]);
            let sort = self.sorts[self.types[found.kind as usize] as usize];
            for modifier in [Some(0), (modifiers[0] != 0).then_some(modifiers[0])].into_iter().flatten() {
                let wanted = self.wanted.get(&[concept, modifier, property, sort % 2]);
                if let Some(&[place, _, preferred]) = wanted.filter(|one| one[1] == 0 || one[1] == modifiers[1]) {
                    let best = place as usize * self.each;
                    [best, best + self.each - 1].iter().for_each(|&slot| prefetch(&self.best[slot]));
                    offers.push((at, best, sort != preferred, modifier != modifiers[0]));
                }
            }
        }
        let (mut offers, mut end) = (offers.into_iter().peekable(), 0);
        for &Spooled { line, hash, bytes, matches: count } in &record.sentences {
            end += count as usize;
            while let Some((at, best, other_sort, modified)) = offers.next_if(|&(at, ..)| at < end) {
                let faults = [other_sort, !READABLE.contains(&bytes.into()), modified];
                let faults =
                    faults.iter().fold(NonZeroU8::MIN, |all, &fault| all.saturating_add(all.get()) | u8::from(fault));
                let (input, spans, offset, spool) = (record.input, matches[at].spans, self.offset, self.spool as u32);
                let candidate = Candidate { faults, hash, input, line, spans, offset, bytes, spool };
                offer(&mut self.best[best..][..self.each], candidate);
            }
            self.offset += u64::from(bytes);
        }
    }

    /// The examples of some of the wanted, best first.
    pub fn examples(&self, wanted: Range<usize>) -> Result<Vec<Example>> {
        let slots = wanted.start * self.each..wanted.end * self.each;
        let mut chosen: Vec<_> = slots.filter_map(|slot| Some((slot, self.best[slot]?))).collect();
        chosen.sort_unstable_by_key(|(_, one)| (one.spool, one.offset));
        let mut examples = Vec::with_capacity(chosen.len());
        for chosen in chosen.chunk_by(|a, b| a.1.spool == b.1.spool) {
            let path = &self.spools[chosen[0].1.spool as usize];
            let mut read = || {
                let file = File::open(path)?;
                for &(slot, Candidate { faults, hash, input, line, spans, offset, bytes, .. }) in chosen {
                    let mut text = vec![0; bytes.into()];
                    file.read_exact_at(offset, &mut text)?;
                    let sentence = String::from_utf8(text).map_err(io::Error::other)?;
                    let [concept_span, property_span] =
                        [0, 2].map(|i| characters(&sentence, spans[i].into()..spans[i + 1].into()));
                    let (wanted, priority) =
                        ((slot / self.each) as u32, u64::from(faults.get() & 7) << 32 | u64::from(hash));
                    examples
                        .push((slot, Example { wanted, input, line, priority, sentence, concept_span, property_span }));
                }
                Ok(())
            };
            read().map_err(Error::disk(path))?;
        }
        examples.sort_unstable_by_key(|&(slot, _)| slot);
        Ok(examples.into_iter().map(|(_, example)| example).collect())
    }
}

/// Keeps `best` the least candidates in order, with each text once.
fn offer(best: &mut [Option<Candidate>], candidate: Candidate) {
    let same = best.iter().position(|slot| slot.is_none_or(|other| other.hash == candidate.hash));
    let mut at = same.unwrap_or(best.len() - 1);
    if best[at].is_none_or(|other| candidate < other) {
        best[at] = Some(candidate);
        while at > 0 && best[at] < best[at - 1] {
            best.swap(at, at - 1);
            at -= 1;
        }
    }
}
