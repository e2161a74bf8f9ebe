"""Li, Zhang and Li's method: an attribute's score is its mean RMI with the others."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine.pairs import compute_rmi_tile
from rankmi.core.engine.tiles import sum_pair_terms
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.ranked_data import RankedData


def mean_scores(problem: RankedData) -> Array:
    """NaN for an attribute with no defined pair."""
    total, pairs = sum_pair_terms(problem.columns, mean_terms, problem.runner, problem.min_overlap)
    return total / np.where(pairs > 0, pairs, np.nan)


def mean_terms(
    left: RankedColumns, right: RankedColumns, diagonal: bool, min_overlap: int
) -> Array:
    """What each pair adds above the mean's bar, and below it."""
    rmi = compute_rmi_tile(left, right, diagonal, min_overlap, "unsupervised")
    return np.array([np.nan_to_num(rmi), ~np.isnan(rmi)])
