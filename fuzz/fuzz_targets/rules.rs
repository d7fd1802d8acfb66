//! The loader of `--rules`, and the examples and cases of what it accepts.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(rules) = logdoc::rules::Rules::compile([("site.toml", text)]) {
        rules.test();
    }
});
