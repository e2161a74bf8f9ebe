"""How well an attribute runs with a set of others, by Spearman's correlation."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from rankmi.attributes.percentiles import percentiles
from rankmi.attributes.ties import TIE_DECIMALS
from rankmi.kernels.columns import Array, Columns

_MOST_RANKED_ANEW, _MOST_SAMPLED = 2_000_000, 5_000


def _centred_ranks(values: Array) -> Array:
    order = np.argsort(values)
    rising, ranks = values[order], np.empty(len(values))
    bounds = np.flatnonzero(np.concatenate([[True], rising[1:] != rising[:-1], [True]]))
    ranks[order] = np.repeat(bounds[:-1] + bounds[1:] - len(values), bounds[1:] - bounds[:-1])
    return ranks


def spearman(u: Array, v: Array) -> float:
    """Over the rows that have both values; 0 if either is constant there."""
    shared = ~(np.isnan(u) | np.isnan(v))
    if not shared.any():
        return 0.0
    a, b = _centred_ranks(u[shared]), _centred_ranks(v[shared])
    spread = np.sqrt((a * a).sum() * (b * b).sum())
    return float((a * b).sum() / spread) if spread else 0.0


def sample_of(rows: int) -> Array | None:
    """Some rows of a long table, enough to give a correlation to 0.015."""
    if rows <= _MOST_SAMPLED:
        return None
    return np.sort(np.random.default_rng(0).choice(rows, _MOST_SAMPLED, replace=False))


def reliability(turned_percentiles: Array) -> float:
    """Cronbach's standardised alpha, from the pairwise Spearman matrix of (attributes, rows)."""
    count, rows = turned_percentiles.shape
    if count < 2:
        return float("nan")
    if not np.isnan(turned_percentiles).any():
        with np.errstate(invalid="ignore", divide="ignore"):
            matrix = np.corrcoef(turned_percentiles)
    else:  # in a large group, a pair's shared rows are not ranked anew
        is_small = count**2 * rows <= _MOST_RANKED_ANEW
        matrix = (
            pd.DataFrame(turned_percentiles.T)
            .corr("spearman" if is_small else "pearson")
            .to_numpy()
        )
    mean = float(pd.Series(matrix[np.triu_indices(count, 1)]).mean())
    spread = 1 + (count - 1) * mean
    return count * mean / spread if spread > 1e-9 else float("nan")


class Blend:
    """The weighted mean of some attributes' turned percentiles, over those that a row has."""

    def __init__(
        self, percentiles_of: Callable[[int], Array], signed_weights: Mapping[int, float]
    ) -> None:
        self._percentiles_of, self._weights = percentiles_of, signed_weights
        self._total: Array | float = 0.0
        self._present: Array | float = 0.0
        for column in signed_weights:
            part, weight = self._part(column, percentiles_of(column))
            self._total, self._present = self._total + part, self._present + weight

    @classmethod
    def of(cls, columns: Columns, signed_weights: Array) -> "Blend":
        return cls(partial(percentiles, columns), dict(enumerate(signed_weights)))

    def fit(self, column: int) -> float:
        """The attribute's correlation with the blend, less its own part if it has one."""
        own = self._percentiles_of(column)
        part, weight = self._part(column, own)
        present = self._present - weight
        rest = (self._total - part) / np.where(present > 1e-9, present, np.nan)
        return spearman(own, rest.round(TIE_DECIMALS - 2))

    def _part(self, column: int, own: Array) -> tuple[Array, Array]:
        weight, has_value = self._weights.get(column, 0.0), ~np.isnan(own)
        return np.where(has_value, weight * (own - 0.5), 0.0), abs(weight) * has_value
