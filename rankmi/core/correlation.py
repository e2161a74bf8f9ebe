"""Spearman and Pearson correlations, item-rest correlations and Cronbach's alpha.

Every function allows missing values, and compares two features on the rows that have both values.
"Row" means a row of the user's table, except in the names that end in `_by_row`, which work along
each row of an array of shape (n_features, n_rows).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.encoding import array_to_sortable, encode_ranks, take_rows
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.percentiles import (
    compute_doubled_ranks,
    iter_column_blocks,
    iter_percentile_blocks,
)
from rankmi.core.significance import spearman_p_value
from rankmi.core.ties import TIE_DECIMALS

# This many rows give a correlation with a standard error below 0.015.
_MAX_SAMPLE_ROWS = 5_000

# Above this value of n_features² * n_rows, it is too slow to rank each pair's shared rows again.
_MAX_RERANKING_WORK = 2_000_000

# Denominators below these are zero but for rounding error.
_MIN_DENOMINATOR = 1e-9
_MIN_SUM_OF_SQUARES = 1e-12
_MIN_STD_PRODUCT = 1e-7


def compute_centred_ranks(values: Array) -> Array:
    """Return twice each value's rank minus twice the mean rank, with shape (n_features, n_rows).

    Tied values share their mean rank, and a missing value gets 0. Doubling makes every result a
    whole number, so that sums of their products are exact.
    """
    n_features, n_rows = values.shape
    flat_order = np.argsort(values, axis=1) + n_rows * np.arange(n_features)[:, None]
    sorted_values = values.take(flat_order)

    starts_run = np.ones(values.shape, bool)  # A run is a stretch of equal values.
    starts_run[:, 1:] = sorted_values[:, 1:] != sorted_values[:, :-1]
    run_starts = np.flatnonzero(starts_run)
    run_sizes = np.diff(run_starts, append=values.size)
    doubled_run_centres = 2 * (run_starts % n_rows) + run_sizes
    doubled_ranks = np.repeat(doubled_run_centres, run_sizes).reshape(values.shape)

    is_missing = np.isnan(sorted_values)
    n_valid = n_rows - is_missing.sum(axis=1, keepdims=True)
    ranks = np.empty(values.size)
    ranks[flat_order] = np.where(is_missing, 0, doubled_ranks - n_valid)
    return ranks.reshape(values.shape)


def to_percentiles(values: Array) -> Array:
    """Return (rank - 1/2) / n_valid for each value of an array (n_features, n_rows).

    Tied values share their mean rank, and NaN stays NaN.
    """
    is_missing = np.isnan(values)
    n_valid = np.maximum((~is_missing).sum(axis=1, keepdims=True), 1)
    return np.where(is_missing, np.nan, compute_centred_ranks(values) / (2 * n_valid) + 0.5)


def spearman_by_row(u: Array, v: Array) -> Array:
    """Return Spearman's correlation of each `u[i]` with `v[i]`, with shape (n_features,).

    `u` has shape (n_features, n_rows). `v` has that shape too, or is one vector (n_rows,) with
    which every `u[i]` is compared. The result is 0 if either is constant on the shared rows.
    """
    is_missing = np.isnan(u) | np.isnan(v)
    if is_missing.any():
        u = np.where(is_missing, np.nan, u)
        v = np.where(is_missing, np.nan, v)
    return _correlate_ranks(compute_centred_ranks(u), compute_centred_ranks(np.atleast_2d(v)))


def _correlate_ranks(ranks_u: Array, ranks_v: Array) -> Array:
    def sum_products(x: Array, y: Array) -> Array:
        return np.einsum("ij,ij->i", x, y)

    numerator = sum_products(ranks_u, ranks_v)
    denominator = np.sqrt(sum_products(ranks_u, ranks_u) * sum_products(ranks_v, ranks_v))
    return np.divide(numerator, denominator, out=np.zeros(len(ranks_u)), where=denominator > 0)


def pearson_by_row(u: Array, v: Array) -> Array:
    """Return Pearson's correlation of each `u[i]` with `v[i]`, with shape (n_features,).

    It takes the same arguments as `spearman_by_row`, and is faster because it sorts nothing.
    """
    is_shared = ~np.isnan(u + v)
    n_shared = np.maximum(is_shared.sum(axis=1), 1)
    u = np.where(is_shared, u, 0)
    v = np.where(is_shared, v, 0)

    def covariance(x: Array, y: Array) -> Array:
        mean_of_products = np.einsum("ij,ij->i", x, y) / n_shared
        product_of_means = x.sum(axis=1) * y.sum(axis=1) / n_shared**2
        return mean_of_products - product_of_means

    std_product = np.sqrt(covariance(u, u).clip(0) * covariance(v, v).clip(0))
    is_defined = std_product > _MIN_STD_PRODUCT
    return np.divide(covariance(u, v), std_product, out=np.zeros(len(u)), where=is_defined)


def spearman(u: Array, v: Array) -> float:
    """Return Spearman's correlation of two vectors (n_rows,), or 0 if either is constant."""
    return float(spearman_by_row(u[None], v)[0])


