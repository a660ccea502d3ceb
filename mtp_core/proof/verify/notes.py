"""Rechecking a result of `mtp notes`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mtp_core.base.errors import MtpError
from mtp_core.base.json_values import JsonObject
from mtp_core.notes.api import compare_notes
from mtp_core.notes.checkers.choice import checker_at_hand, why_it_may_differ
from mtp_core.proof.verify.changes import Recheck
from mtp_core.proof.verify.results import recheck_result
from mtp_core.proof.verify.verdicts import Limits
from mtp_core.results.saved import Saved
from mtp_core.transcripts.reading import read_again
from mtp_models.dicts.verification import Change


def recheck_notes(saved: Saved, bundle: Path | None) -> Recheck:
    recheck = recheck_result(saved, bundle, _check_again)
    if recheck.has("value") and not recheck.has("file") and (why := why_it_may_differ(saved.systems[0]["checker"])):
        # It goes first, since only the first changes are shown.
        message = f"the files are unchanged, so the result was edited, or made on another machine: {why}"
        recheck.changes.insert(0, Change(what="unchecked", name="", message=message))
    return recheck


def _check_again(saved: Saved, recipes: Sequence[JsonObject], limits: Limits) -> Mapping[str, Any]:
    """The systems of one result share their transcript, reference and checker."""
    systems, shared = saved.systems, recipes[0]
    if not shared["transcript"]:
        raise MtpError("the result names no transcript")
    notes = {system["name"]: recipe["generated"] for system, recipe in zip(systems, recipes, strict=True)}
    if len(notes) < len(systems):
        raise MtpError("two systems have one name")
    checker = checker_at_hand(systems[0]["checker"], shared["threshold"])
    transcript = read_again(shared["transcript"])
    comparison = compare_notes(
        notes,
        transcript,
        reference=shared["reference"],
        headings=shared.get("headings"),
        date=shared.get("date"),
        checker=checker,
        **limits,
    )
    if saved.kind.systems == "one":
        return dict(comparison["systems"][0])
    return comparison
