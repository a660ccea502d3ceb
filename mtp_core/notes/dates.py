"""Due dates, as days of the calendar. A relative one, such as `tomorrow`, needs the day of the meeting."""

import re
from contextlib import suppress
from datetime import date, timedelta

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import quote
from mtp_core.notes import vocabulary as known
from mtp_core.notes.terms import Reader, date_spellings

_MONTHS = list(dict.fromkeys(known.MONTHS.values()))
_DAYS_AWAY = {"yesterday": -1, "today": 0, "tomorrow": 1}
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}
_ISO = re.compile(r"\b\d{4}-\d\d-\d\d")
_FURTHEST_SPOKEN = 14


def meeting_day(value: date | str | None) -> date | None:
    if value is None:
        return None
    if isinstance(value, date):
        return date(value.year, value.month, value.day)
    try:
        return date.fromisoformat(value)
    except ValueError:
        raise UsageError(f"the date of the meeting must be a day such as 2026-03-09, not {quote(value)}") from None


def days_meant(due: str, held_on: date) -> set[date]:
    """Empty if it names no day, and two for `next Friday`, which people use for both of the coming Fridays."""
    if iso := _ISO.search(due):
        with suppress(ValueError):
            return {date.fromisoformat(iso[0])}
        return set()
    words = re.findall(r"[a-z]+", due.lower())
    terms = Reader().terms(due)
    keys = [term.key for term in terms]
    numbers = [int(key) for key in keys if key.isdecimal() and len(key) <= 4]
    if month := next((key for key in keys if key in _MONTHS), None):
        return _day_of_month(_MONTHS.index(month) + 1, numbers, held_on)
    if weekday := next((key for key in keys if key in known.WEEKDAYS), None):
        return {held_on + timedelta(days) for days in _days_to(known.WEEKDAYS.index(weekday), words, held_on)}
    if "tomorrow" in keys and "after" in words:
        return {held_on + timedelta(2)}
    if named := next((key for key in keys if key in _DAYS_AWAY), None):
        return {held_on + timedelta(_DAYS_AWAY[named])}
    unit = next((word.removesuffix("s") for word in words if word.removesuffix("s") in _DAYS_IN), None)
    if unit and {"in", "within"} & set(words) and not {"working", "business"} & set(words):
        if not numbers and re.search(rf"\ban? {unit}\b", due.lower()):
            numbers = [1]
        return {held_on + timedelta(count * _DAYS_IN[unit]) for count in numbers[:1]}
    return set()


def _day_of_month(month: int, numbers: list[int], held_on: date) -> set[date]:
    """Without a year, it is the nearest such day."""
    years = [number for number in numbers if number > 31] or range(held_on.year - 1, held_on.year + 2)
    days = []
    for year in years:
        with suppress(ValueError, StopIteration):
            days.append(date(year, month, next(number for number in numbers if number <= 31)))
    return set(sorted(days, key=lambda day: abs(day - held_on))[:1])


def _days_to(weekday: int, words: list[str], held_on: date) -> list[int]:
    in_this_week = weekday - held_on.weekday()
    coming = in_this_week % 7 or 7
    if "last" in words:
        return [in_this_week % 7 - 7]
    if "next" in words and "week" in words:
        return [in_this_week + 7]
    if "next" in words:
        return [coming, in_this_week + 7]
    return [coming, in_this_week % 7]


def spoken_forms(due: str, held_on: date | None) -> list[str]:
    """How a due date may have been said in the meeting."""
    if held_on is None or not (days := days_meant(due, held_on)):
        return date_spellings(due)
    forms = []
    if not _ISO.search(due):
        forms.append(due)
    for day in sorted(days):
        day_of_month, weekday = date_spellings(day.isoformat())
        away = (day - held_on).days
        forms.append(day_of_month)
        forms += [word for word, distance in _DAYS_AWAY.items() if distance == away]
        forms += [form for form in (weekday, f"next {weekday}") if day in days_meant(form, held_on)]
        if 0 < away <= _FURTHEST_SPOKEN and away % 7 == 0:
            forms.append(("in a week", "in two weeks")[away // 7 - 1])
        elif 1 < away <= _FURTHEST_SPOKEN:
            forms.append(f"in {away} days")
    return list(dict.fromkeys(forms))
