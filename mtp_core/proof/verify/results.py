"""Rechecking a result whose systems each have a recipe: the files and settings from which it can be made again."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from mtp_core.base.errors import DataError, MtpError
from mtp_core.base.files import real_path
from mtp_core.base.json_values import JsonPath, pointer_to
from mtp_core.proof.verify.differences import SHARED_MEMBERS, Recheck
from mtp_core.proof.verify.rows import gates_again, recheck_findings, recheck_lists
from mtp_core.results.gate_targets import shared_meetings_notice
from mtp_core.results.gates import conclude
from mtp_core.results.kinds import ResultKind
from mtp_core.results.recipes import Located, locate_inputs
from mtp_core.results.saved import Saved
from mtp_models.dicts.result import ScoreGate

RunAgain = Callable[[Saved, Sequence[Any]], Mapping[str, Any]]
"""Makes a result of the same kind with no gates, from each system's recipe with the paths where its inputs are now."""

_ABOUT_THE_GATES = ("gate_systems", "shared_meetings")
# A result does not keep its baseline.
_ABOUT_THE_BASELINE = ("missing-system", "emptied-notes", "not-compared")


def recheck_details(
    recheck: Recheck, saved: Saved, run_again: RunAgain, *, recorded: Collection[str] = ()
) -> Saved | None:
    """The result as its files give it, if it is the same. `recorded` has the members that the files cannot give."""
    if not saved.systems or not all(system.get("recipe") for system in saved.systems):
        recheck.add("unchecked", "", "the result does not record its input files; make it again, from files")
        return None
    try:
        inputs = [locate_inputs(system["recipe"], saved.folder, recheck.bundle) for system in saved.systems]
    except DataError as error:
        recheck.add("unchecked", "", str(error))
        return None
    if not _recheck_inputs(recheck, inputs):
        return None
    try:
        fresh = saved._replace(value=dict(run_again(saved, [located.recipe for located in inputs])))
    except (MtpError, OSError) as error:
        first_line = str(error).partition("\n")[0]
        recheck.add("unchecked", "", f"the numbers cannot be computed again: {first_line}")
        return None
    ignored = ("recipe", "systems", *SHARED_MEMBERS, *_ABOUT_THE_GATES, *recorded)
    if saved.kind.systems == "list":
        recheck.compare(saved.value, fresh.value, (), [*ignored, *saved.unknown_members])
    for index, (system, again, located) in enumerate(zip(saved.systems, fresh.systems, inputs, strict=True)):
        if saved.kind.systems == "list":
            recheck.compare(system, again, ("systems", index), ignored)
        else:
            recheck.compare(system, again, (), [*ignored, *saved.unknown_members])
        recheck.numbers += sum(score["rate"] is not None for score in again.get("metrics", {}).values())
        known_files = set(map(real_path, located.files.values()))
        for name in again["recipe"]["files"]:
            if real_path(name) not in known_files:
                recheck.add("file", name, "is not in the result; it is new, or its digest was removed")
    return None if recheck.changes else fresh


def _recheck_inputs(recheck: Recheck, inputs: list[Located[Any]]) -> bool:
    """Compare the digests. Returns whether every file is there, changed or not."""
    files: list[Path] = []
    for located in inputs:
        files += located.files.values()
        recheck.files.update(located.files)
        for name, message in located.changed_files():
            recheck.add("file", name, message)
    return all(file.is_file() for file in files)


def recheck_conclusions(
    recheck: Recheck,
    kind: ResultKind,
    result: Mapping[str, Any],
    findings: Sequence[Any],
    *,
    asked: Sequence[ScoreGate],
    gate_systems: Collection[str] | None,
    path: JsonPath = (),
    unseen: Collection[str] = (),
) -> None:
    """`findings` are those that the files give, and `asked` the stored gates of all systems."""
    measures = kind.measures
    # What was found may keep a value from passing, whether or not the result says so.
    as_found = {**result, "findings": [*result["findings"], *findings]}
    rows, on_shared = list(measures.rows(as_found)), None
    systems = [
        name for name in dict.fromkeys(row["system"] for row in rows) if not gate_systems or name in gate_systems
    ]
    if (shared := result.get("shared_meetings")) and measures.meetings:
        if sorted([*shared["compared"], *shared["new"]]) != sorted(measures.meetings(result)) or not systems:
            recheck.add("value", pointer_to((*path, "shared_meetings")), "does not list the meetings of this result")
            return
        on_shared = list(measures.rows_on_meetings(as_found, shared["compared"]))
        whose = {"system": systems[0]} if kind.systems == "list" else {}
        findings = [*findings, whose | shared_meetings_notice(shared).to_dict()]
    if any(gate["kind"] == "baseline" for gate in asked):
        unseen = [*unseen, *_ABOUT_THE_BASELINE]
    recheck_findings(recheck, result["findings"], findings, (*path, "findings"), unseen)

    expected = {**result, "passed": True}
    conclude(measures, expected, gates_again(recheck, kind, asked, systems, rows, on_shared))
    recheck_lists(recheck, result, expected, path)
