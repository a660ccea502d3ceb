"""The table of metrics, which is the contract `metrics`: each one's name, unit and direction."""

from dataclasses import dataclass
from typing import Literal

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import check_choice
from mtp_core.validation.contracts import load_schema

SPEECH = "SpeechMetrics"
NOTES = "NotesMetrics"
RUN = "RunMetrics"

Unit = Literal["ratio", "ms", "count", "points", "dB", "kbit/s", "%", "MB", "s", "USD", "bytes", "×"]
Direction = Literal["higher", "lower"]


@dataclass(frozen=True)
class Metric:
    id: str
    label: str
    """In plain words, without the unit."""
    unit: Unit
    better: Direction
    short: str | None = None
    """The name that the field uses for it, such as `WER`."""
    same_as: str | None = None
    """For the name that a manifest or a data set uses: the metric that is computed for it."""
    may_exceed_one: bool = False
    """Of a ratio: insertions can take an error rate past 100 %."""
    group: str = ""
    """Its definition in the contract."""

    @property
    def depends_on_machine(self) -> bool:
        return self.group in (RUN, "ResourceMetrics")

    @property
    def higher_is_better(self) -> bool:
        return self.better == "higher"

    @property
    def title(self) -> str:
        """The heading of a column."""
        return self.short or self.label


METRICS = {
    metric_id: Metric(
        metric_id,
        entry["description"],
        entry["x-unit"],
        entry["x-better"],
        entry.get("x-short"),
        entry.get("x-same-as"),
        entry.get("x-may-exceed-one", False),
        group,
    )
    for group, definition in load_schema("metrics", annotated=True)["$defs"].items()
    for metric_id, entry in definition["properties"].items()
}

_PERCENTILES = ("p5", "p50", "p95", "p99")


def get_metric(metric_id: str) -> Metric:
    """The metric, or a percentile of one, such as `p95_ttfa_ms`. An unlisted id is an error: it has no direction."""
    percentile, _, base_id = metric_id.partition("_")
    if percentile in _PERCENTILES and base_id in METRICS:
        base = METRICS[base_id]
        name = base.short or base.label[0].lower() + base.label[1:]
        return Metric(metric_id, f"{percentile.upper()} {name}", base.unit, base.better, group=base.group)
    check_choice("metric", metric_id, METRICS)
    return METRICS[metric_id]


def find_metric(metric_id: str) -> Metric | None:
    """None for an unlisted id, which a result of a later release may hold."""
    try:
        return get_metric(metric_id)
    except UsageError:
        return None


def metrics_of(*groups: str) -> dict[str, Metric]:
    return {metric.id: metric for metric in METRICS.values() if metric.group in groups}


def computed_as(name: str) -> str:
    """The id under which a scorer gives the metric that a manifest or a data set has under this name."""
    if name in METRICS:
        return METRICS[name].same_as or name
    return name
