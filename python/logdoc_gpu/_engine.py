"""Checks the arguments of `analyze` and `check`, and calls the native module."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Iterable, Literal, Mapping, Sequence, get_args

from . import _native
from ._decode import decode
from .results import Check, Report

Distro = Literal["ubuntu", "debian", "rhel", "fedora"]

# U+DC80 to U+DCFF stand for the bytes that `surrogateescape` could not decode. The others stand for nothing.
_STRAY_SURROGATE = re.compile("[\ud800-\udc7f\udd00-\udfff]")


def encode(text: str) -> bytes:
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return _STRAY_SURROGATE.sub("\ufffd", text).encode(errors="surrogateescape")


def _strings(facts: Iterable[tuple[str, object]]) -> list[tuple[str, str]]:
    checked = []
    for name, value in facts:
        # As a number, version 3.10 would be 3.1.
        if not isinstance(value, str):
            raise TypeError(f"{name} must be a str, not {type(value).__name__}: {value!r}")
        checked.append((name, value))
    return checked


def analyze(text: str | bytes | bytearray | memoryview, *, assume: Mapping[str, str] | None = None) -> Report:
    """Diagnoses a log. Any text gives a report, and other threads run meanwhile.

    Args:
        text: The log itself, not its path. Bytes may be compressed, an archive, or in another encoding.
        assume: Facts that the log lacks, such as `{"gpu": "A100", "torch": "2.4.0+cu121"}`.

    Raises:
        ValueError: if `assume` has a name or value that logdoc does not know.
    """
    if not isinstance(text, (str, bytes, bytearray, memoryview)):
        kind = type(text).__name__
        raise TypeError(f"the log must be str or bytes, not {kind}; for a file, give Path(...).read_bytes()")
    if assume is not None and not isinstance(assume, Mapping):
        raise TypeError(f"assume must be a mapping such as {{'gpu': 'A100'}}, not {type(assume).__name__}")
    log = encode(text) if isinstance(text, str) else bytes(text)
    json, page, markdown = _native.analyze(log, _strings((assume or {}).items()))
    return decode(Report, json, _text=page, _markdown=markdown)


def check(
    *specs: str,
    requirements: str | os.PathLike[str] | None = None,
    gpu: str | Sequence[str] | None = None,
    driver: str | None = None,
    toolkit: str | None = None,
    cudnn: str | None = None,
    python: str | None = None,
    gcc: str | None = None,
    os: Literal["linux", "windows", "macos", "wsl"] | None = None,
    installer: Literal["pip", "uv", "conda"] | None = None,
    distro: Distro | None = None,
) -> Check:
    """Checks that a set-up works, as `logdoc check` does. What is left out is not checked, nor looked up.

    Args:
        specs: Packages as pip takes them, such as `"torch==2.4.0+cu121"`.
        requirements: The path of a requirements file, or of the output of `pip freeze`.
        gpu: The GPU, or each GPU, that the packages should use, by name or PCI id.
        driver: The driver's version.
        toolkit: The system's CUDA toolkit.
        cudnn: The system's cuDNN.
        python: Python's version.
        gcc: The gcc that compiles with the toolkit.
        os: The operating system; Linux if not given.
        installer: The installer that commands are written for; pip if not given.
        distro: The Linux distribution that commands are written for.

    Raises:
        ValueError: for a malformed value. A GPU or release that the database lacks is no error.
        OSError: if `requirements` cannot be read.
    """
    if distro is not None and distro not in get_args(Distro):
        raise ValueError(f"`{distro}` is not a valid distro; give one of {', '.join(get_args(Distro))}")
    gpus = gpu if isinstance(gpu, Iterable) and not isinstance(gpu, str) else [gpu]
    versions = {"driver": driver, "toolkit": toolkit, "cudnn": cudnn, "python": python, "gcc": gcc}
    given = [*versions.items(), ("os", os), ("installer", installer), ("distro", distro)]
    facts = _strings(fact for fact in given + [("gpu", it) for it in gpus] if fact[1] is not None)
    _strings(("each spec", spec) for spec in specs)
    if not (facts or specs or requirements):
        raise ValueError("there is nothing to check; give packages, a GPU or a driver")
    file = None if requirements is None else (str(Path(requirements)), Path(requirements).read_bytes())
    json, page = _native.check(facts, specs, file)
    return decode(Check, json, _text=page)
