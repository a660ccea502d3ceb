"""The page of a result that has none of its own: its measurements, its gates and its findings."""

from mtp_core.results.saved import Saved
from mtp_core.views.general import gate_table, measurement_table
from mtp_core.views.html.view import Context, PageOptions, View


def _prepare(saved: Saved, _: PageOptions) -> Context:
    return {
        "command": saved.kind.command,
        "measurements": measurement_table(saved.measurements),
        "gates": gate_table(saved.gates),
    }


VIEW = View(title="Measurements", template="general.html", prepare=_prepare, overview_heading="Measurements")
