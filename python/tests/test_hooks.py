"""The exception hook and the IPython extension, each in a real process."""

import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

INSTALL = "import logdoc_gpu, sys, threading; logdoc_gpu.install_hook()\n"
FAIL = "raise RuntimeError('The NVIDIA driver on your system is too old (found version 11040).')\n"
IN_THREAD = f"def work(): {FAIL}thread = threading.Thread(target=work); thread.start(); thread.join()\n"
CAUSE = "driver.too-old"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def run(program):
    write({"job.py": program})
    ended = subprocess.run([sys.executable, "job.py"], capture_output=True, encoding="utf-8")
    return ended.returncode, ended.stdout, ended.stderr


def added(program, before=""):
    """What the hook adds to standard error, having changed nothing else."""
    status, printed, traceback = run(f"{before}import sys, threading\n{program}")
    hooked = run(before + INSTALL + program)
    assert (*hooked[:2], hooked[2][: len(traceback)]) == (status, printed, traceback)
    return hooked[2][len(traceback) :]


@pytest.mark.parametrize("program", [FAIL, IN_THREAD], ids=["main", "thread"])
def test_the_diagnosis_follows_the_traceback(program):
    diagnosis = added(program)
    assert diagnosis.startswith("\nlogdoc:\n✗ ")
    assert CAUSE in diagnosis
    assert "\x1b" not in diagnosis


@pytest.mark.parametrize(
    "program",
    [
        "{}['loss']",
        "def f(a): pass\nf()",
        f"try: {FAIL}finally: raise KeyboardInterrupt",
        "sys.exit('CUDA error: out of memory')",
        "threading.Thread(target=sys.exit).start()",
        f"sys.stderr = None\n{FAIL}",
        "class Odd(Exception):\n def __str__(self): raise OSError\nraise Odd",
    ],
)
def test_it_is_quiet_with_nothing_to_add(program):
    assert added(program) == ""


@pytest.mark.parametrize("fault", ["MemoryError", "KeyboardInterrupt", "SystemExit(7)"])
def test_a_fault_of_its_own_changes_nothing(fault):
    before = f"import logdoc_gpu\ndef broken(*_, **__): raise {fault}\nlogdoc_gpu._native.analyze = broken\n"
    assert added(FAIL, before) == ""


@pytest.mark.parametrize("program", [FAIL, IN_THREAD], ids=["main", "thread"])
def test_earlier_hooks_run_first_and_keep_their_status(program):
    before = """import sys, threading
def own(*_): print('own hook', file=sys.stderr); sys.exit(7) if threading.active_count() == 1 else None
sys.excepthook = own
threading.excepthook = lambda it: sys.excepthook(*it[:3])
"""
    assert added(program, before).count("logdoc:") == 1


def test_installing_twice_prints_once():
    assert run(INSTALL + INSTALL + FAIL)[2].count("logdoc:") == 1


def test_uninstalling_restores_the_hooks():
    program = f"""import sys, threading; before = sys.excepthook, threading.excepthook
{INSTALL}logdoc_gpu.uninstall_hook(); logdoc_gpu.uninstall_hook()
print(before == (sys.excepthook, threading.excepthook))"""
    assert run(program) == (0, "True\n", "")


def test_uninstalling_keeps_a_later_hook():
    later = "ours = sys.excepthook; sys.excepthook = lambda *it: (print('later'), ours(*it))\n"
    status, printed, errors = run(f"{INSTALL}{later}logdoc_gpu.uninstall_hook()\n{FAIL}")
    assert (status, printed) == (1, "later\n")
    assert errors.endswith("(found version 11040).\n")


def test_an_ascii_stream_and_surrogates_are_no_obstacle(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert CAUSE in added(FAIL.replace(").'", "). \\ud800'"))


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour(no_color, coloured):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": no_color}
    with subprocess.Popen([sys.executable, "-c", INSTALL + FAIL], stderr=theirs, env=environment):
        os.close(theirs)
        with os.fdopen(ours, "rb") as terminal:
            heading = next(line for line in terminal if CAUSE.encode() in line)
    assert (b"\x1b[" in heading) == coloured


def test_imported_versions_are_added_and_nothing_is_woken():
    asked = "def __getattr__(name):\n if not name.startswith('__'): print(name)\n raise AttributeError\n"
    write(
        {
            "torch/__init__.py": f"class V(str): pass\n__version__ = V('2.4.0+cu121')\n{asked}",
            "cupy/__init__.py": "__version__ = '13.3.0'",
            "cupy_cuda12x-13.3.0.dist-info/METADATA": "",
            "driver.py": "__version__ = '390.48'",
            "scipy.py": "__version__ = 'unknown'",
            "jax.py": "print('jax was imported'); __version__ = '0.4.30'",
            "numpy.py": "print('numpy was woken'); __version__ = '2.0.0'",
        }
    )
    before = """import torch, cupy, driver, scipy, sys, importlib.util as util
spec = util.find_spec('numpy'); spec.loader = util.LazyLoader(spec.loader)
sys.modules['numpy'] = util.module_from_spec(spec); spec.loader.exec_module(sys.modules['numpy'])
sys.modules['blocked'] = None
"""
    found = " ".join(added(FAIL, before).split("Found")[1].split())
    assert "torch 2.4.0+cu121" in found
    assert "cupy-cuda12x 13.3.0" in found
    assert "Python {}.{}".format(*sys.version_info) in found
    assert not any(word in found for word in ("390.48", "jax", "numpy", "scipy"))


def test_an_untagged_torch_is_known_by_its_cuda():
    write({"torch/__init__.py": "from . import version\n__version__ = '2.4.0'"})
    diagnoses = []
    for cuda in ("11.8", "12.4"):
        write({"torch/version.py": f"cuda = '{cuda}' # {'longer' * len(diagnoses)}"})
        diagnoses.append(added(FAIL, "import torch\n"))
    assert "12.4" not in diagnoses[0]
    assert "12.4" in diagnoses[1]


def test_ipython_diagnoses_only_while_the_extension_is_loaded():
    cells = [
        FAIL,
        f"%load_ext logdoc_gpu\n{FAIL}",
        f"%reload_ext logdoc_gpu\n{FAIL}",
        "{}['loss']\n1 +* 2\nraise KeyboardInterrupt\n",
        f"%unload_ext logdoc_gpu\n{FAIL}",
        "import logdoc_gpu; logdoc_gpu.check('torch==2.4.0', gpu='RTX 5090')\n",
    ]
    ipython = [sys.executable, "-m", "IPython", "--simple-prompt", "--no-banner", "--colors=nocolor"]
    typed = "print('-next-')\n".join(cells) + "exit\n"
    ended = subprocess.run(ipython, input=typed, capture_output=True, encoding="utf-8")
    shown = ended.stdout.split("-next-")
    assert [it.count("logdoc:\n") for it in shown] == [0, 1, 1, 0, 0, 0], ended.stdout
    assert shown[1].index("RuntimeError: The NVIDIA") < shown[1].index("logdoc:\n") < shown[1].index(CAUSE)
    assert "✗" in shown[5]
    assert "Error in callback" not in ended.stdout + ended.stderr
