"""`write_transcript` and `format_transcript`: a Transcript in another format."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path, PurePath

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike, file_names, permissions_of_files, read_limited, write_atomically
from mtp_core.base.findings import Finding, InvalidInput
from mtp_core.base.forking import refuse_after_fork
from mtp_core.base.options import for_caller, option
from mtp_core.base.wording import check_choice, counted, printable, quote
from mtp_core.transcripts.detection import detect_format
from mtp_core.transcripts.draft import FrameSpan
from mtp_core.transcripts.formats import FORMATS
from mtp_core.transcripts.frame import span_frame
from mtp_core.transcripts.recognition import extent
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.transcript import Transcript, origins_of, spans_of, synthetic_recordings
from mtp_core.transcripts.word_turns import MAX_PAUSE
from mtp_core.transcripts.writers import cues, nist, structured

_EDITED_BY_HAND = ("csv", "stm", "rttm", "vtt", "srt")
"""Such a file may be a reference that took hours to correct, so the one that is replaced is kept."""


@dataclass(frozen=True)
class Writer:
    write: Callable[[Transcript], str | bytes]
    suffix: str
    holds: tuple[str, ...]
    """What the format can hold: `several` recordings, `untimed` speech, and the keys of `_LOSSES`."""


WRITERS = {
    "artifact": Writer(
        structured.artifact, ".json", ("words", "untimed", "text", "turns", "spaces", "estimates", "synthetic")
    ),
    "rttm": Writer(nist.rttm, ".rttm", ("several", "turns", "estimates", "synthetic", "unscored")),
    "stm": Writer(
        nist.stm, ".stm", ("several", "text", "turns", "estimates", "synthetic", "unscored", "choices", "channels")
    ),
    "seglst": Writer(
        structured.seglst, ".seglst.json", ("several", "untimed", "text", "turns", "spaces", "estimates", "synthetic")
    ),
    "vtt": Writer(cues.vtt, ".vtt", ("text", "spaces", "estimates", "synthetic")),
    "srt": Writer(cues.srt, ".srt", ("text", "spaces")),
    "csv": Writer(structured.csv, ".csv", ("several", "untimed", "text", "turns", "spaces", "estimates", "synthetic")),
    "parquet": Writer(
        structured.parquet,
        ".parquet",
        ("words", "several", "untimed", "text", "turns", "spaces", "estimates", "synthetic", "unscored"),
    ),
}

_LOSSES: dict[str, tuple[Callable[[Transcript], bool], str]] = {
    "turns": (lambda t: "" in t.frame["text"], "has no place for a turn without words, so these are left out"),
    "spaces": (
        lambda t: bool(nist.renamed(t)),
        "cannot hold a space in a name or an id, nor some first characters, so `_` is written",
    ),
    "estimates": (lambda t: "estimated" in t.frame["timing"], "cannot mark the estimated times, which will look exact"),
    "synthetic": (lambda t: bool(synthetic_recordings(t)), "cannot say that the speech is synthetic"),
    "clock": (
        lambda t: any(origin.has_clock_times for origin in origins_of(t)),
        "cannot say that the times count from the first speech; scoring them needs an offset",
    ),
    "words": (lambda t: bool(t.frame["words"].list.len().sum()), "cannot hold the times of single words"),
    "unscored": (lambda t: not t.unscored.is_empty(), "cannot mark the time that is not to be scored"),
    "choices": (
        lambda t: any(origin.nist_marks.has_choices for origin in origins_of(t)),
        "cannot hold alternative words, so only the first of each are kept",
    ),
    "channels": (
        lambda t: any(origin.nist_marks.unscored_by_channel for origin in origins_of(t)),
        "cannot mark time as unscored on one channel alone",
    ),
    "text": (
        lambda t: bool((t.frame["text"] != "").any()),
        "holds turns and no words, so the text is left out, and with it any span of zero length",
    ),
}


def format_transcript(transcript: Transcript, format: str = "artifact") -> bytes:
    """The content of a file that holds the transcript. The artifacts of several recordings are JSON Lines.

    Args:
        transcript: What `read_transcript` gave.
        format: `artifact`, `rttm`, `stm`, `seglst`, `vtt`, `srt`, `csv` or `parquet`.

    Raises:
        DataError: The format needs times, and some speech has none.
        UsageError: The format does not exist, or holds one recording and there are several.
    """
    refuse_after_fork()
    check_choice("format", format, WRITERS)
    holds = WRITERS[format].holds
    if "untimed" not in holds and transcript.frame["start"].has_nulls():
        raise DataError(
            f"{printable(transcript.path)}: {format.upper()} needs times, and this has speech without any; "
            "write `seglst`, `csv`, `parquet` or `artifact`"
        )
    if "several" not in holds and format != "artifact" and len(transcript.recordings) > 1:
        count = counted(len(transcript.recordings), "recording")
        to_folder = option("path", "FOLDER", flag="-o")
        select = for_caller(command="--recording ID", library="Transcript.select(ID)")
        raise UsageError(f"{format.upper()} holds one recording, not {count}; give {to_folder} or {select}")
    if "text" in holds and "words" not in holds:
        transcript = _cut_at_pauses(transcript)
    content = WRITERS[format].write(transcript)
    if isinstance(content, str):
        return content.encode()
    return content


def _cut_at_pauses(transcript: Transcript) -> Transcript:
    """Without the times of its words, a span would be speech from its start to its end."""
    # NIST's marks belong to the spans as they are.
    has_marks = any(origin.nist_marks.spans for origin in origins_of(transcript))
    if has_marks or not transcript.frame["words"].list.len().sum():
        return transcript
    return replace(transcript, frame=span_frame([part for span in spans_of(transcript) for part in _parts(span)]))


def _parts(span: FrameSpan) -> list[FrameSpan]:
    """The span whole, unless it has a long pause and a timed word for each of its words."""
    words, texts = span.words, span.text.split()
    reached = list(accumulate((word.end or 0 for word in words), max))
    cuts = [index for index in range(1, len(words)) if (words[index].start or 0) - reached[index - 1] > MAX_PAUSE]
    if not cuts or len(words) != len(texts):
        return [span]
    parts = []
    for first, last in pairwise([0, *cuts, len(words)]):
        start, end = extent(words[first:last])
        text, id_ = " ".join(texts[first:last]), None if first else span.id
        parts.append(span._replace(start=start, end=end, text=text, id=id_, words=words[first:last]))
    return parts


def write_transcript(transcript: Transcript, path: PathLike, *, format: str | None = None) -> list[Path]:
    """Save a transcript, and return the files written.

    A CSV, STM, RTTM, VTT or SRT file that is replaced is kept as `NAME~`.

    Args:
        transcript: What `read_transcript` gave.
        path: A file; or a folder, which gets a file for each recording. A path with no suffix is taken for a folder
            when the format holds one recording and there are several.
        format: `artifact`, `rttm`, `stm`, `seglst`, `vtt`, `srt`, `csv` or `parquet`. By default the suffix decides.
    """
    format = format or format_for(path)
    check_choice("format", format, WRITERS)
    writer, target = WRITERS[format], Path(path)
    must_split = len(transcript.recordings) > 1 and "several" not in writer.holds
    if target.is_dir() or str(path).endswith("/") or (must_split and not target.suffix and not target.exists()):
        files = {
            target / f"{name}{writer.suffix}": transcript.select(id_)
            for id_, name in file_names(transcript.recordings).items()
        }
    elif must_split and format == "artifact" and target.suffix != ".jsonl":
        count = counted(len(transcript.recordings), "recording")
        to_folder = option("path", "FOLDER", flag="-o")
        to_file = option("path", "FILE.jsonl", flag="-o")
        select = for_caller(command="--recording ID", library="Transcript.select(ID)")
        raise UsageError(f"{count} give an artifact each; give {to_folder}, {to_file} or {select}")
    else:
        files = {target: transcript}
    sources = {Path(origin.path).resolve() for origin in origins_of(transcript)}
    if overwritten := [file for file in files if file.resolve() in sources]:
        raise UsageError(f"{printable(str(overwritten[0]))} is the input; write to another file")
    if others := [file for file in files if not _may_replace(file, format)]:
        advice = "remove it, or write to another file"
        raise UsageError(f"{printable(str(others[0]))} exists, and is not a transcript in {quote(format)}; {advice}")
    # Format everything first, so that a recording that cannot be written leaves no files behind.
    contents = {file: format_transcript(part, format) for file, part in files.items()}
    for file, content in contents.items():
        if format in _EDITED_BY_HAND and file.is_file() and (earlier := file.read_bytes()) not in (content, b""):
            write_atomically(file.with_name(f"{file.name}~"), earlier, permissions_of_files([file]))
        write_atomically(file, content, permissions_of_files(origin.path for origin in origins_of(files[file])))
    return list(files)


def _may_replace(file: Path, format: str) -> bool:
    """Only an earlier transcript of the same format. Its content must show that, and not its suffix alone."""
    if not file.is_file():
        return True
    with file.open("rb") as stream:
        data = read_limited(stream)
    if data is None:
        return False
    source = Source(data, str(file))
    try:
        return not data.strip() or (detect_format(source) == format and FORMATS[format].detect(source))
    except InvalidInput:
        return False


def format_for(path: PathLike) -> str:
    name = PurePath(path).name.lower()
    if name.endswith((".seglst", ".seglst.json")):
        return "seglst"
    suffix = PurePath(name).suffix
    if suffix in ("", ".jsonl") or Path(path).is_dir() or str(path).endswith("/"):
        return "artifact"
    for format, writer in WRITERS.items():
        if writer.suffix == suffix:
            return format
    raise UsageError(
        f"the suffix of {printable(str(path))} names no format that is written; give {option('format', flag='--to')}"
    )


def losses(transcript: Transcript, format: str) -> list[Finding]:
    """What the transcript has and the format cannot hold."""
    return [
        Finding(rule="format-limit", message=f"{format} {message}")
        for name, (applies, message) in _LOSSES.items()
        if name not in WRITERS[format].holds and applies(transcript)
    ]
