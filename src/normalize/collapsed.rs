//! Puts line breaks back where a form, a chat or a shell made spaces of them.

use std::ops::Range;
use std::sync::LazyLock;

use regex_automata::meta::Regex;
use regex_automata::util::syntax;

use super::{Editor, contains, lines};
use crate::search::find_all;
use crate::unwrap::prefix_length;

/// A text that is one line of this length, or any line of the greater length, has probably lost its breaks.
const LONG_ALONE: usize = 100;
const LONG: usize = 4096;

/// What a pattern matches of a line, and so where breaks go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Whole,
    Frame,
    /// Its start; the rest of the line runs to the next match.
    Start,
    /// The same, but a logger's words may stand before it.
    Label,
    /// The same, but only after a frame.
    Class,
    Prompt,
    End,
}

const PATTERNS: [(Shape, &str); 8] = [
    (Shape::Frame, r#"File "[^"]{1,400}", line \d+(?:, in \S+)?"#),
    (
        Shape::Whole,
        r"(?:Original )?Traceback \(most recent call last\):?|```\w*|During handling of the above exception, another exception occurred:|The above exception was the direct cause of the following exception:|[=_]{5,} [^=]{1,120}? [=_]{5,}|[-=]{20,}|\^{2,}|(?:Segmentation fault|Aborted|Illegal instruction|Bus error) \(core dumped\)",
    ),
    (Shape::Label, r"(?:\w+\.)*\w+(?:Error|Exception):|ERROR:|WARNING:|Error:|KeyboardInterrupt"),
    (Shape::Class, r"(?:\w+\.)*[A-Z]\w+: |\w+Error\b"),
    (
        Shape::Prompt,
        r"(?:\([\w.-]+\) )?(?:[\w.-]+@[\w.-]+:\S*[$#] |\[[\w.-]+@[^\]]{1,80}\][$#] |\$ |(?:PS )?[A-Z]:\\[^\s>]*>)|>>> ",
    ),
    (
        Shape::Start,
        concat!(
            // Records and launchers' prefixes.
            r"\[?\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d|\[?[IWEF]\d{3,4} \d\d:\d\d|\[[IWEF] \w|(?:INFO|WARNING|ERROR) \d\d-\d\d |\[ *\d+\.\d{6}\]|[A-Z][a-z][a-z] +\d+ \d\d:\d\d:\d\d \S+ \w",
            r"|\[(?:rank|default)\d+\]:|\(\w+ pid=\d+|[\w.-]+:\d+:\d+ \[\d+\] |#\d+ \d+\.\d+ |(?:srun|slurmstepd|docker|nvcc|ninja|g?make(?:\[\d+\])?) ?: ",
            // Warnings, compilers, C++, IPython and pytest.
            r"|[^\s:]+(?::\\\S+)?\.\w{1,4}(?::\d+(?::\d+)?|\(\d+\)): |terminate called |what\(\): |frame #\d+: |File [/~]\S+\.py:\d+|Cell In ?\[|<ipython-input-|-+> +\d+ |E {3}|FAILED |CMake Error|Killed\b|Exception ignored |[×│╰╭] ",
            // Installers and environment reports.
            r"|Collecting |Requirement already satisfied|Successfully installed |Cuda compilation tools|\[pip3?\] |\[conda\] |GPU \d+: |OS: |Is (?:debug build|CUDA available):|CUDA used to build|GPU models and|(?:PyTorch|Python|GCC|CUDA runtime|Nvidia driver|cuDNN) version: |##+ |\+[-=]{20}"
        ),
    ),
    (Shape::End, r"[|+] [|+]"),
    (Shape::End, r"--\+ "),
];

static MARKS: LazyLock<Regex> = LazyLock::new(|| {
    let after_space = |(shape, pattern): &(Shape, &str)| match shape {
        Shape::End => pattern.to_string(),
        _ => format!("(?:^| )(?:{pattern})"),
    };
    let mut builder = Regex::builder();
    builder
        .syntax(syntax::Config::new().unicode(true).utf8(false))
        .configure(Regex::config().utf8_empty(false));
    let ascii = |pattern: String| format!("(?-u:{pattern})").replace("[×│╰╭]", "(?:×|│|╰|╭)");
    builder
        .build_many(&PATTERNS.iter().map(after_space).map(ascii).collect::<Vec<_>>())
        .expect("the patterns are valid")
});

pub fn separate(editor: &mut Editor) {
    let text = editor.text;
    for range in lines(text).filter(|line| line.len() >= LONG_ALONE) {
        let line = &text[range.clone()];
        let has_frames = || {
            let mut frames = find_all(line, "\", line ");
            frames.next().is_some()
                && (frames.next().is_some() || contains(line, "call last): ") || contains(line, "Error: "))
        };
        // Progress bars leave carriage returns in a text that has no other breaks.
        if line.len() >= LONG || line.len() + 2 >= text.len() || has_frames() {
            split(editor, range);
        }
    }
}

fn split(editor: &mut Editor, range: Range<usize>) {
    let line = &editor.text[range.clone()];
    let (mut start, mut at, mut in_stack) = (0, 0, false);
    // The break takes the first of the spaces around `at`, and the others are the next line's indent.
    let mut break_at = |at: usize, start: &mut usize| {
        let end = line[..at].trim_ascii_end().len();
        let is_bare = || end <= *start + 200 && prefix_length(&line[*start..at]) + *start >= end;
        if end > *start && line.get(end) == Some(&b' ') && !is_bare() {
            editor.break_line(range.start + end..range.start + end + 1);
            *start = end + 1;
        }
    };
    while let Some(found) = MARKS.search(&regex_automata::Input::new(line).range(at..)) {
        let (shape, before) = (PATTERNS[found.pattern()].0, &line[start.min(found.start())..found.start()]);
        // The space that ends one match may begin the next.
        at = line[..found.end()].trim_ascii_end().len().max(found.start() + 1);
        let is_quoted =
            ["raise", "except", ":", "]", "-", "=", "with"].iter().any(|it| before.ends_with(it.as_bytes()));
        match shape {
            Shape::End => break_at(found.end() - 1, &mut start),
            Shape::Class
                if !in_stack
                    || is_quoted
                    || line[..found.end()].ends_with(b"Error") && !before.ends_with(b")") => {}
            Shape::Start if before.ends_with(b" at") || before.ends_with(b" AT") => {}
            Shape::Label if is_quoted && (!in_stack || before.ends_with(b"raise")) => {}
            _ => {
                break_at(found.start(), &mut start);
                in_stack = shape == Shape::Frame
                    || in_stack
                        && (line[found.range()].ends_with(b"^")
                            || prefix_length(line[found.range()].trim_ascii()) > 0);
            }
        }
        match shape {
            Shape::Whole | Shape::Frame => break_at(at, &mut start),
            Shape::Prompt => at = found.end() + command_length(&line[found.end()..]),
            _ => {}
        }
        if shape == Shape::Prompt {
            break_at(at, &mut start);
        }
    }
}

/// How far `text` reads as a command and its arguments, and not as what the command printed.
fn command_length(text: &[u8]) -> usize {
    let (mut length, mut is_quoted) = (0, false);
    for word in text.split(|byte| *byte == b' ').take(60) {
        let is_argument = word.first().is_some_and(|byte| {
            byte.is_ascii_lowercase()
                || b"-./~\"'&|>\\".contains(byte)
                || byte.is_ascii_digit() && word.len() < 8
        }) && !word.ends_with(b":")
            || word.contains(&b'=') && word[0] != b'=';
        if length > 0 && !is_quoted && !is_argument {
            break;
        }
        is_quoted ^= word.iter().filter(|byte| **byte == b'"').count() % 2 == 1;
        length += word.len() + 1;
    }
    length.saturating_sub(1)
}

#[cfg(test)]
mod tests {
    use super::super::check;

    #[track_caller]
    fn survives(text: &str) {
        check(text.replace('¶', " "), text);
    }

    #[test]
    fn a_traceback_gets_its_lines_and_indents_back() {
        survives(concat!(
            "$ python train.py --lr 3e-4¶Loading the data¶Traceback (most recent call last):¶",
            "  File \"a.py\", line 3, in f¶    raise KeyError(\"a\")¶KeyError: 'a'¶",
            "During handling of the above exception, another exception occurred:¶",
            "[rank1]: Traceback (most recent call last):¶[rank1]:   File \"b.py\", line 9, in <module>¶",
            "[rank1]:     f()¶[rank1]: torch._dynamo.exc.Unsupported: call_function",
        ));
    }

    #[test]
    fn records_and_tables_get_theirs() {
        survives(concat!(
            "2026-03-02 14:42:21 - WARNING: slow¶2026-03-02 14:42:22.1: E a.cc:3] failed¶",
            "+------------------------+¶| NVIDIA-SMI 535.104.05  |¶|   0  Tesla T4  |      |¶+------------------------+¶done",
        ));
    }

    #[test]
    fn a_long_message_among_other_lines_stays_whole() {
        let text = format!("one\nRuntimeError: {} ERROR: more\n", "a long message ".repeat(20));
        check(&text, &text);
    }
}
