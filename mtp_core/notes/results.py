"""One system's verdicts as a `notes_result`: the pooled scores, their ranges, the excerpts and what was copied."""

import hashlib
from operator import itemgetter
from typing import NamedTuple

import regex

from mtp_core.base.findings import Finding
from mtp_core.base.version import __version__, signature_of
from mtp_core.base.wording import listing, quote
from mtp_core.metrics.bootstrap import Resampling
from mtp_core.notes.checkers import Checker
from mtp_core.notes.checkers.choice import signature_settings
from mtp_core.notes.estimates import ANSWERED_METRICS, Reviewed
from mtp_core.notes.evidence import IndexedTranscript
from mtp_core.notes.row_checks import Item, Meeting
from mtp_core.notes.rows import Notes
from mtp_core.notes.tally import F1_METRICS, JudgedMeetings, Tally, counted_tallies, details, rate, tallies
from mtp_core.notes.terms import UNSPACED, sentences
from mtp_core.results.metrics import get_metric
from mtp_core.results.ranges import Verdicts, ends_of_span, pooled_verdicts, why_no_value
from mtp_core.scoring.scores import Score, Scores
from mtp_core.scoring.statistics import pooled_with_statistics
from mtp_models.dicts.notes_result import CopiedWords, MeetingCounts, NotesItem, NotesResult, Quote, ScoreRange
from mtp_models.dicts.score_result import ScoresByMetric

_SHORTEST_RUN = 6
_WORD = regex.compile(rf"[{UNSPACED}]|[[\p{{L}}\p{{M}}\d]--[{UNSPACED}]]+", regex.V1)
_NOT_SAID = regex.compile(r"\{\w+\}|\b(?:u[mh]+|erm?|hm+|mm+)\b")

_MOST_QUOTES = 5
_MOST_EXCERPTS = 3


class NotesScores(NamedTuple):
    name: str
    decided: Scores
    """Each total leaves out the unclear rows, as its rate does."""
    ranges: dict[str, ScoreRange]
    totals: dict[str, float]
    """With the unclear rows."""
    meeting_counts: dict[str, dict[str, MeetingCounts]]


def scores_of(name: str, judged: JudgedMeetings, checker: Checker, reviewed: Reviewed | None = None) -> NotesScores:
    by_meeting = {meeting.id: tallies(meeting, items) for meeting, items in judged}
    for meeting, items in reviewed.corrected if reviewed else ():
        corrected = tallies(meeting, items)
        by_meeting[meeting.id] |= {metric: corrected[metric] for metric in ANSWERED_METRICS}
    counted = {
        metric: counted_tallies([counts[metric] for counts in by_meeting.values()])
        for metric in next(iter(by_meeting.values()))
    }
    findings = _findings(judged) + _leave_out_meetings(by_meeting, counted)
    # Baselines store this digest, so the `repr` of Passage and of Note must not change.
    truth = [(meeting.evidence.passages, sorted(map(repr, meeting.reference_rows))) for meeting, _ in judged]
    decided = Scores(
        name=name,
        reference_digest=_digest(truth),
        reference_digests={id_: _digest([of_meeting]) for id_, of_meeting in zip(by_meeting, truth, strict=True)},
        metrics={metric: _score(metric, counts, checker) for metric, counts in counted.items()},
        recordings={
            id_: {metric: _score(metric, [tally], checker) for metric, tally in counts.items()}
            for id_, counts in by_meeting.items()
        },
        findings=findings,
    )
    return NotesScores(
        name,
        decided,
        ranges={metric: span for metric, counts in counted.items() if (span := _range(metric, counts))},
        totals={metric: _verdicts(metric, counts).total for metric, counts in counted.items()},
        meeting_counts={id_: _counts(counts) for id_, counts in by_meeting.items()},
    )


