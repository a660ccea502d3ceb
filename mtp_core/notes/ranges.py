"""How far the rows that a checker cannot tell could move each score."""

from collections import Counter

from mtp_core.notes.rows import ACTIONS, DECISIONS, MEMORY, QUESTIONS, SUMMARY
from mtp_core.notes.tally import JudgedMeetings, Tally, counted_tallies, tallies
from mtp_core.notes.verdicts import Item, Meeting, key_of
from mtp_models.dicts.notes_result import ScoreRange

_F1_SECTIONS = {
    "action_item_owner_date": ACTIONS,
    "action_item_extraction": ACTIONS,
    "decision_extraction": DECISIONS,
    "open_question_extraction": QUESTIONS,
    "memory_entity_correctness": MEMORY,
}

_Unclear = Counter[bool]
"""The unclear rows, by whether the score's numerator counts them now."""


def ranges(judged: JudgedMeetings) -> dict[str, ScoreRange]:
    """For each score that has a rate and unclear rows."""
    meetings = [(tallies(meeting, items), _unclear(meeting, items)) for meeting, items in judged]
    found = {}
    for metric in meetings[0][0]:
        counted = counted_tallies([counts[metric] for counts, _ in meetings])
        unclear = sum((rows[metric] for counts, rows in meetings if not counts[metric].reason), _Unclear())
        if unclear and not any(tally.reason for tally in counted):
            found[metric] = _range(counted, unclear, worth=1 + (metric in _F1_SECTIONS))
    return found


def _range(counted: list[Tally], unclear: _Unclear, *, worth: int) -> ScoreRange:
    hits, total = sum(tally.hits for tally in counted), sum(tally.total for tally in counted)
    return {
        "low": round((hits - worth * unclear[True]) / total, 6),
        "high": round((hits + worth * unclear[False]) / total, 6),
        "unclear_rows": unclear.total(),
    }


def _unclear(meeting: Meeting, items: list[Item]) -> dict[str, _Unclear]:
    rows = [item for item in items if item.verdict != "omitted"]
    doubtful = [item for item in rows if not item.is_support_sure]
    omitted = [item for item in items if item.verdict == "omitted" and not item.is_sure]
    unclear = {
        "summary_factuality": Counter(bool(item.is_supported) for item in doubtful if item.note.section == SUMMARY),
        "notes_factuality": Counter(bool(item.is_supported) for item in doubtful),
        "hallucination_rate": Counter(not item.is_supported for item in doubtful if not item.has_same_details),
        "source_grounding": Counter(bool(item.is_grounded) for item in rows if not item.is_grounding_sure),
        "omission_rate": Counter(True for _ in omitted),
    }
    surely_omitted = {item.note for item in items if item.verdict == "omitted" and item.is_sure}
    may_be_matched = set(meeting.reference_rows) - {item.counterpart for item in rows} - surely_omitted
    for metric, section in _F1_SECTIONS.items():
        distinct = {key_of(item.note): item for item in rows if item.note.section == section}.values()
        unmatched = sum(item.counterpart is None for item in distinct)
        possible = min(unmatched, sum(row.section == section for row in may_be_matched))
        if metric != "action_item_extraction":
            possible += sum(item.may_have_same_details and not item.has_same_details for item in distinct)
        unclear[metric] = Counter([False] * possible)
    return unclear
