//! Fuzzes the parser and the verifier of the textual IR, and the back end on what they accept.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    loupec_fuzz::compile("input.ir", &String::from_utf8_lossy(bytes));
});