def notes_result(
    system: NotesScores, first: NotesScores, judged: JudgedMeetings, checker: Checker, reviewed: Reviewed | None = None
) -> NotesResult:
    """`first` is the system that differences are measured against."""
    scores = system.decided
    rates = _rates(scores.metrics)
    verdicts = reviewed.corrected if reviewed else judged
    result: NotesResult = {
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
        "metrics": _with_statistics(system, first),
        "ranges": dict(system.ranges),
        "copied": _copied(judged),
        "meetings": {id_: _rates(metrics) for id_, metrics in scores.recordings.items()},
        "reference_digests": scores.reference_digests,
        "meeting_counts": system.meeting_counts,
        "details": details(judged),
        "items": [_with_quotes(meeting, item) for meeting, items in verdicts for item in items],
        "left_out": [
            {"meeting": meeting.id, "line": left.line, "text": left.text, "reason": left.reason}
            for meeting, _ in judged
            for left in meeting.generated.left_out
        ],
        "passed": True,
        "gates": [],
        "findings": [finding.to_dict() for finding in scores.findings],
    }
    if reviewed:
        result["details"]["unsupported_generated_items"] = details(verdicts)["unsupported_generated_items"]
        reviewed.apply(result)
    return result


def _with_statistics(system: NotesScores, first: NotesScores) -> ScoresByMetric:
    scores = pooled_with_statistics(system.decided, first.decided, Resampling(seed=0))
    for metric, score in scores.items():
        score["total"] = system.totals[metric]
        if score["against_first"] and (metric in system.ranges or metric in first.ranges):
            (low, high), (first_low, first_high) = _ends(system, metric), _ends(first, metric)
            # The unclear rows could put either system ahead.
            if low <= first_high and first_low <= high:
                score["against_first"] = None
    return scores


def _ends(system: NotesScores, metric: str) -> list[float]:
    if metric in system.ranges:
        return ends_of_span(system.ranges[metric])
    return [system.decided[metric].rate or 0] * 2


def _leave_out_meetings(by_meeting: dict[str, dict[str, Tally]], counted: dict[str, list[Tally]]) -> list[Finding]:
    """Empty the counts that a pooled score leaves out, so that its interval does so too."""
    findings = []
    for metric, in_score in counted.items():
        lacking = [id_ for id_, counts in by_meeting.items() if counts[metric].lacks_section]
        if lacking and not any(tally.reason for tally in in_score):
            for id_ in lacking:
                by_meeting[id_][metric] = by_meeting[id_][metric]._replace(total=0)
            message = f"`{metric}` leaves out {listing(lacking[:10])}, where the reference lacks its section"
            findings.append(Finding(rule="partial-reference", message=message))
    return findings


def _copied(judged: JudgedMeetings) -> CopiedWords:
    counts = [copied_words(meeting.generated, meeting.evidence) for meeting, _ in judged]
    copied, words = map(sum, zip(*counts, strict=True))
    return {"rate": rate(copied, words), "copied_words": copied, "words": words}


def _verdicts(metric_id: str, counts: list[Tally]) -> Verdicts:
    higher_is_better = get_metric(metric_id).higher_is_better
    return pooled_verdicts(tally.verdicts(higher_is_better=higher_is_better) for tally in counts)


def _range(metric_id: str, counts: list[Tally]) -> ScoreRange | None:
    if any(tally.reason for tally in counts):
        return None
    higher_is_better, cases = get_metric(metric_id).higher_is_better, 2 if metric_id in F1_METRICS else 1
    return _verdicts(metric_id, counts).range(higher_is_better=higher_is_better, cases_in_a_row=cases)


