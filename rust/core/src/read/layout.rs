//! How the blocks of an input are laid out.

use std::fmt;

use super::{Columns, Lines};

#[derive(Clone, Debug, PartialEq)]
pub enum Layout {
    /// One token a line.
    Columns(Columns),
    /// Raw text, one paragraph a line. `lines` is what the user said of the input's own line breaks.
    Text { title: String, lines: Option<Lines> },
    /// A file that is not text, and what it is instead. It has no blocks.
    Skipped(&'static str),
}

impl Layout {
    /// Where to end a block within `text`, which is whole lines: the end, and the start of the context that the
    /// next block repeats.
    pub fn cut(&self, text: &[u8]) -> Option<(usize, usize)> {
        match self {
            Self::Columns(columns) => columns.cut(text),
            _ => Some((text.len(), text.len())),
        }
    }
}

/// The words of a run's summary, which are also those of the options that override them.
impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Columns(Columns { conllu, order, tagset, title, .. }) => {
                match (title, conllu) {
                    (Some(title), _) => write!(f, "{title}")?,
                    (None, true) => write!(f, "CoNLL-U (columns {order})")?,
                    (None, false) => write!(f, "vertical text (columns {order})")?,
                }
                match order.tag {
                    Some(_) => write!(f, " with {} tags", tagset.name),
                    None => write!(f, ", tagged by Strudel"),
                }
            }
            Self::Text { title, lines } => {
                let lines = match lines {
                    None => "",
                    Some(Lines::Paragraphs) => ", a paragraph a line",
                    Some(Lines::Sentences) => ", a sentence a line",
                    Some(Lines::Wrapped) => ", hard-wrapped",
                };
                write!(f, "{title}{lines}, tagged by Strudel")
            }
            Self::Skipped(kind) => write!(f, "skipped: {kind}"),
        }
    }
}
