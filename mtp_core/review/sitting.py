"""What the page is told of a review, and what it may change. It never learns which system wrote what."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike, real_path
from mtp_core.base.wording import printable, quote
from mtp_core.review.storage import ReviewFile

if TYPE_CHECKING:
    from mtp_core.review.sounds import Sound

Row = Mapping[str, Any]

_SPEECH = "mtp.speech_review.v1"
_ROW = ("section", "text", "owner", "due")


class AnsweredElsewhere(Exception):
    """The file has an answer that the page had not seen."""


class Sitting:
    """One run of the page. Making it raises whatever would stop the reviewer later."""

    def __init__(self, path: PathLike) -> None:
        self.file = ReviewFile(path)
        self.id = _digest(str(real_path(path)))
        self._items: dict[str, Row] = {}
        self._sounds: dict[str, Sound] = {}
        self._meetings: dict[str, Row] = {}
        review = self.file.read()
        self.is_speech = review["kind"] == _SPEECH
        self._take_in(review)

    def overview(self) -> dict[str, Any]:
        review = self.file.read()
        self._take_in(review)
        return {
            "id": self.id,
            "file": printable(Path(self.file.path).name),
            "is_speech": self.is_speech,
            "reviewer": review.get("reviewer"),
            "items": list(map(self._shown, review["items"])),
        }

    def clip(self, key: str) -> bytes:
        from mtp_core.review.sounds import clip_as_wav

        item: Any = self._items[key]
        return clip_as_wav(self._sounds[item["meeting"]], item)

    def evidence(self, key: str) -> dict[str, Any]:
        """What a row is checked against: the transcript, or for a row of the reference one system's notes."""
        item = self._items[key]
        meeting = self._meetings[item["meeting"]]
        if item["notes"] is not None:
            return {"lines": [_texts(row, _ROW) for row in meeting["notes"][int(item["notes"])]], "likely": []}
        lines = [_texts(own, ("speaker", "text")) | {"start_s": own.get("start_s")} for own in meeting["passages"]]
        return {"lines": lines, "likely": [place for place in item["likely"] if place < len(lines)]}

    def answer(self, key: str, answer: str, was: str | None) -> None:
        """`was` is the answer that the page shows, which is the only one that it may replace."""
        with self.file.changing() as review:
            item = next((own for own in review["items"] if _key(own) == key), None)
            if item is None:
                raise UsageError("the file has changed, and this item is not in it; reload the page")
            if not self.is_speech and answer not in _choices(item):
                raise UsageError(f"the answer must be {' or '.join(_choices(item))}")
            if item["answer"] not in (was, answer):
                raise AnsweredElsewhere
            item["answer"] = answer

    def sign(self, name: str) -> None:
        with self.file.changing() as review:
            review["reviewer"] = review.get("reviewer") or name

    def _take_in(self, review: Any) -> None:
        """Another command may have added items."""
        items = {_key(item): item for item in review["items"]}
        if items.keys() == self._items.keys():
            return
        if self.is_speech:
            from mtp_core.review.sounds import checked_sounds

            self._sounds = checked_sounds(review, self.file.path)
        else:
            self._meetings = {meeting["id"]: meeting for meeting in review["meetings"]}
            for item in items.values():
                meeting = self._meetings.get(item["meeting"])
                if meeting is None or (item["notes"] is not None and item["notes"] >= len(meeting["notes"])):
                    message = f"the meeting or the notes of the item {quote(item['id'])} are not in it"
                    raise DataError(f"{printable(str(self.file.path))}: {message}; change only an `answer`")
        self._items = items

    def _shown(self, item: Row) -> dict[str, Any]:
        shown = {"key": _key(item), "meeting": printable(item["meeting"]), "answer": item["answer"]}
        if not self.is_speech:
            return shown | _texts(item, _ROW) | {"choices": _choices(item)}
        disputed = [{name: own[name] for name in ("start", "end", "others")} for own in item.get("disputed", ())]
        return shown | {name: item[name] for name in ("start_s", "end_s", "draft")} | {"disputed": disputed}


def _choices(item: Row) -> tuple[str, str]:
    return ("supported", "unsupported") if item["notes"] is None else ("present", "omitted")


def _texts(row: Row, names: tuple[str, ...]) -> dict[str, Any]:
    """With control characters spelled out, so that none can reorder what the reviewer reads."""
    return {name: printable(" ".join((row.get(name) or "").split())) for name in names}


def _key(item: Row) -> str:
    """A clip's id alone would also fit another draw's clip."""
    return _digest([item["id"], *(float(item.get(name, 0)) for name in ("start_s", "end_s"))])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:20]
