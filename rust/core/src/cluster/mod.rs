//! Inner loops of the clustering methods.
