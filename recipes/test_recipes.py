"""Runs the scripts of docs/recipes.md with the real logdoc, and stand-ins for the services."""

import json
import os
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

ROOT = Path(__file__).resolve().parent.parent
SUMMARY, WORKFLOW, GITLAB = map(
    yaml.safe_load, re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/recipes.md").read_text(), re.DOTALL)
)
TRANSIENT = "curl: (56) Recv failure: Connection reset by peer\n"
LASTING = (ROOT / "corpus/saxpy-code-209.log").read_text()
CANCELLED = "slurmstepd: error: *** JOB 7 ON gpu3 CANCELLED AT 2026-01-05T10:00:00 ***\n"


@pytest.fixture(autouse=True)
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("bin").mkdir()
    Path("bin/logdoc").symlink_to(os.environ["LOGDOC"])
    Path("calls").touch()
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")


def stand_in(name: str, script: str) -> None:
    Path("bin", name).write_text(f"#!/bin/bash\n{script}\n")
    Path("bin", name).chmod(0o755)


def bash(script: str, **variables: str) -> int:
    return subprocess.call(["bash", "-eo", "pipefail", "-c", script], env=os.environ | variables)


def train(log: str, status: int) -> None:
    Path("printed").write_text(log)
    stand_in("python", f"cat printed >&2; exit {status}")


def test_github_summary() -> None:
    train(LASTING, 3)
    assert [bash(step["run"]) for step in SUMMARY["steps"]] == [3, 0]
    assert "no kernel image" in Path("summary.md").read_text()


@pytest.mark.parametrize(
    ("logs", "attempt", "reruns", "is_new"),
    [
        ([TRANSIENT, TRANSIENT], 2, True, False),
        ([TRANSIENT], 3, False, False),
        ([TRANSIENT, LASTING], 1, False, True),
        ([TRANSIENT, "nothing known\n"], 1, False, False),
        ([], 1, False, False),
    ],
)
def test_github_triage(logs: list[str], attempt: int, reruns: bool, is_new: bool) -> None:
    for number, log in enumerate(logs):
        Path(f"served-{number}").write_text(log)
    jobs = [{"id": number, "conclusion": "failure"} for number in range(len(logs))]
    Path("jobs").write_text(json.dumps({"jobs": [*jobs, {"id": 99, "conclusion": "success"}]}))
    stand_in("gh", 'if [[ $1 == api ]]; then cat jobs; else echo "$*" >> calls; fi')
    stand_in("curl", 'cp "served-$(basename "${6%/logs}")" "$5"')
    Path("known.log").write_text(TRANSIENT)
    assert bash("mkdir .github; logdoc triage known.log --format json -o .github/known-failures.json") == 0
    scripts = [step["run"] for step in WORKFLOW["jobs"]["triage"]["steps"] if "run" in step]
    assert [bash(it, RUN="7", ATTEMPT=str(attempt)) for it in scripts] == [0, 0, is_new]
    assert Path("calls").read_text() == "run rerun 7 --failed\n" * reruns
    assert Path("summary.md").read_text()


@pytest.mark.parametrize(
    ("log", "status", "expected"),
    [(TRANSIENT, 1, GITLAB["train"]["retry"]["exit_codes"]), (LASTING, 75, 1), (TRANSIENT, 0, 0)],
    ids=["transient", "lasting", "passed"],
)
def test_gitlab(log: str, status: int, expected: int) -> None:
    train(log, status)
    assert bash(*GITLAB["train"]["script"]) == expected
    if status:
        assert ElementTree.parse(GITLAB["train"]["artifacts"]["reports"]["junit"]).findall(".//failure")


def epilog(**changes: str) -> str:
    """Returns what scontrol was asked."""
    stand_in("scontrol", 'echo "$*" >> calls')
    script = (ROOT / "recipes/slurm-epilog").read_text()
    script = re.sub(r"(?m)^(logs|reports)=.*", r"\1=.", re.sub(r"(?m)^export PATH=.*", "", script))
    job = {"JOB_ID": "7", "JOB_UID": str(os.getuid()), "JOB_EXIT_CODE2": "1:0", "JOB_RESTART_COUNT": "0"}
    assert bash(script, **{f"SLURM_{name}": value for name, value in (job | changes).items()}) == 0
    return Path("calls").read_text()


@pytest.mark.parametrize(
    ("changes", "call"),
    [
        ({}, "requeue 7\n"),
        ({"JOB_RESTART_COUNT": "1"}, "requeue 7\n"),
        ({"ARRAY_JOB_ID": "7", "ARRAY_TASK_ID": "0"}, "requeue 7_0\n"),
        ({"JOB_RESTART_COUNT": "2"}, ""),
        ({"JOB_EXIT_CODE2": "0:0"}, ""),
        ({"JOB_EXIT_CODE2": "0:15"}, ""),
        ({"JOB_UID": str(os.getuid() + 1)}, ""),
        ({"JOB_ID": "8"}, ""),
    ],
)
def test_slurm_requeues_a_transient_failure(changes: dict[str, str], call: str) -> None:
    Path("7.log").write_text(TRANSIENT)
    assert epilog(**changes) == call


@pytest.mark.parametrize("log", [LASTING, TRANSIENT + CANCELLED], ids=["lasting", "cancelled"])
def test_slurm_only_reports_any_other(log: str) -> None:
    Path("7.log").write_text(log)
    assert epilog() == ""
    assert json.loads(Path("7.0.json").read_text())["verdict"] == "failure"


def test_slurm_follows_no_link() -> None:
    Path("other.log").write_text(TRANSIENT)
    Path("7.log").symlink_to("other.log")
    assert epilog() == ""
    assert not Path("7.0.json").exists()
