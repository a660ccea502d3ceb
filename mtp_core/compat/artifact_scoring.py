"""`score_generated_artifacts`, for programs written against elizaOS's tool."""

import re
from typing import Any

from mtp_core.results.metrics import get_metric
from mtp_core.validation.contracts import MANIFEST, get_contract

GENERATED_ARTIFACT_SCORE_IDS = tuple(get_contract(MANIFEST).vocabulary("ScoreId"))

_TEXTS = ("text", "claim", "title", "task", "fact")


def score_generated_artifacts(
    *,
    transcript_segments: list[dict[str, Any]],
    generated_artifacts: dict[str, Any],
    reference_artifacts: dict[str, Any],
) -> dict[str, Any]:
    """The eight scores by the `lexical` checker, with the original's values where there is nothing to count.

    As in the original, a row is grounded if every span that it cites exists.

    Args:
        transcript_segments: What was said. Each segment has an `id`, a `speaker` and a `text`.
        generated_artifacts: The notes to score, as lists of rows by section.
        reference_artifacts: The true notes, in the same shape.
    """
    from dataclasses import replace

    from mtp_core.notes.checkers.lexical import LexicalChecker
    from mtp_core.notes.evidence import IndexedTranscript, Passage
    from mtp_core.notes.reading import read_notes
    from mtp_core.notes.row_checks import Meeting
    from mtp_core.notes.rows import ACTIONS, DECISIONS, MEMORY, QUESTIONS, SECTIONS
    from mtp_core.notes.tally import Tally, details, judge_meetings, matches, rate, tallies

    evidence = IndexedTranscript(
        Passage(str(segment.get("id")), str(segment.get("speaker") or "") or None, str(segment.get("text") or ""))
        for segment in transcript_segments
        if isinstance(segment, dict)
    )
    generated, reference = (read_notes(_tolerated(side)) for side in (generated_artifacts, reference_artifacts))
    meeting = Meeting(
        id="", generated=generated, reference=replace(reference, sections=frozenset(SECTIONS)), evidence=evidence
    )
    (items,) = judge_meetings([meeting], LexicalChecker())
    for index, item in enumerate(items):
        cited = item.note.cited
        items[index] = replace(item, is_grounded=bool(cited) and all(id_ in evidence.index_of for id_ in cited))
    counts = tallies(meeting, items)
    # In the original, a row's owner, date, name and entity id are part of what must not be omitted.
    found = [matches(meeting, items, section, with_details=section in (ACTIONS, MEMORY)) for section in SECTIONS]
    counts["omission_rate"] = Tally(sum(count.wanted - count.matched for count in found), len(meeting.reference_rows))
    scores: dict[str, Any] = {}
    for id_ in GENERATED_ARTIFACT_SCORE_IDS:
        scores[id_] = rate(counts[id_].hits, counts[id_].total)
        if scores[id_] is None:
            scores[id_] = float(get_metric(id_).higher_is_better)
    scores["details"] = details([(meeting, items)], by_guess=True)
    for section in ACTIONS, DECISIONS, QUESTIONS, MEMORY:
        rates = scores["details"][section]
        fallbacks = {"precision": float(not matches(meeting, items, section).wanted), "recall": 1.0, "f1": 1.0}
        for name, fallback in fallbacks.items():
            if rates[name] is None:
                rates[name] = fallback
    return scores


def _tolerated(notes: dict[str, Any]) -> dict[str, Any]:
    """The original takes a section that is no list for an empty one, and skips what is no row or has no text."""
    if "schemaVersion" in notes:
        return notes
    sections = {}
    for key, items in notes.items():
        if isinstance(items, list):
            rows = [_tolerated_row(item) for item in items if isinstance(item, dict | str)]
            sections[key] = [row for row in rows if any(row.get(name, "").strip() for name in _TEXTS)]
    return sections


def _tolerated_row(item: dict[str, Any] | str) -> dict[str, Any]:
    if isinstance(item, str):
        item = {"text": item}
    cited = item.get("source_span_ids", item.get("transcriptSpanIds"))
    if not isinstance(cited, list):
        cited = []
    texts = {key: str(value) for key, value in item.items() if value and not isinstance(value, list)}
    if "entity_id" in texts:
        # To the original, `Person_1` and `person-1` are one id.
        texts["entity_id"] = re.sub(r"[\W_]+", " ", texts["entity_id"]).strip() or texts["entity_id"]
    return texts | {"source_span_ids": list(map(str, cited))}
