//! The engine of Strudel. Data flows one way: read, tag, match, count.

pub mod cluster;
pub mod count;
mod error;
mod machine;
pub mod matching;
pub mod rank;
pub mod read;
pub mod stream;
pub mod strings;
pub mod tag;
pub mod threads;

pub use error::{Error, Result};
