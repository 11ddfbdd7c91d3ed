//! Opens inputs, tells their format, and cuts them into blocks of tokens or of raw paragraphs.
//!
//! Threads read two layouts only: columns, and raw text with a paragraph a line. Every other format is rewritten into
//! one of them on its way in.

mod blocks;
mod bnc;
mod columns;
mod detect;
mod fields;
mod guess;
mod input;
mod keys;
mod layout;
mod notes;
mod options;
mod records;
mod rewrite;
mod scan;
mod tagset;
mod text;
mod tokens;

pub use blocks::{Block, Blocks, LONGEST, Origin};
pub use columns::Columns;
pub(crate) use columns::Reader;
pub use input::{Input, Source};
pub(crate) use keys::Keys;
pub use layout::Layout;
pub use notes::Notes;
pub use options::{Format, Lines, Options, Order};
pub use records::text_field;
pub(crate) use rewrite::checked;
pub use tagset::{Tag, Tagset, Word, universal};
pub(crate) use text::{JOINT, paragraphs};
pub use tokens::{Lexicon, Token, TokenId, Tokens};
