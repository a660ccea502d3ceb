"""Putting the views of results together as one self-contained page."""

from collections.abc import Mapping, Sequence
from functools import cache

import jinja2

from mtp_core.base.json_values import JsonObject
from mtp_core.base.version import __version__
from mtp_core.html import text
from mtp_core.html.overview import overview
from mtp_core.html.presenting import presentable
from mtp_core.html.view import PageOptions, view_of
from mtp_core.results.saved import Saved


def render_page(
    results: Sequence[Saved], options: PageOptions | Sequence[PageOptions], rename: Mapping[str, str]
) -> str:
    """`options` holds for every result, or has one item for each."""
    if isinstance(options, PageOptions):
        options = [options] * len(results)
    results = presentable(results, rename)
    parts = [_part(saved, its_options) for saved, its_options in zip(results, options, strict=True)]
    table = None
    if len(results) > 1:
        table = overview(results)
    if table:
        title = "Systems side by side"
    else:
        title = " and ".join(dict.fromkeys(part["title"] for part in parts))
    return _environment().get_template("page.html").render(title=title, parts=parts, table=table, version=__version__)


def _part(saved: Saved, options: PageOptions) -> JsonObject:
    view = view_of(saved.kind)
    return {
        "template": view.template,
        "title": view.title,
        "source": saved.file.name if saved.file else None,
        "result": saved.value,
        "view": view.prepare(saved, options),
    }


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
    for write in text.prose, text.capitalised, text.number, text.percent, text.quantity, text.amount, text.clock:
        environment.filters[write.__name__] = write
    for name in text.title, text.spelled_out, text.in_sentence, text.direction:
        environment.filters[name.__name__] = name
    return environment
