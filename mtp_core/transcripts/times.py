"""Times as files spell them, to and from integer microseconds."""

import re
from functools import lru_cache

from mtp_core.base.wording import quote

MILLISECOND = 1_000
SECOND = 1_000_000
HOUR = 3_600 * SECOND
LATEST = 10**10 * SECOND  # Leaves room for seconds since 1970, and for sums within 64 bits.

_UNIT_NAMES = {SECOND: "seconds", MILLISECOND: "milliseconds"}

CLOCK = r"-?\d{1,6}(?::\d{1,2}){1,2}(?:[.,]\d{1,9})?"
_CLOCK = re.compile(r"(-?)(?:(\d{1,6}):)?(\d{1,6}):(\d{1,2})(?:[.,](\d{1,9}))?")
_field = lru_cache(maxsize=256)(int)  # Twice as quick as `int`, since the same few fields recur.


class Damage(Exception):
    """One part of a file cannot be read. Whoever catches this knows the place."""


def read_number(value: object, unit: int = SECOND) -> int:
    """A count of `unit`, given as a number or as its text."""
    try:
        if type(value) is float or type(value) is int or (type(value) is str and "_" not in value):
            time = float(value) * unit
            if -LATEST <= time <= LATEST:
                return round(time)
    except (ValueError, OverflowError):
        pass
    raise Damage(f"{quote(value)} is not a time in {_UNIT_NAMES[unit]}")


def read_clock(text: str) -> int:
    """A time written as `[H:]M:S[.fraction]`."""
    match = _CLOCK.fullmatch(text)
    if not match:
        raise Damage(f"{quote(text)} is not a time; write it like `01:02:03`")
    sign, hours, minutes, seconds, fraction = match.groups()
    hours, minutes, seconds = hours and _field(hours), _field(minutes), _field(seconds)
    if seconds > 59 or (hours is not None and minutes > 59):
        raise Damage(f"{quote(text)} is not a time: minutes and seconds end at 59")
    time = (((hours or 0) * 60 + minutes) * 60 + seconds) * SECOND
    if fraction and (len(fraction) == 3 or (len(fraction) < 3 and is_unpadded(text))):
        time += int(fraction) * MILLISECOND
    elif fraction:
        time += round(float(f"0.{fraction}") * SECOND)
    return -time if sign else time


def is_unpadded(clock: str) -> bool:
    """Teams pads no field, so its `0:0:7.80` is 7 s and 80 ms. Anywhere else a short fraction is a decimal."""
    fields = re.split("[:.,]", clock.removeprefix("-"))
    return len(fields) == 4 and not any(len(field) > 1 and field[0] == "0" for field in fields)


def milliseconds(time: int) -> int:
    return (time + MILLISECOND // 2) // MILLISECOND


def seconds_text(time: int) -> str:
    """The exact time in seconds, with three decimals unless more are needed."""
    if time < 0:
        return "-" + seconds_text(-time)
    seconds, microseconds = divmod(time, SECOND)
    decimals = f"{microseconds:06}".rstrip("0").ljust(3, "0")
    return f"{seconds}.{decimals}"


def clock_text(time: int, decimal_mark: str = ".") -> str:
    seconds, part = divmod(milliseconds(time), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{decimal_mark}{part:03}"
