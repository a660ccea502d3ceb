"""`mtp verify`."""

from pathlib import Path
from typing import Annotated

import typer

import mtp_core
from mtp_cli.console import FAILED, echo, note
from mtp_cli.options import Bundle, TextOrJson
from mtp_core.base.files import json_text
from mtp_core.base.wording import counted, printable
from mtp_models.dicts.verification import Verification

_MOST_SHOWN = 40


def run(
    report: Annotated[Path, typer.Argument(help="A proof report or its folder; or a JSON result of score or notes.")],
    bundle: Bundle = None,
    output_format: TextOrJson = "text",
) -> None:
    """Recheck the digests and the numbers of a report or a result, and name what changed."""
    result = mtp_core.verify(report, bundle=bundle)
    if output_format == "json":
        echo(json_text(result))
    else:
        _show(result, printable(str(report)))
    if result["is_elsewhere"]:
        note("warning: no bundle came with this report, so the original was checked; `--bundle` names a copy", "yellow")
    if not result["passed"]:
        raise typer.Exit(FAILED)


def _show(result: Verification, name: str) -> None:
    changes = result["changes"]
    for change in changes[:_MOST_SHOWN]:
        echo(printable(f"{change['what']} {change['name']}".rstrip() + f": {change['message']}"), "red")
    if len(changes) > _MOST_SHOWN:
        echo(f"and {len(changes) - _MOST_SHOWN:,} more; `--format json` lists them all")
    where = ""
    if result["bundle"]:
        where = f" in {printable(result['bundle'])}"
    if changes:
        echo(f"{name}: does not hold: {counted(len(changes), 'problem')}{where}", "red")
        return
    checked = f"{counted(result['files'], 'file')}{where} unchanged, {counted(result['numbers'], 'number')} recomputed"
    if result["verified"] is False:
        checked += "; the report itself is not `verified`"
    echo(f"{name}: holds: {checked}", "green")
