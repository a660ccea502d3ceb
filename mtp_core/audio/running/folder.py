"""The folder of a run. It holds all that scoring needs, so it can be verified after a move.

A run is made in the folder `unfinished`, and replaces the last one only when it is complete.
"""

import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import cast

from mtp_core.audio.running.attempts import transcript_with_speech
from mtp_core.audio.systems.interface import STDERR_NAME
from mtp_core.base.errors import UsageError
from mtp_core.base.files import copy_file, file_names, json_text, real_path, write_atomically
from mtp_core.base.tables import csv_text
from mtp_core.base.wording import printable
from mtp_core.results.conditions import CONDITION_COLUMN
from mtp_core.results.kinds import RUN, RUN_PAGE_NAME, RUN_PAIRS_NAME, RUN_RESULT_NAME, kind_of_result
from mtp_core.results.paths import with_folder_moved, with_paths_from
from mtp_core.results.saved import Saved
from mtp_core.scoring.pairs_file import NO_OFFSET
from mtp_core.views.html.pages import render_page
from mtp_core.views.html.view import PageOptions
from mtp_models.dicts.audio_suite import SuiteItem
from mtp_models.dicts.run_attempt import RunAttempt
from mtp_models.dicts.score_result import ScoreResult

EXCERPTS = "excerpts"
LAST_ANSWERED = "last-answered"

