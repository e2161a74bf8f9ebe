"""Putting computed scores in order, when rounding must not decide between equals."""

import numpy as np

from rankmi.arrays import Array

TIE_DECIMALS = 12
TIE_TOLERANCE = 0.5 * 10.0**-TIE_DECIMALS  # scores this close are equal


def find_tie_groups(scores: Array) -> Array:
    """Number the scores from the best, 0, giving one number to those equal to 12 decimals.

    Neighbours are compared, since rounding would part two scores astride a rounding edge.
    """
    order = np.argsort(-scores)
    groups = np.empty(len(scores), np.int64)
    falling = np.nan_to_num(scores[order], nan=-1e300)
    groups[order] = np.cumsum(np.diff(falling, prepend=falling[:1]) < -TIE_TOLERANCE)
    return groups


def argsort_descending(scores: Array) -> Array:
    """Positions by falling score; equal scores keep their order, and NaN comes last."""
    return np.argsort(find_tie_groups(scores), kind="stable")


def rank_scores(scores: Array) -> Array:
    """From 1, with equal scores sharing the best place, and NaN for NaN."""
    groups = find_tie_groups(scores)
    sizes = np.bincount(groups)
    return np.where(np.isnan(scores), np.nan, (sizes.cumsum() - sizes + 1)[groups])
