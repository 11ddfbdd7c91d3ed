//! Inputs on which the fuzzer once found a fault.

use super::checks::any_input;

/// A small grammar with every kind of entry, to be damaged.
pub const GRAMMAR: &str = include_str!("../../../fuzz/seeds/grammar/small.toml");

const INPUTS: &[&[u8]] = &[];

#[test]
fn inputs_that_once_failed() {
    INPUTS.iter().for_each(|bytes| any_input(bytes));
}
