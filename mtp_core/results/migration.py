"""All that mtp knows of its earlier releases: how to bring a stored result up to date, and what one may lack.

Verifying never goes by the version that a document names, since anyone can name any. A baseline is the caller's own.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any, cast

from mtp_core.base.findings import Finding
from mtp_core.base.json_values import JsonObject, value_at
from mtp_core.base.wording import counted
from mtp_core.results.gates import conclude, finite, limit_of, sentence
from mtp_core.results.kinds import NOTES, NOTES_COMPARISON, REPORT, RUN, ResultKind
from mtp_core.results.measurements import ALL
from mtp_core.results.metrics import SPEECH, metrics_of
from mtp_core.results.ranges import best_first
from mtp_core.results.stored_gates import gate_again, row_of_gate
from mtp_core.validation.lanes import MOCK_LANE, REAL_LANE, declared_score
from mtp_models.dicts.result import MeasurementRow, ScoreGate

LATER_WARNINGS = (
    *("duplicate-key", "few-meetings", "few-recordings", "label-in-speech", "nist-convention", "not-spoken"),
    *("partial-hypothesis", "partial-reference", "repeated-captions", "repeated-text", "script", "shared-stamp"),
    *("speech-rate", "time-scale", "time-unit", "unknown-name", "unread-key", "unsteady-clock"),
)
"""An earlier release could give the right numbers without these warnings."""
LATER_CAVEATS = ("settings", "scope")
"""The topics on which a report has more to say than it had."""
LATER_METRICS = ("unanswered_rate", "outage_ratio", "dropped_call_count")
"""A report had no row for these. It may lack one that is 0; any other value is a correction."""
EARLIER_WEIGHTS = {"factual_accuracy": 1, "hallucination": 1}
"""Those of the built-in rubrics, in a judged test set that does not record its weights."""

_GATE_MEMBERS = ("system", "metric", "scope", "kind", "limit", "value", "higher_is_better", "reason")
_FIRST_SPEECH_METRICS = (
    *("wer", "cer", "sa_wer", "cpwer", "tcpwer", "orcwer", "tcorcwer", "wder", "der", "jer"),
    "speaker_attribution_accuracy",
)
_LATER_SPEECH_METRICS = "|".join(name for name in metrics_of(SPEECH) if name not in _FIRST_SPEECH_METRICS)
_LATER_DETAILS = (
    "/reference_digests",
    f"/metrics/({'|'.join(LATER_METRICS)})",
    # Of a score:
    "/(worst_conditions|bootstrap/unit)",
    "/inputs/[^/]*/(source_recording|covered)",
    "/tags/[^/]*/[^/]*/(interval|against_first|against_clean)",
    "/explanation/(pooled_speakers|stretches|as_written|against_first)",
    f"/(metrics|left_out|worst_conditions|recordings/[^/]*|tags/[^/]*)/({_LATER_SPEECH_METRICS})",
    # Of notes:
    "/(meeting_counts|copied|ranges|left_out)",
    "/meeting_counts/.*/(unclear|suspected)",
    "/(ranges/[^/]*|numbers/[0-9]+/range)/suspected_rows",
    "/measurements/[0-9]+/suspected_share",
    "/items/[0-9]+/(certainty|excerpts|quotes/[0-9]+/start_s)",
    # Of a report:
    "/not_measured_reasons",
)
_LATER_DETAIL = re.compile(f"(/systems/[0-9]+)?({'|'.join(_LATER_DETAILS)})")


def is_later_detail(pointer: str) -> bool:
    """Whether an earlier release did not write this member. It only adds to numbers that must be there."""
    return bool(_LATER_DETAIL.fullmatch(pointer))


def is_from_earlier_release(stored: Mapping[str, Any]) -> bool:
    """By its own word. This excuses nothing but its page, which cannot be drawn again."""
    return "measurements" not in stored and _names_earlier_release(stored)


def _names_earlier_release(result: Mapping[str, Any]) -> bool:
    return str(version_of(result)).startswith(("0.1.", "0.2."))


def version_of(result: Mapping[str, Any]) -> str | None:
    """A comparison of notes names its release only in its systems."""
    version: str | None = result.get("mtp_version") or value_at(result, ("systems", 0, "mtp_version"))
    return version


def migrate(kind: ResultKind, stored: JsonObject) -> JsonObject:
    """Before 0.3 a result had no `measurements`, and a gate kept only its limit and a sentence."""
    if kind.measured_by is None:
        return stored
    result = dict(stored)
    if kind is NOTES_COMPARISON:
        result["systems"] = [migrate(NOTES, system) for system in stored["systems"]]
    if "measurements" in stored:
        rows = stored["measurements"]
        return {"findings": [], "passed": False} | result | {"gates": _gates(kind, result, rows)}
    if encoding := guessed_encoding(stored):
        result = _with_encoding(result, encoding)
    if kind is RUN:
        result["findings"] = [*stored["findings"], *_resumed_warnings(stored)]
    if kind is REPORT:
        result["score"] = _score_of(stored)
    conclude(kind.measures, result, _gates(kind, result, list(kind.measures.rows(result))))
    if "passed" in stored:
        result["passed"] = stored["passed"]
    return result


def with_unclear_rows_of(now: MeasurementRow, earlier: MeasurementRow, baseline: Mapping[str, Any]) -> MeasurementRow:
    """Before 0.3, a rate took the checker's guess for each unclear row, and it may have kept no range.

    Only today's guess is like such a rate. So it gets today's range, moved by as much as the two guesses differ.
    """
    if earlier["range"] or earlier["value"] is None or not now["range"] or not _names_earlier_release(baseline):
        return earlier
    best, worst = best_first(now["range"], higher_is_better=now["higher_is_better"])
    guess = best + now.get("suspected_share", 0) * (worst - best)
    # Each of these was rounded to six digits.
    moved = round(earlier["value"] - guess, 5)
    return earlier | {"range": [end + moved for end in now["range"]]}


def guessed_encoding(stored: Mapping[str, Any]) -> str | None:
    """Before 0.3, a file that was not UTF-8 was read as Windows-1252, with a warning."""
    said = [*(finding["message"] for finding in stored.get("findings", ())), *stored.get("remarks", ())]
    return "cp1252" if any("was read as Windows-1252" in text for text in said) else None


def _with_encoding(holder: JsonObject, encoding: str) -> JsonObject:
    """A result or one of its systems, with the encoding in its recipe."""
    if "systems" in holder:
        return holder | {"systems": [_with_encoding(system, encoding) for system in holder["systems"]]}
    if not holder.get("recipe"):
        return holder
    recipe = dict(holder["recipe"])
    for role, file in holder["recipe"].items():
        if isinstance(file, dict) and file.get("encoding", encoding) is None:
            recipe[role] = file | {"encoding": encoding}
    if "options" not in recipe:  # Only that of a score has an encoding for each file, and none of its own.
        recipe.setdefault("encoding", encoding)
    return holder | {"recipe": recipe}


def _resumed_warnings(run: JsonObject) -> list[JsonObject]:
    kept = run["run"].get("reused")
    if not kept or not run["systems"] or any(finding["rule"] == "resumed-run" for finding in run["findings"]):
        return []
    message = f"the run was resumed, and kept {counted(kept, 'transcript')} that an earlier build may have made"
    return [{"system": run["systems"][0]["name"], **Finding(rule="resumed-run", message=message).to_dict()}]


def _score_of(report: JsonObject) -> float | None:
    """It was the declared score alone. Where that overstates a quality, to lower it would hide a correction."""
    score: float | None = report["score"]
    if report["lane"] != REAL_LANE or any(row["rule"] == "quality-overstated" for row in report.get("warnings", ())):
        return score
    measured = [quality for quality in report.get("measured_quality", {}).values() if quality is not None]
    if score is None or not measured or score != declared_score(report["metrics"]):
        return score
    return float(min(score, *measured))


def _gates(kind: ResultKind, result: JsonObject, rows: Sequence[MeasurementRow]) -> list[ScoreGate]:
    gates = []
    shared, on_shared = result.get("shared_meetings"), None
    for stored in result.get("gates", ()):
        if all(member in stored for member in _GATE_MEMBERS):
            gates.append(stored | {"message": sentence(stored)})
        elif shared and stored.get("kind") == "baseline":
            on_shared = on_shared or list(kind.measures.rows_on_meetings(result, shared["compared"]))
            gates.append(_gate(kind, {"on_shared_meetings": True} | stored, on_shared))
        else:
            gates.append(_gate(kind, _report_gate(stored, result) if kind is REPORT else stored, rows))
    return gates


def _report_gate(gate: JsonObject, report: JsonObject) -> JsonObject:
    added = {"system": report["provider_mode"], "kind": gate["name"], "metric": "", "limit": None}
    if gate["name"] in ("max", "min", "baseline"):
        return added | {"scope": gate.get("metric", "").partition("@")[2] or ALL} | gate
    added |= {"kind": "check", "metric": gate["name"], "limit": gate.get("minimum")}
    if gate["name"] == "min_score":
        added["value"] = report["score"]
        if report["lane"] != MOCK_LANE and None not in (added["value"], added["limit"]):
            added["reason"] = None
    return added | gate


def _gate(kind: ResultKind, stored: JsonObject, rows: Sequence[MeasurementRow]) -> ScoreGate:
    gate = cast(ScoreGate, {"scope": stored.get("scope", stored.get("tag", ALL))} | stored)
    row = row_of_gate(gate, rows)
    if row:
        row = row | {"range": None}  # Such a gate went by the value alone.
    gate.setdefault("value", finite(row["value"]) if row and row["caveat"] not in ("declared", "mock") else None)
    gate.setdefault("higher_is_better", gate["kind"] != "max")
    if row and gate["kind"] == "baseline":
        gate["higher_is_better"] = stored.get("higher_is_better", row["higher_is_better"])
    if gate["scope"] != ALL:
        gate.setdefault("tag", gate["scope"])
    if "reason" not in gate:
        gate["reason"] = _reason_for(kind, gate, row)
    return gate | {"message": sentence(gate)}


def _reason_for(kind: ResultKind, gate: ScoreGate, row: MeasurementRow | None) -> str | None:
    """Where the value and the limit do not explain the verdict, only the stored sentence does."""
    limit = limit_of(gate)
    if gate["kind"] == "check" or not limit:
        return gate["message"]
    if kind.verifier and (row or gate["value"] is None):
        return gate_again(gate, row)["reason"]
    if gate["value"] is None or limit.allows(gate["value"]) != gate["passed"]:
        return gate["message"].removeprefix("on the shared meetings, ")
    return None
