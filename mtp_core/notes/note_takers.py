"""Running a note-taker on each meeting's transcript, and saving its notes where they can be scored and verified."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from mtp_core.base.errors import MtpError, UsageError
from mtp_core.base.files import PathLike, file_names, files_of, json_text, permissions_of, write_atomically
from mtp_core.base.findings import Finding
from mtp_core.base.locking import scratch_folder
from mtp_core.base.progress import Progress
from mtp_core.base.wording import counted, quote
from mtp_core.notes.evidence import evidence_of
from mtp_core.notes.reading import NotesSource
from mtp_core.notes.rows import Notes
from mtp_core.runner.command import CommandLine
from mtp_core.runner.function import SHARES_THE_PROCESS, call_timed
from mtp_core.runner.isolation import private_log, run_apart
from mtp_core.runner.jobs import STDERR_NAME, Job, Outcome, SystemFailed
from mtp_core.transcripts.transcript import Transcript, origins_of
from mtp_models.dicts.notes_result import NotesAttempt, NotesRun

TRANSCRIPT = "{transcript}"

NotesFunction: TypeAlias = Callable[[Path], "str | NotesSource"]
"""Takes the transcript's file. A string that it returns is the text of the notes; a `Path` is their file."""

_NOTES, _LOGS = "notes", "logs"


@dataclass(frozen=True)
class NoteTaker:
    work: Callable[[Job, Path], Outcome]
    arguments: tuple[str, ...] = ()
    why_unmeasured: str | None = None


class TakenNotes(NamedTuple):
    folder: Path
    """It has a file for each meeting on which the note-taker did not fail."""
    run: NotesRun


def note_taker(name: str, given: str | NotesFunction) -> NoteTaker:
    if not name or name != name.strip() or not name.isprintable():
        raise UsageError(f"a system's name is printable text with no space at its ends, not {quote(name)}")
    if callable(given):
        return NoteTaker(partial(_call, given), why_unmeasured=SHARES_THE_PROCESS)
    if not isinstance(given, str):
        raise UsageError(f"a note-taker is a command or a function, not {type(given).__name__}")
    command = CommandLine.parse(given)
    if not command.has(TRANSCRIPT):
        raise UsageError(f"the command of {quote(name)} has no `{TRANSCRIPT}`, so it would not know the meeting")
    return NoteTaker(lambda job, file: command.run(job, TRANSCRIPT, file), command.arguments)


def take_notes(
    takers: Mapping[str, NoteTaker],
    transcript: Transcript,
    output: PathLike,
    *,
    read: Callable[[Path], Notes],
    timeout_s: float | None,
    progress: Progress | None,
) -> dict[str, TakenNotes]:
    """One meeting at a time, so that none slows another down."""
    folder = _new_folder(Path(output))
    stems, done = file_names(transcript.recordings), count(1)
    taken = {}
    with scratch_folder() as scratch:
        inputs = dict(_inputs(transcript, scratch))
        for name, folder_name in file_names(takers).items():
            notes = folder / _NOTES / folder_name
            notes.mkdir(parents=True)
            attempts = {}
            for meeting, file in inputs.items():
                logs = folder / _LOGS / folder_name / stems[meeting]
                attempts[meeting] = _attempt(takers[name], file, logs, notes, read, timeout_s)
                if progress:
                    progress(next(done), len(takers) * len(inputs))
            taken[name] = TakenNotes(notes, {"attempts": attempts, "why_unmeasured": takers[name].why_unmeasured})
    return taken


def log_of(notes_folder: PathLike, run: NotesRun, meeting: str) -> Path:
    notes = Path(notes_folder)
    return notes.parent.with_name(_LOGS) / notes.name / file_names(run["attempts"])[meeting] / STDERR_NAME


def failures_of(run: NotesRun) -> dict[str, str]:
    return {meeting: attempt["failure"] for meeting, attempt in run["attempts"].items() if attempt["failure"]}


def failure_findings(run: NotesRun) -> Iterator[Finding]:
    if failures := failures_of(run):
        meeting, reason = next(iter(failures.items()))
        share = f"{len(failures):,} of {counted(len(run['attempts']), 'meeting')}"
        message = f"the system failed on {share}. The first is {quote(meeting)}: {reason}"
        yield Finding(severity="error", rule="system-failed", message=message)


