"""Rechecking a saved result of `mtp score` or `mtp notes`."""

from collections.abc import Callable, Sequence
from pathlib import Path

from mtp_core.base.errors import MtpError
from mtp_core.base.files import real_path
from mtp_core.base.json_values import JsonObject, JsonPath, pointer_to
from mtp_core.notes.api import compare_notes
from mtp_core.notes.checkers.choice import checker_at_hand
from mtp_core.proof.verify.changes import Recheck
from mtp_core.results.gates import Limit
from mtp_core.results.recipes import Located, locate_inputs
from mtp_core.results.saved import Saved
from mtp_core.scoring.comparison import compare
from mtp_core.scoring.planning import corpus_of_recipe
from mtp_core.transcripts.reading import read_again

_Redo = Callable[[JsonObject, Sequence[JsonObject], Sequence[JsonObject]], list[JsonObject]]

_OF_PLACE = ("recipe", "inputs", "findings")
_OF_GATES = ("gates", "passed")


def recheck_scores(saved: Saved, bundle: Path | None) -> Recheck:
    return _recheck(saved.value, _score_again, saved.folder, bundle)


def recheck_notes(saved: Saved, bundle: Path | None) -> Recheck:
    return _recheck(saved.value, _check_notes_again, saved.folder, bundle)


def _recheck(result: JsonObject, redo: _Redo, folder: Path | None, bundle: Path | None) -> Recheck:
    systems, recheck = result.get("systems", [result]), Recheck(bundle=bundle)
    if not systems or not all(system.get("recipe") for system in systems):
        recheck.add("unchecked", "", "the result does not record its input files; make it again, from files")
        return recheck
    located = [locate_inputs(system["recipe"], folder, bundle) for system in systems]
    for own in located:
        recheck.files.update(own.files)
        for name, message in own.changed_files():
            recheck.add("file", name, message)
    if any(not path.is_file() for own in located for path in own.files.values()):
        return recheck
    try:
        again = redo(result, systems, [own.recipe for own in located])
    except (MtpError, OSError) as error:
        recheck.add("unchecked", "", f"the numbers cannot be computed again: {str(error).partition(chr(10))[0]}")
        return recheck
    for index, (saved, fresh, own) in enumerate(zip(systems, again, located, strict=True)):
        path = ("systems", index) if "systems" in result else ()
        recheck.compare(saved, fresh, path, *_OF_PLACE, *_OF_GATES)
        recheck.numbers += sum(score["rate"] is not None for score in fresh["metrics"].values())
        _new_files(recheck, own, fresh["recipe"])
        has_gates = "items" in fresh  # Each system's notes have their own; scores share those of the result.
        _recheck_gates(recheck, saved if has_gates else result, path if has_gates else (), fresh)
    if result["passed"] and not all(system.get("passed", True) for system in systems):
        recheck.add("value", "/passed", "is saved as true, but a system did not pass")
    return recheck


def _score_again(result: JsonObject, systems: Sequence[JsonObject], recipes: Sequence[JsonObject]) -> list[JsonObject]:
    jobs = (corpus_of_recipe(system["name"], recipe) for system, recipe in zip(systems, recipes, strict=True))
    again = compare([run.score(job) for run, job in jobs], seed=int(result["bootstrap"]["seed"]))
    return [system | {"passed": again["passed"]} for system in again["systems"]]


def _check_notes_again(_: JsonObject, systems: Sequence[JsonObject], recipes: Sequence[JsonObject]) -> list[JsonObject]:
    first = recipes[0]
    if not first["transcript"]:
        raise MtpError("the result names no transcript")
    notes = {system["name"]: recipe["generated"] for system, recipe in zip(systems, recipes, strict=True)}
    if len(notes) < len(systems):
        raise MtpError("two systems have one name")
    checker = checker_at_hand(systems[0]["checker"], first["threshold"])
    again = compare_notes(notes, read_again(first["transcript"]), reference=first["reference"], checker=checker)
    return list(again["systems"])


def _new_files(recheck: Recheck, located: Located, fresh: JsonObject) -> None:
    known = set(map(real_path, located.files.values()))
    for name in (name for name in fresh["files"] if real_path(name) not in known):
        recheck.add("file", name, "is not in the result; it is new, or its digest was removed")


def _recheck_gates(recheck: Recheck, holder: JsonObject, path: JsonPath, fresh: JsonObject) -> None:
    """A gate's limit is taken as it is saved, since the baseline that set it is no input."""
    prefix = pointer_to(path)
    for index, gate in enumerate(holder["gates"]):
        if (
            gate["passed"]
            and gate["system"] == fresh["name"]
            and not _holds(gate, fresh["metrics"].get(gate["metric"]))
        ):
            recheck.add("value", f"{prefix}/gates/{index}/passed", "is saved as true, but the rate misses the limit")
    if holder["passed"] and not (fresh["passed"] and all(gate["passed"] for gate in holder["gates"])):
        recheck.add("value", f"{prefix}/passed", "is saved as true, but a gate failed or there is an error")


def _holds(gate: JsonObject, score: JsonObject | None) -> bool:
    if not score or score["rate"] is None or score["is_estimate"]:
        return False
    is_ceiling = gate["kind"] == "max" or (gate["kind"] == "baseline" and not score["higher_is_better"])
    return Limit(gate["kind"], gate["limit"], is_ceiling).allows(score["rate"])
