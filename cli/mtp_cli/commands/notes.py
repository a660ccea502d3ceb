"""`mtp notes`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import mtp_core
from mtp_cli.checker_options import CheckerName, Journal, Threshold, build_checker
from mtp_cli.console import FAILED, echo, note_remarks, note_score_rows
from mtp_cli.judge_options import BaseUrl, Config, Engine, ManifestRows, Model
from mtp_cli.options import keep_inputs
from mtp_cli.result_options import (
    AtLeast,
    AtMost,
    Baseline,
    Output,
    ResultFormat,
    Tolerance,
    format_of,
    gates_of,
    system_names,
)
from mtp_core.base.errors import UsageError
from mtp_core.base.files import json_text, write_atomically
from mtp_core.base.json_values import JsonObject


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
    checker: CheckerName = "lexical",
    threshold: Threshold = None,
    model: Model = None,
    engine: Engine = None,
    base_url: BaseUrl = None,
    config: Config = None,
    journal: Journal = None,
    at_most: AtMost = None,
    at_least: AtLeast = None,
    baseline: Baseline = None,
    tolerance: Tolerance = None,
    manifest_rows: ManifestRows = None,
    output_format: ResultFormat = None,
    output: Output = None,
) -> None:
    """Check each row of generated notes against the transcript, and score them."""
    from mtp_cli import notes_output, tables
    from mtp_core.notes.checkers.choice import choose_checker

    keep_inputs(output, [*generated, transcript, reference, baseline])
    if transcript is None and (len(generated) > 1 or not mtp_core.validate(generated[0], contract="meeting_artifact")):
        raise UsageError("give `--transcript`; only a meeting artifact has its own")
    if manifest_rows and len(generated) > 1:
        raise UsageError("a manifest is about one system")
    gates = gates_of(at_most, at_least, baseline, tolerance, "notes_result", "notes_comparison")
    journal = journal or (manifest_rows and manifest_rows / "notes-proof")
    chosen = choose_checker(build_checker(checker, model, config, engine=engine, base_url=base_url), threshold, journal)
    with tables.progress_bar("Checking") as progress:
        systems = dict(zip(system_names(generated), generated, strict=True))
        whole = mtp_core.compare_notes(
            systems, transcript or generated[0], reference=reference, checker=chosen, progress=progress, **gates
        )
    results = whole["systems"]
    shown = notes_output.tables(results)
    content = {
        "json": lambda: json_text(whole if len(results) > 1 else results[0]),
        "csv": lambda: notes_output.csv(results),
        "markdown": lambda: tables.as_markdown(
            [*shown, *tables.gate_table([g for own in results for g in own["gates"]])]
        ),
    }.get(format_of(output_format, output), lambda: tables.as_text(shown))()
    if output:
        write_atomically(output, content)
    echo(tables.as_text(shown) if output else content)
    for result in results:
        note_remarks(result)
    if manifest_rows and all(finding["severity"] != "error" for finding in results[0]["findings"]):
        _write_rows(manifest_rows, results[0], gates["at_most"] | gates["at_least"], chosen)
    if not whole["passed"]:
        raise typer.Exit(FAILED)


def _write_rows(bundle: Path, result: JsonObject, thresholds: dict[str, float], checker: Any) -> None:
    from mtp_core.proof.score_rows import live_proof, write_score_rows

    rows = json_text(
        [
            {key: item[key] for key in ("section", "text", "owner", "due")}
            for item in result["items"]
            if item["verdict"] != "omitted"
        ]
    )
    live = live_proof(checker.journal, checker.asked, rows) if getattr(checker, "asked", None) else None
    note_score_rows(bundle / "notes-proof", write_score_rows(bundle, "notes-proof", result, thresholds, result, live))
