"""Rates of a whole population from a random sample.

`error_rate` is helped by a machine's guess for every member: the regression estimator of survey sampling (Särndal,
Swensson and Wretman, 1992). A bad guess costs only precision, since the sample decides how much the guess counts.
"""

import hashlib
import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.student import t_quantile

# Where the sample cannot show what a guessed error is worth, it is taken for one error, give or take a half.
_PRIOR_WEIGHT, _PRIOR_RESIDUAL = 6, 3
# A sample that shows no error leaves room for about three.
_UNSEEN_ERRORS = 1.5
# A member is counted apart from its neighbours. On real calls, that adds so many errors to a clip.
_DOUBT_PER_MEMBER = 0.15
_MOST_LEVERAGE = 0.9


def in_drawn_order(ids: Iterable[str], seed: int) -> list[str]:
    """A random order. Each opening run of it is a random sample, and no release or library can change it."""
    return sorted(ids, key=lambda id_: hashlib.sha256(f"{int(seed)}:{id_}".encode(errors="surrogatepass")).digest())


@dataclass(frozen=True)
class Estimate:
    value: float
    paired: Array
    """Each sampled member's part of the standard error. Estimates from one sample share these."""
    unpaired: float
    """The part that the sample cannot show."""
    degrees_of_freedom: int

    @property
    def half_width(self) -> float:
        """Of the 95 % interval."""
        return t_quantile(self.degrees_of_freedom, 0.975) * math.hypot(*self.paired, self.unpaired)

    def __sub__(self, other: "Estimate") -> "Estimate":
        unpaired = math.hypot(self.unpaired, other.unpaired)
        return Estimate(self.value - other.value, self.paired - other.paired, unpaired, self.degrees_of_freedom)


def error_rate(sample: Sequence[int], errors: Array, totals: Array, *, guesses: Array, sizes: Array) -> Estimate | None:
    """All errors over all totals, or None if the sample has nothing to divide by.

    `errors` and `totals` were counted in the members at the positions `sample`. `guesses` and `sizes` stand in for them
    in every member.
    """
    known = np.column_stack([np.ones(len(guesses)), guesses, sizes])
    rows = np.vstack([known[list(sample)], [0, _PRIOR_WEIGHT, 0]])
    fit = np.linalg.pinv(rows)
    weights, smoother = known.sum(axis=0) @ fit, rows @ fit
    errors, totals = np.append(errors, _PRIOR_WEIGHT), np.append(totals, 0)
    total = weights @ totals
    if not totals.any() or total <= 0:
        return None
    rate = weights @ errors / total
    excess = errors - rate * totals
    # Each residual is what it would be had its member been left out of the fit, as in the jackknife.
    residuals = (excess - smoother @ excess) / (1 - smoother.diagonal().clip(max=_MOST_LEVERAGE))
    scale = math.sqrt(1 - len(sample) / len(known)) / total
    unseen = math.hypot(weights[-1] * _PRIOR_RESIDUAL, len(known) / len(sample) * _UNSEEN_ERRORS)
    # No sampled member shows what a guess beyond theirs is worth: a loop's may be all errors, and its rival's none.
    beyond = (guesses - rows[:-1, 1].max()).clip(0).sum() * max(1, abs(fit[1] @ errors)) / 2
    unpaired = math.hypot(scale * unseen, len(known) * _DOUBT_PER_MEMBER / total, beyond / total)
    return Estimate(float(rate), scale * (weights * residuals)[:-1], unpaired, len(sample) - known.shape[1])


@lru_cache
def count_among_the_rest(found: int, sampled: int, rest: int) -> tuple[int, int]:
    """The exact 95 % interval of how many unsampled members have what `found` of the sampled ones have."""

    def most(count: int) -> int:
        def is_too_many(more: int) -> bool:
            return chance_of_at_most(count, sampled, count + more, sampled + rest) < 0.025

        # Only a member that was looked at is beyond doubt, however few the others are.
        return min(rest, max(bisect_left(range(rest + 1), True, key=is_too_many) - 1, rest * count // sampled + 1))

    return rest - most(sampled - found), most(found)


def chance_of_at_most(found: int, sampled: int, marked: int, population: int) -> float:
    """That a random sample holds at most so many of the marked members: the hypergeometric distribution."""

    def log_ways(n: int, k: int) -> float:
        return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)

    others, all_ways = population - marked, log_ways(population, sampled)
    possible = range(max(0, sampled - others), min(found, marked) + 1)
    return sum(math.exp(log_ways(marked, k) + log_ways(others, sampled - k) - all_ways) for k in possible)


def more_to_halve(answered: int, population: int) -> int:
    """How many more answers make an interval half as wide."""
    return math.ceil(4 * answered * population / (population + 3 * answered)) - answered
