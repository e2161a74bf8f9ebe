"""Test whether relations are stronger than chance would make them."""

import math

import numpy as np

from rankmi.arrays import Array

SIGNIFICANCE_LEVEL = 0.01
FALSE_DISCOVERY_RATE = 0.05


def spearman_p_value(correlation: float, n_rows: int) -> float:
    """Return the two-sided p-value of a Spearman correlation, by the normal approximation."""
    return math.erfc(abs(correlation) * math.sqrt(max(n_rows - 1, 0) / 2))


def chi_square_p_values(statistics: Array, degrees: Array) -> Array:
    """Return the upper tail of the chi-square distribution at each statistic: (n_tests,).

    For whole degrees of freedom the tail is a finite sum, so SciPy, which is optional, is not
    needed. A statistic of 0, or one with no degree of freedom, gets 1.
    """
    is_tested = (statistics > 0) & (degrees > 0)
    p_values = np.ones(len(statistics))
    for n_degrees in np.unique(degrees[is_tested]).tolist():
        tests = is_tested & (degrees == n_degrees)
        halves = statistics[tests] / 2
        tail = np.zeros(len(halves))
        if n_degrees % 2:
            tail += list(map(math.erfc, np.sqrt(halves).tolist()))
        for power in np.arange(n_degrees % 2 / 2, n_degrees / 2):
            tail += np.exp(power * np.log(halves) - halves - math.lgamma(power + 1))
        p_values[tests] = tail.clip(max=1)
    return p_values


def benjamini_hochberg(p_values: Array, rate: float = FALSE_DISCOVERY_RATE) -> Array:
    """Return a mask (n_tests,) of the p-values that are significant at a false discovery rate."""
    n_tests = len(p_values)
    sorted_p_values = np.sort(p_values)
    thresholds = rate * np.arange(1, n_tests + 1) / n_tests
    cutoff = sorted_p_values[sorted_p_values <= thresholds].max(initial=-1)
    return p_values <= cutoff
