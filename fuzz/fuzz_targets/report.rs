//! Everything from packed bytes to each format of report, and the redactor.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Only a long text has several windows, and repeats to settle.
    let copies = if bytes.len() % 32 == 1 { 400_000 / bytes.len() } else { 1 };
    let report = logdoc::analyze(&bytes.repeat(copies));
    let text = report.to_text(Default::default());
    for written in [text, report.to_json(), report.to_markdown(), report.to_html(), report.to_junit()] {
        assert!(!written.contains(['\x1b', '\0', '\u{9b}']));
    }
    let _may_be_binary = logdoc::Redactor::new().redact(bytes, std::io::sink());
});
