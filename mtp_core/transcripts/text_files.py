"""Reading a document that is only text: a summary, notes, a rubric or a table."""

import io
import os
from collections.abc import Callable
from typing import IO, Any, NamedTuple, TypeAlias, TypeVar, cast

from mtp_core.base.decoding import file_text
from mtp_core.base.errors import UsageError
from mtp_core.base.files import MAX_BYTES, TOO_LARGE, PathLike, read_limited
from mtp_core.base.findings import Finding, InvalidInput, refusal
from mtp_core.base.json_values import JsonObject
from mtp_core.transcripts.times import Damage
from mtp_core.validation.documents import ByteReader, read_document

T = TypeVar("T")

TextSource: TypeAlias = PathLike | bytes | IO[Any] | ByteReader
"""The path of a text file or a DOCX, its bytes, or the open file. A string is always a path."""


class Text(NamedTuple):
    text: str
    path: str
    findings: list[Finding]


def read_text(source: TextSource, encoding: str | None = None) -> Text:
    data, path = read_bytes(source)
    return Text(file_text(data, path, encoding), path, [])


def _is_no_path(text: str) -> bool:
    """No common file system takes a name of more than 255 bytes."""
    names = text.replace(os.sep, "/").split("/")
    has_long_name = any(len(name.encode(errors="replace")) > 255 for name in names)
    return "\n" in text or len(text) > 1_000 or (has_long_name and not os.path.exists(text))


def read_bytes(source: TextSource) -> tuple[bytes, str]:
    """The content, and the path to name in messages."""
    path = str(getattr(source, "name", "<text>"))
    if isinstance(source, str) and _is_no_path(source):
        raise UsageError("a string is taken for a path; give the text itself as bytes")
    if isinstance(source, str | os.PathLike):
        path = os.fspath(source)
        with open(path, "rb") as stream:
            data = read_limited(stream)
    elif isinstance(source, io.TextIOBase):
        data = source.read(MAX_BYTES + 1).encode(errors="replace")
    elif isinstance(source, bytes):
        data = source
    elif hasattr(source, "read"):
        data = read_limited(cast(IO[bytes], source))
    else:
        raise UsageError(f"give a path, an open file or bytes, not {type(source).__name__}")
    if data is None or len(data) > MAX_BYTES:
        raise refusal(path, "input-limit", f"the file {TOO_LARGE}")
    return data, path


def named_stream(content: bytes, name: str) -> io.BytesIO:
    """Bytes that every reader takes for a file of that name."""
    stream = io.BytesIO(content)
    stream.name = name
    return stream


def read_json_lines(
    source: TextSource, rule: str, read: Callable[[int, JsonObject], T], encoding: str | None = None
) -> list[T]:
    """Call `read` with each line's number and object, and list the results.

    `read` raises Damage for a bad line. All bad lines are reported together, under the id `rule`.
    """
    text, path, _ = read_text(source, encoding)
    rows, faults = [], []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            rows.append(read(number, _json_object(line)))
        except Damage as damage:
            faults.append(Finding(severity="error", rule=rule, path=path, line=number, message=str(damage)))
    if faults:
        raise InvalidInput(faults)
    if not rows:
        raise refusal(path, rule, "the file has no rows")
    return rows


def _json_object(line: str) -> JsonObject:
    document = read_document(line.encode())
    if problem := document.failure or next(iter(document.faults), None):
        raise Damage(f"{problem.message} (each line is one JSON object)")
    if not isinstance(document.value, dict):
        raise Damage("each line must be one JSON object")
    return document.value
