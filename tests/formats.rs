//! Every format as its reader parses it: whatever a log holds stays text.

use std::fs;

use comrak::nodes::{ListType, NodeValue};
use logdoc::report::{TextStyle, inert};
use logdoc::{Analyzer, Report, analyze};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[rustfmt::skip]
const HOSTILE: &[&str] = &[
    // Terminals.
    "\x1b[2J", "\x1b]8;;https://a.example\x07", "\u{9b}31m", "\0", "\x08", "\r", "\n", "\n\n", "\t", "\u{85}",
    "\u{202e}", "\u{2066}", "\u{200b}", "\u{2028}", "\u{ffff}", "\u{e0041}",
    // CI runners.
    "::error::x", "\n::add-mask::x", "##[error]x", "##vso[task.setvariable]", "##teamcity[buildStop]", "##", "[",
    "section_start:1:x", "~~~ x", "^^^ +++", "--- x", "[[ATTACHMENT|/etc/passwd]]",
    // Forges.
    "@all", "#12", "GH-12", "a/b#12", "!12", "deadbeef", ":tada:", "/close", "\n/close\n", "https://a.example",
    "www.a.example", "a@a.example",
    // Markdown.
    "`", "``", "```", "\n```\n", "\\", "*x*", "**", "_x_", "~~x~~", "[x](y)", "![x](y)", "[^x]", "# x", "> x",
    ">>>", "- [ ] x", "1. x", "2) x", "| x |", "$x$", "===", "    ",
    // HTML and XML.
    "<script>x</script>", "<img src=x onerror=x>", "</details>", "</title>", "</code>", "<p>", "<!--", "]]>",
    "&amp;", "&#64;x", "&", "\" onclick=\"x", "'", "(", ")", ".", ":", " ", "x", "é",
];

/// Logs in which `§` marks a path, a name or a message that the report repeats.
const LOGS: &[&str] = &[
    "Traceback (most recent call last):\n  File \"/srv/§.py\", line 3, in §\n    §\nValueError: §\n",
    "ModuleNotFoundError: No module named 'x§'\n",
    "FileNotFoundError: [Errno 2] No such file or directory: '/data/§'\n",
    "FAILED tests/test_a.py::test_b[§] - RuntimeError: CUDA error: device-side assert triggered §\n",
    "step 1 loss 0.5\nSaved checkpoint to runs/§.pt\nstep 2 loss 0.4\nRuntimeError: §\n",
];

/// Logs in which `§` marks a value that a suggested command repeats.
const LOGS_WITH_COMMANDS: &[&str] = &[
    "Traceback (most recent call last):\n  File \"/opt/§/lib/python3.10/site-packages/a/b.py\", line 3, in c\n    \
     import cv2\nModuleNotFoundError: No module named 'cv2'\n",
    "ModuleNotFoundError: No module named '§.cache_utils'\n",
    "PermissionError: [Errno 13] Permission denied: '§'\n",
    "RuntimeError: Parent directory § does not exist.\n",
    "DistNetworkError: The client socket has timed out after 900s while trying to connect to (§, 29500).\n",
    "black......................Failed\n- hook id: §\n- files were modified by this hook\n",
    "FAILED §/test_loss.py::test_mean - RuntimeError: CUDA out of memory.\n",
    "FAILED tests/test_loss.py::test_mean[§] - assert 2 == 3\n",
];

fn corpus(name: &str) -> Report {
    let mut report = analyze(&fs::read(format!("corpus/{name}.log")).unwrap());
    report.database_date = "[date]".into();
    report
}

fn of_files(files: &[(&str, &[u8])]) -> Report {
    let mut analyzer = Analyzer::new();
    files.iter().for_each(|(name, log)| analyzer.read(name, *log).unwrap());
    analyzer.finish()
}

fn text(report: &Report, width: usize) -> String {
    let mut style = TextStyle::default();
    style.width = width;
    report.to_text(style)
}

/// Any format may be printed in a CI job, or on a terminal.
#[track_caller]
fn assert_safe_to_print(output: &str) {
    let hides = |c: char| {
        c.is_control() && c != '\n' || "\u{202e}\u{2066}\u{200b}\u{2028}\u{ffff}\u{e0041}".contains(c)
    };
    assert!(!output.contains(hides), "{output:?}");
    for token in ["##[", "##vso[", "##teamcity[", "section_start:", "[[ATTACHMENT|"] {
        assert!(!output.contains(token), "{token} in {output}");
    }
    for line in output.lines() {
        let folds = ["~~~ ", "--- ", "+++ ", "^^^ "].iter().any(|it| line.starts_with(it));
        assert!(!folds && !line.trim_start().starts_with("::"), "{line} in {output}");
    }
}

