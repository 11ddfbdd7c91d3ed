//! Tells an input's format from its first lines, and opens it in one of the layouts that threads read.

use std::io::{self, Cursor, Read};

use super::blocks::unreadable;
use super::bnc::{self, Bnc};
use super::fields::trimmed;
use super::input::Stream;
use super::records::{Csv, Header, Json};
use super::rewrite::{LINE_END, Refusal, Returns, Rewrite};
use super::text::{IS_TAGGED, Prose, Text};
use super::{Format, LONGEST, Layout, Options, guess};
use crate::{Error, Result};

/// How much of an input tells its format, unless its first line is longer.
const HEAD: usize = 64 << 10;

pub(super) struct Opened {
    pub layout: Layout,
    pub stream: Stream,
    /// The byte that stands for the end of one of the input's own lines.
    pub line_end: u8,
}

pub(super) fn open(name: &str, mut stream: Stream, options: &Options) -> Result<Opened> {
    let mut bytes = Vec::new();
    let read = read_head(&mut stream, &mut bytes);
    let line = 1 + memchr::memchr_iter(b'\n', &bytes).count() as u64;
    let ended = read.map_err(|error| unreadable(name, Some(line), &error))?;
    let mut stream: Stream = Box::new(Cursor::new(bytes.clone()).chain(stream));
    if line == 1 && bytes.trim_ascii_end().contains(&b'\r') {
        stream = Box::new(Returns(stream));
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    let whole = memchr::memrchr(b'\n', &bytes).filter(|_| !ended).unwrap_or(bytes.len());
    let head = String::from_utf8_lossy(&bytes[..whole]);
    let opened = match binary(&bytes).filter(|_| options.written_from.is_none()) {
        Some(kind) => not_text(kind, options),
        None => open_text(name, &head, stream, options),
    };
    opened.map_err(|problem| Error::input(name, None, problem))
}

/// Reads the start of a stream, with at least one whole line, and tells whether that was all.
fn read_head(stream: &mut Stream, head: &mut Vec<u8>) -> io::Result<bool> {
    loop {
        let wanted = HEAD.max(head.len()).min(LONGEST + 1 - head.len());
        if stream.take(wanted as u64).read_to_end(head)? < wanted {
            return Ok(true);
        } else if memchr::memchr2(b'\n', b'\r', head).is_some() || binary(head).is_some() {
            return Ok(false);
        } else if head.len() > LONGEST {
            return Err(Refusal::too_long().into());
        }
    }
}

/// What a file is, and what to do about it.
type Kind = (&'static str, &'static str);

fn binary(head: &[u8]) -> Option<Kind> {
    const SAVE: &str = "save its text as a .txt file";
    let start = &head[..head.len().min(4096)];
    let controls = start.iter().filter(|byte| matches!(byte, 0..=8 | 14..=25)).count();
    Some(match head {
        [b'%', b'P', b'D', b'F', b'-', ..] => ("a PDF file", "take its text out first, as with pdftotext"),
        [b'{', b'\\', b'r', b't', b'f', ..] => ("an RTF file", SAVE),
        [b'P', b'K', 3, 4, ..] => ("a zip file, such as a .docx or a model", "unpack it, or save its text as .txt"),
        [b'P', b'A', b'R', b'1', 0x15, ..] => ("a Parquet file", "give it as a file named .parquet, uncompressed"),
        _ if head.get(257..262) == Some(b"ustar") && controls > 0 => ("a tar archive", "unpack it and name the folder"),
        _ if controls > 1 + start.len() / 50 => ("a binary file", "if it is UTF-16 text, pass --encoding utf-16"),
        _ => return None,
    })
}

/// Formats whose markup would be read as words.
fn marked_up(head: &str) -> Option<Kind> {
    let start = trimmed(head).chars().take(20).collect::<String>().to_lowercase();
    let has_tokens = || head.matches("</w>").count() + head.matches("</token>").count() > 2;
    if ["<?xml", "<!doctype", "<html", "<tei"].iter().any(|opening| start.starts_with(opening)) || has_tokens() {
        return Some((
            "an HTML or XML file",
            "take its text out first, or pass --input-format text to read it as it stands",
        ));
    }
    let json = start.split_whitespace().collect::<String>();
    let is_json = ["[{\"", "[\"", "{\""].iter().any(|opening| json.starts_with(opening));
    is_json.then_some(("a JSON file that is not JSON Lines", "write one record a line, as with jq -c '.[]'"))
}

fn not_text((kind, remedy): Kind, options: &Options) -> Result<Opened, String> {
    let skipped = || Opened { layout: Layout::Skipped(kind), stream: Box::new(io::empty()), line_end: b'\n' };
    options.if_text.then(skipped).ok_or(format!("is {kind}, which cannot be read as a corpus; {remedy}"))
}

fn open_text(name: &str, head: &str, stream: Stream, options: &Options) -> Result<Opened, String> {
    let (field, first) = (options.text_field.as_deref(), trimmed(head).lines().next().unwrap_or_default());
    let name = name.to_lowercase();
    let name = [".gz", ".bz2", ".xz", ".zst"].iter().fold(&name[..], |name, end| name.trim_end_matches(end));
    let named = |endings: [&str; 2]| endings.iter().any(|ending| name.ends_with(ending));
    let is = |format, seems: &dyn Fn() -> bool| options.format.map_or_else(seems, |told| told == format);
    let prose = |own_lines| Prose::new(options.lines, own_lines, options.format == Some(Format::Text));
    let text = |title: String, stream| {
        let layout = Layout::Text { title: options.written_from.clone().unwrap_or(title), lines: options.lines };
        Ok(Opened { layout, stream, line_end: LINE_END })
    };
    let table = |header: Header, stream| {
        text(format!("a table (field {})", header.name), Csv::new(head, header, prose(false)).over(stream))
    };

    if is(Format::Bnc, &|| first.starts_with('<') && head.contains("<bncDoc")) {
        let (layout, stream) = (Layout::Columns(bnc::columns(options)), Bnc::default().over(stream));
        return Ok(Opened { layout, stream, line_end: LINE_END });
    }
    let is_record = || first.starts_with('{') && serde_json::from_str::<serde::de::IgnoredAny>(first).is_ok();
    if is(Format::Jsonl, &|| named([".jsonl", ".ndjson"]) || is_record()) {
        let (json, title) = Json::new(head, field, prose(false))?;
        return text(title, json.over(stream));
    }
    let guessed = match options.format {
        None | Some(Format::Vertical | Format::Conllu) => guess::columns(head, options),
        _ => Ok(None),
    };
    if let Ok(Some(columns)) = guessed {
        let line_end = if options.written_from.is_some() { LINE_END } else { b'\n' };
        return Ok(Opened { layout: Layout::Columns(columns), stream, line_end });
    }
    let surely = is(Format::Csv, &|| named([".csv", ".tsv"]));
    if !first.is_empty() && (surely || options.format.is_none()) {
        match Header::find(head, field, surely) {
            Ok(header) => return table(header, stream),
            Err(problem) if surely && guessed.is_ok() => return Err(problem),
            Err(_) => guessed.map(drop)?,
        }
    } else {
        guessed?;
    }
    if options.format.is_none() {
        if let Some(kind) = marked_up(head) {
            return not_text(kind, options);
        }
        let lines = head.lines().map(trimmed).filter(|line| !line.is_empty()).take(50);
        if 3 * lines.clone().filter(|line| guess::looks_tagged(line)).count() > 2 * lines.count()
            && first.split(' ').count() > 3
        {
            return Err(IS_TAGGED.into());
        }
    }
    text("raw text".into(), Text(prose(true), Vec::new()).over(stream))
}
