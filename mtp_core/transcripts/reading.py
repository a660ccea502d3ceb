"""`read_transcript`: a file, a folder or data in memory becomes a Transcript."""

import io
import json
import os
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import IO, TypeAlias, cast

import polars as pl

from mtp_core.base.errors import UsageError
from mtp_core.base.files import MAX_BYTES, read_limited
from mtp_core.base.garbage_collection import garbage_collection_paused
from mtp_core.base.notices import InvalidInput
from mtp_core.base.wording import check_choice, counted, printable
from mtp_core.transcripts.folders import read_folder
from mtp_core.transcripts.formats import FORMATS
from mtp_core.transcripts.single_file import read_file
from mtp_core.transcripts.transcript import Transcript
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
            always a path.
        format: The format's name. By default it is detected from the content.
        lenient: Go on past damage, and list each thing that was skipped in `findings`.
        encoding: The encoding of a file that is not Unicode.
        name: The file name of data in memory. Its stem is the recording's id, unless the format has its own.

    Raises:
        InvalidInput: The input is damaged, or is no transcript.
        OSError: The file cannot be opened.
        UsageError: The format or the encoding does not exist.
    """
    if format is not None:
        check_choice("format", format, FORMATS)
    read = partial(read_file, format=format, lenient=lenient, encoding=encoding)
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


def as_transcript(source: TranscriptSource) -> Transcript:
    if isinstance(source, Transcript):
        return source
    return read_transcript(source)


def one_transcript(source: TranscriptSource) -> Transcript:
    """The transcript of a single meeting, which may be prose."""
    transcript = _transcript_or_prose(source)
    if len(transcript.recordings) > 1:
        count = counted(len(transcript.recordings), "recording")
        raise UsageError(f"{printable(transcript.path)} holds {count}; pick one with `mtp import --recording ID`")
    return transcript


def _transcript_or_prose(source: TranscriptSource) -> Transcript:
    """Data in memory and Markdown files are read as plain text when they are in no other format."""
    if isinstance(source, Transcript):
        return source
    if not isinstance(source, str | os.PathLike):
        return read_transcript(source, name="transcript.txt")
    try:
        return read_transcript(source)
    except InvalidInput as error:
        if error.findings[0].rule == "unknown-format" and os.fspath(source).endswith(".md"):
            return read_transcript(source, format="text")
        raise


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
