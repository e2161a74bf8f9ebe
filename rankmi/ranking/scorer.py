"""The one scorer of rows. The ranking, its intervals and the leave-one-out moves all use it."""

from dataclasses import dataclass

import numpy as np

from rankmi.attributes.ties import TIE_DECIMALS
from rankmi.kernels.columns import Array

_MIN_COVERAGE = 0.5


@dataclass(frozen=True)
class Scorer:
    """Its methods take percentiles: an array (attributes, rows) with NaN for gaps."""

    weights: Array
    directions: Array

    def scores(self, percentiles: Array) -> tuple[Array, Array]:
        """Each row's score, and the share of the weight that the row has cells for."""
        total, present = np.zeros((2, percentiles.shape[1]))
        for column, share in self._shares().items():
            standing = self._standing(percentiles, column)
            total += share * np.nan_to_num(standing)
            present += share * ~np.isnan(standing)
        coverage = present.round(TIE_DECIMALS)
        return total / np.where(coverage >= _MIN_COVERAGE, present, np.nan), coverage

    def contributions(self, percentiles: Array) -> Array:
        """What each attribute adds to each row's score, as an array (attributes, rows)."""
        scores, coverage = self.scores(percentiles)
        parts = np.zeros(percentiles.shape)
        for column, share in self._shares().items():
            parts[column] = share * np.nan_to_num(self._standing(percentiles, column))
        return parts / np.where(np.isnan(scores), np.nan, coverage)

    def _shares(self) -> dict[int, float]:
        weights = np.where(self.directions == 0, 0, self.weights)
        return {int(column): weights[column] / weights.sum() for column in np.flatnonzero(weights)}

    def _standing(self, percentiles: Array, column: int) -> Array:
        return percentiles[column] if self.directions[column] > 0 else 1 - percentiles[column]
