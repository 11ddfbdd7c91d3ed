//! Counts tuples. Threads, spills, saved models and clusters all produce sorted runs, and one merge adds them up.

mod contexts;
mod counter;
mod examples;
mod listing;
mod merge;
mod run;
mod spool;

pub use contexts::{Context, Cooccurrences, Frequencies};
pub use counter::{Counter, Counting};
pub use examples::{Chooser, Example, Names, Wanted};
pub use listing::{Listed, Lister, Selection};
pub use merge::Merge;
pub use run::{Row, Run, Store, Vocabulary, Writer};
