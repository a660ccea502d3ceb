"""`compare`: systems side by side, as the document that `mtp score --format json` prints."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mtp_core.base.errors import UsageError
from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import Notice
from mtp_core.base.version import __version__
from mtp_core.base.wording import quote
from mtp_core.metrics.assignment import Array
from mtp_core.metrics.bootstrap import RESAMPLES, spreads
from mtp_core.scoring.gates import SCORE_RESULT, baseline_gates, limit_gates
from mtp_core.scoring.scores import Score, Scores
from mtp_core.scoring.settings import METRICS
from mtp_core.validation.contracts import kind_of
from mtp_core.validation.validator import valid_value

_ENOUGH_RECORDINGS = 6  # With five, no paired test can reach p = 0.05.


def compare(
    systems: Scores | Sequence[Scores],
    *,
    at_most: Mapping[str, float] | None = None,
    at_least: Mapping[str, float] | None = None,
    baseline: Any = None,
    tolerance: float = 0,
    seed: int = 0,
) -> JsonObject:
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
    systems = [systems] if isinstance(systems, Scores) else list(systems)
    if not systems or seed < 0:
        raise UsageError("give at least one system, and a seed of 0 or more")
    if twice := [name for name, count in Counter(system.name for system in systems).items() if count > 1]:
        raise UsageError(f"two systems are named {quote(twice[0])}; give each its own `name`")
    if len({system.reference_digest for system in systems}) > 1:
        raise UsageError("these systems were scored on different references")
    gates = limit_gates(systems, at_most or {}, at_least or {}, METRICS)
    gates += (
        [] if baseline is None else baseline_gates(systems, valid_value(baseline, SCORE_RESULT)["systems"], tolerance)
    )
    findings = [(system.name, finding) for system in systems for finding in system.findings]
    if 1 < (count := len(systems[0].recordings)) < _ENOUGH_RECORDINGS:
        message = f"{count} recordings are too few: the intervals are too narrow, and no difference can be significant"
        findings.append((systems[0].name, Notice(rule="few-recordings", message=message)))
    return {
        "kind": kind_of(SCORE_RESULT),
        "mtp_version": __version__,
        "passed": all(gate["passed"] for gate in gates) and all(finding.severity != "error" for _, finding in findings),
        "bootstrap": {"seed": seed, "resamples": RESAMPLES},
        "systems": [_system(system, systems[0], seed) for system in systems],
        "gates": gates,
        "findings": [{"system": name, **finding.to_dict()} for name, finding in findings],
    }


def pooled_with_statistics(system: Scores, first: Scores, seed: int) -> JsonObject:
    """Each pooled score with its interval, and its comparison with the first system."""
    metrics = {
        name: score.to_dict() | {"interval": None, "against_first": None} for name, score in system.metrics.items()
    }
    rated = [name for name, score in system.metrics.items() if score.rate is not None]
    series = []
    for name in rated:
        is_paired = system is not first and _is_comparable(system, first, name)
        series.append((_counts(system, name), _counts(first, name) if is_paired else None))
    for name, (_, paired), spread in zip(rated, series, spreads(series, seed), strict=True):
        metrics[name]["interval"] = spread.interval
        if paired is not None:
            metrics[name]["against_first"] = {
                "difference": (system[name].rate or 0) - (first[name].rate or 0),
                "interval": spread.difference_interval,
                "p_value": spread.p_value,
            }
    return metrics


def _system(system: Scores, first: Scores, seed: int) -> JsonObject:
    return {
        "name": system.name,
        "reference_digest": system.reference_digest,
        "metrics": pooled_with_statistics(system, first, seed),
        "left_out": {name: score.reason for name, score in system.left_out.items()},
        "recordings": _tables(system.recordings),
        "tags": _tables(system.tags),
        "inputs": system.inputs,
        "recipe": system.recipe,
        "explanation": system.explanation,
        "cross_check": system.cross_check,
    }


def _is_comparable(system: Scores, first: Scores, name: str) -> bool:
    if name not in first.metrics or first[name].rate is None:
        return False
    if system[name].signature != first[name].signature:
        raise UsageError(f"{quote(system[name].signature)} cannot be compared with {quote(first[name].signature)}")
    return list(system.recordings) == list(first.recordings)


def _counts(system: Scores, name: str) -> Array:
    """By recording, the numerator and the denominator of the rate."""
    counts = np.array([(own[name].errors, own[name].total) for own in system.recordings.values()], float)
    if system[name].higher_is_better:
        counts[:, 0] = counts[:, 1] - counts[:, 0]
    return counts


def _tables(groups: dict[str, dict[str, Score]]) -> JsonObject:
    return {key: {name: score.to_dict() for name, score in scores.items()} for key, scores in groups.items()}
