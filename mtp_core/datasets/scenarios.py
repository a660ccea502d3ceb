"""A prepared folder, and a system's outputs for its scenarios."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.json_values import JsonObject
from mtp_core.base.tables import outline
from mtp_core.base.wording import closest, printable, quote, suggestion
from mtp_core.datasets.preparing import LOCK, LOCK_NAME, RESULT_NAME, SCENARIOS_NAME
from mtp_core.measuring.network.vcapurdue import NO_AUDIO
from mtp_core.notes.evidence import IndexedTranscript, evidence_of
from mtp_core.transcripts.reading import one_transcript
from mtp_core.transcripts.text_files import read_json_lines
from mtp_core.transcripts.times import Damage
from mtp_core.transcripts.transcript import Transcript
from mtp_core.validation.contracts import get_contract
from mtp_core.validation.validator import check_against, valid_value
from mtp_models.dicts.dataset_lock import DatasetLock
from mtp_models.dicts.dataset_output import DatasetOutput
from mtp_models.dicts.dataset_scenario import DatasetScenario

_OUTPUT = "dataset_output"


@dataclass(frozen=True)
class ScenarioOutput:
    """What a system, or the user's reference, gives for one scenario."""

    row: DatasetOutput
    transcript: Transcript | None = None
    """The row's `transcriptSpans`, or the file that its `transcript` names."""

    @property
    def is_empty(self) -> bool:
        has_member = any(value for key, value in self.row.items() if key not in ("id", "transcript"))
        return not (has_member or self.transcript)


@dataclass(frozen=True, kw_only=True)
class LoadedScenario:
    row: DatasetScenario
    transcript: Transcript
    """The data set's transcript of the meeting."""
    evidence: IndexedTranscript
    output: ScenarioOutput
    """Empty if the system gave none."""
    reference: ScenarioOutput
    """The user's reference. Empty if there is none."""


def open_prepared(folder: Path) -> tuple[DatasetLock, list[DatasetScenario]]:
    """The lock and the scenario rows. Raises DataError if a file has changed since it was prepared."""
    if (folder / RESULT_NAME).exists() or outline(folder.name).startswith("vcapurdue"):
        raise UsageError(NO_AUDIO)
    lock: DatasetLock = valid_value(folder / LOCK_NAME, LOCK)
    for path in {*lock["files"], SCENARIOS_NAME}:
        if hashlib.sha256((folder / path).read_bytes()).hexdigest() != lock["files"].get(path):
            raise DataError(
                f"{printable(str(folder / path))}: this differs from what the lock records; prepare it again"
            )
    # The hash shows that these are the rows that `prepare_dataset` wrote.
    return lock, read_json_lines(folder / SCENARIOS_NAME, "damaged", lambda _, row: cast(DatasetScenario, row))


def load_scenarios(
    folder: Path, rows: list[DatasetScenario], outputs: PathLike, reference: PathLike | None, encoding: str | None
) -> list[LoadedScenario]:
    ids = [row["id"] for row in rows]
    outputs_by_id = read_outputs(outputs, ids, encoding)
    references_by_id = {}
    if reference is not None:
        references_by_id = read_outputs(reference, ids, encoding)
    # Several scenarios can be about one meeting.
    artifacts = dict.fromkeys(row["artifact"] for row in rows)
    transcripts = {path: one_transcript(folder / path) for path in artifacts}
    evidence = {path: evidence_of(transcript) for path, transcript in transcripts.items()}
    scenarios = []
    for row in rows:
        empty = ScenarioOutput(DatasetOutput(id=row["id"]))
        scenario = LoadedScenario(
            row=row,
            transcript=transcripts[row["artifact"]],
            evidence=evidence[row["artifact"]],
            output=outputs_by_id.get(row["id"], empty),
            reference=references_by_id.get(row["id"], empty),
        )
        scenarios.append(scenario)
    return scenarios


def read_outputs(path: PathLike, ids: list[str], encoding: str | None) -> dict[str, ScenarioOutput]:
    """A JSON Lines file of `dataset_output` rows, by scenario id. `ids` are those of the prepared scenarios."""
    outputs: dict[str, ScenarioOutput] = {}

    def read(_: int, row: JsonObject) -> None:
        if errors := check_against(row, _OUTPUT).errors:
            raise Damage(f"{errors[0].pointer}: {errors[0].message}")
        output = cast(DatasetOutput, row)
        scenario_id = output["id"]
        if scenario_id in outputs:
            raise Damage(f"{quote(scenario_id)} is given twice")
        if scenario_id not in ids:
            hint = suggestion(scenario_id, ids, "see scenarios.jsonl")
            raise Damage(f"{quote(scenario_id)} is no scenario here; {hint}")
        _refuse_misspelt_members(output)
        outputs[scenario_id] = ScenarioOutput(output, _read_speech(output, Path(path).parent, encoding))

    read_json_lines(path, "outputs", read, encoding=encoding)
    return outputs


def _refuse_misspelt_members(output: DatasetOutput) -> None:
    members = list(get_contract(_OUTPUT).root["properties"])
    for key in output:
        if key not in members and (meant := closest(key, members)):
            raise Damage(f"{quote(key)} is not read; did you mean `{meant}`?")


def _read_speech(output: DatasetOutput, folder: Path, encoding: str | None) -> Transcript | None:
    try:
        if "transcript" in output:
            return one_transcript(folder / output["transcript"], encoding)
        if "transcriptSpans" in output:
            return one_transcript(output["transcriptSpans"])
    except (DataError, OSError) as error:
        raise Damage(f"its transcript cannot be read: {error}") from None
    return None
