"""Whether a file holds what its name promises."""

import codecs
import re
from pathlib import Path, PurePath
from typing import IO

from mtp_core.base.files import MAX_BYTES, read_limited
from mtp_core.validation.json_text import Unparsable, parse_bytes

_HEAD_BYTES = 8192
_SIGNATURES = {
    ".wav": re.compile(rb"(RIFF|RIFX|RF64|BW64)....WAVE", re.DOTALL),
    ".mp4": re.compile(rb"....(ftyp|styp|moov|moof|mdat)", re.DOTALL),
    ".png": re.compile(rb"\x89PNG\r\n\x1a\n"),
}
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def type_mismatch(path: Path, name: str, *, is_binary: bool) -> str | None:
    """How the content differs from what the suffix of `name` promises, or None."""
    suffix = PurePath(name).suffix.lower()
    try:
        with path.open("rb") as stream:
            head = stream.read(_HEAD_BYTES)
            stream.seek(0)
            if is_binary and _is_text(head):
                return "is plain text, not a recording or a picture"
            if suffix in _SIGNATURES and not _SIGNATURES[suffix].match(head):
                return f"does not begin as {suffix[1:].upper()} files do"
            if suffix == ".json" and (data := read_limited(stream)) is not None:
                return _json_problem(data, "is not JSON")
            if suffix == ".jsonl":
                return _json_lines_problem(stream)
            return None
    except OSError as error:
        return f"cannot be read ({error.strerror})"


def _is_text(head: bytes) -> bool:
    try:
        # Incremental, because the head may end inside a character.
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return False
    return not _CONTROL_BYTE.search(head)


def _json_lines_problem(stream: IO[bytes]) -> str | None:
    for number, line in enumerate(iter(lambda: stream.readline(MAX_BYTES), b""), start=1):
        if line.strip() and (problem := _json_problem(line, f"is not JSON Lines at line {number}")):
            return problem
    return None


def _json_problem(data: bytes, verdict: str) -> str | None:
    try:
        parsed = parse_bytes(data)
    except Unparsable:
        return verdict
    if parsed.has_constants:
        return f"{verdict}: it holds NaN or Infinity"
    return None
