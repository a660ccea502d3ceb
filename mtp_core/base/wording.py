"""The pieces of a message: users' values made safe to show, lists and suggestions."""

import difflib
import json
import re
import unicodedata
from collections.abc import Collection, Iterable

from mtp_core.base.errors import UsageError

_LONGEST_QUOTE = 80
_MOST_CANDIDATES = 200
_UNSAFE_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
_DIRECTION_CONTROLS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_UNSAFE_IN_JSON = re.compile(f"[\x7f-\x9f\u2028\u2029\ud800-\udfff{_DIRECTION_CONTROLS}]")


def printable(text: str) -> str:
    """One line that cannot steer a terminal or a log: control characters become escapes."""
    if text.isprintable():
        return text
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in _UNSAFE_CATEGORIES or char in _DIRECTION_CONTROLS else char
        for char in text
    )


def json_for_terminals(value: object, indent: int | None = None) -> str:
    """JSON in which every script is legible, and nothing can steer a terminal."""
    text = json.dumps(value, indent=indent, ensure_ascii=False, allow_nan=False)
    return _UNSAFE_IN_JSON.sub(lambda char: f"\\u{ord(char[0]):04x}", text)


def quote(value: object) -> str:
    """A value as a message shows it. It is never longer than a line."""
    if isinstance(value, dict):
        return "an object"
    if isinstance(value, list):
        return "a list"
    if value == "":
        return "an empty string"
    text = value if isinstance(value, str) else json.dumps(value)
    if len(text) > _LONGEST_QUOTE:
        text = text[:_LONGEST_QUOTE] + "…"
    return f"`{printable(text)}`" if isinstance(value, str) else text


def listing(values: Iterable[object], last: str = "and") -> str:
    *others, final = map(quote, values)
    return f"{', '.join(others)} {last} {final}" if others else final


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def closest(word: object, candidates: Collection[str]) -> str | None:
    """The candidate that `word` is probably a slip for."""
    if not isinstance(word, str) or len(word) > _LONGEST_QUOTE or len(candidates) > _MOST_CANDIDATES:
        return None
    by_outline = {_outline(candidate): candidate for candidate in sorted(candidates) if candidate}
    matches = difflib.get_close_matches(_outline(word), by_outline, n=1, cutoff=0.7)
    return by_outline[matches[0]] if matches else None


def suggestion(word: object, candidates: Collection[str], otherwise: str = "") -> str:
    guess = closest(word, candidates)
    return f"did you mean {quote(guess)}?" if guess else otherwise


def check_choice(what: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        advice = suggestion(value, choices, otherwise=f"choose {listing(choices, 'or')}")
        raise UsageError(f"unknown {what} {quote(value)}; {advice}")


def _outline(word: str) -> str:
    return re.sub(r"[\s_-]", "", word.casefold())
