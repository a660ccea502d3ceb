"""The folder of a run, in place of its systems' transcripts."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from mtp_core.base.errors import DataError
from mtp_core.base.files import file_digest, real_path
from mtp_core.base.wording import printable, quote
from mtp_core.results.kinds import RUN, RUN_RESULT_NAME
from mtp_core.transcripts.parts import transcript_of
from mtp_core.transcripts.reading import input_file, read_part
from mtp_core.transcripts.transcript import Transcript
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.documents import read_document
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.run_attempt import RunAttempt
from mtp_models.dicts.score_result import ScoreResult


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
    return SavedRun(folder, valid_value(value, RUN.contract))
