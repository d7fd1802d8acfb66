//! A triage in every format, as its reader parses it.

use std::sync::LazyLock;

use comrak::nodes::NodeValue;
use logdoc::report::{TextStyle, View, inert};
use logdoc::rules::Rules;
use logdoc::triage::{Baseline, Fleet, Outcome, Source, Trend, Triage};

#[rustfmt::skip]
const HOSTILE: &[&str] = &[
    "\x1b[2J", "\0", "a\n::error::x", "::error::x", "\u{202e}", "\u{ffff}", "##[error]x", "[[ATTACHMENT|x]]", "@all",
    "#12", "/close", "https://a.example", "`", "\n```\n", "*x*", "[x](y)", "# x", "> x", "1. x", "| x |", "$x$",
    "</script><script>x</script>", "<!--<script>", "<img src=x onerror=x>", "</details>", "]]>", "&amp;",
    "\" onclick=\"x",
];
const VIEWS: [View; 2] = [View::Problems, View::Tests];
const ECC: &str = "[rank1]: RuntimeError: CUDA error: uncorrectable ECC error encountered";

/// Each job is a host and the end of its log. Those on `good` passed.
fn fleet(jobs: &[(&str, &str)]) -> Fleet {
    let (rules, mut fleet) = (Rules::default(), Fleet::new());
    for (index, (host, end)) in jobs.iter().enumerate() {
        let mut source = Source::new(format!("logs/{index:02}.log"));
        (source.is_passing, source.time) = (*host == "good", Some(format!("2026-03-02 14:{index:02}:00")));
        let log = format!("{host}:81:90 [1] NCCL INFO comm 0x1 rank 1 nranks 2 cudaDev 1 busId 60\n{end}\n");
        source.read(&rules, log.as_bytes(), |it| fleet.add(it));
    }
    fleet
}

/// A triage with something in every list.
fn full() -> Triage {
    static FULL: LazyLock<Triage> = LazyLock::new(|| {
        let earlier = fleet(&[("gpu-17", ECC), ("gpu-1", "OSError: [Errno 28] No space left on device")]);
        let baseline = Baseline::parse(earlier.finish(None).to_json().as_bytes()).unwrap();
        let others = [
            ("gpu-2", "FAILED tests/test_io.py::test_read - ModuleNotFoundError: No module named 'cv2'"),
            ("gpu-3", "ValueError: the shard is stale"),
        ];
        let mut fleet =
            fleet(&[&[("gpu-17", ECC); 8][..], &[("good", "KeyError: 'loss'"); 12], &others].concat());
        Source::new("logs/empty.log").read(&Rules::default(), &b""[..], |it| fleet.add(it));
        fleet.add(Outcome::unreadable("logs/locked.log", "permission denied"));
        let mut triage = fleet.finish(Some(&baseline));
        triage.groups[1..].sort_by_key(|it| it.paths.clone());
        triage.tests[0].groups = vec![1];
        triage.groups.iter_mut().for_each(|it| it.fingerprint = "[fingerprint]".into());
        let last = &mut triage.groups[2];
        (last.cause, last.action, last.example.title) = (None, "investigate".into(), None);
        (last.example.confidence, last.example.evidence, last.example.fix) = Default::default();
        triage
    });
    FULL.clone()
}

/// `text` wherever a log or its name can put some, without the cleaning that reading a log does.
fn filled_with(text: &str) -> Triage {
    let mut triage = full();
    for group in &mut triage.groups {
        (group.paths, group.first_time) = (vec![format!("{text}x").into()], Some(text.into()));
        group.common.iter_mut().for_each(|it| (it.kind, it.value) = (text.into(), text.into()));
        let example = &mut group.example;
        (example.path, example.message, example.host) = (text.into(), text.into(), Some(text.into()));
        example.title.iter_mut().for_each(|it| *it = text.into());
        example.evidence.iter_mut().for_each(|it| (it.file, it.text) = (Some(text.into()), text.into()));
    }
    for entry in &mut triage.entries {
        (entry.path, entry.host, entry.time) = (text.into(), Some(text.into()), Some(text.into()));
    }
    (triage.suspects[0].value, triage.tests[0].name, triage.unclear[0]) =
        (text.into(), text.into(), text.into());
    (triage.gone[0].cause, triage.gone[0].message) = (Some(text.into()), text.into());
    triage.noise[0].message = text.into();
    (triage.unreadable[0].path, triage.unreadable[0].error) = (text.into(), text.into());
    triage
}

/// The markup that a forge finds, but for code spans.
fn markdown_markup(markdown: &str) -> Vec<String> {
    assert!(!markdown.lines().any(|line| line.trim_start().starts_with('/')), "quick action in {markdown}");
    let (arena, mut options) = (comrak::Arena::new(), comrak::Options::default());
    let on = &mut options.extension;
    [on.autolink, on.table, on.strikethrough, on.math_dollars] = [true; 4];
    let kind = |node: comrak::Node| match &node.data.borrow().value {
        NodeValue::Text(text) => text.contains(|c| "@#/<>[]*`$&".contains(c)).then(|| text.to_string()),
        NodeValue::Code(_) => None,
        other => Some(other.xml_node_name().into()),
    };
    comrak::parse_document(&arena, markdown, &options).descendants().filter_map(kind).collect()
}

