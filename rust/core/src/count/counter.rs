//! Counts one thread's tuples.
//!
//! Tuples are appended to a buffer and sorted when it is full. Most tuples of a real corpus occur once, so a hash
//! table would save little, miss the cache on each, and still have to be sorted for the model.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;

use super::spool::Spool;
use super::{Row, Run};
use crate::Result;
use crate::matching::{Grammar, Namer, Pair};
use crate::stream::{Batch, Consumer, Control};

#[derive(Clone, Debug)]
pub struct Counting {
    /// The most tuples that are sorted at a time.
    pub buffer: usize,
    /// The run pauses once this thread's sorted runs take more bytes than this, so that they can be spilled.
    pub memory: usize,
    /// Keep the text of each pattern.
    pub patterns: bool,
}

impl Default for Counting {
    fn default() -> Self {
        Self { buffer: 1 << 21, memory: usize::MAX, patterns: false }
    }
}

pub struct Counter {
    namer: Namer,
    counting: Counting,
    pairs: Vec<Pair>,
    buffer: Vec<Row>,
    /// Tokens since the last sort, which must come before a word's count can overflow.
    tokens: usize,
    spool: Option<Spool>,
    pub runs: Vec<Run>,
    /// The text of each pattern by its hash, if asked for.
    pub patterns: HashMap<u64, String>,
}

impl Counter {
    pub fn new(grammar: Arc<Grammar>, counting: Counting) -> Self {
        let (pairs, buffer, runs, patterns) = Default::default();
        Self { namer: Namer::new(grammar), counting, pairs, buffer, tokens: 0, spool: None, runs, patterns }
    }

    /// Until the end of the next run, writes the sentences that have tuples to `path`, for a `Chooser`.
    pub fn spool_to(&mut self, path: PathBuf) -> Result<()> {
        self.spool = Some(Spool::create(path)?);
        Ok(())
    }

    fn sort(&mut self) -> Result<()> {
        if std::mem::take(&mut self.tokens) > 0 {
            let frequencies = self.namer.take_frequencies();
            self.runs.push(Run::new(&self.buffer, self.namer.words(), &frequencies, self.namer.types())?);
            self.buffer.clear();
        }
        Ok(())
    }
}

impl Consumer for Counter {
    fn take(&mut self, batch: &Batch, control: &Control) -> Result<()> {
        self.namer.matcher.find(batch, &mut self.pairs)?;
        self.tokens += batch.ids.len();
        let first = self.buffer.len();
        self.buffer.extend(self.pairs.iter().map(|pair| Row::from(self.namer.tuple(batch, pair))));
        if self.counting.patterns {
            for (pair, row) in self.pairs.iter().zip(&self.buffer[first..]) {
                self.patterns.entry(row.pattern).or_insert_with(|| self.namer.pattern(batch, pair));
            }
        }
        if let Some(spool) = &mut self.spool {
            spool.add(batch, &self.pairs, &self.buffer[first..], &self.namer)?;
        }
        // Sorting a little early keeps the next batch from doubling the buffer's memory.
        if self.buffer.len() + 2 * self.pairs.len() >= self.counting.buffer || self.tokens >= 1 << 30 {
            self.sort()?;
        }
        if self.runs.iter().map(Run::bytes).sum::<usize>() > self.counting.memory {
            control.pause.store(true, Relaxed);
        }
        Ok(())
    }

    fn forget_tokens(&mut self) -> Result<()> {
        self.sort()?;
        self.namer.forget_tokens();
        self.spool.iter_mut().for_each(Spool::forget_words);
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.sort()?;
        self.buffer = Vec::new();
        self.spool.take().map_or(Ok(()), Spool::finish)
    }
}
