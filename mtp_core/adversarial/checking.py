"""Testing a product's outputs against the invariants."""

import errno
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Unpack

from mtp_core.adversarial.generating import CASE_NAME, SCENARIO, build, choose_classes
from mtp_core.adversarial.outputs import Output
from mtp_core.adversarial.scenario import ScenarioClass, Truth
from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.options import option
from mtp_core.base.version import __version__
from mtp_core.base.wording import printable
from mtp_core.notes.checkers.choice import CheckerChoice, choose_checker
from mtp_core.results.gating import GateOptions, prepare_gates
from mtp_core.results.kinds import ADVERSARIAL
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.adversarial_result import AdversarialResult, CheckedCase, InvariantCheck
from mtp_models.dicts.adversarial_scenario import AdversarialScenario

_MOST_FAULTS = 5


def check_scenarios(
    cases: PathLike,
    outputs: PathLike,
    *,
    classes: Iterable[str] | None = None,
    encoding: str | None = None,
    checker: CheckerChoice = "lexical",
    journal: PathLike | None = None,
    **gates: Unpack[GateOptions],
) -> AdversarialResult:
    """Test a product's outputs against each invariant. Output that is missing, empty or unreadable fails.

    Args:
        cases: The folder that `generate_scenarios` wrote.
        outputs: A folder that holds the product's output, in one folder for each class.
        classes: The names of the classes to check. By default, all ten.
        encoding: The encoding of outputs that are not Unicode.
        checker: Tells whether an action item is a task that someone took on, as in `score_notes`. An invariant fails
            if it cannot tell.
        journal: With a Judge: the folder that keeps what was paid for.
        gates: `at_most`, `at_least`, `baseline` and `tolerance`.
    """
    gating = prepare_gates(ADVERSARIAL, **gates)
    if not Path(outputs).is_dir():
        raise FileNotFoundError(errno.ENOENT, "there is no such folder", os.fspath(outputs))
    chosen = choose_checker(checker, None, journal)
    checks: list[InvariantCheck] = []
    rows = []
    for scenario_class in choose_classes(classes):
        case = _read_case(Path(cases, scenario_class.id, CASE_NAME), scenario_class)
        output = Output.in_folder(Path(outputs, scenario_class.id), encoding, chosen)
        class_checks = list(check_output(scenario_class, Truth.from_dict(case["truth"]), output))
        checks += class_checks
        rows.append(_manifest_row(scenario_class, case, passed=all(check["passed"] for check in class_checks)))
    result: AdversarialResult = {
        "kind": "mtp.adversarial_result.v1",
        "mtp_version": __version__,
        "checker": chosen.name,
        "passed": all(row["passed"] for row in rows),
        "checks": checks,
        "adversarial_cases": rows,
    }
    return gating.apply(result)


def check_output(scenario_class: ScenarioClass, truth: Truth, output: Output) -> Iterator[InvariantCheck]:
    for invariant in scenario_class.invariants:
        try:
            faults = list(dict.fromkeys(invariant.faults(truth, output)))
        except DataError as error:
            # The heading and the first finding of an unreadable output.
            faults = [" ".join(str(error).split("\n")[:2])]
        shown = faults[:_MOST_FAULTS]
        if len(faults) > _MOST_FAULTS:
            shown.append(f"and {len(faults) - _MOST_FAULTS:,} more")
        message = "; ".join(shown) or invariant.statement
        yield {"class": scenario_class.id, "invariant": invariant.id, "passed": not faults, "message": message}


def _manifest_row(scenario_class: ScenarioClass, case: AdversarialScenario, *, passed: bool) -> CheckedCase:
    row: CheckedCase = {
        "id": scenario_class.id,
        "class": scenario_class.id,
        "fuzz_targets": list(scenario_class.fuzz_targets),
        "seed": int(case["seed"]),
        "scenario_id": scenario_class.scenario_id,
        "expected_invariants": [invariant.id for invariant in scenario_class.invariants],
        "evidence": list(scenario_class.evidence),
        "metrics": list(scenario_class.metrics),
        "failure_policy": "a broken invariant fails the check",
        "passed": passed,
    }
    if case.get("synthetic_speech"):
        row["synthetic_speech"] = True
    return row


def _read_case(file: Path, scenario_class: ScenarioClass) -> AdversarialScenario:
    if not file.is_file():
        classes = option("classes", flag="--class")
        advice = f"give the folder that `mtp adversarial generate` wrote, or choose classes with {classes}"
        raise UsageError(f"{printable(str(file))} does not exist; {advice}")
    case: AdversarialScenario = valid_value(file, SCENARIO)
    seed, truth = int(case["seed"]), Truth.from_dict(case["truth"])
    # An edited truth could make any invariant hold, and the row's seed would not reproduce it.
    if case["class"] != scenario_class.id or truth != build(scenario_class, seed).truth:
        problem = f"this is not what seed {seed} gives for `{scenario_class.id}`"
        raise DataError(f"{printable(str(file))}: {problem}; generate it again")
    return case
