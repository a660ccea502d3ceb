"""`mtp adversarial generate` and `check`."""

from pathlib import Path
from typing import Annotated, get_args

import typer

import mtp_core
from mtp_cli import tables
from mtp_cli.ci_formats import CI_FORMATS, render_for_ci
from mtp_cli.console import FAILED, echo, note
from mtp_cli.options import GateFormat, Rows, completer, keep_inputs
from mtp_core.base.files import json_text
from mtp_core.base.wording import counted, printable
from mtp_core.results.replacing import save_output
from mtp_models.dicts.adversarial_result import AdversarialResult
from mtp_models.dicts.proof_manifest import AdversarialClass

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Run adversarial scenarios against a product.")

Classes = Annotated[
    list[str] | None,
    typer.Option(
        "--class",
        metavar="NAME",
        autocompletion=completer(lambda: get_args(AdversarialClass)),
        help="Only this class. Repeatable. By default, all ten.",
    ),
]


@app.command()
def generate(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Receives a folder for each class.")],
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same bytes.")] = 0,
    classes: Classes = None,
    audio: Annotated[
        bool, typer.Option("--audio", help="Give the three classes that are about sound synthetic audio.")
    ] = False,
) -> None:
    """Write the scenarios: inputs, invariants, and what the product should hand back."""
    cases = mtp_core.generate_scenarios(output, seed=seed, classes=classes or None, audio=audio)
    for case in cases:
        echo(printable(str(output / case["class"])))
    if about_sound := [case["class"] for case in cases if case["needs_audio"]]:
        note(f"These give a timeline and no sound; supply your own audio, or add `--audio`: {', '.join(about_sound)}")


@app.command()
def check(
    cases: Annotated[Path, typer.Argument(metavar="CASES", help="What `generate` wrote.")],
    outputs: Annotated[Path, typer.Argument(metavar="OUTPUTS", help="The product's folder for each class.")],
    classes: Classes = None,
    rows: Rows = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Save JUnit XML here.")] = None,
    output_format: GateFormat = "text",
) -> None:
    """Test a product's outputs against the invariants. Missing or empty output fails."""
    for file in filter(None, (rows, junit)):
        keep_inputs(file, [*cases.glob("*/**/*"), *outputs.glob("*/*")])
    result = mtp_core.check_scenarios(cases, outputs, classes=classes or None)
    if rows:
        save_output(rows, json_text(result["adversarial_cases"]))
    if junit:
        save_output(junit, render_for_ci("adversarial_result", result, "junit"))
    if output_format == "json":
        echo(json_text(result))
    elif output_format in CI_FORMATS:
        echo(render_for_ci("adversarial_result", result, output_format))
    else:
        echo(_text(result))
    if not result["passed"]:
        raise typer.Exit(FAILED)


def _text(result: AdversarialResult) -> str:
    checks = result["checks"]
    rows = []
    for outcome in checks:
        if outcome["passed"]:
            rows.append([outcome["class"], outcome["invariant"], "holds", ""])
        else:
            rows.append([outcome["class"], outcome["invariant"], "FAILED", outcome["message"]])
    notes = [f"{sum(outcome['passed'] for outcome in checks)} of {counted(len(checks), 'invariant')} hold"]
    if synthetic := [row["class"] for row in result["adversarial_cases"] if row.get("synthetic_speech")]:
        notes.append(f"The speech is synthetic in {', '.join(synthetic)}")
    return tables.as_text([tables.Table(["Class", "Invariant", "Outcome", "Why"], rows, notes=notes)])
