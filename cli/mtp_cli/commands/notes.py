"""`mtp notes`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import mtp_core
from mtp_cli.checker_options import CheckerName, DryRun, Journal, Price, Threshold, build_checker
from mtp_cli.ci_formats import CI_FORMATS, render_for_ci
from mtp_cli.console import FAILED, echo, note_remarks, note_score_rows
from mtp_cli.destination import as_saved
from mtp_cli.heading_option import Heading, headings_of
from mtp_cli.judge_options import BaseUrl, Config, Engine, ManifestRows, Model
from mtp_cli.options import Quote, keep_inputs, keyed_numbers
from mtp_cli.result_options import (
    Against,
    AtLeast,
    AtMost,
    Baseline,
    GateSystems,
    Output,
    ResultFormat,
    SharedMeetings,
    Tolerance,
    gates_of,
    printed_format,
    saved_format,
    system_names,
)
from mtp_core.base.errors import UsageError
from mtp_core.base.files import json_text
from mtp_core.results.replacing import save_output

if TYPE_CHECKING:
    from mtp_core.notes.checkers import Checker
    from mtp_core.notes.checkers.judge import JudgeChecker
    from mtp_models.dicts.judge_plan import JudgePlan
    from mtp_models.dicts.notes_comparison import NotesComparison

_PROOF_FOLDER = "notes-proof"


def run(
    generated: Annotated[
        list[str],
        typer.Argument(metavar="GENERATED...", help="Each system's notes: JSON, an artifact, Markdown or a folder."),
    ],
    transcript: Annotated[
        Path | None, typer.Option(metavar="FILE", help="What was said; a folder for folders. An artifact has its own.")
    ] = None,
    reference: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The true notes; a folder for folders.")
    ] = None,
    heading: Heading = None,
    date: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="The day of the meeting, for due dates such as tomorrow.")
    ] = None,
    checker: CheckerName = "lexical",
    threshold: Threshold = None,
    model: Model = None,
    engine: Engine = None,
    base_url: BaseUrl = None,
    config: Config = None,
    journal: Journal = None,
    price: Price = None,
    dry_run: DryRun = False,
    at_most: AtMost = None,
    at_least: AtLeast = None,
    baseline: Baseline = None,
    tolerance: Tolerance = None,
    gate_systems: GateSystems = None,
    against: Against = None,
    shared_meetings: SharedMeetings = False,
    manifest_rows: ManifestRows = None,
    output_format: ResultFormat = None,
    output: Output = None,
    quote: Quote = False,
) -> None:
    """Check each row of generated notes against the transcript, and score them."""
    from mtp_cli import tables
    from mtp_core.notes.checkers.choice import choose_checker

    keep_inputs(output, [*generated, transcript, reference, baseline])
    if transcript is None and (len(generated) > 1 or not mtp_core.validate(generated[0], contract="meeting_artifact")):
        raise UsageError("give `--transcript`; only a meeting artifact has its own")
    if manifest_rows and len(generated) > 1:
        raise UsageError("a manifest is about one system")
    gates = gates_of(at_most, at_least, baseline, tolerance, "notes_result", "notes_comparison")
    if manifest_rows and not journal:
        journal = manifest_rows / _PROOF_FOLDER
    prices = keyed_numbers("--price", price)
    choice = build_checker(checker, model, config, engine=engine, base_url=base_url, prices=prices)
    chosen = choose_checker(choice, threshold, journal)
    if dry_run:
        chosen = planner = _planner(chosen)
    with tables.progress_bar("Checking") as progress:
        systems = dict(zip(system_names(generated), generated, strict=True))
        comparison = mtp_core.compare_notes(
            systems,
            transcript or generated[0],
            reference=reference,
            headings=headings_of(heading),
            date=date,
            checker=chosen,
            progress=progress,
            gate_systems=gate_systems,
            against=against,
            shared_meetings=shared_meetings,
            **gates,
        )
    results = comparison["systems"]
    if dry_run:
        plan = planner.account.plan(cases=sum(len(result["meetings"]) for result in results))
        echo(_rendered_plan(plan, output_format))
        return
    saved = as_saved(comparison, output)
    if output:
        save_output(output, _rendered(saved, saved_format(output_format, output), quote=quote))
    echo(_rendered(saved, printed_format(output_format, output), quote=quote))
    for result in results:
        note_remarks(result)
    if manifest_rows and all(finding["severity"] != "error" for finding in results[0]["findings"]):
        from mtp_core.proof.score_rows import write_notes_rows

        folder = manifest_rows / _PROOF_FOLDER
        note_score_rows(folder, write_notes_rows(folder, results[0], gates["at_most"] | gates["at_least"], chosen))
    if not comparison["passed"]:
        raise typer.Exit(FAILED)


def _planner(checker: "Checker") -> "JudgeChecker":
    """The checker, made to count its requests in place of sending them."""
    if checker.name.startswith("judge:"):
        from mtp_core.notes.checkers.judge import JudgeChecker

        if isinstance(checker, JudgeChecker):
            return replace(checker, is_dry_run=True)
    raise UsageError("`--dry-run` counts what a judge would be asked; give `--checker judge`")


def _rendered_plan(plan: "JudgePlan", output_format: str | None) -> str:
    from mtp_cli import judge_output, tables

    if output_format == "json":
        return json_text(plan)
    if output_format == "markdown":
        return tables.as_markdown(judge_output.tables(plan))
    return tables.as_text(judge_output.tables(plan))


def _rendered(comparison: "NotesComparison", output_format: str, *, quote: bool) -> str:
    from mtp_cli import notes_output, tables

    results = comparison["systems"]
    if output_format == "json":
        if len(results) == 1:
            return json_text(results[0])
        return json_text(comparison)
    if output_format in CI_FORMATS:
        return render_for_ci("notes_comparison", comparison, output_format, quote=quote)
    if output_format == "csv":
        return notes_output.csv(results)
    if output_format == "markdown":
        gates = [gate for result in results for gate in result["gates"]]
        return tables.as_markdown([*notes_output.tables(results), *tables.gate_table(gates)])
    return tables.as_text(notes_output.tables(results))
