"""`read_transcript`: a file, a folder or data in memory becomes a Transcript."""

import hashlib
import io
import json
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any, TypeAlias, TypeGuard, cast

import polars as pl

from mtp_core.base.errors import UsageError
from mtp_core.base.files import MAX_BYTES, TOO_LARGE, PathLike, read_limited
from mtp_core.base.findings import Finding, InvalidInput, refusal
from mtp_core.base.forking import refuse_after_fork
from mtp_core.base.garbage_collection import garbage_collection_paused
from mtp_core.base.options import for_caller
from mtp_core.base.wording import check_choice, counted, printable, quote
from mtp_core.transcripts.artifacts import Origin
from mtp_core.transcripts.detection import detect_format
from mtp_core.transcripts.draft import Draft, FrameSpan
from mtp_core.transcripts.failed_jobs import check_job
from mtp_core.transcripts.folders import FileReader, read_folder
from mtp_core.transcripts.formats import FORMATS, JSON
from mtp_core.transcripts.frame import span_frame
from mtp_core.transcripts.non_speech import without_non_speech
from mtp_core.transcripts.parts import Part, transcript_of
from mtp_core.transcripts.plausibility import implausibilities
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.synthetic import SYNTHETIC_MESSAGE, SYNTHETIC_RULE
from mtp_core.transcripts.transcript import Transcript
from mtp_core.validation.documents import DocumentSource
from mtp_models.dicts.score_result import InputFile

TranscriptData: TypeAlias = DocumentSource | pl.DataFrame
"""A path, bytes, an open file, parsed JSON, a generated model or a span frame. A string is always a path."""

TranscriptSource: TypeAlias = TranscriptData | Transcript
"""Whatever `read_transcript` takes, or the Transcript that it returned."""

_DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
# mtp's own formats lose nothing, and NIST's have their own marks for what is not scored.
_READ_AS_WRITTEN = ("artifact", "parquet", "stm", "ctm", "rttm", "uem")
# Spans take several times the memory of their frame, so only those of a small file wait for the other files.
_FEWEST_BYTES_FOR_OWN_FRAME = 20_000


# Spans hold no cycles, yet the collector scans them as they pile up: a long file takes about 15 % longer with it on.
@garbage_collection_paused()
def read_transcript(
    source: TranscriptData,
    *,
    format: str | None = None,
    lenient: bool = False,
    encoding: str | None = None,
    name: str | None = None,
) -> Transcript:
    """Read a transcript in any supported format.

    Args:
        source: The path of a file or a folder; or an open file, bytes, parsed JSON or a span frame. A string is
            always a path. Several meetings are a mapping of their names to bytes, Paths, open files or Transcripts.
        format: The format's name. By default it is detected from the content.
        lenient: Go on past damage, and list each thing that was skipped in `findings`.
        encoding: The encoding of a file that is not Unicode.
        name: The file name of data in memory. Its stem is the recording's id, unless the format has its own.

    Raises:
        InvalidInput: The input is damaged, or is no transcript.
        OSError: The file cannot be opened.
        UsageError: The format or the encoding does not exist.
    """
    refuse_after_fork()
    if format is not None:
        check_choice("format", format, FORMATS)
    read = partial(_read_file, format=format, lenient=lenient, encoding=encoding)
    if is_by_meeting(source):
        return transcript_of(
            [_read_meeting(*named, read, lenient=lenient) for named in source.items()], "<meetings>", []
        )
    if not isinstance(source, str | os.PathLike):
        name = name or os.path.basename(str(getattr(source, "name", "transcript")))
        return _alone(read(_bytes_of(source), name, PurePath(name).stem))
    transcript = _alone(_read_file_or_folder(source, read, lenient=lenient))
    return replace(transcript, _input=input_file(source, format=format, lenient=lenient, encoding=encoding))


@garbage_collection_paused()
def read_part(path: PathLike, *, lenient: bool = False, encoding: str | None = None) -> Part:
    """As `read_transcript`, for a caller who will join many files, or needs no frame."""
    refuse_after_fork()
    read = partial(_read_file, format=None, lenient=lenient, encoding=encoding)
    return _read_file_or_folder(path, read, lenient=lenient)


