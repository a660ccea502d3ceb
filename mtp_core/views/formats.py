"""A result in any format."""

import pkgutil
from collections.abc import Mapping
from typing import Any, Literal

from mtp_core.base.files import json_text
from mtp_core.base.version import __version__
from mtp_core.results.kinds import REPORT, ResultKind
from mtp_core.views.tables import Table, TableOptions, as_csv, as_markdown, as_text

Format = Literal["table", "text", "json", "csv", "markdown", "junit", "github"]
"""`text` is another name for `table`."""
CI_FORMATS = ("junit", "github")


def render(
    kind: ResultKind,
    result: Mapping[str, Any],
    output_format: Format,
    options: TableOptions,
    *,
    quote: bool = False,
    is_file: bool = False,
) -> str:
    """`quote` lets the formats for CI quote the meeting. A file's tables name their writer, which may replace them."""
    if output_format == "json":
        return json_text(result, sort_keys=kind is REPORT)
    if output_format in CI_FORMATS:
        from mtp_core.views.ci import render_for_ci

        return render_for_ci(kind, result, output_format, quote=quote)
    if output_format == "csv":
        return _csv(kind, result, options)
    tables: list[Table] = _view(kind.tables)(result, options)
    # On a terminal, the gates follow on stderr.
    if (is_file or output_format == "markdown") and result["gates"] and not kind.lists_gates:
        from mtp_core.views.general import gate_table

        tables.append(gate_table(result["gates"]))
    if is_file:
        tables.append(Table(notes=[f"Written by mtp {__version__}"]))
    return as_markdown(tables) if output_format == "markdown" else as_text(tables)


def _csv(kind: ResultKind, result: Mapping[str, Any], options: TableOptions) -> str:
    if options.in_detail and kind.detail_table:
        return as_csv(_view(kind.detail_table)(result))
    from mtp_core.results.frame import measurement_csv

    rows = result["measurements"]
    return measurement_csv(row for row in rows if not options.metrics or row["metric"] in options.metrics)


def _view(name: str) -> Any:
    return pkgutil.resolve_name(f"mtp_core.views.{name}")
