#![no_main]

#[allow(dead_code)]
#[path = "../core/tests/reading/checks.rs"]
mod checks;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| checks::any_input(bytes));
