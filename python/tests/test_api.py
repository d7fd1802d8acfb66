"""The installed wheel's functions, against the command that came with it."""

import dataclasses
import doctest
import gzip
import json
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import logdoc_gpu
from logdoc_gpu import analyze, check, results

ROOT = Path(__file__).resolve().parents[2]
NO_KERNEL = "RuntimeError: CUDA error: no kernel image is available for execution on the device\n"


@pytest.fixture(autouse=True)
def default_width(monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")


def command(*arguments, given=b""):
    ended = subprocess.run([logdoc_gpu.find_command(), *arguments], input=given, stdout=subprocess.PIPE)
    return ended.stdout.decode()


def as_json(value):
    """A result's public fields, or parsed JSON, without what is absent or an empty list."""
    if dataclasses.is_dataclass(value):
        value = {name: it for name, it in vars(value).items() if not name.startswith("_")}
    if isinstance(value, dict):
        return {name: as_json(it) for name, it in value.items() if it not in (None, (), [])}
    return [as_json(it) for it in value] if isinstance(value, (list, tuple)) else value


@pytest.mark.parametrize("path", sorted(ROOT.glob("corpus/*.log")), ids=lambda path: path.stem)
def test_a_report_is_the_commands(path):
    log = path.read_bytes()
    report = analyze(log)
    assert report.to_json() == command("--format=json", given=log)
    assert report.to_markdown() == command("--format=markdown", given=log)
    assert f"{report}\n" == command(given=log)
    assert as_json(report) == as_json(json.loads(report.to_json()))
    assert analyze(log.decode(errors="surrogateescape")) == report


@pytest.mark.parametrize("root", ["report", "check"])
def test_the_types_have_the_fields_of_the_schemas(root):
    schema = json.loads((ROOT / f"schema/{root}.schema.json").read_bytes())
    for name, definition in {root: schema, **schema["$defs"]}.items():
        kind = getattr(results, "Risk" if name == "warning" else name.title().replace("_", ""))
        fields = {field.name for field in dataclasses.fields(kind) if not field.name.startswith("_")}
        assert fields == set(definition["properties"]), name


def test_assumed_facts_settle_a_doubt():
    assert analyze(NO_KERNEL).incidents[0].questions[0].fact == "gpu"
    report = analyze(NO_KERNEL, assume={"gpu": "RTX 5090", "torch": "2.4.0+cu121"})
    assert repr(report).startswith("<Report failure: arch.gpu-too-new 9")
    flags = ["--assume=gpu=RTX 5090", "--assume=torch=2.4.0+cu121", "--format=json"]
    assert report.to_json() == command(*flags, given=NO_KERNEL.encode())


@pytest.mark.parametrize(
    "log",
    [
        f"\ud800 \udcff \udfff \0\n{NO_KERNEL}",
        gzip.compress(NO_KERNEL.encode()),
        NO_KERNEL.encode("utf-16"),
        bytearray(NO_KERNEL.encode()),
        memoryview(NO_KERNEL.encode()),
    ],
    ids=["surrogates", "gzip", "utf-16", "bytearray", "memoryview"],
)
def test_a_log_can_have_any_form(log):
    assert analyze(log).incidents[0].message == NO_KERNEL.strip()


def test_an_empty_log_has_no_cause():
    report = analyze("")
    assert (report.cause, repr(report)) == (None, "<Report unknown>")
    assert "empty" in report.notes[0]


def test_results_can_cross_processes():
    for result in (analyze(NO_KERNEL), check("torch==2.4.0", gpu="A100")):
        copy = pickle.loads(pickle.dumps(result))
        assert (copy, hash(copy), str(copy)) == (result, hash(result), str(result))


def test_a_check_is_the_commands(tmp_path):
    file = tmp_path / "requirements.txt"
    file.write_text("torchvision==0.19.0\n-e .\n")
    facts = {"driver": "570.86", "toolkit": "12.4", "cudnn": "9.1", "python": "3.10", "gcc": "12"}
    facts.update(os="wsl", installer="uv", distro="ubuntu")
    result = check("torch==2.4.0", requirements=file, gpu=["RTX 5090", "A100"], **facts)
    flags = [f"--{name}={value}" for name, value in facts.items()]
    arguments = ["check", "torch==2.4.0", "-r", file, "--gpu=RTX 5090", "--gpu=A100", *flags]
    assert result.to_json() == command(*arguments, "--format=json")
    assert f"{result}\n" == command(*arguments)
    assert as_json(result) == as_json(json.loads(result.to_json()))
    assert repr(result).startswith("<Check incompatible: arch.gpu-too-new")


def test_only_a_compatible_check_is_true():
    checks = [check("torch==2.4.0", gpu=gpu) for gpu in ("A100", "RTX 5090", "Voodoo")]
    assert [(it.verdict, bool(it)) for it in checks] == [
        ("compatible", True),
        ("incompatible", False),
        ("unknown", False),
    ]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: analyze(Path("crash.log")), TypeError, "read_bytes"),
        (lambda: analyze(7), TypeError, "not int"),
        (lambda: analyze("", assume=["gpu=A100"]), TypeError, "must be a mapping"),
        (lambda: analyze("", assume={"python": 3.10}), TypeError, "python must be a str"),
        (lambda: analyze("", assume={"torhc": "2.4"}), ValueError, "nearest: torch"),
        (lambda: check(), ValueError, "nothing to check"),
        (lambda: check(["torch"]), TypeError, "each spec must be a str"),
        (lambda: check("torch=="), ValueError, "torch=="),
        (lambda: check(gpu=4090), TypeError, "gpu must be a str"),
        (lambda: check(driver="new"), ValueError, "not a valid driver"),
        (lambda: check(distro="plan9"), ValueError, "not a valid distro"),
        (lambda: check(requirements=ROOT / "absent.txt"), FileNotFoundError, "absent.txt"),
        (lambda: check(requirements="/dev/null"), ValueError, "no requirement"),
    ],
)
def test_wrong_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "releases"),
    [
        (lambda: analyze(NO_KERNEL), True),
        (lambda: check("torch==2.4.0", gpu="RTX 5090"), True),
        (lambda: sorted(range(10_000)), False),
    ],
    ids=["analyze", "check", "control"],
)
def test_other_threads_run_meanwhile(call, releases):
    """With no forced switches, a waiting thread runs only if the call gives up the GIL."""
    call()
    gate, ran = threading.Lock(), []
    gate.acquire()
    other = threading.Thread(target=lambda: ran.append(gate.acquire()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        gate.release()
        seen = any(call() is not None and ran for _ in range(2000))
    finally:
        sys.setswitchinterval(interval)
        other.join()
    assert seen == releases


def test_the_module_runs_the_command():
    arguments = [sys.executable, "-m", "logdoc_gpu", "--fail-on=failure"]
    ended = subprocess.run(arguments, input=NO_KERNEL.encode(), stdout=subprocess.PIPE)
    assert (ended.returncode, ended.stdout.decode()) == (1, f"{analyze(NO_KERNEL)}\n")
    assert command("--version") == f"logdoc {logdoc_gpu.__version__}\n"


def test_the_examples_run(monkeypatch):
    monkeypatch.chdir(ROOT)
    page = doctest.testfile("docs/python.md", module_relative=False, encoding="utf-8")
    for outcome in (page, doctest.testmod(logdoc_gpu)):
        assert outcome.attempted
        assert not outcome.failed
