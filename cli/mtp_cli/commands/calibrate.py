"""`mtp calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

import mtp_core
from mtp_cli.checker_options import CheckerName, Journal, Threshold, build_checker
from mtp_cli.console import FAILED, echo
from mtp_cli.judge_options import BaseUrl, Config, Engine, Model
from mtp_cli.options import TextOrJson
from mtp_core.base.files import json_text
from mtp_core.base.wording import counted


def run(
    labels: Annotated[Path, typer.Argument(metavar="LABELS.jsonl", help="Lines of source, claim and a label.")],
    checker: CheckerName = "lexical",
    metric: Annotated[
        str | None,
        typer.Option(metavar="NAME_OR_FILE", help="With a judge: measure this rubric, not its check of claims."),
    ] = None,
    label: Annotated[
        str | None, typer.Option(metavar="MEMBER", help="The label's member; by default faithful.")
    ] = None,
    scale: Annotated[
        tuple[float, float] | None, typer.Option(metavar="LOW HIGH", help="The range of graded labels.")
    ] = None,
    threshold: Threshold = None,
    model: Model = None,
    engine: Engine = None,
    base_url: BaseUrl = None,
    config: Config = None,
    journal: Journal = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The seed of the bootstrap.")] = 0,
    output_format: TextOrJson = "text",
) -> None:
    """Measure a checker or a judge against people's labels."""
    from mtp_cli import tables

    is_file = metric is not None and Path(metric).is_file()
    chosen = build_checker(
        checker, model, config, engine=engine, base_url=base_url, metrics=[metric] if is_file else None
    )
    with tables.progress_bar("Checking") as progress:
        result = mtp_core.calibrate(
            labels,
            checker=chosen,
            metric=Path(metric).stem if metric and is_file else metric,
            label=label,
            scale=scale,
            threshold=threshold,
            journal=journal,
            seed=seed,
            progress=progress,
        )
    unscored = [row for row in result["rows"] if row["score"] is None]
    rows = [
        [name, f"{result[name]:.3f}{tables.interval_text(ends, digits=3)}"]
        for name, ends in result["intervals"].items()
        if result[name] is not None
    ]
    size = f"{counted(len(result['rows']), 'row')} from {counted(result['sources'], 'source')}"
    title = f"{result['checker']} at {result['threshold']:g}, on {size}"
    notes = [f"No {name}: {why}" for name, why in result["missing"].items() if not why.startswith("the labels are")]
    notes += [f"{row['id']} has no score: {row['reason']}" for row in unscored[:10]]
    echo(
        json_text(result)
        if output_format == "json"
        else tables.as_text([tables.Table(["Figure", "Value (95 % interval)"], rows, title, notes)])
    )
    if unscored:
        raise typer.Exit(FAILED)
