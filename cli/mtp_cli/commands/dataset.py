"""`mtp dataset list`, `prepare` and `score`."""

from pathlib import Path
from typing import Annotated, cast

import typer

import mtp_core
from mtp_cli.console import echo, note, progress_bar
from mtp_cli.judge_options import BaseUrl, CheckerName, Config, Engine, Journal, Model, build_judge
from mtp_cli.measuring import (
    FileOutput,
    GateFlags,
    finish,
    measuring_command,
)
from mtp_cli.options import Encoding, TextOrJson
from mtp_core.base.errors import UsageError
from mtp_core.base.files import json_text
from mtp_core.base.wording import counted, printable
from mtp_core.results.kinds import (
    DATASET,
)
from mtp_core.views.wording import Remark
from mtp_models.dicts.dataset_list import DatasetTerms
from mtp_models.dicts.dataset_lock import DatasetLock
from mtp_models.dicts.vc_network_qoe import NetworkQoeContract

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Prepare public meeting data sets, and score systems on them."
)


@app.command("list")
def list_(output_format: TextOrJson = "text") -> None:
    """Show each data set with its licence and terms."""
    listed = mtp_core.list_datasets()
    if output_format == "json":
        echo(json_text(listed))
    else:
        echo("\n\n".join(map(_terms_text, listed["datasets"])))


@app.command()
def prepare(
    name: Annotated[str, typer.Argument(help="qmsum, meetingbank, zoomgroupstats or vcapurdue.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Keep it out of version control.")],
    source: Annotated[
        str | None,
        typer.Option(metavar="PATH_OR_URL", help="A folder, zip or file that holds it. By default it is downloaded."),
    ] = None,
    rows: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Take the first N rows. `mtp dataset list` has the defaults.")
    ] = None,
    output_format: TextOrJson = "text",
) -> None:
    """Write a data set's meeting artifacts, scenario rows and lock file."""
    with progress_bar("MiB downloaded") as progress:
        prepared = mtp_core.prepare_dataset(name, output, source=source, rows=rows, progress=progress)
    dataset, count = _dataset_and_row_count(prepared)
    terms = next(terms for terms in mtp_core.list_datasets()["datasets"] if terms["dataset"] == dataset)
    note(_terms_text(terms))
    if count < (rows or terms["row_count"]):
        note(f"warning: the source has only {counted(count, 'row')}", "yellow")
    if output_format == "json":
        echo(json_text(prepared))
    else:
        echo(printable(f"{counted(count, 'row')} in {output}"))


@app.command()
@measuring_command(DATASET)
def score(
    *,
    prepared: Annotated[Path, typer.Argument(metavar="DIR", help="What prepare wrote.")],
    outputs: Annotated[Path, typer.Argument(metavar="OUTPUTS.jsonl", help="The system's output for each scenario.")],
    reference: Annotated[Path | None, typer.Option(metavar="FILE", help="The truth that the data set lacks.")] = None,
    checker: CheckerName = "lexical",
    checker_model: Annotated[str | None, typer.Option(metavar="NAME", help="For --checker model or semantic.")] = None,
    engine: Engine = None,
    model: Model = None,
    base_url: BaseUrl = None,
    config: Config = None,
    journal: Journal = None,
    encoding: Encoding = None,
    provider_mode: Annotated[str | None, typer.Option(metavar="NAME", help="What made the outputs, or mock.")] = None,
    review: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A person's review of the listed scenarios.")
    ] = None,
    require_publishable: Annotated[bool, typer.Option("--require-publishable", help="Fail unless it is.")] = False,
    gate_flags: GateFlags,
    output: FileOutput,
) -> None:
    """Score a system's outputs by the contract's metrics.

    The baseline may also be another system's OUTPUTS.jsonl, whose transcripts then stand beside these.
    """
    prepared_files = prepared / "lock.json", prepared / "scenarios.jsonl"
    output.check(DATASET, [outputs, reference, gate_flags.baseline_file, review, *prepared_files])
    gates = gate_flags.read(DATASET, is_data=lambda path: path.suffix.lower() != ".json" and not path.is_dir())
    if checker_model and checker not in ("model", "semantic"):
        raise UsageError("`--checker-model` needs `--checker model` or `--checker semantic`")
    judge = None
    if checker == "judge" or any((engine, model, base_url, config)):
        judge = build_judge(config, engine=engine, model=model, base_url=base_url)
    chosen_checker: str | mtp_core.Judge = checker or "lexical"
    if judge and checker == "judge":
        chosen_checker = judge
    elif checker_model:
        chosen_checker = f"{checker}:{checker_model}"
    with progress_bar("Checking") as progress:
        result = mtp_core.score_dataset(
            prepared,
            outputs,
            reference=reference,
            checker=chosen_checker,
            judge=judge,
            journal=journal,
            provider_mode=provider_mode,
            review=review,
            encoding=encoding,
            require_publishable=require_publishable,
            progress=progress,
            **gates,
        )
    remarks = [Remark(f"not publishable: {reason}", "yellow") for reason in result["not_publishable_reasons"]]
    finish(DATASET, result, output, remarks=remarks)


def _dataset_and_row_count(prepared: DatasetLock | NetworkQoeContract) -> tuple[str, int]:
    if "terms" not in prepared:
        return "vcapurdue", len(prepared["runs"])
    # Only a lock has terms, but a type checker allows any TypedDict further keys.
    lock = cast(DatasetLock, prepared)
    return lock["terms"]["dataset"], len(lock["rows"])


def _terms_text(terms: DatasetTerms) -> str:
    lines = [f"Licence: {terms['license']}", terms["use"], f"Cite: {terms['citation']}", terms["caveat"]]
    return "\n  ".join([f"{terms['dataset']}: {counted(terms['row_count'], 'row')} from {terms['source_url']}", *lines])