def input_file(
    source: TranscriptSource | None, *, format: str | None = None, lenient: bool = False, encoding: str | None = None
) -> InputFile | None:
    """The arguments that read the source again. None for data in memory and for a pipe."""
    if isinstance(source, Transcript):
        return source._input
    if not isinstance(source, str | os.PathLike) or not (os.path.isfile(source) or os.path.isdir(source)):
        return None
    return {"path": os.fspath(source), "format": format, "lenient": lenient, "encoding": encoding}


def read_again(file: InputFile) -> Transcript:
    return read_transcript(file["path"], format=file["format"], lenient=file["lenient"], encoding=file["encoding"])


def as_transcript(source: TranscriptSource, encoding: str | None = None) -> Transcript:
    refuse_after_fork()
    if isinstance(source, Transcript):
        return source
    return read_transcript(source, encoding=encoding)


def transcript_or_prose(source: TranscriptSource, encoding: str | None = None) -> Transcript:
    """As `as_transcript`, but data in memory and Markdown files are plain text when they are in no other format."""
    if isinstance(source, Transcript):
        return source
    read = partial(read_transcript, encoding=encoding)
    if is_by_meeting(source):
        return read(source)
    if isinstance(source, str | os.PathLike):
        return _read_path(source, read)
    refuse_after_fork()
    name = os.path.basename(str(getattr(source, "name", "transcript")))
    with garbage_collection_paused():
        return _alone(_read_data(source, name, partial(_read_file, format=None, lenient=False, encoding=encoding)))


def is_by_meeting(source: object) -> TypeGuard[Mapping[str, Any]]:
    """Whether it maps the names of meetings to their files. Parsed JSON holds no file, so it is never taken for one."""
    if not isinstance(source, Mapping):
        return False
    files = (bytes, bytearray, os.PathLike, Transcript, pl.DataFrame)
    return any(isinstance(value, files) or hasattr(value, "read") for value in source.values())


def one_transcript(source: TranscriptSource, encoding: str | None = None) -> Transcript:
    """The transcript of a single meeting, which may be prose."""
    transcript = transcript_or_prose(source, encoding)
    if len(transcript.recordings) > 1:
        count = counted(len(transcript.recordings), "recording")
        select = for_caller(command="mtp import --recording ID", library="Transcript.select(ID)")
        raise UsageError(f"{printable(transcript.path)} holds {count}; pick one with {select}")
    return transcript


def _read_path(source: PathLike, read: Callable[..., Transcript]) -> Transcript:
    try:
        return read(source)
    except InvalidInput as error:
        if error.findings[0].rule == "unknown-format" and os.fspath(source).endswith(".md"):
            return read(source, format="text")
        raise


def _alone(part: Part) -> Transcript:
    return transcript_of([part], part.path, [])


def _read_file_or_folder(path: PathLike, read: FileReader, *, lenient: bool) -> Part:
    if os.path.isdir(path):
        return Part.of(read_folder(Path(path), read, lenient=lenient))
    with open(path, "rb") as stream:
        return read(read_limited(stream), os.fspath(path), PurePath(path).stem)


def _read_data(source: TranscriptData, name: str, read: FileReader) -> Part:
    """Data in memory that is in no format is read as a `.txt` file would be."""
    data = _bytes_of(source)
    if data is None:
        raise refusal(name, "input-limit", f"the file {TOO_LARGE}")
    stem = PurePath(name).stem
    try:
        return read(data, name, stem)
    except InvalidInput as error:
        if error.findings[0].rule != "unknown-format" and data.strip():
            raise
    return read(data, f"{stem}.txt", stem)


def _read_meeting(meeting: object, source: TranscriptSource, read: FileReader, *, lenient: bool) -> Part:
    if not isinstance(meeting, str) or not meeting.strip():
        raise UsageError(f"a meeting's name must be some text, not {meeting!r}")
    if isinstance(source, Transcript):
        part = Part.of(source)
    elif isinstance(source, str | os.PathLike):
        part = _read_file_or_folder(source, read, lenient=lenient)
    else:
        part = _read_data(source, meeting, read)
    if len(part.origins) > 1:
        raise UsageError(f"the meeting {quote(meeting)} holds {counted(len(part.origins), 'recording')}, not one")
    return part.with_id(meeting)


