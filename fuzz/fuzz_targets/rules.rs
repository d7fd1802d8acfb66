//! The loader of `--rules`, and the examples and cases of what it accepts.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Laying a file over the built-in rows takes a thousand times as long, so only a share of the valid ones go on.
    if logdoc_rules::compile::compile(&[("site.toml".into(), text.into())]).is_ok()
        && text.len() % 16 == 0
        && let Ok(rules) = logdoc::rules::Rules::compile([("site.toml", text)])
    {
        rules.test();
    }
});
