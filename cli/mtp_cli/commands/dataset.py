"""`mtp dataset list`, `prepare` and `score`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import mtp_core
from mtp_cli import tables
from mtp_cli.checker_options import CheckerName, Journal
from mtp_cli.console import FAILED, echo, note
from mtp_cli.judge_options import BaseUrl, Config, Engine, Model, build_judge
from mtp_cli.options import TextOrJson, keep_inputs
from mtp_core.base.errors import UsageError
from mtp_core.base.files import json_text, write_atomically
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import counted, printable

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Prepare public meeting data sets, and score systems on them."
)


@app.command("list")
def list_(output_format: TextOrJson = "text") -> None:
    """Show each data set with its licence and terms."""
    listed = mtp_core.list_datasets()
    echo(json_text(listed) if output_format == "json" else "\n\n".join(map(_terms, listed["datasets"])))


@app.command()
def prepare(
    name: Annotated[str, typer.Argument(help="qmsum, meetingbank, zoomgroupstats or vcapurdue.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Keep it out of version control.")],
    source: Annotated[
        str | None,
        typer.Option(metavar="PATH_OR_URL", help="A folder, zip or file that holds it. By default it is downloaded."),
    ] = None,
    rows: Annotated[int | None, typer.Option(min=1, metavar="N", help="In place of the contract's count.")] = None,
    output_format: TextOrJson = "text",
) -> None:
    """Write a data set's meeting artifacts, scenario rows and lock file."""
    from mtp_core.datasets.catalog import terms_of

    with tables.progress_bar("MiB downloaded") as progress:
        lock = mtp_core.prepare_dataset(name, output, source=source, rows=rows, progress=progress)
    terms, count = terms_of(name), len(lock.get("rows") or lock["runs"])
    note(_terms(terms))
    if count < (rows or terms["row_count"]):
        note(f"warning: the source has only {counted(count, 'row')}", "yellow")
    echo(json_text(lock) if output_format == "json" else printable(f"{counted(count, 'row')} in {output}"))


@app.command()
def score(
    prepared: Annotated[Path, typer.Argument(metavar="DIR", help="What prepare wrote.")],
    outputs: Annotated[Path, typer.Argument(metavar="OUTPUTS.jsonl", help="The system's output for each scenario.")],
    reference: Annotated[Path | None, typer.Option(metavar="FILE", help="The truth that the data set lacks.")] = None,
    baseline: Annotated[Path | None, typer.Option(metavar="FILE", help="Another system's transcripts.")] = None,
    checker: CheckerName = "lexical",
    checker_model: Annotated[str | None, typer.Option(metavar="NAME", help="For --checker model.")] = None,
    engine: Engine = None,
    model: Model = None,
    base_url: BaseUrl = None,
    config: Config = None,
    journal: Journal = None,
    provider_mode: Annotated[str | None, typer.Option(metavar="NAME", help="What made the outputs, or mock.")] = None,
    review: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A person's review of the listed scenarios.")
    ] = None,
    require_publishable: Annotated[bool, typer.Option("--require-publishable", help="Fail unless it is.")] = False,
    output_format: TextOrJson = "text",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Save the score JSON here.")
    ] = None,
) -> None:
    """Score a system's outputs by the contract's metrics."""
    keep_inputs(output, [outputs, reference, baseline, review, prepared / "lock.json", prepared / "scenarios.jsonl"])
    if checker_model and checker != "model":
        raise UsageError("`--checker-model` needs `--checker model`")
    wants_judge = checker == "judge" or any((engine, model, base_url, config))
    judge = build_judge(config, engine=engine, model=model, base_url=base_url) if wants_judge else None
    chosen: Any = judge if checker == "judge" else f"model:{checker_model}" if checker_model else checker
    with tables.progress_bar("Checking") as progress:
        result = mtp_core.score_dataset(
            prepared,
            outputs,
            reference=reference,
            baseline=baseline,
            checker=chosen,
            judge=judge,
            journal=journal,
            provider_mode=provider_mode,
            review=review,
            progress=progress,
        )
    if output:
        write_atomically(output, json_text(result))
    echo(json_text(result) if output_format == "json" else tables.as_text([_table(result)]))
    for reason in result["not_publishable_reasons"]:
        note(printable(f"not publishable: {reason}"), "yellow")
    if (require_publishable and not result["publishable"]) or not all(own["has_output"] for own in result["scenarios"]):
        raise typer.Exit(FAILED)


def _terms(terms: JsonObject) -> str:
    lines = [f"Licence: {terms['license']}", terms["use"], f"Cite: {terms['citation']}", terms["caveat"]]
    return "\n  ".join([f"{terms['dataset']}: {counted(terms['row_count'], 'row')} from {terms['source_url']}", *lines])


def _table(result: JsonObject) -> tables.Table:
    def number(value: float | None) -> str:
        return tables.MISSING if value is None else f"{value:.3f}"

    rows = [
        [
            name,
            number(own["value"]),
            tables.number_text(own["total"]),
            number(own["baseline"]),
            own["basis"] or own["reason"],
        ]
        for name, own in result["metrics"].items()
    ]
    notes = [f"To review, {kind}: {', '.join(result[kind])}" for kind in ("successes", "failures") if result[kind]]
    return tables.Table(
        ["Metric", "Value", "Out of", "Baseline", "Against, or why not"],
        rows,
        notes=[*notes, f"run_sha256: {result['run_sha256']}"],
    )
