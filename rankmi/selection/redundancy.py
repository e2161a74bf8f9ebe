"""`--max-correlation`: which attributes are too close to a pick, by Spearman's correlation."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.correlation import spearman_by_row
from rankmi.core.percentiles import compute_centred_percentiles
from rankmi.core.ranked_data import RankedData

_ROUNDING = 1e-12


class Redundancy:
    def __init__(self, problem: RankedData, limit: float) -> None:
        columns = problem.columns
        self._limit = limit
        self._min_overlap = problem.min_overlap
        self._filled = columns.n_valid
        self._is_present = (columns.codes < columns.n_levels[:, None]).astype(np.float32)
        self._centred = compute_centred_percentiles(columns)
        self._lengths = np.linalg.norm(self._centred, axis=1).clip(_ROUNDING)
        self.stand_ins = np.full(columns.n_features, -1)  # the first pick that each is too close to

    def add(self, pick: int) -> None:
        """Let this pick stand in for those that are too close to it."""
        suspects = self._suspects(pick)
        correlations = spearman_by_row(self._with_gaps(suspects), self._with_gaps([pick])[0])
        self.stand_ins[suspects[np.abs(correlations) > self._limit + _ROUNDING]] = pick

    def _suspects(self, pick: int) -> Array:
        """Gaps make a pair's rows rank anew, which takes a sort. Few pairs are near enough."""
        rough = self._centred @ self._centred[pick] / (self._lengths * self._lengths[pick])
        shared = self._is_present @ self._is_present[pick]
        lost = 2 - shared / self._filled.clip(1) - shared / self._filled[pick].clip(1)
        # A column of few levels may have all its spread in the rows that are lost.
        spread = np.minimum(self._lengths, self._lengths[pick]) ** 2 / self._filled.clip(1)
        may_be_close = np.abs(rough) + lost / (4 * spread) >= self._limit
        may_be_close[pick] = False
        return np.flatnonzero(may_be_close & (shared >= self._min_overlap) & (self.stand_ins < 0))

    def _with_gaps(self, columns: Array | list[int]) -> Array:
        return np.where(self._is_present[columns] > 0, self._centred[columns], np.nan)
