//! Compiles a grammar file to automata and finds the pairs that it allows. `docs/grammars.md` describes the file.

mod automaton;
mod classes;
mod cursor;
mod entries;
mod file;
mod grammar;
mod matcher;
mod syntax;
mod tuples;
mod zone;

pub use entries::SEPARATOR;
pub use grammar::{Grammar, Settings};
pub use matcher::{Matcher, Pair, Side};
pub use tuples::{Namer, Tuple};
