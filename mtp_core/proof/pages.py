"""`render_html`."""

from collections.abc import Mapping

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike
from mtp_core.html.pages import render_page
from mtp_core.html.view import SHOWN_KINDS, PageOptions
from mtp_core.results.saved import existing_bundle, read_saved
from mtp_core.validation.documents import DocumentSource


def render_html(
    *results: DocumentSource,
    rename: Mapping[str, str] | None = None,
    bundle: PathLike | None = None,
    recordings: int = 5,
) -> str:
    """One page for a proof report, or for results of `score`, `notes`, `judge` and `qoe`.

    Args:
        results: Each one's path, or its parsed JSON. Several also get one table of their systems.
        rename: Other names for systems, so that one system's results share a row of that table.
        bundle: Where the transcripts of a score result are now, if they were moved.
        recordings: How many of each system's recordings get a timeline and a word diff, those with most errors first.

    Raises:
        InvalidDocument: A result is damaged.
        UsageError: It is another kind of document.
    """
    if not results:
        raise UsageError("give at least one report or result")
    options = PageOptions(bundle=existing_bundle(bundle), recordings=max(recordings, 0))
    return render_page([read_saved(result, SHOWN_KINDS, "shown") for result in results], options, rename or {})