/// The text that a forge shows, once its parser has found no markup but the report's own.
fn read_markdown(markdown: &str) -> String {
    assert_safe_to_print(markdown);
    assert!(!markdown.lines().any(|line| line.trim_start().starts_with('/')), "quick action in {markdown}");
    assert!(markdown.encode_utf16().count() < 32_000);
    let (arena, mut options) = (comrak::Arena::new(), comrak::Options::default());
    let on = &mut options.extension;
    [on.autolink, on.table, on.strikethrough, on.tasklist, on.footnotes, on.math_dollars] = [true; 6];
    on.multiline_block_quotes = true;
    let mut shown = String::new();
    for node in comrak::parse_document(&arena, markdown, &options).descendants() {
        let only_child =
            node.first_child().filter(|it| it.next_sibling().is_none()).map(|it| it.data.borrow());
        let is_ours = match (&node.data.borrow().value, only_child.as_ref().map(|it| &it.value)) {
            (NodeValue::Text(text), _) => {
                shown += text;
                // What forges link after parsing, which no CommonMark parser knows of.
                !text.contains(|c| "@#/<>[]*_`$&".contains(c))
                    && !["!1", "GH-1", "deadbeef", ":tada:", "a.example"].iter().any(|it| text.contains(it))
            }
            (NodeValue::Code(code), _) => {
                shown += &code.literal;
                true
            }
            (NodeValue::CodeBlock(block), _) => {
                shown += &block.literal;
                ["text", "sh"].contains(&block.info.as_str())
            }
            (NodeValue::HtmlBlock(block), _) => {
                let summary = block.literal.strip_prefix("<details>\n<summary>");
                let summary = summary.and_then(|it| it.strip_suffix("</summary>\n"));
                summary.map_or(block.literal == "</details>\n", |it| !it.contains('<'))
            }
            (NodeValue::Heading(heading), _) => heading.level >= 3,
            (NodeValue::List(list), _) => list.list_type == ListType::Bullet,
            (NodeValue::Strong(_), Some(NodeValue::Text(label))) => label.ends_with(':'),
            (NodeValue::BlockQuote, Some(NodeValue::CodeBlock(_))) => true,
            (NodeValue::Document | NodeValue::Paragraph | NodeValue::Item(_), _) => true,
            _ => false,
        };
        assert!(is_ours, "{:?} in {markdown}", node.data.borrow().value);
    }
    shown
}

/// The text that a browser shows, once its parser has found nothing that runs or fetches.
fn read_html(html: &str) -> String {
    const ELEMENTS: &str = "html head meta title style body main footer h1 h2 p span code pre dl dt dd figure \
                            figcaption table tbody tr th td details summary";
    assert_safe_to_print(html);
    let page = scraper::Html::parse_document(html);
    assert!(page.errors.is_empty(), "{:?} in {html}", page.errors);
    let mut shown = String::new();
    for element in page.root_element().descendent_elements() {
        let (name, text) = (element.value().name(), || element.text().collect::<String>());
        assert!(ELEMENTS.split(' ').any(|it| it == name), "<{name}> in {html}");
        for (attribute, _) in element.value().attrs().filter(|_| name != "meta") {
            assert!(["class", "lang"].contains(&attribute), "{attribute} in {html}");
        }
        match name {
            "style" => assert!(!text().contains("url(") && !text().contains("@import")),
            "main" => shown += &text(),
            _ => {}
        }
    }
    shown
}

/// The name and outcome of each case, once an XML parser has found only JUnit's elements, with true totals.
fn read_junit(xml: &str) -> Vec<(String, String)> {
    assert_safe_to_print(xml);
    let document = roxmltree::Document::parse(xml).unwrap_or_else(|error| panic!("{error} in {xml}"));
    let names = ["testsuites", "testsuite", "testcase", "failure", "skipped", "system-out"];
    assert!(document.descendants().skip(1).all(|it| it.is_text() || names.contains(&it.tag_name().name())));
    let all = |name: &'static str| document.descendants().filter(move |it| it.has_tag_name(name));
    let suite = all("testsuite").next().unwrap();
    for (total, element) in [("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")] {
        assert_eq!(suite.attribute(total).unwrap(), all(element).count().to_string(), "{total}");
    }
    let outcome = |case: roxmltree::Node| case.first_element_child().unwrap().tag_name().name().to_string();
    all("testcase").map(|case| (case.attribute("name").unwrap().into(), outcome(case))).collect()
}

