//! `logdoc triage`, as someone on call runs it.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const NO_YAML: &str = "ModuleNotFoundError: No module named 'yaml'\n";
const NO_CV2: &str = "ModuleNotFoundError: No module named 'cv2'\n";
const ORDINAL: &str = "RuntimeError: CUDA error: invalid device ordinal\n";
const ECC: &str = "RuntimeError: CUDA error: uncorrectable ECC error encountered\n";
const HEALTHY: &str = "Python 3.11.2\nstep 100 loss 2.5\n";

fn folder<N: AsRef<Path>, T: AsRef<[u8]>>(files: impl IntoIterator<Item = (N, T)>) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

fn command(root: &TempDir, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_logdoc"));
    command.arg("triage").args(arguments.split(' ')).current_dir(root);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn run(root: &TempDir, arguments: &str) -> Output {
    command(root, arguments).output().unwrap()
}

fn triage(root: &TempDir, arguments: &str) -> Value {
    let output = run(root, &format!("--format json {arguments}"));
    assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()), (Some(0), ""));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|it| it[key].clone()).collect()
}

#[test]
fn one_failure_is_one_group_and_two_missing_modules_are_two() {
    let stamped = format!("2026-03-02T14:42:21.0422330Z [rank3]: {NO_YAML}");
    let root = folder([
        ("l/a", NO_YAML),
        ("l/b", &stamped),
        ("l/c", NO_CV2),
        ("l/d", "ERROR: bent widget\n"),
        ("l/e", HEALTHY),
    ]);
    let report = triage(&root, "l absent");
    let mut groups = each(&report["groups"], "paths").as_array().unwrap().clone();
    groups[1..].sort_by_key(Value::to_string);
    assert_eq!(json!(groups), json!([["l/a", "l/b"], ["l/c"], ["l/d"]]));
    assert_eq!(
        (&report["logs"], &report["passed"], &report["unreadable"][0]["path"]),
        (&json!(6), &json!(1), &json!("absent"))
    );
    assert_eq!(report["groups"][0]["first_time"], "2026-03-02 14:42:21");
    let lines = run(&root, "l absent --format jsonl").stdout;
    let lines: Value =
        serde_json::Deserializer::from_slice(&lines).into_iter::<Value>().map(Result::unwrap).collect();
    assert_eq!(each(&lines, "verdict"), json!([null, "failure", "failure", "failure", "failure", "healthy"]));
    assert!(lines[0]["error"].is_string());
}

#[test]
fn one_error_with_two_causes_is_two_groups() {
    let log = |gpu| {
        format!(
            "GPU 0: {gpu} (UUID: GPU-01)\ntorch==2.4.0+cu121\nRuntimeError: CUDA error: no kernel image is available for execution on the device\n"
        )
    };
    let report = triage(&folder([("a", log("NVIDIA B200")), ("b", log("Tesla K80"))]), "a b");
    assert_eq!(each(&report["groups"], "cause"), json!(["arch.gpu-too-new", "arch.gpu-too-old"]));
}

#[test]
fn globs_and_a_list_choose_the_files() {
    let root = folder([
        ("l/a.log", NO_YAML),
        ("l/b.txt", NO_YAML),
        ("l/wandb/c.log", NO_YAML),
        ("l/.git/d.log", NO_YAML),
    ]);
    assert_eq!(triage(&root, "l --include *.log --exclude wandb")["groups"][0]["paths"], json!(["l/a.log"]));
    let mut child = command(&root, "- --format json").spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"l/b.txt\r\nl/wandb\n").unwrap();
    let report: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(report["groups"][0]["paths"], json!(["l/b.txt", "l/wandb/c.log"]));
}

