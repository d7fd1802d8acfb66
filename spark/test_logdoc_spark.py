"""The job in Spark's local mode, against `logdoc triage` on one machine."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import logdoc_gpu
import pytest
from pyspark import SparkConf, SparkContext

import logdoc_spark

ROOT = Path(__file__).resolve().parent.parent
LOGDOC = logdoc_gpu.find_command()
SETTINGS = {
    "spark.master": "local[2,2]",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}
RULE = """format = 1
[[signature]]
id = "site.scratch-purged"
match = 'lease \\d+ expired, contents purged'
role = "error"
suggests = { "data.file-missing" = 3 }
note = "the lease ran out"
source = "this test"
examples = ["stage-in: lease 4411 expired, contents purged"]
"""


@pytest.fixture(scope="module", autouse=True)
def spark() -> Iterator[None]:
    with SparkContext(conf=SparkConf().setAppName("test").setAll(list(SETTINGS.items()))) as context:
        context.setLogLevel("OFF")
        yield


@pytest.fixture(autouse=True)
def logs(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    for name, source in {
        "logs/job-1/rank0.log": "gloo-silent-rank",
        "logs/job-1/rank1.log": "torchrun-set-device-error",
        "logs/job-2/out.log": "saxpy-code-209",
        "logs/job-2/out.txt": "ctest-failures",
        "logs/job-3/out.log": "cupy-second-device",
        "passed/clean.log": "torchrun-nccl-info-run",
        "passed/noisy.log": "cupy-second-device",
    }.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / f"corpus/{source}.log", name)


def alone(*arguments: str) -> tuple[int, bytes]:
    ended = subprocess.run([LOGDOC, "triage", *arguments], stdout=subprocess.PIPE)
    return ended.returncode, ended.stdout


def on_spark(*arguments: str, logdoc: Path | None = None) -> int:
    """A `logdoc` that is given stands in for the driver's, and is shipped."""
    with mock.patch.object(logdoc_gpu, "find_command", return_value=logdoc or LOGDOC):
        return logdoc_spark.main(["--work=work", "--parts=3", *["--ship"] * bool(logdoc), *arguments])


def submit(*arguments: str, **environment: str) -> subprocess.CompletedProcess[str]:
    settings = [f"--conf={key}={value}" for key, value in SETTINGS.items()]
    command = ["spark-submit", *settings, logdoc_spark.__file__, "--work=work", *arguments]
    # Executors get the job from Spark, as on a cluster, and not from the module path.
    environment = os.environ | {"PYTHONPATH": ""} | environment
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True)


def wrapped(in_a_task: str) -> Path:
    """A logdoc that first runs some shell code when it is given a shard."""
    wrapper = Path("wrapper").absolute()
    wrapper.write_text(f'#!/bin/bash\nif [[ $* == *--shard* ]]; then {in_a_task}; fi\nexec "{LOGDOC}" "$@"\n')
    wrapper.chmod(0o755)
    return wrapper


def test_spark_submit_gives_the_report_and_status_of_one_machine() -> None:
    # Root can read a file whatever its mode, but nobody can read this.
    Path("logs/unreadable.log").symlink_to("nowhere")
    arguments = [str(ROOT / "corpus"), "logs", "--passing=passed", "--format=json", "--fail-on=failure"]
    status = submit("--parts=5", "--output=report.json", *arguments).returncode
    assert (status, Path("report.json").read_bytes()) == alone(*arguments)
    report = json.loads(Path("report.json").read_bytes())
    assert (status, [it["path"] for it in report["unreadable"]]) == (1, ["logs/unreadable.log"])
    assert report["groups"]
    assert report["noise"]
    assert not any(Path("work").iterdir())


