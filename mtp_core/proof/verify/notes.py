"""Rechecking a result of `mtp notes`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from mtp_core.base.errors import MtpError
from mtp_core.base.json_values import pointer_to
from mtp_core.notes.api import compare_notes, transcript_again
from mtp_core.notes.checkers.choice import checker_at_hand, is_by_another_version, why_it_may_differ
from mtp_core.notes.note_takers import failure_findings, failures_of
from mtp_core.proof.verify.differences import Recheck
from mtp_core.proof.verify.results import recheck_conclusions, recheck_details
from mtp_core.proof.verify.rows import recheck_findings, recheck_lists
from mtp_core.results.gates import conclude
from mtp_core.results.kinds import NOTES
from mtp_core.results.saved import Saved
from mtp_models.dicts.notes_result import NotesRecipe, NotesResult
from mtp_models.dicts.verification import Change


def recheck_notes(saved: Saved, bundle: Path | None) -> Recheck:
    recheck = Recheck(bundle=bundle)
    if fresh := recheck_details(recheck, saved, _check_again, recorded=("run",)):
        _recheck_systems(recheck, saved, fresh)
    elif recheck.has("value") and not recheck.has("file") and (why := _why_it_differs(saved)):
        # It goes first, since only the first changes are shown.
        message = f"the files are unchanged, so the result was edited, or {why}"
        recheck.changes.insert(0, Change(what="unchecked", name="", message=message))
    return recheck


def _why_it_differs(saved: Saved) -> str | None:
    result = cast(NotesResult, saved.systems[0])
    if is_by_another_version(result):
        return "another version of the checker made it"
    why = why_it_may_differ(result["checker"])
    return why and f"made on another machine: {why}"


def _recheck_systems(recheck: Recheck, saved: Saved, fresh: Saved) -> None:
    """Each system of a comparison is a whole result, and the comparison repeats their rows."""
    is_comparison = saved.kind.systems == "list"
    asked = [gate for system in saved.systems for gate in system["gates"]]
    for index, (system, again) in enumerate(zip(saved.systems, fresh.systems, strict=True)):
        path = ("systems", index) if is_comparison else ()
        findings = again["findings"]
        if run := system.get("run"):
            # Times and the causes of failures are on record only. Which meetings failed, the notes show.
            with_notes = {item["meeting"] for item in again["items"] if item["verdict"] != "omitted"}
            if run["attempts"].keys() != again["meetings"].keys() or with_notes != run["attempts"].keys() - failures_of(
                run
            ):
                recheck.add("value", pointer_to((*path, "run")), "does not list the meetings that have no notes")
            findings = [*findings, *(error.to_dict() for error in failure_findings(run))]
        recheck_conclusions(
            recheck,
            NOTES,
            system,
            findings,
            asked=asked,
            gate_systems=saved.value.get("gate_systems"),
            path=path,
        )
    if is_comparison and not recheck.changes:
        expected = {"systems": saved.systems}
        conclude(saved.kind.measures, expected)
        recheck_lists(recheck, saved.value, expected, ())
        recheck_findings(recheck, saved.findings, saved._replace(value=expected).findings, ("findings",), unseen=())


def _check_again(saved: Saved, recipes: Sequence[NotesRecipe]) -> Mapping[str, Any]:
    """The systems of one result share their transcript, reference and checker."""
    systems, shared = saved.systems, recipes[0]
    notes = {system["name"]: recipe["generated"] for system, recipe in zip(systems, recipes, strict=True)}
    if len(notes) < len(systems):
        raise MtpError("two systems have one name")
    checker = checker_at_hand(systems[0]["checker"], shared["threshold"])
    comparison = compare_notes(
        notes,
        transcript_again(shared),
        reference=shared["reference"],
        headings=shared.get("headings"),
        date=shared.get("date"),
        encoding=shared.get("encoding"),
        review=shared.get("reviews"),
        checker=checker,
    )
    if saved.kind.systems == "one":
        return comparison["systems"][0]
    return comparison
