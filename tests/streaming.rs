//! The report depends on the bytes alone: not on how they arrive, nor on where a window ends.

use std::io::{self, Read};

use logdoc::report::TextStyle;
use logdoc::{Analyzer, Report, analyze};
use proptest::prelude::*;

const STEP: &str = "step 1200 | loss 2.3104 | lr 3.0e-04 | 41000 tok/s\n";
/// What a window owns, give or take a line.
const WINDOW: usize = 256 << 10;

/// Hands over a few bytes at a time, as a slow pipe does.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.1.min(buffer.len());
        self.0.read(&mut buffer[..count])
    }
}

fn stream(log: &[u8], chunk: usize, threads: usize) -> Report {
    let mut analyzer = Analyzer::with_threads(threads);
    analyzer.read("log", Trickle(log, chunk)).unwrap();
    analyzer.finish()
}

fn crash() -> String {
    std::fs::read_to_string("corpus/torch-cudagetdevicecount-error-34.log").unwrap()
}

#[test]
fn a_crash_is_found_once_wherever_a_window_cuts_it() {
    let (crash, alone) = (crash(), analyze(crash().as_bytes()).incidents.remove(0));
    for lines in (WINDOW - crash.len() - 100) / STEP.len()..=WINDOW / STEP.len() + 2 {
        let report = analyze([STEP.repeat(lines), crash.clone(), STEP.repeat(1000)].concat().as_bytes());
        let found: Vec<_> =
            report.incidents.iter().map(|it| (it.line, &it.fingerprint, &it.causes[0].id)).collect();
        assert_eq!(
            found,
            [(alone.line + lines as u64, &alone.fingerprint, &alone.causes[0].id)],
            "after {lines} lines"
        );
    }
}

#[test]
fn chunk_size_and_threads_change_nothing() {
    let coloured = format!("\x1b[32m{STEP}\x1b[0m").repeat(9000);
    let log = [
        coloured.clone(),
        crash(),
        coloured,
        std::fs::read_to_string("corpus/pip-list-nvcc-smi.log").unwrap(),
    ]
    .concat();
    let whole = analyze(log.as_bytes());
    assert_eq!(whole.incidents.len(), 1);
    for (chunk, threads) in [(3, 1), (4099, 2), (1 << 22, 5)] {
        assert_eq!(
            stream(log.as_bytes(), chunk, threads),
            whole,
            "{chunk} bytes at a time on {threads} threads"
        );
    }
}

#[test]
fn an_error_is_found_inside_a_line_longer_than_a_window() {
    let error = " CUDA error: invalid device ordinal ";
    for before in (0..error.len() + 8).step_by(3).map(|shift| WINDOW + 4096 - shift) {
        let report = analyze(["x".repeat(before), error.into(), "y".repeat(100_000)].concat().as_bytes());
        assert_eq!(report.incidents[0].causes[0].id, "device.bad-ordinal", "after {before} bytes");
        assert!(report.incidents[0].message.len() < 500);
    }
}

#[test]
fn a_flood_of_errors_gives_a_small_report() {
    let log: String = (0..3000_u32)
        .map(|n| {
            format!(
                "$ python a.py\nKeyError: {}\n",
                (0..3).map(|at| char::from(b'a' + (n >> (4 * at) & 15) as u8)).collect::<String>()
            )
        })
        .collect();
    let report = analyze(log.as_bytes());
    assert_eq!((report.incidents[0].line, report.incidents.len()), (2, 20));
    assert!(report.notes[0].contains("first 20 incidents"));
}

#[test]
fn utf_16_reads_as_its_text() {
    let bytes: Vec<_> = format!("\u{feff}{}", crash()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(analyze(&bytes), analyze(crash().as_bytes()));
}

#[test]
fn nothing_from_a_log_acts_on_a_terminal_a_runner_or_a_shell() {
    let log = "$ docker run 'a;reboot' x\n::error::\u{9b}2J\x07\u{202e} ##[group] RuntimeError: Found no NVIDIA driver on your system\n$ docker run a$(reboot) x\nRuntimeError: Found no NVIDIA driver on your system";
    let report = analyze(log.as_bytes());
    let text = report.to_text(TextStyle::default());
    assert!(!text.contains(['\u{9b}', '\x07', '\u{202e}']) && !text.contains("##["), "{text}");
    assert!(text.lines().all(|line| !line.trim_start().starts_with("::")));
    let fixes: Vec<_> = report.incidents.iter().flat_map(|it| &it.causes[0].fixes).collect();
    assert!(
        !fixes.is_empty()
            && fixes
                .iter()
                .flat_map(|fix| fix.commands.iter().chain(&fix.verify))
                .all(|it| !it.contains("(reboot") && !it.contains(";reboot"))
    );
}

/// Pieces of real logs, cut anywhere and mixed with noise, reach far more code than noise alone.
fn mangled() -> impl Strategy<Value = Vec<u8>> {
    let logs = std::fs::read_dir("corpus")
        .unwrap()
        .map(|it| it.unwrap().path())
        .collect::<std::collections::BTreeSet<_>>();
    let corpus: Vec<u8> = logs.into_iter().flat_map(|path| std::fs::read(path).unwrap()).collect();
    let piece = (0..corpus.len(), 0..600_usize)
        .prop_map(move |(at, length)| corpus[at..corpus.len().min(at + length)].to_vec());
    let noise = prop_oneof![
        prop::collection::vec(any::<u8>(), 0..8),
        "[é“：\r\n |\\\\]{0,4}".prop_map(String::into_bytes)
    ];
    prop::collection::vec(prop_oneof![piece, noise], 0..30).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_bytes_give_the_same_report_however_they_arrive(log in mangled(), chunk in 1..50_usize) {
        let report = analyze(&log);
        let lines = log.split(|byte| *byte == b'\n').count() as u64;
        prop_assert!(report.incidents.iter().all(|it| (1..=lines).contains(&it.line)));
        prop_assert!(!report.to_text(TextStyle::default()).contains('\x1b'));
        prop_assert_eq!(stream(&log, chunk, 1), report);
    }
}
