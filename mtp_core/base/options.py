"""How a message names an option: as a flag for the command's user, and as an argument for the library's."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial

_NAMES_FLAGS = ContextVar("names_flags", default=False)


def option(name: str, value: str | Mapping[str, str] | None = None, *, flag: str | None = None) -> str:
    """`option("unit", "char")` is `--unit char` or `unit="char"`. Give `flag` if it is not the argument's name."""
    flag = flag or "--" + name.replace("_", "-")
    if value is None:
        return for_caller(command=flag, library=name)
    typed = value if isinstance(value, str) else " ".join(f"{key}={item}" for key, item in value.items())
    return for_caller(command=f"{flag} {typed}", library=f"{name}={json.dumps(value, ensure_ascii=False)}")


def for_caller(*, command: str, library: str) -> str:
    """What the caller would type, in backticks."""
    return f"`{command}`" if _NAMES_FLAGS.get() else f"`{library}`"


@contextmanager
def naming_flags() -> Iterator[None]:
    """The messages that are made meanwhile are for the command's user."""
    token = _NAMES_FLAGS.set(True)
    try:
        yield
    finally:
        _NAMES_FLAGS.reset(token)


def same_caller() -> Callable[[], None]:
    """The `initializer` of a pool of threads or processes, whose messages are then spelt as this thread's are."""
    return partial(_name_flags, _NAMES_FLAGS.get())


def _name_flags(is_on: bool) -> None:
    _NAMES_FLAGS.set(is_on)
