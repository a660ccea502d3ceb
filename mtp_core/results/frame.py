"""A result's measurements as a table: a polars frame, or CSV."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from mtp_core.base.tables import csv_text
from mtp_core.results.kinds import MEASURED_KINDS
from mtp_core.results.saved import read_saved
from mtp_core.validation.documents import DocumentSource
from mtp_models.dicts.result import MeasurementRow

if TYPE_CHECKING:
    import polars as pl

_COLUMNS = {
    **dict.fromkeys(("system", "metric", "scope"), str),
    "value": float,
    "reason": str,
    **dict.fromkeys(("interval_low", "interval_high", "range_low", "range_high", "errors", "total"), float),
    "higher_is_better": bool,
    **dict.fromkeys(("caveat", "signature"), str),
}


def measurement_frame(result: DocumentSource) -> "pl.DataFrame":
    """A row for each system, metric and scope. Each interval and range is two columns, such as `interval_low`.

    Args:
        result: A result of any command that measures: what the library returned, its path, or its output folder.
    """
    import polars as pl

    rows = read_saved(result, MEASURED_KINDS, "made into a frame").measurements
    return pl.DataFrame(list(map(_cells, rows)), schema=_COLUMNS, orient="row")


def measurement_csv(rows: Iterable[MeasurementRow]) -> str:
    return csv_text(list(_COLUMNS), map(_cells, rows))


def _cells(row: MeasurementRow) -> list[object]:
    cells: dict[str, object] = dict(row)
    cells["interval_low"], cells["interval_high"] = row["interval"] or (None, None)
    cells["range_low"], cells["range_high"] = row["range"] or (None, None)
    return [cells[column] for column in _COLUMNS]
