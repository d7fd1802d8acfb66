"""Runs `logdoc triage` on Spark, over logs on a file system that every executor mounts.

Each task reads one shard into a store, and the driver merges the stores into the ordinary report.
Both run the command that came with the logdoc-gpu wheel of their own Python.
"""

import argparse
import re
import shutil
import subprocess
import sys
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pyspark import SparkConf, SparkContext, SparkFiles, TaskContext

READING = ("passing", "include", "exclude", "job", "rules")
REPORTING = ("format", "by", "baseline", "fail-on")


class TriageError(Exception):
    """A failure whose message is all that the user needs."""


@dataclass(frozen=True)
class Plan:
    """What every task is told."""

    shipped_name: str | None
    release: str
    arguments: list[str]
    parts: int
    scratch: Path
    # Relative paths are left as given, since they are the names in the report.
    working_folder: Path | None
    shared: list[Path]


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="logs, folders and archives")
    add("--work", required=True, type=Path, metavar="DIR", help="a shared folder that executors can write")
    add("--parts", type=int, metavar="N", help="the number of tasks (default: Spark's default parallelism)")
    add("--ship", action="store_true", help="send the driver's logdoc to executors that lack the wheel")
    add = parser.add_argument_group("as for logdoc triage").add_argument
    for name in READING + REPORTING:
        add(f"--{name}", dest=name, action="append", default=[])
    add("--job-per-folder", action="store_true")
    add("-o", "--output", action="append", default=[])
    options = parser.parse_intermixed_args(argv)
    if options.parts is not None and options.parts < 1:
        parser.error("--parts must be at least 1")
    for path in options.paths + options.passing:
        if path == "-" or "://" in path:
            parser.error(f"cannot read {path}: give a path on a file system that every executor mounts")
    return options


def flags(options: argparse.Namespace, *names: str) -> list[str]:
    return [f"--{name}={value}" for name in names for value in getattr(options, name)]


def reading_flags(options: argparse.Namespace) -> list[str]:
    found = flags(options, *READING) + ["--job-per-folder"] * options.job_per_folder
    # logdoc never takes its own report or baseline for a log, but a task is given neither.
    for own in (Path(path).resolve() for path in options.output + options.baseline):
        for root in options.paths + options.passing:
            if (real := Path(root).resolve()) in own.parents:
                walked = f"{root.removesuffix('/')}/{own.relative_to(real)}"
                found.append("--exclude=" + re.sub(r"[][*?{}\\]", r"\\\g<0>", walked))
    return found


def installed_binary(remedy: str) -> Path:
    # Not at the top, where it would keep an executor without the wheel from loading a task.
    try:
        import logdoc_gpu

        return logdoc_gpu.find_command()
    except (ImportError, FileNotFoundError) as error:
        raise TriageError(f"{sys.executable} has no usable logdoc-gpu wheel ({error}); {remedy}") from error


def release_of(binary: Path) -> str:
    return subprocess.run([binary, "--version"], capture_output=True, text=True, check=False).stdout.strip()


def run_quietly(command: Sequence[str | Path], folder: Path | None = None) -> None:
    ended = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if status := ended.returncode:
        how = f"was killed by signal {-status}" if status < 0 else f"exited with {status}"
        raise TriageError(" ".join([f"logdoc {how}.", *ended.stderr.decode(errors="replace").split()]))


def read_part(plan: Plan, part: int) -> Path:
    """Returns a store that no other attempt writes, so a failed or speculative one leaves no trace."""
    for path in plan.shared:
        # logdoc would list it as unreadable and succeed, and this part's logs would go missing.
        if not path.exists():
            raise TriageError(f"an executor cannot see {path}, which must be on a shared file system")
    if plan.shipped_name:
        binary = Path(SparkFiles.get(plan.shipped_name)).absolute()
    else:
        binary = installed_binary("install it on the executors, or use --ship")
    if (release := release_of(binary)) != plan.release:
        raise TriageError(f"an executor has {release!r} and the driver {plan.release!r}; use --ship")
    store, task = plan.scratch / f"{part}-{uuid.uuid4().hex}", TaskContext.get()
    ours = [f"--shard={part}/{plan.parts}", f"--store={store}", f"--threads={task.cpus() if task else 1}"]
    run_quietly([binary, "triage", "--format=jsonl", *ours, *plan.arguments], plan.working_folder)
    return store


def read_all(options: argparse.Namespace, binary: Path, scratch: Path) -> list[Path]:
    spark = SparkContext.getOrCreate(SparkConf().setIfMissing("spark.app.name", "logdoc triage"))
    shipped_name = None
    if options.ship:
        # Spark knows a file by its name, and refuses a second one of that name in the same context.
        shipped_name = f"logdoc-{uuid.uuid4().hex}"
        spark.addFile(str(shutil.copy(binary, scratch / shipped_name)))
    inputs = [Path(path) for path in options.paths + options.passing + options.rules]
    plan = Plan(
        shipped_name=shipped_name,
        release=release_of(binary),
        arguments=[*reading_flags(options), "--", *options.paths],
        parts=options.parts or spark.defaultParallelism,
        scratch=scratch,
        working_folder=None if all(path.is_absolute() for path in inputs) else Path.cwd(),
        shared=[scratch, *(path.absolute() for path in inputs if path.exists())],
    )
    parts = spark.parallelize(range(1, plan.parts + 1), plan.parts)
    try:
        return parts.map(lambda part: read_part(plan, part)).collect()
    except Exception as error:
        # A task's exception comes back as text, in the middle of a Java stack trace.
        if reason := re.search(r"^[\w.]*(?:TriageError|PermissionError): (.+)", str(error), re.MULTILINE):
            raise TriageError(f"a task failed: {reason[1]}") from error
        raise


def triage(options: argparse.Namespace, scratch: Path) -> int:
    binary = installed_binary("install it on the driver")
    for output in map(Path, options.output):
        if not output.parent.is_dir():
            raise TriageError(f"cannot write {output}: there is no folder {output.parent}")
    # A trial on the still empty folder finds a wrong option, rule or baseline before any task starts.
    checked = flags(options, "include", "exclude", "job", "rules", *REPORTING)
    run_quietly([binary, "triage", *checked, *["--job-per-folder"] * options.job_per_folder, scratch])
    stores = read_all(options, binary, scratch)
    # --merge refuses stores with nothing in them, where a run over no logs gives an empty report.
    inputs = ["--merge", *map(str, stores)] if any(any(it.iterdir()) for it in stores) else [str(stores[0])]
    status = subprocess.call([binary, "triage", *flags(options, *REPORTING, "output"), *inputs])
    if status not in (0, 1, 2):
        raise TriageError(f"logdoc ended with status {status} while merging")
    return status


def main(argv: Sequence[str]) -> int:
    """Returns the exit status of `logdoc triage`."""
    options = parse(argv)
    # New, so that nothing stale is merged, and hidden, so that it is not read if it lies among the logs.
    scratch = options.work.absolute() / f".logdoc-{uuid.uuid4().hex}"
    try:
        scratch.mkdir(parents=True)
        return triage(options, scratch)
    # Python would exit with 1, which means that --fail-on is met.
    except Exception as error:
        print(f"logdoc_spark: {error}", file=sys.stderr)
        return 2
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
