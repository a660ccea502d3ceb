"""`mtp fill`."""

from pathlib import Path
from typing import Annotated

import typer

import mtp_core
from mtp_cli.console import FAILED, echo, note, note_findings
from mtp_cli.options import TextOrJson
from mtp_core.files import json_text
from mtp_core.wording import counted, printable, quote


def run(
    manifest: Annotated[Path, typer.Argument(help="A proof manifest with a `recompute` section.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the changes, and write nothing.")] = False,
    output_format: TextOrJson = "text",
) -> None:
    """Write the recomputed numbers and rows into a manifest. Fails if it is not valid afterwards."""
    result = mtp_core.fill_manifest(manifest, dry_run=dry_run)
    if output_format == "json":
        echo(json_text(result))
    for own in result["changes"] if output_format == "text" else ():
        was = "" if own["was"] is None else f" (was {quote(own['was'])})"
        echo(printable(f"{own['pointer']}: {quote(own['now'])}{was}"))
    note_findings(result["findings"], str(manifest))
    errors = sum(finding["severity"] == "error" for finding in result["findings"])
    state = f"{counted(errors, 'error')} left to mend" if errors else "it is valid"
    done = f"{'would write' if dry_run else 'wrote'} {counted(len(result['changes']), 'value')}"
    note(printable(f"{manifest}: {done}; {state}"), "red" if errors else "green")
    if errors:
        raise typer.Exit(FAILED)
