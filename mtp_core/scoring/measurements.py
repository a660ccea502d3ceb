"""The measurements in a result of `score`. They are counts, so they can be pooled again over some of the meetings."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

from mtp_core.results.measurements import ALL, Measures, measurement
from mtp_models.dicts.result import MeasurementRow, RowCaveat, ScoreGate, WorstRow
from mtp_models.dicts.score_result import MetricScore, ScoreResult, SystemScores

# A UEM grows with the meetings. Each meeting's own regions are in its digest.
_UEM_DIGEST = re.compile(r"(?<=uem-)[0-9a-f]+")
_LACKS_SPEECH = ("missing-hypothesis", "partial-hypothesis")


def row_of(system: str, metric: str, score: MetricScore, *, scope: str = ALL, data: str = "") -> MeasurementRow:
    caveat: RowCaveat = None
    if score["is_estimate"]:
        caveat = "estimate"
    elif score["is_upper_bound"]:
        caveat = "upper bound"
    return measurement(
        system,
        metric,
        score["rate"],
        scope=scope,
        reason=score["reason"],
        interval=score.get("interval"),
        errors=score["errors"],
        total=score["total"],
        higher_is_better=score.get("higher_is_better", False),
        caveat=caveat,
        signature=score["signature"],
        data=data,
    )


def pooled(whole: MeasurementRow, parts: Sequence[MeasurementRow | None]) -> MeasurementRow:
    """The metric of `whole`, over only these parts of its data."""
    known = [part for part in parts if part]
    # Where meetings differ in language, the chosen ones may all have one normaliser.
    signatures = {part["signature"] or whole["signature"] for part in known}
    signature = signatures.pop() if len(signatures) == 1 else whole["signature"]
    row = whole | {"interval": None, "range": None, "signature": _UEM_DIGEST.sub("", signature), "data": ""}
    # A meeting with nothing to count has no rate either, but its counts add up.
    unscored = [part["reason"] for part in known if part["value"] is None and part["total"] != 0]
    if len(known) < len(parts):
        unscored.append(whole["reason"] or "a meeting has no counts")
    errors = math.fsum(part["errors"] or 0 for part in known)
    total = math.fsum(part["total"] or 0 for part in known)
    if unscored or not total:
        reason = next(iter(unscored), "the shared meetings have nothing to count")
        return row | {"value": None, "reason": reason, "errors": None, "total": None}
    rate = errors / total
    if whole["higher_is_better"]:
        rate = 1 - rate
    caveat = min((part["caveat"] for part in known if part["caveat"]), default=None)
    return row | {"value": rate, "reason": None, "errors": errors, "total": total, "caveat": caveat}


def _rows(result: ScoreResult) -> Iterator[MeasurementRow]:
    for system in result["systems"]:
        name, data = system["name"], system["reference_digest"]
        for scope, scores in {ALL: system["metrics"], **system["tags"]}.items():
            for metric, score in scores.items():
                yield _if_incomplete(result, row_of(name, metric, score, scope=scope, data=data))
        for metric, reason in system["left_out"].items():
            yield measurement(name, metric, None, reason=reason)


def _if_incomplete(result: ScoreResult, row: MeasurementRow) -> MeasurementRow:
    """WDER counts only the words that were heard, so missing speech costs it nothing."""
    findings = (finding for finding in result["findings"] if finding.get("system") == row["system"])
    if row["metric"] == "wder" and any(finding["rule"] in _LACKS_SPEECH for finding in findings):
        return row | {"caveat": "incomplete"}
    return row


def _rows_on_meetings(result: ScoreResult, meetings: Sequence[str]) -> Iterator[MeasurementRow]:
    systems = {system["name"]: system for system in result["systems"]}
    for whole in _rows(result):
        system, metric = systems[whole["system"]], whole["metric"]
        chosen = [meeting for meeting in meetings if _is_in_scope(system, meeting, whole["scope"])]
        scores = [system["recordings"].get(meeting, {}).get(metric) for meeting in chosen]
        if chosen:
            parts = [row_of(system["name"], metric, score) if score else None for score in scores]
            yield _if_incomplete(result, pooled(whole, parts))


def _meetings(result: ScoreResult) -> Mapping[str, str | None]:
    system = result["systems"][0]
    return {meeting: system.get("reference_digests", {}).get(meeting) for meeting in system["recordings"]}


def _is_in_scope(system: SystemScores, recording: str, scope: str) -> bool:
    return scope == ALL or (recording in system["inputs"] and scope in system["inputs"][recording]["tags"])


def _worst_recordings(result: ScoreResult, gate: ScoreGate) -> Iterator[WorstRow]:
    metric = gate["metric"].partition("@")[0]
    for system in result["systems"]:
        if system["name"] != gate["system"]:
            continue
        recordings = result["shared_meetings"]["compared"] if gate.get("on_shared_meetings") else system["recordings"]
        with_errors = {}
        for recording in recordings:
            score = system["recordings"].get(recording, {}).get(metric)
            if score and score["errors"] and _is_in_scope(system, recording, gate["scope"]):
                with_errors[recording] = score
        for recording, score in sorted(with_errors.items(), key=lambda entry: -_share_of_errors(entry[1])):
            counts = f"{score['errors']:.6g} wrong of {score['total'] or 0:.6g}"
            if score["rate"] is None:
                yield {"name": f"{recording}: {counts}"}
            else:
                yield {"name": f"{recording}: {metric} {score['rate']:.6g}, {counts}"}


def _share_of_errors(score: MetricScore) -> float:
    if not score["total"]:
        return math.inf
    return (score["errors"] or 0) / score["total"]


SCORES = Measures[ScoreResult](
    rows=_rows, worst_rows=_worst_recordings, meetings=_meetings, rows_on_meetings=_rows_on_meetings
)