def correlate_with(columns: RankedColumns, reference: Array) -> Array:
    """Return each column's Spearman correlation with a vector (n_rows,): (n_features,)."""
    return _correlate_and_count(columns, reference)[0]


def compute_p_values(columns: RankedColumns, reference: Array) -> Array:
    """Return the p-value of each correlation that `correlate_with` gives: (n_features,)."""
    correlations, n_shared = _correlate_and_count(columns, reference)
    return np.array(list(map(spearman_p_value, correlations.tolist(), n_shared.tolist())))


def _correlate_and_count(columns: RankedColumns, reference: Array) -> tuple[Array, Array]:
    """Return each column's Spearman correlation with a vector, and how many rows they share."""
    ranked_reference = encode_ranks([array_to_sortable(reference)], len(reference))
    reference_ranks = compute_doubled_ranks(ranked_reference)
    is_complete = np.minimum(columns.n_valid, ranked_reference.n_valid) == columns.n_rows
    correlations = np.empty(columns.n_features)
    n_shared = np.full(columns.n_features, columns.n_rows)
    for features, block in iter_column_blocks(columns):
        if is_complete[features].all():
            ranks = compute_doubled_ranks(block)
            correlations[features] = _correlate_ranks(ranks, reference_ranks)
        else:
            is_shared = (block.codes < block.n_levels[:, None]) & ranked_reference.is_valid(0)
            references = ranked_reference.take([0] * block.n_features)
            correlations[features] = _correlate_ranks(
                compute_doubled_ranks(block, is_shared),
                compute_doubled_ranks(references, is_shared),
            )
            n_shared[features] = np.count_nonzero(is_shared, axis=1)
    return correlations, n_shared


def _p_values_by_row(u: Array, v: Array) -> Array:
    n_shared = np.count_nonzero(~np.isnan(u + v), axis=1)
    return np.array(list(map(spearman_p_value, spearman_by_row(u, v), n_shared)))


def sample_row_indices(n_rows: int, max_rows: int | None = None) -> Array:
    """Return the sorted indices of a fixed random sample of rows. A short table keeps all."""
    max_rows = max_rows or _MAX_SAMPLE_ROWS
    if n_rows <= max_rows:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, max_rows, replace=False))


def sample_rows(columns: RankedColumns) -> RankedColumns:
    """Return the columns ranked within the rows that `sample_row_indices` chooses."""
    if columns.n_rows <= _MAX_SAMPLE_ROWS:
        return columns
    return take_rows(columns, sample_row_indices(columns.n_rows))


def compute_correlation_matrix(
    percentiles: Array, min_overlap: int, subset: slice = slice(None)
) -> Array:
    """Return Pearson's correlations of the features in `subset` with all: (n_subset, n_features).

    `percentiles` has shape (n_features, n_rows), so this is Spearman's correlation if no value is
    missing. A pair gets NaN if it shares fewer than `min_overlap` rows, or is constant on them.
    """
    is_valid = (~np.isnan(percentiles)).astype(float)
    values = np.nan_to_num(percentiles - 0.5)
    with np.errstate(invalid="ignore", divide="ignore"):
        if is_valid.all() and percentiles.shape[1] >= min_overlap:
            normalised = values - values.mean(axis=1, keepdims=True)
            normalised /= np.linalg.norm(normalised, axis=1, keepdims=True)
            return normalised[subset] @ normalised.T

        # A missing value is 0 here, so a product with `is_valid` sums over each pair's shared rows.
        n_shared = is_valid[subset] @ is_valid.T
        sums_u = values[subset] @ is_valid.T
        sums_v = is_valid[subset] @ values.T
        squares_u = values[subset] ** 2 @ is_valid.T - sums_u**2 / n_shared
        squares_v = is_valid[subset] @ (values**2).T - sums_v**2 / n_shared
        correlations = values[subset] @ values.T - sums_u * sums_v / n_shared
        correlations /= np.sqrt(squares_u * squares_v)
    both_vary = np.minimum(squares_u, squares_v) > _MIN_SUM_OF_SQUARES
    return np.where((n_shared >= min_overlap) & both_vary, correlations, np.nan)


