"""`mtp notes`."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import mtp_core
from mtp_cli.console import note_score_rows, progress_bar
from mtp_cli.judge_options import (
    BaseUrl,
    CheckerName,
    Config,
    DryRun,
    Engine,
    Journal,
    ManifestRows,
    Model,
    Price,
    Threshold,
    build_checker,
    show_plan,
)
from mtp_cli.measuring import (
    FileOutput,
    GateFlags,
    SystemFlags,
    finish,
    measuring_command,
    system_names,
)
from mtp_cli.options import Encoding, Heading, Quote, by_name, headings_of, keyed_numbers
from mtp_core.base.errors import UsageError
from mtp_core.base.wording import quote as quoted
from mtp_core.results.kinds import (
    NOTES,
    NOTES_COMPARISON,
)
from mtp_core.views.tables import TableOptions
from mtp_core.views.wording import Remark
from mtp_models.dicts.notes_result import NotesResult

if TYPE_CHECKING:
    from mtp_core.notes.checkers import Checker
    from mtp_core.notes.checkers.judge import JudgeChecker

_PROOF_FOLDER = "notes-proof"
_NOTES_FOLDER = "mtp-notes"
_MOST_LOGS_SHOWN = 3


@measuring_command(NOTES)
def run(
    *,
    generated: Annotated[
        list[str] | None,
        typer.Argument(metavar="[GENERATED]...", help="Each system's notes: JSON, an artifact, Markdown or a folder."),
    ] = None,
    system: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=COMMAND", help="A note-taker to run, with {transcript} and perhaps {output}. Repeatable."
        ),
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="S", help="The time that a note-taker has for one meeting.")
    ] = None,
    save_notes: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For what note-takers write. By default mtp-notes, beside -o.")
    ] = None,
    transcript: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="What was said; a folder for folders. An artifact or a set has its own."),
    ] = None,
    reference: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The true notes; a folder for folders.")
    ] = None,
    review: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Answers from `mtp review`, for estimates in place of ranges. Repeatable."),
    ] = None,
    heading: Heading = None,
    date: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="The day of the meeting, for due dates such as tomorrow.")
    ] = None,
    checker: CheckerName = None,
    threshold: Threshold = None,
    model: Model = None,
    engine: Engine = None,
    base_url: BaseUrl = None,
    config: Config = None,
    journal: Journal = None,
    price: Price = None,
    dry_run: DryRun = False,
    manifest_rows: ManifestRows = None,
    per_claim: Annotated[
        bool, typer.Option("--per-claim", help="Give each row of the notes a row, in a table or in CSV.")
    ] = False,
    encoding: Encoding = None,
    gate_flags: GateFlags,
    choice: SystemFlags,
    output: FileOutput,
    quote: Quote = False,
) -> None:
    """Check each row of generated notes against the transcript, and score them."""
    from mtp_core.notes.checkers.choice import choose_checker

    generated, note_takers = generated or [], by_name("--system", system)
    output.check(NOTES, [*generated, transcript, reference, *(review or []), gate_flags.baseline_file])
    if not generated and not note_takers:
        raise UsageError("give each system's notes, or a note-taker with `--system 'NAME=COMMAND {transcript}'`")
    if transcript is None and not (len(generated) == 1 and _has_a_transcript(generated[0])):
        raise UsageError("give `--transcript`; only a meeting artifact, or a folder of meetings, has its own")
    systems = _systems(generated)
    if manifest_rows and len(systems) + len(note_takers) > 1:
        raise UsageError("a manifest is about one system")
    if dry_run and note_takers:
        raise UsageError("`--dry-run` needs notes to count, and would have to run the note-takers; give their notes")
    gates = gate_flags.read(NOTES)
    if manifest_rows and not journal:
        journal = manifest_rows / _PROOF_FOLDER
    prices = keyed_numbers("--price", price)
    named = build_checker(checker, model, config, engine=engine, base_url=base_url, prices=prices)
    chosen = choose_checker(named, threshold, journal) if named else None
    if dry_run:
        chosen = planner = _planner(chosen)
    with progress_bar("Checking") as progress:
        comparison = mtp_core.compare_notes(
            systems,
            transcript or generated[0],
            note_takers=note_takers,
            output=save_notes or _beside(output.file) / _NOTES_FOLDER,
            timeout_s=timeout,
            reference=reference,
            review=review,
            headings=headings_of(heading),
            date=date,
            encoding=encoding,
            checker=chosen,
            threshold=None if chosen else threshold,
            progress=progress,
            **vars(choice),
            **gates,
        )
    results = comparison["systems"]
    if dry_run:
        plan = planner.account.plan(cases=sum(len(result["meetings"]) for result in results))
        show_plan(plan, output.output_format)
        return
    if manifest_rows and all(finding["severity"] != "error" for finding in results[0]["findings"]):
        from mtp_core.proof.score_rows import write_notes_rows

        folder = manifest_rows / _PROOF_FOLDER
        note_score_rows(folder, write_notes_rows(folder, results[0], gates["at_most"] | gates["at_least"], chosen))
    options = TableOptions(in_detail=per_claim)
    remarks = [remark for result in results for remark in _about_the_run(result)]
    if len(results) == 1:
        finish(NOTES, results[0], output, options, quote=quote, remarks=remarks)
    else:
        finish(NOTES_COMPARISON, comparison, output, options, quote=quote, remarks=remarks)


def _has_a_transcript(notes: str) -> bool:
    from mtp_core.judging.folders import has_meeting_folders

    if os.path.isdir(notes):
        return has_meeting_folders(notes)
    return bool(mtp_core.validate(notes, contract="meeting_artifact"))


def _systems(generated: list[str]) -> dict[str, str]:
    from mtp_core.judging.folders import has_meeting_folders, systems_in

    systems: dict[str, str] = {}
    for name, path in zip(system_names(generated), generated, strict=True):
        for system in systems_in(path) if has_meeting_folders(path) else [name]:
            if system in systems:
                raise UsageError(f"two systems are named {quoted(system)}; give each its own name")
            systems[system] = path
    return systems


def _beside(result: Path | None) -> Path:
    """A device such as /dev/null has no folder to write in."""
    return result.parent if result and (result.is_file() or not result.exists()) else Path()


def _about_the_run(result: NotesResult) -> Iterator[Remark]:
    """A log's last words may hold a secret, so the result does not have them."""
    from mtp_core.notes.note_takers import failures_of, log_of
    from mtp_core.runner.jobs import last_words

    if "run" in result and (recipe := result.get("recipe")):
        for meeting in list(failures_of(result["run"]))[:_MOST_LOGS_SHOWN]:
            log = log_of(recipe["generated"], result["run"], meeting)
            if words := last_words(log):
                yield Remark(f"{log}: {words}", "red")
        yield Remark(f"notes of {result['name']}: {recipe['generated']}")


def _planner(checker: "Checker | None") -> "JudgeChecker":
    """The checker, made to count its requests in place of sending them."""
    if checker and checker.name.startswith("judge:"):
        from mtp_core.notes.checkers.judge import JudgeChecker

        if isinstance(checker, JudgeChecker):
            return replace(checker, is_dry_run=True)
    raise UsageError("`--dry-run` counts what a judge would be asked; give `--checker judge`")