def _bytes_of(source: object) -> bytes | None:
    """Data in memory as the content of a file. None for a stream past the size limit."""
    if isinstance(source, bytes | bytearray):
        return bytes(source)
    if isinstance(source, io.TextIOBase):
        return source.read(MAX_BYTES + 1).encode(errors="replace")
    if isinstance(source, pl.DataFrame):
        parquet = io.BytesIO()
        source.write_parquet(parquet)
        return parquet.getvalue()
    if hasattr(source, "read"):
        return read_limited(cast(IO[bytes], source))
    try:
        if hasattr(source, "to_document"):
            source = source.to_document()
        return json.dumps(source, indent=1).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"give a path, an open file, bytes, parsed JSON or a span frame: {error}") from None


def _read_file(
    data: bytes | None, path: str, stem: str, *, format: str | None, lenient: bool, encoding: str | None
) -> Part:
    """`data` is None for a file past the limit. `stem` is the recording's id if the format has none."""
    if data is None or len(data) > MAX_BYTES:
        raise refusal(path, "input-limit", f"the file {TOO_LARGE}")
    source = Source(data, path, encoding)
    format = format or detect_format(source)
    draft = Draft(source, stem.encode(errors="replace").decode().strip() or "transcript", lenient)
    with draft.at(1):
        FORMATS[format].read(draft)
    draft.tell_namesakes_apart()
    if format not in _READ_AS_WRITTEN:
        draft.spans = without_non_speech(draft.spans)
    if not data.strip():
        draft.warn(1, "cut-short", "the file is empty, and is read as silence")
    if FORMATS[format].media_type == JSON:
        _report_json_faults(draft)
        if format != "artifact":
            check_job(draft)
    findings = [*draft.notices(), *implausibilities(draft.spans or draft.frame_spans, path)]
    recordings = sorted(draft.recordings or [draft.recording])
    origin = _origin(draft, format)
    origins = dict.fromkeys(recordings, origin)
    for recording, artifact in draft.artifacts.items():
        origins[recording] = replace(origin, artifact=artifact)
    # A file may hold a million recordings, and they usually share their marks.
    by_marks: dict[int, Origin] = {}
    for recording, marks in draft.nist_marks.items():
        if id(marks) not in by_marks:
            by_marks[id(marks)] = replace(origin, nist_marks=marks)
        origins[recording] = by_marks[id(marks)]
    for recording, said in draft.references.items():
        origins[recording] = replace(origin, reference=said)
    if synthetic := draft.synthetic.intersection(recordings):
        findings.append(Finding(rule=SYNTHETIC_RULE, path=path, message=SYNTHETIC_MESSAGE))
        for recording in synthetic:
            origins[recording] = replace(origins[recording], is_synthetic=True)
    return Part(
        speech=_speech(draft),
        from_first_start=draft.has_clock_times,
        unscored=draft.unscored,
        origins=origins,
        findings=findings,
        path=path,
        format=format,
    )


def _report_json_faults(draft: Draft) -> None:
    for fault in draft.source.document.faults:
        if fault.rule == "duplicate-key":
            draft.damage(fault.path, fault.message)
        else:
            draft.warn(fault.path, "encoding", "half of a UTF-16 surrogate pair was replaced")


def _speech(draft: Draft) -> list[FrameSpan] | pl.DataFrame:
    if draft.frame is not None:
        return draft.frame
    spans = _speech_only(draft.spans)
    if len(draft.source.data) < _FEWEST_BYTES_FOR_OWN_FRAME:
        return spans
    return span_frame(spans, from_first_start=draft.has_clock_times)


def _speech_only(spans: list[FrameSpan]) -> list[FrameSpan]:
    """A turn without words is speech only in a recording that has no words at all, as in RTTM."""
    with_words = {span.recording for span in spans if span.text}
    if not with_words:
        return spans
    return [span for span in spans if span.text or span.recording not in with_words]


def _origin(draft: Draft, format: str) -> Origin:
    source = draft.source
    extension = source.suffix.removeprefix(".")
    if not (extension.isascii() and extension.isalnum()):
        extension = "bin"
    return Origin(
        path=source.path,
        format=format,
        sha256=hashlib.sha256(source.data).hexdigest(),
        extension=extension,
        media_type=_DOCX if source.is_docx else FORMATS[format].media_type,
        platform=FORMATS[format].platform,
        has_names=FORMATS[format].has_names,
        has_clock_times=draft.has_clock_times,
    )
