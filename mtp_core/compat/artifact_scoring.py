"""`score_generated_artifacts`, for programs written against elizaOS's tool."""

from typing import Any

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
    """
    from dataclasses import replace

    from mtp_core.notes.checkers.lexical import LexicalChecker
    from mtp_core.notes.evidence import IndexedTranscript, Passage
    from mtp_core.notes.reading import read_notes
    from mtp_core.notes.rows import SECTIONS
    from mtp_core.notes.tally import LOWER_IS_BETTER, MATCHED_SECTIONS, details, judge_meetings, matches, tallies
    from mtp_core.notes.verdicts import Meeting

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
    items = [
        item
        if item.verdict == "omitted"
        else replace(
            item, is_grounded=bool(item.note.cited) and all(id_ in evidence.index_of for id_ in item.note.cited)
        )
        for item in items
    ]
    counts, parts = tallies(meeting, items), details([(meeting, items)])
    for section in MATCHED_SECTIONS:
        *_, theirs = matches(meeting, items, section)
        fallback = {"precision": float(not theirs), "recall": 1.0, "f1": 1.0}
        parts[section] = {name: fallback[name] if value is None else value for name, value in parts[section].items()}
    scores = {
        id_: round(counts[id_].hits / counts[id_].total, 6) if counts[id_].total else float(id_ not in LOWER_IS_BETTER)
        for id_ in GENERATED_ARTIFACT_SCORE_IDS
    }
    return scores | {"details": parts}


def _tolerated(notes: dict[str, Any]) -> dict[str, Any]:
    """The original takes a section that is no list for an empty one, and skips what is no row or has no text."""
    if "schemaVersion" in notes:
        return notes

    def row(item: dict[str, Any]) -> dict[str, Any]:
        cited = item.get("source_span_ids", item.get("transcriptSpanIds"))
        plain = {key: str(value) for key, value in item.items() if value and not isinstance(value, list)}
        return plain | {"source_span_ids": list(map(str, cited)) if isinstance(cited, list) else []}

    sections = {
        key: [row({"text": item} if isinstance(item, str) else item) for item in items if isinstance(item, dict | str)]
        for key, items in notes.items()
        if isinstance(items, list)
    }
    return {
        key: [own for own in rows if any(own.get(name, "").strip() for name in _TEXTS)]
        for key, rows in sections.items()
    }
