//! The diagnosis does not depend on the channel that a log came through.

use logdoc::report::Verdict;
use logdoc::{Report, analyze};
use proptest::prelude::*;

type Channel = fn(&str) -> String;

fn each_line(log: &str, rewrite: impl Fn(&str) -> String) -> String {
    log.lines().map(|line| rewrite(line) + "\n").collect()
}

fn prefixed(log: &str, prefix: &str) -> String {
    each_line(log, |line| format!("{prefix}{line}"))
}

/// Each keeps the log's lines where they were.
const LINE_BY_LINE: [Channel; 13] = [
    |log| prefixed(log, "2026-03-02T14:42:21.0422330Z "),
    |log| prefixed(log, "2026-03-02T14:42:21.042233Z 01E "),
    |log| prefixed(log, "2026-03-02T14:42:21.042233001Z stderr F "),
    |log| prefixed(log, "[pod/job-0/main] "),
    |log| prefixed(log, "worker-1  | "),
    |log| prefixed(log, "#12 3.456 "),
    |log| prefixed(log, "Mar 02 14:42:21 node7 python[812]: "),
    |log| prefixed(log, "\x1b[36m(Worker pid=812)\x1b[0m "),
    |log| prefixed(log, "> "),
    |log| log.replace('\n', "\r\n"),
    |log| log.replace(' ', "\u{a0}"),
    |log| log.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;"),
    |log| {
        each_line(log, |line| serde_json::json!({"log": format!("{line}\n"), "stream": "stderr"}).to_string())
    },
];

const REFLOWING: [(&str, Channel); 6] = [
    ("a JSON string", |log| serde_json::json!(log).to_string()),
    ("a notebook", |log| {
        let text: Vec<_> = log.split_inclusive('\n').collect();
        format!(
            "{:#}",
            serde_json::json!({"cells": [{"outputs": [{"output_type": "stream", "text": text}]}]})
        )
    }),
    ("doubled line breaks", |log| log.replace('\n', "\n\n")),
    ("no line breaks", |log| log.replace('\n', " ")),
    ("wrapping", |log| {
        let rows =
            |line: &str| Vec::from_iter(line.chars()).chunks(80).map(String::from_iter).collect::<Vec<_>>();
        each_line(log, |line| rows(line).join("\n"))
    }),
    ("a long run around it", |log| {
        let steps = "step 1200 | loss 2.3104 | lr 3.0e-04\n".repeat(9000);
        [&steps, log, &steps].concat()
    }),
];

const LOGS: [&str; 6] = [
    "extension-wrong-architecture",
    "dataloader-worker-runtimeerror",
    "mp-spawn-processraisedexception",
    "torch-cudagetdevicecount-error-34",
    "torchrun-set-device-error",
    "triton-matmul-outofresources",
];

fn log(name: &str) -> String {
    std::fs::read_to_string(format!("corpus/{name}.log")).unwrap()
}

fn answer(log: impl AsRef<[u8]>) -> Option<(String, u64)> {
    let Report { incidents, .. } = analyze(log.as_ref());
    Some((incidents.first()?.causes.first()?.id.clone(), incidents[0].line))
}

fn cause(log: impl AsRef<[u8]>) -> String {
    answer(log).map_or("none".into(), |(cause, _)| cause)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn channels_stack_in_any_order_and_keep_the_line_number(
        name in prop::sample::select(&LOGS[..]),
        stack in prop::collection::vec(0..LINE_BY_LINE.len(), 1..4),
    ) {
        let delivered = stack.iter().fold(log(name), |text, index| LINE_BY_LINE[*index](&text));
        prop_assert!(answer(log(name)).is_some());
        prop_assert_eq!(answer(delivered), answer(log(name)));
    }
}

#[test]
fn the_cause_survives_a_change_of_layout() {
    for name in LOGS {
        for (channel, deliver) in REFLOWING {
            assert_eq!(cause(deliver(&log(name))), cause(log(name)), "{name} through {channel}");
        }
    }
}

