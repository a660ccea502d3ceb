"""`mtp report`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import mtp_core
from mtp_cli.console import FAILED, echo, note, note_findings
from mtp_cli.options import Lane, Recompute, Strict
from mtp_core.base.files import json_text
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import printable, quote
from mtp_fixtures import MOCK_MANIFEST


def run(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder that receives the report.")],
    manifest: Annotated[
        Path | None, typer.Argument(help="The proof manifest. By default, the bundled mock manifest.")
    ] = None,
    lane: Lane = None,
    strict: Strict = False,
    recompute: Recompute = True,
    require_publishable: Annotated[
        bool, typer.Option("--require-publishable", help="Fail unless the run is publishable.")
    ] = False,
    require_verified: Annotated[
        bool, typer.Option("--require-verified", help="Fail unless all 30 metrics were recomputed, with no warning.")
    ] = False,
    min_score: Annotated[
        float | None, typer.Option(metavar="X", help="Fail unless a real run scores at least X, from 0 to 1.")
    ] = None,
    output_format: Annotated[
        Literal["text", "json"], typer.Option("--format", help="Print the report's path, or the report itself.")
    ] = "text",
) -> None:
    """Validate a proof manifest and write its report, as JSON and as a page."""
    from mtp_core.proof.report.building import PAGE_NAME
    from mtp_core.results.kinds import REPORT_NAME

    if manifest is None:
        manifest = MOCK_MANIFEST
        note("no manifest was given, so this reports on the bundled mock")
    report = mtp_core.write_report(
        manifest,
        output,
        lane=lane,
        strict=strict,
        recompute=recompute,
        require_publishable=require_publishable,
        require_verified=require_verified,
        min_score=min_score,
    )
    note_findings(report["warnings"], str(manifest))
    _note_outcome(report)
    note(printable(f"page: {output / PAGE_NAME}"))
    echo(json_text(report, sort_keys=True) if output_format == "json" else printable(str(output / REPORT_NAME)))
    if not all(gate["passed"] for gate in report["gates"]):
        raise typer.Exit(FAILED)


def _note_outcome(report: JsonObject) -> None:
    for remark in report["remarks"]:
        note(f"remark: {remark}", "yellow")
    recomputed = sum(number["status"] == "recomputed" for number in report["numbers"])
    counts = f"{recomputed} of {len(report['numbers'])} numbers recomputed"
    parts = [
        f"lane {report['lane']}",
        f"score {report['score']}",
        *(flag for flag in ("publishable", "verified") if report[flag]),
        "recomputation skipped" if report["recomputation"] == "skipped" else counts,
    ]
    note(", ".join(parts))
    for flag in "publishable", "verified":
        for reason in report[f"not_{flag}_reasons"]:
            note(f"not {flag}: {reason}", "yellow")
    for row in (row for row in report["baseline_comparisons"] if row["comparison_type"] == "internal_baseline"):
        if worse := [name for name, own in row.get("computed_metrics", {}).items() if own["regression"]]:
            note(f"regression against {quote(row['id'])}: {', '.join(worse)}", "yellow")
    for gate in report["gates"]:
        verdict, colour = ("passed", "green") if gate["passed"] else ("failed", "red")
        note(f"gate {verdict}: {gate['message']}", colour)