fn assert_every_format_is_text(report: &Report) {
    assert_safe_to_print(&text(report, 40));
    assert_safe_to_print(&text(report, 100));
    let json = report.to_json();
    assert_safe_to_print(&json);
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&json).unwrap(),
        serde_json::to_value(report).unwrap()
    );
    read_markdown(&report.to_markdown());
    read_html(&report.to_html());
    read_junit(&report.to_junit());
}

/// A report with `text` wherever a log can put some, without the cleaning that reading a log does.
fn filled_with(text: &str) -> Report {
    static FULL: std::sync::LazyLock<Report> =
        std::sync::LazyLock::new(|| corpus("out-of-memory-behind-timeouts"));
    let (mut report, text) = (FULL.clone(), || text.to_string());
    (report.notes, report.flaky, report.run.died_at) = (vec![text(), text()], vec![text()], Some(text()));
    report.run.last_checkpoint.as_mut().unwrap().path = text();
    (report.harmless[0].file, report.environment.driver) = (Some(text()), Some(text()));
    let incident = &mut report.incidents[0];
    (incident.file, incident.message, incident.tests) = (Some(text()), text(), vec![text(), text()]);
    (incident.reproduce, incident.ruled_out[0].why) = (Some(text()), text());
    incident.culprit.as_mut().unwrap().host = Some(text());
    let location = incident.location.as_mut().unwrap();
    (location.file, location.function, location.statement) = (text(), Some(text()), Some(text()));
    let cause = &mut incident.causes[0];
    (cause.title, cause.summary) = (text(), format!("{0}. {0}", text()));
    (cause.fixes[0].summary, cause.fixes[0].commands) = (text(), vec![text()]);
    let evidence = &mut cause.evidence[0];
    (evidence.file, evidence.text, evidence.note) = (Some(text()), text(), text());
    report.incidents = vec![incident.clone(); 3];
    report.incidents[2].causes.clear();
    report
}

fn assert_shown_as_it_is(text: &str) {
    let report = filled_with(text);
    assert_every_format_is_text(&report);
    let shown = inert(text);
    assert!(read_markdown(&report.to_markdown()).contains(&format!("│ {shown}\n")));
    assert!(read_html(&report.to_html()).contains(&format!("↳ {shown}")) || text.is_empty());
    assert_eq!(read_junit(&report.to_junit())[0].0, shown);
}

fn hostile() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(HOSTILE), 1..6).prop_map(|pieces| pieces.concat())
}

#[test]
fn each_hostile_string_is_shown_as_text() {
    HOSTILE.iter().for_each(|text| assert_shown_as_it_is(text));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn hostile_strings_in_a_row_are_shown_as_text(text in hostile()) {
        assert_shown_as_it_is(&text);
    }

    #[test]
    fn a_hostile_log_with_a_hostile_name_stays_text(
        log in prop::sample::select(LOGS),
        (text, name) in (hostile(), hostile()),
        noise in prop::collection::vec(any::<u8>(), 0..40),
    ) {
        let noisy = [b"RuntimeError: CUDA error: device-side assert triggered ", &noise[..]].concat();
        assert_every_format_is_text(&of_files(&[(&name, log.replace('§', &text).as_bytes()), (&text, &noisy)]));
    }
}

#[test]
fn the_marked_places_and_the_file_name_reach_the_report() {
    for log in LOGS {
        let report = of_files(&[("named.log", log.replace('§', "zqz").as_bytes()), ("empty.log", b"")]);
        for shown in [read_markdown(&report.to_markdown()), read_html(&report.to_html())] {
            assert!(shown.contains("zqz") && shown.contains("named.log"), "{shown}");
        }
    }
}

/// The suggested commands that repeat `value`, which holds `zqz`.
fn commands_with(log: &str, value: &str) -> Vec<String> {
    let mut commands = Vec::new();
    for incident in analyze(log.replace('§', value).as_bytes()).incidents {
        commands.extend(incident.reproduce);
        commands.extend(incident.questions.into_iter().map(|it| it.command));
        let fixes = incident.causes.into_iter().flat_map(|it| it.fixes);
        commands.extend(fixes.flat_map(|it| it.commands.into_iter().chain(it.verify)));
    }
    commands.retain(|it| it.contains("zqz"));
    commands
}

