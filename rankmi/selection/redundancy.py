"""`--max-correlation`: find the features whose Spearman correlation with a pick is too high."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.compact import split_into_blocks
from rankmi.core.compact_matrix import build_matrix, compute_row_lengths
from rankmi.core.correlation import spearman_by_row
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.percentiles import compute_centred_percentiles
from rankmi.core.ranked_data import RankedData

_TOLERANCE = 1e-12


class RedundancyTracker:
    """Tracks which features are correlated with a pick beyond the limit.

    `redundant_with` has the shape (n_features,). It holds the first such pick, or -1 for none.
    """

    def __init__(self, data: RankedData, limit: float) -> None:
        columns = data.columns
        self._limit = limit
        self._min_overlap = data.min_overlap
        self._n_valid = columns.n_valid.clip(1)
        self._is_valid = build_matrix(columns, _mark_valid)
        self._centred = build_matrix(columns, compute_centred_percentiles)
        self._lengths = compute_row_lengths(self._centred).clip(_TOLERANCE)
        self.redundant_with = np.full(columns.n_features, -1)

    def add_pick(self, pick: int) -> None:
        """Mark the features that are too close to this pick."""
        suspects = self._find_suspects(pick)
        reference = self._with_nan([pick])[0]
        for block in split_into_blocks(len(suspects), len(reference)):
            correlations = spearman_by_row(self._with_nan(suspects[block]), reference)
            is_redundant = np.abs(correlations) > self._limit + _TOLERANCE
            self.redundant_with[suspects[block][is_redundant]] = pick

    def _find_suspects(self, pick: int) -> Array:
        """Return the few features that a cheap estimate cannot clear.

        With missing values the exact correlation ranks the shared rows again, which takes a sort.
        """
        estimates = self._centred @ self._centred[pick] / (self._lengths * self._lengths[pick])
        n_shared = self._is_valid @ self._is_valid[pick]
        share_lost = 2 - n_shared / self._n_valid - n_shared / self._n_valid[pick]
        # The margin grows as the variance falls, since a feature with few levels may have all its
        # variance in the rows that the pair loses.
        variances = np.minimum(self._lengths, self._lengths[pick]) ** 2 / self._n_valid
        may_be_close = np.abs(estimates) + share_lost / (4 * variances) >= self._limit
        may_be_close[pick] = False
        is_comparable = n_shared >= self._min_overlap
        return np.flatnonzero(may_be_close & is_comparable & (self.redundant_with < 0))

    def _with_nan(self, features: Array | list[int]) -> Array:
        return np.where(self._is_valid[features] > 0, self._centred[features], np.nan)


def _mark_valid(columns: RankedColumns) -> Array:
    return (columns.codes < columns.n_levels[:, None]).astype(np.float32)
