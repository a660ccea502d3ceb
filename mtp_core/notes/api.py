"""`score_notes` and `compare_notes`."""

import datetime
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import TypedDict, TypeGuard, Unpack, cast

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike, file_digest, files_of, visible_files
from mtp_core.base.progress import Progress
from mtp_core.base.wording import listing, printable, quote
from mtp_core.notes.checkers import Checker
from mtp_core.notes.checkers.choice import CheckerChoice, checker_of_baseline, choose_checker, default_checker
from mtp_core.notes.dates import meeting_day
from mtp_core.notes.evidence import IndexedTranscript, evidence_of
from mtp_core.notes.headings import HeadingMeanings
from mtp_core.notes.reading import NotesSource, read_notes
from mtp_core.notes.results import emptied_notes_errors, notes_result, scores_of
from mtp_core.notes.row_checks import Meeting
from mtp_core.notes.rows import Notes
from mtp_core.notes.tally import judge_meetings
from mtp_core.results import metrics
from mtp_core.results.gate_targets import (
    SystemNames,
    baseline_of,
    few_meetings_notices,
    gated_systems,
    in_order_of_comparison,
    missing_systems_notices,
)
from mtp_core.results.gates import conclude
from mtp_core.results.gating import prepare_gates
from mtp_core.results.kinds import NOTES, NOTES_COMPARISON
from mtp_core.transcripts.reading import TranscriptSource, as_transcript, input_file, is_by_meeting, one_transcript
from mtp_core.transcripts.transcript import Transcript, digests_of
from mtp_core.validation.documents import DocumentSource
from mtp_models.dicts.notes_comparison import NotesComparison
from mtp_models.dicts.notes_result import NotesRecipe, NotesResult

_ONLY_MEETING = "meeting"
_NotesReader = Callable[[NotesSource], Notes]


class NotesOptions(TypedDict, total=False):
    reference: NotesSource | None
    headings: HeadingMeanings | None
    date: datetime.date | str | None
    encoding: str | None
    checker: "CheckerChoice | None"
    threshold: float | None
    journal: PathLike | None
    at_most: Mapping[str, float] | None
    at_least: Mapping[str, float] | None
    baseline: DocumentSource | None
    tolerance: float
    shared_meetings: bool
    progress: Progress | None


def score_notes(generated: NotesSource, transcript: TranscriptSource, **options: Unpack[NotesOptions]) -> NotesResult:
    """Check each row of one system's notes against the transcript, and score the notes.

    Args:
        generated: The notes: a path, an open file, bytes or parsed JSON. A folder holds a file for each meeting.
        transcript: A Transcript, or anything that `read_transcript` takes.
        options: As for `compare_notes`: `reference`, `checker`, `threshold`, `journal`, `at_most`, `at_least`,
            `baseline`, `tolerance`, `shared_meetings`, `headings`, `date`, `encoding` and `progress`.
    """
    name = "notes"
    if isinstance(generated, str | os.PathLike):
        name = PurePath(generated).stem or name
    return compare_notes({name: generated}, transcript, **options)["systems"][0]


