//! Reading and tagging on all cores: hands batches of tokens to one consumer a thread.

mod batch;
mod corpus;
mod tagging;
mod untagged;
mod writing;

pub use batch::{Batch, Sentence};
pub use corpus::{Consumer, Control, Corpus, Position, Share, Sizes};
pub use untagged::{Piece, Untagged};
pub use writing::{Target, write_tagged};
