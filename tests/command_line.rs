//! The binary: its exit statuses, its streams, and what it says about bad input.

use std::io::Write;
use std::process::{Command, Stdio};

const CRASH: &str = "corpus/extension-wrong-architecture.log";
const HEALTHY: &str = "corpus/pip-list-nvcc-smi.log";

struct Outcome {
    status: i32,
    out: String,
    err: String,
}

fn logdoc(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_logdoc"));
    command
        .args(arguments)
        .env_remove("COLUMNS")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

fn finish(command: &mut Command, input: &[u8]) -> Outcome {
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

fn run(arguments: &[&str], input: &[u8]) -> Outcome {
    finish(&mut logdoc(arguments), input)
}

fn json(outcome: &Outcome) -> serde_json::Value {
    serde_json::from_str(&outcome.out).unwrap()
}

#[test]
fn a_file_and_standard_input_give_the_same_plain_report() {
    let (piped, named) = (run(&[], &std::fs::read(CRASH).unwrap()), run(&[CRASH], b""));
    assert_eq!((piped.status, piped.err.as_str(), &piped.out), (0, "", &named.out));
    assert!(
        piped.out.lines().next().unwrap().contains("arch.not-compiled-in") && !piped.out.contains('\x1b')
    );
}

#[test]
fn fail_on_sets_the_status() {
    let conflict = b"Driver Version: 470.82.01\ntorch==2.4.0+cu121";
    let status = |threshold, file, input: &[u8]| run(&["--fail-on", threshold, file], input).status;
    assert_eq!(
        [status("failure", CRASH, b""), status("warning", CRASH, b""), status("warning", HEALTHY, b"")],
        [1, 1, 0]
    );
    assert_eq!([status("failure", "-", conflict), status("warning", "-", conflict)], [0, 1]);
}

#[test]
fn input_that_is_no_log_is_named_for_what_it_is() {
    let noise: Vec<_> = (0..9000_u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    for (input, message) in [
        (&b""[..], "is empty"),
        (&noise, "is binary data"),
        (b"\x1f\x8b\x08\0", "is a truncated gzip file"),
        (b"hello", "No error, GPU or version"),
    ] {
        let outcome = run(&[], input);
        assert!(outcome.status == 0 && outcome.out.contains(message), "{}", outcome.out);
        assert_eq!(json(&run(&["--format", "json"], input))["verdict"], "unknown");
    }
}

#[test]
fn wrong_usage_and_unreadable_input_exit_with_2_and_say_why() {
    let cases: [(&[&str], &str); 8] = [
        (&["absent.log"], "cannot read absent.log: "),
        (&["corpus"], "cannot read corpus: it is a directory"),
        (&["--assume", "gpu"], "is not KEY=VALUE"),
        (&["--assume", "drivr=535"], "nearest: driver"),
        (&["--assume", "gpu=RTX 4099"], "nearest: GeForce RTX 4090"),
        (&["check", "--driver", "12.2"], "`12.2` is not a valid driver"),
        (&["check", "torch=>2"], "is not a requirement"),
        (&["explain", "zzz"], "is no cause"),
    ];
    for (arguments, message) in cases {
        let outcome = run(arguments, b"");
        assert!(
            outcome.status == 2 && outcome.out.is_empty() && outcome.err.contains(message),
            "{arguments:?}: {}",
            outcome.err
        );
    }
}

#[test]
fn an_assumption_overrules_the_log() {
    let report = json(&run(&["--format", "json", "--assume", "gpu=GTX 1080", CRASH], b""));
    assert_eq!(report["incidents"][0]["causes"][0]["id"], "arch.gpu-too-old");
}

#[test]
fn several_files_describe_one_machine() {
    let smi = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&smi, "GPU 0: NVIDIA B200 (UUID: GPU-01)\ntorch==2.4.0+cu121\n").unwrap();
    let name = smi.path().to_str().unwrap();
    let report = json(&run(
        &["--format", "json", "-", name],
        b"RuntimeError: CUDA error: no kernel image is available for execution on the device",
    ));
    let cause = &report["incidents"][0]["causes"][0];
    assert_eq!((&cause["id"], &cause["evidence"][1]["file"]), (&"arch.gpu-too-new".into(), &name.into()));
}

#[test]
fn a_check_exits_with_1_only_for_a_conflict() {
    let status = |gpu| run(&["check", "--gpu", gpu, "-r", "-"], b"torch==2.4.0\nrequests==2.31.0\n").status;
    assert_eq!(["A100", "RTX 5090", "RTX 9090"].map(status), [0, 1, 0]);
}

#[test]
fn a_requirement_that_is_skipped_shows_no_password() {
    let file = b"torch==2.4.0\n--extra-index-url https://me:x7Kq92mZp4@pkgs.example/simple\ngit+https://me:x7Kq92mZp4@git.example/a\n";
    let out = run(&["check", "--gpu", "A100", "-r", "-"], file).out;
    assert!(out.contains("was not checked") && !out.contains("x7Kq92mZp4"), "{out}");
}

#[test]
fn redact_writes_the_log_and_says_what_it_replaced() {
    let outcome = run(&["redact"], b"mkoch@gpu17:~$ pip list\nnvidia-curand 10.4.0.35\n");
    assert_eq!(
        (outcome.status, &*outcome.out),
        (0, "anonuser1@anonhost1:~$ pip list\nnvidia-curand 10.4.0.35\n")
    );
    assert!(outcome.err.contains("user names 1, hosts 1, addresses 0"), "{}", outcome.err);
}

#[test]
fn the_width_comes_from_columns() {
    let out = finish(logdoc(&[CRASH]).env("COLUMNS", "112"), b"").out;
    assert_eq!(out.lines().next().unwrap().chars().count(), 112);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let mut child = logdoc(&[]).spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(b"KeyError: 1").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

/// util-linux's `script` gives the command a terminal, and ends its input at once.
#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_colour_and_a_hint() {
    let on_terminal = |arguments: &str, no_color: &str| {
        let mut script = Command::new("script");
        script.args(["-qec", &format!("'{}' {arguments}", env!("CARGO_BIN_EXE_logdoc")), "/dev/null"]);
        script
            .env("TERM", "xterm")
            .env("NO_COLOR", no_color)
            .env_remove("CLICOLOR")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        finish(&mut script, b"\x04").out
    };
    assert!(on_terminal(CRASH, "").contains("\x1b["));
    assert!(!on_terminal(CRASH, "1").contains('\x1b'));
    assert!(on_terminal("", "1").contains("Paste the failing command's whole output"));
}

/// The rule that the guide builds, as a folder.
fn guides_rules(change: impl Fn(&str) -> String) -> tempfile::TempDir {
    let guide = std::fs::read_to_string("docs/rules.md").unwrap();
    let file = guide.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("storage.toml"), change(file)).unwrap();
    folder
}

#[test]
fn the_guides_rule_passes_and_explains_its_log() {
    let folder = guides_rules(str::to_string);
    let path = folder.path().to_str().unwrap();
    let tested = run(&["test-rules", path], b"");
    assert_eq!((tested.status, tested.out.as_str()), (0, "signatures: 1, cases: 1, failures: 0\n"));
    let log = b"stage-in: lease 9 on /scratch/a expired, contents purged";
    assert!(run(&["--rules", path], log).out.contains("stage-in --renew /scratch/a"));
    assert!(!run(&[], log).out.contains("data.file-missing"));
}

#[test]
fn a_faulty_rule_is_named_by_file_and_line() {
    for (from, to, status, fault) in [
        (
            "\"data.file-missing\" = 3",
            "\"data.gone\" = 3",
            2,
            "storage.toml:3: no cause has the id `data.gone`",
        ),
        ("role = \"error\"", "role = \"bad\"", 2, "storage.toml:6: `bad` is not one of"),
        ("format = 1", "format = 2", 2, "storage.toml:1: format 2"),
        ("lease \\d+ on", "(?:a{900}){900} on", 2, "storage.toml:3: `match` repeats too much"),
        (
            "lease \\d+ on",
            "lease [a-z]+ on",
            1,
            "storage.toml:3: `site.scratch-purged` does not match its example",
        ),
        (
            "--renew /scratch/run7",
            "--renew /elsewhere",
            1,
            "storage.toml:15: \"a purged folder is staged again\": the advice lacks",
        ),
    ] {
        let folder = guides_rules(|file| file.replace(from, to));
        let tested = run(&["test-rules", folder.path().to_str().unwrap()], b"");
        assert_eq!(tested.status, status, "{to}");
        assert!((tested.out.clone() + &tested.err).contains(fault), "{}{}", tested.out, tested.err);
    }
}

#[test]
fn a_sites_row_replaces_the_built_in_one_with_its_id() {
    let silenced = "format = 1\n[[signature]]\nid = 'torch.no-gpus'\nmatch = 'No CUDA GPUs are available'\nrole = 'harmless'\n\
                    note = 'Our probe prints this.'\nsource = 'ours'\nexamples = ['No CUDA GPUs are available']\n";
    let folder = guides_rules(|_| silenced.into());
    let status = |rules: &[&str]| {
        run(&[&["--fail-on", "failure"], rules].concat(), b"No CUDA GPUs are available").status
    };
    assert_eq!((status(&[]), status(&["--rules", folder.path().to_str().unwrap()])), (1, 0));
}
