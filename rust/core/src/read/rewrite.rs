//! Rewrites a format into a layout that threads can read, as a stream.
//!
//! The lines of the result are not the input's own, so a NUL byte stands where each of those ended. A line that
//! cannot be read is passed on as a note, to be refused or counted along with any other bad line.

use std::io::{self, BufRead, BufReader, Cursor, Read, Take};

use super::LONGEST;
use super::input::Stream;

pub(super) const LINE_END: u8 = 0;
/// Starts the note for a bad line. No UTF-8 text has these bytes.
const BAD: &[u8] = b"\xff\xfe\xfd";
pub(super) const NOT_UTF8: &str = "the bytes are not UTF-8; name the encoding with --encoding, such as latin-1";

/// A reason to stop reading that is not the disk's or the archive's.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Refusal(pub String);

impl Refusal {
    pub fn too_long() -> Self {
        Self(format!(
            "a line, record, paragraph or sentence is longer than the limit of {} MB; split it",
            LONGEST >> 20
        ))
    }
}

impl From<Refusal> for io::Error {
    fn from(refusal: Refusal) -> Self {
        Self::other(refusal)
    }
}

/// A line of a block as text, or what is wrong with it.
pub(crate) fn checked(line: &[u8]) -> Result<&str, String> {
    simdutf8::basic::from_utf8(line).map_err(|_| match line.strip_prefix(BAD) {
        Some(problem) => String::from_utf8_lossy(problem).into_owned(),
        None => NOT_UTF8.into(),
    })
}

/// The rewritten text so far.
#[derive(Default)]
pub(super) struct Output(pub Vec<u8>);

impl Output {
    pub fn push(&mut self, text: &str) {
        self.0.extend_from_slice(text.as_bytes());
    }

    /// Notes that some of the input's own lines have ended.
    pub fn end_lines(&mut self, lines: usize) {
        self.0.extend(std::iter::repeat_n(LINE_END, lines));
    }

    pub fn bad_line(&mut self, problem: &str) {
        self.0.extend([b"\n", BAD, problem.replace(char::is_control, " ").as_bytes(), b"\n"].concat());
    }
}

/// The input of one step, which ends early if the step would take more than the limit.
pub(super) type Limited = Take<BufReader<Stream>>;

pub(super) fn within_limit(input: &Limited) -> io::Result<()> {
    if input.limit() == 0 { Err(Refusal::too_long().into()) } else { Ok(()) }
}

/// Reads a line without its end, and tells whether there was one.
pub(super) fn read_line(input: &mut Limited, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    let read = input.read_until(b'\n', line)?;
    line.pop_if(|last| *last == b'\n');
    within_limit(input).map(|()| read > 0)
}

pub(super) trait Rewrite: Send + Sized + 'static {
    /// Rewrites a line, record or element, and tells whether there was one.
    fn step(&mut self, input: &mut Limited, out: &mut Output) -> io::Result<bool>;

    /// Writes whatever was held back.
    fn flush(&mut self, _out: &mut Output) {}

    fn over(self, stream: Stream) -> Stream {
        Box::new(Rewritten {
            rewrite: self,
            input: BufReader::new(stream).take(0),
            ready: Cursor::default(),
            end: None,
        })
    }
}

struct Rewritten<R> {
    rewrite: R,
    input: Limited,
    ready: Cursor<Vec<u8>>,
    /// An error waits until the text before it is read, so that its line is known.
    end: Option<io::Result<()>>,
}

impl<R: Rewrite> Read for Rewritten<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.fill_buf()?.is_empty() {
            let mut out = Output(std::mem::take(&mut self.ready).into_inner());
            out.0.clear();
            while self.end.is_none() && out.0.len() < 32 << 10 {
                self.input.set_limit(LONGEST as u64 + 1);
                let stepped = self.rewrite.step(&mut self.input, &mut out);
                if !matches!(stepped, Ok(true)) {
                    self.rewrite.flush(&mut out);
                    self.end = Some(stepped.map(drop));
                }
            }
            if out.0.is_empty() {
                return self.end.replace(Ok(())).unwrap_or(Ok(())).map(|()| 0);
            }
            self.ready = Cursor::new(out.0);
        }
        self.ready.read(buffer)
    }
}

/// Lines that end in a carriage return alone, as older Mac programs save them.
pub(super) struct Returns(pub Stream);

impl Read for Returns {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)?;
        buffer[..read].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        Ok(read)
    }
}
