//! The engine of Strudel. Data flows one way: read, tag, match, count.

pub mod cluster;

pub mod tag;
