"""`read_transcript`: a file, a folder or data in memory becomes a Transcript."""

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
from mtp_core.base.forking import refuse_after_fork
from mtp_core.base.garbage_collection import garbage_collection_paused
from mtp_core.base.notices import InvalidInput, refusal
from mtp_core.base.options import for_caller
from mtp_core.base.wording import check_choice, counted, printable, quote
from mtp_core.transcripts.folders import joined, read_folder
from mtp_core.transcripts.formats import FORMATS
from mtp_core.transcripts.single_file import read_file
from mtp_core.transcripts.transcript import Transcript, with_id
from mtp_core.validation.documents import DocumentSource
from mtp_models.dicts.score_result import InputFile

TranscriptData: TypeAlias = DocumentSource | pl.DataFrame
"""A path, bytes, an open file, parsed JSON, a generated model or a span frame. A string is always a path."""

TranscriptSource: TypeAlias = TranscriptData | Transcript
"""Whatever `read_transcript` takes, or the Transcript that it returned."""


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
    read = partial(read_file, format=format, lenient=lenient, encoding=encoding)
    if is_by_meeting(source):
        return _read_meetings(source, partial(read_transcript, format=format, lenient=lenient, encoding=encoding))
    if not isinstance(source, str | os.PathLike):
        name = name or os.path.basename(str(getattr(source, "name", "transcript")))
        return read(_bytes_of(source), name, PurePath(name).stem)
    if os.path.isdir(source):
        transcript = read_folder(Path(source), read, lenient=lenient)
    else:
        with open(source, "rb") as stream:
            transcript = read(read_limited(stream), os.fspath(source), PurePath(source).stem)
    return replace(transcript, _input=input_file(source, format=format, lenient=lenient, encoding=encoding))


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
    return _read_data(source, os.path.basename(str(getattr(source, "name", "transcript"))), read)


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


def _read_data(source: TranscriptData, name: str, read: Callable[..., Transcript]) -> Transcript:
    """Data in memory that is in no format is read as a `.txt` file would be."""
    data = _bytes_of(source)
    if data is None:
        raise refusal(name, "input-limit", f"the file {TOO_LARGE}")
    try:
        return read(data, name=name)
    except InvalidInput as error:
        if error.findings[0].rule != "unknown-format" and data.strip():
            raise
    return read(data, name=f"{PurePath(name).stem}.txt")


def _read_meetings(sources: Mapping[str, Any], read: Callable[..., Transcript]) -> Transcript:
    parts = []
    for meeting, source in sources.items():
        if not isinstance(meeting, str) or not meeting.strip():
            raise UsageError(f"a meeting's name must be some text, not {meeting!r}")
        if isinstance(source, Transcript):
            part = source
        elif isinstance(source, str | os.PathLike):
            part = read(source)
        else:
            part = _read_data(source, meeting, read)
        if len(part.recordings) > 1:
            raise UsageError(
                f"the meeting {quote(meeting)} holds {counted(len(part.recordings), 'recording')}, not one"
            )
        parts.append(with_id(part, meeting))
    return joined(parts, "<meetings>", [])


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
