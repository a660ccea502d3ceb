"""`mtp report`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import mtp_core
from mtp_cli.console import FAILED, echo, note, note_findings
from mtp_cli.options import Lane, Recompute, Strict
from mtp_core.base.files import json_text
from mtp_core.base.wording import printable, quote
from mtp_core.results.kinds import PAGE_NAME, REPORT_NAME
from mtp_fixtures import MOCK_MANIFEST
from mtp_models.dicts.proof_report import ProofReport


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
    if output_format == "json":
        echo(json_text(report, sort_keys=True))
    else:
        echo(printable(str(output / REPORT_NAME)))
    if not all(gate["passed"] for gate in report["gates"]):
        raise typer.Exit(FAILED)


def _note_outcome(report: ProofReport) -> None:
    for remark in report["remarks"]:
        note(f"remark: {remark}", "yellow")
    note(_summary(report))
    for reason in report["not_publishable_reasons"]:
        note(f"not publishable: {reason}", "yellow")
    for reason in report["not_verified_reasons"]:
        note(f"not verified: {reason}", "yellow")
    for row in report["baseline_comparisons"]:
        if row["comparison_type"] == "internal_baseline":
            _note_regression(row)
    for gate in report["gates"]:
        if gate["passed"]:
            note(f"gate passed: {gate['message']}", "green")
        else:
            note(f"gate failed: {gate['message']}", "red")


def _summary(report: ProofReport) -> str:
    parts = [f"lane {report['lane']}", f"score {report['score']}"]
    if report["publishable"]:
        parts.append("publishable")
    if report["verified"]:
        parts.append("verified")
    if report["recomputation"] == "skipped":
        parts.append("recomputation skipped")
    else:
        recomputed = sum(number["status"] == "recomputed" for number in report["numbers"])
        parts.append(f"{recomputed} of {len(report['numbers'])} numbers recomputed")
    return ", ".join(parts)


def _note_regression(baseline: Mapping[str, Any]) -> None:
    worse = [name for name, metric in baseline.get("computed_metrics", {}).items() if metric["regression"]]
    if worse:
        note(f"regression against {quote(baseline['id'])}: {', '.join(worse)}", "yellow")
