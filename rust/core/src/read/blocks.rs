//! Cuts an input into blocks of whole sentences, which threads then read on their own.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::input::Stream;
use super::rewrite::Refusal;
use super::{Input, Layout, Options, detect};
use crate::{Error, Result};

/// The longest line, paragraph of raw text or tagged sentence, in bytes.
pub const LONGEST: usize = 32 << 20;

/// What the blocks of one input share.
#[derive(Debug)]
pub struct Origin {
    /// The input's place in the list of inputs.
    pub index: usize,
    pub name: String,
    pub layout: Layout,
    pub options: Options,
    /// The byte that stands in the blocks for the end of one of the input's own lines.
    pub line_end: u8,
}

impl Origin {
    /// How many of the input's own lines end in this part of a block.
    pub fn lines_in(&self, text: &[u8]) -> u64 {
        memchr::memchr_iter(self.line_end, text).count() as u64
    }
}

pub struct Block {
    pub origin: Arc<Origin>,
    /// The block's place in its input.
    pub index: u64,
    /// Whole lines.
    pub text: Vec<u8>,
    /// How much of the text repeats the previous block's last sentence, for rules that look back to it.
    pub context: usize,
    pub first_line: u64,
}

impl Block {
    pub fn line_at(&self, offset: usize) -> u64 {
        self.first_line + self.origin.lines_in(&self.text[..offset])
    }
}

pub struct Blocks {
    pub origin: Arc<Origin>,
    stream: Stream,
    size: usize,
    /// The start of the next block, of which `context` bytes were in the last one too.
    pending: Vec<u8>,
    context: usize,
    line: u64,
    index: u64,
}

impl Blocks {
    /// Opens an input, to be cut into blocks of about `size` bytes.
    pub fn open(index: usize, input: Input, size: usize, meter: Arc<AtomicU64>) -> Result<Self> {
        let Input { name, source, options } = input;
        let stream = source.open(&options, meter).map_err(|error| unreadable(&name, None, &error))?;
        let detect::Opened { layout, stream, line_end } = detect::open(&name, stream, &options)?;
        let origin = Arc::new(Origin { index, name, layout, options, line_end });
        Ok(Self { origin, stream, size, pending: Vec::new(), context: 0, line: 1, index: 0 })
    }

    /// The next block, in the memory of `text`.
    pub fn next(&mut self, mut text: Vec<u8>) -> Result<Option<Block>> {
        text.clear();
        text.append(&mut self.pending);
        let name = &self.origin.name;
        let mut wanted = self.size;
        let (end, context) = loop {
            text.reserve(wanted + 1);
            let read = self.stream.by_ref().take(wanted as u64).read_to_end(&mut text);
            if read.map_err(|error| unreadable(name, Some(self.line + self.origin.lines_in(&text)), &error))? < wanted {
                if text.len() == self.context {
                    return Ok(None);
                }
                text.extend((text.last() != Some(&b'\n')).then_some(b'\n'));
                break (text.len(), text.len());
            }
            let lines = memchr::memrchr(b'\n', &text).map_or(0, |at| at + 1);
            if let Some(cut) = self.origin.layout.cut(&text[..lines]).filter(|&(end, _)| end > self.context) {
                break cut;
            }
            let room = (LONGEST + self.context + 1).saturating_sub(text.len());
            if room == 0 {
                let line = self.line + self.origin.lines_in(&text[..self.context]);
                return Err(Error::input(name, Some(line), Refusal::too_long().0));
            }
            wanted = room.min(3 * text.len());
        };
        self.pending.extend_from_slice(&text[context..]);
        text.truncate(end);
        let origin = self.origin.clone();
        let block = Block { origin, index: self.index, text, context: self.context, first_line: self.line };
        (self.index, self.context, self.line) = (self.index + 1, end - context, block.line_at(context));
        Ok(Some(block))
    }
}

pub(super) fn unreadable(name: &str, line: Option<u64>, error: &io::Error) -> Error {
    let problem = match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(Refusal(problem)) => problem.clone(),
        None if error.raw_os_error().is_some() => {
            format!("cannot be read ({error}); check the path and its permissions")
        }
        None => format!("the archive is damaged or cut off ({error}); copy or download it again"),
    };
    Error::input(name, line, problem)
}
