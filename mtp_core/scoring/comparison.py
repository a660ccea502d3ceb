"""`compare`: systems side by side, as the document that `mtp score --format json` prints."""

from collections import Counter
from collections.abc import Mapping, Sequence

from mtp_core.base.errors import UsageError
from mtp_core.base.findings import Finding
from mtp_core.base.version import __version__
from mtp_core.base.wording import quote
from mtp_core.metrics.bootstrap import RESAMPLES, Resampling
from mtp_core.results.conditions import worst_condition
from mtp_core.results.gate_targets import (
    ENOUGH_MEETINGS,
    SystemNames,
    in_order_of_comparison,
)
from mtp_core.results.gating import prepare_gates
from mtp_core.results.kinds import SCORE
from mtp_core.results.metrics import SPEECH, get_metric, metrics_of
from mtp_core.scoring.baseline_settings import like_baseline
from mtp_core.scoring.errors.written_errors import error_changes
from mtp_core.scoring.scores import Score, Scores
from mtp_core.scoring.statistics import pooled_with_statistics, resampling_for, sources_of, tags_with_statistics
from mtp_core.validation.documents import DocumentSource
from mtp_models.dicts.result import FindingRow
from mtp_models.dicts.score_result import Explanation, ScoreResult, ScoresByMetric, SystemScores


def compare(
    systems: Scores | Sequence[Scores],
    *,
    at_most: Mapping[str, float] | None = None,
    at_least: Mapping[str, float] | None = None,
    baseline: DocumentSource | None = None,
    tolerance: float = 0,
    gate_systems: SystemNames = None,
    against: str | None = None,
    shared_meetings: bool = False,
    seed: int = 0,
) -> ScoreResult:
    """The systems' scores with their intervals, each tested against the first, and the gates: a `score_result`.

    Args:
        systems: What `score` or `score_pairs` gave.
        at_most: For some metrics, the highest rate that passes. `wer@babble:5` names a metric in one condition.
        at_least: For some metrics, the lowest rate that passes.
        baseline: An earlier result, or its path. No rate, pooled or of a tag, may be worse than it was by more
            than `tolerance`. Its normaliser, unit, equivalences and longest pause serve, unless `score` was given any.
        tolerance: A difference of rates: 0.005 is half a percentage point.
        gate_systems: The name of the only system that is gated, or several names. By default, all are gated.
        against: The system that the others are compared with. It comes first in the result.
        shared_meetings: If the baseline has other meetings, compare on those that both have.
        seed: The seed of the resampling.

    Raises:
        UsageError: Two results cannot be compared, as their settings or their references differ.
    """
    gating = prepare_gates(
        SCORE,
        metrics=metrics_of(SPEECH),
        at_most=at_most,
        at_least=at_least,
        baseline=baseline,
        tolerance=tolerance,
        gate_systems=gate_systems,
        shared_meetings=shared_meetings,
    )
    systems = [systems] if isinstance(systems, Scores) else list(systems)
    if gating.baseline:
        systems = [like_baseline(system, gating.baseline.value) for system in systems]
    return gating.apply(side_by_side(systems, against=against, seed=seed))


def side_by_side(
    systems: Sequence[Scores], *, against: str | None = None, seed: int = 0, resampling: Resampling | None = None
) -> ScoreResult:
    """The details of a result, which has no measurements and no gates yet. `resampling` is a saved result's."""
    if not systems or (resampling.seed if resampling else seed) < 0:
        raise UsageError("give at least one system, and a seed of 0 or more")
    if twice := [name for name, count in Counter(system.name for system in systems).items() if count > 1]:
        raise UsageError(f"two systems are named {quote(twice[0])}; give each its own `name`")
    if len({system.reference_digest for system in systems}) > 1:
        raise UsageError("these systems were scored on different references")
    by_name = {system.name: system for system in systems}
    systems = [by_name[name] for name in in_order_of_comparison(by_name, against)]
    findings = [_finding(system, notice) for system in systems for notice in system.findings]
    if message := _too_few_recordings(systems[0]):
        findings.append(_finding(systems[0], Finding(rule="few-recordings", message=message)))
    resampling = resampling or resampling_for(systems[0], seed)
    result: ScoreResult = {
        "kind": "mtp.score_result.v1",
        "mtp_version": __version__,
        "passed": True,
        "bootstrap": {"seed": resampling.seed, "resamples": RESAMPLES, "unit": "source"},
        "systems": [_system_scores(system, systems[0], resampling) for system in systems],
        "gates": [],
        "findings": findings,
    }
    if resampling.draws == "indexes":
        result["bootstrap"]["draws"] = "indexes"
    return result


def _finding(system: Scores, notice: Finding) -> FindingRow:
    return {"system": system.name, **notice.to_dict()}


def _system_scores(system: Scores, first: Scores, resampling: Resampling) -> SystemScores:
    scores: SystemScores = {
        "name": system.name,
        "reference_digest": system.reference_digest,
        "reference_digests": system.reference_digests,
        "metrics": pooled_with_statistics(system, first, resampling),
        "left_out": {metric_id: score.reason or "" for metric_id, score in system.left_out.items()},
        "recordings": {recording: _as_dicts(scores) for recording, scores in system.recordings.items()},
        "tags": tags_with_statistics(system, first, resampling),
        "worst_conditions": _worst_conditions(system),
        "inputs": system.inputs,
        "recipe": system.recipe,
        "explanation": _explanation(system, first),
        "cross_check": system.cross_check,
    }
    if system.keywords is not None:
        scores["keywords"] = system.keywords
    return scores


def _explanation(system: Scores, first: Scores) -> Explanation | None:
    """With what the system fixed and broke, if both it and the first have an alignment of the same recordings."""
    if system is first or not system.explanation or system.recordings.keys() != first.recordings.keys():
        return system.explanation
    if system.alignment is None or first.alignment is None:
        return system.explanation
    return {**system.explanation, "against_first": error_changes(first.alignment, system.alignment, first.name)}


def _too_few_recordings(system: Scores) -> str | None:
    recordings, sources = len(system.recordings), len(sources_of(system, system.recordings))
    if recordings == 1 or sources >= ENOUGH_MEETINGS:
        return None
    if sources == 1:
        return f"all {recordings} recordings are copies of one, so there is no interval and no test"
    which = f"{recordings} recordings are"
    if sources < recordings:
        which = f"the {recordings} recordings are copies of {sources}, which are"
    return f"{which} too few: the intervals are too narrow, and no difference can be significant"


def _worst_conditions(system: Scores) -> dict[str, str]:
    worst = {}
    for metric_id in system.metrics:
        rates = {tag: scores[metric_id].rate for tag, scores in system.tags.items()}
        if tag := worst_condition(rates, get_metric(metric_id)):
            worst[metric_id] = tag
    return worst


def _as_dicts(scores: dict[str, Score]) -> ScoresByMetric:
    return {metric_id: score.to_dict() for metric_id, score in scores.items()}
