"""Rechecking a result whose systems each have a recipe: the files and settings from which it can be made again."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from mtp_core.base.errors import MtpError
from mtp_core.base.files import real_path
from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.proof.verify.changes import Recheck
from mtp_core.proof.verify.runs import recheck_run
from mtp_core.proof.verify.verdicts import Limits, limits_of, recheck_verdicts
from mtp_core.results.kinds import RUN
from mtp_core.results.recipes import Located, locate_inputs
from mtp_core.results.saved import Saved

RunAgain = Callable[[Saved, Sequence[JsonObject], Limits], Mapping[str, Any]]
"""Makes a result of the same kind, from each system's recipe with the paths at which its inputs are now."""

_HOLD_PATHS = ("recipe", "inputs")
_VERDICTS = ("gates", "findings", "passed")


def recheck_result(saved: Saved, bundle: Path | None, run_again: RunAgain) -> Recheck:
    systems, recheck = saved.systems, Recheck(bundle=bundle)
    if not systems or not all(system.get("recipe") for system in systems):
        recheck.add("unchecked", "", "the result does not record its input files; make it again, from files")
        return recheck
    inputs = [locate_inputs(system["recipe"], saved.folder, bundle) for system in systems]
    if not _recheck_inputs(recheck, inputs):
        return recheck
    try:
        result = run_again(saved, [located.recipe for located in inputs], limits_of(saved))
    except (MtpError, OSError) as error:
        first_line = str(error).partition("\n")[0]
        recheck.add("unchecked", "", f"the numbers cannot be computed again: {first_line}")
        return recheck
    fresh = saved._replace(value=recheck.without_later_members(result, saved))
    for index, located in enumerate(inputs):
        _recheck_system(recheck, saved, fresh, index, located)
    if saved.kind.systems == "list":
        recheck.require_members(saved.value, fresh.value, (), "result")
    recheck_verdicts(recheck, saved, fresh, [path for located in inputs for path in located.paths()])
    if saved.kind is RUN:
        recheck_run(recheck, saved, fresh)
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
    recheck.compare(system, fresh_system, path, (*_HOLD_PATHS, *_VERDICTS))
    recheck.require_members(system, fresh_system, path, "result")
    recheck.numbers += sum(score["rate"] is not None for score in fresh_system["metrics"].values())

    recorded = {real_path(file) for file in inputs.files.values()}
    for name in fresh_system["recipe"]["files"]:
        if real_path(name) not in recorded:
            recheck.add("file", name, "is not in the result; it is new, or its digest was removed")
