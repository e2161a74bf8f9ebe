"""Multiple imputation: draw plausible values for the missing cells, many times over.

The model is a Gaussian copula, which like the ranking uses only the order of each column's values.
It is sampled by data augmentation, which alternates between drawing the missing values and drawing
the correlations. The draws therefore reflect that a row's missing values are related, and that the
correlations are only estimates.
"""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from rankmi.arrays import Array
from rankmi.core.correlation import to_percentiles
from rankmi.core.engine.tiles import split_into_slices

# A wide table is modelled in blocks of columns. The cost is cubic in a block's columns, and its
# correlations cannot be estimated without a few rows for each.
_BLOCK_SIZE_RANGE = (8, 32)
_MIN_ROWS_PER_COLUMN = 3
_ROWS_PER_BATCH = 2_000  # This bounds the memory of the rows' precision matrices.
_N_BURN_IN_STEPS = 5
# Most of a step's time goes into factorising those matrices, so one step gives several draws.
_DRAWS_PER_STEP = 5
# numpy has no normal distribution function, so it is tabulated out to this many deviations.
_GRID_LIMIT = 5
_GRID_STEPS_PER_UNIT = 500


@dataclass(frozen=True)
class Imputation:
    """One way to fill a table. Each missing cell copies the value of a donor row in its column.

    The arrays have shape (n_missing,). Donors serve the same table on any scale.
    """

    columns: Array
    rows: Array
    donors: Array

    def apply(self, values: Array) -> Array:
        """Return a filled copy of `values`, which has shape (n_columns, n_rows)."""
        filled = values.copy()
        filled[self.columns, self.rows] = values[self.columns, self.donors]
        return filled


def generate_imputations(values: Array, rng: np.random.Generator) -> Iterator[Imputation]:
    """Yield imputations without end. A row or a column that has no value at all stays empty.

    `values` has shape (n_columns, n_rows), and NaN marks a missing value. In a wide table, related
    columns should be adjacent, and higher values should mean the same in most columns.
    """
    has_value = ~np.isnan(values)
    usable_columns = np.flatnonzero(has_value.any(axis=1))
    usable_rows = np.flatnonzero(has_value.any(axis=0))
    usable = values[np.ix_(usable_columns, usable_rows)]
    columns, rows = np.nonzero(np.isnan(usable))
    if not len(columns):
        yield from itertools.repeat(Imputation(columns, rows, rows))

    sorted_rows = usable_rows[np.argsort(usable, axis=1, kind="stable")]  # NaN sorts last
    n_observed = has_value.sum(axis=1)[usable_columns][columns]
    blocks = _split_into_blocks(_compute_normal_scores(usable))
    chains = [_generate_draws(block, rng) for block in blocks if np.isnan(block).any()]
    cells = usable_columns[columns], usable_rows[rows]
    while True:
        quantiles = _to_quantiles(np.concatenate([next(chain) for chain in chains]))
        yield Imputation(*cells, sorted_rows[columns, (quantiles * n_observed).astype(int)])


@functools.cache
def _tabulate_normal_distribution() -> tuple[Array, Array]:
    """Return evenly spaced points and their cumulative probabilities, which are all below 1."""
    grid = np.linspace(-_GRID_LIMIT, _GRID_LIMIT, 2 * _GRID_LIMIT * _GRID_STEPS_PER_UNIT + 1)
    return grid, np.array(list(map(NormalDist().cdf, grid.tolist())))


def _to_quantiles(scores: Array) -> Array:
    """Return the share of a standard normal distribution that lies below each score."""
    _, probabilities = _tabulate_normal_distribution()
    positions = np.rint((scores + _GRID_LIMIT) * _GRID_STEPS_PER_UNIT).astype(int)
    return probabilities.take(positions, mode="clip")


def _compute_normal_scores(values: Array) -> Array:
    """Return the normal quantile of each value's percentile, standardised within its column."""
    grid, probabilities = _tabulate_normal_distribution()
    scores = np.interp(to_percentiles(values), probabilities, grid)
    # Ties shrink the variance, and a draw is turned back into a quantile as a standard normal.
    scores -= np.nanmean(scores, axis=1, keepdims=True)
    return scores / np.nanstd(scores, axis=1, keepdims=True).clip(1e-6)


