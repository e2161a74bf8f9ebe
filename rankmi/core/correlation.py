"""How well an attribute runs with a set of others, by Spearman's correlation."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.encoding import take_rows
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.percentiles import iter_percentile_blocks
from rankmi.core.significance import spearman_p_value
from rankmi.core.ties import TIE_DECIMALS

_MOST_RANKED_ANEW = 2_000_000
_MOST_SAMPLED = 5_000


def _centred_ranks(values: Array) -> Array:
    """Along each line: twice the rank, less its mean, with ties averaged. A gap gets 0."""
    lines, length = values.shape
    order = np.argsort(values, axis=1) + length * np.arange(lines)[:, None]
    rising = values.take(order)
    starts_tie = np.ones(values.shape, bool)
    starts_tie[:, 1:] = rising[:, 1:] != rising[:, :-1]
    starts = np.flatnonzero(starts_tie)
    sizes = np.diff(starts, append=values.size)
    doubled = np.repeat(2 * (starts % length) + sizes, sizes).reshape(values.shape)
    is_gap = np.isnan(rising)
    filled = length - is_gap.sum(axis=1, keepdims=True)
    ranks = np.empty(values.size)
    ranks[order] = np.where(is_gap, 0, doubled - filled)
    return ranks.reshape(values.shape)


def to_percentiles(values: Array) -> Array:
    """Along each line, (rank - 1/2) / n with ties averaged, and NaN for a gap."""
    is_gap = np.isnan(values)
    filled = np.maximum((~is_gap).sum(axis=1, keepdims=True), 1)
    return np.where(is_gap, np.nan, _centred_ranks(values) / (2 * filled) + 0.5)


def spearman_by_row(u: Array, v: Array) -> Array:
    """Of each line of `u` with that line of `v`, or with all of a flat `v`.

    Over the rows that have both values; 0 if either is constant there.
    """
    is_gap = np.isnan(u) | np.isnan(v)
    if is_gap.any():
        u = np.where(is_gap, np.nan, u)
        v = np.where(is_gap, np.nan, v)
    a = _centred_ranks(u)
    b = _centred_ranks(np.atleast_2d(v))
    spread = np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1))
    return np.divide((a * b).sum(axis=1), spread, out=np.zeros(len(a)), where=spread > 0)


def spearman(u: Array, v: Array) -> float:
    return float(spearman_by_row(u[None], v)[0])


def correlate_with(columns: RankedColumns, guide: Array) -> Array:
    """Each column's correlation with the guide."""
    return np.concatenate(
        [spearman_by_row(block, guide) for _, block in iter_percentile_blocks(columns)]
    )


def sample_row_indices(rows: int) -> Array:
    """Some rows of a long table, enough to give a correlation to 0.015; all of a short one."""
    if rows <= _MOST_SAMPLED:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, _MOST_SAMPLED, replace=False))


def sample_rows(columns: RankedColumns) -> RankedColumns:
    return (
        columns
        if columns.n_rows <= _MOST_SAMPLED
        else take_rows(columns, sample_row_indices(columns.n_rows))
    )


def compute_correlation_matrix(
    percentiles: Array, least_rows: int, of: slice = slice(None)
) -> Array:
    """Pearson's, of some lines with all, over the rows that a pair has; NaN for too few."""
    has = (~np.isnan(percentiles)).astype(float)
    values = np.nan_to_num(percentiles - 0.5)
    with np.errstate(invalid="ignore", divide="ignore"):
        if has.all() and has.shape[1] >= least_rows:
            centred = values - values.mean(axis=1, keepdims=True)
            centred /= np.linalg.norm(centred, axis=1, keepdims=True)
            return centred[of] @ centred.T
        rows = has[of] @ has.T
        sums_u, sums_v = values[of] @ has.T, has[of] @ values.T
        spread_u = values[of] ** 2 @ has.T - sums_u**2 / rows
        spread_v = has[of] @ (values**2).T - sums_v**2 / rows
        found = (values[of] @ values.T - sums_u * sums_v / rows) / np.sqrt(spread_u * spread_v)
    return np.where((rows >= least_rows) & (np.minimum(spread_u, spread_v) > 1e-12), found, np.nan)


