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
from mtp_core.base.wording import counted, printable, quote
from mtp_core.validation.messages import PLACEHOLDER
from mtp_models.dicts.common import Finding
from mtp_models.dicts.fill_result import FilledValue


def run(
    manifest: Annotated[Path, typer.Argument(help="A proof manifest with a `recompute` section.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the changes, and write nothing.")] = False,
    output_format: TextOrJson = "text",
) -> None:
    """Write the recomputed numbers and rows into a manifest. Fails if it is not valid afterwards."""
    result = mtp_core.fill_manifest(manifest, dry_run=dry_run)
    if output_format == "json":
        echo(json_text(result))
    else:
        for change in result["changes"]:
            echo(printable(_describe(change)))
    wrote = "would write" if dry_run else "wrote"
    for name in result["results"]:
        note(printable(f"{wrote} {manifest.parent / name}"))
    for remark in result["remarks"]:
        note(printable(f"remark: {remark}"), "yellow")
    _note_what_is_left(result["findings"], manifest)
    errors = sum(finding["severity"] == "error" for finding in result["findings"])
    summary = f"{manifest}: {wrote} {counted(len(result['changes']), 'value')}"
    if errors:
        note(printable(f"{summary}; {counted(errors, 'error')} left to mend"), "red")
        raise typer.Exit(FAILED)
    note(printable(f"{summary}; it is valid"), "green")


def _describe(change: FilledValue) -> str:
    line = f"{change['pointer']}: {quote(change['now'])}"
    if change["was"] is not None:
        line += f" (was {quote(change['was'])})"
    return line


def _note_what_is_left(findings: list[Finding], manifest: Path) -> None:
    """A scaffold's placeholders would bury the rest, so each section's are counted on one line."""
    blanks = [finding for finding in findings if finding["message"].startswith(PLACEHOLDER)]
    for section, in_section in groupby(blanks, lambda finding: finding["pointer"].split("/")[1]):
        members = Counter(finding["pointer"].rpartition("/")[2] for finding in in_section)
        listed = ", ".join(_times(name, count) for name, count in members.items())
        note(printable(f"to fill in under {section}: {listed}"), "yellow")
    note_findings([finding for finding in findings if finding not in blanks], str(manifest))


def _times(name: str, count: int) -> str:
    if count == 1:
        return name
    return f"{name} ×{count}"
