"""One system's verdicts as a `notes_result`: the pooled scores, their ranges, the excerpts and what was copied."""

import hashlib
from collections import Counter
from operator import itemgetter

import regex

from mtp_core.base.findings import Finding
from mtp_core.base.version import __version__, signature_of
from mtp_core.base.wording import listing, quote
from mtp_core.metrics.bootstrap import Resampling
from mtp_core.notes.checkers import Checker
from mtp_core.notes.evidence import IndexedTranscript
from mtp_core.notes.row_checks import Item, Meeting, key_of
from mtp_core.notes.rows import ACTIONS, DECISIONS, MEMORY, QUESTIONS, SUMMARY, Notes
from mtp_core.notes.tally import JudgedMeetings, Tally, counted_tallies, details, rate, tallies
from mtp_core.notes.terms import UNSPACED, sentences
from mtp_core.results.metrics import get_metric
from mtp_core.scoring.scores import Score, Scores
from mtp_core.scoring.statistics import pooled_with_statistics
from mtp_models.dicts.notes_result import CopiedWords, MeetingCounts, NotesItem, NotesResult, Quote, ScoreRange

_SHORTEST_RUN = 6
_WORD = regex.compile(rf"[{UNSPACED}]|[[\p{{L}}\p{{M}}\d]--[{UNSPACED}]]+", regex.V1)
_NOT_SAID = regex.compile(r"\{\w+\}|\b(?:u[mh]+|erm?|hm+|mm+)\b")

_MOST_QUOTES = 5
_MOST_EXCERPTS = 3

_F1_SECTIONS = {
    "action_item_owner_date": ACTIONS,
    "action_item_extraction": ACTIONS,
    "decision_extraction": DECISIONS,
    "open_question_extraction": QUESTIONS,
    "memory_entity_correctness": MEMORY,
}

_Unclear = Counter[bool]
"""The unclear rows, by whether the score's numerator counts them now."""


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