#[test]
fn a_value_enters_a_command_as_one_plain_word_or_not_at_all() {
    let syntax =
        ["$(", "`", ";", "&", "|", ">", "<", "'", "\"", "\\", "*", "?", "{", "!", "%", "~", "#", "\t"];
    let ctest = fs::read_to_string("corpus/ctest-failures.log").unwrap().replace("second_gpu", "§");
    for log in LOGS_WITH_COMMANDS.iter().chain([&ctest.as_str()]) {
        let words = |command: &String| shlex::split(command).unwrap();
        let plain: Vec<_> = commands_with(log, "zqz").iter().map(|it| words(it).len()).collect();
        assert!(!plain.is_empty(), "no command repeats the value in {log}");
        for mark in syntax {
            let value = format!("a{mark}zqz");
            let commands = commands_with(log, &value);
            assert!(!commands.iter().any(|it| it.contains(&value)), "{commands:?}");
        }
        for value in ["-zqz", "--zqz=a", "@zqz", "a -zqz", "a(zqz)", "a[zqz]"] {
            for command in commands_with(log, value) {
                let words = words(&command);
                assert!(plain.contains(&words.len()), "{command}");
                assert!(
                    !words.iter().any(|it| it.contains("zqz") && it.starts_with(['-', '@'])),
                    "{command}"
                );
                let unquoted: String = command.split('\'').step_by(2).collect();
                assert!(!unquoted.contains("(zqz") && !unquoted.contains("[zqz"), "{command}");
            }
        }
    }
}

#[test]
fn a_command_that_would_need_defusing_is_withheld_and_not_changed() {
    let mut report = corpus("pytest-many-failures");
    report.incidents[0].reproduce = Some("echo zqz\n::error::x".into());
    for output in [text(&report, 100), report.to_markdown(), report.to_html(), report.to_junit()] {
        assert!(!output.contains("zqz") && output.contains("cannot be shown safely"), "{output}");
    }
}

#[test]
fn no_format_shows_a_secret() {
    let secret = "aQ1bW2cE3dR4fT5gY6hU7jK8mN9pZ0xV1sD2";
    let log = LOGS[0].replace('§', &format!("ghp_{secret}"));
    let report = of_files(&[(&format!("a?token={secret}"), log.as_bytes()), ("empty.log", b"")]);
    for output in
        [text(&report, 100), report.to_json(), report.to_markdown(), report.to_html(), report.to_junit()]
    {
        assert!(output.contains("REDACTED") && !output.contains(&secret[..8]), "{output}");
    }
}

#[test]
fn every_log_of_the_corpus_is_written_whole_in_every_format() {
    for path in fs::read_dir("corpus").unwrap().map(|it| it.unwrap().path()) {
        let report = analyze(&fs::read(&path).unwrap());
        assert_every_format_is_text(&report);
        let pages = [read_markdown(&report.to_markdown()), read_html(&report.to_html())];
        let best = report.incidents.first().and_then(|it| it.causes.first());
        for command in best.iter().flat_map(|it| &it.fixes).flat_map(|it| &it.commands) {
            assert!(pages.iter().all(|it| it.contains(command)), "{path:?}: {command}");
        }
    }
}

#[test]
fn a_long_post_is_cut_between_blocks_and_says_so() {
    let mut report = filled_with(&"@é` ".repeat(300));
    report.incidents = vec![report.incidents[0].clone(); 20];
    assert!(read_markdown(&report.to_markdown()).contains("Left out for length"));
}

#[test]
fn junit_has_a_case_for_each_failed_test_and_else_one_for_the_verdict() {
    let cases = |report: &Report| read_junit(&report.to_junit());
    let case = |name: &str, outcome: &str| (name.to_string(), outcome.to_string());
    let report = corpus("pytest-many-failures");
    let failed: Vec<_> =
        report.incidents.iter().flat_map(|it| &it.tests).map(|it| case(it, "failure")).collect();
    assert_eq!(cases(&report), failed);
    assert_eq!(
        cases(&corpus("pytest-flaky")),
        [case("diagnosis", "system-out"), case("tests/test_cache.py::test_warm_cache", "system-out")]
    );
    assert_eq!(cases(&analyze(b"")), [case("diagnosis", "skipped")]);
}

#[test]
fn junit_names_are_distinct_and_its_size_is_bounded() {
    let mut report = corpus("pytest-many-failures");
    report.incidents[0].tests = vec!["t".repeat(1000); 1000];
    let xml = report.to_junit();
    let cases = read_junit(&xml);
    assert_eq!(cases.iter().collect::<std::collections::BTreeSet<_>>().len(), cases.len());
    assert!(xml.len() < 600_000 && xml.contains(&format!("{} more tests", 1001 - cases.len())));
}

#[test]
fn each_format_as_a_user_gets_it() {
    let report = corpus("pytest-many-failures");
    insta::assert_snapshot!("markdown", report.to_markdown());
    insta::assert_snapshot!("html", report.to_html());
    insta::assert_snapshot!("junit", report.to_junit());
}