def _new_folder(output: Path) -> Path:
    """A run replaces nothing: earlier notes were paid for, and earlier results are verified by them."""
    output.mkdir(parents=True, exist_ok=True)
    number = 1 + max((int(entry.name) for entry in output.iterdir() if entry.name.isdecimal()), default=0)
    while True:
        with suppress(FileExistsError):
            (output / str(number)).mkdir()
            return output / str(number)
        number += 1


def _inputs(transcript: Transcript, scratch: Path) -> Iterator[tuple[str, Path]]:
    """The user's own file of each meeting. If that holds more, such as other meetings or notes, a new one."""
    origins = dict(zip(transcript.recordings, origins_of(transcript), strict=True))
    meetings_in = Counter(origin.path for origin in origins.values())
    for meeting, stem in file_names(origins).items():
        origin = origins[meeting]
        is_file = os.path.isfile(origin.path)
        if is_file and meetings_in[origin.path] == 1 and not origin.artifact:
            yield meeting, Path(origin.path)
            continue
        if origin.artifact:
            file, text = f"{stem}.json", json_text({**origin.artifact, "notes": [], "actionItems": [], "decisions": []})
        else:
            file, text = (
                f"{stem}.txt",
                "".join(f"{turn}\n" for turn in evidence_of(transcript.select(meeting)).passages),
            )
        write_atomically(scratch / file, text, permissions_of(*[origin.path] * is_file))
        yield meeting, scratch / file


def _attempt(
    taker: NoteTaker, transcript: Path, logs: Path, notes: Path, read: Callable[[Path], Notes], timeout_s: float | None
) -> NotesAttempt:
    logs.mkdir(parents=True)
    try:
        with private_log(logs) as log:
            job = Job(item_id=logs.name, folder=logs, log=log, timeout_s=timeout_s, stop=None)
            outcome = run_apart(taker.work, transcript, job, taker.arguments)
            file = _fullest_notes(outcome.output, read)
    except SystemFailed as failure:
        return {"failure": str(failure), "wall_seconds": None, "cpu_seconds": None, "peak_memory_mb": None}
    write_atomically(notes / f"{logs.name}{file.suffix or '.txt'}", file.read_bytes(), permissions_of(transcript))
    return {
        "failure": None,
        "wall_seconds": outcome.wall_seconds,
        "cpu_seconds": outcome.cpu_seconds,
        "peak_memory_mb": outcome.peak_memory_mb,
    }


def _fullest_notes(output: Path, read: Callable[[Path], Notes]) -> Path:
    """Any text reads as notes, a log included, so a file with more sections comes first."""
    files = [file for file in files_of(output) if file.is_file() and file.suffix != ".log"]
    readable, problems = {}, []
    for file in files:
        try:
            readable[file] = read(file)
        except MtpError as error:
            problems.append(str(error).partition("\n")[0])
    if problems and not readable:
        raise SystemFailed("unreadable output: it is not notes in a known format", problems[0])
    # Notes that say nothing invent nothing, and would score well.
    if not (with_rows := [file for file, notes in readable.items() if notes.rows]):
        raise SystemFailed("no output: it wrote no notes, or notes that say nothing")
    return max(with_rows, key=lambda file: (len(readable[file].sections), file.suffix != ".txt"))


def _call(function: NotesFunction, job: Job, transcript: Path) -> Outcome:
    answer, wall_seconds = call_timed(function, transcript, job.timeout_s)
    try:
        content = _bytes_of(answer)
    except (TypeError, ValueError, OSError) as error:
        raise SystemFailed("unreadable output: it returned no notes", str(error)) from None
    file = job.folder / "notes.txt"
    file.write_bytes(content)
    return Outcome(output=file, wall_seconds=wall_seconds)


def _bytes_of(answer: Any) -> bytes:
    if isinstance(answer, os.PathLike):
        return Path(answer).read_bytes()
    if hasattr(answer, "read"):
        answer = answer.read()
    if hasattr(answer, "to_document"):
        answer = answer.to_document()
    if isinstance(answer, Mapping):
        answer = json.dumps(dict(answer), indent=1)
    if not isinstance(answer, str | bytes):
        raise TypeError(f"it returned {type(answer).__name__}")
    return answer.encode(errors="replace") if isinstance(answer, str) else answer
