"""Reading a document that is only text: a summary, notes, a rubric or a table."""

import io
import os
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from mtp_core.base.decoding import decode
from mtp_core.base.errors import UsageError
from mtp_core.base.files import MAX_BYTES, TOO_LARGE, read_limited
from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import InvalidInput, Notice, refusal
from mtp_core.transcripts.times import Damage
from mtp_core.validation.documents import read_document

T = TypeVar("T")


class Text(NamedTuple):
    text: str
    path: str
    findings: list[Notice]


def read_text(source: Any, encoding: str | None = None) -> Text:
    """From the path of a text file or DOCX, from an open file, or from bytes."""
    path = str(getattr(source, "name", "<text>"))
    if isinstance(source, str) and ("\n" in source or len(source) > 1_000):
        raise UsageError("a string is taken for a path; give the text itself as bytes")
    if isinstance(source, str | os.PathLike):
        with open(path := os.fspath(source), "rb") as stream:
            data = read_limited(stream)
    elif isinstance(source, io.TextIOBase):
        data = source.read(MAX_BYTES + 1).encode(errors="replace")
    elif isinstance(source, bytes) or hasattr(source, "read"):
        data = source if isinstance(source, bytes) else read_limited(source)
    else:
        raise UsageError(f"give a path, an open file or bytes, not {type(source).__name__}")
    if data is None or len(data) > MAX_BYTES:
        raise refusal(path, "input-limit", f"the file {TOO_LARGE}")
    text, findings = decode(data, path, encoding)
    return Text(text, path, findings)


def named_stream(content: bytes, name: str) -> io.BytesIO:
    """Bytes that every reader takes for a file of that name."""
    stream = io.BytesIO(content)
    stream.name = name
    return stream


def read_json_lines(source: Any, rule: str, read: Callable[[int, JsonObject], T]) -> list[T]:
    """What `read` makes of each line's number and object. It raises Damage, and every damaged line is reported."""
    text, path, _ = read_text(source)
    rows, faults = [], []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                document = read_document(line.encode())
                if problem := document.failure or next(iter(document.faults), None):
                    raise Damage(f"{problem.message} (each line is one JSON object)")
                if not isinstance(document.value, dict):
                    raise Damage("each line must be one JSON object")
                rows.append(read(number, document.value))
        except Damage as damage:
            faults.append(Notice(severity="error", rule=rule, path=path, line=number, message=str(damage)))
    if faults or not rows:
        raise InvalidInput(faults) if faults else refusal(path, rule, "the file has no rows")
    return rows
