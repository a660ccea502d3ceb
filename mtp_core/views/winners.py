"""Which system is better, whether the difference is significant, and in which condition a system is worst."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from mtp_core.results.conditions import CLEAN, CONDITION_COLUMN, condition_tags, value_of
from mtp_core.results.metrics import METRICS, Metric
from mtp_core.views.tables import p_value_text
from mtp_core.views.wording import in_sentence
from mtp_models.dicts.score_result import MetricScore, SystemScores

SIGNIFICANCE_LEVEL = 0.05

RateWriter = Callable[[float], str]
"""A page and a terminal round differently."""

_HEADLINE = ("wer", "der")
_MOST_NAMED = 3


@dataclass(frozen=True)
class Duel:
    """One system against the first, in one metric."""

    metric: Metric
    better: SystemScores
    worse: SystemScores
    outcome: Literal["rough", "equal", "untested", "significant", "not significant"]
    p_value: float | None
    other_wins: dict[str, list[str]] = field(default_factory=dict)
    """By system: the titles of the other metrics in which it is significantly better."""


def duels(systems: list[SystemScores]) -> list[Duel]:
    """Each system against the first, in the leading metric."""
    first, *others = systems
    found = []
    for system in others:
        compared = [name for name in METRICS if name in system["metrics"]]
        by_metric = [duel for name in compared if (duel := _duel(first, system, name))]
        if not by_metric:
            continue
        leading = next((duel for duel in by_metric if duel.metric.id in _HEADLINE), by_metric[0])
        for duel in by_metric:
            if duel is not leading and duel.outcome == "significant":
                leading.other_wins.setdefault(duel.better["name"], []).append(duel.metric.title)
        found.append(leading)
    return found


def _duel(first: SystemScores, system: SystemScores, metric_id: str) -> Duel | None:
    metric, versus = METRICS[metric_id], system["metrics"][metric_id].get("against_first")
    if not versus:
        return None
    better, worse = first, system
    if versus["difference"] and (versus["difference"] > 0) == metric.higher_is_better:
        better, worse = system, first
    p_value = versus["p_value"]
    if _is_rough(first["metrics"][metric_id]) or _is_rough(system["metrics"][metric_id]):
        return Duel(metric, better, worse, "rough", p_value)
    if not versus["difference"]:
        return Duel(metric, better, worse, "equal", p_value)
    if p_value is None:
        return Duel(metric, better, worse, "untested", p_value)
    return Duel(metric, better, worse, "significant" if p_value < SIGNIFICANCE_LEVEL else "not significant", p_value)


def best_of(systems: list[SystemScores], percent: RateWriter) -> list[str]:
    """For three systems or more: a sentence that names the best, and one on how sure that is."""
    for metric_id in *_HEADLINE, *METRICS:
        rates = {
            system["name"]: rate
            for system in systems
            if metric_id in system["metrics"] and (rate := system["metrics"][metric_id]["rate"]) is not None
        }
        if len(rates) > 2:
            return _best_in(
                METRICS[metric_id], [system for system in systems if system["name"] in rates], rates, percent
            )
    return []


def _best_in(metric: Metric, systems: list[SystemScores], rates: dict[str, float], percent: RateWriter) -> list[str]:
    best, second, *_ = sorted(systems, key=lambda system: rates[system["name"]], reverse=metric.higher_is_better)
    rate, name = rates[best["name"]], in_sentence(metric.id)
    if any(_is_rough(system["metrics"][metric.id]) for system in systems):
        return [f"No system is named the best in {name}, since an estimate or a bound decides nothing."]
    if len(tied := [system for system, its_rate in rates.items() if its_rate == rate]) > 1:
        return [f"{_joined(tied)} share the best {name}, {percent(rate)}."]
    runner_up = f"{percent(rates[second['name']])} for {second['name']}"
    lead = f"{best['name']} has the best {name} of the {len(systems)} systems: {percent(rate)}, against {runner_up}."
    return [lead, _strength_of_lead(metric, systems[0], best, second)]


def _strength_of_lead(metric: Metric, first: SystemScores, best: SystemScores, second: SystemScores) -> str:
    """Each system is tested only against the first."""
    duel = None
    if first is best or first is second:
        duel = _duel(first, second if first is best else best, metric.id)
    if len(best["recordings"]) == 1 or (duel and duel.p_value is None):
        return "One recording allows no test of significance."
    if duel is None or duel.p_value is None:
        return f"These two were not tested against each other; `--against {best['name']}` does that."
    return f"That lead is {duel.outcome} ({p_value_text(duel.p_value)})."


def worst_conditions(system: SystemScores, metric_id: str, percent: RateWriter) -> list[str]:
    """A sentence, if the system has the metric in some condition."""
    scores = {tag: system["tags"][tag].get(metric_id) for tag in condition_tags(system["tags"])}
    rates = {tag: score["rate"] for tag, score in scores.items() if score and score["rate"] is not None}
    if not rates:
        return []
    worst = min(rates.values()) if METRICS[metric_id].higher_is_better else max(rates.values())
    tags = [tag for tag, rate in rates.items() if rate == worst]
    figure = percent(worst)
    if any(score and _is_rough(score) for score in map(scores.get, tags)):
        figure = f"~{figure}"
    if len(tags) == len(rates) > 1:
        return [f"{system['name']} has {figure} in every condition."]
    names = [tag.removeprefix(f"{CONDITION_COLUMN}=") for tag in tags]
    sentence = f"{system['name']} is worst in {_joined(names)}, at {figure}"
    if clean := [rate for tag, rate in rates.items() if value_of(tag) == CLEAN and tag not in tags]:
        sentence += f", against {percent(clean[0])} on clean audio"
    return [f"{sentence}."]


def _is_rough(score: MetricScore) -> bool:
    return score["is_estimate"] or score["is_upper_bound"]


def _joined(names: list[str]) -> str:
    if len(names) > _MOST_NAMED + 1:
        names = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} others"]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
