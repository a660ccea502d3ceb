"""Rechecking a result whose systems each have a recipe: the files and settings from which it can be made again."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from mtp_core.base.errors import MtpError
from mtp_core.base.files import real_path
from mtp_core.base.json_values import JsonObject, JsonPath, pointer_to
from mtp_core.proof.verify.changes import Recheck
from mtp_core.results.gates import Limit
from mtp_core.results.metrics import get_metric
from mtp_core.results.recipes import Located, locate_inputs
from mtp_core.results.releases import without_later_members
from mtp_core.results.saved import Saved

RunAgain = Callable[[Saved, Sequence[JsonObject]], Mapping[str, Any]]
"""Makes a result of the same kind, from each system's recipe with the paths at which its inputs are now."""

_HOLD_PATHS = ("recipe", "inputs", "findings")
_CHECKED_AS_GATES = ("gates", "passed")


def recheck_result(saved: Saved, bundle: Path | None, run_again: RunAgain) -> Recheck:
    systems, recheck = saved.systems, Recheck(bundle=bundle)
    if not systems or not all(system.get("recipe") for system in systems):
        recheck.add("unchecked", "", "the result does not record its input files; make it again, from files")
        return recheck
    inputs = [locate_inputs(system["recipe"], saved.folder, bundle) for system in systems]
    if not _recheck_inputs(recheck, inputs):
        return recheck
    try:
        result = run_again(saved, [located.recipe for located in inputs])
    except (MtpError, OSError) as error:
        first_line = str(error).partition("\n")[0]
        recheck.add("unchecked", "", f"the numbers cannot be computed again: {first_line}")
        return recheck
    fresh = saved._replace(value=without_later_members(result, saved.value, saved.kind.contract))
    for index, located in enumerate(inputs):
        _recheck_system(recheck, saved, fresh, index, located)
    if saved.kind.systems == "list":
        recheck.require_members(saved.value, fresh.value, (), "result")
    if saved.value["passed"] and not all(system.get("passed", True) for system in systems):
        recheck.add("value", "/passed", "is saved as true, but a system did not pass")
    return recheck


def _recheck_inputs(recheck: Recheck, inputs: list[Located]) -> bool:
    """Compare the digests. Returns whether every file is there, changed or not."""
    files: list[Path] = []
    for located in inputs:
        files += located.files.values()
        recheck.files.update(located.files)
        for name, message in located.changed_files():
            recheck.add("file", name, message)
    return all(file.is_file() for file in files)


def _recheck_system(recheck: Recheck, saved: Saved, fresh: Saved, index: int, inputs: Located) -> None:
    system, fresh_system = saved.systems[index], fresh.systems[index]
    path: JsonPath = ()
    if saved.kind.systems == "list":
        path = ("systems", index)
    recheck.compare(system, fresh_system, path, (*_HOLD_PATHS, *_CHECKED_AS_GATES))
    recheck.require_members(system, fresh_system, path, "result")
    recheck.numbers += sum(score["rate"] is not None for score in fresh_system["metrics"].values())

    recorded = {real_path(file) for file in inputs.files.values()}
    for name in fresh_system["recipe"]["files"]:
        if real_path(name) not in recorded:
            recheck.add("file", name, "is not in the result; it is new, or its digest was removed")

    # Gates belong either to each system or to the whole result.
    if "gates" in fresh_system:
        _recheck_gates(recheck, system, path, fresh_system, passes_again=fresh_system["passed"])
    else:
        _recheck_gates(recheck, saved.value, (), fresh_system, passes_again=fresh.value["passed"])


def _recheck_gates(
    recheck: Recheck, holder: JsonObject, path: JsonPath, fresh_system: JsonObject, *, passes_again: bool
) -> None:
    """A gate's limit is taken as it is saved, because the baseline that set it is no input."""
    prefix = pointer_to(path)
    for index, gate in enumerate(holder["gates"]):
        if gate["passed"] and gate["system"] == fresh_system["name"] and not _passes(gate, fresh_system):
            recheck.add("value", f"{prefix}/gates/{index}/passed", "is saved as true, but the rate misses the limit")
    if holder["passed"] and not (passes_again and all(gate["passed"] for gate in holder["gates"])):
        recheck.add("value", f"{prefix}/passed", "is saved as true, but a gate failed or there is an error")


def _passes(gate: JsonObject, system: JsonObject) -> bool:
    metric_id = gate["metric"].partition("@")[0]
    scores = system["metrics"]
    if "tag" in gate:
        scores = system.get("tags", {}).get(gate["tag"], {})
    score = scores.get(metric_id)
    if not score or score["is_estimate"]:
        return False
    is_ceiling = gate["kind"] == "max"
    if gate["kind"] == "baseline":
        is_ceiling = not get_metric(metric_id).higher_is_better
    return Limit(gate["kind"], gate["limit"], is_ceiling).allows(score["rate"])
