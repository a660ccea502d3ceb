"""What the base install computes without scipy, against scipy."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.special import stdtrit

from mtp_core.metrics.assignment import best_pairs
from mtp_core.metrics.student import t_quantile


@pytest.mark.parametrize("divisor", [1, 7])
@pytest.mark.parametrize("values", [2, 4, 1000])
def test_tied_pairings_are_those_of_stored_results(values, divisor):
    random = np.random.default_rng(values)
    for _ in range(400):
        gain = random.integers(values, size=random.integers(2, 10, 2)) / divisor
        gain[:2, 0] = values  # Two rows want one column, so a search is needed.
        expected = [pair for pair in zip(*linear_sum_assignment(gain, maximize=True), strict=True) if gain[pair]]
        assert best_pairs(gain) == expected


@pytest.mark.parametrize("degrees", [1, 1.37, 2, 4, 9.5, 30, 500, 20_000])
def test_t_quantiles(degrees):
    for probability in 0.6, 0.95, 0.975, 1 - 0.05 / 7, 1 - 0.05 / 10_000:
        assert t_quantile(degrees, probability) == pytest.approx(stdtrit(degrees, probability), rel=1e-10)
