//! Inner loops of the clustering methods.

pub mod gibbs;
pub mod i2;
pub mod jaccard;
pub mod neighbours;
mod sparse;
mod work;

pub use sparse::{Malformed, Sparse};
pub use work::{Stopped, Watch};
