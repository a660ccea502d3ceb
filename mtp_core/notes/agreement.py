"""How well scores agree with people's labels, and people with each other."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.bootstrap import interval, resampled_rows

RESAMPLES = 2_000


class Estimate(NamedTuple):
    value: float | None = None
    interval: list[float] | None = None


def roc_auc(scores: Array, labels: Array) -> float:
    """The chance that a faithful row outscores an unfaithful one; a tie counts half."""
    yes, no = int(labels.sum()), int((~labels).sum())
    if not yes or not no:
        return np.nan
    return float((_ranks(scores)[labels].sum() - yes * (yes + 1) / 2) / (yes * no))


def _ranks(values: Array) -> Array:
    """From 1. Equal values share the mean of their ranks, and one NaN leaves all without a rank."""
    if np.isnan(values).any():
        return np.full(len(values), np.nan)
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Array = (sizes.cumsum() - (sizes - 1) / 2)[group]
    return ranks


def balanced_accuracy(verdicts: Array, labels: Array) -> float:
    if not 0 < labels.sum() < len(labels):
        return np.nan
    return float((verdicts[labels].mean() + 1 - verdicts[~labels].mean()) / 2)


def best_threshold(scores: Array, labels: Array) -> float:
    """The lowest score to call faithful that gives the best balanced accuracy on these rows."""
    if not 0 < labels.sum() < len(labels):
        return np.nan
    candidates = np.unique(scores)
    true_negative_rate = _share_below(scores[~labels], candidates)
    false_negative_rate = _share_below(scores[labels], candidates)
    return float(candidates[np.argmax(true_negative_rate - false_negative_rate)])


def _share_below(scores: Array, thresholds: Array) -> Array:
    return np.searchsorted(np.sort(scores), thresholds) / len(scores)


def held_out_verdicts(scores: Array, labels: Array, groups: Array, most_folds: int = 50) -> Array | None:
    """Each source's rows are judged with the threshold that is best on the other sources."""
    verdicts, folds = np.zeros(len(scores), bool), groups % most_folds
    for fold in np.unique(folds):
        if np.isnan(threshold := best_threshold(scores[folds != fold], labels[folds != fold])):
            return None
        verdicts[folds == fold] = scores[folds == fold] >= threshold
    return verdicts


def spearman(first: Array, second: Array) -> float:
    if len(first) < 2 or np.ptp(first) == 0 or np.ptp(second) == 0:
        return np.nan
    return float(np.corrcoef(_ranks(first), _ranks(second))[0, 1])


def rater_spearman(ratings: Array) -> float:
    """Of each rating with the mean of the others of its row. `ratings` is by row and rater, with NaN for none."""
    counts = (~np.isnan(ratings)).sum(axis=1, keepdims=True)
    is_used = ~np.isnan(ratings) & (counts > 1)
    others = (np.nansum(ratings, axis=1, keepdims=True) - ratings) / np.maximum(counts - 1, 1)
    return spearman(ratings[is_used], others[is_used])


def krippendorff_alpha(ratings: Array) -> float:
    """With squared differences, which for yes and no is the nominal form."""
    counts = (~np.isnan(ratings)).sum(axis=1)
    ratings, counts = ratings[counts > 1], counts[counts > 1]
    if not len(ratings) or not (spread := np.nanvar(ratings, ddof=1)):
        return np.nan
    return float(1 - (counts * np.nanvar(ratings, axis=1, ddof=1)).sum() / counts.sum() / spread)


def with_intervals(statistics: dict[str, Callable[[Array], float]], groups: Array, seed: int) -> dict[str, Estimate]:
    """Each statistic is given row indexes. Rows of one source are not independent, so whole sources are resampled."""
    samples: dict[str, list[float]] = {name: [] for name in statistics}
    for rows in resampled_rows(groups, RESAMPLES, seed):
        for name, statistic in statistics.items():
            samples[name].append(statistic(rows))
    estimates = {}
    for name, statistic in statistics.items():
        value = statistic(np.arange(len(groups)))
        if np.isnan(value):
            estimates[name] = Estimate()
        else:
            estimates[name] = Estimate(value, interval(np.array(samples[name])))
    return estimates
