"""`verify`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from mtp_core.base.files import PathLike
from mtp_core.base.json_values import JsonObject
from mtp_core.base.version import __version__
from mtp_core.proof.report.normalise import REPORT
from mtp_core.proof.verify.changes import Recheck
from mtp_core.proof.verify.reports import recheck_report
from mtp_core.results.saved import existing_bundle, read_saved
from mtp_core.validation.contracts import kind_of


def verify(saved: Any, *, bundle: PathLike | None = None) -> JsonObject:
    """Check a proof report, or a result of `score` or `notes`, against its files: a `verification`.

    Args:
        saved: Its path, its folder, or the parsed JSON.
        bundle: The folder in which the manifest or the inputs are now, if they were moved.

    Raises:
        InvalidDocument: It is damaged. Whatever else differs is a row in `changes`.
        UsageError: It is another kind of document.
    """
    folder = existing_bundle(bundle)
    document = read_saved(saved, (REPORT, "score_result", "notes_result", "notes_comparison"), "verified")
    recheck_it: Callable[[JsonObject, Path | None, Path | None], Recheck] = recheck_report
    if document.contract != REPORT:
        from mtp_core.proof.verify.results import recheck_notes, recheck_scores

        recheck_it = recheck_scores if document.contract == "score_result" else recheck_notes
    recheck = recheck_it(document.value, document.folder, folder)
    passed = not recheck.changes
    return {
        "kind": kind_of("verification"),
        "mtp_version": __version__,
        "passed": passed,
        "verified": passed and document.value.get("verified", False) if document.contract == REPORT else None,
        "contract": document.contract,
        "bundle": recheck.bundle and str(recheck.bundle),
        "is_elsewhere": recheck.is_elsewhere,
        "files": len(recheck.files),
        "numbers": recheck.numbers,
        "changes": [change._asdict() for change in recheck.changes],
    }
