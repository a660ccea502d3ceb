"""`score_notes` and `compare_notes`."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any, TypedDict, Unpack

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike, file_digest, files_of, visible_files
from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import Notice
from mtp_core.base.progress import Progress
from mtp_core.base.version import __version__, signature_of
from mtp_core.base.wording import listing, printable, quote
from mtp_core.notes.checkers import Checker
from mtp_core.notes.checkers.choice import choose_checker
from mtp_core.notes.evidence import IndexedTranscript, evidence_of
from mtp_core.notes.reading import read_notes
from mtp_core.notes.rows import Notes
from mtp_core.notes.tally import LOWER_IS_BETTER, Tally, details, judge_meetings, tallies
from mtp_core.notes.verdicts import Item, Meeting
from mtp_core.scoring.comparison import pooled_with_statistics
from mtp_core.scoring.gates import baseline_gates, limit_gates
from mtp_core.scoring.scores import Score, Scores
from mtp_core.transcripts.reading import as_transcript, input_file, one_transcript
from mtp_core.transcripts.transcript import Transcript, digests_of
from mtp_core.validation.contracts import kind_of
from mtp_core.validation.validator import valid_value

_ONLY = "meeting"
_MOST_QUOTES = 5


class NotesOptions(TypedDict, total=False):
    reference: Any
    checker: Any
    threshold: float | None
    journal: PathLike | None
    at_most: Mapping[str, float] | None
    at_least: Mapping[str, float] | None
    baseline: Any
    tolerance: float
    progress: Progress | None


def score_notes(generated: Any, transcript: Any, **options: Unpack[NotesOptions]) -> JsonObject:
    """Score one system's notes: a `notes_result`. The options are those of `compare_notes`."""
    name = PurePath(generated).stem if isinstance(generated, str | os.PathLike) else ""
    result: JsonObject = compare_notes({name or "notes": generated}, transcript, **options)["systems"][0]
    return result


def compare_notes(
    systems: Mapping[str, Any],
    transcript: Any,
    *,
    reference: Any = None,
    checker: Any = "lexical",
    threshold: float | None = None,
    journal: PathLike | None = None,
    at_most: Mapping[str, float] | None = None,
    at_least: Mapping[str, float] | None = None,
    baseline: Any = None,
    tolerance: float = 0,
    progress: Progress | None = None,
) -> JsonObject:
    """Score several systems' notes side by side: a `notes_comparison`.

    Args:
        systems: Each system's notes, by its name: a path, an open file, bytes or parsed JSON, in any shape that
            `mtp notes` reads. A folder holds a file for each meeting.
        transcript: A Transcript, or anything that `read_transcript` takes. Its recordings pair with a folder's stems.
        reference: The true notes, like a system's.
        checker: `lexical`, `model`, `model:NAME`, a Judge or a Checker.
        threshold: In place of the checker's own.
        journal: With a Judge: the folder that keeps what was paid for.
        at_most, at_least, baseline, tolerance: The gates, as for `compare`.
    """
    if not systems:
        raise UsageError("give at least one system's notes")
    chosen, earlier = choose_checker(checker, threshold, journal), _earlier_systems(baseline)
    for limits, is_ceiling in (at_most, True), (at_least, False):
        if wrong := next((id_ for id_ in limits or () if (id_ in LOWER_IS_BETTER) != is_ceiling), None):
            kind = "maximum" if is_ceiling else "minimum"
            raise UsageError(f"a {kind} on {quote(wrong)} gates the wrong way, or names no score")
    is_corpus = any(map(_is_folder, (*systems.values(), reference)))
    said = (as_transcript if is_corpus else one_transcript)(transcript)
    evidence = (
        {id_: evidence_of(said.select(id_)) for id_ in said.recordings} if is_corpus else {_ONLY: evidence_of(said)}
    )
    truth = {} if reference is None else _by_meeting(reference, evidence, is_corpus=is_corpus)
    if reference is not None and (lacking := [id_ for id_ in evidence if id_ not in truth]):
        raise DataError(f"{printable(str(reference))}: there is no reference for {listing(lacking[:10])}")
    meetings = {
        name: [
            Meeting(id=id_, generated=notes.get(id_, Notes()), reference=truth.get(id_), evidence=own)
            for id_, own in evidence.items()
        ]
        for name, source in systems.items()
        for notes in [_by_meeting(source, evidence, is_corpus=is_corpus)]
    }
    items = iter(judge_meetings([meeting for own in meetings.values() for meeting in own], chosen, progress))
    judged = {name: [(meeting, next(items)) for meeting in own] for name, own in meetings.items()}
    scores = [_scores(name, own, chosen) for name, own in judged.items()]
    results = []
    for own in scores:
        gates = limit_gates([own], at_most or {}, at_least or {}, own.metrics)
        gates += baseline_gates([own], earlier, tolerance) if earlier else []
        recipe = _recipe(systems[own.name], said, reference, chosen)
        results.append(_result(own, scores[0], judged[own.name], chosen, gates) | {"recipe": recipe})
    return {
        "kind": kind_of("notes_comparison"),
        "passed": all(result["passed"] for result in results),
        "systems": results,
    }


