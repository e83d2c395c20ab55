#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| cpol_tests::fuzzing::trace(bytes));
