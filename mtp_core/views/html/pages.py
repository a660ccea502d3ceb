"""Putting the views of results together as one self-contained page."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import cache
from importlib.resources import files

import jinja2
from markupsafe import Markup

from mtp_core.base.errors import UsageError
from mtp_core.base.version import __version__
from mtp_core.base.wording import check_choice, clock, counted, quote
from mtp_core.results.gates import sentence
from mtp_core.results.kinds import REPORT
from mtp_core.results.paths import without_outer_folders
from mtp_core.results.ranges import ends_of_span, is_wide
from mtp_core.results.saved import Saved
from mtp_core.views import wording
from mtp_core.views.html.markup import markdown, number_columns, page_cell, prose, visible
from mtp_core.views.html.overview import overview
from mtp_core.views.html.view import SAVED_NAME, Context, PageOptions, view_of
from mtp_core.views.tables import p_value_text
from mtp_core.views.winners import SIGNIFICANCE_LEVEL


def render_page(
    results: Sequence[Saved], options: PageOptions | Sequence[PageOptions], rename: Mapping[str, str]
) -> str:
    """`options` holds for every result, or has one item for each."""
    if isinstance(options, PageOptions):
        options = [options] * len(results)
    results = _presentable(results, rename)
    parts = [_part(saved, its_options) for saved, its_options in zip(results, options, strict=True)]
    table = None
    if len(results) > 1:
        table = overview(results)
    if table:
        title = "Systems side by side"
    else:
        title = " and ".join(dict.fromkeys(view_of(saved.kind).title for saved in results))
    script = None
    if any(view_of(saved.kind).uses_script for saved in results):
        script = _script()
    template = _environment().get_template("page.html")
    return template.render(title=title, parts=parts, table=table, script=script, version=__version__)


def _presentable(results: Sequence[Saved], rename: Mapping[str, str]) -> list[Saved]:
    """Under the chosen names, and without the folders of the maker's machine."""
    known = []
    for saved in results:
        known += _system_names(saved)
    for name in rename:
        check_choice("system", name, known or ["(none)"])
    shown = []
    for saved in results:
        if _system_names(saved):
            saved = saved._replace(value=deepcopy(saved.value))
            _rename_systems(saved, rename)
        # A report's page finds the bundle by its path, and does not show it.
        if saved.kind is not REPORT:
            saved = saved._replace(value=without_outer_folders(saved.value))
        shown.append(saved)
    return shown


def _system_names(saved: Saved) -> list[str]:
    """Those that can be renamed: the systems of the table of systems."""
    if saved.systems:
        return [system[saved.kind.name_member] for system in saved.systems]
    if view_of(saved.kind).overview_heading:
        return list(dict.fromkeys(row["system"] for row in saved.measurements))
    return []


def _rename_systems(saved: Saved, rename: Mapping[str, str]) -> None:
    names = [rename.get(name, name) for name in _system_names(saved)]
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise UsageError(f"two systems of one result would both be {quote(twice[0])}")
    for system, name in zip(saved.systems, names, strict=False):
        system[SAVED_NAME] = system[saved.kind.name_member]
        system[saved.kind.name_member] = name
    # A comparison of notes has each gate twice: in its own list, and in that of the system.
    rows = {
        id(row): row
        for part in (saved.value, *saved.systems)
        for member in ("measurements", "gates", "findings", "cases")
        for row in part.get(member, ())
    }
    for row in rows.values():
        if isinstance(row.get("system"), str):
            row["system"] = rename.get(row["system"], row["system"])


@cache
def _script() -> Context:
    """The script is no template, so no user's text can enter it. The page's policy allows it alone, by its hash."""
    source = files("mtp_core.views.html").joinpath("templates", "page.js").read_text(encoding="utf-8")
    return {"source": Markup(source), "sha256": base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}


def _part(saved: Saved, options: PageOptions) -> Context:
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
        loader=jinja2.PackageLoader("mtp_core.views.html"),
        autoescape=True,
        finalize=visible,
        undefined=jinja2.ChainableUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for write in wording.capitalised, wording.number, wording.percent, wording.quantity, wording.amount, wording.signed:
        environment.filters[write.__name__] = write
    for name in wording.title, wording.bare_title, wording.spelled_out, wording.in_sentence, wording.direction:
        environment.filters[name.__name__] = name
    environment.filters.update(clock=clock, counted=counted, markdown=markdown, prose=prose, sentence=sentence)
    environment.filters.update(number_columns=number_columns, page_cell=page_cell, p_value=p_value_text)
    environment.globals["about_all_systems"] = wording.ABOUT_ALL_SYSTEMS
    environment.tests["significant"] = lambda p_value: p_value < SIGNIFICANCE_LEVEL
    environment.tests["wide"] = lambda span: is_wide(ends_of_span(span))
    return environment
