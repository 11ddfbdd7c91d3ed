//! Inner loops of the clustering methods.

pub mod i2;
mod sparse;
mod work;

pub use sparse::{Malformed, Sparse};
pub use work::{Stopped, Watch};