def test_executors_without_the_wheel_need_it_shipped() -> None:
    Path("hiding").mkdir()
    Path("hiding/logdoc_gpu.py").write_text("raise ImportError('not installed')")
    Path("python").write_text(f'#!/bin/sh\nPYTHONPATH={Path.cwd()}/hiding exec "{sys.executable}" "$@"\n')
    Path("python").chmod(0o755)
    pythons = {"PYSPARK_DRIVER_PYTHON": sys.executable, "PYSPARK_PYTHON": str(Path("python").absolute())}
    refused = submit("logs", **pythons)
    assert refused.returncode == 2
    assert "(not installed); install it on the executors, or use --ship" in refused.stdout
    assert submit("logs", "--ship", "--format=json", "--output=report.json", **pythons).returncode == 0
    assert Path("report.json").read_bytes() == alone("logs", "--format=json")[1]


def test_an_executor_with_another_release_is_refused(capfd: pytest.CaptureFixture[str]) -> None:
    with mock.patch.object(logdoc_spark, "release_of", return_value="logdoc 0.0.1"):
        assert on_spark("logs") == 2
    assert "and the driver 'logdoc 0.0.1'; use --ship" in capfd.readouterr().err


@pytest.mark.parametrize(
    "options",
    [
        "--format=json --job-per-folder --exclude=*.txt",
        r"--format=jsonl --job=job-\d+ --include=*.log",
        "--format=json --rules=rules",
        "--format=json --include=nothing",
        "--format=json --baseline=logs/[old].json --fail-on=new",
    ],
)
def test_options_mean_the_same(options: str, capfdbinary: pytest.CaptureFixture[bytes]) -> None:
    Path("rules").mkdir()
    Path("rules/site.toml").write_text(RULE)
    Path("logs/site.log").write_text("stage-in: lease 4411 expired, contents purged\n")
    alone("logs/job-2", "--format=json", "--output=logs/[old].json")
    status = on_spark("logs", *options.split())
    assert (status, capfdbinary.readouterr().out) == alone("logs", *options.split())
    assert status == ("--fail-on" in options)


def test_a_failed_attempt_leaves_no_trace(capfdbinary: pytest.CaptureFixture[bytes]) -> None:
    once = f'if mkdir "tried-${{3//\\//-}}"; then "{LOGDOC}" "$@" passed; kill -9 $$; fi'
    assert on_spark("logs", "--format=json", logdoc=wrapped(once)) == 0
    assert len(list(Path().glob("tried-*"))) == 3
    assert capfdbinary.readouterr().out == alone("logs", "--format=json")[1]


def test_what_a_killed_run_left_among_the_logs_is_not_reported(monkeypatch: pytest.MonkeyPatch) -> None:
    arguments = ["logs", "--format=json", "--output=logs/report.json"]
    monkeypatch.setattr(shutil, "rmtree", lambda *_, **__: None)
    assert on_spark(*arguments, "--work=logs/work") == 0
    assert any(Path("logs/work").iterdir())
    Path("logs/job-3/out.log").unlink()
    assert on_spark(*arguments, "--work=logs/work") == 0
    report = Path("logs/report.json").read_bytes()
    assert alone(*arguments)[0] == 0
    assert report == Path("logs/report.json").read_bytes()
    assert json.loads(report)["logs"] == 4


@pytest.mark.parametrize(
    ("in_a_task", "option", "message"),
    [
        ("echo disk full >&2; exit 2", "--parts=1", "a task failed: logdoc exited with 2. disk full"),
        ("kill -9 $$", "--parts=1", "a task failed: logdoc was killed by signal 9"),
        ("mv logs unmounted; exit 2", "--parts=1", "/logs, which must be on a shared file system"),
        ("exit 9", "--baseline=absent.json", "cannot read the baseline absent.json"),
        ("exit 9", "--job=(", "--job"),
        ("exit 9", "--output=absent/report.json", "there is no folder absent"),
    ],
)
def test_a_failure_is_one_line_and_no_report(
    in_a_task: str, option: str, message: str, capfd: pytest.CaptureFixture[str]
) -> None:
    assert on_spark("logs", option, logdoc=wrapped(in_a_task)) == 2
    printed = capfd.readouterr()
    assert printed.out == ""
    assert message in printed.err
    assert printed.err.count("\n") == 1