#[test]
fn a_downloaded_run_counts_each_job_once() {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in [("0_gpu.txt", ORDINAL), ("gpu/3_Train.txt", ORDINAL), ("1_lint.txt", HEALTHY)] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    let report = triage(&folder([("run.zip", archive.finish().unwrap().into_inner())]), "run.zip");
    assert_eq!((&report["logs"], &report["groups"][0]["paths"]), (&json!(2), &json!(["run.zip/0_gpu.txt"])));

    let root = folder([("l/1_train.txt", HEALTHY), ("l/train/stderr.txt", ORDINAL)]);
    assert_eq!(triage(&root, "l")["groups"][0]["paths"], json!(["l/train/stderr.txt"]));
}

#[test]
fn a_jobs_files_name_the_rank_and_host_that_failed_first() {
    let log = |host, second, error| format!("hostname: {host}\n2026-03-02T14:42:{second}Z {error}");
    let root = folder([
        ("l/job-7/rank0.err", log("n1", 50, ECC)),
        ("l/job-7/rank1.err", log("n2", 10, ECC)),
        ("l/job-7/rank2.err", format!("hostname: n3\n{HEALTHY}")),
    ]);
    for option in ["--job-per-folder", r"--job job-\d+"] {
        let report = triage(&root, &format!("l {option}"));
        let example = &report["groups"][0]["example"];
        assert_eq!(
            json!([report["logs"], example["path"], example["rank"], example["host"]]),
            json!([1, "l/job-7", 1, "n2"])
        );
    }
}

#[test]
fn an_error_that_passing_jobs_print_is_noise() {
    let root = folder([
        ("ok/a", NO_CV2.into()),
        ("bad/a", format!("$ python probe.py\n{NO_CV2}$ python train.py\n{ORDINAL}")),
    ]);
    assert_eq!(triage(&root, "bad")["groups"][0]["cause"], "package.not-installed");
    let report = triage(&root, "bad --passing ok");
    assert_eq!(
        (each(&report["groups"], "cause"), each(&report["noise"], "others")),
        (json!(["device.bad-ordinal"]), json!([1]))
    );
}

/// 120 jobs on six hosts and two drivers. `error` says how each ends.
fn fleet(error: impl Fn(usize, usize, bool) -> Option<&'static str>) -> TempDir {
    folder((0..120).map(|job| {
        let (host, is_upgraded) = (job % 6, job / 6 % 4 == 0);
        let driver = if is_upgraded { "550.54.14" } else { "535.104.05" };
        let error =
            error(job, host, is_upgraded).or([Some(NO_YAML), Some(NO_CV2)].get(job % 11).copied().flatten());
        let head = format!("Running on node gpu-{host}\nNVIDIA-SMI {driver} Driver Version: {driver}\n");
        (format!("{}/{job}.log", if error.is_some() { "bad" } else { "ok" }), head + error.unwrap_or(HEALTHY))
    }))
}

#[test]
fn a_bad_node_and_a_bad_driver_are_each_named_and_nothing_else_is() {
    let root = fleet(|_, host, is_upgraded| (host == 4).then_some(ECC).or(is_upgraded.then_some(ORDINAL)));
    for arguments in ["bad", "bad --passing ok"] {
        let common = each(&triage(&root, arguments)["groups"], "common");
        let values: Value = common.as_array().unwrap().iter().map(|it| each(it, "value")).collect();
        assert_eq!(values, json!([["550.54.14"], ["gpu-4"], [], []]), "{arguments}");
    }
    assert_eq!(triage(&fleet(|_, _, _| None), "bad --passing ok")["suspects"], json!([]));
}

#[test]
fn a_node_that_fails_jobs_in_many_ways_is_a_suspect() {
    let root = fleet(|job, host, _| (host == 2).then_some([ECC, ORDINAL, NO_YAML, NO_CV2][job / 6 % 4]));
    for arguments in ["bad", "bad --passing ok"] {
        assert_eq!(each(&triage(&root, arguments)["suspects"], "value"), json!(["gpu-2"]), "{arguments}");
    }
}

