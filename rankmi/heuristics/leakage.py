"""Recognise the columns that leak the answer, such as a published total or a row counter.

A total that was computed from the other columns agrees with all of them, and so does the row number
of a table that is sorted by that total. Either would win a selection without measuring anything.
`rankmi.features.leakage` skips the columns that these tests find.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.core.correlation import compute_correlation_matrix, correlate_with, spearman
from rankmi.core.duplicates import DUPLICATE_OF_TOTAL_SPEARMAN, NEAR_DUPLICATE_SPEARMAN
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.percentiles import compute_column_percentiles, compute_percentiles
from rankmi.heuristics.column_kinds import has_total_name
from rankmi.names import Name

_N_SCREENING_ROWS = 6  # A row counter never falls, and most other columns do within these rows.

# These limits keep the tests cheap on a wide table.
_MAX_CANDIDATES = 100
_MAX_NEIGHBOURS = 100
_MAX_SUM_FEATURES = 60

# The test on ranks asks whether a candidate is central, and whether the others explain it.
_N_CENTRAL_FEATURES = 3
_MIN_CORRELATION_ROWS = 3
_MIN_RANK_R_SQUARED = 0.9
_MIN_RANK_REGRESSION_ROWS = 10

# The test on raw values asks whether a candidate is a weighted sum of several others.
_MAX_SUM_UNEXPLAINED = 0.002  # This allows for the rounding of published values.
_MAX_COMPONENT_CORRELATION = 0.99  # From here on, it is a duplicate of one feature and not a sum.
_MIN_SPARE_ROWS = 4  # Any regression is exact unless it has more rows than coefficients.
_MAX_MAGNITUDE = 1e100  # Larger values could overflow when they are squared.
_MIN_STD = 1e-100  # This keeps a constant column from being divided by zero.


@dataclass(frozen=True)
class TotalEvidence:
    """What the ranks say about a feature that is named like a total."""

    is_central: bool  # It is among the three features that correlate most with all the others.
    summarises_others: bool  # It is central, and the others also explain 90% of its variance.
    near_duplicates: Array  # These are the indices of itself and of features that repeat it.


def find_counter_candidates(columns: RankedColumns) -> Array:
    """Return the indices of the columns that start by rising and have mostly distinct values.

    This cheap screen leaves few columns for `is_row_counter` to examine in full.
    """
    first_codes = columns.codes[:, :_N_SCREENING_ROWS].astype(int)
    starts_rising = (np.diff(first_codes) >= 0).all(axis=1)
    is_mostly_distinct = columns.n_levels > columns.n_rows / 2
    return np.flatnonzero(starts_rising & is_mostly_distinct)


def find_total_candidates(names: Sequence[Name]) -> list[int]:
    """Return the indices of the names that suggest a total, such as "overall" or "score".

    If several such names make up over a third of all, they mark no total and none is returned.
    """
    candidates = [index for index, name in enumerate(names) if has_total_name(name)]
    if len(candidates) > 1 and 3 * len(candidates) > len(names):
        return []
    return candidates[:_MAX_CANDIDATES]


def examine_total(columns: RankedColumns, index: int) -> TotalEvidence:
    """Return the evidence that the feature at `index` is a total of the other columns."""
    strength = np.abs(correlate_with(columns, compute_column_percentiles(columns, index)))
    strength[index] = np.inf
    # The candidate itself comes first, then its near-duplicates, and then its possible components.
    neighbours = np.argsort(-strength, kind="stable")[:_MAX_NEIGHBOURS]
    percentiles = compute_percentiles(columns.take(neighbours))
    components = percentiles[strength[neighbours] <= NEAR_DUPLICATE_SPEARMAN]

    is_central = _is_central(percentiles, first_component=len(percentiles) - len(components))
    return TotalEvidence(
        is_central=is_central,
        summarises_others=is_central and _is_explained_by(percentiles[0], components),
        near_duplicates=np.flatnonzero(strength > DUPLICATE_OF_TOTAL_SPEARMAN),
    )


def _is_central(percentiles: Array, first_component: int) -> bool:
    """Return whether feature 0 is among those that correlate most with all the others.

    Its near-duplicates, which come before `first_component`, do not compete with it.
    """
    correlations = compute_correlation_matrix(percentiles, _MIN_CORRELATION_ROWS)
    centrality = np.nan_to_num(np.abs(correlations)).sum(axis=1)
    n_more_central = np.count_nonzero(centrality[first_component:] > centrality[0])
    return bool(n_more_central < _N_CENTRAL_FEATURES)


def _is_explained_by(total: Array, components: Array) -> bool:
    """Return whether a regression on `components` (n_components, n_rows) explains `total`.

    Both hold percentiles. Only complete rows are used if there are enough of them. Otherwise a
    missing component counts as the median.
    """
    min_rows = 2 * (len(components) + 1)  # This is two rows for each coefficient.
    has_total = ~np.isnan(total)
    is_complete = has_total & ~np.isnan(components).any(axis=0)
    is_used = is_complete if is_complete.sum() >= min_rows else has_total
    if is_used.sum() < max(min_rows, _MIN_RANK_REGRESSION_ROWS):
        return False
    predictors = np.nan_to_num(components[:, is_used], nan=0.5).T
    return _compute_unexplained_share(total[is_used], predictors) <= 1 - _MIN_RANK_R_SQUARED


def follows_rank_column(values: Array, ranks: Array) -> bool:
    """Return whether two vectors (n_rows,) give almost the same order, or its reverse."""
    return abs(spearman(values, ranks)) > NEAR_DUPLICATE_SPEARMAN


def can_test_weighted_sum(n_features: int) -> bool:
    """Return whether there are enough features for a sum, and few enough to test for one."""
    return 2 < n_features <= _MAX_SUM_FEATURES


def is_weighted_sum(values: Array, index: int) -> bool:
    """Return whether several features together, but no single one, give feature `index` closely.

    `values` holds the raw values, with shape (n_features, n_rows).
    """
    X = values.T
    X = X[(np.abs(X) < _MAX_MAGNITUDE).all(axis=1)]  # This also drops the rows that hold NaN.
    n_rows, n_features = X.shape
    if n_rows < n_features + _MIN_SPARE_ROWS or not X[:, index].std():
        return False
    X = (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), _MIN_STD)
    total = X[:, index]
    components = np.delete(X, index, axis=1)
    strongest_correlation = np.abs(total @ components).max() / n_rows
    if strongest_correlation >= _MAX_COMPONENT_CORRELATION:
        return False
    return _compute_unexplained_share(total, components) < _MAX_SUM_UNEXPLAINED


def _compute_unexplained_share(response: Array, predictors: Array) -> float:
    """Return 1 - adjusted R² of a linear regression on `predictors` (n_rows, n_predictors).

    Without the adjustment, enough columns of noise would explain anything.
    """
    if not response.var():
        return 1.0
    n_rows, n_predictors = predictors.shape
    design = np.column_stack([np.ones(n_rows), predictors])
    coefficients = np.linalg.lstsq(design, response, rcond=None)[0]
    residuals = response - design @ coefficients
    return float(residuals.var() / response.var()) * (n_rows - 1) / (n_rows - n_predictors - 1)
