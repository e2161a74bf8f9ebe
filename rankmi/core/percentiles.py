"""Percentile ranks of ranked columns."""

from collections.abc import Iterator

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine.tiles import spans
from rankmi.core.kernels.columns import Columns

_BLOCK_CELLS = 50_000


def percentiles(columns: Columns, column: int) -> Array:
    """(rank - 1/2) / n with ties averaged, and NaN for a missing cell."""
    return all_percentiles(columns.take(slice(column, column + 1)))[0]


def all_percentiles(columns: Columns) -> Array:
    """As `percentiles`, of every column at once: an array (columns, rows)."""
    slots = int(columns.levels.max(initial=0)) + 1
    cells = columns.codes + slots * np.arange(columns.width)[:, None]
    sizes = np.bincount(cells.ravel(), minlength=columns.width * slots).reshape(-1, slots)
    by_level = (sizes.cumsum(axis=1) - sizes / 2) / np.maximum(columns.filled, 1)[:, None]
    by_level[np.arange(columns.width), columns.levels] = np.nan
    return by_level.take(cells)


def percentile_blocks(columns: Columns) -> Iterator[tuple[slice, Array]]:
    """A few columns at a time: a wide table costs neither a call nor memory for each column."""
    for part in spans(columns.width, max(_BLOCK_CELLS // columns.rows, 1)):
        yield part, all_percentiles(columns.take(part))


def centred_percentiles(columns: Columns) -> Array:
    """Less 1/2, and with 0 for a gap: an array (columns, rows)."""
    centred = np.empty((columns.width, columns.rows))
    for part, block in percentile_blocks(columns):
        centred[part] = np.nan_to_num(block - 0.5)
    return centred
