"""Checking the page beside a report or a run's result, which is what most readers see."""

import os
from itertools import zip_longest
from pathlib import Path
from typing import Literal

from mtp_core.base.decoding import with_plain_line_ends
from mtp_core.base.files import read_limited
from mtp_core.base.wording import quote
from mtp_core.html.view import PageOptions
from mtp_core.proof.verify.changes import Recheck
from mtp_core.proof.verify.page_text import earlier_page_fault, texts_of
from mtp_core.results.kinds import RUN
from mtp_core.results.releases import earlier_release_of
from mtp_core.results.saved import Saved

PageStatus = Literal["drawn_again", "figures", "earlier", "skipped", "absent"]


def recheck_page(recheck: Recheck, saved: Saved, bundle: Path | None) -> PageStatus:
    """The page of any other result is drawn later, with options that the result does not record."""
    is_report = saved.kind.contract == "proof_report"
    if not (saved.file and (is_report or saved.kind is RUN) and os.path.isfile(saved.page)):
        return "absent"
    # Drawn from a changed document, the page would differ though it is the one that is right.
    if recheck.changes:
        return "skipped"
    from mtp_core.html.pages import render_page  # Only the page needs Jinja.

    with saved.page.open("rb") as stream:
        stored = with_plain_line_ends((read_limited(stream) or b"").decode("utf-8-sig", "replace"))
    drawn = render_page([saved], PageOptions(bundle=bundle, later_warnings=recheck.later_warnings), rename={})
    if stored == drawn:
        return "drawn_again"
    if release := earlier_release_of(saved.value):
        if not (is_report and release.page_titles):
            return "earlier"
        if fault := earlier_page_fault(stored, saved.value, release):
            recheck.add("file", saved.page.name, fault)
        return "figures"
    recheck.add("file", saved.page.name, f"{_first_difference(stored, drawn)}; `mtp html` draws the true page")
    return "drawn_again"


def _first_difference(stored: str, drawn: str) -> str:
    for shown, true in zip_longest(texts_of(stored), texts_of(drawn), fillvalue=""):
        if shown != true:
            return f"shows {quote(shown)}, but {quote(true)} when it is drawn again"
    return "has the right text, but other markup or media than when it is drawn again"
