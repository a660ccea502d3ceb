"""`read_transcript`: a file, a folder or data in memory becomes a Transcript."""

import io
import json
import os
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any

import polars as pl

from mtp_core.base.errors import UsageError
from mtp_core.base.files import MAX_BYTES, read_limited
from mtp_core.base.garbage_collection import collector_paused
from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import InvalidInput
from mtp_core.base.wording import check_choice, counted, printable
from mtp_core.transcripts.folders import read_folder
from mtp_core.transcripts.formats import FORMATS
from mtp_core.transcripts.single_file import read_file
from mtp_core.transcripts.transcript import Transcript


@collector_paused()
def read_transcript(
    source: Any,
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
    source: Any, *, format: str | None = None, lenient: bool = False, encoding: str | None = None
) -> JsonObject | None:
    """How to read the source again; None for data in memory, or from a pipe."""
    if isinstance(source, Transcript):
        return source._input
    if not isinstance(source, str | os.PathLike) or not (os.path.isfile(source) or os.path.isdir(source)):
        return None
    return {"path": os.fspath(source), "format": format, "lenient": lenient, "encoding": encoding}


def read_again(file: JsonObject) -> Transcript:
    return read_transcript(file["path"], format=file["format"], lenient=file["lenient"], encoding=file["encoding"])


def as_transcript(source: Any) -> Transcript:
    return source if isinstance(source, Transcript) else read_transcript(source)


def one_transcript(source: Any) -> Transcript:
    """The transcript of one meeting. Text in memory that is in no other format is taken for prose."""
    if not isinstance(source, Transcript):
        is_file = isinstance(source, str | os.PathLike)
        try:
            source = read_transcript(source, name=None if is_file else "transcript.txt")
        except InvalidInput as error:
            if error.findings[0].rule != "unknown-format" or not (is_file and os.fspath(source).endswith(".md")):
                raise
            source = read_transcript(source, format="text")
    if len(source.recordings) > 1:
        count = counted(len(source.recordings), "recording")
        raise UsageError(f"{printable(source.path)} holds {count}; pick one with `mtp import --recording ID`")
    transcript: Transcript = source
    return transcript


def _bytes_of(source: Any) -> bytes | None:
    if isinstance(source, bytes | bytearray):
        return bytes(source)
    if isinstance(source, io.TextIOBase):
        return source.read(MAX_BYTES + 1).encode(errors="replace")
    if isinstance(source, pl.DataFrame):
        source.write_parquet(saved := io.BytesIO())
        return saved.getvalue()
    if hasattr(source, "read"):
        return read_limited(source)
    try:
        return json.dumps(source.to_document() if hasattr(source, "to_document") else source, indent=1).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"give a path, an open file, bytes, parsed JSON or a span frame: {error}") from None
