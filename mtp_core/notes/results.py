"""One system's verdicts, pooled into scores and written as a `notes_result`."""

import hashlib

from mtp_core.base.notices import Finding
from mtp_core.base.version import __version__, signature_of
from mtp_core.base.wording import listing
from mtp_core.metrics.bootstrap import Resampling
from mtp_core.notes.checkers import Checker
from mtp_core.notes.copying import copied_words
from mtp_core.notes.excerpts import excerpts, quotes
from mtp_core.notes.ranges import ranges
from mtp_core.notes.tally import JudgedMeetings, Tally, counted_tallies, details, rate, tallies
from mtp_core.notes.verdicts import Item, Meeting
from mtp_core.results.metrics import get_metric
from mtp_core.scoring.scores import Score, Scores
from mtp_core.scoring.statistics import pooled_with_statistics
from mtp_models.dicts.notes_result import CopiedWords, MeetingCounts, NotesItem, NotesResult


def scores_of(name: str, judged: JudgedMeetings, checker: Checker) -> Scores:
    by_meeting = {meeting.id: tallies(meeting, items) for meeting, items in judged}
    metrics = _pooled(list(by_meeting.values()), checker)
    findings = _findings(judged) + _leave_out_meetings(by_meeting, metrics)
    # Baselines store this digest, so the `repr` of Passage and of Note must not change.
    truth = [(meeting.evidence.passages, sorted(map(repr, meeting.reference_rows))) for meeting, _ in judged]
    return Scores(
        name=name,
        reference_digest=_digest(truth),
        reference_digests={id_: _digest([of_meeting]) for id_, of_meeting in zip(by_meeting, truth, strict=True)},
        metrics=metrics,
        recordings={id_: _pooled([counts], checker) for id_, counts in by_meeting.items()},
        findings=findings,
    )


def notes_result(scores: Scores, first: Scores, judged: JudgedMeetings, checker: Checker) -> NotesResult:
    """`first` is the system that differences are measured against."""
    rates = _rates(scores.metrics)
    return {
        "kind": "mtp.notes_result.v1",
        "mtp_version": __version__,
        "name": scores.name,
        "checker": checker.name,
        "reference_digest": scores.reference_digest,
        "summary_factuality": rates["summary_factuality"],
        "action_item_owner_date": rates["action_item_owner_date"],
        "decision_extraction": rates["decision_extraction"],
        "open_question_extraction": rates["open_question_extraction"],
        "memory_entity_correctness": rates["memory_entity_correctness"],
        "hallucination_rate": rates["hallucination_rate"],
        "omission_rate": rates["omission_rate"],
        "source_grounding": rates["source_grounding"],
        "notes_factuality": rates["notes_factuality"],
        "action_item_extraction": rates["action_item_extraction"],
        "metrics": pooled_with_statistics(scores, first, Resampling(seed=0)),
        "ranges": ranges(judged),
        "copied": _copied(judged),
        "meetings": {id_: _rates(metrics) for id_, metrics in scores.recordings.items()},
        "reference_digests": scores.reference_digests,
        "meeting_counts": {id_: _counts(metrics) for id_, metrics in scores.recordings.items()},
        "details": details(judged),
        "items": [_with_quotes(meeting, item) for meeting, items in judged for item in items],
        "passed": True,
        "gates": [],
        "findings": [finding.to_dict() for finding in scores.findings],
    }


def _pooled(meetings: list[dict[str, Tally]], checker: Checker) -> dict[str, Score]:
    return {id_: _score(id_, counted_tallies([counts[id_] for counts in meetings]), checker) for id_ in meetings[0]}


def _leave_out_meetings(by_meeting: dict[str, dict[str, Tally]], pooled: dict[str, Score]) -> list[Finding]:
    """Empty the counts that a pooled score leaves out, so that its interval does so too."""
    findings = []
    for metric, score in pooled.items():
        lacking = [id_ for id_, counts in by_meeting.items() if counts[metric].lacks_section]
        if lacking and score.rate is not None:
            for id_ in lacking:
                by_meeting[id_][metric] = by_meeting[id_][metric]._replace(total=0)
            message = f"`{metric}` leaves out {listing(lacking[:10])}, where the reference lacks its section"
            findings.append(Finding(rule="partial-reference", message=message))
    return findings


def _copied(judged: JudgedMeetings) -> CopiedWords:
    counts = [copied_words(meeting.generated, meeting.evidence) for meeting, _ in judged]
    copied, words = map(sum, zip(*counts, strict=True))
    return {"rate": rate(copied, words), "copied_words": copied, "words": words}


def _score(metric_id: str, counts: list[Tally], checker: Checker) -> Score:
    hits = sum(tally.hits for tally in counts)
    total = sum(tally.total for tally in counts)
    reason = next((tally.reason for tally in counts if tally.reason), None)
    if not reason and not total:
        reason = "there is nothing to count"
    higher_is_better = get_metric(metric_id).higher_is_better
    return Score(
        rate=None if reason else rate(hits, total),
        errors=total - hits if higher_is_better else hits,
        total=total,
        higher_is_better=higher_is_better,
        signature=signature_of(metric_id, f"checker:{checker.name}", f"threshold:{checker.threshold:g}"),
        reason=reason,
    )


def _findings(judged: JudgedMeetings) -> list[Finding]:
    findings = []
    for meeting, _ in judged:
        findings += meeting.generated.findings
        if meeting.reference:
            findings += meeting.reference.findings
        findings += meeting.evidence.findings
    if missing := [meeting.id for meeting, _ in judged if meeting.generated.path is None]:
        message = f"there are no notes for {listing(missing[:10])}"
        findings.append(Finding(severity="error", rule="missing-notes", message=message))
    if silent := [meeting.id for meeting, _ in judged if meeting.generated.path and not meeting.generated.rows]:
        message = f"the notes of {listing(silent[:10])} say nothing, which only a reference counts against them"
        findings.append(Finding(rule="empty-notes", message=message))
    if any(item.verdict == "unscored" for _, items in judged for item in items):
        findings.append(Finding(severity="error", rule="unscored", message="the checker gave no answer for some rows"))
    return list(dict.fromkeys(findings))


def _digest(truth: object) -> str:
    return hashlib.sha256(repr(truth).encode()).hexdigest()[:16]


def _counts(metrics: dict[str, Score]) -> dict[str, MeetingCounts]:
    return {id_: {"errors": score.errors, "total": score.total} for id_, score in metrics.items()}


def _rates(metrics: dict[str, Score]) -> dict[str, float | None]:
    return {id_: score.rate for id_, score in metrics.items()}


def _with_quotes(meeting: Meeting, item: Item) -> NotesItem:
    row = item.to_dict(meeting.id)
    row["quotes"] = quotes(item, meeting.evidence)
    row["excerpts"] = excerpts(item, meeting.evidence)
    return row
