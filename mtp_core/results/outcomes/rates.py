"""The outcomes of `score`, `run` and `notes`."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from mtp_core.base.version import without_version
from mtp_core.base.wording import quote
from mtp_core.results.outcomes import Outcome, Value, gate_of, notice_of

_Json = Mapping[str, Any]

_SECTION_OF = {
    "summary_factuality": "summary_claims",
    "action_item_owner_date": "action_items",
    "action_item_extraction": "action_items",
    "decision_extraction": "decisions",
    "open_question_extraction": "open_questions",
    "memory_entity_correctness": "memory_entities",
}


def of_scores(result: _Json) -> Outcome:
    audio = result.get("run", {}).get("audio_digest", "")
    return Outcome(
        command="score",
        passed=result["passed"],
        gates=[gate_of(gate, _worst_recordings(result, gate), _gated_rate(result, gate)) for gate in result["gates"]],
        values=[value for system in result["systems"] for value in _values(system, audio)],
        findings=[(finding["system"], notice_of(finding)) for finding in result["findings"]],
        names={recording for system in result["systems"] for recording in system["inputs"]},
    )


def of_notes(result: _Json) -> Outcome:
    systems = result.get("systems", [result])
    return Outcome(
        command="notes",
        passed=result["passed"],
        gates=[
            gate_of(gate, _worst_items(system, gate), _gated_rate(system, gate))
            for system in systems
            for gate in system["gates"]
        ],
        values=[value for system in systems for value in _values(system)],
        findings=[(system["name"], notice_of(finding)) for system in systems for finding in system["findings"]],
        names={meeting for system in systems for meeting in system["meetings"]},
    )


def _values(system: _Json, audio_digest: str = "") -> Iterator[Value]:
    for metric_id, score in system["metrics"].items():
        caveat = None
        if score["is_estimate"]:
            caveat = "estimate"
        elif score["is_upper_bound"]:
            caveat = "upper bound"
        yield Value(
            system=system["name"],
            metric=metric_id,
            value=score["rate"],
            higher_is_better=score.get("higher_is_better", False),
            basis=f"{without_version(score['signature'])} {system['reference_digest']} {audio_digest}",
            caveat=caveat,
        )


def _gated_rate(result: _Json, gate: _Json) -> float | None:
    """A result does not record the rates of the shared meetings."""
    if gate["kind"] == "baseline" and "shared_meetings" in result:
        return None
    system: _Json = next((row for row in result.get("systems", [result]) if row["name"] == gate["system"]), {})
    scores = system.get("metrics", {})
    if "tag" in gate:
        scores = system.get("tags", {}).get(gate["tag"], {})
    rate: float | None = scores.get(gate["metric"].partition("@")[0], {}).get("rate")
    return rate


def _is_under(gate: _Json, meeting: str, result: _Json) -> bool:
    if gate["kind"] == "baseline" and "shared_meetings" in result:
        return meeting in result["shared_meetings"]["compared"]
    return True


def _worst_recordings(result: _Json, gate: _Json) -> Iterator[str]:
    metric_id = gate["metric"].partition("@")[0]
    system: _Json = next((system for system in result["systems"] if system["name"] == gate["system"]), {})
    with_errors = {}
    for recording, scores in system.get("recordings", {}).items():
        if "tag" in gate and gate["tag"] not in system["inputs"].get(recording, {}).get("tags", ()):
            continue
        if scores.get(metric_id, {}).get("errors") and _is_under(gate, recording, result):
            with_errors[recording] = scores[metric_id]
    for recording, score in sorted(with_errors.items(), key=lambda entry: -_share_of_errors(entry[1])):
        counts = f"{score['errors']:.6g} wrong of {score['total'] or 0:.6g}"
        if score["rate"] is None:
            yield f"{recording}: {counts}"
        else:
            yield f"{recording}: {metric_id} {score['rate']:.6g}, {counts}"


def _share_of_errors(score: _Json) -> float:
    if not score["total"]:
        return math.inf
    return float(score["errors"] / score["total"])


def _worst_items(system: _Json, gate: _Json) -> Iterator[tuple[str, str]]:
    for name, item in sorted(_named_items(system), key=lambda entry: entry[1]["score"] or 0):
        if _is_under(gate, item["meeting"], system) and (fault := _fault_of(item, gate["metric"])):
            yield f"{name}: {fault}", f"{quote(item['text'])}: {item['reason']}"


def _named_items(system: _Json) -> Iterator[tuple[str, _Json]]:
    """Each row with a name that quotes nothing, such as `action items, row 2`."""
    seen: Counter[str] = Counter()
    for item in system["items"]:
        place = item["section"].replace("_", " ")
        if len(system["meetings"]) > 1:
            place = f"{item['meeting']}: {place}"
        # An omitted row is the reference's, and the result does not say where it stands there.
        place += ", omission" if item["verdict"] == "omitted" else ", row"
        seen[place] += 1
        yield f"{place} {seen[place]}", item


def _fault_of(item: _Json, metric_id: str) -> str | None:
    """Why a row of the notes counts against the metric, if it does."""
    is_omitted = item["verdict"] == "omitted"
    if metric_id in _SECTION_OF and item["section"] != _SECTION_OF[metric_id]:
        return None
    if metric_id == "omission_rate":
        counts = is_omitted
    elif metric_id == "source_grounding":
        counts = not is_omitted and not item["grounded"]
    elif metric_id == "summary_factuality" or metric_id not in _SECTION_OF:
        counts = not is_omitted and not item["supported"]
    elif item["verdict"] == "supported" and item["reference"] is None:
        return "the reference has no such row"
    else:
        counts = item["verdict"] != "supported"
    if not counts:
        return None
    return str(item["verdict"]).replace("_", " ")
