"""`compare`: systems side by side, as the document that `mtp score --format json` prints."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from mtp_core.base.errors import UsageError
from mtp_core.base.notices import Notice
from mtp_core.base.version import __version__
from mtp_core.base.wording import quote
from mtp_core.metrics.assignment import Array
from mtp_core.metrics.bootstrap import RESAMPLES, spreads
from mtp_core.scoring.gates import SCORE_RESULT, baseline_gates, limit_gates
from mtp_core.scoring.registry import SCORERS
from mtp_core.scoring.scores import Score, Scores
from mtp_core.validation.documents import DocumentSource
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.score_result import ScoreFinding, ScoreResult, ScoresByMetric, SystemScores

_ENOUGH_RECORDINGS = 6  # With five, no paired test can reach p = 0.05.


def compare(
    systems: Scores | Sequence[Scores],
    *,
    at_most: Mapping[str, float] | None = None,
    at_least: Mapping[str, float] | None = None,
    baseline: DocumentSource | None = None,
    tolerance: float = 0,
    seed: int = 0,
) -> ScoreResult:
    """The systems' scores with their intervals, each tested against the first, and the gates: a `score_result`.

    Args:
        systems: What `score` or `score_pairs` gave.
        at_most: For some metrics, the highest rate that passes.
        at_least: For some metrics, the lowest rate that passes.
        baseline: An earlier result, or its path. No rate may be worse than it was by more than `tolerance`.
        tolerance: A difference of rates: 0.005 is half a percentage point.
        seed: The seed of the resampling.

    Raises:
        UsageError: Two results cannot be compared, as their settings or their references differ.
    """
    if isinstance(systems, Scores):
        systems = [systems]
    systems = list(systems)
    if not systems or seed < 0:
        raise UsageError("give at least one system, and a seed of 0 or more")
    if twice := [name for name, count in Counter(system.name for system in systems).items() if count > 1]:
        raise UsageError(f"two systems are named {quote(twice[0])}; give each its own `name`")
    if len({system.reference_digest for system in systems}) > 1:
        raise UsageError("these systems were scored on different references")
    gates = limit_gates(systems, at_most or {}, at_least or {}, SCORERS)
    if baseline is not None:
        gates += baseline_gates(systems, valid_value(baseline, SCORE_RESULT)["systems"], tolerance)
    findings = [_finding(system, notice) for system in systems for notice in system.findings]
    count = len(systems[0].recordings)
    if 1 < count < _ENOUGH_RECORDINGS:
        message = f"{count} recordings are too few: the intervals are too narrow, and no difference can be significant"
        findings.append(_finding(systems[0], Notice(rule="few-recordings", message=message)))
    has_errors = any(finding["severity"] == "error" for finding in findings)
    return {
        "kind": "mtp.score_result.v1",
        "mtp_version": __version__,
        "passed": all(gate["passed"] for gate in gates) and not has_errors,
        "bootstrap": {"seed": seed, "resamples": RESAMPLES},
        "systems": [_system_scores(system, systems[0], seed) for system in systems],
        "gates": gates,
        "findings": findings,
    }


def pooled_with_statistics(system: Scores, first: Scores, seed: int) -> ScoresByMetric:
    """Each pooled score with its interval, and its comparison with the first system."""
    scores = _as_dicts(system.metrics)
    for score in scores.values():
        score["interval"] = None
        score["against_first"] = None
    rated = [metric_id for metric_id, score in system.metrics.items() if score.rate is not None]
    series = []
    for metric_id in rated:
        first_counts = None
        if system is not first and _is_comparable(system, first, metric_id):
            first_counts = _counts(first, metric_id)
        series.append((_counts(system, metric_id), first_counts))
    for metric_id, (_, first_counts), spread in zip(rated, series, spreads(series, seed), strict=True):
        scores[metric_id]["interval"] = spread.interval
        if first_counts is not None:
            scores[metric_id]["against_first"] = {
                "difference": (system[metric_id].rate or 0) - (first[metric_id].rate or 0),
                "interval": spread.difference_interval,
                "p_value": spread.p_value,
            }
    return scores


def _finding(system: Scores, notice: Notice) -> ScoreFinding:
    return {
        "system": system.name,
        "severity": notice.severity,
        "rule": notice.rule,
        "path": notice.path,
        "line": notice.line,
        "message": notice.message,
    }


def _system_scores(system: Scores, first: Scores, seed: int) -> SystemScores:
    return {
        "name": system.name,
        "reference_digest": system.reference_digest,
        "metrics": pooled_with_statistics(system, first, seed),
        "left_out": {metric_id: score.reason or "" for metric_id, score in system.left_out.items()},
        "recordings": {recording: _as_dicts(scores) for recording, scores in system.recordings.items()},
        "tags": {tag: _as_dicts(scores) for tag, scores in system.tags.items()},
        "inputs": system.inputs,
        "recipe": system.recipe,
        "explanation": system.explanation,
        "cross_check": system.cross_check,
    }


def _is_comparable(system: Scores, first: Scores, metric_id: str) -> bool:
    if metric_id not in first.metrics or first[metric_id].rate is None:
        return False
    signature, first_signature = system[metric_id].signature, first[metric_id].signature
    if signature != first_signature:
        raise UsageError(f"{quote(signature)} cannot be compared with {quote(first_signature)}")
    return list(system.recordings) == list(first.recordings)


def _counts(system: Scores, metric_id: str) -> Array:
    """By recording, the numerator and the denominator of the rate."""
    scores = [recording[metric_id] for recording in system.recordings.values()]
    counts = np.array([(score.errors, score.total) for score in scores], float)
    if system[metric_id].higher_is_better:
        counts[:, 0] = counts[:, 1] - counts[:, 0]
    return counts


def _as_dicts(scores: dict[str, Score]) -> ScoresByMetric:
    return {metric_id: score.to_dict() for metric_id, score in scores.items()}
