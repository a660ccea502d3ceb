"""What a number rests on: its denominator, and its interval or the reason why it has none."""

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.intervals import mean_interval, percentile_interval, share_interval
from mtp_models.dicts.measurement import MetricBasis


def basis_of(total: float, unit: str, note: str, interval: list[float] | None = None) -> MetricBasis:
    return {"total": total, "total_unit": unit, "interval": interval, "interval_note": note}


def share_basis(hits: float, total: float, unit: str) -> MetricBasis:
    return basis_of(total, unit, f"Wilson's, as if each {unit} were independent", share_interval(hits, total))


def f1_basis(hits: float, errors: float, unit: str) -> MetricBasis:
    """F1 is 2J / (1 + J), where J is the share of hits among hits and errors."""
    basis = share_basis(hits, hits + errors, unit)
    basis["interval"] = [round(2 * edge / (1 + edge), 9) for edge in share_interval(hits, hits + errors)]
    return basis


def mean_basis(values: Array, unit: str) -> MetricBasis:
    if interval := mean_interval(values):
        return basis_of(len(values), unit, "Student's", interval)
    return basis_of(len(values), unit, "too few for an interval")


def percentile_basis(in_order: Array, percent: int, unit: str) -> MetricBasis:
    if interval := percentile_interval(in_order, percent):
        return basis_of(len(in_order), unit, "from the ranks", interval)
    return basis_of(len(in_order), unit, "too few for an interval")
