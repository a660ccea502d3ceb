"""Checking the notes and measuring the tables that a manifest names."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from mtp_core.base.errors import DataError
from mtp_core.base.json_values import JsonPath
from mtp_core.measuring.audio_visual import measure_av
from mtp_core.measuring.latency import measure_latency
from mtp_core.measuring.voice import measure_voice
from mtp_core.notes.api import score_notes
from mtp_core.notes.checkers import Checker
from mtp_core.proof.recompute.evidence import EvidenceReader
from mtp_core.proof.recompute.places import SECTION
from mtp_core.proof.recompute.values import Values, measured, signature

# Allow up to 5 % unpaired events; more could hide the p95 latency.
_PAIRS_PER_UNPAIRED_EVENT = 19


def notes_values(evidence: EvidenceReader, generated: JsonPath, checker: Checker) -> tuple[Values, Mapping[str, Any]]:
    """The metrics of the notes that are named at `generated`, and the whole result."""
    place = (SECTION, "notes")
    notes = evidence.path(*generated, may_be_folder=True)
    transcript = evidence.path(*place, "transcript", may_be_folder=True)
    reference = None
    if "reference" in evidence.settings(*place):
        reference = evidence.path(*place, "reference", may_be_folder=True)
    result = score_notes(notes, transcript, reference=reference, checker=checker)
    for finding in result["findings"]:
        if finding["severity"] == "error":
            raise DataError(finding["message"])
    evidence.pass_on(result["findings"], generated)
    evidence.warn_if_same_file(reference, notes, generated)
    files = evidence.names(notes, transcript, reference)
    values = {
        name: measured(name, score["rate"], score["signature"], files, score["reason"])
        for name, score in result["metrics"].items()
    }
    return values, result


def latency_values(evidence: EvidenceReader, events: JsonPath) -> Values:
    table = evidence.path(*events)
    settings = evidence.settings(SECTION, "latency") or {}
    result = measure_latency(table, columns=settings.get("columns"))
    pairs = max(count for name, count in result["counts"].items() if name.endswith(("_pairs", "_requests")))
    harmless = []
    if _PAIRS_PER_UNPAIRED_EVENT * result["counts"]["unpaired_events"] <= pairs:
        harmless.append("unpaired")
    return _values_of(evidence, result, events, [table], harmless)


def audio_visual_values(evidence: EvidenceReader) -> Values:
    place = (SECTION, "audio_visual")
    settings = evidence.settings(*place)
    truth = [evidence.path(*place, "truth", index) for index in range(len(settings["truth"]))]
    predictions = [evidence.path(*place, "predictions", index) for index in range(len(settings["predictions"]))]
    options = {key: settings[key] for key in ("threshold", "columns") if key in settings}
    result = measure_av(truth, predictions, **options)
    return _values_of(evidence, result, (*place, "predictions", 0), [*truth, *predictions])


def voice_values(evidence: EvidenceReader) -> Values:
    place = (SECTION, "voice")
    settings = evidence.settings(*place)
    trials = evidence.path(*place, "trials")
    result = measure_voice(trials, threshold=settings["threshold"], columns=settings.get("columns"))
    return _values_of(evidence, result, (*place, "trials"), [trials])


def _values_of(
    evidence: EvidenceReader,
    measurement: Mapping[str, Any],
    place: JsonPath,
    files: list[Path],
    harmless: Collection[str] = (),
) -> Values:
    evidence.pass_on(measurement["findings"], place, harmless)
    settings = {}
    if measurement["threshold"] is not None:
        settings["threshold"] = f"{measurement['threshold']:g}"
    names = evidence.names(*files)
    return {
        name: measured(name, number, signature(name, **settings), names, measurement["missing"].get(name))
        for name, number in measurement["metrics"].items()
    }
