"""The scorers that the table of metrics names."""

from pkgutil import resolve_name

from mtp_core.results.metrics import METRICS
from mtp_core.scoring.scorers import Scorer

SCORERS: dict[str, Scorer] = {
    metric.id: resolve_name(f"mtp_core.scoring.{metric.scorer}") for metric in METRICS.values() if metric.scorer
}
KEYWORD_METRICS = [metric_id for metric_id, scorer in SCORERS.items() if scorer.added_by == "keywords"]
