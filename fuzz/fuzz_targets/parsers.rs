//! Each format's parser alone, on every line. The first byte chooses which.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some((format, text)) = bytes.split_first() {
        logdoc::fuzzing::parse(usize::from(*format), text);
    }
});