def _split_into_blocks(scores: Array) -> list[Array]:
    """Split the columns into blocks. Each gets one more: the row's mean in all the other blocks."""
    n_columns, n_rows = scores.shape
    block_size = int(np.clip(n_rows // _MIN_ROWS_PER_COLUMN, *_BLOCK_SIZE_RANGE))
    if n_columns <= block_size:
        return [scores]
    totals = np.nansum(scores, axis=0)
    counts = np.count_nonzero(~np.isnan(scores), axis=0)
    blocks = []
    for block in np.array_split(scores, -(-n_columns // block_size)):
        n_others = counts - np.count_nonzero(~np.isnan(block), axis=0)
        rest = (totals - np.nansum(block, axis=0)) / np.maximum(n_others, 1)
        blocks.append(np.vstack([block, rest / max(rest.std(), 1e-6)]))
    return blocks


def _generate_draws(scores: Array, rng: np.random.Generator) -> Iterator[Array]:
    """Yield the missing scores, with shape (n_missing,), in the order of `np.nonzero`."""
    is_missing = np.isnan(scores)
    batches = list(_batch_incomplete_rows(is_missing))
    completed = np.nan_to_num(scores)
    for step in itertools.count():
        means, precision = _draw_parameters(completed, rng)
        # Given the observed scores o, a row's missing scores m are normal. Their precision matrix
        # is P[m, m], and their mean is shifted by -inverse(P[m, m]) P[m, o] (o - mean of o).
        pulls = -precision @ np.where(is_missing, 0, completed - means[:, None])
        is_burn_in = step < _N_BURN_IN_STEPS
        n_draws = 1 if is_burn_in else _DRAWS_PER_STEP
        draws = np.empty((np.count_nonzero(is_missing), n_draws))
        for rows, columns, cells in batches:
            precisions = precision[columns[:, :, None], columns[:, None, :]]
            noise = np.linalg.cholesky(precisions) @ rng.standard_normal((*columns.shape, n_draws))
            deviations = np.linalg.solve(precisions, pulls[columns, rows, None] + noise)
            draws[cells] = means[columns, None] + deviations
        completed[is_missing] = draws[:, 0]
        if not is_burn_in:
            yield from draws.T


def _batch_incomplete_rows(is_missing: Array) -> Iterator[tuple[Array, Array, Array]]:
    """Yield batches of rows that lack equally many values.

    A batch holds the rows (n_batch, 1), their missing columns (n_batch, count), and the positions
    of those cells among all the missing ones (n_batch, count).
    """
    counts = is_missing.sum(axis=0)
    positions = is_missing.cumsum().reshape(is_missing.shape) - 1
    for count in np.unique(counts[counts > 0]):
        rows = np.flatnonzero(counts == count)[:, None]
        columns = np.nonzero(is_missing[:, rows[:, 0]].T)[1].reshape(-1, count)
        for batch in split_into_slices(len(rows), _ROWS_PER_BATCH):
            yield rows[batch], columns[batch], positions[columns[batch], rows[batch]]


def _draw_parameters(completed: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Draw the means (n_columns,) and the precision matrix from their posterior distribution.

    The prior is worth one row of uncorrelated columns, which keeps the matrix invertible when
    columns are duplicates or outnumber the rows.
    """
    n_columns, n_rows = completed.shape
    means = completed.mean(axis=1)
    centred = completed - means[:, None]
    scatter = centred @ centred.T + np.eye(n_columns)

    # Bartlett's decomposition gives a Wishart matrix as the product of a triangle with itself. With
    # fewer degrees of freedom than these, the covariances would have no finite mean.
    degrees_of_freedom = max(n_rows, n_columns + 2)
    triangle = np.tril(rng.standard_normal((n_columns, n_columns)), -1)
    np.fill_diagonal(triangle, np.sqrt(rng.chisquare(degrees_of_freedom - np.arange(n_columns))))
    root = np.linalg.solve(np.linalg.cholesky(scatter).T, triangle)
    mean_errors = np.linalg.solve(root.T, rng.standard_normal(n_columns)) / np.sqrt(n_rows)
    return means + mean_errors, root @ root.T
