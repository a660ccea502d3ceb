"""The page of a result that has none of its own: its measurements, its gates and its findings."""

import pkgutil
from dataclasses import replace

from mtp_core.results.saved import Saved
from mtp_core.views.general import gate_table, measurement_table
from mtp_core.views.html.view import Context, PageOptions, View
from mtp_core.views.tables import TableOptions


def _prepare(saved: Saved, _: PageOptions) -> Context:
    return {
        "command": saved.kind.command,
        "tables": [measurement_table(saved.measurements)],
        "gates": gate_table(saved.gates),
    }


def _with_own_tables(saved: Saved, options: PageOptions) -> Context:
    tables = pkgutil.resolve_name(f"mtp_core.views.{saved.kind.tables}")(saved.value, TableOptions())
    return _prepare(saved, options) | {"tables": tables}


VIEW = View(title="Measurements", template="general.html", prepare=_prepare, overview_heading="Measurements")
OWN_TABLES = replace(VIEW, prepare=_with_own_tables)
"""With the tables that its command prints."""
