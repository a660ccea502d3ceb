"""Pausing Python's cyclic garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def garbage_collection_paused() -> Iterator[None]:
    """Turn the collector off for the whole process, and leave it as it was found."""
    if not gc.isenabled():
        # Another thread may be about to turn it on again, and must have the last word.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
