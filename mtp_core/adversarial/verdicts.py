"""Testing a product's outputs against the invariants."""

import errno
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from mtp_core.adversarial.generating import CASE_NAME, SCENARIO, build, choose_classes
from mtp_core.adversarial.outputs import Output
from mtp_core.adversarial.scenario import ScenarioClass, Truth
from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.json_values import JsonObject
from mtp_core.base.version import __version__
from mtp_core.base.wording import printable
from mtp_core.validation.contracts import kind_of
from mtp_core.validation.validator import valid_value

_MOST_FAULTS = 5


def check_scenarios(cases: PathLike, outputs: PathLike, *, classes: Iterable[str] | None = None) -> JsonObject:
    """An `adversarial_result`: whether the product kept each invariant, of every class or of those named.

    `cases` is what `generate_scenarios` wrote, and `outputs` has the product's folder for each class. Output that
    is missing, empty or unreadable fails.
    """
    if not Path(outputs).is_dir():
        raise FileNotFoundError(errno.ENOENT, "there is no such folder", os.fspath(outputs))
    checks: list[JsonObject] = []
    rows = []
    for own in choose_classes(classes):
        seed, truth = _read_case(Path(cases, own.id, CASE_NAME), own)
        found = list(check_output(own, truth, Output.in_folder(Path(outputs, own.id))))
        checks += found
        rows.append(row_of(own, seed) | {"passed": all(check["passed"] for check in found)})
    return {
        "kind": kind_of("adversarial_result"),
        "mtp_version": __version__,
        "passed": all(row["passed"] for row in rows),
        "checks": checks,
        "adversarial_cases": rows,
    }


def check_output(own: ScenarioClass, truth: Truth, output: Output) -> Iterator[JsonObject]:
    for invariant in own.invariants:
        try:
            faults = list(dict.fromkeys(invariant.faults(truth, output)))
        except DataError as error:
            faults = [" ".join(str(error).split("\n")[:2])]
        more = [f"and {len(faults) - _MOST_FAULTS:,} more"] if len(faults) > _MOST_FAULTS else []
        message = "; ".join(faults[:_MOST_FAULTS] + more) or invariant.statement
        yield {"class": own.id, "invariant": invariant.id, "passed": not faults, "message": message}


def row_of(own: ScenarioClass, seed: int) -> JsonObject:
    return {
        "id": own.id,
        "class": own.id,
        "fuzz_targets": list(own.fuzz_targets),
        "seed": seed,
        "scenario_id": own.scenario_id,
        "expected_invariants": [invariant.id for invariant in own.invariants],
        "evidence": list(own.evidence),
        "metrics": list(own.metrics),
        "failure_policy": "a broken invariant fails the check",
    }


def _read_case(file: Path, own: ScenarioClass) -> tuple[int, Truth]:
    if not file.is_file():
        advice = "give the folder that `mtp adversarial generate` wrote, or choose classes with `--class`"
        raise UsageError(f"{printable(str(file))} does not exist; {advice}")
    case = valid_value(file, SCENARIO)
    seed, truth = int(case["seed"]), Truth.from_dict(case["truth"])
    # An edited truth could make any invariant hold, and the row's seed would not reproduce it.
    if case["class"] != own.id or truth != build(own, seed).truth:
        raise DataError(f"{printable(str(file))}: this is not what seed {seed} gives for `{own.id}`; generate it again")
    return seed, truth