def compare_notes(
    systems: Mapping[str, NotesSource],
    transcript: TranscriptSource,
    *,
    reference: NotesSource | None = None,
    headings: HeadingMeanings | None = None,
    date: datetime.date | str | None = None,
    encoding: str | None = None,
    checker: "CheckerChoice | None" = None,
    threshold: float | None = None,
    journal: PathLike | None = None,
    at_most: Mapping[str, float] | None = None,
    at_least: Mapping[str, float] | None = None,
    baseline: DocumentSource | None = None,
    tolerance: float = 0,
    gate_systems: SystemNames = None,
    against: str | None = None,
    shared_meetings: bool = False,
    progress: Progress | None = None,
) -> NotesComparison:
    """Score several systems' notes side by side.

    Args:
        systems: Each system's notes, by its name: a path, an open file, bytes or parsed JSON, in any shape that
            `mtp notes` reads. Several meetings are a folder with a file for each, or a mapping of names to notes.
        transcript: A Transcript, or anything that `read_transcript` takes. Its recordings pair with a folder's stems.
        reference: The true notes, like a system's.
        headings: Your own headings, each with its meaning, such as `{"Aufgaben": "action_items"}`.
        date: The day of the meeting, such as `2026-03-09`, from which `tomorrow` and `Friday` are counted.
        encoding: The encoding of files that are not Unicode.
        checker: `lexical`, `semantic`, `semantic:NAME`, `model`, `model:NAME`, a Judge or a Checker.
            By default the baseline's; or `semantic` if its extra is installed; or `lexical`.
        threshold: The lowest score of a supported claim, in place of the checker's default.
        journal: With a Judge: the folder that keeps what was paid for.
        at_most: The highest rate that passes, by metric.
        at_least: The lowest rate that passes, by metric.
        baseline: An earlier result, or its path. A rate that is worse than the baseline's fails.
        tolerance: How much worse than the baseline still passes.
        gate_systems: The name of the only system that is gated, or several names. By default, all are gated.
        against: The system that the others are compared with. It comes first in the result.
        shared_meetings: If the baseline has other meetings, compare on those that both have.
        progress: Is called with the number of checks that are done, and of all checks.
    """
    if not systems:
        raise UsageError("give at least one system's notes")
    gating = prepare_gates(
        NOTES,
        metrics=metrics.metrics_of(metrics.NOTES),
        at_most=at_most,
        at_least=at_least,
        baseline=baseline,
        tolerance=tolerance,
        shared_meetings=shared_meetings,
    )
    systems = {name: systems[name] for name in in_order_of_comparison(systems, against)}
    gated = gated_systems(systems, gate_systems)
    held_on = meeting_day(date)
    earlier = {system["name"]: system for system in gating.baseline.systems} if gating.baseline else {}
    all_notes = (*systems.values(), reference)
    is_corpus = any(map(_is_folder, all_notes)) or any(map(is_by_meeting, (*all_notes, transcript)))
    if is_corpus:
        parsed = as_transcript(transcript, encoding)
        evidence = {id_: evidence_of(parsed.select(id_)) for id_ in parsed.recordings}
    else:
        parsed = one_transcript(transcript, encoding)
        evidence = {_ONLY_MEETING: evidence_of(parsed)}
    if checker is None and earlier:
        chosen = checker_of_baseline(cast(NotesResult, next(iter(earlier.values()))), threshold)
    else:
        texts = (meeting.text for meeting in evidence.values())
        chosen = choose_checker(checker or default_checker(texts), threshold, journal)
    read = partial(read_notes, headings=headings, encoding=encoding)
    meetings = _meetings(systems, reference, evidence, read, is_corpus=is_corpus)
    if held_on and len(evidence) > 1:
        raise UsageError("a date is that of one meeting; score the meetings one by one, or give no date")
    every_meeting = [replace(meeting, held_on=held_on) for of_system in meetings.values() for meeting in of_system]
    items = iter(judge_meetings(every_meeting, chosen, progress))
    judged = {name: [(meeting, next(items)) for meeting in meetings[name]] for name in systems}
    all_scores = [scores_of(name, judged[name], chosen) for name in systems]
    results = []
    for scores in all_scores:
        result = notes_result(scores, all_scores[0], judged[scores.name], chosen)
        if scores.name in gated and earlier:
            errors = emptied_notes_errors(result, cast(NotesResult, baseline_of(scores.name, earlier)))
            result["findings"] += [error.to_dict() for error in errors]
        result["recipe"] = _recipe(systems[scores.name], parsed, reference, chosen)
        if headings and result["recipe"]:
            result["recipe"]["headings"] = dict(headings)
        if held_on and result["recipe"]:
            result["recipe"]["date"] = held_on.isoformat()
        if encoding and result["recipe"]:
            result["recipe"]["encoding"] = encoding
        results.append(result)
    _add_spending(results, chosen)
    results[0]["findings"] += [notice.to_dict() for notice in few_meetings_notices(len(systems), len(evidence))]
    results[0]["findings"] += [notice.to_dict() for notice in missing_systems_notices(systems, earlier)]
    for result in results:
        if result["name"] in gated:
            gating.apply(result)
        else:
            conclude(NOTES.measures, result)
    comparison: NotesComparison = {"kind": "mtp.notes_comparison.v1", "passed": True, "systems": results}
    conclude(NOTES_COMPARISON.measures, comparison)
    if gate_systems:
        comparison["gate_systems"] = gated
    return comparison


