"""Sort and rank computed scores, treating those that differ only by rounding error as tied."""

import numpy as np

from rankmi.arrays import Array

TIE_DECIMALS = 12
TIE_TOLERANCE = 0.5 * 10.0**-TIE_DECIMALS  # Scores that differ by no more than this are tied.
# This replaces NaN scores. It is finite because subtracting -inf from -inf gives NaN, not 0.
_BELOW_ANY_SCORE = -1e300


def find_tie_groups(scores: Array) -> Array:
    """Return a group number for each score: 0 for the highest, and the same for tied scores.

    Neighbours in sorted order are compared. Rounding each score instead would separate two almost
    equal scores that lie on either side of a rounding boundary. All NaNs form the last group.
    """
    order = np.argsort(-scores)
    descending = np.nan_to_num(scores[order], nan=_BELOW_ANY_SCORE)
    starts_group = np.diff(descending, prepend=descending[:1]) < -TIE_TOLERANCE
    groups = np.empty(len(scores), np.int64)
    groups[order] = np.cumsum(starts_group)
    return groups


def argsort_descending(scores: Array) -> Array:
    """Return the indices from the highest score down. Ties keep their order, and NaN comes last."""
    return np.argsort(find_tie_groups(scores), kind="stable")


def rank_scores(scores: Array) -> Array:
    """Return each score's rank as a float, with 1 for the highest and NaN for NaN.

    Tied scores share the best of their ranks, as in 1, 2, 2, 4.
    """
    groups = find_tie_groups(scores)
    group_sizes = np.bincount(groups)
    group_ranks = group_sizes.cumsum() - group_sizes + 1
    return np.where(np.isnan(scores), np.nan, group_ranks[groups])
