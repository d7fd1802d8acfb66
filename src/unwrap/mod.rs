//! Peels the prefixes that CI systems, containers, launchers and forums stack before a program's own text.

mod prefixes;

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use prefixes::{Prefix, prefix};

/// A line as the program printed it.
#[derive(Debug, PartialEq, Eq)]
pub struct Unwrapped {
    /// Trimmed, with each run of blanks made one space, so that parsers need not care what a paste did to them.
    pub text: String,
    /// The blanks that stood before `text`.
    pub indent: usize,
    /// The rank or process that a prefix named. Lines of one traceback share it.
    pub stream: Option<u32>,
    /// The stream, where it is a rank.
    pub rank: Option<u32>,
    pub mark: Option<Mark>,
}

/// What pytest puts before a line of a failure. Markdown's `>` looks the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Pointer,
    Error,
}

const MOST_PREFIXES: usize = 12;

/// What the prefixes of a line say.
#[derive(Clone, Copy, Default)]
pub struct Peeled {
    pub length: usize,
    pub stream: Option<u32>,
    pub rank: Option<u32>,
    pub mark: Option<Mark>,
}

pub fn peel(raw: &[u8]) -> Peeled {
    let mut peeled = Peeled::default();
    for _ in 0..MOST_PREFIXES {
        let rest = &raw[peeled.length..];
        // pytest indents what follows its mark.
        let Ok((after, found)) = prefix(rest).or_else(|error| match peeled.mark {
            Some(Mark::Error) if rest.starts_with(b"    ") => prefix(&rest[4..]),
            _ => Err(error),
        }) else {
            break;
        };
        peeled.length = raw.len() - after.strip_prefix(b" ").unwrap_or(after).len();
        match found {
            Prefix::Rank(number) => (peeled.stream, peeled.rank) = (Some(number), Some(number)),
            Prefix::Process(number) => peeled.stream = Some(number),
            Prefix::Mark(mark) => peeled.mark = Some(mark),
            Prefix::Other => {}
        }
    }
    peeled
}

pub fn prefix_length(raw: &[u8]) -> usize {
    peel(raw).length
}

pub fn unwrap(raw: &[u8]) -> Unwrapped {
    peel(raw).unwrap(raw)
}

impl Peeled {
    /// The rest of the line that these prefixes were peeled from.
    pub fn unwrap(self, raw: &[u8]) -> Unwrapped {
        let Self { length, stream, rank, mark } = self;
        // Checking is several times faster than the lossy conversion, even where that changes nothing.
        let rest = str::from_utf8(&raw[length..])
            .map_or_else(|_| String::from_utf8_lossy(&raw[length..]), Into::into);
        let indent = rest.len() - rest.trim_ascii_start().len();
        let text = collapsed(without_markup(&without_link(rest.trim_ascii())));
        Unwrapped { text, indent, stream, rank, mark }
    }
}

/// Colab makes a link of each frame's path.
fn without_link(text: &str) -> Cow<'_, str> {
    let linked = text.strip_prefix('[').and_then(|rest| rest.split_once("](https://localhost:8080/#)"));
    linked.map_or(text.into(), |(path, rest)| [path, rest].concat().into())
}

/// Tables are mostly padding and most other lines have none, so this copies whole stretches between wide gaps.
fn collapsed(text: &str) -> String {
    static GAP: LazyLock<Finder> = LazyLock::new(|| Finder::new("  "));
    let has_tabs = memchr::memchr(b'\t', text.as_bytes()).is_some();
    let untabbed = if has_tabs { Cow::Owned(text.replace('\t', " ")) } else { Cow::Borrowed(text) };
    let (mut rest, mut collapsed) = (untabbed.trim_ascii(), String::with_capacity(text.len()));
    let mut gap = GAP.find(rest.as_bytes());
    while let Some(at) = gap {
        collapsed.push_str(&rest[..=at]);
        let padding = rest.as_bytes()[at..].as_chunks().0.iter().take_while(|it| *it == b"        ").count();
        rest = rest[at + 8 * padding..].trim_ascii_start();
        // After one gap the next is near.
        gap = rest.as_bytes().windows(2).position(|pair| pair == b"  ");
    }
    collapsed + rest
}

/// Forum tags and inline-code marks around a whole line.
fn without_markup(text: &str) -> &str {
    let text = ["[/b]", "[/code]", "[/quote]", "</pre>`", "</pre>", "</code>"]
        .iter()
        .fold(text, |text, close| text.strip_suffix(close).unwrap_or(text));
    let inner = text.trim_matches('`');
    if inner.len() < text.len() && inner.contains('`') { text } else { inner }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(raw: &str, text: &str, indent: usize, stream: Option<u32>) {
        let line = unwrap(raw.as_bytes());
        assert_eq!((line.text.as_str(), line.indent, line.stream), (text, indent, stream));
    }

    #[test]
    fn each_prefix_comes_off_and_leaves_the_indent() {
        for prefix in [
            "2026-03-02T14:42:21.0422330Z ",
            "[2026-03-02T14:42:21.042Z] ",
            "2026-03-02T14:42:21.042233Z 01E ",
            "2026-03-02T14:42:21.042233001+01:00 stderr F ",
            "#12 3.456 ",
            "34.56 ",
            "Mar  2 14:42:21 node7 python[812]: ",
            "[pod/job-0/main] ",
            "trainer-1  | ",
            "frigate  | ",
            "ERROR 03-02 14:42:21 [core.py:515] ",
            "> > ",
            "E   ",
        ] {
            check(&format!("{prefix}  File   \"a.py\""), "File \"a.py\"", 2, None);
        }
    }

    #[test]
    fn the_innermost_prefix_names_the_stream() {
        check(" 1: [rank9]: KeyError: 3", "KeyError: 3", 0, Some(9));
        check("[1,3]<stderr>:KeyError: 3", "KeyError: 3", 0, Some(3));
        check("[1,mpirank:3,algo-1]<stderr>:KeyError: 3", "KeyError: 3", 0, Some(3));
        check("(Worker pid=812, ip=10.0.0.3) KeyError: 3", "KeyError: 3", 0, Some(812));
    }

    #[test]
    fn a_programs_own_text_stays() {
        for text in
            [">>> import torch", "(base) user@host:~$ ls", "12:30:01 started", "| 0 Tesla T4 |", "Error | 3"]
        {
            check(text, text, 0, None);
        }
    }

    #[test]
    fn forum_markup_comes_off() {
        check("[b]KeyError: 3[/b]", "KeyError: 3", 0, None);
        check("`KeyError: 3`", "KeyError: 3", 0, None);
        check("<pre><code>[rank1]: KeyError: 3</code></pre>", "KeyError: 3", 0, Some(1));
    }
}
