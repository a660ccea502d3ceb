"""Putting the views of results together as one self-contained page."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

import jinja2
from markupsafe import Markup

from mtp_core.base.json_values import JsonObject
from mtp_core.base.version import __version__
from mtp_core.base.wording import clock, counted
from mtp_core.html.markup import markdown, prose, visible
from mtp_core.html.overview import overview
from mtp_core.html.presenting import presentable
from mtp_core.html.tables import number_columns, page_cell
from mtp_core.html.verdicts import SIGNIFICANCE_LEVEL
from mtp_core.html.view import PageOptions, view_of
from mtp_core.results.gates import sentence
from mtp_core.results.saved import Saved
from mtp_core.views import wording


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
    script = None
    if any(view_of(saved.kind).uses_script for saved in results):
        script = _script()
    template = _environment().get_template("page.html")
    return template.render(title=title, parts=parts, table=table, script=script, version=__version__)


@cache
def _script() -> JsonObject:
    """The script is no template, so no user's text can enter it. The page's policy allows it alone, by its hash."""
    source = files("mtp_core.html").joinpath("templates", "page.js").read_text(encoding="utf-8")
    return {"source": Markup(source), "sha256": base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}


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
        finalize=visible,
        undefined=jinja2.ChainableUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for write in wording.capitalised, wording.number, wording.percent, wording.quantity, wording.amount, wording.signed:
        environment.filters[write.__name__] = write
    for name in wording.title, wording.spelled_out, wording.in_sentence, wording.direction:
        environment.filters[name.__name__] = name
    environment.filters.update(clock=clock, counted=counted, markdown=markdown, prose=prose, sentence=sentence)
    environment.filters.update(number_columns=number_columns, page_cell=page_cell)
    environment.tests["significant"] = lambda p_value: p_value < SIGNIFICANCE_LEVEL
    return environment
