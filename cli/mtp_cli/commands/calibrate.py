"""`mtp calibrate`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

import mtp_core
from mtp_cli.console import FAILED, echo, note_remarks, progress_bar
from mtp_cli.judge_options import BaseUrl, CheckerName, Config, Engine, Journal, Model, Threshold, build_checker
from mtp_cli.measuring import as_saved
from mtp_cli.options import Encoding, Heading, TextOrJson, headings_of
from mtp_core.base.errors import UsageError
from mtp_core.base.files import json_text
from mtp_core.views.calibration import calibration_table, planted_table
from mtp_core.views.tables import Table, as_text


def run(
    labels: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[LABELS]...", help="JSON Lines of source, claim and a label; or reviews of notes."),
    ] = None,
    plant: Annotated[
        Path | None, typer.Option(metavar="NOTES", help="In place of labels: true notes to plant errors in.")
    ] = None,
    transcript: Annotated[Path | None, typer.Option(metavar="FILE", help="With --plant: what was said.")] = None,
    per_kind: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="With --plant: the most errors of each kind; by default 10.")
    ] = None,
    date: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="With --plant: the meeting's day.")] = None,
    heading: Heading = None,
    checker: CheckerName = None,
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
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The seed of the bootstrap, or of the errors.")] = 0,
    encoding: Encoding = None,
    output_format: TextOrJson = "text",
) -> None:
    """Measure a checker or a judge against people's labels, or on errors planted in true notes."""

    if plant and transcript and not (labels or metric or label or scale):
        from mtp_core.notes.planted_calibration import PER_KIND, calibrate_planted

        chosen = build_checker(checker, model, config, engine=engine, base_url=base_url)
        with progress_bar("Checking") as progress:
            planted = calibrate_planted(
                plant,
                transcript,
                checker=chosen,
                headings=headings_of(heading),
                date=date,
                per_kind=per_kind or PER_KIND,
                threshold=threshold,
                journal=journal,
                seed=seed,
                encoding=encoding,
                progress=progress,
            )
        has_unscored = bool(planted["caught"]["unscored"] or planted["false_alarms"]["unscored"])
        _show(planted, planted_table(planted), output_format, has_unscored=has_unscored)
        return
    if plant:
        raise UsageError("`--plant` needs `--transcript`, and takes no labels, `--metric`, `--label` or `--scale`")
    if not labels:
        raise UsageError("give a file of labels, or `--plant NOTES --transcript FILE`")
    if transcript or per_kind or date or heading:
        raise UsageError("`--transcript`, `--per-kind`, `--date` and `--heading` go with `--plant`")
    rubric_files = None
    if metric and Path(metric).is_file():
        rubric_files = [metric]
        metric = Path(metric).stem
    chosen = build_checker(checker, model, config, engine=engine, base_url=base_url, metrics=rubric_files)
    with progress_bar("Checking") as progress:
        result = mtp_core.calibrate(
            labels,
            checker=chosen,
            metric=metric,
            label=label,
            scale=scale,
            threshold=threshold,
            journal=journal,
            seed=seed,
            encoding=encoding,
            progress=progress,
        )
    has_unscored = any(row["score"] is None for row in result["rows"])
    _show(result, calibration_table(result), output_format, has_unscored=has_unscored)


def _show(result: Mapping[str, Any], table: Table, output_format: str, *, has_unscored: bool) -> None:
    echo(json_text(as_saved(result, None)) if output_format == "json" else as_text([table]))
    note_remarks(result)
    if has_unscored:
        raise typer.Exit(FAILED)
