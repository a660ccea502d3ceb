"""The measurements in a result of `notes`, and the rows of the notes behind a failed gate."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from mtp_core.base.wording import quote
from mtp_core.results.measurements import Measures, measurement
from mtp_core.results.ranges import Verdicts, pooled_verdicts, with_range
from mtp_core.scoring.measurements import pooled, row_of
from mtp_models.dicts.notes_comparison import NotesComparison
from mtp_models.dicts.notes_result import MeetingCounts, NotesItem, NotesResult, NotesRun
from mtp_models.dicts.result import FindingRow, MeasurementRow, ScoreGate, WorstRow

_RESOURCES: dict[str, Callable[[list[float]], float]] = {
    "wall_seconds": math.fsum,
    "cpu_seconds": math.fsum,
    "peak_memory_mb": max,
}
RUN_METRICS = ("failure_rate", *_RESOURCES)
"""What a note-taker has beside its scores, if mtp ran it."""

_SECTION_OF = {
    "summary_factuality": "summary_claims",
    "action_item_owner_date": "action_items",
    "action_item_extraction": "action_items",
    "decision_extraction": "decisions",
    "open_question_extraction": "open_questions",
    "memory_entity_correctness": "memory_entities",
}


def _rows(result: NotesResult) -> Iterator[MeasurementRow]:
    yield from _score_rows(result)
    if run := result.get("run"):
        yield from _run_rows(result["name"], run, result["reference_digest"])


def _run_rows(name: str, run: NotesRun, data: str) -> Iterator[MeasurementRow]:
    """A quick crash would pass for speed, so a failure leaves no time and no memory."""
    attempts: list[Any] = list(run["attempts"].values())
    failed = sum(bool(attempt["failure"]) for attempt in attempts)
    rate = round(failed / len(attempts), 6) if attempts else None
    yield measurement(name, "failure_rate", rate, errors=failed, total=len(attempts), data=data)
    for metric, pool in _RESOURCES.items():
        values = [attempt[metric] for attempt in attempts]
        total = round(pool(values), 3) if values and None not in values else None
        reason = "the system failed on a meeting" if failed else run["why_unmeasured"]
        yield measurement(name, metric, total, reason=reason, data=data)


def _score_rows(result: NotesResult) -> Iterator[MeasurementRow]:
    for metric, score in result["metrics"].items():
        row = row_of(result["name"], metric, score, data=result["reference_digest"])
        if (estimate := result.get("estimates", {}).get(metric)) and row["interval"]:
            row |= {"sample": estimate["sample"], "range": estimate["range"]}
        yield with_range(row, result.get("ranges", {}).get(metric))


def _rows_on_meetings(result: NotesResult, meetings: Sequence[str]) -> Iterator[MeasurementRow]:
    for whole in _score_rows(result):
        metric, higher_is_better = whole["metric"], whole["higher_is_better"]
        counts = {meeting: result.get("meeting_counts", {}).get(meeting, {}).get(metric) for meeting in meetings}
        row = pooled(whole, [part and _row_of_meeting(result, metric, name, part) for name, part in counts.items()])
        row.pop("suspected_share", None)
        row.pop("sample", None)
        verdicts = pooled_verdicts(map(_verdicts, filter(None, counts.values())))
        if row["value"] is not None and verdicts.unclear:
            row["value"] = verdicts.rate(higher_is_better=higher_is_better)
            row = with_range(row, verdicts.range(higher_is_better=higher_is_better))
        yield row


def _verdicts(counts: MeetingCounts) -> Verdicts:
    return Verdicts(counts["errors"] or 0, counts["total"] or 0, counts.get("unclear", 0), counts.get("suspected", 0))


def _row_of_meeting(result: NotesResult, metric: str, meeting: str, counts: MeetingCounts) -> MeasurementRow:
    # A meeting with too many unclear rows, or a part of a sample, has no rate of its own, but its counts add up.
    rate = 0 if "unclear" in counts else result["meetings"][meeting].get(metric)
    reason = "a meeting is unscored"
    return measurement(result["name"], metric, rate, reason=reason, errors=counts["errors"], total=counts["total"])


def _meetings(result: NotesResult) -> Mapping[str, str | None]:
    return {meeting: result.get("reference_digests", {}).get(meeting) for meeting in result["meetings"]}


def _worst_items(result: NotesResult, gate: ScoreGate) -> Iterator[WorstRow]:
    meetings = result["shared_meetings"]["compared"] if gate.get("on_shared_meetings") else result["meetings"]
    for name, item in sorted(_named_items(result), key=lambda entry: (_is_unclear(entry[1]), entry[1]["score"] or 0)):
        if item["meeting"] in meetings and (fault := _fault_of(item, gate["metric"])):
            yield {"name": f"{name}: {fault}", "quote": f"{quote(item['text'])}: {item['reason']}"}


def _named_items(system: NotesResult) -> Iterator[tuple[str, NotesItem]]:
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


def _is_unclear(item: NotesItem) -> bool:
    return item.get("certainty") == "unclear"


def _fault_of(item: NotesItem, metric_id: str) -> str | None:
    """Why a row of the notes counts against the metric, or may."""
    is_omitted = item["verdict"] == "omitted"
    if metric_id in _SECTION_OF and item["section"] != _SECTION_OF[metric_id]:
        return None
    if metric_id == "omission_rate":
        counts = is_omitted
    elif metric_id == "source_grounding":
        counts = not is_omitted and not item["grounded"]
    elif metric_id == "summary_factuality" or metric_id not in _SECTION_OF:
        counts = not is_omitted and (not item["supported"] or (item["verdict"] == "supported" and _is_unclear(item)))
    elif item["verdict"] == "supported" and item["reference"] is None:
        return "the reference has no such row"
    else:
        counts = item["verdict"] != "supported"
    if not counts:
        return None
    return "cannot tell" if _is_unclear(item) else item["verdict"].replace("_", " ")


def _findings_of_systems(result: NotesComparison) -> Iterator[FindingRow]:
    for system in result["systems"]:
        for finding in system["findings"]:
            yield {"system": system["name"], **finding}


NOTES = Measures[NotesResult](
    rows=_rows, worst_rows=_worst_items, meetings=_meetings, rows_on_meetings=_rows_on_meetings
)
# Each system of a comparison is a whole result, and has been gated as one.
COMPARISON = Measures[NotesComparison](
    rows=lambda result: (row for system in result["systems"] for row in _rows(system)),
    checks=lambda result: (gate for system in result["systems"] for gate in system["gates"]),
    findings=_findings_of_systems,
    meetings=lambda result: _meetings(result["systems"][0]),
    rows_on_meetings=lambda result, meetings: (
        row for system in result["systems"] for row in _rows_on_meetings(system, meetings)
    ),
)
