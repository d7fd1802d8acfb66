//! `--tee` and `--output`: safe to put behind a job.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

const ERROR: &[u8] = b"\x1b[31m\xffRuntimeError: CUDA error: invalid device ordinal";

fn logdoc(arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_logdoc"));
    command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// Returns once the bytes have come through, with the input still open.
fn send_error(child: &mut Child) {
    child.stdin.as_mut().unwrap().write_all(ERROR).unwrap();
    let mut echoed = vec![0; ERROR.len()];
    child.stdout.as_mut().unwrap().read_exact(&mut echoed).unwrap();
    assert_eq!(echoed, ERROR);
}

#[test]
fn bytes_pass_at_once_and_the_report_follows_on_a_line_of_its_own() {
    let mut child = logdoc(&["--tee", "--fail-on", "failure"]);
    send_error(&mut child);
    let output = child.wait_with_output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(report.starts_with('\n') && report.contains("device.bad-ordinal"), "{report}");
    assert_eq!(output.status.code(), Some(1));
}

#[cfg(unix)]
#[test]
fn ctrl_c_gives_the_report_though_the_input_never_ends() {
    let mut child = logdoc(&["--tee"]);
    send_error(&mut child);
    let _still_open = child.stdin.take();
    assert!(
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success()
    );
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.success() && String::from_utf8_lossy(&output.stdout).contains("device.bad-ordinal")
    );
}

#[test]
fn the_job_can_write_on_after_the_reader_has_gone() {
    let report = tempfile::NamedTempFile::new().unwrap();
    let mut child = logdoc(&["--tee", "--format", "json", "--output", report.path().to_str().unwrap()]);
    drop(child.stdout.take());
    let log = [b"step 1\n".repeat(100_000), ERROR.to_vec()].concat();
    child.stdin.take().unwrap().write_all(&log).unwrap();
    assert!(child.wait().unwrap().success());
    let report: serde_json::Value = serde_json::from_reader(report).unwrap();
    assert_eq!(report["incidents"][0]["line"], 100_001);
}

#[test]
fn what_cannot_be_unpacked_still_passes_whole() {
    let mut input = tempfile::NamedTempFile::new().unwrap();
    let bytes = [b"\x1f\x8b\x08\0".to_vec(), vec![0xff; 400_000]].concat();
    input.write_all(&bytes).unwrap();
    let output = logdoc(&["--tee", input.path().to_str().unwrap()]).wait_with_output().unwrap();
    assert!(output.stdout.starts_with(&bytes));
}

#[test]
fn an_output_that_cannot_be_written_or_is_the_log_is_refused_first() {
    let log = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&log, ERROR).unwrap();
    let path = log.path().to_str().unwrap();
    for (output, message) in
        [("absent/report.txt", "cannot write absent"), (path, "would overwrite an input")]
    {
        let outcome = logdoc(&["--tee", "--output", output, path]).wait_with_output().unwrap();
        assert_eq!((outcome.status.code(), outcome.stdout.len()), (Some(2), 0));
        assert!(String::from_utf8_lossy(&outcome.stderr).contains(message));
    }
    assert_eq!(std::fs::read(&log).unwrap(), ERROR);
}
