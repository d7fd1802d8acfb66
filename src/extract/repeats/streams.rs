//! Where each line's own text lies, and which line of its stream comes next.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::extract::lines::{Lines, MOST_INTERLEAVED};
use crate::unwrap::peel;

pub struct Row {
    pub span: Range<usize>,
    /// Where its prefixes end.
    pub text: usize,
    next: Option<u32>,
}

pub struct Streams(Vec<Row>);

impl Streams {
    /// Lists the lines from the one that starts at `start` on.
    pub fn of(lines: Lines, start: usize) -> Self {
        let (mut rows, mut latest) = (Vec::<Row>::new(), BTreeMap::new());
        let mut current = None;
        for (index, span) in lines.spans_from(start).enumerate() {
            let peeled = peel(&lines.0[span.clone()]);
            // Most lines follow one of their own stream, and need no look-up.
            let previous = match current.replace(peeled.stream) {
                Some(stream) if stream == peeled.stream => Some(index - 1),
                Some(stream) => {
                    latest.insert(stream, index - 1);
                    latest.get(&peeled.stream).copied().filter(|it| index - it <= MOST_INTERLEAVED)
                }
                None => None,
            };
            previous.into_iter().for_each(|it| rows[it].next = Some(index as u32));
            rows.push(Row { text: span.start + peeled.length, span, next: None });
        }
        Self(rows)
    }

    /// The later lines of the stream of the line that starts at `start`.
    pub fn after(&self, start: usize) -> Option<impl Iterator<Item = &Row> + Clone> {
        let own = &self.0[self.0.binary_search_by_key(&start, |row| row.span.start).ok()?];
        let next = |row: &&Row| Some(&self.0[row.next? as usize]);
        Some(std::iter::successors(next(&own), next))
    }
}
