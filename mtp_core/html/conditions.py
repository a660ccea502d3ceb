"""The part of a score page that shows each condition, and error against severity."""

import re
from collections import defaultdict
from collections.abc import Iterator

from mtp_core.base.json_values import JsonObject
from mtp_core.html.charts import Line, line_chart, top_of_rates
from mtp_core.results.conditions import CLEAN, CONDITION_COLUMN, condition_tags, value_of
from mtp_core.results.metrics import METRICS

_SHOWN_METRICS = ("wer", "der")
_COLOURS = 8
_GRADED = re.compile(r"(?P<kind>[^:+]+):(?P<level>-?\d+(?:\.\d+)?)")
_RATIO = "signal-to-noise ratio, dB"
# For each kind: what its level measures, and whether a higher level is the milder one.
_LEVELS = {
    "noise": (_RATIO, True),
    "music": (_RATIO, True),
    "babble": (_RATIO, True),
    "overlap": (_RATIO, True),
    "opus": ("kbit/s", True),
    "room": ("seconds of reverberation", False),
    "loss": ("% of packets", False),
    "clipping": ("% of samples", False),
}


def condition_sections(systems: list[JsonObject]) -> list[JsonObject]:
    """A section for each headline metric, if the result has conditions."""
    tags = condition_tags(systems[0]["tags"])
    if len(tags) < 2:
        return []
    rated = [
        metric_id for metric_id in METRICS if any(_rate(system, None, metric_id) is not None for system in systems)
    ]
    shown = [metric_id for metric_id in _SHOWN_METRICS if metric_id in rated] or rated[:1]
    return [_section(systems, tags, metric_id) for metric_id in shown]


def _section(systems: list[JsonObject], tags: list[str], metric_id: str) -> JsonObject:
    metric = METRICS[metric_id]
    systems = [system for system in systems if _rate(system, None, metric_id) is not None]

    def order(tag: str) -> tuple[bool, float]:
        rate = _rate(systems[0], tag, metric_id) or 0
        return value_of(tag) != CLEAN, rate if metric.higher_is_better else -rate

    return {
        "metric": metric,
        "systems": systems,
        "rows": [(tag, tag.removeprefix(f"{CONDITION_COLUMN}=")) for tag in sorted(tags, key=order)],
        "charts": list(_severity_charts(systems, tags, metric_id)),
    }


def _severity_charts(systems: list[JsonObject], tags: list[str], metric_id: str) -> Iterator[JsonObject]:
    """One chart for each kind of condition, from clean to the most severe level. All have the same scale."""
    levels: dict[str, dict[str, str]] = defaultdict(dict)
    for tag in tags:
        if graded := _GRADED.fullmatch(value_of(tag)):
            levels[graded["kind"]][tag] = graded["level"]
    clean = {tag: CLEAN for tag in tags if value_of(tag) == CLEAN}
    charted = [*clean, *(tag for by_tag in levels.values() for tag in by_tag)]
    highest = max((_rate(system, tag, metric_id) or 0 for system in systems for tag in charted), default=1)
    top = top_of_rates(highest)
    for kind, by_tag in levels.items():
        unit, higher_is_milder = _LEVELS.get(kind, ("level", False))
        steps = clean | dict(sorted(by_tag.items(), key=lambda step: float(step[1]), reverse=higher_is_milder))
        lines = []
        for index, system in enumerate(systems):
            points = [(float(step), _rate(system, tag, metric_id)) for step, tag in enumerate(steps)]
            lines.append(Line(system["name"], f"voice{index % _COLOURS}", points))
        if len(steps) > 1 and (chart := line_chart(kind, lines, is_clock=False, top=top)):
            yield {"chart": chart, "unit": unit, "steps": list(steps.values())}


def _rate(system: JsonObject, tag: str | None, metric_id: str) -> float | None:
    scores = system["tags"].get(tag, {}) if tag else system["metrics"]
    rate: float | None = scores.get(metric_id, {}).get("rate")
    return rate
