"""Notes that have gone empty since a baseline. They invent nothing, so their rates alone can look better."""

from collections.abc import Mapping
from typing import Any

from mtp_core.base.notices import Finding
from mtp_core.base.wording import quote


def emptied_notes_errors(result: Mapping[str, Any], earlier: Mapping[str, Any]) -> list[Finding]:
    """Both are one system's result of `notes`."""
    emptied = _meetings_with_rows(earlier) - _meetings_with_rows(result)
    errors = []
    for meeting in result["meetings"]:
        if meeting in emptied:
            message = f"the notes of {quote(meeting)} are empty or missing, and the baseline's had rows"
            errors.append(Finding(severity="error", rule="emptied-notes", message=message))
    return errors


def _meetings_with_rows(result: Mapping[str, Any]) -> set[str]:
    """An omitted row is the reference's."""
    return {item["meeting"] for item in result["items"] if item["verdict"] != "omitted"}
