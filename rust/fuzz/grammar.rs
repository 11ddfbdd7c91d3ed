#![no_main]

#[allow(dead_code)]
#[path = "../core/tests/reading/checks.rs"]
mod checks;

libfuzzer_sys::fuzz_target!(|text: &str| checks::any_grammar(text));
