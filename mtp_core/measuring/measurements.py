"""The measurements in a result of `measure`."""

from collections.abc import Iterator

from mtp_core.results.measurements import PRODUCT, Measures, measurement
from mtp_models.dicts.measurement import Measurement
from mtp_models.dicts.result import MeasurementRow


def _rows(result: Measurement) -> Iterator[MeasurementRow]:
    settings = "" if result["threshold"] is None else f"|threshold:{result['threshold']:g}"
    if result.get("lenient"):
        settings += "|pairing:lenient"
    for metric, value in result["metrics"].items():
        row = measurement(PRODUCT, metric, value, reason=result["missing"].get(metric), signature=metric + settings)
        if basis := result.get("bases", {}).get(metric):
            row["total"], row["interval"] = basis["total"], basis["interval"]
        yield row


MEASURE = Measures[Measurement](rows=_rows)
