"""Student's t distribution."""

import math
from functools import lru_cache

_MOST_TERMS = 10_000


@lru_cache(maxsize=256)
def t_quantile(degrees_of_freedom: float, probability: float) -> float:
    """The value that t stays below with this probability, which is at least a half. The degrees need not be whole."""
    tail = 1 - probability
    low, high = 0.0, 1.0
    while _upper_tail(degrees_of_freedom, high) > tail:
        low, high = high, 2 * high
    while low < (middle := (low + high) / 2) < high:
        if _upper_tail(degrees_of_freedom, middle) > tail:
            low = middle
        else:
            high = middle
    return high


def _upper_tail(degrees: float, t: float) -> float:
    """Half the regularised incomplete beta function at `x`, with the parameters `degrees / 2` and `1 / 2`."""
    half = degrees / 2
    x, rest = degrees / (degrees + t * t), t * t / (degrees + t * t)
    log_beta = math.lgamma(half) + math.lgamma(0.5) - math.lgamma(half + 0.5)
    scale = math.exp(-half * math.log1p(t * t / degrees) - log_beta) * math.sqrt(rest)
    # The fraction converges quickly only below this point. Above it, the function's symmetry serves.
    if x < (half + 1) / (half + 2.5):
        return scale * _beta_fraction(half, 0.5, x) / degrees
    return 0.5 - scale * _beta_fraction(0.5, half, rest)


def _beta_fraction(a: float, b: float, x: float) -> float:
    """The continued fraction of the incomplete beta function (DLMF 8.17.22), by Lentz's method."""
    value, numerator_ratio, denominator_ratio = 1.0, 1.0, 0.0
    for index in range(1, _MOST_TERMS):
        m = index // 2
        if index % 2:
            term = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        else:
            term = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        numerator_ratio = 1 + term / numerator_ratio
        denominator_ratio = 1 / (1 + term * denominator_ratio)
        value *= numerator_ratio * denominator_ratio
        if abs(numerator_ratio * denominator_ratio - 1) < 1e-15:
            break
    return 1 / value
