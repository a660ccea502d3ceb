"""A prepared folder, and a system's outputs for its scenarios."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.json_values import JsonObject
from mtp_core.base.tables import outline
from mtp_core.base.wording import closest, printable, quote, suggestion
from mtp_core.datasets.preparing import LOCK, LOCK_NAME, SCENARIOS_NAME
from mtp_core.datasets.qoe_preparing import RESULT_NAME
from mtp_core.measuring.network.vcapurdue import NO_AUDIO
from mtp_core.notes.evidence import IndexedTranscript, evidence_of
from mtp_core.transcripts.reading import one_transcript
from mtp_core.transcripts.texts import read_json_lines
from mtp_core.transcripts.times import Damage
from mtp_core.transcripts.transcript import Transcript
from mtp_core.validation.contracts import get_contract
from mtp_core.validation.validator import check_against, valid_value

_OUTPUT = "dataset_output"


@dataclass(frozen=True, kw_only=True)
class Scenario:
    row: JsonObject
    transcript: Transcript
    evidence: IndexedTranscript
    output: JsonObject
    """Empty where the system gave none."""
    truth: JsonObject
    """The user's own reference, if there is one."""


def open_prepared(folder: Path) -> tuple[JsonObject, list[JsonObject]]:
    """The lock and the scenario rows, if no file has changed since they were prepared."""
    if (folder / RESULT_NAME).exists() or outline(folder.name).startswith("vcapurdue"):
        raise UsageError(NO_AUDIO)
    lock = valid_value(folder / LOCK_NAME, LOCK)
    for path in {*lock["files"], SCENARIOS_NAME}:
        if hashlib.sha256((folder / path).read_bytes()).hexdigest() != lock["files"].get(path):
            raise DataError(
                f"{printable(str(folder / path))}: this differs from what the lock records; prepare it again"
            )
    return lock, read_json_lines(folder / SCENARIOS_NAME, "damaged", lambda _, row: row)


def load_scenarios(
    folder: Path, rows: list[JsonObject], outputs: PathLike, reference: PathLike | None
) -> list[Scenario]:
    ids = [row["id"] for row in rows]
    given, truth = read_outputs(outputs, ids), {} if reference is None else read_outputs(reference, ids)
    transcript = cache(lambda path: one_transcript(folder / path))
    evidence = cache(lambda path: evidence_of(transcript(path)))
    return [
        Scenario(
            row=row,
            transcript=transcript(row["artifact"]),
            evidence=evidence(row["artifact"]),
            output=given.get(row["id"], {}),
            truth=truth.get(row["id"], {}),
        )
        for row in rows
    ]


def read_outputs(path: PathLike, ids: list[str]) -> dict[str, JsonObject]:
    """By scenario. A row's speech, as spans or as a file, becomes a Transcript under `transcript`."""
    found: dict[str, JsonObject] = {}
    members = list(get_contract(_OUTPUT).root["properties"])

    def read(_: int, row: JsonObject) -> None:
        if errors := check_against(row, _OUTPUT).errors:
            raise Damage(f"{errors[0].pointer}: {errors[0].message}")
        if row["id"] in found or row["id"] not in ids:
            fault = (
                "is given twice"
                if row["id"] in found
                else f"is no scenario here; {suggestion(row['id'], ids, 'see scenarios.jsonl')}"
            )
            raise Damage(f"{quote(row['id'])} {fault}")
        if slip := next((key for key in row if key not in members and closest(key, members)), None):
            raise Damage(f"{quote(slip)} is not read; did you mean `{closest(slip, members)}`?")
        found[row["id"]] = row | {"transcript": _speech(row, Path(path).parent)}

    read_json_lines(path, "outputs", read)
    return found


def _speech(row: JsonObject, folder: Path) -> Any:
    try:
        if "transcript" in row:
            return one_transcript(folder / row["transcript"])
        if "transcriptSpans" in row:
            return one_transcript(row["transcriptSpans"])
    except (DataError, OSError) as error:
        raise Damage(f"its transcript cannot be read: {error}") from None
    return None
