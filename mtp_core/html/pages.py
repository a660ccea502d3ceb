"""`render_html`."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.json_values import JsonObject
from mtp_core.base.version import __version__
from mtp_core.html import text
from mtp_core.html.calls import calls_view
from mtp_core.html.judged import judge_view, notes_view
from mtp_core.html.overview import overview
from mtp_core.html.presenting import presentable
from mtp_core.html.proof import proof_view
from mtp_core.results.saved import Saved, existing_bundle, read_saved

_TEMPLATES = {
    "proof_report": "proof",
    "score_result": "score",
    "notes_result": "notes",
    "notes_comparison": "notes",
    "judge_overall": "judge",
    "judge_comparison": "judge",
    "vc_network_qoe": "qoe",
}
_TITLES = {
    "proof": "Proof report",
    "score": "Transcript scores",
    "notes": "Notes, checked against the transcript",
    "judge": "A language model's scores",
    "qoe": "Call quality",
}


def render_html(
    *results: Any, rename: Mapping[str, str] | None = None, bundle: PathLike | None = None, recordings: int = 5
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
    folder = existing_bundle(bundle)
    saved = presentable([read_saved(result, list(_TEMPLATES), "shown") for result in results], rename or {})
    parts = [
        {
            "template": (template := _TEMPLATES[own.contract]),
            "title": _TITLES[template],
            "source": own.file.name if own.file else None,
            "result": own.value,
            "view": _view(template, own, folder, max(recordings, 0)),
        }
        for own in saved
    ]
    table = overview(saved) if saved[1:] else None
    title = "Systems side by side" if table else " and ".join(dict.fromkeys(str(part["title"]) for part in parts))
    return _environment().get_template("page.html").render(title=title, parts=parts, table=table, version=__version__)


def _view(template: str, saved: Saved, bundle: Path | None, recordings: int) -> JsonObject:
    if template == "score":
        from mtp_core.html.speech import speech_view  # This alone needs polars.

        return speech_view(saved, bundle, recordings)
    return {"proof": proof_view, "notes": notes_view, "judge": judge_view, "qoe": calls_view}[template](saved)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mtp_core.html"),
        autoescape=True,
        finalize=text.visible,
        undefined=jinja2.ChainableUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        own.__name__: own for own in (text.prose, text.number, text.percent, text.clock, text.title)
    }
    return environment
