//! Finds the paragraphs of raw text, and writes each on one line.
//!
//! Whether text is hard-wrapped is judged anew for each run of lines between blank ones, so a file may mix both
//! kinds, and its first lines do not decide for the rest.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use super::Lines;
use super::fields::{composed, markup, trimmed};
use super::guess::looks_tagged;
use super::rewrite::{Limited, NOT_UTF8, Output, Refusal, Rewrite, read_line};

/// Stands where two lines were joined. Like every control character, it is white space to the tokenizer.
pub(crate) const JOINT: u8 = 0x1f;
/// The widths, in characters, to which text is wrapped.
const WIDTHS: Range<usize> = 20..161;
/// How many lines, or bytes, are judged together.
const RUN: (usize, usize) = (64, 32 << 10);
/// After so many lines in a row that look tagged, the text is not raw.
const TAGGED_LINES: usize = 50;

pub(super) const IS_TAGGED: &str = "the text seems to have tags in it already; save it with a token and its tag on \
    each line, in a file of its own, or pass --input-format text to read it as it stands";

/// The lines of a block of rewritten text.
pub(crate) fn paragraphs(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', text).map(move |end| std::mem::replace(&mut start, end + 1)..end)
}

/// A line with spaces for the commonest tags of HTML, which linger in text from the web, and for `<s>`.
fn without_tags(line: &str) -> Cow<'_, str> {
    const NAMES: [&str; 14] = ["p", "s", "br", "a", "b", "i", "u", "em", "strong", "span", "div", "li", "ul", "ol"];
    if memchr::memchr(b'<', line.as_bytes()).is_none() {
        return line.into();
    }
    let mut pieces = line.split('<');
    let start = pieces.next().unwrap_or_default().to_owned();
    Cow::Owned(pieces.fold(start, |text, piece| {
        let is_known = |tag: &str| {
            let (name, attributes) = tag.split_once(' ').unwrap_or((tag, "="));
            NAMES.contains(&name) && attributes.contains('=')
        };
        match piece.split_once('>').filter(|(tag, _)| is_known(tag.trim_matches('/').trim_end())) {
            Some((_, after)) => text + " " + after,
            None => text + "<" + piece,
        }
    }))
}

struct Line {
    text: Range<usize>,
    width: usize,
    indent: usize,
}

/// Takes lines, and writes paragraphs.
#[derive(Default)]
pub(super) struct Prose {
    lines: Option<Lines>,
    /// Each line is one of the input's own, and not part of a record.
    own_lines: bool,
    /// The run of lines in hand.
    text: String,
    run: Vec<Line>,
    /// How earlier runs were judged, which settles a run that shows too little.
    lean: i32,
    /// Lines in a row that looked tagged, unless the user said that the text is raw; and whether any did not.
    tagged: Option<usize>,
    untagged: bool,
}

impl Prose {
    pub fn new(lines: Option<Lines>, own_lines: bool, surely_raw: bool) -> Self {
        Self { lines, own_lines, lean: 1, tagged: (!surely_raw).then_some(0), ..Self::default() }
    }

    fn line(&mut self, line: &str, out: &mut Output) -> io::Result<()> {
        let plain = composed(without_tags(line));
        let text = trimmed(&plain);
        // Corpora of raw text often mark their documents with lines such as <doc id="7">.
        if text.is_empty() || markup(text).is_some() && text.matches('<').count() == 1 {
            self.flush(out);
            out.end_lines(self.own_lines.into());
            out.push("\n");
            return Ok(());
        }
        if let Some(tagged) = self.tagged.as_mut().filter(|_| text.contains(char::is_alphabetic)) {
            *tagged = if looks_tagged(text) { *tagged + 1 } else { 0 };
            self.untagged |= *tagged == 0;
            if *tagged == TAGGED_LINES {
                return Err(Refusal(IS_TAGGED.into()).into());
            }
        }
        let (start, indent) = (self.text.len(), line.len() - line.trim_start().len());
        match memchr::memchr2(0, JOINT, text.as_bytes()) {
            Some(_) => self.text.push_str(&text.replace(['\0', JOINT.into()], " ")),
            None => self.text.push_str(text),
        }
        let width = indent + if text.len() < 4 * WIDTHS.end { text.chars().count() } else { text.len() };
        self.run.push(Line { text: start..self.text.len(), width, indent });
        if self.run.len() > RUN.0 || self.text.len() > RUN.1 {
            self.write(out);
        }
        Ok(())
    }

