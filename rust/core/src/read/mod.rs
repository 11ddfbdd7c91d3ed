//! Opens inputs, tells their format, and cuts them into blocks of tokens or of raw paragraphs.

mod blocks;
mod columns;
mod input;
mod keys;
mod layout;
mod notes;
mod scan;
mod tagset;
mod text;
mod tokens;

pub use blocks::{Block, Blocks, LONGEST, Origin, newlines};
pub(crate) use columns::Reader;
pub use input::{Input, Options, Source};
pub(crate) use keys::Keys;
pub use layout::Layout;
pub use notes::Notes;
pub use tagset::{Tag, Tagset};
pub use text::Lines;
pub use tokens::{Lexicon, Token, TokenId, Tokens};

pub(crate) const NOT_UTF8: &str = "the bytes are not UTF-8; name the encoding with --encoding, such as latin-1";
