import numpy as np
import pytest
from scipy import stats

from mtp_core.metrics.intervals import mean_interval, percentile_interval, share_interval


@pytest.mark.parametrize(("hits", "total"), [(0, 1), (8, 60), (60, 60), (5, 100_000)])
def test_a_share_has_wilsons_interval(hits, total):
    expected = stats.binomtest(hits, total).proportion_ci(method="wilson")
    assert share_interval(hits, total) == pytest.approx(list(expected), abs=1e-8)


@pytest.mark.parametrize("size", [5, 12, 500])
def test_a_mean_has_students_interval(size):
    values = np.random.default_rng(0).normal(500, 20, size)
    low, high = stats.t.interval(0.95, size - 1, values.mean(), stats.sem(values))
    assert mean_interval(values) == pytest.approx([low, high], abs=1e-6)


@pytest.mark.parametrize(("size", "percent"), [(12, 50), (100, 50), (150, 95), (1000, 95)])
def test_a_percentile_is_within_its_interval_at_least_nineteen_times_in_twenty(size, percent):
    low, high = percentile_interval(np.arange(1, size + 1), percent)
    below = stats.binom(size, percent / 100)
    assert 0.95 <= below.cdf(high - 1) - below.cdf(low - 1) < 0.999


def test_too_few_values_have_no_interval():
    assert mean_interval(np.arange(4)) is None
    assert percentile_interval(np.arange(50), 95) is None
