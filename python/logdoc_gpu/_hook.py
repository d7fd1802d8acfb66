"""The hooks for exceptions that nothing catches."""

from __future__ import annotations

import sys
import threading
from types import TracebackType

from ._exception import print_diagnosis


class _Hooks:
    def __init__(self) -> None:
        self.previous, self.previous_in_thread = sys.excepthook, threading.excepthook
        # A program's hook for threads often passes the exception on to sys.excepthook.
        self.nested = threading.local()

    def in_main(self, kind: type[BaseException], error: BaseException, frames: TracebackType | None) -> None:
        try:
            self.previous(kind, error, frames)
        finally:
            if self is _installed and not getattr(self.nested, "active", False):
                print_diagnosis(error, frames, sys.stderr)

    def in_thread(self, arguments: threading.ExceptHookArgs) -> None:
        self.nested.active = True
        try:
            self.previous_in_thread(arguments)
        finally:
            self.nested.active = False
            if self is _installed:
                print_diagnosis(arguments.exc_value, arguments.exc_traceback, sys.stderr)


_installed: _Hooks | None = None


def install_hook() -> None:
    """Prints a diagnosis under the traceback of any exception that nothing catches, in any thread.

    The hooks that were there run first. A second call changes nothing.
    """
    global _installed
    if _installed is None:
        _installed = _Hooks()
        sys.excepthook, threading.excepthook = _installed.in_main, _installed.in_thread


def uninstall_hook() -> None:
    """Undoes `install_hook`. A hook that was installed since then stays."""
    global _installed
    hooks, _installed = _installed, None
    if hooks is not None:
        if sys.excepthook == hooks.in_main:
            sys.excepthook = hooks.previous
        if threading.excepthook == hooks.in_thread:
            threading.excepthook = hooks.previous_in_thread
