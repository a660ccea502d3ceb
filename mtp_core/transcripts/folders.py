"""A folder of transcripts becomes one corpus."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import polars as pl

from mtp_core.base.errors import UsageError
from mtp_core.base.files import read_limited, visible_files
from mtp_core.base.notices import InvalidInput, Notice, refusal
from mtp_core.base.wording import printable, quote
from mtp_core.transcripts.artifacts import Origin
from mtp_core.transcripts.formats import FORMATS
from mtp_core.transcripts.transcript import Transcript

_SUFFIXES = {".txt", ".json", ".jsonl", ".seglst", ".docx", ".tsv", ".parquet", *(f.suffix for f in FORMATS.values())}
_LARGEST_STRANGER = 8 * 2**20


def read_folder(folder: Path, read: Callable[[bytes | None, str, str], Transcript], *, lenient: bool) -> Transcript:
    parts: list[Transcript] = []
    findings: list[Notice] = []
    for file in visible_files(folder):
        is_expected = file.suffix.lower() in _SUFFIXES
        try:
            if file.stem.upper() in ("README", "LICENSE", "LICENCE"):
                raise refusal(str(file), "not-speech", "it describes the folder")
            if not is_expected and file.stat().st_size > _LARGEST_STRANGER:
                raise refusal(str(file), "unknown-format", "it is not named as a transcript is")
            with file.open("rb") as stream:
                # Zoom gives every meeting a folder, and the same file name in each.
                stem = file.relative_to(folder).with_suffix("").as_posix()
                parts.append(read(read_limited(stream), str(file), stem))
        except InvalidInput as error:
            first = error.findings[0]
            if not is_expected and first.rule in ("unknown-format", "encoding"):
                findings.append(_as_skipped(replace(first, line=None, message="it is no transcript")))
            else:
                findings += (
                    map(_as_skipped, error.findings) if lenient or first.rule == "not-speech" else error.findings
                )
    if any(part.format != "uem" for part in parts):
        regions = [
            Notice(rule="not-speech", path=p.path, message="a UEM is no speech") for p in parts if p.format == "uem"
        ]
        findings += map(_as_skipped, regions)
        parts = [part for part in parts if part.format != "uem"]
    origins: dict[str, Origin] = {}
    for part in list(parts):
        if twice := [recording for recording in part.recordings if recording in origins]:
            message = (
                f"the recording {quote(twice[0])} is also in {printable(origins[twice[0]].path)}; keep it in one file"
            )
            notice = Notice(severity="error", rule="duplicate-recording", path=part.path, line=1, message=message)
            findings.append(_as_skipped(notice) if lenient else notice)
            parts.remove(part)
        else:
            origins |= part._origins
    if errors := [notice for notice in findings if notice.severity == "error"]:
        raise InvalidInput(errors)
    if not parts:
        raise UsageError(f"the folder {printable(str(folder))} holds no transcript that can be read")
    formats = {part.format for part in parts}
    return Transcript(
        frame=pl.concat(part.frame for part in parts).sort("recording", maintain_order=True),
        recordings=tuple(sorted(origins)),
        unscored=pl.concat(part.unscored for part in parts),
        findings=[*findings, *(notice for part in parts for notice in part.findings)],
        path=str(folder),
        format=formats.pop() if len(formats) == 1 else "mixed",
        _origins=origins,
    )


def _as_skipped(notice: Notice) -> Notice:
    return replace(notice, severity="warning", message=f"skipped the file: {notice.message}")
