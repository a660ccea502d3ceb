"""From verdicts to the scores of notes. Each is a count over a count, so meetings pool."""

from collections.abc import Sequence
from typing import NamedTuple

from mtp_core.base.progress import Progress
from mtp_core.notes.checkers import Check, Checker, Claim
from mtp_core.notes.matching import Matcher, match_by_words
from mtp_core.notes.row_checks import Item, Meeting, key_of
from mtp_core.notes.rows import ACTIONS, DECISIONS, MEMORY, QUESTIONS, SUMMARY
from mtp_models.dicts.notes_result import MatchRates, NotesDetails

JudgedMeetings = Sequence[tuple[Meeting, list[Item]]]


class Tally(NamedTuple):
    hits: int
    total: int
    reason: str | None = None
    """Why it cannot be counted."""
    lacks_section: bool = False


class MatchCounts(NamedTuple):
    matched: int
    generated: int
    wanted: int


def judge_meetings(meetings: Sequence[Meeting], checker: Checker, progress: Progress | None = None) -> list[list[Item]]:
    """All meetings' claims go to the checker together, so that it can batch them."""
    checks: dict[Claim, Check] = {}
    while claims := list(
        dict.fromkeys(claim for meeting in meetings for claim in meeting.claims(checks, checker.threshold))
    ):
        checks.update(zip(claims, checker.check(claims, progress), strict=True))
    rows = [meeting.rows_to_match for meeting in meetings]
    if isinstance(checker, Matcher):
        matchings = checker.match_rows(rows)
    else:
        matchings = list(map(match_by_words, rows))
    return [
        meeting.items(checks, checker.threshold, matching)
        for meeting, matching in zip(meetings, matchings, strict=True)
    ]


def counted_tallies(meetings: list[Tally]) -> list[Tally]:
    """A meeting whose reference lacks the score's section is left out, if another meeting has something to count."""
    others = [tally for tally in meetings if not tally.lacks_section]
    if any(tally.total for tally in others):
        return others
    return meetings


def tallies(meeting: Meeting, items: list[Item]) -> dict[str, Tally]:
    rows = [item for item in items if item.verdict != "omitted"]
    summary = [item for item in rows if item.note.section == SUMMARY]
    # A row that the reference has too is no hallucination, whatever the checker says.
    unmatched = [item.is_supported for item in rows if not item.has_same_details]
    no_reference = None
    if meeting.reference is None:
        no_reference = "it needs a reference"

    def f1(section: str, *, with_details: bool = True) -> Tally:
        matched, generated, wanted = matches(meeting, items, section, with_details=with_details)
        if meeting.reference and section not in meeting.reference.sections and generated:
            return Tally(0, generated, f"the reference has no section `{section}`", lacks_section=True)
        return Tally(2 * matched, generated + wanted, no_reference)

    return {
        "summary_factuality": _share([item.is_supported for item in summary], len(summary)),
        "action_item_owner_date": f1(ACTIONS),
        "decision_extraction": f1(DECISIONS),
        "open_question_extraction": f1(QUESTIONS),
        "memory_entity_correctness": f1(MEMORY),
        "hallucination_rate": _share(unmatched, len(rows), counting=False),
        "omission_rate": Tally(len(items) - len(rows), len(meeting.reference_rows), no_reference),
        "source_grounding": _share([item.is_grounded for item in rows], len(rows)),
        "notes_factuality": _share([item.is_supported for item in rows], len(rows)),
        "action_item_extraction": f1(ACTIONS, with_details=False),
    }


def matches(meeting: Meeting, items: list[Item], section: str, *, with_details: bool = True) -> MatchCounts:
    """How many distinct rows of the section match, are generated, and are in the reference."""
    rows = {key_of(item.note): item for item in items if item.note.section == section and item.verdict != "omitted"}
    if with_details:
        matched = sum(item.has_same_details for item in rows.values())
    else:
        matched = sum(item.counterpart is not None for item in rows.values())
    return MatchCounts(matched, len(rows), sum(row.section == section for row in meeting.reference_rows))


def details(judged: JudgedMeetings) -> NotesDetails:
    rows = []
    for _, items in judged:
        rows += [item for item in items if item.verdict != "omitted"]
    return {
        "action_items": _match_rates(judged, ACTIONS),
        "decisions": _match_rates(judged, DECISIONS),
        "open_questions": _match_rates(judged, QUESTIONS),
        "memory_entities": _match_rates(judged, MEMORY),
        "unsupported_generated_items": sum(item.is_supported is False and not item.has_same_details for item in rows),
        "generated_items": len(rows),
        "reference_items": sum(len(meeting.reference_rows) for meeting, _ in judged),
        "grounded_items": sum(bool(item.is_grounded) for item in rows),
    }


def rate(count: int, total: int) -> float | None:
    if not total:
        return None
    return round(count / total, 6)


def _match_rates(judged: JudgedMeetings, section: str) -> MatchRates:
    """Pooled over the meetings whose reference has the section."""
    counts = [
        matches(meeting, items, section)
        for meeting, items in judged
        if meeting.reference and section in meeting.reference.sections
    ]
    matched = sum(count.matched for count in counts)
    generated = sum(count.generated for count in counts)
    wanted = sum(count.wanted for count in counts)
    return {
        "precision": rate(matched, generated),
        "recall": rate(matched, wanted),
        "f1": rate(2 * matched, generated + wanted),
    }


def _share(flags: list[bool | None], total: int, *, counting: bool = True) -> Tally:
    if None in flags:
        return Tally(flags.count(counting), total, "the checker gave no answer for some rows")
    return Tally(flags.count(counting), total)
