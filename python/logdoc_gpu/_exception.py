"""Prints the diagnosis of an exception, for the hooks and for IPython."""

from __future__ import annotations

import contextlib
import os
import traceback
from types import TracebackType
from typing import TextIO

from . import _imported, _native
from ._decode import decode
from ._engine import encode
from .results import Report

# With this much chance of an ordinary bug, the traceback already says all that is known.
_ORDINARY, _ORDINARY_CONFIDENCE = "code.exception", 0.2
_WIDEST = 120


def print_diagnosis(error: BaseException | None, frames: TracebackType | None, stream: TextIO | None) -> None:
    """Never raises: the program's own failure is what matters, even after Ctrl-C or a panic in here."""
    # Leaves out KeyboardInterrupt and SystemExit.
    if not isinstance(error, Exception) or stream is None:
        return
    with contextlib.suppress(BaseException):
        log = encode("".join(traceback.format_exception(type(error), error, frames)))
        width, colour = _style(stream)
        json, text, markdown = _native.analyze(
            log, _imported.facts(), modules=_imported.modules(), width=width, colour=colour
        )
        if _adds_something(decode(Report, json, _text=text, _markdown=markdown)):
            encoding = getattr(stream, "encoding", None) or "utf-8"
            stream.write(f"\nlogdoc:\n{text}".encode(encoding, "replace").decode(encoding))
            stream.flush()


def _adds_something(report: Report) -> bool:
    return report.cause is not None and not any(
        cause.id == _ORDINARY and cause.confidence >= _ORDINARY_CONFIDENCE
        for cause in report.incidents[0].causes
    )


def _style(stream: TextIO) -> tuple[int | None, bool]:
    """The width and whether to colour. Notebooks and loggers put all sorts of objects in a stream's place."""
    with contextlib.suppress(AttributeError, OSError, ValueError):
        if stream.isatty():
            width = min(os.get_terminal_size(stream.fileno()).columns, _WIDEST) or None
            plain = os.environ.get("NO_COLOR") or os.environ.get("TERM", "dumb") == "dumb"
            return width, not plain
    return None, False
