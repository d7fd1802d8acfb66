//! Helpers through which the tests of every format state what a text yields.

use super::observation::Observation;
use crate::normalize::Window;
use crate::rules::Rules;

pub fn observe(text: &str) -> Vec<Observation> {
    Rules::default().extractor().extract(Window::whole(text.as_bytes()), true).observations
}

/// The distinct facts of a text, as `key=value` or `package==version`, sorted and joined by `; `.
fn facts(text: &str) -> String {
    let fact = |observation| match observation {
        Observation::Fact(fact) if fact.name.is_empty() => Some(format!("{}={}", fact.key, fact.value)),
        Observation::Fact(fact) => Some(format!("{}=={}", fact.name, fact.value)),
        _ => None,
    };
    let facts: std::collections::BTreeSet<_> = observe(text).into_iter().filter_map(fact).collect();
    facts.into_iter().collect::<Vec<_>>().join("; ")
}

/// What a web page makes of a paste: no indentation, and one space for many.
pub fn collapsed(text: &str) -> String {
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}

/// Asserts that `text` states exactly these facts, as printed and with its spaces collapsed.
#[track_caller]
pub fn check(text: &str, expected: &str) {
    assert_eq!(facts(text), expected, "{text}");
    assert_eq!(facts(&collapsed(text)), expected, "collapsed: {text}");
}
