"""From verdicts to the scores of notes. Each is a count over a count, so meetings pool."""

from collections.abc import Sequence
from typing import NamedTuple

from mtp_core.base.json_values import JsonObject
from mtp_core.base.progress import Progress
from mtp_core.notes.checkers import Check, Checker, Claim
from mtp_core.notes.rows import ACTIONS, DECISIONS, MEMORY, QUESTIONS, SUMMARY
from mtp_core.notes.verdicts import Item, Meeting, key_of

LOWER_IS_BETTER = ("hallucination_rate", "omission_rate")
MATCHED_SECTIONS = (ACTIONS, DECISIONS, QUESTIONS, MEMORY)


class Tally(NamedTuple):
    hits: int
    total: int
    reason: str | None = None
    """Why it cannot be counted."""


def judge_meetings(meetings: Sequence[Meeting], checker: Checker, progress: Progress | None = None) -> list[list[Item]]:
    """All meetings' claims go to the checker together, so that it can batch them."""
    checks: dict[Claim, Check] = {}
    while claims := list(
        dict.fromkeys(claim for meeting in meetings for claim in meeting.claims(checks, checker.threshold))
    ):
        checks.update(zip(claims, checker.check(claims, progress), strict=True))
    return [meeting.items(checks, checker.threshold) for meeting in meetings]


def tallies(meeting: Meeting, items: list[Item]) -> dict[str, Tally]:
    rows = [item for item in items if item.verdict != "omitted"]
    summary = [item for item in rows if item.note.section == SUMMARY]
    unexcused = [item for item in rows if not item.has_same_details]
    no_reference = None if meeting.reference else "it needs a reference"

    def f1(section: str, *, with_details: bool = True) -> Tally:
        matched, generated, wanted = matches(meeting, items, section, with_details=with_details)
        is_absent = meeting.reference and section not in meeting.reference.sections and generated
        return Tally(
            2 * matched,
            generated + wanted,
            no_reference or (f"the reference has no section `{section}`" if is_absent else None),
        )

    return {
        "summary_factuality": _share([item.is_supported for item in summary], len(summary)),
        "action_item_owner_date": f1(ACTIONS),
        "decision_extraction": f1(DECISIONS),
        "open_question_extraction": f1(QUESTIONS),
        "memory_entity_correctness": f1(MEMORY),
        "hallucination_rate": _share(
            [None if item.is_supported is None else not item.is_supported for item in unexcused], len(rows)
        ),
        "omission_rate": Tally(len(items) - len(rows), len(meeting.reference_rows), no_reference),
        "source_grounding": _share([item.is_grounded for item in rows], len(rows)),
        "notes_factuality": _share([item.is_supported for item in rows], len(rows)),
        "action_item_extraction": f1(ACTIONS, with_details=False),
    }


def matches(meeting: Meeting, items: list[Item], section: str, *, with_details: bool = True) -> tuple[int, int, int]:
    """How many distinct rows of the section match, are generated, and are in the reference."""
    rows = {key_of(item.note): item for item in items if item.note.section == section and item.verdict != "omitted"}
    matched = sum(item.has_same_details if with_details else item.counterpart is not None for item in rows.values())
    return matched, len(rows), sum(row.section == section for row in meeting.reference_rows)


def details(judged: Sequence[tuple[Meeting, list[Item]]]) -> JsonObject:
    rows = [item for _, items in judged for item in items if item.verdict != "omitted"]
    sections = {}
    for section in MATCHED_SECTIONS:
        counted = [
            matches(meeting, items, section)
            for meeting, items in judged
            if meeting.reference and section in meeting.reference.sections
        ]
        matched, generated, wanted = (sum(own[column] for own in counted) for column in range(3))
        ratios = {
            "precision": (matched, generated),
            "recall": (matched, wanted),
            "f1": (2 * matched, generated + wanted),
        }
        sections[section] = {
            name: round(count / total, 6) if total else None for name, (count, total) in ratios.items()
        }
    return sections | {
        "unsupported_generated_items": sum(item.is_supported is False and not item.has_same_details for item in rows),
        "generated_items": len(rows),
        "reference_items": sum(len(meeting.reference_rows) for meeting, _ in judged),
        "grounded_items": sum(bool(item.is_grounded) for item in rows),
    }


def _share(flags: list[bool | None], total: int) -> Tally:
    return Tally(sum(map(bool, flags)), total, "the checker gave no answer for some rows" if None in flags else None)
