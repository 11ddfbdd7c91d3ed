//! Keeps the sentences that have tuples in a working file.
//!
//! Which pairs need examples is known only after scoring, and some inputs can be read only once.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Row;
use crate::matching::{Namer, Pair};
use crate::stream::Batch;
use crate::strings::Strings;
use crate::{Error, Result};

/// Sentences of more tokens, or of more bytes, are never examples.
const LONGEST: (usize, usize) = (200, 2000);

/// One batch in a spool. Its size comes before it, and its matches and its sentences' text after it.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Record {
    pub input: u32,
    /// How many of the words and types of earlier records still hold, and the new ones.
    pub words: (usize, Strings),
    pub types: (usize, Strings),
    pub sentences: Vec<Spooled>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Spooled {
    pub line: u64,
    pub hash: u32,
    pub bytes: u16,
    pub matches: u32,
}

/// Stored as it lies in memory, so that a look through a spool decodes little.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Match {
    /// The concept, the property and their modifiers.
    pub words: [u32; 4],
    pub kind: u32,
    pub spans: [u16; 4],
}

pub(super) struct Spool {
    path: PathBuf,
    file: BufWriter<File>,
    words: usize,
    types: usize,
}

impl Spool {
    pub fn create(path: PathBuf) -> Result<Self> {
        let file = BufWriter::new(File::create(&path).map_err(Error::disk(&path))?);
        Ok(Self { path, file, words: 0, types: 0 })
    }

    pub fn forget_words(&mut self) {
        (self.words, self.types) = (0, 0);
    }

    pub fn add(&mut self, batch: &Batch, mut pairs: &[Pair], mut rows: &[Row], namer: &Namer) -> Result<()> {
        let new = |all: &Strings, told: &mut usize| {
            let known = std::mem::replace(told, all.len());
            (known, (known..all.len()).map(|index| all.get(index)).collect())
        };
        let (words, types) = (new(namer.words(), &mut self.words), new(namer.types(), &mut self.types));
        let mut record = Record { input: batch.block.origin.index as u32, words, types, ..Record::default() };
        let (mut texts, mut text, mut spans, mut matches) = (String::new(), String::new(), Vec::new(), Vec::new());
        for sentence in batch.sentences() {
            let count = pairs.iter().take_while(|pair| pair.concept < sentence.tokens.end).count();
            let own =
                pairs.split_off(..count).unwrap_or_default().iter().zip(rows.split_off(..count).unwrap_or_default());
            // A pronoun is shown with the sentence that explains it.
            for looks_back in [false, true] {
                let chosen = || own.clone().filter(|(pair, _)| (pair.head < sentence.tokens.start) == looks_back);
                let Some((first, _)) = chosen().next() else { continue };
                let start = if looks_back { batch.sentence_start(first.head) } else { sentence.tokens.start };
                if sentence.tokens.end - start > LONGEST.0 {
                    continue;
                }
                batch.write(start..sentence.tokens.end, &mut text, &mut spans);
                if text.len() > LONGEST.1 {
                    continue;
                }
                matches.extend(chosen().map(|(pair, row)| {
                    let (concept, property) = (&spans[pair.head - start], &spans[pair.property - start]);
                    Match {
                        words: [row.concept, row.property, row.concept_modifier, row.property_modifier],
                        kind: row.kind,
                        spans: [concept.start, concept.end, property.start, property.end].map(|at| at as u16),
                    }
                }));
                let (hash, bytes) = (xxh3_64(text.as_bytes()) as u32, text.len() as u16);
                record.sentences.push(Spooled { line: sentence.line, hash, bytes, matches: chosen().count() as u32 });
                texts.push_str(&text);
            }
        }
        let mut write = || {
            let record = postcard::to_stdvec(&record).map_err(io::Error::other)?;
            [&(record.len() as u64).to_le_bytes()[..], &record, bytemuck::cast_slice(&matches), texts.as_bytes()]
                .iter()
                .try_for_each(|part| self.file.write_all(part))
        };
        write().map_err(Error::disk(&self.path))
    }

    pub fn finish(mut self) -> Result<()> {
        self.file.flush().map_err(Error::disk(&self.path))
    }
}
