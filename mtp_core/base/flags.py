"""One message for two kinds of caller: the command's user reads a flag, and the library's user an argument.

A message is written with the flag in backticks, such as `--normalize english`. Outside `naming_flags`, exceptions and
notices show `normalize="english"` in its place. A flag whose argument has another name needs a line in a table here.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_NAMES_FLAGS = ContextVar("names_flags", default=False)
_FLAG = re.compile(r"`(--[a-z][a-z-]*|-o)(?: ([^`]+))?`")

_ARGUMENTS = {
    "--claim": "claims",
    "--class": "classes",
    "--column": "columns",
    "--from": "format",
    "--gate-system": "gate_systems",
    "--max": "at_most",
    "--min": "at_least",
    "--to": "format",
    "-o": "path",
}
_MAPPINGS = {"--system": "systems", "--unit": "units"}
"""The arguments of flags that are given as NAME=VALUE, where those differ."""
_PHRASES = {
    "`--checker judge`": "`checker=Judge(...)`",
    "`--format json`": "`--format json`",  # It is advice about a command's output, whoever reads it.
    "`--from RESULT`": "`results`",
    "`--pairs`": "`score_pairs`",
    "`--recording`": "`Transcript.select`",
    "`--recording ID`": "`Transcript.select(ID)`",
    "`mtp import --recording ID`": "`Transcript.select(ID)`",
    "`--sign <(openssl pkey -in key.pem)`": "`openssl pkey -in key.pem -out plain.pem`",
}
_PHRASE_OR_FLAG = re.compile("|".join([*map(re.escape, _PHRASES), _FLAG.pattern]))


@contextmanager
def naming_flags() -> Iterator[None]:
    """Leave the flags in the messages that are made or shown meanwhile."""
    token = _NAMES_FLAGS.set(True)
    try:
        yield
    finally:
        _NAMES_FLAGS.reset(token)


def for_the_caller(message: str) -> str:
    if _NAMES_FLAGS.get() or "`" not in message:
        return message
    return _PHRASE_OR_FLAG.sub(_as_argument, message)


def _as_argument(match: re.Match[str]) -> str:
    if match[0] in _PHRASES:
        return _PHRASES[match[0]]
    flag, value = match[1], match[2]
    name = _ARGUMENTS.get(flag, flag.removeprefix("--").replace("-", "_"))
    if value is None:
        return f"`{name}`"
    key, is_pair, item = value.partition("=")
    if is_pair:
        return f'`{_MAPPINGS.get(flag, name)}={{"{key}": "{item}"}}`'
    return f'`{name}="{value}"`'
