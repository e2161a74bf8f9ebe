"""Test whether correlations are stronger than chance would make them."""

import math

import numpy as np

from rankmi.arrays import Array

SIGNIFICANCE_LEVEL = 0.01
FALSE_DISCOVERY_RATE = 0.05


def spearman_p_value(correlation: float, n_rows: int) -> float:
    """Return the two-sided p-value of a Spearman correlation, by the normal approximation."""
    return math.erfc(abs(correlation) * math.sqrt(max(n_rows - 1, 0) / 2))


def benjamini_hochberg(p_values: Array, rate: float = FALSE_DISCOVERY_RATE) -> Array:
    """Return a mask (n_tests,) of the p-values that are significant at a false discovery rate."""
    n_tests = len(p_values)
    sorted_p_values = np.sort(p_values)
    thresholds = rate * np.arange(1, n_tests + 1) / n_tests
    cutoff = sorted_p_values[sorted_p_values <= thresholds].max(initial=-1)
    return p_values <= cutoff
