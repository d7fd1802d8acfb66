"""Names the root cause of a failed GPU or machine-learning job from its log, offline.

>>> report = analyze("RuntimeError: The NVIDIA driver on your system is too old (found version 11040).")
>>> report.incidents[0].causes[0].id
'driver.too-old'

`check` tests a set-up before it is installed. `install_hook`, and `%load_ext logdoc_gpu` in IPython,
print a diagnosis under each traceback. The types of the results' parts are in `logdoc_gpu.results`.
"""

from . import _native
from ._command import find_command
from ._engine import analyze, check
from ._hook import install_hook, uninstall_hook
from ._ipython import load_ipython_extension as load_ipython_extension
from ._ipython import unload_ipython_extension as unload_ipython_extension
from .results import Check, Report

__all__ = ["Check", "Report", "analyze", "check", "find_command", "install_hook", "uninstall_hook"]
__version__: str = _native.VERSION
