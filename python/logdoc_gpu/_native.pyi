from typing import Final, Sequence

__all__ = ["VERSION", "analyze", "check"]

VERSION: Final[str]

def analyze(
    log: bytes,
    assumed: Sequence[tuple[str, str]],
    *,
    modules: Sequence[tuple[str, str]] | None = None,
    width: int | None = None,
    colour: bool = False,
) -> tuple[str, str, str]: ...
def check(
    facts: Sequence[tuple[str, str]], specs: Sequence[str], requirements: tuple[str, bytes] | None
) -> tuple[str, str]: ...
