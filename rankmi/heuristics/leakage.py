"""Recognise the columns that leak the answer, such as a published total or a row counter.

A total that was computed from the other columns agrees with all of them, and so does the row number
of a table that is sorted by that total. Either would win a selection without measuring anything.
`rankmi.features.leakage` skips the columns that these tests find.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.core.compact import Columns, take_codes
from rankmi.core.correlation import compute_correlation_matrix, correlate_with, spearman
from rankmi.core.duplicates import DUPLICATE_OF_TOTAL_SPEARMAN, NEAR_DUPLICATE_SPEARMAN
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.nonnegative import solve_nonnegative_least_squares
from rankmi.core.percentiles import compute_column_percentiles, compute_percentiles
from rankmi.heuristics.column_kinds import has_bare_total_name, has_sum_name, has_total_name
from rankmi.names import Name

_N_SCREENING_ROWS = 6  # A row counter never falls, and most other columns do within these rows.

# These limits keep the tests cheap on a wide table.
_MAX_CANDIDATES = 100
_MAX_NEIGHBOURS = 100

# The test on ranks asks whether a candidate is central, and whether the others explain it.
_N_CENTRAL_FEATURES = 3
_MIN_CORRELATION_ROWS = 3
_MIN_RANK_R_SQUARED = 0.9
_MIN_RANK_REGRESSION_ROWS = 10

# The test on raw values asks whether a candidate is a sum of several others.
_MAX_SUM_UNEXPLAINED = 0.002  # This allows for the rounding of published values.
_MAX_COMPONENT_CORRELATION = 0.99  # From here on, it is a duplicate of one feature and not a sum.
_MIN_SPARE_ROWS = 4  # Any regression is exact unless it has more rows than coefficients.
_MAX_MAGNITUDE = 1e100  # Larger values could overflow when they are squared.
_MIN_STD = 1e-100  # This keeps a constant column from being divided by zero.


@dataclass(frozen=True)
class Neighbours:
    """The features that correlate most with one that is named like a total."""

    indices: Array  # (n_neighbours,) the candidate itself, and then the others, the closest first
    strengths: Array  # (n_neighbours,) each one's absolute Spearman correlation with the candidate

    @property
    def duplicates(self) -> list[int]:
        """The candidate and the features that repeat it, such as the ends of its interval."""
        return list(self.indices[self.strengths > DUPLICATE_OF_TOTAL_SPEARMAN])

    @property
    def distinct(self) -> list[int]:
        """The features that do not repeat the candidate, and so may be its components."""
        return list(self.indices[self.strengths <= DUPLICATE_OF_TOTAL_SPEARMAN])


def find_counter_candidates(columns: Columns) -> Array:
    """Return the indices of the columns that start by rising and have mostly distinct values.

    This cheap screen leaves few columns for `is_row_counter` to examine in full.
    """
    first_codes = take_codes(columns, slice(None), _N_SCREENING_ROWS).astype(int)
    starts_rising = (np.diff(first_codes) >= 0).all(axis=1)
    is_mostly_distinct = columns.n_levels > columns.n_rows / 2
    return np.flatnonzero(starts_rising & is_mostly_distinct)


def find_total_candidates(names: Sequence[Name]) -> list[int]:
    """Return the indices of the names that suggest a total, such as "overall" or "score".

    If such names make up over a third of all, the word is merely the table's habit. Then only names
    with a word such as "total" count, or failing that, only those with no other word.
    """
    candidates = [index for index, name in enumerate(names) if has_total_name(name)]
    bare = [index for index in candidates if has_bare_total_name(names[index])]
    qualified = [index for index in candidates if not has_bare_total_name(names[index])]
    sums = [index for index in qualified if has_sum_name(names[index])]
    for others in (qualified, sums):
        n_candidates = len(bare) + len(others)
        if n_candidates == 1 or 3 * n_candidates <= len(names):
            return (bare + others)[:_MAX_CANDIDATES]
    return bare[:_MAX_CANDIDATES]


def find_neighbours(columns: RankedColumns, index: int) -> Neighbours:
    """Return the features that correlate most with the one at `index`."""
    correlations = correlate_with(columns, compute_column_percentiles(columns, index))
    strengths = np.nan_to_num(np.abs(correlations))
    strengths[index] = np.inf
    closest = np.argsort(-strengths, kind="stable")[:_MAX_NEIGHBOURS]
    return Neighbours(closest, strengths[closest])


def summarises_neighbours(columns: RankedColumns, neighbours: Neighbours) -> bool:
    """Return whether the candidate is central, and the others' ranks explain 90% of its own.

    A measurement such as the body mass index passes this test too, so it is weak evidence.
    """
    percentiles = compute_percentiles(columns.take(neighbours.indices))
    components = percentiles[neighbours.strengths <= NEAR_DUPLICATE_SPEARMAN]
    is_central = _is_central(percentiles, first_component=len(percentiles) - len(components))
    return is_central and _is_explained_by(percentiles[0], components)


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


def is_sum_of(total: Array, others: list[Array]) -> bool:
    """Return whether `total` is closely a sum of several of `others`, with no negative weight.

    Each holds raw values, with shape (n_rows,). A constant may be added to the sum. A part of a
    sum is given by the rest too, but only with negative weights.
    """
    X = _take_complete_block(np.column_stack([total, *others]))
    if X is None or not X[:, 0].std():
        return False
    X = (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), _MIN_STD)
    response, predictors = X[:, 0], X[:, 1:]
    correlations = response @ predictors / len(X)
    predictors = predictors[:, np.abs(correlations) < _MAX_COMPONENT_CORRELATION]
    n_rows, n_predictors = predictors.shape
    if n_predictors < 2:
        return False
    residuals = response - predictors @ solve_nonnegative_least_squares(predictors, response)
    unexplained = residuals.var() * (n_rows - 1) / (n_rows - n_predictors - 1)  # 1 - adjusted R²
    return bool(unexplained < _MAX_SUM_UNEXPLAINED)


def _take_complete_block(X: Array) -> Array | None:
    """Return rows and columns of X that lack no value and suffice for a regression, or None.

    The first column is always among them. Of the others, the emptiest are given up until enough
    rows are complete, so that an unrelated column with many missing values hides no sum.
    """
    is_valid = np.abs(X) < _MAX_MAGNITUDE  # This is also False for NaN.
    X, is_valid = X[is_valid[:, 0]], is_valid[is_valid[:, 0]]
    if len(X) < X.shape[1] + _MIN_SPARE_ROWS:
        return None
    fullest_first = np.argsort(-is_valid.sum(axis=0), kind="stable")
    is_complete = np.logical_and.accumulate(is_valid[:, fullest_first], axis=1)
    n_rows_needed = np.arange(1, X.shape[1] + 1) + _MIN_SPARE_ROWS
    n_columns = np.count_nonzero(is_complete.sum(axis=0) >= n_rows_needed)
    return X[np.ix_(is_complete[:, n_columns - 1], fullest_first[:n_columns])]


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