/// Every element with its attributes, and the data that the script gets.
fn read_html(html: &str) -> (Vec<String>, serde_json::Value) {
    let page = scraper::Html::parse_document(html);
    assert!(page.errors.is_empty(), "{:?} in {html}", page.errors);
    let elements = || page.root_element().descendent_elements();
    let data: String =
        elements().filter(|it| it.attr("id") == Some("data")).flat_map(|it| it.text()).collect();
    let tag =
        |it: scraper::ElementRef| format!("{} {:?}", it.value().name(), Vec::from_iter(it.value().attrs()));
    (elements().map(tag).collect(), serde_json::from_str(&data).unwrap_or_default())
}

/// The name and outcome of each case, once the totals are found true.
fn read_junit(xml: &str) -> Vec<(String, String)> {
    let document = roxmltree::Document::parse(xml).unwrap_or_else(|error| panic!("{error} in {xml}"));
    let all = |name: &'static str| document.descendants().filter(move |it| it.has_tag_name(name));
    let suite = all("testsuite").next().unwrap();
    for (total, element) in
        [("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")]
    {
        assert_eq!(suite.attribute(total).unwrap(), all(element).count().to_string(), "{total}");
    }
    let outcome = |case: roxmltree::Node| {
        case.descendants()
            .skip(1)
            .filter(|it| it.is_element())
            .map(|it| it.tag_name().name())
            .collect::<Vec<_>>()
            .join(" ")
    };
    all("testcase").map(|case| (case.attribute("name").unwrap().into(), outcome(case))).collect()
}

fn text(triage: &Triage, view: View) -> String {
    triage.to_text(TextStyle::default(), view)
}

#[test]
fn a_hostile_string_makes_no_markup_that_a_plain_word_does_not() {
    let plain = filled_with("word");
    for hostile in HOSTILE {
        let triage = filled_with(hostile);
        let (html, junit) = (triage.to_html(), triage.to_junit());
        for view in VIEWS {
            let markup = |it: &Triage| markdown_markup(&it.to_markdown(view));
            assert_eq!(markup(&triage), markup(&plain), "{hostile}");
        }
        let (elements, data) = read_html(&html);
        assert_eq!(elements, read_html(&plain.to_html()).0, "{hostile}");
        assert_eq!(data["jobs"][0][3], inert(hostile));
        let cases = read_junit(&junit);
        assert_eq!(cases[..3], read_junit(&plain.to_junit())[..3]);
        assert_eq!(cases[3..], [(inert(hostile), "error".into())]);

        let short = VIEWS.iter().flat_map(|view| [text(&triage, *view), triage.to_markdown(*view)]);
        for line in short.chain([html, junit]).collect::<String>().split('\n') {
            assert!(inert(line) == line && !line.trim_start().starts_with("::"), "{line:?}");
        }
    }
}

#[test]
fn text_and_markdown_as_a_user_gets_them() {
    let triage = full();
    insta::assert_snapshot!("text", VIEWS.map(|view| text(&triage, view)).join("\n"));
    insta::assert_snapshot!("markdown", triage.to_markdown(View::Problems));
}

#[test]
fn a_long_list_keeps_its_largest_and_its_new_groups_and_counts_the_rest() {
    let mut triage = full();
    (triage.groups, triage.tests) = (vec![triage.groups[2].clone(); 1000], vec![triage.tests[0].clone(); 30]);
    for (index, group) in triage.groups.iter_mut().enumerate() {
        group.example.message = format!("error {index}.");
        group.trend = Some(if index >= 980 { Trend::New } else { Trend::Known });
    }
    for report in [text(&triage, View::Problems), triage.to_markdown(View::Problems)] {
        let in_full = |index: &usize| report.contains(&format!("│ error {index}."));
        assert_eq!(Vec::from_iter((0..1000).filter(in_full)), [0, 1, 2, 980, 981, 982]);
        assert!(report.contains("error 997.") && report.contains("979 more problems (2 new) in 979 jobs"));
    }
    assert!(text(&triage, View::Tests).contains("5 more tests"));
}

#[test]
fn junit_counts_the_groups_that_it_has_no_room_for() {
    let mut triage = full();
    triage.groups = vec![triage.groups[0].clone(); 1000];
    let xml = triage.to_junit();
    assert!(xml.len() < 600_000 && xml.contains(&format!("{} more", 1001 - read_junit(&xml).len())));
}

#[test]
fn markdown_of_long_strings_is_cut_and_says_so() {
    let markdown = filled_with(&"@é ".repeat(1000)).to_markdown(View::Problems);
    assert!(markdown.len() < 32_000 && markdown.contains("Left out for length"));
}

#[test]
fn without_a_group_junit_passes_only_if_a_job_did() {
    for (jobs, tally, outcome) in [
        (&[("good", "")][..], "✓ No failure found in 1 log (1 passed)\n", "system-out"),
        (&[], "? No logs were found\n", "skipped system-out"),
    ] {
        let triage = fleet(jobs).finish(None);
        assert_eq!(text(&triage, View::Problems), tally);
        assert_eq!(read_junit(&triage.to_junit()), [("triage".into(), outcome.into())]);
        assert!(!read_html(&triage.to_html()).0.iter().any(|it| it.starts_with("script")));
    }
}
