//! Vector arithmetic.

use super::model::{HIDDEN, Row};
pub use crate::machine::{Pages, prefetch, vectorized};

#[inline(always)]
pub fn add(sum: &mut [i16; HIDDEN], row: &Row) {
    // A copy cannot overlap the sum, which lets the sum stay in registers.
    let row = *row;
    for unit in 0..HIDDEN {
        sum[unit] += i16::from(row[unit]);
    }
}
