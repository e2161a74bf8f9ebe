"""Percentile ranks of ranked columns."""

from collections.abc import Iterator

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine.tiles import split_into_slices
from rankmi.core.kernels.columns import RankedColumns

_BLOCK_CELLS = 50_000


def compute_column_percentiles(columns: RankedColumns, column: int) -> Array:
    """(rank - 1/2) / n with ties averaged, and NaN for a missing cell."""
    return compute_percentiles(columns.take(slice(column, column + 1)))[0]


def compute_percentiles(columns: RankedColumns) -> Array:
    """As `percentiles`, of every column at once: an array (columns, rows)."""
    slots = int(columns.n_levels.max(initial=0)) + 1
    cells = columns.codes + slots * np.arange(columns.n_features)[:, None]
    sizes = np.bincount(cells.ravel(), minlength=columns.n_features * slots).reshape(-1, slots)
    by_level = (sizes.cumsum(axis=1) - sizes / 2) / np.maximum(columns.n_valid, 1)[:, None]
    by_level[np.arange(columns.n_features), columns.n_levels] = np.nan
    return by_level.take(cells)


def iter_percentile_blocks(columns: RankedColumns) -> Iterator[tuple[slice, Array]]:
    """A few columns at a time: a wide table costs neither a call nor memory for each column."""
    for part in split_into_slices(columns.n_features, max(_BLOCK_CELLS // columns.n_rows, 1)):
        yield part, compute_percentiles(columns.take(part))


def compute_centred_percentiles(columns: RankedColumns) -> Array:
    """Less 1/2, and with 0 for a gap: an array (columns, rows)."""
    centred = np.empty((columns.n_features, columns.n_rows))
    for part, block in iter_percentile_blocks(columns):
        centred[part] = np.nan_to_num(block - 0.5)
    return centred
