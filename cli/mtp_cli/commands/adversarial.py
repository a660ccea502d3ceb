"""`mtp adversarial generate` and `check`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, get_args

import typer

import mtp_core
from mtp_cli.console import echo, note
from mtp_cli.judge_options import BaseUrl, CheckerName, Config, Engine, Journal, Model, build_checker
from mtp_cli.measuring import (
    FileOutput,
    GateFlags,
    finish,
    measuring_command,
)
from mtp_cli.options import Encoding, Rows, completer, keep_inputs
from mtp_core.base.files import json_text
from mtp_core.base.wording import printable
from mtp_core.results.kinds import (
    ADVERSARIAL,
)
from mtp_core.results.replacing import save_output
from mtp_core.views.formats import Format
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


@dataclass(frozen=True, kw_only=True)
class CheckOutput(FileOutput):
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Save JUnit XML here.")] = None

    def files(self) -> dict[Path, Format]:
        files = super().files()
        if self.junit:
            files[self.junit] = "junit"
        return files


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
@measuring_command(ADVERSARIAL)
def check(
    *,
    cases: Annotated[Path, typer.Argument(metavar="CASES", help="What `generate` wrote.")],
    outputs: Annotated[Path, typer.Argument(metavar="OUTPUTS", help="The product's folder for each class.")],
    classes: Classes = None,
    rows: Rows = None,
    checker: CheckerName = "lexical",
    model: Model = None,
    engine: Engine = None,
    base_url: BaseUrl = None,
    config: Config = None,
    journal: Journal = None,
    encoding: Encoding = None,
    gate_flags: GateFlags,
    output: CheckOutput,
) -> None:
    """Test a product's outputs against the invariants. Missing or empty output fails."""
    for file in filter(None, (rows, *output.files())):
        keep_inputs(file, [*cases.glob("*/**/*"), *outputs.glob("*/*"), gate_flags.baseline_file])
    result = mtp_core.check_scenarios(
        cases,
        outputs,
        classes=classes or None,
        encoding=encoding,
        checker=build_checker(checker, model, config, engine=engine, base_url=base_url) or "lexical",
        journal=journal,
        **gate_flags.read(ADVERSARIAL),
    )
    if rows:
        save_output(rows, json_text(result["adversarial_cases"]))
    finish(ADVERSARIAL, result, output)
