"""`mtp fill`."""

from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

import mtp_core
from mtp_cli.console import FAILED, echo, note, note_findings
from mtp_cli.options import TextOrJson
from mtp_core.base.files import json_text
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import counted, printable, quote
from mtp_core.validation.messages import PLACEHOLDER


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
    for name in result["results"]:
        note(printable(f"{'would write' if dry_run else 'wrote'} {manifest.parent / name}"))
    for remark in result["remarks"]:
        note(printable(f"remark: {remark}"), "yellow")
    _note_what_is_left(result["findings"], manifest)
    errors = sum(finding["severity"] == "error" for finding in result["findings"])
    state = f"{counted(errors, 'error')} left to mend" if errors else "it is valid"
    done = f"{'would write' if dry_run else 'wrote'} {counted(len(result['changes']), 'value')}"
    note(printable(f"{manifest}: {done}; {state}"), "red" if errors else "green")
    if errors:
        raise typer.Exit(FAILED)


def _note_what_is_left(findings: list[JsonObject], manifest: Path) -> None:
    """A scaffold's placeholders would bury the rest, so each section's are counted on one line."""
    blanks = [own for own in findings if own["message"].startswith(PLACEHOLDER)]
    for section, rows in groupby(blanks, lambda own: own["pointer"].split("/")[1]):
        members = Counter(own["pointer"].rpartition("/")[2] for own in rows)
        listed = ", ".join(f"{name} ×{count}" if count > 1 else name for name, count in members.items())
        note(printable(f"to fill in under {section}: {listed}"), "yellow")
    note_findings([own for own in findings if own not in blanks], str(manifest))
