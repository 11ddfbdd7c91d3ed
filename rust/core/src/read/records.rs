//! Takes the text out of JSON Lines and CSV.

use std::collections::BTreeMap;
use std::io::{self, BufRead};

use csv_core::ReadRecordResult;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::fields::trimmed;
use super::rewrite::{Limited, NOT_UTF8, Output, Rewrite, checked, read_line, within_limit};
use super::text::Prose;

/// What a text field is usually called, best first.
const USUAL: [&str; 10] =
    ["text", "content", "contents", "body", "sentence", "paragraph", "document", "article", "passage", "abstract"];

/// Which of the fields is the one that the user named, or else has a usual name.
pub fn text_field(fields: &[impl AsRef<str>], named: Option<&str>) -> Result<usize, String> {
    let fields = || fields.iter().map(|field| trimmed(field.as_ref()));
    let find = |name: &str| {
        fields().position(|field| field == name).or_else(|| fields().position(|field| field.eq_ignore_ascii_case(name)))
    };
    named.map_or_else(|| USUAL.into_iter().find_map(find), find).ok_or_else(|| {
        let listed: Vec<String> = fields().take(12).map(|field| field.chars().take(30).collect()).collect();
        // A quoted heading may hold a line break, and a message is one line.
        let (wanted, listed) = (named.unwrap_or("text"), listed.join(", ").replace(char::is_control, " "));
        format!("there is no field {wanted} among {listed}; name the one with the text with --text-field")
    })
}

pub(super) struct Json {
    field: String,
    prose: Prose,
    line: Vec<u8>,
}

type Object<'a> = BTreeMap<String, &'a RawValue>;

#[derive(Deserialize)]
#[serde(untagged)]
enum Texts {
    One(Option<String>),
    Several(Vec<String>),
}

impl Json {
    /// The first record tells the field, unless it is named.
    pub fn new(head: &str, named: Option<&str>, prose: Prose) -> Result<(Self, String), String> {
        let first = head.lines().find_map(|line| serde_json::from_str::<Object>(line).ok());
        let field = match first.map(|object| Vec::from_iter(object.into_keys())) {
            Some(keys) if !named.is_some_and(|name| name.contains('.')) => keys[text_field(&keys, named)?].clone(),
            _ => named.unwrap_or("text").to_owned(),
        };
        let title = format!("JSON Lines (field {field})");
        Ok((Self { field, prose, line: Vec::new() }, title))
    }

    /// The value at a path such as `meta.text`. A line that is no object is the value itself.
    fn text(json: &str, path: &str) -> Result<String, String> {
        let broken = |error: serde_json::Error| {
            format!("the line is not JSON (at column {}); write one whole record a line", error.column())
        };
        if !json.starts_with('{') {
            return match serde_json::from_str(json) {
                Ok(Texts::One(text)) => Ok(text.unwrap_or_default()),
                Ok(Texts::Several(texts)) => Ok(texts.join("\n\n")),
                Err(error) if error.is_data() => Err(format!("the field {path} is not text; check --text-field")),
                Err(error) => Err(broken(error)),
            };
        }
        let object: Object = serde_json::from_str(json).map_err(broken)?;
        let whole = object.get(path).filter(|value| !value.get().starts_with('{')).map(|value| (value, path));
        let inner = || path.split_once('.').and_then(|(key, rest)| Some((object.get(key)?, rest)));
        let (value, path) =
            whole.or_else(inner).ok_or(format!("the record has no text in a field {path}; check --text-field"))?;
        Self::text(value.get(), path)
    }
}

impl Rewrite for Json {
    fn step(&mut self, input: &mut Limited, out: &mut Output) -> io::Result<bool> {
        if !read_line(input, &mut self.line)? {
            return self.prose.end();
        }
        let line = checked(&self.line).map(trimmed);
        match line.and_then(|line| if line.is_empty() { Ok(String::new()) } else { Self::text(line, &self.field) }) {
            Ok(text) => self.prose.record(&text, out)?,
            Err(problem) => out.bad_line(&problem),
        }
        out.end_lines(1);
        out.push("\n");
        Ok(true)
    }
}

/// A table's separator and header.
pub(super) struct Header {
    separator: u8,
    /// How many rows come before the data.
    rows: usize,
    width: usize,
    column: usize,
    pub name: String,
}

struct Rows {
    reader: csv_core::Reader,
    text: Vec<u8>,
    ends: Vec<usize>,
    width: usize,
}

/// How many lines ended before a row and within it, and whether its last quote was closed.
struct Extent {
    before: usize,
    within: usize,
    closed: bool,
}

impl Rows {
    fn new(separator: u8, quoting: bool) -> Self {
        let reader = csv_core::ReaderBuilder::new().delimiter(separator).quoting(quoting).build();
        Self { reader, text: vec![0; 1 << 10], ends: vec![0; 16], width: 0 }
    }