def compute_cronbach_alpha(percentiles: Array) -> float:
    """Return Cronbach's standardised alpha from the mean pairwise Spearman correlation, or NaN.

    `percentiles` has shape (n_features, n_rows), and its features must all point the same way.
    """
    n_features, n_rows = percentiles.shape
    if n_features < 2:
        return float("nan")
    if np.isnan(percentiles).any() and n_features**2 * n_rows <= _MAX_RERANKING_WORK:
        # pandas ranks each pair's shared rows again, which gives the exact Spearman correlation.
        correlations = pd.DataFrame(percentiles.T).corr("spearman").to_numpy()
    else:
        correlations = compute_correlation_matrix(percentiles, min_overlap=1)
    pair_correlations = correlations[np.triu_indices(n_features, 1)]
    mean_correlation = float(pd.Series(pair_correlations).mean())  # A Series skips NaN silently.
    denominator = 1 + (n_features - 1) * mean_correlation
    if denominator > _MIN_DENOMINATOR:
        return n_features * mean_correlation / denominator
    return float("nan")


@dataclass(frozen=True)
class WeightedMean:
    """Each row's weighted mean over the features for which it has a value.

    The numerator and denominator are kept apart, so that one feature can be subtracted to give the
    mean of the rest. A negative weight reverses its feature.
    """

    total: Array  # (n_rows,) the sum of weight * value
    weight: Array  # (n_rows,) the sum of |weight| over the values that are not missing

    @classmethod
    def from_values(cls, values: Array, weights: Array) -> "WeightedMean":
        """Return the mean of `values` (n_features, n_rows) under `weights` (n_features,)."""
        weighted_values, absolute_weights = _compute_terms(values, weights)
        return cls(weighted_values.sum(axis=0), absolute_weights.sum(axis=0))

    @classmethod
    def from_columns(cls, columns: RankedColumns, weights: Array) -> "WeightedMean":
        """Return the mean of the columns' percentiles, which are centred by subtracting 1/2."""
        total = np.zeros(columns.n_rows)
        weight = np.zeros(columns.n_rows)
        for features, percentiles in iter_percentile_blocks(columns):
            block_mean = cls.from_values(percentiles - 0.5, weights[features])
            total += block_mean.total
            weight += block_mean.weight
        return cls(total, weight)

    def mean(self) -> Array:
        """Return the means (n_rows,), with NaN for a row that has no value with a weight."""
        mean = self.total / np.where(self.weight > _MIN_DENOMINATOR, self.weight, np.nan)
        # The means are ranked later, and rounding error must not break a tie between them.
        return mean.round(TIE_DECIMALS - 2)

    def means_without(self, values: Array, weights: Array) -> Array:
        """Return, for each of the given features, the mean of all the others: (n_given, n_rows).

        `values` (n_given, n_rows) and `weights` (n_given,) must be among those in this mean.
        """
        weighted_values, absolute_weights = _compute_terms(values, weights)
        return WeightedMean(self.total - weighted_values, self.weight - absolute_weights).mean()

    def compare_with_rest(
        self, measure: Callable[[Array, Array], Array], columns: RankedColumns, weights: Array
    ) -> Array:
        """Return `measure` between each column and the mean of the others: (n_features,).

        `columns` and `weights` must be those that `from_columns` was given, and `measure` is a
        function such as `spearman_by_row`.
        """
        results = np.empty(columns.n_features)
        for features, percentiles in iter_percentile_blocks(columns):
            rest = self.means_without(percentiles - 0.5, weights[features])
            results[features] = measure(percentiles, rest)
        return results


def _compute_terms(values: Array, weights: Array) -> tuple[Array, Array]:
    """Return what each value adds to the numerator and to the denominator of a weighted mean."""
    is_valid = ~np.isnan(values)
    weighted_values = np.where(is_valid, weights[:, None] * values, 0.0)
    absolute_weights = np.abs(weights)[:, None] * is_valid
    return weighted_values, absolute_weights


def compute_item_rest_correlations(columns: RankedColumns, signed_weights: Array) -> Array:
    """Return each column's Spearman correlation with the others' weighted mean percentile.

    `signed_weights` and the result have shape (n_features,).
    """
    mean = WeightedMean.from_columns(columns, signed_weights)
    return mean.compare_with_rest(spearman_by_row, columns, signed_weights)


def compute_item_rest_p_values(columns: RankedColumns, signed_weights: Array) -> Array:
    """Return the p-value of each column's item-rest correlation: (n_features,)."""
    mean = WeightedMean.from_columns(columns, signed_weights)
    return mean.compare_with_rest(_p_values_by_row, columns, signed_weights)
