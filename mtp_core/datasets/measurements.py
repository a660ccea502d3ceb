"""The measurements in a result of `dataset score`."""

from collections.abc import Iterator

from mtp_core.results.measurements import PRODUCT, Measures, measurement
from mtp_core.results.ranges import with_range
from mtp_models.dicts.dataset_score import DatasetScore
from mtp_models.dicts.result import MeasurementRow


def _rows(result: DatasetScore) -> Iterator[MeasurementRow]:
    for metric, score in result["metrics"].items():
        row = measurement(
            result["provider_mode"] or PRODUCT,
            metric,
            score["value"],
            reason=score["reason"],
            total=score["total"],
            higher_is_better=score["higher_is_better"],
            signature="" if score["basis"] is None else f"{metric}|basis:{score['basis']}",
            data=f"{result['source_revision']},{len(result['scenarios'])}",
        )
        yield with_range(row, score.get("range"))


DATASET = Measures[DatasetScore](rows=_rows)
