"""A folder of transcripts becomes one corpus."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from mtp_core.base.errors import UsageError
from mtp_core.base.files import read_limited, visible_files
from mtp_core.base.findings import Finding, InvalidInput, refusal
from mtp_core.base.wording import printable, quote
from mtp_core.transcripts.artifacts import Origin
from mtp_core.transcripts.formats import FORMATS
from mtp_core.transcripts.parts import Part, transcript_of
from mtp_core.transcripts.transcript import Transcript

_SUFFIXES = {".txt", ".json", ".jsonl", ".seglst", ".docx", ".tsv", ".parquet", *(f.suffix for f in FORMATS.values())}
# A larger file with another suffix is probably a recording, and is skipped unread.
_MOST_BYTES_WITH_OTHER_SUFFIX = 8 * 2**20

FileReader = Callable[[bytes | None, str, str], Part]
"""Called with a file's content, its path, and the id for a recording that has none."""


def read_folder(folder: Path, read: FileReader, *, lenient: bool) -> Transcript:
    parts: list[Part] = []
    findings: list[Finding] = []
    for file in visible_files(folder):
        try:
            parts.append(_read_member(folder, file, read))
        except InvalidInput as error:
            findings += _findings_of_unread(file, error, lenient=lenient)
    if any(part.format != "uem" for part in parts):
        for part in parts:
            if part.format == "uem":
                findings.append(_as_skipped(Finding(rule="not-speech", path=part.path, message="a UEM is no speech")))
        parts = [part for part in parts if part.format != "uem"]
    origins: dict[str, Origin] = {}
    for part in list(parts):
        if twice := [recording for recording in part.origins if recording in origins]:
            message = (
                f"the recording {quote(twice[0])} is also in {printable(origins[twice[0]].path)}; keep it in one file"
            )
            notice = Finding(severity="error", rule="duplicate-recording", path=part.path, line=1, message=message)
            if lenient:
                notice = _as_skipped(notice)
            findings.append(notice)
            parts.remove(part)
        else:
            origins |= part.origins
    if errors := [notice for notice in findings if notice.severity == "error"]:
        raise InvalidInput(errors)
    if not parts:
        raise UsageError(f"the folder {printable(str(folder))} holds no transcript that can be read")
    return transcript_of(parts, str(folder), findings)


def _read_member(folder: Path, file: Path, read: FileReader) -> Part:
    if file.stem.upper() in ("README", "LICENSE", "LICENCE"):
        raise refusal(str(file), "not-speech", "it describes the folder")
    if file.suffix.lower() not in _SUFFIXES and file.stat().st_size > _MOST_BYTES_WITH_OTHER_SUFFIX:
        raise refusal(str(file), "unknown-format", "it is not named as a transcript is")
    # The id includes the subfolders, because Zoom gives every meeting a folder with the same file name in it.
    recording = file.relative_to(folder).with_suffix("").as_posix()
    with file.open("rb") as stream:
        return read(read_limited(stream), str(file), recording)


def _findings_of_unread(file: Path, error: InvalidInput, *, lenient: bool) -> list[Finding]:
    """Warnings for a file that is no transcript. A damaged transcript keeps its errors, unless `lenient`."""
    first = error.findings[0]
    if file.suffix.lower() not in _SUFFIXES and first.rule in ("unknown-format", "encoding"):
        return [_as_skipped(replace(first, line=None, message="it is no transcript"))]
    if lenient or first.rule == "not-speech":
        return [_as_skipped(notice) for notice in error.findings]
    return error.findings


def _as_skipped(notice: Finding) -> Finding:
    return replace(notice, severity="warning", message=f"skipped the file: {notice.message}")
