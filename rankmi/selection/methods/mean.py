"""Li, Zhang and Li's method: an attribute's score is its mean RMI with the others."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine.pairs import rmi_tile
from rankmi.core.engine.tiles import sums_over_others
from rankmi.core.kernels.columns import Columns
from rankmi.core.ranked_data import Problem


def mean_scores(problem: Problem) -> Array:
    """NaN for an attribute with no defined pair."""
    total, pairs = sums_over_others(
        problem.columns, mean_terms, problem.runner, problem.min_overlap
    )
    return total / np.where(pairs > 0, pairs, np.nan)


def mean_terms(left: Columns, right: Columns, diagonal: bool, min_overlap: int) -> Array:
    """What each pair adds above the mean's bar, and below it."""
    rmi = rmi_tile(left, right, diagonal, min_overlap, "unsupervised")
    return np.array([np.nan_to_num(rmi), ~np.isnan(rmi)])
