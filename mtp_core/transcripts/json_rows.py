"""Detecting and reading vendors' JSON, where any member may be absent or of another type."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import groupby
from typing import Any

from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.base.wording import listing, quote
from mtp_core.transcripts.draft import Draft, Word
from mtp_core.transcripts.times import SECOND, Damage, read_number

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

_SAMPLE_SIZE = 200
"""How many items of each list are looked at."""


@dataclass(frozen=True, slots=True)
class Row:
    """A JSON object and its place. Where several keys are given, the first that is not null counts."""

    draft: Draft
    members: JsonObject
    path: JsonPath = ()

    def get(self, *keys: str) -> Any:
        for key in keys:
            if (value := self.members.get(key)) is not None:
                return value
        return None

    def need(self, *keys: str) -> Any:
        if (value := self.get(*keys)) is None:
            raise Damage(f"{listing(keys[:1])} is missing")
        return value

    def text(self, *keys: str) -> str:
        if not isinstance(value := self.need(*keys), str):
            raise Damage(f"{listing(keys[:1])} must be text, not {quote(value)}")
        return value

    def label(self, *keys: str) -> str | None:
        """The first of these members that is not blank, as text. The number 0 counts as a label."""
        for key in keys:
            value = self.members.get(key)
            if isinstance(value, dict | list | bool):
                raise Damage(f"{quote(key)} must be text or a number, not {quote(value)}")
            if value is not None and (label := str(value).strip()):
                return label
        return None

    def time(self, key: str, unit: int = SECOND) -> int:
        return read_number(self.need(key), unit)

    def instant(self, key: str) -> int:
        """An RFC 3339 time, counted from 1970."""
        text = self.text(key)
        try:
            moment = datetime.fromisoformat(text.upper())
        except ValueError:
            raise Damage(f"{quote(text)} is not a time like `2026-03-02T09:00:00Z`") from None
        self.draft.has_clock_times = True
        return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(microseconds=1)

    def child(self, key: str) -> "Row":
        """The object at `key`, or an empty one where there is none."""
        if not isinstance(value := self.members.get(key), dict | None):
            raise Damage(f"{quote(key)} must be an object, not {quote(value)}")
        return Row(self.draft, value or {}, (*self.path, key))

    def rows(self, key: str) -> list["Row"]:
        return rows_of(self.draft, self.members.get(key), (*self.path, key))

    def word(self, text: str, start: str, end: str, speaker: str | None, unit: int = SECOND) -> Word:
        """A word, with the times at `start` and `end` if it has them."""
        times = [self.members.get(key) for key in (start, end)]
        # WhisperX writes NaN, the one value that differs from itself, for a word that it could not align.
        if any(time is None or time != time for time in times):
            return Word(" ".join(text.split()), None, None, speaker)
        first, last = (read_number(time, unit) for time in times)
        if last < first:
            raise Damage(f"the word {quote(text)} ends before it starts")
        confidence = read_confidence(self.get("confidence", "score", "probability"))
        return Word(" ".join(text.split()), first, last, speaker, confidence)


def read_confidence(value: Any) -> float | None:
    """A number from 0 to 1, or its text. Anything else counts as no confidence."""
    try:
        confidence = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    if 0 <= confidence <= 1:
        return confidence
    return None


def root(draft: Draft) -> Row:
    if not isinstance(draft.source.json, dict):
        raise draft.refusal((), "unknown-format", "this format is one JSON object, and the file holds something else")
    return Row(draft, draft.source.json)


def roots(draft: Draft) -> list[Row]:
    """The objects of a file that holds one object or a list of them."""
    if isinstance(draft.source.json, list):
        return rows_of(draft, draft.source.json)
    return [root(draft)]


def rows_of(draft: Draft, items: Any, path: JsonPath = ()) -> list[Row]:
    """The objects of a list. Null counts as an empty list."""
    if not isinstance(items, list | None):
        draft.damage(path, f"must be a list, not {quote(items)}")
        return []
    rows = []
    for index, item in enumerate(items or ()):
        if isinstance(item, dict):
            rows.append(Row(draft, item, (*path, index)))
        else:
            draft.damage((*path, index), f"must be an object, not {quote(item)}")
    return rows


def read_words(rows: Iterable[Row], read: Callable[[Row], Word], *, are_optional: bool = False) -> list[Word]:
    """Words are optional where their segment has the text and the times: a broken one then loses no speech."""
    words = []
    for row in rows:
        try:
            words.append(read(row))
        except Damage as damage:
            if are_optional:
                row.draft.warn(row.path, "word-times", f"{damage}, so this word has no times")
            else:
                row.draft.damage(row.path, str(damage))
    return [word for word in words if word.text]


def add_runs(draft: Draft, words: Iterable[Word], recording: str | None = None) -> None:
    """One span for each run of words by one speaker."""
    for speaker, group in groupby(words, key=lambda word: word.speaker):
        run = list(group)
        start = min((word.start for word in run if word.start is not None), default=None)
        end = max((word.end for word in run if word.end is not None), default=None)
        draft.add(speaker, start, end, " ".join(word.text for word in run), recording=recording, words=run)


def add_whole_text(row: Row, key: str, recording: str | None = None) -> None:
    """A result that lists no segments or words may still hold its text."""
    if not row.draft.spans and row.get(key) is not None:
        with row.draft.at(row.path):
            row.draft.add(None, None, None, row.text(key), recording=recording)


def values_at(value: Any, path: str) -> Iterator[Any]:
    """The values at a path of keys such as `results/alternatives`. The path steps through the lists on its way."""
    key, _, rest = path.partition("/")
    items = [value]
    if isinstance(value, list):
        items = value[:_SAMPLE_SIZE]
    for item in items:
        if not isinstance(item, dict) or key not in item:
            continue
        if rest:
            yield from values_at(item[key], rest)
        else:
            yield item[key]


def has_any(value: Any, *paths: str) -> bool:
    """Whether one of the paths leads to a member, even to one that is null."""
    return any(True for path in paths for _ in values_at(value, path))


def has_all(value: Any, *paths: str) -> bool:
    return all(has_any(value, path) for path in paths)


def has_number(value: Any, path: str) -> bool:
    return any(type(found) in (int, float) for found in values_at(value, path))
