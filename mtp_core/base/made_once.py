"""Folders in the cache that take long to make, such as converted models."""

import tempfile
from collections.abc import Callable
from pathlib import Path


def made_once(target: Path, fill: Callable[[Path], None]) -> Path:
    """`target`, which `fill` makes if it is absent. No other run ever sees it half made."""
    if target.is_dir():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        partial = Path(scratch, "partial")
        partial.mkdir()
        fill(partial)
        if not target.is_dir():  # Another run may have been quicker.
            partial.rename(target)
    return target
