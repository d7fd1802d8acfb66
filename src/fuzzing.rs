//! The ways into single stages that the targets in `fuzz/` need. Only `cargo fuzz` and the tests compile it.

use crate::normalize::Window;
use crate::rules::Rules;

/// Undoes the channels of `text`, and checks that every line break is accounted for.
pub fn unwrap(text: &[u8]) {
    let window = Window::whole(text);
    let breaks = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count();
    assert_eq!(breaks(&window.bytes) + window.hidden_breaks.len(), breaks(text));
    assert_eq!(window.own, 0..window.bytes.len());
    for line in window.bytes.split(|byte| matches!(byte, b'\n' | b'\r')) {
        assert!(!crate::unwrap::unwrap(line).text.contains("  "));
    }
}

/// Gives every line of `text` to one format's parser.
pub fn parse(format: usize, text: &[u8]) {
    Rules::default().extractor().parse_all(format, &Window::whole(text));
}

#[test]
fn every_stage_takes_a_real_log() {
    let log = include_bytes!("../corpus/answers-to-questions.log");
    unwrap(log);
    (0..32).for_each(|format| parse(format, log));
}
