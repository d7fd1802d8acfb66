//! Runs a signature's examples the way that a log's lines go: through the scanner as printed, then unwrapped.

use logdoc_rules::fact::Key;

use super::signatures::groups;
use super::{Extractor, Target};
use crate::normalize::Window;
use crate::unwrap::unwrap;

impl Extractor {
    /// What is wrong with the examples and counterexamples of the signature at `index`.
    pub fn try_examples(&self, index: usize) -> Vec<String> {
        let (row, regex) = (self.knowledge.signature(index), self.knowledge.regex(index));
        let mut faults = Vec::new();
        for example in &row.examples {
            let bytes = Window::plain(example.as_bytes());
            let text = unwrap(&bytes).text;
            let Some(groups) = groups(regex, &text) else {
                faults.push(format!("`{}` does not match its example {text:?}", row.id));
                continue;
            };
            let mut is_anchored = false;
            self.scanner.scan(&bytes, 0..bytes.len(), |_, it| is_anchored |= it == Target::Signature(index));
            if !is_anchored {
                faults.push(format!(
                    "{example:?}, as spaced, holds none of {:?}; write ` +` for a wide gap",
                    row.anchors
                ));
            }
            for (name, text) in groups.named {
                let kind = Key::named(name).map_or_else(|| row.captures[name], Key::kind);
                if kind.read(&text).is_none() {
                    faults.push(format!("`{name}` is no {kind} in {example:?}"));
                }
            }
        }
        let matching = row
            .counterexamples
            .iter()
            .filter(|it| regex.is_match(&unwrap(&Window::plain(it.as_bytes())).text));
        faults.extend(matching.map(|text| format!("`{}` matches its counterexample {text:?}", row.id)));
        faults
    }
}
