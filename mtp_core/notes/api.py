"""`score_notes` and `compare_notes`."""

import datetime
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any, TypedDict, Unpack, cast

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike, file_digest, files_of
from mtp_core.base.options import option
from mtp_core.base.progress import Progress
from mtp_core.base.wording import listing, printable, quote
from mtp_core.judging.folders import (
    GOLDEN_NOTES,
    files_by_meeting,
    has_meeting_folders,
    is_folder,
    systems_in,
    transcript_of_meetings,
)
from mtp_core.notes.answers import Review, ReviewSources, read_reviews
from mtp_core.notes.checkers import Checker
from mtp_core.notes.checkers.choice import CheckerChoice, checker_of_baseline, choose_checker, default_checker
from mtp_core.notes.dates import meeting_day
from mtp_core.notes.estimates import Reviewed, drop_unlike_differences
from mtp_core.notes.evidence import IndexedTranscript, evidence_of
from mtp_core.notes.headings import HeadingMeanings
from mtp_core.notes.left_out import with_every_claim
from mtp_core.notes.measurements import RUN_METRICS
from mtp_core.notes.note_takers import NotesFunction, NoteTaker, failure_findings, note_taker, take_notes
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
from mtp_core.runner.jobs import check_timeout
from mtp_core.transcripts.reading import TranscriptSource, input_file, is_by_meeting, one_transcript, read_again
from mtp_core.transcripts.transcript import Transcript, digests_of
from mtp_core.validation.documents import DocumentSource
from mtp_models.dicts.notes_comparison import NotesComparison
from mtp_models.dicts.notes_result import NotesRecipe, NotesResult

_ONLY_MEETING = "meeting"