def _score(metric_id: str, counts: list[Tally], checker: Checker) -> Score:
    verdicts, higher_is_better = _verdicts(metric_id, counts), get_metric(metric_id).higher_is_better
    reason = next((tally.reason for tally in counts if tally.reason), None)
    value = None if reason else verdicts.rate(higher_is_better=higher_is_better)
    if value is None and not reason:
        span = _range(metric_id, counts)
        reason = why_no_value(ends_of_span(span)) if span else "there is nothing to count"
    return Score(
        rate=value,
        errors=verdicts.errors,
        total=verdicts.total - verdicts.unclear,
        higher_is_better=higher_is_better,
        signature=signature_of(metric_id, *signature_settings(checker)),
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


def _counts(of_meeting: dict[str, Tally]) -> dict[str, MeetingCounts]:
    counts: dict[str, MeetingCounts] = {}
    for metric, tally in of_meeting.items():
        errors, total, unclear, suspected = _verdicts(metric, [tally])
        counts[metric] = {"errors": errors, "total": total}
        if unclear:
            counts[metric] |= {"unclear": unclear, "suspected": suspected}
    return counts


def _rates(metrics: dict[str, Score]) -> dict[str, float | None]:
    return {id_: score.rate for id_, score in metrics.items()}


def _with_quotes(meeting: Meeting, item: Item) -> NotesItem:
    row = item.to_dict(meeting.id)
    row["quotes"] = quotes(item, meeting.evidence)
    row["excerpts"] = excerpts(item, meeting.evidence)
    return row


def copied_words(notes: Notes, evidence: IndexedTranscript) -> tuple[int, int]:
    """The words that lie in a run of six that the transcript has too, and all words."""
    rows = [_words(row.text) for row in notes.rows]
    wanted = {run for row in rows for run in _runs(row)}
    said = _words(" ".join(passage.text for passage in evidence.passages))
    found = wanted.intersection(_runs(said))
    copied = 0
    for row in rows:
        starts = [start for start, run in enumerate(_runs(row)) if run in found]
        copied += len({start + step for start in starts for step in range(_SHORTEST_RUN)})
    return copied, sum(map(len, rows))


def _words(text: str) -> list[str]:
    return list(_WORD.findall(_NOT_SAID.sub(" ", text.casefold())))


def _runs(words: list[str]) -> "zip[tuple[str, ...]]":
    return zip(*(words[step:] for step in range(_SHORTEST_RUN)), strict=False)


def quotes(item: Item, evidence: IndexedTranscript) -> list[Quote]:
    """The first spans that the checker went by, whole."""
    if item.verdict == "supported":
        return []
    indexes = [evidence.index_of[id_][0] for id_ in item.evidence[:_MOST_QUOTES] if id_ in evidence.index_of]
    return [_quote(evidence, index, evidence.passages[index].text) for index in indexes]


def excerpts(item: Item, evidence: IndexedTranscript) -> list[Quote]:
    """Only the sentences that bear on the row, in the order of the meeting."""
    if item.verdict == "supported" and item.is_sure:
        return []
    found = item.excerpts
    if found is None:
        found = _sharing_words(item, evidence)
    return [_quote(evidence, index, text) for index, text in sorted(found[:_MOST_EXCERPTS], key=itemgetter(0))]


def _sharing_words(item: Item, evidence: IndexedTranscript) -> list[tuple[int, str]]:
    """The best sentence of each span, best first. One word in common is chance, unless the row has few."""

    def topic(text: str) -> set[str]:
        return {term.key for term in evidence.reader.terms(text) if term.weight >= 0.5 and not term.key.startswith("@")}

    wanted = topic(item.note.text)
    needed = max(min(2, len(wanted) - 1), 1, len(wanted) // 4)
    ranked = []
    for id_ in item.evidence:
        for index in evidence.index_of.get(id_, ()):
            scored = [(len(wanted & topic(part)), part) for part in sentences(evidence.passages[index].text)]
            shared, sentence = max(scored, key=lambda pair: pair[0], default=(0, ""))
            if shared >= needed:
                ranked.append((-shared, index, sentence))
    return [(index, sentence) for _, index, sentence in sorted(ranked)]


def _quote(evidence: IndexedTranscript, index: int, text: str) -> Quote:
    passage = evidence.passages[index]
    return {"id": passage.id, "speaker": passage.speaker, "start_s": evidence.starts_s.get(index), "text": text}


def emptied_notes_errors(result: NotesResult, earlier: NotesResult) -> list[Finding]:
    """Notes that have gone empty since a baseline invent nothing, so their rates alone can look better."""
    emptied = _meetings_with_rows(earlier) - _meetings_with_rows(result)
    errors = []
    for meeting in result["meetings"]:
        if meeting in emptied:
            message = f"the notes of {quote(meeting)} are empty or missing, and the baseline's had rows"
            errors.append(Finding(severity="error", rule="emptied-notes", message=message))
    return errors


def _meetings_with_rows(result: NotesResult) -> set[str]:
    """An omitted row is the reference's."""
    return {item["meeting"] for item in result["items"] if item["verdict"] != "omitted"}
