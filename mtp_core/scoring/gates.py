"""Gates on rates. A rate that is missing or estimated passes none."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, TypedDict, cast

from mtp_core.base.errors import UsageError
from mtp_core.base.version import without_version
from mtp_core.base.wording import check_choice, quote
from mtp_core.results import gates
from mtp_core.results.choices import OFFER_SHARED_MEETINGS
from mtp_core.results.conditions import CONDITION_COLUMN, find_tag
from mtp_core.results.gates import Limit
from mtp_core.results.metrics import get_metric
from mtp_core.scoring.scores import Score, Scores
from mtp_core.scoring.shared_meetings import meetings_shared_with, on_meetings, saved_on_meetings
from mtp_models.dicts.score_result import MetricScore, ScoreGate, ScoresByMetric, SharedMeetings

SCORE_RESULT = "score_result"

_IMPLAUSIBLE_RATE = 5
_LACKS_SPEECH = ("missing-hypothesis", "partial-hypothesis")
_UEM_DIGEST = re.compile(r"(?<=uem-)[0-9a-f]+")


class EarlierSystem(TypedDict):
    """What a gate reads of a system in a saved result of `score` or `notes`."""

    name: str
    reference_digest: str
    metrics: dict[str, MetricScore]


class _Target(NamedTuple):
    """The rate that a gate is on."""

    name: str
    metric_id: str
    tag: str | None = None


def check_limits(
    at_most: Mapping[str, float], at_least: Mapping[str, float], known: Collection[str], tags: Collection[str]
) -> None:
    """A limit's name is a metric, or a metric in one condition, such as `wer@babble:5`."""
    for name, rate in (*at_most.items(), *at_least.items()):
        check_choice("metric", name.partition("@")[0], known)
        _target_named(name, sorted(set(tags)))
        _check_rate(f"the limit of {name}", rate)


def limit_gates(
    systems: Sequence[Scores], at_most: Mapping[str, float], at_least: Mapping[str, float], known: Collection[str]
) -> list[ScoreGate]:
    check_limits(at_most, at_least, known, {tag for system in systems for tag in system.tags})
    limits = [(name, gates.at_most(rate)) for name, rate in at_most.items()]
    limits += [(name, gates.at_least(rate)) for name, rate in at_least.items()]
    rows = []
    for system in systems:
        for name, limit in limits:
            rows.append(_gate(system, _target_named(name, system.tags), limit))
    return rows


def baseline_gates(
    systems: Sequence[Scores], baseline: Sequence[EarlierSystem], tolerance: float, *, shared_meetings: bool
) -> tuple[list[ScoreGate], SharedMeetings | None]:
    """The gates; and the meetings that they are on, if those are not all."""
    _check_rate("the tolerance", tolerance)
    earlier_systems = {system["name"]: system for system in baseline}
    rows, shared = [], None
    for system in systems:
        earlier = gates.baseline_of(system.name, earlier_systems)
        if shared_meetings and (shared := meetings_shared_with(system, earlier)):
            system = on_meetings(system, shared["compared"])
            earlier = cast(EarlierSystem, saved_on_meetings(earlier, shared["compared"]))
        metric_ids = _comparable_metrics(system, earlier, is_on_shared_meetings=shared is not None)
        for target, score in _baseline_targets(earlier, metric_ids):
            gate = _baseline_gate(system, target, score, tolerance)
            if shared:
                gate["message"] = f"on the shared meetings, {gate['message']}"
            rows.append(gate)
    return rows, shared


def _baseline_targets(earlier: EarlierSystem, metric_ids: list[str]) -> Iterator[tuple[_Target, MetricScore]]:
    """Each pooled rate of the baseline, and its rate in each condition: a pooled gain can hide a loss."""
    for metric_id in metric_ids:
        yield _Target(metric_id, metric_id), earlier["metrics"][metric_id]
    # A result of `notes` has no tags.
    earlier_tags = cast(dict[str, ScoresByMetric], earlier.get("tags", {}))
    for tag, scores in earlier_tags.items():
        for metric_id in metric_ids:
            if metric_id in scores and scores[metric_id]["rate"] is not None:
                name = f"{metric_id}@{tag.removeprefix(f'{CONDITION_COLUMN}=')}"
                yield _Target(name, metric_id, tag), scores[metric_id]


