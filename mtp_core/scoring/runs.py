"""The folder of a run, in place of its systems' transcripts."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import file_digest, real_path
from mtp_core.base.wording import listing, printable, quote
from mtp_core.results.kinds import RUN, RUN_RESULT_NAME
from mtp_core.transcripts.parts import transcript_of
from mtp_core.transcripts.reading import TranscriptSource, input_file, read_again, read_part, transcript_or_prose
from mtp_core.transcripts.transcript import Transcript
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.documents import read_document
from mtp_models.dicts.run_attempt import RunAttempt
from mtp_models.dicts.score_result import InputFile, ScoreResult


@dataclass(frozen=True)
class SavedRun:
    folder: Path
    result: ScoreResult

    @property
    def file(self) -> Path:
        return self.folder / RUN_RESULT_NAME

    @property
    def attempts(self) -> dict[str, dict[str, RunAttempt]]:
        """By system and item."""
        return {system["name"]: system.get("attempts", {}) for system in self.result["systems"]}

    def name_of(self, shown: str) -> str:
        """Where two sources have a system of one name, a run's is shown as `RUN/NAME`."""
        if names := [name for name in self.attempts if f"/{shown}".endswith(f"/{name}")]:
            return max(names, key=len)
        raise DataError(f"{printable(str(self.folder))} has no system {quote(shown)}")

    def transcript(self, system: str, *, lenient: bool = False, encoding: str | None = None) -> Transcript:
        return transcript_of_attempts(self.folder, self.attempts[system], lenient=lenient, encoding=encoding)


def transcript_of_attempts(
    folder: Path, attempts: Mapping[str, RunAttempt], *, lenient: bool = False, encoding: str | None = None
) -> Transcript:
    """It lacks the items on which the system failed."""
    parts = []
    for item, attempt in attempts.items():
        if not attempt["transcript"]:
            continue
        file = BundleFile(real_path(folder), attempt["transcript"])
        if file.unreadable or file_digest(file.path) != attempt["transcript_sha256"]:
            raise DataError(f"{printable(str(folder))}: {quote(file.name)} is missing, or has changed since the run")
        part = read_part(folder / file.name, lenient=lenient, encoding=encoding)
        if len(part.origins) != 1:
            raise DataError(f"{printable(str(folder))}: {quote(file.name)} is not the transcript of one recording")
        parts.append(part.with_id(item))
    whole = transcript_of(parts, str(folder), [])
    return replace(whole, _input=input_file(folder, lenient=lenient, encoding=encoding))


def was_fed(attempts: Mapping[str, RunAttempt]) -> bool:
    """Whether the run played the audio to this system. Transcripts that were collected by hand are not timed."""
    return any(attempt["wall_seconds"] is not None for attempt in attempts.values())


def saved_run(source: object) -> SavedRun | None:
    """None unless it is the path of a run's folder, or of its result."""
    if not isinstance(source, str | os.PathLike):
        return None
    folder = Path(source).parent if Path(source).name == RUN_RESULT_NAME else Path(source)
    if not os.path.isfile(folder / RUN_RESULT_NAME):
        return None
    # A transcript may have that name too.
    value = read_document(folder / RUN_RESULT_NAME).value
    if not (isinstance(value, dict) and "run" in value and "mtp_version" in value):
        return None
    from mtp_core.validation.validator import valid_value  # Slow to import, and most scoring has no run.

    return SavedRun(folder, valid_value(value, RUN.contract))


class Source(NamedTuple):
    transcript: Transcript
    run: SavedRun | None = None
    name: str | None = None
    """In the run."""
    failures: Sequence[str] = ()
    """The items of the run for which it has no transcript."""
    was_fed: bool = False

    @property
    def offset_s(self) -> float | None:
        """A system that was fed heard the audio from its start, so times that are late are its own fault."""
        return 0 if self.was_fed else None


def read_systems(systems: Mapping[str, TranscriptSource], *, lenient: bool, encoding: str | None) -> dict[str, Source]:
    """A run stands for all its systems."""
    runs = {key: run for key, source in systems.items() if (run := saved_run(source))}
    uses = Counter([*(key for key in systems if key not in runs), *(n for run in runs.values() for n in run.attempts)])
    sources = {}
    for key, source in systems.items():
        if key not in runs:
            sources[key] = Source(transcript_or_prose(source, encoding))
            continue
        for name in runs[key].attempts:
            own = _source_in_run(runs[key], name, lenient=lenient, encoding=encoding)
            sources[name if uses[name] == 1 else f"{key}/{name}"] = own
    return sources


def _source_in_run(run: SavedRun, name: str, *, lenient: bool, encoding: str | None) -> Source:
    failures = sorted(item for item, attempt in run.attempts[name].items() if not attempt["transcript"])
    transcript = run.transcript(name, lenient=lenient, encoding=encoding)
    return Source(transcript, run, name, failures, was_fed(run.attempts[name]))


def read_system(source: TranscriptSource, name: str | None, *, lenient: bool, encoding: str | None) -> Source:
    """`name` chooses among the systems of a run that has several."""
    if not (run := saved_run(source)):
        return Source(transcript_or_prose(source, encoding))
    systems = list(run.attempts)
    if name is None and len(systems) > 1:
        raise UsageError(f"{printable(str(run.folder))} has several systems; give `name` as {listing(systems, 'or')}")
    return _source_in_run(run, run.name_of(name or systems[0]), lenient=lenient, encoding=encoding)


def source_again(file: InputFile, name: str) -> Source:
    """`name` chooses among the systems of a run."""
    if run := saved_run(file["path"]):
        return _source_in_run(run, run.name_of(name), lenient=file["lenient"], encoding=file["encoding"])
    return Source(read_again(file))
