"""Errors of voice profiles: false accepts and rejects, the equal error rate and the DET curve."""

import math
from collections.abc import Mapping

import numpy as np
import polars as pl

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import Notice
from mtp_core.measuring.block import Block
from mtp_core.measuring.reading import read_table

_GENUINE = ["genuine", "target", "true", "1"]
_MOST_POINTS = 1_000


def measure_voice(
    trials: PathLike, *, threshold: float | None = None, columns: Mapping[str, str] | None = None
) -> JsonObject:
    """A `measurement` of trials. A score at or above `threshold` is accepted; `columns` gives other headings."""
    if threshold is not None and not math.isfinite(threshold):
        raise UsageError(f"the threshold must be a number, not {threshold}")
    table = read_table(trials, "TrialRow", columns, is_only_table=True)
    is_genuine = pl.col("label").is_in(_GENUINE)
    genuine, impostors = (table.frame.filter(own)["score"].sort().to_numpy() for own in (is_genuine, ~is_genuine))
    block, findings = (
        Block(counts={"genuine_trials": len(genuine), "impostor_trials": len(impostors)}),
        list(table.findings),
    )
    for name, scores, kind in ("false_accept", impostors, "impostor"), ("false_reject", genuine, "genuine"):
        if threshold is None:
            block.set(f"voice_profile_{name}_rate", None, "it needs a threshold")
        else:
            block.counts[f"{name}s"] = errors = int(
                (scores >= threshold if kind == "impostor" else scores < threshold).sum()
            )
            block.share(f"voice_profile_{name}_rate", errors, len(scores), f"there is no {kind} trial")
    curve, equal_error = [], None
    if len(genuine) and len(impostors):
        thresholds = np.append(np.unique(table.frame["score"].to_numpy()), np.inf)
        accepts = 1 - np.searchsorted(impostors, thresholds) / len(impostors)
        rejects = np.searchsorted(genuine, thresholds) / len(genuine)
        # Each step raises one rate or lowers the other, so their difference crosses 0 once.
        equal_error = float(np.interp(0, rejects - accepts, rejects))
        curve = [
            {
                "threshold": float(thresholds[index]) if index < len(thresholds) - 1 else None,
                "false_accept_rate": round(float(accepts[index]), 9),
                "false_reject_rate": round(float(rejects[index]), 9),
            }
            for index in np.unique(np.linspace(0, len(thresholds) - 1, _MOST_POINTS).round().astype(int))
        ]
        if equal_error > 0.5:
            findings.append(
                Notice(rule="worse-than-chance", message="a higher score must mean more alike; negate distances")
            )
    block.set("equal_error_rate", equal_error, "it needs both genuine and impostor trials")
    return block.to_measurement("voice", findings, threshold) | {"det_curve": curve}