class NotesOptions(TypedDict, total=False):
    reference: NotesSource | None
    headings: HeadingMeanings | None
    date: datetime.date | str | None
    encoding: str | None
    review: ReviewSources | None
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
        options: As for `compare_notes`: `reference`, `review`, `checker`, `threshold`, `journal`, `at_most`,
            `at_least`, `baseline`, `tolerance`, `shared_meetings`, `headings`, `date`, `encoding` and `progress`.
    """
    name = "notes"
    if isinstance(generated, str | os.PathLike):
        name = PurePath(generated).stem or name
    if len(found := _systems_of(name, generated)) > 1:
        raise UsageError(f"this folder has {len(found)} systems; `compare_notes` scores them")
    return compare_notes({name: generated}, transcript, **options)["systems"][0]


def compare_notes(
    systems: Mapping[str, NotesSource],
    transcript: TranscriptSource,
    *,
    note_takers: Mapping[str, str | NotesFunction] | None = None,
    output: PathLike | None = None,
    timeout_s: float | None = None,
    reference: NotesSource | None = None,
    headings: HeadingMeanings | None = None,
    date: datetime.date | str | None = None,
    encoding: str | None = None,
    review: ReviewSources | None = None,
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
            A folder that has a folder for each meeting gives all the systems in it, unless the name is one of them.
        transcript: A Transcript, or anything that `read_transcript` takes. Its recordings pair with a folder's stems.
        note_takers: Further systems, which are run on each meeting. By name: a command with `{transcript}` and perhaps
            `{output}` in it, or a function that takes the transcript's path and returns the notes. One that crashes,
            times out or says nothing raises nothing: the meeting is listed in its `run`, and `passed` is false.
        output: With `note_takers`: the folder in which each call saves their notes and logs, in a new subfolder.
        timeout_s: The time that a note-taker has for one meeting.
        reference: The true notes, like a system's. By default, the `golden_notes` in the meetings' folders.
        headings: Your own headings, each with its meaning, such as `{"Aufgaben": "action_items"}`.
        date: The day of the meeting, such as `2026-03-09`, from which `tomorrow` and `Friday` are counted.
        encoding: The encoding of files that are not Unicode.
        review: A review of these notes or of earlier ones, or a list of several: each a path or parsed JSON.
            Its answers give the rates of hallucination, factuality and omission.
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
    found = [system for given in systems.items() for system in _systems_of(*given)]
    takers = _note_takers(note_takers or {}, output, timeout_s)
    systems = dict(found)
    if twice := [name for name, uses in Counter([*(name for name, _ in found), *takers]).items() if uses > 1]:
        raise UsageError(f"two systems are named {quote(twice[0])}; give each its own name")
    if not systems and not takers:
        raise UsageError("give at least one system's notes")
    if reference is None and has_meeting_folders(transcript) and files_by_meeting(transcript, GOLDEN_NOTES):
        reference = transcript
    gating = prepare_gates(
        NOTES,
        metrics=metrics.metrics_of(metrics.NOTES) | {id_: metrics.get_metric(id_) for id_ in RUN_METRICS if takers},
        at_most=at_most,
        at_least=at_least,
        baseline=baseline,
        tolerance=tolerance,
        shared_meetings=shared_meetings,
    )
    names = in_order_of_comparison([*systems, *takers], against)
    gated = gated_systems(names, gate_systems)
    held_on = meeting_day(date)
    earlier = {system["name"]: system for system in gating.baseline.systems} if gating.baseline else {}
    all_notes = (*systems.values(), reference)
    is_corpus = bool(takers) or any(map(is_folder, all_notes)) or any(map(is_by_meeting, (*all_notes, transcript)))
    parsed, evidence = _evidence(transcript, encoding, is_corpus=is_corpus)
    reviews = read_reviews(review)
    if checker is None and earlier:
        chosen = checker_of_baseline(cast(NotesResult, next(iter(earlier.values()))), threshold)
    else:
        texts = (meeting.text for meeting in evidence.values())
        chosen = choose_checker(checker or default_checker(texts), threshold, journal)
    if held_on and len(evidence) > 1:
        raise UsageError("a date is that of one meeting; score the meetings one by one, or give no date")
    reader = _Reader(evidence, headings, encoding, is_corpus)
    truth = {} if reference is None else reader.reference(reference)
    notes = {name: reader.generated(name, source) for name, source in systems.items()}
    runs = {}
    if takers and output is not None:
        read = partial(read_notes, headings=headings, encoding=encoding)
        for name, taken in take_notes(
            takers, parsed, output, read=read, timeout_s=timeout_s, progress=progress
        ).items():
            systems[name], runs[name], notes[name] = taken.folder, taken.run, reader.generated(name, taken.folder)
    systems = {name: systems[name] for name in names}
    meetings = {name: reader.paired(notes[name], truth) for name in names}
    every_meeting = [replace(meeting, held_on=held_on) for of_system in meetings.values() for meeting in of_system]
    items = iter(judge_meetings(every_meeting, chosen, progress))
    judged = {name: [(meeting, next(items)) for meeting in meetings[name]] for name in systems}
    reviewed = {name: Reviewed(name, judged[name], reviews) for name in systems if reviews}
    all_scores = [scores_of(name, judged[name], chosen, reviewed.get(name)) for name in systems]
    results = []
    for scores in all_scores:
        result = notes_result(scores, all_scores[0], judged[scores.name], chosen, reviewed.get(scores.name))
        if run := runs.get(scores.name):
            result["run"] = run
            result["findings"] += [error.to_dict() for error in failure_findings(run)]
        if scores.name in gated and earlier:
            errors = emptied_notes_errors(result, cast(NotesResult, baseline_of(scores.name, earlier)))
            result["findings"] += [error.to_dict() for error in errors]
        result["recipe"] = _recipe(scores.name, systems[scores.name], parsed, reference, reviews, chosen)
        if headings and result["recipe"]:
            result["recipe"]["headings"] = dict(headings)
        if held_on and result["recipe"]:
            result["recipe"]["date"] = held_on.isoformat()
        if encoding and result["recipe"]:
            result["recipe"]["encoding"] = encoding
        results.append(result)
    drop_unlike_differences(results)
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


def transcript_again(recipe: NotesRecipe) -> Transcript:
    said = recipe["transcript"]
    if not said:
        raise DataError("the result names no transcript")
    if has_meeting_folders(said["path"]):
        return transcript_of_meetings(said["path"], said["encoding"])
    return read_again(said)


def meetings_again(recipes: Mapping[str, NotesRecipe]) -> dict[str, list[Meeting]]:
    """What a result checked, by system. Its systems share their transcript and their reference."""
    shared = next(iter(recipes.values()))
    reference, encoding = shared["reference"], shared.get("encoding")
    is_corpus = any(map(is_folder, (reference, *(recipe["generated"] for recipe in recipes.values()))))
    _, evidence = _evidence(transcript_again(shared), encoding, is_corpus=is_corpus)
    reader = _Reader(evidence, shared.get("headings"), encoding, is_corpus)
    truth = {} if reference is None else reader.reference(reference)
    return {name: reader.paired(reader.generated(name, recipe["generated"]), truth) for name, recipe in recipes.items()}


def _evidence(
    transcript: TranscriptSource, encoding: str | None, *, is_corpus: bool
) -> tuple[Transcript, dict[str, IndexedTranscript]]:
    if is_corpus:
        parsed = transcript_of_meetings(transcript, encoding)
        return parsed, {id_: evidence_of(parsed.select(id_)) for id_ in parsed.recordings}
    parsed = one_transcript(transcript, encoding)
    return parsed, {_ONLY_MEETING: evidence_of(parsed)}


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


def _note_takers(
    given: Mapping[str, str | NotesFunction], output: PathLike | None, timeout_s: float | None
) -> dict[str, NoteTaker]:
    check_timeout(timeout_s)
    if timeout_s is not None and not given:
        raise UsageError(f"a timeout needs {option('note_takers', flag='--system')}")
    if given and output is None:
        raise UsageError("give `output`, the folder that receives the note-takers' notes")
    return {name: note_taker(name, system) for name, system in given.items()}


def _systems_of(name: str, source: NotesSource) -> list[tuple[str, NotesSource]]:
    """A folder that is laid out by meeting gives all its systems, unless one of them is named."""
    if not has_meeting_folders(source) or name in (found := systems_in(source)):
        return [(name, source)]
    return [(system, source) for system in found]


@dataclass(frozen=True)
class _Reader:
    """Reads notes by meeting."""

    meetings: Mapping[str, IndexedTranscript]
    headings: HeadingMeanings | None
    encoding: str | None
    is_corpus: bool

    def generated(self, name: str, source: NotesSource) -> dict[str, Notes]:
        return {id_: with_every_claim(notes, self.meetings[id_]) for id_, notes in self._read(name, source).items()}

    def reference(self, source: NotesSource) -> dict[str, Notes]:
        truth = self._read(GOLDEN_NOTES, source)
        if lacking := [id_ for id_ in self.meetings if id_ not in truth]:
            place = f"{printable(str(source))}: " if is_folder(source) else ""
            raise DataError(f"{place}there is no reference for {listing(lacking[:10])}")
        return truth

    def paired(self, notes: Mapping[str, Notes], truth: Mapping[str, Notes]) -> list[Meeting]:
        return [
            Meeting(id=id_, generated=notes.get(id_, Notes()), reference=truth.get(id_), evidence=evidence)
            for id_, evidence in self.meetings.items()
        ]

    def _read(self, name: str, source: NotesSource) -> dict[str, Notes]:
        found = {}
        for id_, notes in self._sources(name, source).items():
            if id_ not in self.meetings:
                known = listing(list(self.meetings)[:10])
                raise DataError(f"the meeting {quote(id_)} has no transcript; those are {known}")
            speakers = {passage.speaker for passage in self.meetings[id_].passages if passage.speaker}
            found[id_] = read_notes(notes, self.headings, self.encoding, speakers)
        return found

    def _sources(self, name: str, source: NotesSource) -> Mapping[str, Any]:
        if is_folder(source):
            return files_by_meeting(source, name, self.meetings)
        if self.is_corpus and isinstance(source, Mapping):
            return source
        if len(self.meetings) > 1:
            raise UsageError("give folders for all the notes and the reference, or files for all")
        return dict.fromkeys(self.meetings, source)


def _files_read(name: str, path: str) -> list[Path]:
    return list(files_by_meeting(path, name).values()) if has_meeting_folders(path) else files_of(Path(path))


def _recipe(
    name: str,
    generated: NotesSource,
    transcript: Transcript,
    reference: NotesSource | None,
    reviews: list[Review],
    checker: Checker,
) -> NotesRecipe | None:
    """What `mtp verify` needs to score the notes again. None unless every input is a file or a folder."""
    generated_file, transcript_file = input_file(generated), input_file(transcript)
    review_files = [review.path for review in reviews if review.path and input_file(review.path)]
    if not generated_file or not transcript_file or len(review_files) < len(reviews):
        return None
    files = [*_files_read(name, generated_file["path"]), *map(Path, review_files)]
    reference_path = None
    if reference is not None:
        reference_file = input_file(reference)
        if not reference_file:
            return None
        reference_path = reference_file["path"]
        files += _files_read(GOLDEN_NOTES, reference_path)
    recipe: NotesRecipe = {
        "generated": generated_file["path"],
        "transcript": transcript_file,
        "reference": reference_path,
        "threshold": checker.threshold,
        "files": {str(file): file_digest(file) for file in files if file.is_file()} | digests_of(transcript),
    }
    if reviews:
        recipe["reviews"] = [str(Path(file)) for file in review_files]
    return recipe