    fn next(&mut self, input: &mut impl BufRead) -> io::Result<Option<Extent>> {
        let (mut extent, mut written, mut started) = (Extent { before: 0, within: 0, closed: true }, 0, false);
        let mut ended = false;
        self.width = 0;
        loop {
            // One more line break ends the last row, unless it falls inside a quote.
            let bytes = input.fill_buf()?;
            let (at_end, bytes) = (bytes.is_empty(), if bytes.is_empty() && !ended { b"\n" } else { bytes });
            let (result, read, wrote, fields) =
                self.reader.read_record(bytes, &mut self.text[written..], &mut self.ends[self.width..]);
            let blank =
                if started { 0 } else { bytes[..read].iter().take_while(|byte| b"\r\n".contains(byte)).count() };
            let lines = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count();
            (extent.before, extent.within) =
                (extent.before + lines(&bytes[..blank]), extent.within + lines(&bytes[blank..read]));
            (written, self.width, started) = (written + wrote, self.width + fields, started || blank < read);
            extent.closed = !ended;
            ended |= at_end && read > 0;
            input.consume(if at_end { 0 } else { read });
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.text.resize(2 * self.text.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::Record => return Ok(Some(extent)),
                ReadRecordResult::End => return Ok(None),
            }
        }
    }

    fn field(&self, at: usize) -> &[u8] {
        &self.text[if at == 0 { 0 } else { self.ends[at - 1] }..self.ends[at]]
    }

    /// The first rows of a text.
    fn first(head: &str, separator: u8, count: usize) -> Vec<Vec<String>> {
        let (mut rows, mut input) = (Self::new(separator, true), head.as_bytes());
        let next = || {
            rows.next(&mut input).ok()??;
            Some((0..rows.width).map(|at| String::from_utf8_lossy(rows.field(at)).into_owned()).collect())
        };
        std::iter::from_fn(next).take(count).collect()
    }
}

impl Header {
    /// Looks for the row that names the text field. Unless the input is `surely` a table, that must be the first,
    /// and the next must be as wide. A number names a column of a table with no header.
    pub fn find(head: &str, named: Option<&str>, surely: bool) -> Result<Self, String> {
        let tables = [b'\t', b';', b',', b'|']
            .map(|separator| (separator, Rows::first(head, separator, if surely { 10 } else { 2 })));
        let mut found = Vec::new();
        for (separator, rows) in &tables {
            for (at, row) in rows.iter().enumerate() {
                let (separator, width) = (*separator, row.len());
                let regular = rows.get(at + 1).is_some_and(|next| next.len() == width);
                let plain =
                    at == 0 && regular && width > 1 && row.iter().all(|cell| cell.len() < 30 && !cell.starts_with(' '));
                if let Some(column) = text_field(row, named).ok().filter(|_| surely || plain) {
                    // In a table of one column, a comma is part of the text.
                    let separator = if width == 1 { 0x1f } else { separator };
                    found.push(Self { separator, rows: at + 1, width, column, name: trimmed(&row[column]).to_owned() });
                }
            }
        }
        if let Some(header) = found.into_iter().min_by_key(|header| (header.rows, usize::MAX - header.width)) {
            return Ok(header);
        }
        let regular = |rows: &Vec<Vec<String>>| {
            rows.len() > 1 && rows[0].len() > 1 && rows.iter().all(|row| row.len() == rows[0].len())
        };
        let widest = tables.iter().rev().max_by_key(|(_, rows)| (regular(rows), rows.first().map(Vec::len)));
        let (separator, row) =
            widest.and_then(|(separator, rows)| Some((*separator, rows.first()?.clone()))).unwrap_or_default();
        match named.and_then(|name| name.parse::<usize>().ok()).filter(|number| (1..=row.len()).contains(number)) {
            Some(number) => {
                Ok(Self { separator, rows: 0, width: row.len(), column: number - 1, name: number.to_string() })
            }
            None => Err(text_field(&row, named).err().unwrap_or_default()),
        }
    }
}

pub(super) struct Csv {
    rows: Rows,
    header: Header,
    prose: Prose,
}

impl Csv {
    pub fn new(head: &str, header: Header, prose: Prose) -> Self {
        // Many programs write tabs and no quoting, so that a quote at the start of a text is just a quote.
        let stray = |field: &str| {
            let inside = field.trim_end().strip_prefix('"').unwrap_or_default().replace("\"\"", "");
            inside.strip_suffix('"').unwrap_or(&inside).contains('"')
        };
        let quoting = ![b'\t', 0x1f].contains(&header.separator) || !head.split(['\t', '\n']).any(stray);
        Self { rows: Rows::new(header.separator, quoting), header, prose }
    }
}

impl Rewrite for Csv {
    fn step(&mut self, input: &mut Limited, out: &mut Output) -> io::Result<bool> {
        let Some(extent) = self.rows.next(input)? else { return within_limit(input).and_then(|()| self.prose.end()) };
        out.end_lines(extent.before);
        within_limit(input)?;
        let (rows, Header { width, column, .. }) = (&self.rows, &self.header);
        let filled = (0..rows.width).rfind(|&at| !rows.field(at).trim_ascii().is_empty()).map_or(0, |at| at + 1);
        if self.header.rows > 0 {
            self.header.rows -= 1;
        } else if !extent.closed {
            out.bad_line("a quote is never closed; close it");
        } else if filled > *width || filled > 0 && rows.width <= *column {
            out.bad_line(&format!(
                "the header has {width} fields and the row {}; mend it, with quotes around its text",
                rows.width
            ));
        } else if filled > 0 {
            match std::str::from_utf8(rows.field(*column)) {
                Ok(text) => self.prose.record(text, out)?,
                Err(_) => out.bad_line(NOT_UTF8),
            }
        }
        out.end_lines(extent.within);
        out.push("\n");
        Ok(true)
    }
}
