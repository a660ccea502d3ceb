"""`render_html`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mtp_core.base.errors import MtpError, UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.wording import quote
from mtp_core.proof.verify.reports import recheck_report
from mtp_core.proof.verify.signatures import recheck_signature
from mtp_core.results.kinds import REPORT
from mtp_core.results.provenance import why_files_stay_unread
from mtp_core.results.recipes import files_behind
from mtp_core.results.saved import Saved, existing_bundle, read_saved
from mtp_core.validation.documents import DocumentSource
from mtp_core.views.html.pages import render_page
from mtp_core.views.html.view import SHOWN_KINDS, PageOptions
from mtp_models.dicts.verification import Change


class CheckedPage(NamedTuple):
    html: str
    problems: list[list[str]]
    """For each result: what verification found, or why it could not be done."""
    sources: list[Path]
    """The files that it may quote."""


def render_html(
    *results: DocumentSource,
    rename: Mapping[str, str] | None = None,
    bundle: PathLike | None = None,
    recordings: int = 5,
) -> str:
    """One page for a proof report, or for results of `score`, `notes`, `judge` and `qoe`.

    A report is verified first. If it does not hold, or its bundle is not at hand, the page says so.

    Args:
        results: Each one's path, or its parsed JSON. Several also get one table of their systems.
        rename: Other names for systems, so that one system's results share a row of that table.
        bundle: Where a report's manifest or a score result's transcripts are now, if they were moved. Without it, no
            file is read for JSON that was parsed elsewhere.
        recordings: How many of each system's recordings get a timeline and a word diff, the worst rate first.

    Raises:
        InvalidDocument: A result is damaged.
        UsageError: It is another kind of document.
    """
    return checked_page(results, rename=rename, bundle=bundle, recordings=recordings).html


def checked_page(
    results: Sequence[DocumentSource], *, rename: Mapping[str, str] | None, bundle: PathLike | None, recordings: int
) -> CheckedPage:
    if not results:
        raise UsageError("give at least one report or result")
    folder = existing_bundle(bundle)
    shown, options = [], []
    sources: list[Path] = []
    for result in results:
        why_unread = why_files_stay_unread(result, bundle)
        saved, problems = _checked(read_saved(result, SHOWN_KINDS, "shown"), folder, why_unread)
        shown.append(saved)
        if saved.file:
            sources.extend(files_behind(saved.value, saved.file, folder))
        options.append(
            PageOptions(bundle=folder, recordings=max(recordings, 0), problems=problems, why_unread=why_unread)
        )
    return CheckedPage(render_page(shown, options, rename or {}), [list(each.problems) for each in options], sources)


def _checked(saved: Saved, bundle: Path | None, why_unread: str | None) -> tuple[Saved, list[str]]:
    """Only a report's page says "Verified", and then shows no stored sentence. Its present page is not checked."""
    if saved.kind is not REPORT:
        return saved, []
    if why_unread:
        return saved, [f"it could not be checked: {why_unread}"]
    try:
        recheck = recheck_report(saved, bundle)
        recheck_signature(recheck, saved, key=None, with_page=False)
    except MtpError as error:
        return saved, [f"it could not be checked: {error}"]
    except OSError as error:
        return saved, [f"it could not be checked: a file cannot be read: {error.strerror}"]
    return recheck.reworded or saved, list(map(_in_words, recheck.changes))


def _in_words(change: Change) -> str:
    name = change["name"]
    if change["what"] == "finding":
        return f"the manifest has an error at {quote(name)}: {change['message']}"
    if change["what"] != "value" and os.path.isabs(name):
        name = os.path.basename(name)  # A page is passed on, so it names no folder of this machine.
    if not name:
        return change["message"]
    return f"{quote(name)} {change['message']}"
