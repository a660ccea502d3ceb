"""The real lane's rules about the files that a manifest names: that each is there, and holds what its name promises."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import IO

from mtp_core.base.files import MAX_BYTES, read_limited
from mtp_core.base.wording import quote
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.json_text import Unparsable, parse_bytes
from mtp_core.validation.results import Fault
from mtp_core.validation.routes import follow
from mtp_core.validation.rules.subject import Subject

_HEAD_BYTES = 8192
_SIGNATURES = {
    ".wav": re.compile(rb"(RIFF|RIFX|RF64|BW64)....WAVE", re.DOTALL),
    ".mp4": re.compile(rb"....(ftyp|styp|moov|moof|mdat)", re.DOTALL),
    ".png": re.compile(rb"\x89PNG\r\n\x1a\n"),
}
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def evidence_is_sound(subject: Subject) -> Iterator[Fault]:
    first_use = {}
    if subject.file:
        first_use[BundleFile(subject.folder, str(subject.file)).identity] = "the manifest itself"
    for kind, member in subject.contract.definition("Evidence")["properties"].items():
        for path, name in subject.each(f"/evidence/{kind}"):
            file = BundleFile(subject.folder, name)
            if absence := file.absence:
                yield Fault("evidence-file-exists", path, absence)
            elif file.identity in first_use:
                message = f"{quote(name)} is {first_use[file.identity]}; give each kind of evidence its own file"
                yield Fault("evidence-reused", path, message)
            elif not file.is_inside:
                yield Fault("evidence-outside-bundle", path, str(file.unreadable))
            elif not file.size:
                yield Fault("evidence-empty", path, f"{quote(name)} has no bytes; supply the real file")
            elif mismatch := _type_mismatch(file.path, name, is_binary=member.get("x-binary", False)):
                yield Fault("evidence-wrong-type", path, f"{quote(name)} {mismatch}; supply the real file")
            first_use.setdefault(file.identity, f"also the `{kind}` evidence")


def named_files_exist(subject: Subject) -> Iterator[Fault]:
    for route, _ in subject.contract.marks("x-file"):
        for path, name in follow(subject.document, route):
            if not isinstance(name, str) or not name.strip():
                continue
            file = BundleFile(subject.folder, name)
            # A baseline that is recomputed may have a file for each meeting.
            is_corpus = path[0] == "baseline_comparisons" and "recompute" in subject.document and file.is_folder
            if file.absence and not is_corpus:
                yield Fault("referenced-file-missing", path, file.absence)


RULES = (evidence_is_sound, named_files_exist)


def _type_mismatch(path: Path, name: str, *, is_binary: bool) -> str | None:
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
