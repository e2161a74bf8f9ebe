"""Whether a correlation is beyond chance."""

import math

import numpy as np

from rankmi.arrays import Array

SIGNIFICANCE_LEVEL = 0.01
FALSE_DISCOVERY_RATE = 0.05


def spearman_p_value(correlation: float, rows: int) -> float:
    """The two-sided p-value of a Spearman correlation."""
    return math.erfc(abs(correlation) * math.sqrt(max(rows - 1, 0) / 2))


def benjamini_hochberg(p: Array, rate: float = FALSE_DISCOVERY_RATE) -> Array:
    """Benjamini and Hochberg's rule."""
    rising = np.sort(p)
    below = rising[rising <= rate * np.arange(1, len(p) + 1) / len(p)]
    return p <= below.max(initial=-1)
