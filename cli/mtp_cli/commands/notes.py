"""`mtp notes`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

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
from mtp_cli.options import Encoding, Heading, Quote, headings_of, keep_inputs, keyed_numbers
from mtp_core.base.errors import UsageError
from mtp_core.results.kinds import (
    NOTES,
    NOTES_COMPARISON,
)
from mtp_core.views.tables import TableOptions

if TYPE_CHECKING:
    from mtp_core.notes.checkers import Checker
    from mtp_core.notes.checkers.judge import JudgeChecker

_PROOF_FOLDER = "notes-proof"


@measuring_command(NOTES)
def run(
    *,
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

    keep_inputs(output.file, [*generated, transcript, reference, gate_flags.baseline_file])
    if transcript is None and (len(generated) > 1 or not mtp_core.validate(generated[0], contract="meeting_artifact")):
        raise UsageError("give `--transcript`; only a meeting artifact has its own")
    if manifest_rows and len(generated) > 1:
        raise UsageError("a manifest is about one system")
    gates = gate_flags.read(NOTES)
    if manifest_rows and not journal:
        journal = manifest_rows / _PROOF_FOLDER
    prices = keyed_numbers("--price", price)
    named = build_checker(checker, model, config, engine=engine, base_url=base_url, prices=prices)
    chosen = choose_checker(named, threshold, journal) if named else None
    if dry_run:
        chosen = planner = _planner(chosen)
    with progress_bar("Checking") as progress:
        systems = dict(zip(system_names(generated), generated, strict=True))
        comparison = mtp_core.compare_notes(
            systems,
            transcript or generated[0],
            reference=reference,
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
        note_score_rows(
            folder, write_notes_rows(folder, results[0], gates["at_most"] | gates["at_least"], cast("Checker", chosen))
        )
    options = TableOptions(in_detail=per_claim)
    if len(results) == 1:
        finish(NOTES, results[0], output, options, quote=quote)
    else:
        finish(NOTES_COMPARISON, comparison, output, options, quote=quote)


def _planner(checker: "Checker | None") -> "JudgeChecker":
    """The checker, made to count its requests in place of sending them."""
    if checker and checker.name.startswith("judge:"):
        from mtp_core.notes.checkers.judge import JudgeChecker

        if isinstance(checker, JudgeChecker):
            return replace(checker, is_dry_run=True)
    raise UsageError("`--dry-run` counts what a judge would be asked; give `--checker judge`")
