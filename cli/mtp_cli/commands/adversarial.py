"""`mtp adversarial`: `generate`, `check`, `run` and `fuzz`."""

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
    FUZZ,
)
from mtp_core.results.replacing import save_output
from mtp_core.views.formats import Format
from mtp_models.dicts.proof_manifest import AdversarialClass

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Run adversarial scenarios against a product, or fuzz it."
)

Classes = Annotated[
    list[str] | None,
    typer.Option(
        "--class",
        metavar="NAME",
        autocompletion=completer(lambda: get_args(AdversarialClass)),
        help="Only this class. Repeatable. By default, all ten.",
    ),
]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same inputs.")]
Audio = Annotated[bool, typer.Option("--audio", help="Give the three classes that are about sound synthetic audio.")]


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
    seed: Seed = 0,
    classes: Classes = None,
    audio: Audio = False,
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
    inputs = [*cases.glob("*/**/*"), *outputs.glob("*/*"), gate_flags.baseline_file]
    keep_inputs(rows, inputs)
    output.check(ADVERSARIAL, inputs)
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


@app.command()
@measuring_command(ADVERSARIAL)
def run(
    *,
    system: Annotated[
        str,
        typer.Option(
            metavar="COMMAND",
            help="Reads the folder {input} and writes into the folder {output}. {class} is the class.",
        ),
    ],
    seed: Seed = 0,
    classes: Classes = None,
    audio: Audio = False,
    timeout: Annotated[float, typer.Option(metavar="S", help="The time for one scenario.")] = 600,
    keep: Annotated[Path | None, typer.Option(metavar="DIR", help="Receives cases/, outputs/ and logs/.")] = None,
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
    """Generate the scenarios, run a command on each, and check them."""
    keep_inputs(rows, [gate_flags.baseline_file])
    output.check(ADVERSARIAL, [gate_flags.baseline_file])
    result = mtp_core.run_scenarios(
        system,
        seed=seed,
        classes=classes or None,
        audio=audio,
        timeout_s=timeout,
        keep=keep,
        encoding=encoding,
        checker=build_checker(checker, model, config, engine=engine, base_url=base_url) or "lexical",
        journal=journal,
        on_failure=lambda name, last_words: _note_stderr(f"{name} failed", last_words),
        **gate_flags.read(ADVERSARIAL),
    )
    if rows:
        save_output(rows, json_text(result["adversarial_cases"]))
    finish(ADVERSARIAL, result, output)


@app.command()
@measuring_command(FUZZ)
def fuzz(
    *,
    target: Annotated[
        str,
        typer.Argument(
            metavar="TARGET",
            help="zoom_vtt, teams_vtt, srt, rttm, stm, deepgram, assemblyai, whisperx, alignment, meeting_artifact,"
            " vc_network_qoe or proof_manifest.",
        ),
    ],
    system: Annotated[str, typer.Option(metavar="COMMAND", help="Reads the file {input} and prints JSON.")],
    seed: Seed = 0,
    examples: Annotated[
        int, typer.Option(min=1, metavar="N", help="The most valid inputs to try. Half as many bad inputs follow.")
    ] = 300,
    budget: Annotated[float, typer.Option(metavar="S", help="The time for searching and shrinking.")] = 120,
    timeout: Annotated[float, typer.Option(metavar="S", help="A run that takes longer is a hang.")] = 10,
    failures: Annotated[
        Path, typer.Option(metavar="DIR", help="Failing inputs are saved here, and are replayed first.")
    ] = Path("fuzz-failures"),
    valid_only: Annotated[bool, typer.Option("--valid-only", help="Give no bad inputs.")] = False,
    refusal_code: Annotated[
        int | None, typer.Option(metavar="N", help="Only this exit code refuses a bad input. By default, 1 to 125.")
    ] = None,
    gate_flags: GateFlags,
    output: CheckOutput,
) -> None:
    """Find a small input on which a program is wrong.

    For a transcript format, the program prints a list of spans with `speaker`, `start_ms`, `end_ms` and `text`, and for
    rttm and stm `recording`. For `alignment` it gets `words` and `turns`, and prints each word's speaker or null. For a
    contract it prints the document back. It refuses a bad input by exiting with an error.
    """
    from mtp_core.strategies import fuzz_system

    output.check(FUZZ, [*failures.glob("*/*"), gate_flags.baseline_file])
    result = fuzz_system(
        target,
        system,
        seed=seed,
        examples=examples,
        budget_s=budget,
        timeout_s=timeout,
        failures=failures,
        valid_only=valid_only,
        refusal_code=refusal_code,
        on_failure=lambda file, last_words: _note_stderr(f"It fails on {file}", last_words),
        **gate_flags.read(FUZZ),
    )
    finish(FUZZ, result, output)


def _note_stderr(what: str, last_words: str) -> None:
    note(printable(f"{what}; its stderr ends: {last_words}" if last_words else what))
