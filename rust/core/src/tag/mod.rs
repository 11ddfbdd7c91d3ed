//! The built-in English tokenizer, sentence splitter, tagger and lemmatizer.
//!
//! The tagger is a network with one hidden layer over a window of five words, run greedily from left to right.
//! What a word adds to that layer from each place in the window is summed once and cached, so a token costs one
//! hash look-up and, only if it can take several tags, a few vector additions and a dot product for each of them.
//! All arithmetic is on integers, so every machine gives the same tags.

mod abbreviations;
mod cache;
mod lemma;
mod penn;
mod split;
mod tagger;
#[cfg(test)]
mod tests;
mod tokenize;

// Shared with the training program, and no part of the interface.
#[doc(hidden)]
pub mod context;
#[doc(hidden)]
pub mod features;
#[doc(hidden)]
pub mod model;

pub use lemma::lemma;
#[doc(hidden)]
pub use lemma::lemma_by_rule;
pub use penn::{Tag, TagSet};
pub use tagger::{Tagger, Token};
