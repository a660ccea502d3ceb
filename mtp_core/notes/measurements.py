"""The measurements in a result of `notes`, and the rows of the notes behind a failed gate."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from mtp_core.base.wording import quote
from mtp_core.results.measurements import Measures, measurement
from mtp_core.scoring.measurements import pooled, row_of
from mtp_models.dicts.notes_comparison import NotesComparison
from mtp_models.dicts.notes_result import NotesItem, NotesResult
from mtp_models.dicts.result import FindingRow, MeasurementRow, ScoreGate, WorstRow

_SECTION_OF = {
    "summary_factuality": "summary_claims",
    "action_item_owner_date": "action_items",
    "action_item_extraction": "action_items",
    "decision_extraction": "decisions",
    "open_question_extraction": "open_questions",
    "memory_entity_correctness": "memory_entities",
}


def _rows(result: NotesResult) -> Iterator[MeasurementRow]:
    for metric, score in result["metrics"].items():
        row = row_of(result["name"], metric, score, data=result["reference_digest"])
        if ends := result.get("ranges", {}).get(metric):
            row["range"] = [ends["low"], ends["high"]]
        yield row


def _rows_on_meetings(result: NotesResult, meetings: Sequence[str]) -> Iterator[MeasurementRow]:
    for whole in _rows(result):
        yield pooled(whole, [_row_of_meeting(result, whole["metric"], meeting) for meeting in meetings])


def _row_of_meeting(result: NotesResult, metric: str, meeting: str) -> MeasurementRow | None:
    counts = result.get("meeting_counts", {}).get(meeting, {}).get(metric)
    if counts is None:
        return None
    rate = result["meetings"][meeting].get(metric)
    reason = "a meeting is unscored"
    return measurement(result["name"], metric, rate, reason=reason, errors=counts["errors"], total=counts["total"])


def _meetings(result: NotesResult) -> Mapping[str, str | None]:
    return {meeting: result.get("reference_digests", {}).get(meeting) for meeting in result["meetings"]}


def _worst_items(result: NotesResult, gate: ScoreGate) -> Iterator[WorstRow]:
    meetings = result["shared_meetings"]["compared"] if gate.get("on_shared_meetings") else result["meetings"]
    for name, item in sorted(_named_items(result), key=lambda entry: entry[1]["score"] or 0):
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


def _fault_of(item: NotesItem, metric_id: str) -> str | None:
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
    return item["verdict"].replace("_", " ")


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
