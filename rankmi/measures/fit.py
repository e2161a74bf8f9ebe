"""How well an attribute runs with a set of others, by Spearman's correlation."""

from collections.abc import Iterable

import numpy as np

from rankmi.attributes.encoding import rank_columns
from rankmi.attributes.percentiles import percentiles
from rankmi.attributes.ties import TIE_DECIMALS
from rankmi.kernels.columns import Array, Columns


def spearman(u: Array, v: Array) -> float:
    """Over the rows that have both values; 0 if either is constant there."""
    shared = ~(np.isnan(u) | np.isnan(v))
    ranked = rank_columns([(u[shared], None), (v[shared], None)], int(shared.sum()))
    a, b = percentiles(ranked, 0) - 0.5, percentiles(ranked, 1) - 0.5
    spread = np.sqrt((a * a).sum() * (b * b).sum())
    return float((a * b).sum() / spread) if spread else 0.0


class Blend:
    """The weighted mean of some attributes' turned percentiles, over those that a row has."""

    def __init__(self, columns: Columns, signed_weights: Iterable[tuple[int, float]]) -> None:
        self._columns, self._weights = columns, dict(signed_weights)
        self._total, self._present = np.zeros((2, columns.rows))
        for column in self._weights:
            part, weight = self._part(column, percentiles(columns, column))
            self._total += part
            self._present += weight

    def fit(self, column: int) -> float:
        """The attribute's correlation with the blend, less its own part if it has one."""
        own = percentiles(self._columns, column)
        part, weight = self._part(column, own)
        present = self._present - weight
        rest = (self._total - part) / np.where(present > 1e-9, present, np.nan)
        return spearman(own, rest.round(TIE_DECIMALS - 2))

    def _part(self, column: int, own: Array) -> tuple[Array, Array]:
        weight, has_value = self._weights.get(column, 0.0), ~np.isnan(own)
        return np.where(has_value, weight * (own - 0.5), 0.0), abs(weight) * has_value
