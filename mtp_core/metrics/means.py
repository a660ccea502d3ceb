"""A system's mean over meetings, beside the first system's."""

import math

import numpy as np

from mtp_core.metrics.resampling import interval, paired_p_value, resampled_rates
from mtp_core.validation.findings import JsonObject


def mean_against(values: list[float], first: list[float] | None, seed: int = 0) -> JsonObject:
    """The `interval` of the mean, and the paired difference `against_first`. One meeting has no spread."""
    counts = np.array([[(value, 1) for value in own] for own in (values, first or values)], float)
    samples = resampled_rates(counts.swapaxes(0, 1), seed).T if len(values) > 1 else None
    difference = {
        "difference": (math.fsum(values) - math.fsum(first or values)) / len(values),
        "interval": None if samples is None else interval(samples[0] - samples[1]),
        "p_value": None if samples is None else paired_p_value(counts[1], counts[0], seed),
    }
    return {
        "interval": None if samples is None else interval(samples[0]),
        "against_first": difference if first else None,
    }
