"""The folder of a run. It holds all that scoring needs, so it can be verified after a move."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from mtp_core.base.errors import UsageError
from mtp_core.base.files import file_names, json_text, real_path, write_atomically
from mtp_core.base.tables import csv_text
from mtp_core.base.wording import printable
from mtp_core.html.pages import render_page
from mtp_core.html.view import PageOptions
from mtp_core.results.conditions import CONDITION_COLUMN
from mtp_core.results.kinds import KINDS, RUN_PAGE_NAME, RUN_RESULT_NAME
from mtp_core.results.saved import Saved
from mtp_core.scoring.gates import SCORE_RESULT
from mtp_models.dicts.audio_suite import SuiteItem
from mtp_models.dicts.run_attempt import RunAttempt
from mtp_models.dicts.score_result import ScoreResult

EXCERPTS = "excerpts"

_PAIRS_NAME = "pairs.csv"
_OUTPUTS = "outputs"
_REFERENCES = "references"
_WRITTEN = (RUN_RESULT_NAME, RUN_PAGE_NAME, _PAIRS_NAME, _OUTPUTS, _REFERENCES, EXCERPTS)
_MARK_NAME = "about-this-run.txt"
_MARK = f"`mtp run` wrote this folder. Running it again replaces these: {', '.join(_WRITTEN)}.\n"


@dataclass(frozen=True)
class RunFolder:
    path: Path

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

    def begin(self) -> None:
        write_atomically(self.path / _MARK_NAME, _MARK)
        # A run that is killed must not leave an earlier success behind.
        for name in RUN_PAGE_NAME, RUN_RESULT_NAME:
            (self.path / name).unlink(missing_ok=True)

    def attempt_folders(self, systems: list[str], item_ids: list[str]) -> dict[tuple[str, str], Path]:
        outputs = real_path(self.path) / _OUTPUTS
        item_names = file_names(item_ids)
        return {
            (system, item_id): outputs / system_name / item_name
            for system, system_name in file_names(systems).items()
            for item_id, item_name in item_names.items()
        }

    def write_pairs(
        self, suite_folder: Path, items: list[SuiteItem], attempts: Mapping[str, Mapping[str, RunAttempt]]
    ) -> Path:
        """The pairs file by which the run is scored, with copies of the references."""
        copies = self._copy_references(suite_folder, items)
        rows = []
        for system, by_item in attempts.items():
            for item in items:
                reference, transcript = copies[item["reference"]], by_item[item["id"]]["transcript"]
                rows.append([item["id"], system, reference, transcript, item["condition"], item["source"]])
        header = ["meeting", "system", "reference", "hypothesis", CONDITION_COLUMN, "source_recording"]
        write_atomically(self.path / _PAIRS_NAME, csv_text(header, rows))
        return self.path / _PAIRS_NAME

    def finish(self, result: ScoreResult) -> None:
        file = self.path / RUN_RESULT_NAME
        write_atomically(file, json_text(result))
        saved = Saved(KINDS[SCORE_RESULT], dict(result), real_path(file))
        write_atomically(self.path / RUN_PAGE_NAME, render_page([saved], PageOptions(), rename={}))

    def _copy_references(self, suite_folder: Path, items: list[SuiteItem]) -> dict[str, str]:
        copies: dict[str, str] = {}
        for item in items:
            if item["reference"] in copies:
                continue
            name = PurePosixPath(item["reference"]).name
            while f"{_REFERENCES}/{name}" in copies.values():
                name = f"_{name}"
            copies[item["reference"]] = f"{_REFERENCES}/{name}"
            write_atomically(self.path / _REFERENCES / name, (suite_folder / item["reference"]).read_bytes())
        return copies