_OUTPUTS = "outputs"
_REFERENCES = "references"
_UNFINISHED = "unfinished"
_REPLACED = "replaced"
_WRITTEN = (RUN_RESULT_NAME, RUN_PAGE_NAME, RUN_PAIRS_NAME, _OUTPUTS, _REFERENCES, EXCERPTS, _UNFINISHED, LAST_ANSWERED)
_MARK_NAME = "about-this-run.txt"
_MARK = f"`mtp run` wrote this folder. Running it again replaces these: {', '.join(_WRITTEN)}.\n"


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def unfinished(self) -> Path:
        return self.path / _UNFINISHED

    def check_apart_from(self, *inputs: object) -> None:
        """Refuse a folder in which the run would replace one of its inputs, or files that are not a run's."""
        written = [self.path / name for name in _WRITTEN]
        for given in inputs:
            if not isinstance(given, str | os.PathLike):
                continue
            if any(real_path(given).is_relative_to(real_path(path)) for path in written):
                raise UsageError(f"{printable(str(given))} is an input, and this run would replace it; copy it first")
        if not (self.path / _MARK_NAME).is_file():
            for path in filter(os.path.lexists, written):
                raise UsageError(f"{printable(str(path))} is not from a run, and is in the way; give a new folder")

    def begin(self, systems: Iterable[str], *, resume: bool) -> None:
        """Each system starts with no outputs, or with those of its latest start, whether that one finished or not."""
        write_atomically(self.path / _MARK_NAME, _MARK)
        for name in _REFERENCES, EXCERPTS, _REPLACED:
            _remove(self.unfinished / name)
        for name in file_names(systems).values():
            finished, latest = self.path / _OUTPUTS / name, self.unfinished / _OUTPUTS / name
            if not resume:
                _remove(latest)
            elif finished.is_dir() and not latest.exists():
                shutil.copytree(finished, latest, symlinks=True)
            latest.mkdir(parents=True, exist_ok=True)

    def attempt_folders(self, systems: list[str], item_ids: list[str]) -> dict[tuple[str, str], Path]:
        return _attempt_folders(real_path(self.unfinished), systems, item_ids)

    def logs(self, systems: list[str], item_ids: list[str]) -> dict[tuple[str, str], Path]:
        """The private logs of a finished run."""
        return {key: folder / STDERR_NAME for key, folder in _attempt_folders(self.path, systems, item_ids).items()}

    def write_pairs(
        self,
        suite_folder: Path,
        items: list[SuiteItem],
        attempts: Mapping[str, Mapping[str, RunAttempt]],
        *,
        fed: Collection[str],
    ) -> Path:
        """The pairs file by which the run is scored, with copies of the references.

        The `fed` systems heard the audio from its start, so times that are late are their own fault.
        """
        copies = self._copy_references(suite_folder, items)
        rows = []
        for system, by_item in attempts.items():
            offset = NO_OFFSET if system in fed else None
            for item in items:
                reference, transcript = copies[item["reference"]], by_item[item["id"]]["transcript"]
                rows.append([item["id"], system, reference, transcript, item["condition"], item["source"], offset])
        header = ["meeting", "system", "reference", "hypothesis", CONDITION_COLUMN, "source_recording", "offset"]
        write_atomically(self.unfinished / RUN_PAIRS_NAME, csv_text(header, rows))
        return self.unfinished / RUN_PAIRS_NAME

    def finish(self, result: ScoreResult, systems: Iterable[str], permissions: int) -> ScoreResult:
        """Put the new run in the last one's place, and return its result as it is saved."""
        saved = with_paths_from(self.path, with_folder_moved(result, self.unfinished, self.path))
        write_atomically(self.unfinished / RUN_RESULT_NAME, json_text(saved), permissions)
        # Only renames are left, so a full disk cannot stop them. The result goes out first and comes in last.
        outputs = [f"{_OUTPUTS}/{name}" for name in file_names(systems).values()]
        names = [RUN_RESULT_NAME, RUN_PAGE_NAME, RUN_PAIRS_NAME, _REFERENCES, EXCERPTS, *outputs]
        for folder in self.path, self.unfinished / _REPLACED:
            (folder / _OUTPUTS).mkdir(parents=True, exist_ok=True)
        _move(names, self.path, self.unfinished / _REPLACED)
        _move(reversed(names), self.unfinished, self.path)
        self._keep_last_answers()
        _remove(self.unfinished / _REPLACED)
        if not any((self.unfinished / _OUTPUTS).iterdir()):  # Another system's unfinished work stays.
            _remove(self.unfinished)
        page = render_page(
            [Saved(kind_of_result(RUN.contract, saved), saved, real_path(self.path / RUN_RESULT_NAME))],
            PageOptions(),
            rename={},
        )
        write_atomically(self.path / RUN_PAGE_NAME, page, permissions)
        return cast(ScoreResult, saved)

    def _keep_last_answers(self) -> None:
        """A crash or an empty answer must show in the result, but must not cost a transcript that was paid for."""
        kept, replaced = self.path / LAST_ANSWERED, self.unfinished / _REPLACED

        def is_answered(system: str, item: str) -> bool:
            return bool(transcript_with_speech(self.path, self.path / _OUTPUTS / system / item))

        for file in list(kept.glob("*/*")):
            if is_answered(file.parent.name, file.stem):
                file.unlink()
        for attempt in list((replaced / _OUTPUTS).glob("*/*")):
            system, item = attempt.parent.name, attempt.name
            if not is_answered(system, item) and (transcript := transcript_with_speech(replaced, attempt)):
                (kept / system).mkdir(parents=True, exist_ok=True)
                transcript.replace(kept / system / f"{item}{transcript.suffix or '.txt'}")
        for folder in *kept.glob("*"), kept:
            with suppress(OSError):  # Only an empty one goes.
                folder.rmdir()

    def _copy_references(self, suite_folder: Path, items: list[SuiteItem]) -> dict[str, str]:
        (self.unfinished / _REFERENCES).mkdir()
        copies: dict[str, str] = {}
        for item in items:
            if item["reference"] in copies:
                continue
            name = PurePosixPath(item["reference"]).name
            while os.path.exists(self.unfinished / _REFERENCES / name):
                name = f"_{name}"
            copies[item["reference"]] = f"{_REFERENCES}/{name}"
            copy_file(suite_folder / item["reference"], self.unfinished / _REFERENCES / name)
        return copies


def _attempt_folders(run: Path, systems: list[str], item_ids: list[str]) -> dict[tuple[str, str], Path]:
    item_names = file_names(item_ids)
    return {
        (system, item_id): run / _OUTPUTS / system_name / item_name
        for system, system_name in file_names(systems).items()
        for item_id, item_name in item_names.items()
    }


def _move(names: Iterable[str], source: Path, target: Path) -> None:
    for name in names:
        if os.path.lexists(source / name):
            (source / name).rename(target / name)


def _remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
