//! Repeats are settled without being read, and nothing among them is lost.

use logdoc::{Report, analyze};

const FRAMES: &str = "Traceback (most recent call last):\n  File \"/srv/app/train.py\", line 40, in <module>\n    main()\n  File \"/srv/app/train.py\", line 31, in main\n    step(batch)\n";
const WAITED: &str = "RuntimeError: [../third_party/gloo/gloo/transport/tcp/pair.cc:534] Connection closed by peer [10.0.0.7]:4100\n";
const ORDINAL: &str = "RuntimeError: CUDA error: invalid device ordinal\n";

/// What 3,000 ranks print, in `width` interleaved streams at a time. That fills several windows.
fn flood(width: usize, output: impl Fn(usize) -> String) -> String {
    let mut log = String::new();
    for first in (0..3000).step_by(width) {
        let outputs: Vec<_> = (first..first + width).map(|rank| (rank, output(rank))).collect();
        for index in 0..20 {
            let line = |(rank, text): &(usize, String)| {
                Some(format!("[rank{rank}]: {}\n", text.lines().nth(index)?))
            };
            log.extend(outputs.iter().filter_map(line));
        }
    }
    log
}

fn causes(report: &Report) -> Vec<&str> {
    report.incidents.iter().filter_map(|it| Some(&*it.causes.first()?.id)).collect()
}

#[test]
fn one_ranks_own_error_is_found_with_its_line_frames_and_victims() {
    for (width, culprit) in [(1, 1234), (8, 2001)] {
        let log = flood(width, |rank| [FRAMES, if rank == culprit { ORDINAL } else { WAITED }].concat());
        let incident = analyze(log.as_bytes()).incidents.remove(0);
        let line = log.lines().position(|it| it.contains("ordinal")).unwrap() as u64 + 1;
        assert_eq!((&*incident.causes[0].id, incident.line), ("device.bad-ordinal", line));
        assert_eq!(incident.location.unwrap().line, Some(31));
        assert_eq!((incident.culprit.unwrap().rank, incident.victims.len()), (culprit as u32, 1024));
    }
}

#[test]
fn a_copy_that_goes_on_to_another_exception_is_read() {
    let chained = format!(
        "\nThe above exception was the direct cause of the following exception:\n\n{FRAMES}KeyError: 'x'\n"
    );
    let log = flood(1, |rank| [FRAMES, ORDINAL, if rank == 1500 { &chained } else { "" }].concat());
    assert_eq!(causes(&analyze(log.as_bytes())), ["device.bad-ordinal"]);
}

#[test]
fn a_copy_whose_digits_mean_something_else_is_read() {
    let ended = |code| {
        format!(
            "{FRAMES}subprocess.CalledProcessError: Command 'train' returned non-zero exit status {code}.\n"
        )
    };
    let alone = analyze(ended(137).as_bytes());
    assert_ne!(causes(&alone), causes(&analyze(ended(101).as_bytes())));
    let log = flood(1, |rank| ended(if rank == 1500 { 137 } else { 101 + rank % 9 }));
    assert_eq!(causes(&analyze(log.as_bytes()))[0], causes(&alone)[0]);
}

#[test]
fn a_loss_that_is_nan_to_the_end_of_a_long_log_is_a_failure() {
    let steps = |loss: &str, count: usize| {
        (0..count).map(|step| format!("step {} loss {loss}\n", 10_000 + step)).collect::<String>()
    };
    let recovered = [steps("2.5", 9000), steps("nan", 9000), steps("2.5", 9000)].concat();
    assert_eq!(causes(&analyze(recovered.as_bytes())), [""; 0]);
    assert_eq!(causes(&analyze([recovered, steps("nan", 9000)].concat().as_bytes())), ["code.numerics"]);
}

#[test]
fn a_wrapped_traceback_is_mended_deep_in_a_long_log() {
    let steps = "step 1200 | loss 2.3104\n".repeat(15_000);
    let error = "RuntimeError: the launch of the kernel for layer twelve failed: no kernel image is available for execution on the device\n";
    let report = analyze([&steps, FRAMES, &error[..80], "\n", &error[80..], &steps].concat().as_bytes());
    assert!(causes(&report)[0].starts_with("arch."), "{:?}", causes(&report));
}

#[test]
fn a_known_error_among_thousands_of_different_ones_is_kept() {
    let name =
        |rank: usize| String::from_iter([0, 4, 8].map(|shift| char::from(b'a' + (rank >> shift & 15) as u8)));
    let log =
        flood(1, |rank| if rank == 1500 { ORDINAL.into() } else { format!("KeyError: '{}'", name(rank)) });
    assert_eq!(analyze(log.as_bytes()).incidents[0].line, 1501);
}
