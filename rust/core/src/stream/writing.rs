//! Writes tagged text as CoNLL-U or vertical text, on all cores and in the order of the inputs.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use quick_xml::escape::{escape, partial_escape};

use super::batch::{Batch, Decoder};
use super::{Control, Sizes};
use crate::read::{Block, Blocks, Input, Layout, Notes, TokenId, universal};
use crate::{Error, Result};

/// The file to write. Its last ending may name a compression.
pub struct Target<'a> {
    pub path: &'a Path,
    pub conllu: bool,
}

/// Hands out the blocks of all inputs in order.
struct Queue {
    inputs: std::iter::Enumerate<std::vec::IntoIter<Input>>,
    open: Option<Blocks>,
    handed: u64,
    notes: Vec<Notes>,
}

impl Queue {
    fn next(&mut self, size: usize, control: &Control) -> Result<Option<(u64, Block)>> {
        loop {
            if let Some(block) = self.open.as_mut().map(|blocks| blocks.next(Vec::new())).transpose()?.flatten() {
                self.handed += 1;
                return Ok(Some((self.handed - 1, block)));
            }
            self.open = None;
            let Some((index, input)) = self.inputs.next() else { return Ok(None) };
            let blocks = self.open.insert(Blocks::open(index, input, size, control.bytes.clone())?);
            self.notes[index].format = blocks.origin.layout.to_string();
        }
    }
}

/// Takes the blocks' text in any order, and writes it in theirs.
struct Sink {
    file: File,
    waiting: BTreeMap<u64, Vec<u8>>,
    written: u64,
}

impl Sink {
    fn put(&mut self, turn: u64, bytes: Vec<u8>) -> io::Result<()> {
        self.waiting.insert(turn, bytes);
        while let Some(bytes) = self.waiting.remove(&self.written) {
            self.file.write_all(&bytes)?;
            self.written += 1;
        }
        Ok(())
    }
}

/// Tags the inputs into one file, unless the run is paused first, and tells what was read of each.
pub fn write_tagged(
    inputs: Vec<Input>,
    target: &Target,
    threads: usize,
    sizes: Sizes,
    control: &Control,
) -> Result<Vec<Notes>> {
    let disk = || Error::disk(target.path);
    let notes = vec![Notes::default(); inputs.len()];
    let queue = Mutex::new(Queue { inputs: inputs.into_iter().enumerate(), open: None, handed: 0, notes });
    let sink =
        Mutex::new(Sink { file: File::create(target.path).map_err(disk())?, waiting: BTreeMap::new(), written: 0 });
    let queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let put = |turn, text: String| {
        let bytes = compress(text, target.path).map_err(disk())?;
        sink.lock().unwrap_or_else(PoisonError::into_inner).put(turn, bytes).map_err(disk())
    };
    let work = || {
        let mut decoder = Decoder::default();
        while !control.pause.load(Relaxed) {
            let Some((turn, block)) = queue().next(sizes.block, control)? else { break };
            if decoder.lexicon.bytes() > sizes.lexicon {
                decoder = Decoder::default();
            }
            let (mut notes, mut text) = (Notes::default(), String::with_capacity(4 * block.text.len()));
            let batch = decoder.decode(&block, &mut notes)?;
            match &block.origin.layout {
                _ if !target.conllu => vertical(&batch, turn == 0, &mut text),
                Layout::Columns(columns) if columns.conllu && columns.title.is_none() => retagged(&batch, &mut text),
                _ => conllu(&batch, &mut text),
            }
            put(turn, text)?;
            control.tokens.fetch_add(notes.tokens, Relaxed);
            queue().notes[block.origin.index].add(notes);
        }
        Ok(())
    };
    let results = crate::threads::each(0..threads, |_| work().inspect_err(|_| control.pause.store(true, Relaxed)));
    results.into_iter().collect::<Result<()>>()?;
    let mut queue = queue();
    if !target.conllu {
        put(queue.handed, CLOSE.into())?;
    }
    Ok(std::mem::take(&mut queue.notes))
}

/// Each block is a member of its own, so that threads compress side by side.
fn compress(text: String, path: &Path) -> io::Result<Vec<u8>> {
    let (plain, mut packed) = (text.as_bytes(), Vec::new());
    match path.extension().and_then(|ending| ending.to_str()).map(str::to_lowercase).as_deref() {
        Some("zst") => return zstd::bulk::compress(plain, 3),
        Some("gz") => io::copy(&mut flate2::bufread::GzEncoder::new(plain, flate2::Compression::new(3)), &mut packed),
        Some("bz2") => io::copy(&mut bzip2::bufread::BzEncoder::new(plain, bzip2::Compression::best()), &mut packed),
        Some("xz") => io::copy(&mut liblzma::bufread::XzEncoder::new(plain, 1), &mut packed),
        _ => return Ok(text.into_bytes()),
    }?;
    Ok(packed)
}

