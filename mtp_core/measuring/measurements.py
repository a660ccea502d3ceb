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
        reason = result["missing"].get(metric)
        row = measurement(PRODUCT, metric, value, reason=reason, signature=metric + settings, data=_data_of(result))
        if basis := result.get("bases", {}).get(metric):
            row["total"], row["interval"] = basis["total"], basis["interval"]
        yield row


def _data_of(result: Measurement) -> str:
    """Trials hold the product's scores, so only their counts are the reference. Events have none."""
    trials = [
        f"{result['counts'][name]:.0f}" for name in ("genuine_trials", "impostor_trials") if name in result["counts"]
    ]
    return " ".join([result["measure"], *trials, result.get("reference_digest", "")]).strip()


MEASURE = Measures[Measurement](rows=_rows)