def _is_folder(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and os.path.isdir(source)


def _by_meeting(source: Any, meetings: Mapping[str, IndexedTranscript], *, is_corpus: bool) -> dict[str, Notes]:
    if not is_corpus:
        return {_ONLY: read_notes(source)}
    if not _is_folder(source):
        raise UsageError("give folders for all the notes and the reference, or files for all")
    found: dict[str, Notes] = {}
    for file in visible_files(Path(source)):
        id_ = file.relative_to(source).with_suffix("").as_posix()
        if file.stem.lower() != "readme":
            if id_ in found or id_ not in meetings:
                fault = (
                    "has another file here"
                    if id_ in found
                    else f"has no transcript; those are {listing(list(meetings)[:10])}"
                )
                raise DataError(f"{printable(str(file))}: the meeting {quote(id_)} {fault}")
            found[id_] = read_notes(file)
    return found


def _earlier_systems(baseline: Any) -> list[JsonObject]:
    if baseline is None:
        return []
    document = valid_value(baseline, "notes_result", "notes_comparison")
    return list(document.get("systems", [document]))


def _scores(name: str, judged: Sequence[tuple[Meeting, list[Item]]], checker: Checker) -> Scores:
    counts = {meeting.id: tallies(meeting, items) for meeting, items in judged}

    def pooled(own: list[dict[str, Tally]]) -> dict[str, Score]:
        return {id_: _score(id_, [one[id_] for one in own], checker) for id_ in own[0]}

    truth = [(meeting.evidence.passages, sorted(map(repr, meeting.reference_rows))) for meeting, _ in judged]
    findings = [
        own for m, _ in judged for source in (m.generated, m.reference, m.evidence) if source for own in source.findings
    ]
    if missing := [meeting.id for meeting, _ in judged if meeting.generated.path is None]:
        findings.append(
            Notice(severity="error", rule="missing-notes", message=f"there are no notes for {listing(missing[:10])}")
        )
    if silent := [meeting.id for meeting, _ in judged if meeting.generated.path and not meeting.generated.rows]:
        message = f"the notes of {listing(silent[:10])} say nothing, which only a reference counts against them"
        findings.append(Notice(rule="empty-notes", message=message))
    if any(item.verdict == "unscored" for _, items in judged for item in items):
        findings.append(Notice(severity="error", rule="unscored", message="the checker gave no answer for some rows"))
    return Scores(
        name=name,
        reference_digest=hashlib.sha256(repr(truth).encode()).hexdigest()[:16],
        metrics=pooled(list(counts.values())),
        recordings={id_: pooled([own]) for id_, own in counts.items()},
        findings=list(dict.fromkeys(findings)),
    )


def _score(id_: str, own: list[Tally], checker: Checker) -> Score:
    count, total = sum(tally.hits for tally in own), sum(tally.total for tally in own)
    reason = next((tally.reason for tally in own if tally.reason), None if total else "there is nothing to count")
    is_higher_better = id_ not in LOWER_IS_BETTER
    return Score(
        rate=None if reason else round(count / total, 6),
        errors=total - count if is_higher_better else count,
        total=total,
        higher_is_better=is_higher_better,
        signature=signature_of(id_, f"checker:{checker.name}", f"threshold:{checker.threshold:g}"),
        reason=reason,
    )


def _result(
    scores: Scores,
    first: Scores,
    judged: Sequence[tuple[Meeting, list[Item]]],
    checker: Checker,
    gates: list[JsonObject],
) -> JsonObject:
    return {
        "kind": kind_of("notes_result"),
        "mtp_version": __version__,
        "name": scores.name,
        "checker": checker.name,
        "reference_digest": scores.reference_digest,
        **{id_: score.rate for id_, score in scores.metrics.items()},
        "metrics": pooled_with_statistics(scores, first, seed=0),
        "meetings": {id_: {name: score.rate for name, score in own.items()} for id_, own in scores.recordings.items()},
        "details": details(judged),
        "items": [
            {"meeting": meeting.id, **item.to_dict(), "quotes": _quotes(meeting, item)}
            for meeting, items in judged
            for item in items
        ],
        "passed": all(gate["passed"] for gate in gates) and all(own.severity != "error" for own in scores.findings),
        "gates": gates,
        "findings": [finding.to_dict() for finding in scores.findings],
    }


def _quotes(meeting: Meeting, item: Item) -> list[JsonObject]:
    evidence, ids = meeting.evidence, () if item.verdict == "supported" else item.evidence[:_MOST_QUOTES]
    return [evidence.passages[evidence.index_of[id_][0]]._asdict() for id_ in ids if id_ in evidence.index_of]


def _recipe(generated: Any, transcript: Transcript, reference: Any, checker: Checker) -> JsonObject | None:
    notes, said, truth = map(input_file, (generated, transcript, reference))
    if not notes or not said or (reference is not None and not truth):
        return None
    files = [file for own in (notes, truth) if own for file in files_of(Path(own["path"])) if file.is_file()]
    return {
        "generated": notes["path"],
        "transcript": said,
        "reference": truth and truth["path"],
        "threshold": checker.threshold,
        "files": {str(file): file_digest(file) for file in files} | digests_of(transcript),
    }