#[test]
fn a_baseline_marks_groups_and_fails_the_run_on_new_ones_alone() {
    let root = folder([("a", NO_YAML), ("b", NO_YAML), ("c", NO_CV2), ("d", ORDINAL)]);
    assert!(run(&root, "a c --format json --output old.json").status.success());
    let report = triage(&root, "a b d --baseline old.json");
    assert_eq!(
        (each(&report["groups"], "trend"), each(&report["groups"], "new")),
        (json!(["grown", "new"]), json!([false, true]))
    );
    assert_eq!(each(&report["gone"], "message"), json!([NO_CV2.trim()]));
    let status =
        |paths| run(&root, &format!("{paths} --baseline old.json --fail-on new")).status.code().unwrap();
    assert_eq!([status("a b c"), status("a d")], [0, 1]);
}

#[test]
fn shards_merge_into_the_same_report() {
    let root = fleet(|_, host, _| (host == 4).then_some(ECC));
    for shard in 1..=3 {
        assert!(
            triage(&root, &format!("bad --passing ok --shard {shard}/3 --store s{shard}"))["logs"].as_u64()
                < Some(60)
        );
    }
    assert_eq!(triage(&root, "--merge s3 s1 s2"), triage(&root, "bad --passing ok --threads 1"));
}

#[test]
fn a_run_that_is_killed_resumes_to_the_same_report() {
    let root = folder((0..1500).map(|job| (format!("l/{job}"), [NO_YAML, ORDINAL, HEALTHY][job % 3])));
    let mut child = command(&root, "l --store kept --threads 1").stdout(Stdio::null()).spawn().unwrap();
    let has_batch = || {
        fs::read_dir(root.path().join("kept")).is_ok_and(|mut it| {
            it.any(|file| file.unwrap().path().extension().is_some_and(|it| it == "jsonl"))
        })
    };
    while !has_batch() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    fs::write(root.path().join("l/0"), NO_CV2).unwrap();
    assert_eq!(triage(&root, "l --store kept"), triage(&root, "l"));
}

#[test]
fn a_stored_result_is_used_and_a_later_format_is_refused() {
    let root = folder([("a", NO_YAML)]);
    triage(&root, "a --store kept");
    let batch = fs::read_dir(root.path().join("kept")).unwrap().next().unwrap().unwrap().path();
    let stored = fs::read_to_string(&batch).unwrap();
    fs::write(&batch, stored.replace("yaml", "stored")).unwrap();
    assert!(
        triage(&root, "a --store kept")["groups"][0]["example"]["message"]
            .as_str()
            .unwrap()
            .contains("'stored'")
    );
    fs::write(&batch, stored.replace(r#"{"format":1}"#, r#"{"format":2}"#)).unwrap();
    assert!(String::from_utf8_lossy(&run(&root, "a --store kept").stderr).contains("format 2"));
}

#[test]
fn what_the_first_release_stored_still_opens() {
    let root = folder([
        ("kept/1.triage.jsonl", include_str!("stored/store-1.jsonl")),
        ("old.json", include_str!("stored/baseline-1.json")),
        ("a", NO_YAML),
    ]);
    for arguments in ["--baseline old.json --merge kept", "--baseline old.json a"] {
        assert_eq!(each(&triage(&root, arguments)["groups"], "trend"), json!(["known"]), "{arguments}");
    }
}

#[test]
fn wrong_usage_says_why() {
    let root = folder([("a", NO_YAML)]);
    for (arguments, message) in [
        ("a --baseline a", "not the output of"),
        ("a --fail-on new", "--baseline"),
        ("a --include a[", "--include"),
        ("a --job (", "unclosed group"),
        ("a --shard 0/2", "K from 1 to N"),
        ("--merge .", "no stored results"),
        ("a --output a", "would overwrite"),
    ] {
        let output = run(&root, arguments);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && said.contains(message), "{arguments}: {said}");
    }
}

#[test]
fn a_secret_in_a_path_is_masked() {
    let output = run(
        &folder([("l/a&password=x7Kq92mZp4", NO_YAML), ("l/a&password=y8Lr03nAq5", NO_YAML)]),
        "l --format json",
    );
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(
        report.contains(r#""count": 2"#) && !report.contains("x7Kq92") && !report.contains("y8Lr03"),
        "{report}"
    );
}
