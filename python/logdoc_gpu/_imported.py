"""The versions of what this process has imported.

Only module dictionaries and folder names are read. Calling into a package, or even asking a lazy module for
an attribute, could import more or initialise CUDA.
"""

from __future__ import annotations

import contextlib
import re
import sys
from pathlib import Path

_DISTRIBUTIONS = {
    "PIL": "pillow",
    "cv2": "opencv-python",
    "google.protobuf": "protobuf",
    "llama_cpp": "llama-cpp-python",
    "paddle": "paddlepaddle",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
}
# For these, only the distribution's name tells which build it is: cupy-cuda12x, onnxruntime-gpu.
_NAMED_BY_BUILD = ("cupy", "faiss", "onnxruntime", "paddlepaddle", "tensorflow")
_BUILD = re.compile(r"([a-z]+)_(cpu|gpu|cuda\d+x?)-.+\.dist-info")
_SYSTEMS = {"linux": "linux", "win32": "windows", "darwin": "macos"}


def _string(module: str, name: str) -> str | None:
    try:
        value = object.__getattribute__(sys.modules[module], "__dict__")[name]
    except (AttributeError, KeyError):
        return None
    return value if issubclass(type(value), str) and value.isascii() else None


def _distribution(module: str) -> str:
    name, file = _DISTRIBUTIONS.get(module, module), _string(module, "__file__")
    if name in _NAMED_BY_BUILD and file:
        with contextlib.suppress(OSError):
            for entry in sorted(Path(file).parent.parent.iterdir()):
                if (build := _BUILD.fullmatch(entry.name)) and build[1] == name:
                    return f"{name}-{build[2]}"
    return name


def modules() -> list[tuple[str, str]]:
    """Each imported package that states its version, by the name that pip knows it by."""
    # Another thread may be importing.
    names = sorted(name for name in sys.modules.copy() if "." not in name or name in _DISTRIBUTIONS)
    return [(_distribution(name), version) for name in names if (version := _string(name, "__version__"))]


def facts() -> list[tuple[str, str]]:
    """The interpreter, the system, and the CUDA of a PyTorch whose version has no tag, as conda's has not."""
    found = [("python", "{}.{}.{}".format(*sys.version_info))]
    if sys.platform in _SYSTEMS:
        found.append(("os", _SYSTEMS[sys.platform]))
    cuda = _string("torch.version", "cuda") or ""
    if re.fullmatch(r"\d\d?\.\d", cuda) and "+" not in (_string("torch", "__version__") or ""):
        found.append(("runtime", cuda))
    return found