#[test]
fn a_line_number_is_that_of_the_input_as_given() {
    let error = "RuntimeError: CUDA error: invalid device ordinal";
    let wrapped = REFLOWING[4].1(&format!("{}\n{error}\n", "Loading_the_next_shard_".repeat(9)));
    assert_eq!(answer(wrapped).unwrap().1, 4);
    assert_eq!(answer(format!("one\n{}\n", serde_json::json!(format!("a\nb\nc\n{error}\n")))).unwrap().1, 2);
}

const PLAIN_BUG: &str = "Traceback (most recent call last):\n  File \"/srv/app/train.py\", line 9, in <module>\n    run(model)\nNameError: name 'model' is not defined\n";

#[test]
fn a_runners_last_words_are_no_part_of_the_error() {
    for ending in [
        "##[error]Process completed with exit code 1.",
        "[Pipeline] }\nERROR: script returned exit code 1",
        "ERROR: Job failed: exit code 1",
        "srun: error: node7: task 0: Exited with exit code 1",
        "#8 ERROR: process \"/bin/sh -c python train.py\" did not complete successfully: exit code: 1",
        "TPU available: False, using: 0 TPU cores",
    ] {
        assert_eq!(answer(format!("{PLAIN_BUG}{ending}\n")), Some(("code.exception".into(), 4)), "{ending}");
    }
}

#[test]
fn a_log_inside_a_failed_tests_message_is_read() {
    let inner = log("torch-cudagetdevicecount-error-34");
    for start in ["Failed: ", "RuntimeError: the job printed:\n"] {
        let message = prefixed(&format!("{start}{inner}"), "E       ");
        let failure = format!("____ test_job ____\n\n>       run()\n{message}\ntest_job.py:5: Failed\n");
        assert_eq!(cause(failure), cause(&inner), "{start}");
    }
}

#[test]
fn ranks_interleaved_line_by_line_keep_their_own_tracebacks() {
    let lines = PLAIN_BUG.lines().flat_map(|line| (0..8).map(move |rank| format!("[rank{rank}]: {line}\n")));
    let report = analyze(lines.collect::<String>().as_bytes());
    assert_eq!((report.incidents.len(), report.incidents[0].line), (1, 25));
    assert_eq!(report.incidents[0].location.as_ref().unwrap().line, Some(9));
}

#[test]
fn a_windows_error_is_read_in_its_language_and_code_page() {
    for (error, encoding) in [
        ("OSError: [WinError 1455] 页面文件太小，无法完成操作。", encoding_rs::GBK),
        ("ImportError: DLL load failed: 页面文件太小，无法完成操作。", encoding_rs::GBK),
        (
            "OSError: [WinError 1455] Файл подкачки слишком мал для завершения операции.",
            encoding_rs::WINDOWS_1251,
        ),
    ] {
        let incident = analyze(&encoding.encode(error).0).incidents.remove(0);
        assert_eq!((&*incident.causes[0].id, &*incident.message), ("memory.host-exhausted", error));
    }
}

#[test]
fn a_log_that_is_cut_is_said_to_be() {
    let steps = "step 1200 | loss 2.3104 | lr 3.0e-04\n".repeat(40);
    for (text, words) in [
        (PLAIN_BUG.split_once('\n').unwrap().1, "starts inside a traceback"),
        (&PLAIN_BUG[..PLAIN_BUG.find("NameError").unwrap()], "cut off before its last line"),
        (&steps[9..], "starts in the middle of a line"),
        (&steps[..steps.len() - 15], "ends in the middle of a line"),
    ] {
        let report = analyze(text.as_bytes());
        assert!(report.notes.iter().any(|it| it.contains(words)), "{words}: {:?}", report.notes);
    }
    assert_eq!(analyze(PLAIN_BUG.as_bytes()).notes, [""; 0]);
    let versions = format!("Python 3.11.2\n{steps}");
    let verdict = |text: &str| analyze(text.as_bytes()).verdict;
    assert_eq!(
        [verdict(&versions), verdict(&versions[..versions.len() - 15])],
        [Verdict::Healthy, Verdict::Unknown]
    );
}
