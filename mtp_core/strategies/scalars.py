"""Strings and numbers for a document: realistic ones, chosen by the member's name, and extreme ones."""

import math
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from hypothesis import strategies as st

from mtp_core.strategies import speech
from mtp_core.strategies.choices import Choices
from mtp_core.strategies.shapes import Shape

# Neighbours are ids that a careless store takes for the same, or for a number, a path or a missing value.
_IDS = (
    *("a", "b", "s1", "S1", "s10", "s2", "1", "01", "0", "7c1e52aa-30b4-4d6f-9a17-5be08d41c2f3", "spk:0", "a/b", "é"),
    "Lee, Ann",
)
_EXTREME_TEXTS = (
    *("", " ", " padded ", "two\nlines", "a\r\nb", "a\tb", "null", "0", "false", "NaN", "1e3", "2026-01-01"),
    *("O'Hara; --", 'a "b", c', "back\\slash", "<b>&amp;</b>", "100% {x} %s", "../up", "=1+1", "__proto__"),
    *("👩🏽‍💻", "e\u0301", "\u202eright", "a\u2028b", "a\0b", "\ufeffa", "x" * 256, "é" * 300, "long " * 14_000),
)
# Whole numbers stop where JavaScript's stop being exact.
_EXTREME_NUMBERS = (0, 1, -1, 0.1 + 0.2, 1e-7, 2.0, 1 - 2**-53, 2**24 + 1, 2**31, 2**32 + 1, 2**53 - 1, 1e21, -2.5)
_MEDIA_TYPES = ("audio/wav", "video/mp4", "audio/webm;codecs=opus")
_ZONES = ("Z", "Z", "+00:00", "+05:30", "-08:00")


def text(choices: Choices, shape: Shape, route: str, *, extreme: bool) -> str:
    """`route` is the place's pointer without the indexes, such as `/notes/text`."""
    if shape.values("x-timestamp"):
        return _timestamp(choices, route, extreme)
    candidate = choices.pick(_EXTREME_TEXTS) if extreme else _maker_of_text(route)(choices)
    if shape.accepts(candidate):
        return candidate
    for usual in "a", "mock", _sha256(choices), _media_url(choices):
        if shape.accepts(usual):
            return usual
    pattern: str = shape.values("pattern")[0]
    return choices.draw(st.from_regex(pattern).filter(shape.accepts))


def number(choices: Choices, shape: Shape, route: str, *, extreme: bool) -> float:
    lowest = max(shape.values("minimum") + shape.values("exclusiveMinimum"), default=None)
    highest = min(shape.values("maximum") + shape.values("exclusiveMaximum"), default=None)
    if extreme:
        ends = [end for end in (lowest, highest) if end is not None]
        if allowed := [value for value in (*ends, *_EXTREME_NUMBERS) if shape.accepts(value)]:
            value: float = choices.pick(allowed)
            return value if "number" in shape.types else min(int(value), 2**53 - 1)
    lowest = min(0, highest or 0) if lowest is None else lowest
    if highest is not None:
        value = lowest + (highest - lowest) * choices.pick((0, 1, *[choices.number(0, 1000) / 1000] * 4))
    elif route.endswith(("Ms", "_ms")):
        value = lowest + speech.moment_ms(choices) + choices.pick((0, 0, 0, 0, 0.5))
    elif route.endswith("channel"):
        value = lowest + choices.number(0, 2)
    else:
        value = lowest + choices.number(0, 2000) / choices.pick((1, 10, 1000))
    value = round(value, 6) if "number" in shape.types and value % 1 else math.floor(value)
    return next(near for near in (value, value + 1, value - 1, highest, lowest + 0.5) if shape.accepts(near))  # type: ignore[return-value]


def anything(choices: Choices, route: str, depth: int = 0) -> Any:
    """For a member of which the contract says nothing."""
    if route.endswith("/timing"):
        return choices.pick(("estimated", "none"))
    kind = choices.pick(("text", "text", "constant", "list", "object") if depth < 2 else ("text", "constant"))
    if kind == "text":
        return _maker_of_text(route)(choices)
    if kind == "constant":
        return choices.pick((0, None, True, False, 1.5, ""))
    items = choices.several(lambda: anything(choices, route, depth + 1), 0, 2)
    return items if kind == "list" else dict(zip(("x_a", "x_b"), items, strict=False))


def _timestamp(choices: Choices, route: str, extreme: bool) -> str:
    if extreme:
        return choices.pick(("1970-01-01T00:00:00Z", "2028-02-29T23:59:59.999999+14:00", "2099-12-31T23:59:59Z"))
    moment = datetime(2026, 3, 2, 9) + timedelta(minutes=choices.number(0, 9999) * 61)
    if route.endswith("/dueAt") and choices.chance(0.4):  # People name a day, or an hour with no zone.
        return choices.pick((moment.date(), moment)).isoformat()
    return moment.isoformat() + choices.pick(("", ".000", ".250")) + choices.pick(_ZONES)


def _sha256(choices: Choices) -> str:
    return f"{choices.number(0, 2**16 - 1):04x}" * 16


def _media_url(choices: Choices) -> str:
    digest = _sha256(choices)
    digest = choices.pick((digest, digest, digest[:16], digest[:32].upper()))
    return f"/api/media/{digest}.{choices.pick(('wav', 'mp4', 'webm', 'M4A'))}"


_TEXT_BY_ROUTE: dict[str, Callable[[Choices], str]] = {
    r"(/id|Id|_id|Ids)$": lambda choices: choices.pick(_IDS),
    r"Name$": lambda choices: choices.pick(speech.NAMES),
    r"/words/text$": speech.word,
    r"(/text|Text)$": lambda choices: choices.pick((" ",) * 8 + ("\n", "\r\n")).join(speech.words(choices.in_bulk())),
    r"/media/url$": _media_url,
    r"url$": lambda choices: f"https://example.com/{choices.pick(_IDS)}",
    r"mimeType$": lambda choices: choices.pick(_MEDIA_TYPES),
    r"(checksum|sha256)$": _sha256,
    r"": lambda choices: " ".join(speech.words(choices.in_bulk())),
}


@cache
def _maker_of_text(route: str) -> Callable[[Choices], str]:
    return next(make for pattern, make in _TEXT_BY_ROUTE.items() if re.search(pattern, route))
