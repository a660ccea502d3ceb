"""Checking the page beside a report or a run's result, which is what most readers see."""

import os
from html.parser import HTMLParser
from itertools import zip_longest
from pathlib import Path

from mtp_core.base.decoding import with_plain_line_ends
from mtp_core.base.files import read_limited
from mtp_core.base.wording import quote
from mtp_core.proof.verify.differences import Recheck
from mtp_core.results.kinds import PLAIN_RUN, REPORT, RUN
from mtp_core.results.migration import is_from_earlier_release
from mtp_core.results.saved import Saved
from mtp_core.views.html.view import PageOptions
from mtp_models.dicts.verification import PageStatus


def recheck_page(recheck: Recheck, saved: Saved, bundle: Path | None) -> PageStatus:
    """The page of any other result is drawn later, with options that the result does not record."""
    if not (saved.file and saved.kind in (REPORT, RUN, PLAIN_RUN) and os.path.isfile(saved.page)):
        return "absent"
    # Drawn from a changed document, the page would differ though it is the one that is right.
    if recheck.changes:
        return "skipped"
    from mtp_core.views.html.pages import render_page  # Only the page needs Jinja.

    with saved.page.open("rb") as stream:
        stored = with_plain_line_ends((read_limited(stream) or b"").decode("utf-8-sig", "replace"))
    drawn = render_page([recheck.reworded or saved], PageOptions(bundle=bundle), rename={})
    if stored == drawn:
        return "drawn_again"
    if is_from_earlier_release(saved.stored):
        return "earlier"
    recheck.add("file", saved.page.name, f"{_first_difference(stored, drawn)}; `mtp html` draws the true page")
    return "drawn_again"


def _first_difference(stored: str, drawn: str) -> str:
    for shown, true in zip_longest(_texts_of(stored), _texts_of(drawn), fillvalue=""):
        if shown != true:
            return f"shows {quote(shown)}, but {quote(true)} when it is drawn again"
    return "has the right text, but other markup or media than when it is drawn again"


class _TextCollector(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []

    def handle_data(self, data: str) -> None:
        if data.strip() and self.cdata_elem is None:
            self.texts.append(" ".join(data.split()))


def _texts_of(page: str) -> list[str]:
    """The text between each two tags."""
    collector = _TextCollector()
    collector.feed(page)
    collector.close()
    return collector.texts