def _add_spending(results: list[NotesResult], checker: Checker) -> None:
    """The systems share their requests to a judge, so each result has the whole run's usage."""
    if not checker.name.startswith("judge:"):
        return
    from mtp_core.judging.exchange import total_usage
    from mtp_core.judging.results import total_cost
    from mtp_core.notes.checkers.judge import JudgeChecker

    if isinstance(checker, JudgeChecker):
        account = checker.account
        for result in results:
            result["usage"] = total_usage(account.replies)
            result["cost"] = total_cost(account.replies, checker.judge.prices)
            result["findings"] += [notice.to_dict() for notice in dict.fromkeys(account.findings)]


def _is_folder(source: object) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike) and os.path.isdir(source)


def _meetings(
    systems: Mapping[str, NotesSource],
    reference: NotesSource | None,
    evidence: Mapping[str, IndexedTranscript],
    read: _NotesReader,
    *,
    is_corpus: bool,
) -> dict[str, list[Meeting]]:
    """For each system, its notes of every meeting beside the transcript and the reference."""
    truth = {}
    if reference is not None:
        truth = _by_meeting(reference, evidence, read, is_corpus=is_corpus)
        if lacking := [id_ for id_ in evidence if id_ not in truth]:
            message = f"there is no reference for {listing(lacking[:10])}"
            if _is_folder(reference):
                message = f"{printable(str(reference))}: {message}"
            raise DataError(message)
    meetings = {}
    for name, source in systems.items():
        notes = _by_meeting(source, evidence, read, is_corpus=is_corpus)
        meetings[name] = [
            Meeting(id=id_, generated=notes.get(id_, Notes()), reference=truth.get(id_), evidence=evidence[id_])
            for id_ in evidence
        ]
    return meetings


def _by_meeting(
    source: NotesSource, meetings: Mapping[str, IndexedTranscript], read: _NotesReader, *, is_corpus: bool
) -> dict[str, Notes]:
    if not is_corpus:
        return {_ONLY_MEETING: read(source)}
    if isinstance(source, Mapping):
        for id_ in source:
            if id_ not in meetings:
                raise DataError(f"the meeting {quote(id_)} has no transcript; those are {listing(list(meetings)[:10])}")
        return {id_: read(cast(NotesSource, notes)) for id_, notes in source.items()}
    if not _is_folder(source):
        raise UsageError("give folders for all the notes and the reference, or files for all")
    found: dict[str, Notes] = {}
    for file in visible_files(Path(source)):
        if is_about_the_folder(file):
            continue
        id_ = file.relative_to(source).with_suffix("").as_posix()
        about = f"{printable(str(file))}: the meeting {quote(id_)}"
        if id_ in found:
            raise DataError(f"{about} has another file here")
        if id_ not in meetings:
            raise DataError(f"{about} has no transcript; those are {listing(list(meetings)[:10])}")
        found[id_] = read(file)
    return found


def is_about_the_folder(file: Path) -> bool:
    """Whether a file in a folder of notes is skipped."""
    return file.stem.lower() == "readme"


def _recipe(
    generated: NotesSource, transcript: Transcript, reference: NotesSource | None, checker: Checker
) -> NotesRecipe | None:
    """What `mtp verify` needs to score the notes again. None unless every input is a file or a folder."""
    generated_file, transcript_file = input_file(generated), input_file(transcript)
    if not generated_file or not transcript_file:
        return None
    files = list(files_of(Path(generated_file["path"])))
    reference_path = None
    if reference is not None:
        reference_file = input_file(reference)
        if not reference_file:
            return None
        reference_path = reference_file["path"]
        files += files_of(Path(reference_path))
    return {
        "generated": generated_file["path"],
        "transcript": transcript_file,
        "reference": reference_path,
        "threshold": checker.threshold,
        "files": {str(file): file_digest(file) for file in files if file.is_file()} | digests_of(transcript),
    }
