//! Fuzzes the front end, as C and as SysY.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let name = if bytes.len().is_multiple_of(4) { "input.sy" } else { "input.c" };
    loupec_fuzz::compile(name, &String::from_utf8_lossy(bytes));
});
