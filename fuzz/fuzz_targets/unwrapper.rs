//! The passes that undo a channel, and the prefixes of each line.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| logdoc::fuzzing::unwrap(bytes));
