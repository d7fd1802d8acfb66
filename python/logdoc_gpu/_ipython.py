"""The IPython extension. It listens for finished cells, so the traceback's display stays IPython's own."""

import sys
from typing import Any

from ._exception import print_diagnosis


def _after_cell(result: Any) -> None:
    # There is no result if the cell was interrupted before it started.
    if (error := getattr(result, "error_in_exec", None)) is not None:
        print_diagnosis(error, error.__traceback__, sys.stdout)


def load_ipython_extension(shell: Any) -> None:
    """Called by `%load_ext logdoc_gpu`."""
    shell.events.register("post_run_cell", _after_cell)


def unload_ipython_extension(shell: Any) -> None:
    """Called by `%unload_ext logdoc_gpu`."""
    shell.events.unregister("post_run_cell", _after_cell)
