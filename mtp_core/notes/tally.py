"""From verdicts to the scores of notes. Each is a count over a count, so meetings pool."""

from collections.abc import Sequence
from typing import NamedTuple

from mtp_core.base.progress import Progress
from mtp_core.notes.checkers import Check, Checker, Claim
from mtp_core.notes.matching import Matcher, match_by_words
from mtp_core.notes.row_checks import Item, Meeting, key_of
from mtp_core.notes.rows import ACTIONS, DECISIONS, MEMORY, QUESTIONS, SUMMARY
from mtp_core.results.ranges import Verdicts
from mtp_models.dicts.notes_result import MatchRates, NotesDetails

JudgedMeetings = Sequence[tuple[Meeting, list[Item]]]

F1_METRICS = (
    *("action_item_owner_date", "action_item_extraction", "decision_extraction"),
    *("open_question_extraction", "memory_entity_correctness"),
)
"""In these, a match counts twice: once in each set of notes."""


class Tally(NamedTuple):
    hits: int
    """The numerator, with the checker's guess for each unclear row."""
    total: int
    reason: str | None = None
    """Why it cannot be counted."""
    lacks_section: bool = False
    unclear_hits: int = 0
    unclear_misses: int = 0

    def verdicts(self, *, higher_is_better: bool) -> Verdicts:
        flagged, suspected = self.hits, self.unclear_hits
        if higher_is_better:
            flagged, suspected = self.total - self.hits, self.unclear_misses
        return Verdicts(flagged - suspected, self.total, self.unclear_hits + self.unclear_misses, suspected)


class MatchCounts(NamedTuple):
    matched: int
    generated: int
    wanted: int
    unclear: int
    """How many more may match."""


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
    omitted = [item for item in items if item.verdict == "omitted"]
    summary = [item for item in rows if item.note.section == SUMMARY]
    # A row that the reference has too is no hallucination, whatever the checker says.
    unmatched = [item for item in rows if not item.has_same_details]
    no_reference = None
    if meeting.reference is None:
        no_reference = "it needs a reference"

    def f1(section: str, *, with_details: bool = True) -> Tally:
        matched, generated, wanted, unclear = matches(meeting, items, section, with_details=with_details)
        if meeting.reference and section not in meeting.reference.sections and generated:
            return Tally(0, generated, f"the reference has no section `{section}`", lacks_section=True)
        return Tally(2 * matched, generated + wanted, no_reference, unclear_misses=2 * unclear)

    def support(checked: list[Item]) -> list[tuple[bool | None, bool]]:
        return [(item.is_supported, item.is_support_sure) for item in checked]

    unclear_omissions = sum(not item.is_sure for item in omitted)
    counts = {
        "summary_factuality": _share(support(summary), len(summary)),
        "action_item_owner_date": f1(ACTIONS),
        "decision_extraction": f1(DECISIONS),
        "open_question_extraction": f1(QUESTIONS),
        "memory_entity_correctness": f1(MEMORY),
        "hallucination_rate": _share(support(unmatched), len(rows), counting=False),
        "omission_rate": Tally(len(omitted), len(meeting.reference_rows), no_reference, unclear_hits=unclear_omissions),
        "source_grounding": _share([(item.is_grounded, item.is_grounding_sure) for item in rows], len(rows)),
        "notes_factuality": _share(support(rows), len(rows)),
        "action_item_extraction": f1(ACTIONS, with_details=False),
    }
    if meeting.generated.path is None:
        # A product that fails on its hardest meetings would gain in every other score.
        return dict.fromkeys(counts, Tally(0, 0, "a meeting has no notes")) | {"omission_rate": counts["omission_rate"]}
    return counts


def matches(meeting: Meeting, items: list[Item], section: str, *, with_details: bool = True) -> MatchCounts:
    """How many distinct rows of the section match, are generated, and are in the reference."""
    in_section = [item for item in items if item.note.section == section]
    rows = {key_of(item.note): item for item in in_section if item.verdict != "omitted"}.values()
    wanted = [row for row in meeting.reference_rows if row.section == section]
    settled = {item.counterpart for item in rows}
    settled |= {item.note for item in in_section if item.verdict == "omitted" and item.is_sure}
    unpaired = sum(item.counterpart is None for item in rows)
    unclear = min(unpaired, sum(row not in settled for row in wanted))
    matched = len(rows) - unpaired
    if with_details:
        matched = sum(item.has_same_details for item in rows)
        unclear += sum(item.may_have_same_details and not item.has_same_details for item in rows)
    return MatchCounts(matched, len(rows), len(wanted), unclear)


def details(judged: JudgedMeetings, *, by_guess: bool = False) -> NotesDetails:
    """With `by_guess`, an unclear row counts as the checker would guess."""
    rows = []
    for _, items in judged:
        rows += [item for item in items if item.verdict != "omitted"]
    unsupported = [item for item in rows if item.is_supported is False and not item.has_same_details]
    return {
        "action_items": _match_rates(judged, ACTIONS, by_guess),
        "decisions": _match_rates(judged, DECISIONS, by_guess),
        "open_questions": _match_rates(judged, QUESTIONS, by_guess),
        "memory_entities": _match_rates(judged, MEMORY, by_guess),
        "unsupported_generated_items": sum(by_guess or item.is_support_sure for item in unsupported),
        "generated_items": len(rows),
        "reference_items": sum(len(meeting.reference_rows) for meeting, _ in judged),
        "grounded_items": sum(by_guess or item.is_grounding_sure for item in rows if item.is_grounded),
    }


def rate(count: int, total: int) -> float | None:
    if not total:
        return None
    return round(count / total, 6)


def _match_rates(judged: JudgedMeetings, section: str, by_guess: bool) -> MatchRates:
    """Pooled over the meetings whose reference has the section."""
    counts = [
        matches(meeting, items, section)
        for meeting, items in judged
        if meeting.reference and section in meeting.reference.sections
    ]
    matched = sum(count.matched for count in counts)
    generated = sum(count.generated for count in counts)
    wanted = sum(count.wanted for count in counts)
    unclear = 0 if by_guess else sum(count.unclear for count in counts)

    def share_of(total: int, worth: int = 1) -> float | None:
        return Verdicts(total - worth * (matched + unclear), total, worth * unclear).rate(higher_is_better=True)

    return {"precision": share_of(generated), "recall": share_of(wanted), "f1": share_of(generated + wanted, 2)}


def _share(answers: list[tuple[bool | None, bool]], total: int, *, counting: bool = True) -> Tally:
    """Each answer comes with whether it is sure."""
    hits = sum(answer is counting for answer, _ in answers)
    if any(answer is None for answer, _ in answers):
        return Tally(hits, total, "the checker gave no answer for some rows")
    unclear = [answer for answer, is_sure in answers if not is_sure]
    return Tally(hits, total, unclear_hits=unclear.count(counting), unclear_misses=unclear.count(not counting))
