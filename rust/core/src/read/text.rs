//! Finds the paragraphs of raw text.

use std::ops::Range;

/// What a line break means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lines {
    /// Each line is a paragraph.
    Paragraphs,
}

impl Lines {
    /// The end of the last paragraph that is sure to be whole.
    pub fn cut(self, text: &[u8]) -> Option<usize> {
        memchr::memrchr(b'\n', text).map(|at| at + 1)
    }

    pub fn paragraphs(self, text: &[u8]) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        memchr::memchr_iter(b'\n', text).map(move |end| std::mem::replace(&mut start, end + 1)..end)
    }
}