def compute_cronbach_alpha(turned_percentiles: Array) -> float:
    """Cronbach's standardised alpha, from the pairwise Spearman matrix of (attributes, rows)."""
    count, rows = turned_percentiles.shape
    if count < 2:
        return float("nan")
    # In a large group, a pair's shared rows are not ranked anew.
    if np.isnan(turned_percentiles).any() and count**2 * rows <= _MOST_RANKED_ANEW:
        matrix = pd.DataFrame(turned_percentiles.T).corr("spearman").to_numpy()
    else:
        matrix = compute_correlation_matrix(turned_percentiles, 1)
    mean = float(pd.Series(matrix[np.triu_indices(count, 1)]).mean())
    spread = 1 + (count - 1) * mean
    return count * mean / spread if spread > 1e-9 else float("nan")


@dataclass(frozen=True)
class WeightedMean:
    """A weighted mean over the values that each row has, kept as sums so that a part can go."""

    total: Array
    weight: Array

    @classmethod
    def from_values(cls, values: Array, weights: Array) -> "WeightedMean":
        """`values` is an array (attributes, rows). A negative weight turns its attribute."""
        parts = cls._parts(values, weights)
        return cls(parts.total.sum(axis=0), parts.weight.sum(axis=0))

    @classmethod
    def from_columns(cls, columns: RankedColumns, weights: Array) -> "WeightedMean":
        """Of their percentiles, less 1/2."""
        total = np.zeros(columns.n_rows)
        weight = np.zeros(columns.n_rows)
        for part, block in iter_percentile_blocks(columns):
            blend = cls.from_values(block - 0.5, weights[part])
            total += blend.total
            weight += blend.weight
        return cls(total, weight)

    def mean(self) -> Array:
        mean = self.total / np.where(self.weight > 1e-9, self.weight, np.nan)
        return mean.round(TIE_DECIMALS - 2)  # so that rounding errors break no tie

    def means_without(self, values: Array, weights: Array) -> Array:
        """For each of these members, the mean of the others."""
        parts = self._parts(values, weights)
        return WeightedMean(self.total - parts.total, self.weight - parts.weight).mean()

    def compare_with_rest(
        self, measure: Callable[[Array, Array], Array], columns: RankedColumns, weights: Array
    ) -> Array:
        """Each of the columns that made it, measured against the mean of the others."""
        found = np.empty(columns.n_features)
        for part, block in iter_percentile_blocks(columns):
            found[part] = measure(block, self.means_without(block - 0.5, weights[part]))
        return found

    @classmethod
    def _parts(cls, values: Array, weights: Array) -> "WeightedMean":
        has_value = ~np.isnan(values)
        total = np.where(has_value, weights[:, None] * values, 0.0)
        return cls(total, np.abs(weights)[:, None] * has_value)


def compute_item_rest_correlations(columns: RankedColumns, signed_weights: Array) -> Array:
    """Each column's correlation with the weighted mean percentile of the others."""
    return WeightedMean.from_columns(columns, signed_weights).compare_with_rest(
        spearman_by_row, columns, signed_weights
    )


def compute_p_values(columns: RankedColumns, guide: Array) -> Array:
    """Each column's p-value, by Spearman's test against the guide."""
    return np.concatenate([_chances(block, guide) for _, block in iter_percentile_blocks(columns)])


def compute_item_rest_p_values(columns: RankedColumns, signed_weights: Array) -> Array:
    return WeightedMean.from_columns(columns, signed_weights).compare_with_rest(
        _chances, columns, signed_weights
    )


def _chances(u: Array, v: Array) -> Array:
    shared = np.count_nonzero(~np.isnan(u + v), axis=1)
    return np.array(list(map(spearman_p_value, spearman_by_row(u, v), shared)))


def pearson_by_row(u: Array, v: Array) -> Array:
    """As `spearmans`, but of the values as they are, which takes no sort."""
    is_shared = ~np.isnan(u + v)
    rows = np.maximum(is_shared.sum(axis=1), 1)
    a = np.where(is_shared, u, 0)
    b = np.where(is_shared, v, 0)

    def covariance(x: Array, y: Array) -> Array:
        return np.einsum("ij,ij->i", x, y) / rows - x.sum(axis=1) * y.sum(axis=1) / rows**2

    spread = np.sqrt(covariance(a, a).clip(0) * covariance(b, b).clip(0))
    return np.divide(covariance(a, b), spread, out=np.zeros(len(a)), where=spread > 1e-7)