    /// Takes a text that stands alone, such as a field of a table.
    pub fn record(&mut self, text: &str, out: &mut Output) -> io::Result<()> {
        text.lines().try_for_each(|line| self.line(line, out))?;
        self.flush(out);
        Ok(())
    }

    /// Refuses an input that has ended with nothing but tagged lines, however few.
    pub fn end(&self) -> io::Result<bool> {
        if !self.untagged && self.tagged >= Some(3) { Err(Refusal(IS_TAGGED.into()).into()) } else { Ok(false) }
    }

    /// For each line of the run but the last, whether its paragraph goes on in the next.
    fn joints(&mut self) -> Vec<bool> {
        let breaks = self.run.len().saturating_sub(1);
        if self.lines.is_some() || breaks == 0 {
            self.lean = if self.run.first().is_some_and(|line| line.width > 2 * WIDTHS.end) { -5 } else { self.lean };
            return vec![self.lines == Some(Lines::Wrapped); breaks];
        }
        let mut widths: Vec<_> = self.run[..breaks].iter().map(|line| line.width).collect();
        let width = (*widths.select_nth_unstable(3 * breaks / 4).1).max(self.run[breaks].width.min(WIDTHS.end - 1));
        let mut votes = self.lean;
        let joints = self.run.windows(2).map(|pair| {
            let (line, next) = (&self.text[pair[0].text.clone()], &self.text[pair[1].text.clone()]);
            let word = next.bytes().take(WIDTHS.end).take_while(|&byte| byte != b' ').count();
            // A wrapped line ends because the next word has no room in it, wherever its sentence has got to.
            let full = WIDTHS.contains(&width) && 100 * (pair[0].width + 1 + word) >= 85 * width;
            let fits = pair[0].width < WIDTHS.end;
            let closed =
                line.trim_end_matches(['"', '\'', '”', '’', ')', ']', '_']).ends_with(['.', '!', '?', ':', '…']);
            let small = next.starts_with(char::is_lowercase);
            let shouts = || !next.contains(char::is_lowercase) && next.contains(' ');
            votes += match () {
                _ if !fits => -8,
                _ if closed => -1,
                _ if !full || 100 * pair[0].width > 115 * width => -4 - 4 * i32::from(small),
                _ if small || shouts() => 8,
                _ => 0,
            };
            fits && (full || small && !closed) && !(closed && pair[1].indent > pair[0].indent)
        });
        let joints: Vec<_> = joints.collect();
        self.lean = votes.clamp(-5, 5);
        if votes > 0 { joints } else { vec![false; breaks] }
    }

    /// Writes all of the run but its last line, whose end is not yet known.
    fn write(&mut self, out: &mut Output) {
        for (at, joined) in self.joints().into_iter().enumerate() {
            let (line, next) = (&self.text[self.run[at].text.clone()], &self.text[self.run[at + 1].text.clone()]);
            out.push(line);
            // A word that was broken at its hyphen is made whole.
            let broken = line.strip_suffix('-').is_some_and(|rest| rest.ends_with(char::is_alphanumeric));
            if joined && broken && next.starts_with(char::is_alphanumeric) {
                let rest = next.split(' ').next().unwrap_or_default();
                out.push(rest);
                self.run[at + 1].text.start += rest.len();
            }
            out.0.extend_from_slice(if joined { &[b' ', JOINT] } else { b"\n" });
            out.end_lines(self.own_lines.into());
        }
        if let Some(last) = self.run.pop() {
            self.text.drain(..last.text.start);
            self.run = vec![Line { text: 0..self.text.len(), ..last }];
        }
    }

    pub fn flush(&mut self, out: &mut Output) {
        if !self.run.is_empty() {
            self.write(out);
            out.push(&self.text);
            out.push("\n");
            out.end_lines(self.own_lines.into());
            self.text.clear();
            self.run.clear();
        }
    }
}

/// A file of raw text.
pub(super) struct Text(pub Prose, pub Vec<u8>);

impl Rewrite for Text {
    fn step(&mut self, input: &mut Limited, out: &mut Output) -> io::Result<bool> {
        let Self(prose, line) = self;
        if !read_line(input, line)? {
            return prose.end();
        }
        match simdutf8::basic::from_utf8(line) {
            Ok(line) => prose.line(line, out)?,
            Err(_) => {
                prose.flush(out);
                out.bad_line(NOT_UTF8);
                out.end_lines(1);
            }
        }
        Ok(true)
    }

    fn flush(&mut self, out: &mut Output) {
        self.0.flush(out);
    }
}
