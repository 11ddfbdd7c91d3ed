//! What the summary of a run says about the inputs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Block;
use crate::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    /// The format, columns and tag set, in words.
    pub format: String,
    pub tokens: u64,
    pub sentences: u64,
    pub bad_lines: u64,
    /// Line breaks of raw text that were taken for hard wrapping.
    pub joined_lines: u64,
    pub unmapped_tags: BTreeMap<String, u64>,
}

impl Notes {
    /// Counts the bad line at `offset`, or stops at it.
    pub fn bad_line(&mut self, block: &Block, offset: usize, problem: &str) -> Result<()> {
        if !block.origin.options.skip_bad_lines {
            let problem = format!("{problem}, or pass --skip-bad-lines");
            return Err(Error::input(&block.origin.name, Some(block.line_at(offset)), problem));
        }
        self.bad_lines += 1;
        Ok(())
    }

    /// Counts a tag that the tag set lacks.
    pub(super) fn unmapped(&mut self, tag: &str) {
        *self.unmapped_tags.entry(tag.chars().take(20).collect()).or_default() += 1;
    }

    pub fn add(&mut self, other: Self) {
        self.tokens += other.tokens;
        self.sentences += other.sentences;
        self.bad_lines += other.bad_lines;
        self.joined_lines += other.joined_lines;
        for (tag, count) in other.unmapped_tags {
            *self.unmapped_tags.entry(tag).or_default() += count;
        }
    }
}
