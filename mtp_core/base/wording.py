"""The pieces of a message: users' values made safe to show, lists and suggestions."""

import json
import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache

from mtp_core.base.errors import UsageError

_LONGEST_QUOTE = 80
_MOST_CANDIDATES = 200
_LEAST_LIKENESS = 70
_SEPARATORS = re.compile(r"[\s_-]")
_NEGATIONS = ("not", "non", "no", "un", "never")
_UNSAFE_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
_DIRECTION_CONTROLS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_UNSAFE_IN_JSON = re.compile(f"[\x7f-\x9f\u2028\u2029\ud800-\udfff{_DIRECTION_CONTROLS}]")


def printable(text: str) -> str:
    """One line that cannot steer a terminal or a log: control characters become escapes."""
    if text.isprintable():
        return text
    return "".join(map(_escaped_if_unsafe, text))


def _escaped_if_unsafe(char: str) -> str:
    if unicodedata.category(char) in _UNSAFE_CATEGORIES or char in _DIRECTION_CONTROLS:
        return ascii(char)[1:-1]
    return char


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
    if isinstance(value, str):
        return f"`{printable(_shortened(value))}`"
    return _shortened(json.dumps(value))


def _shortened(text: str) -> str:
    if len(text) > _LONGEST_QUOTE:
        return text[:_LONGEST_QUOTE] + "…"
    return text


def listing(values: Iterable[object], last: str = "and") -> str:
    """The values, quoted and joined as in a sentence. `last` is the word before the final value."""
    *others, final = map(quote, values)
    if not others:
        return final
    return f"{', '.join(others)} {last} {final}"


def counted(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun}s"


def clock(seconds: float) -> str:
    minutes, second = divmod(int(abs(seconds)), 60)
    hours, minute = divmod(minutes, 60)
    sign = "−" if seconds <= -1 else ""
    if hours:
        return f"{sign}{hours}:{minute:02}:{second:02}"
    return f"{sign}{minute}:{second:02}"


def closest(word: object, candidates: Collection[str]) -> str | None:
    """The candidate that `word` probably misspells, if there is one."""
    if not isinstance(word, str) or len(word) > _LONGEST_QUOTE or len(candidates) > _MOST_CANDIDATES:
        return None
    if not candidates:
        return None
    # Unlike difflib's, this likeness is quick for any pair of words.
    from rapidfuzz.fuzz import ratio
    from rapidfuzz.process import extractOne

    written, by_outline = outline(word), _by_outline(frozenset(candidates))
    match = extractOne(written, list(by_outline), scorer=ratio, score_cutoff=_LEAST_LIKENESS)
    if not match or _is_negation(written, match[0]) or _is_negation(match[0], written):
        return None
    return by_outline[match[0]]


@lru_cache(maxsize=16)
def _by_outline(candidates: frozenset[str]) -> dict[str, str]:
    return dict(sorted(((outline(candidate), candidate) for candidate in candidates if candidate), reverse=True))


def _is_negation(word: str, of: str) -> bool:
    """`not_reviewed` is close to `reviewed`, and means the opposite."""
    return any(word == prefix + of for prefix in _NEGATIONS)


def suggestion(word: object, candidates: Collection[str], otherwise: str = "") -> str:
    if guess := closest(word, candidates):
        return f"did you mean {quote(guess)}?"
    return otherwise


def check_choice(what: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        advice = suggestion(value, choices, otherwise=f"choose {listing(choices, 'or')}")
        raise UsageError(f"unknown {what} {quote(value)}; {advice}")


def outline(word: str) -> str:
    """The word without its case and separators."""
    return _SEPARATORS.sub("", word.casefold())
