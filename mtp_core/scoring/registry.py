"""The scorer of each metric that the contract lists under `SpeechMetrics`."""

from mtp_core.results.metrics import SPEECH, metrics_of
from mtp_core.scoring import error_scorers, scorers
from mtp_core.scoring.scorers import Scorer

# A scorer is named after its metric.
_BY_NAME = vars(scorers) | vars(error_scorers)
SCORERS: dict[str, Scorer] = {metric_id: _BY_NAME[metric_id.upper()] for metric_id in metrics_of(SPEECH)}
KEYWORD_METRICS = [metric_id for metric_id, scorer in SCORERS.items() if scorer.added_by == "keywords"]
