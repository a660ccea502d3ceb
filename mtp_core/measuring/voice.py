"""Errors of voice profiles: false accepts and rejects, the equal error rate and the DET curve."""

import math
from collections.abc import Mapping
from typing import Unpack

import numpy as np
import polars as pl

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.findings import Finding
from mtp_core.measuring.reading import read_table
from mtp_core.measuring.reported_metrics import MetricBlock
from mtp_core.metrics.assignment import Array
from mtp_core.metrics.intervals import basis_of
from mtp_core.results.gating import GateOptions, prepare_gates
from mtp_core.results.kinds import MEASURE
from mtp_models.dicts.measurement import DetPoint, Measurement

_GENUINE = ["genuine", "target", "true", "1"]
_MOST_POINTS = 1_000


def measure_voice(
    trials: PathLike,
    *,
    threshold: float | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    **gates: Unpack[GateOptions],
) -> Measurement:
    """Measure how well voice profiles tell genuine speakers from impostors.

    Args:
        trials: A table with a `label` and a `score` for each trial.
        threshold: The lowest score that is accepted. The false accept and false reject rates need it.
        columns: For a column's usual name, its heading in the file.
        encoding: The encoding of a file that is not Unicode.
        gates: `at_most`, `at_least`, `baseline` and `tolerance`.
    """
    gating = prepare_gates(MEASURE, **gates)
    if threshold is not None and not math.isfinite(threshold):
        raise UsageError(f"the threshold must be a number, not {threshold}")
    table = read_table(trials, "TrialRow", columns, encoding=encoding, is_only_table=True)
    is_genuine = pl.col("label").is_in(_GENUINE)
    genuine = table.frame.filter(is_genuine)["score"].sort().to_numpy()
    impostors = table.frame.filter(~is_genuine)["score"].sort().to_numpy()
    block = MetricBlock(counts={"genuine_trials": len(genuine), "impostor_trials": len(impostors)})
    _set_error_rates(block, genuine, impostors, threshold)

    findings = list(table.findings)
    curve: list[DetPoint] = []
    equal_error_rate = None
    if len(genuine) and len(impostors):
        thresholds = np.append(np.unique(table.frame["score"].to_numpy()), np.inf)
        accept_rates = 1 - np.searchsorted(impostors, thresholds) / len(impostors)
        reject_rates = np.searchsorted(genuine, thresholds) / len(genuine)
        curve = _det_curve(thresholds, accept_rates, reject_rates)
        # Each step raises one rate or lowers the other, so their difference crosses 0 once.
        equal_error_rate = float(np.interp(0, reject_rates - accept_rates, reject_rates))
        if equal_error_rate > 0.5:
            message = "a higher score must mean more alike; negate distances"
            findings.append(Finding(rule="worse-than-chance", message=message))
    block.set("equal_error_rate", equal_error_rate, "it needs both genuine and impostor trials")
    block.bases["equal_error_rate"] = basis_of(table.frame.height, "trial", "it is a point on a curve")
    result = block.to_measurement("voice", findings, threshold)
    result["det_curve"] = curve
    return gating.apply(result)


def _set_error_rates(block: MetricBlock, genuine: Array, impostors: Array, threshold: float | None) -> None:
    if threshold is None:
        block.set_missing("voice_profile_false_accept_rate", "it needs a threshold")
        block.set_missing("voice_profile_false_reject_rate", "it needs a threshold")
        return
    false_accepts = int((impostors >= threshold).sum())
    false_rejects = int((genuine < threshold).sum())
    block.counts |= {"false_accepts": false_accepts, "false_rejects": false_rejects}
    for name, errors, total, unit in (
        ("voice_profile_false_accept_rate", false_accepts, len(impostors), "impostor trial"),
        ("voice_profile_false_reject_rate", false_rejects, len(genuine), "genuine trial"),
    ):
        block.set_share(name, errors, total, unit, f"there is no {unit}")


def _det_curve(thresholds: Array, accept_rates: Array, reject_rates: Array) -> list[DetPoint]:
    """Evenly spaced points of the detection error trade-off curve."""
    indexes = np.unique(np.linspace(0, len(thresholds) - 1, _MOST_POINTS).round().astype(int))
    curve = [
        DetPoint(
            threshold=float(thresholds[index]),
            false_accept_rate=round(float(accept_rates[index]), 9),
            false_reject_rate=round(float(reject_rates[index]), 9),
        )
        for index in indexes
    ]
    # The last threshold is infinite, which JSON cannot hold.
    curve[-1]["threshold"] = None
    return curve