/// Whether the sentence that starts at `at` is the first of its paragraph.
pub(super) fn opens_paragraph(batch: &Batch, at: usize) -> bool {
    batch.ids[..at].iter().rev().take_while(|id| id.is_edge()).any(|&id| id == TokenId::PARAGRAPH)
}

fn input_name(batch: &Batch) -> String {
    batch.block.origin.name.replace(char::is_control, " ")
}

const CLOSE: &str = "</p>\n</text>\n";

fn vertical(batch: &Batch, is_first: bool, out: &mut String) {
    let mut is_new = batch.block.index == 0;
    if is_new {
        out.extend([if is_first { "" } else { CLOSE }, "<text id=\"", &escape(input_name(batch)), "\">\n<p>\n"]);
    }
    for sentence in batch.sentences() {
        let parts = opens_paragraph(batch, sentence.tokens.start) & !std::mem::take(&mut is_new);
        out.push_str(if parts { "</p>\n<p>\n<s>\n" } else { "<s>\n" });
        for token in sentence.tokens.map(|at| batch.token(at)) {
            out.extend([
                &*partial_escape(token.form),
                "\t",
                token.tag.name(),
                "\t",
                &partial_escape(token.lemma),
                "\n",
            ]);
        }
        out.push_str("</s>\n");
    }
}

/// The columns from the form to the features.
fn tagged(batch: &Batch, at: usize, out: &mut String) {
    let (token, penn) = (batch.token(at), batch.lexicon.given_tag(batch.ids[at]));
    out.extend(["\t", token.form, "\t", token.lemma, "\t", universal(penn, token.lemma), "\t", penn, "\t_"]);
}

fn conllu(batch: &Batch, out: &mut String) {
    if batch.block.index == 0 {
        out.extend(["# newdoc id = ", &input_name(batch), "\n"]);
    }
    let (mut text, mut spans, mut number) = (String::new(), Vec::new(), itoa::Buffer::new());
    for sentence in batch.sentences() {
        let start = sentence.tokens.start;
        batch.write(sentence.tokens.clone(), &mut text, &mut spans);
        out.extend([if opens_paragraph(batch, start) { "# newpar\n" } else { "" }, "# text = ", &text, "\n"]);
        for (index, span) in spans.iter().enumerate() {
            out.push_str(number.format(index + 1));
            tagged(batch, start + index, out);
            let touches = spans.get(index + 1).is_some_and(|next| next.start == span.end);
            out.push_str(if touches { "\t_\t_\t_\tSpaceAfter=No\n" } else { "\t_\t_\t_\t_\n" });
        }
        out.push('\n');
    }
}

/// Copies CoNLL-U with new lemmas and tags. Comments, ranges, empty nodes and the parse stay as they are.
fn retagged(batch: &Batch, out: &mut String) {
    let (block, mut offset) = (batch.block, batch.block.context);
    if block.index == 0 && !block.text.starts_with(b"# newdoc") {
        out.extend(["# newdoc id = ", &input_name(batch), "\n"]);
    }
    let mut tokens = (batch.start..batch.ids.len()).filter(|&at| !batch.ids[at].is_edge()).peekable();
    for bytes in block.text[offset..].split_inclusive(|&byte| byte == b'\n') {
        let line = String::from_utf8_lossy(bytes);
        let line = line.trim().trim_start_matches('\u{feff}');
        let mut fields = line.split(if line.contains('\t') { '\t' } else { ' ' }).filter(|field| !field.is_empty());
        let id = fields.next().unwrap_or_default();
        if let Some(at) = tokens.next_if(|&at| batch.offsets[at] as usize == offset) {
            out.push_str(id);
            tagged(batch, at, out);
            fields.skip(5).chain(std::iter::repeat("_")).take(4).for_each(|field| out.extend(["\t", field]));
        } else if id.starts_with('#') || id.contains(['-', '.']) && fields.next().is_some() {
            out.push_str(line);
        }
        out.push('\n');
        offset += bytes.len();
    }
    // A block ends between sentences, but an input may lack the blank line after its last.
    let is_note =
        |line: &&str| line.starts_with('#') || line.split('\t').next().is_some_and(|id| id.contains(['-', '.']));
    if out.lines().rev().find(|line| !is_note(line)).is_some_and(|line| !line.is_empty()) {
        out.push('\n');
    }
}
