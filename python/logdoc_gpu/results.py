"""What `analyze` and `check` return. The fields are those of the JSON reports.

A fact that the text does not give is None or empty. Later releases may add fields, so do not construct these.
"""

from dataclasses import dataclass, field
from typing import Any, Dict, Literal, Optional, Tuple


@dataclass(frozen=True)
class Gpu:
    """A kind of GPU. An ambiguous name has `candidates` in place of a compute capability."""

    name: str
    compute_capability: Optional[str]
    candidates: Tuple[str, ...]


@dataclass(frozen=True)
class Package:
    """An installed package."""

    version: str


@dataclass(frozen=True)
class Environment:
    """A machine and its software. `toolkit` is the system's, and `driver_cuda` the driver's ceiling."""

    gpus: Tuple[Gpu, ...]
    driver: Optional[str]
    driver_cuda: Optional[str]
    toolkit: Optional[str]
    cudnn: Optional[str]
    python: Optional[str]
    os: Optional[str]
    packages: Dict[str, Package] = field(hash=False)


@dataclass(frozen=True)
class Evidence:
    """A line of the log, counted from 1, that speaks for a cause or against it."""

    file: Optional[str]
    line: int
    text: str
    note: str
    supports: bool


@dataclass(frozen=True)
class Fix:
    """One repair. In a check, `args` are the arguments of `logdoc check` for the repaired set-up."""

    summary: str
    commands: Tuple[str, ...]
    verify: Optional[str]
    risk: Optional[str]
    needs_root: bool
    args: Tuple[str, ...]


@dataclass(frozen=True)
class Cause:
    """One explanation. `id` is stable, and `confidence` is how often such an answer is right."""

    id: str
    variant: Optional[str]
    confidence: float
    title: str
    summary: str
    evidence: Tuple[Evidence, ...]
    fixes: Tuple[Fix, ...]
    sources: Tuple[str, ...]


@dataclass(frozen=True)
class RuledOut:
    """A cause that the facts exclude."""

    id: str
    why: str


@dataclass(frozen=True)
class Question:
    """A fact that the log lacks, and the command that prints it."""

    fact: str
    command: str
    why: str


@dataclass(frozen=True)
class Location:
    """The user's own frame. `caveat` says why it may not be the true one."""

    file: str
    line: Optional[int]
    function: Optional[str]
    statement: Optional[str]
    caveat: Optional[str]


@dataclass(frozen=True)
class Culprit:
    """The rank at fault."""

    rank: int
    host: Optional[str]
    gpu: Optional[int]
    why: str


@dataclass(frozen=True)
class Incident:
    """One failure. `causes` has the best first, and is empty where no rule explains the error."""

    file: Optional[str]
    line: int
    message: str
    fingerprint: str
    action: str
    causes: Tuple[Cause, ...]
    ruled_out: Tuple[RuledOut, ...]
    questions: Tuple[Question, ...]
    environment: Environment
    time: Optional[str]
    location: Optional[Location]
    test: Optional[str]
    tests: Tuple[str, ...]
    reproduce: Optional[str]
    culprit: Optional[Culprit]
    victims: Tuple[int, ...]


@dataclass(frozen=True)
class Risk:
    """One of a report's `warnings`: a conflict that has caused no failure yet."""

    id: str
    summary: str
    evidence: Tuple[Evidence, ...]


@dataclass(frozen=True)
class Harmless:
    """An alarming line of no consequence."""

    file: Optional[str]
    line: int
    why: str


@dataclass(frozen=True)
class Checkpoint:
    """A checkpoint, and the line that names it."""

    path: str
    line: int


@dataclass(frozen=True)
class Run:
    """How far the job got."""

    last_step: Optional[int]
    last_loss: Optional[float]
    last_progress_line: Optional[int]
    died_at: Optional[str]
    silence_seconds: Optional[int]
    last_checkpoint: Optional[Checkpoint]
    unfinished_checkpoint: Optional[Checkpoint]


@dataclass(frozen=True)
class Conflict:
    """A broken requirement, with the id of the cause that it would show as."""

    cause: str
    why: str
    source: str


@dataclass(frozen=True)
class Unknown:
    """Something that the database lacks, with the nearest things that it has."""

    fact: str
    why: str
    nearest: Tuple[str, ...]


@dataclass(frozen=True, repr=False)
class _Result:
    _json: str
    _text: str

    def to_json(self) -> str:
        """What the command prints with `--format json`, byte for byte."""
        return self._json

    def __str__(self) -> str:
        return self._text.rstrip("\n")


# IPython prefers a class's own __repr__ to this method in a base class.
def _show_as_text(result: _Result, printer: Any, _is_cycle: bool) -> None:
    printer.text(str(result))


@dataclass(frozen=True, repr=False)
class Report(_Result):
    """Everything found in a log. `incidents` has the primary one first. It prints as the text report."""

    schema: int
    verdict: Literal["failure", "warning", "healthy", "unknown"]
    incidents: Tuple[Incident, ...]
    warnings: Tuple[Risk, ...]
    harmless: Tuple[Harmless, ...]
    flaky: Tuple[str, ...]
    run: Run
    environment: Environment
    notes: Tuple[str, ...]
    database_date: str
    _markdown: str

    @property
    def cause(self) -> Optional[Cause]:
        """The best cause of the primary incident, if there is one."""
        return self.incidents[0].causes[0] if self.incidents and self.incidents[0].causes else None

    def to_markdown(self) -> str:
        """What the command prints with `--format markdown`."""
        return self._markdown

    def __repr__(self) -> str:
        cause = f": {self.cause.id} {self.cause.confidence:.0%}" if self.cause else ""
        return f"<Report {self.verdict}{cause}>"

    _repr_pretty_ = _show_as_text


@dataclass(frozen=True, repr=False)
class Check(_Result):
    """The outcome of a check. It prints as the command's text, and is true only if it is `compatible`."""

    schema: int
    verdict: Literal["compatible", "incompatible", "unknown"]
    conflicts: Tuple[Conflict, ...]
    fixes: Tuple[Fix, ...]
    unknown: Tuple[Unknown, ...]
    holds: Tuple[str, ...]
    environment: Environment
    notes: Tuple[str, ...]
    database_date: str

    def __bool__(self) -> bool:
        return self.verdict == "compatible"

    def __repr__(self) -> str:
        causes = ", ".join(dict.fromkeys(conflict.cause for conflict in self.conflicts))
        return f"<Check {self.verdict}{causes and ': '}{causes}>"

    _repr_pretty_ = _show_as_text