def _target_named(name: str, tags: Collection[str]) -> _Target:
    metric_id, has_condition, condition = name.partition("@")
    if has_condition:
        return _Target(name, metric_id, find_tag(condition, tags))
    return _Target(name, metric_id)


def _comparable_metrics(system: Scores, earlier: EarlierSystem, *, is_on_shared_meetings: bool) -> list[str]:
    rated = [metric_id for metric_id, score in earlier["metrics"].items() if score["rate"] is not None]
    metric_ids = [metric_id for metric_id in rated if metric_id in system.metrics or metric_id in system.left_out]
    if not metric_ids:
        raise UsageError("the baseline has a rate for none of the metrics of this run")
    if not is_on_shared_meetings and earlier["reference_digest"] != system.reference_digest:
        raise UsageError(
            "the baseline was scored on another reference, or on an earlier version of this one; "
            + OFFER_SHARED_MEETINGS
        )
    for metric_id in metric_ids:
        now, before = system[metric_id].signature, earlier["metrics"][metric_id]["signature"]
        settings = {without_version(now), without_version(before)}
        if is_on_shared_meetings:
            # A UEM grows with the meetings. Each meeting's own regions are in its digest.
            settings = {_UEM_DIGEST.sub("", signature) for signature in settings}
        if len(settings) > 1:
            raise UsageError(f"the baseline has the signature {quote(before)}, and this run {quote(now)}")
    return metric_ids


def _baseline_gate(system: Scores, target: _Target, earlier: MetricScore, tolerance: float) -> ScoreGate:
    limit = gates.no_worse_than(earlier["rate"] or 0, get_metric(target.metric_id), tolerance)
    gate = _gate(system, target, limit)
    if earlier["is_estimate"] or earlier["is_upper_bound"]:
        gate["passed"] = False
        gate["message"] = f"the baseline's {target.name} is not exact, so it passes no gate"
    return gate


def _gate(system: Scores, target: _Target, limit: Limit) -> ScoreGate:
    score = _score_of(system, target)
    if obstacle := _why_no_gate_passes(system, target, score, limit):
        gate = limit.gate(system.name, target.name, passed=False, message=obstacle)
    else:
        source = "the baseline" if limit.kind == "baseline" else "the gate"
        bound = "at most" if limit.is_ceiling else "at least"
        message = f"{target.name} is {score.rate:.6g}; {source} allows {bound} {limit.value:.6g}"
        gate = limit.gate(system.name, target.name, passed=limit.allows(score.rate), message=message)
    if target.tag:
        gate["tag"] = target.tag
    return gate


def _score_of(system: Scores, target: _Target) -> Score:
    scores = system.metrics
    if target.tag:
        if target.tag not in system.tags:
            return Score(signature="", reason=f"no recording has the tag {quote(target.tag)}")
        scores = system.tags[target.tag]
    score = scores.get(target.metric_id) or system.left_out.get(target.metric_id)
    return score or Score(signature="", reason="it was not computed")


def _why_no_gate_passes(system: Scores, target: _Target, score: Score, limit: Limit) -> str | None:
    if score.rate is None:
        return f"{target.name} has no rate: {score.reason}"
    if target.metric_id == "wder" and any(finding.rule in _LACKS_SPEECH for finding in system.findings):
        return "wder cannot see the speech that the hypothesis lacks, so it passes no gate"
    if score.is_estimate:
        return f"{target.name} is only an estimate ({score.rate:.4f}), which passes no gate"
    if score.is_upper_bound and not limit.is_ceiling:
        return f"{target.name} is only an upper bound ({score.rate:.4f}), which proves no minimum"
    return None


def _check_rate(what: str, value: float) -> None:
    if not 0 <= value < _IMPLAUSIBLE_RATE:
        raise UsageError(f"{what} is a fraction, such as 0.15, so {value:g} cannot be meant")
