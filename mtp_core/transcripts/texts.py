"""Reading a document that is only text: a summary, notes, a rubric or a table."""

import io
import os
from typing import Any, NamedTuple

from mtp_core.errors import UsageError
from mtp_core.files import MAX_BYTES, TOO_LARGE, read_limited
from mtp_core.transcripts.decoding import decode
from mtp_core.transcripts.findings import Notice, refusal


class Text(NamedTuple):
    text: str
    path: str
    findings: list[Notice]


def read_text(source: Any, encoding: str | None = None) -> Text:
    """From the path of a text file or DOCX, from an open file, or from bytes."""
    path = str(getattr(source, "name", "<text>"))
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
