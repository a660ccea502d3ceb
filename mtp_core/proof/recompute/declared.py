"""Which metrics a manifest wants recomputed, and what the table of metrics says computes each."""

from collections.abc import Iterable

from mtp_core.base.json_values import JsonPath
from mtp_core.proof.recompute.evidence import EvidenceReader
from mtp_core.results.metrics import METRICS, SPEECH, computed_as, metrics_of
from mtp_core.validation.contracts import MANIFEST, get_contract


def headline_metrics(evidence: EvidenceReader) -> list[str]:
    """The measured members of `metrics`: the required ones, and the optional ones that the manifest declares."""
    contract = get_contract(MANIFEST)
    required = contract.vocabulary("DetailedMetric")
    measured = contract.vocabulary("MeasuredMetric")
    return [name for name in measured if name in required or evidence.is_declared("metrics", name)]


def route_metrics(evidence: EvidenceReader, row: JsonPath) -> list[str]:
    """The same for the `metrics` of a parity row."""
    definition = get_contract(MANIFEST).definition("RouteMetrics")
    metrics = [name for name in definition["properties"] if name in METRICS]
    return [name for name in metrics if name in definition["required"] or evidence.is_declared(*row, "metrics", name)]


def speech_metrics(names: Iterable[str]) -> list[str]:
    """Those that `mtp score` computes."""
    return [name for name in names if computed_as(name) in metrics_of(SPEECH)]
