"""`calibrate_planted`: a checker or a judge, measured on errors that are planted in trusted notes."""

import datetime
from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any, cast

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.findings import refusal
from mtp_core.base.progress import Progress
from mtp_core.base.version import __version__
from mtp_core.base.wording import counted
from mtp_core.metrics.intervals import share_interval
from mtp_core.notes.checkers import Checker
from mtp_core.notes.checkers.choice import CheckerChoice, choose_checker, default_checker
from mtp_core.notes.dates import meeting_day
from mtp_core.notes.evidence import evidence_of
from mtp_core.notes.headings import HeadingMeanings
from mtp_core.notes.planting import KINDS, Planted, plant
from mtp_core.notes.reading import NotesSource, read_notes
from mtp_core.notes.row_checks import Item, Meeting
from mtp_core.notes.rows import Note, Notes
from mtp_core.notes.tally import judge_meetings, rate
from mtp_core.transcripts.reading import TranscriptSource, one_transcript
from mtp_models.dicts.planted_calibration import CheckedRow, FlagCounts, PlantedCalibration, PlantedError

PER_KIND = 10


def calibrate_planted(
    notes: NotesSource,
    transcript: TranscriptSource,
    *,
    checker: "CheckerChoice | None" = None,
    headings: HeadingMeanings | None = None,
    date: datetime.date | str | None = None,
    per_kind: int = PER_KIND,
    threshold: float | None = None,
    journal: PathLike | None = None,
    seed: int = 0,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> PlantedCalibration:
    """Plant errors in notes that you trust, and count those that a checker catches: a `planted_calibration`.

    Args:
        notes: True notes of one meeting, in English: a path, an open file, bytes or parsed JSON.
        transcript: A Transcript, or anything that `read_transcript` takes.
        checker: As for `score_notes`: a checker's name, a Judge or a Checker.
        headings: Your own headings, each with its meaning.
        date: The day of the meeting, from which relative due dates count.
        per_kind: The most errors of each kind.
        threshold: In place of the checker's own.
        journal: With a Judge: the folder that keeps what was paid for.
        seed: Chooses the errors. The same inputs and seed give every checker the same errors.
        encoding: The encoding of files that are not Unicode.
        progress: Is called with the number of checks that are done, and of all checks.
    """
    if per_kind < 1:
        raise UsageError(f"plant at least 1 error of each kind, not {per_kind}")
    trusted, evidence = read_notes(notes, headings, encoding), evidence_of(one_transcript(transcript, encoding))
    chosen = choose_checker(checker or default_checker([evidence.text]), threshold, journal)
    # Citations are left out, so that a verdict is about what the row says.
    rows = list(dict.fromkeys(replace(row, cited=()) for row in trusted.rows))
    if not rows:
        raise refusal(str(trusted.path), "empty", "these notes have no rows to plant errors in")
    meeting = Meeting(id="meeting", generated=Notes(rows), reference=None, evidence=evidence, held_on=meeting_day(date))
    planted = plant(rows, evidence, per_kind, seed)
    before, after = _check(meeting, planted, chosen, progress)
    result: PlantedCalibration = {
        "kind": "mtp.planted_calibration.v1",
        "mtp_version": __version__,
        "notes": str(trusted.path),
        "checker": chosen.name,
        "threshold": chosen.threshold,
        "seed": seed,
        "per_kind": per_kind,
        "caught": _counts(list(after.values())),
        "caught_by_kind": {kind: _counts([after[error] for error in planted if error.kind == kind]) for kind in KINDS},
        "false_alarms": _counts(before),
        "errors": [_error(error, rows, after[error]) for error in planted],
        "trusted_rows": [_row(item) for item in before],
        "findings": [finding.to_dict() for finding in (*trusted.findings, *evidence.findings)],
    }
    if chosen.name.startswith("judge:"):
        _add_spending(result, chosen)
    return result


def _add_spending(result: PlantedCalibration, checker: Checker) -> None:
    from mtp_core.judging.exchange import total_usage
    from mtp_core.judging.results import total_cost
    from mtp_core.notes.checkers.judge import JudgeChecker

    if isinstance(checker, JudgeChecker):
        result["usage"] = total_usage(checker.account.replies)
        result["cost"] = total_cost(checker.account.replies, checker.judge.prices)
        result["findings"] += [notice.to_dict() for notice in dict.fromkeys(checker.account.findings)]


def _check(
    meeting: Meeting, planted: list[Planted], checker: Checker, progress: Progress | None
) -> tuple[list[Item], dict[Planted, Item]]:
    """The verdict on each trusted row, and on each error."""
    rows = meeting.generated.rows
    dropped = {error: error.original for error in planted if error.original and not error.changed}
    with_a_gap = [
        replace(meeting, generated=Notes([row for row in rows if row != decision]), reference=Notes([decision]))
        for decision in dropped.values()
    ]
    trusted_items, *of_gaps = judge_meetings([meeting, *with_a_gap], checker, progress)
    after = {}
    for (error, decision), items in zip(dropped.items(), of_gaps, strict=True):
        after[error] = Item(note=decision, verdict="supported", reason="another row was taken to say this")
        if omitted := [item for item in items if item.verdict == "omitted"]:
            after[error] = omitted[0]
    for errors in _rounds(planted):
        changed = Notes([error.changed for error in errors if error.changed])
        (items,) = judge_meetings([replace(meeting, generated=changed)], checker, progress)
        after.update(zip(errors, items, strict=True))
    return trusted_items, after


def _rounds(planted: list[Planted]) -> list[list[Planted]]:
    """A judge sees many rows at once, and two versions of one row would give the error away."""
    versions: Counter[Note] = Counter()
    rounds = defaultdict(list)
    for error in planted:
        if error.changed:
            row = error.original or error.changed
            rounds[versions[row]].append(error)
            versions[row] += 1
    return list(rounds.values())


def _counts(items: list[Item]) -> FlagCounts:
    unscored = sum(item.verdict == "unscored" for item in items)
    flagged = [item for item in items if item.verdict not in ("supported", "unscored")]
    surely_flagged = sum(item.is_sure for item in flagged)
    counts: FlagCounts = {
        "rows": len(items),
        "flagged": len(flagged),
        "surely_flagged": surely_flagged,
        "unclear": sum(not item.is_sure and item.verdict != "unscored" for item in items),
        "unscored": unscored,
        "rate": None,
        "interval": None,
        "sure_rate": None,
        "sure_interval": None,
        "reason": None,
    }
    if not items:
        counts["reason"] = "no row of the notes can take this kind of error"
    elif unscored:
        # The rows that a checker fails on are no random sample, so a rate without them would flatter it.
        counts["reason"] = f"{counted(unscored, 'row')} got no answer"
    else:
        counts["rate"], counts["interval"] = rate(len(flagged), len(items)), share_interval(len(flagged), len(items))
        counts["sure_rate"] = rate(surely_flagged, len(items))
        counts["sure_interval"] = share_interval(surely_flagged, len(items))
    return counts


def _error(error: Planted, rows: list[Note], after: Item) -> PlantedError:
    original = None
    if error.original:
        original = rows.index(error.original)
    return {"kind": cast(Any, error.kind), "original": original, "planted": _row(after)}


def _row(item: Item) -> CheckedRow:
    row = item.to_dict("")
    return {
        "section": row["section"],
        "text": row["text"],
        "owner": row["owner"],
        "due": row["due"],
        "verdict": row["verdict"],
        "certainty": row["certainty"],
        "reason": row["reason"],
    }
