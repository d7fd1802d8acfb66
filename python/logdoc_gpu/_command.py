"""Finds the binary that the wheel installs."""

import sys
from pathlib import Path


def find_command() -> Path:
    """The `logdoc` command that was installed with this package, whether or not it is on the PATH.

    Raises:
        FileNotFoundError: if it has been removed.
    """
    # This takes longer to import than a diagnosis takes.
    from importlib import metadata

    name = "logdoc.exe" if sys.platform == "win32" else "logdoc"
    site = Path(__file__).parent.parent
    # `pip install --target` moves scripts here, and leaves their old place in the record.
    places = [site / "bin" / name]
    for distribution in metadata.distributions(name="logdoc_gpu", path=[str(site)]):
        places += [site / file for file in distribution.files or () if file.name == name]
    for place in places:
        if place.is_file():
            return place.resolve()
    raise FileNotFoundError(f"the logdoc command of the package in {site} is missing; reinstall the wheel")
