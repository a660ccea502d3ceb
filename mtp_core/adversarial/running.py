"""Generating the scenarios, running a command on each, and checking what it wrote."""

import shutil
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from mtp_core.adversarial.checking import check_scenarios
from mtp_core.adversarial.generating import choose_classes, draw_scenarios
from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.findings import Finding
from mtp_core.base.locking import locked, scratch_folder
from mtp_core.base.wording import printable
from mtp_core.notes.checkers.choice import CheckerChoice, choose_checker
from mtp_core.results.gating import GateOptions, prepare_gates
from mtp_core.results.kinds import ADVERSARIAL
from mtp_core.runner.command import OUTPUT, CommandLine
from mtp_core.runner.isolation import private_log, run_apart
from mtp_core.runner.jobs import STDERR_NAME, Job, SystemFailed, check_timeout, last_words
from mtp_models.dicts.adversarial_result import AdversarialResult
from mtp_models.dicts.result import FindingRow

INPUT, CLASS = "{input}", "{class}"


def run_scenarios(
    system: str,
    *,
    seed: int = 0,
    classes: Iterable[str] | None = None,
    audio: bool = False,
    timeout_s: float | None = 600,
    keep: PathLike | None = None,
    encoding: str | None = None,
    checker: CheckerChoice = "lexical",
    journal: PathLike | None = None,
    on_failure: Callable[[str, str], None] | None = None,
    **gates: Unpack[GateOptions],
) -> AdversarialResult:
    """Generate the scenarios, run a command on each, and check its outputs. A crash or a hang fails its class.

    Args:
        system: The command. `{input}` becomes a copy of a scenario's `input/` folder, `{output}` an empty folder for
            what it hands back, and `{class}` the class's name.
        seed: 0 or more. The same seed gives the same inputs.
        classes: The names of the classes to run. By default, all ten.
        audio: Give the three classes that are about sound synthetic audio.
        timeout_s: The time for one scenario.
        keep: A folder that receives `cases/`, `outputs/` and the private `logs/`. By default nothing is kept.
        encoding: The encoding of outputs that are not Unicode.
        checker: As in `check_scenarios`.
        journal: With a Judge: the folder that keeps what was paid for.
        on_failure: Is called with the class and the last line of the program's stderr, if it crashes or hangs.
        gates: `at_most`, `at_least`, `baseline` and `tolerance`.
    """
    # A mistake in these is found before the product has run.
    check_timeout(timeout_s)
    prepare_gates(ADVERSARIAL, **gates)
    choose_checker(checker, None, journal)
    command = CommandLine.parse(system)
    if not (command.has(INPUT) and command.has(OUTPUT)):
        raise UsageError(f"the command must have `{INPUT}` and `{OUTPUT}`: the folders that it reads and writes")
    chosen = choose_classes(classes)
    with scratch_folder() as scratch, nullcontext() if keep is None else locked(Path(keep)):
        folder = scratch / "kept" if keep is None else Path(keep)
        cases, outputs, logs = folder / "cases", folder / "outputs", folder / "logs"
        for name in (str(scenario_class.id) for scenario_class in chosen):
            for earlier in outputs / name, logs / name:
                if earlier.exists() and not (logs / name / STDERR_NAME).exists():
                    raise UsageError(f"{printable(str(earlier))} is not from an earlier run; keep this one elsewhere")
        drawn = draw_scenarios(cases, seed, chosen, audio=audio)
        failures: list[FindingRow] = []
        for name, scenario in drawn.items():
            try:
                _run_class(command, name, scenario.write_input(scratch / name), scratch / name, timeout_s)
            except SystemFailed as failure:
                finding = Finding(severity="error", rule="system-failed", message=str(failure))
                failures.append({"system": name, **finding.to_dict()})
                if on_failure:
                    on_failure(name, last_words(scratch / name / "logs" / STDERR_NAME))
        # Only now: the product must not find the answers, and the last run stays whole until this one is complete.
        for name, scenario in drawn.items():
            scenario.write(cases / name)
            for part in logs, outputs:
                shutil.rmtree(part / name, ignore_errors=True)
                part.mkdir(exist_ok=True)
                if (scratch / name / part.name).is_dir():
                    shutil.move(scratch / name / part.name, part / name)
        result = check_scenarios(
            cases, outputs, classes=list(drawn), encoding=encoding, checker=checker, journal=journal, **gates
        )
    result["findings"] = [*failures, *result["findings"]]
    return result


def _run_class(command: CommandLine, name: str, inputs: Path, folder: Path, timeout_s: float | None) -> None:
    """The folder receives `logs` and `outputs`. A run that fails hands back nothing, whatever it wrote."""
    command = replace(command, arguments=tuple(argument.replace(CLASS, name) for argument in command.arguments))
    logs = folder / "logs"
    logs.mkdir()
    with private_log(logs) as log:
        job = Job(item_id=name, folder=logs, log=log, timeout_s=timeout_s, stop=None)
        outcome = run_apart(lambda job, copy: command.run(job, INPUT, copy), inputs, job, command.arguments)
    if outcome.output.is_dir():
        outcome.output.rename(folder / "outputs")
