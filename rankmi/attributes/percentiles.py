"""Percentile ranks of ranked columns."""

from collections.abc import Iterator

import numpy as np

from rankmi.attributes.ties import TIE_DECIMALS
from rankmi.engine.tiles import spans
from rankmi.kernels.columns import Array, Columns
from rankmi.kernels.rows import add_percentiles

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


def consensus(columns: Columns, signed_weights: Array) -> Array:
    """Each row's weighted mean percentile, less 1/2; NaN if it has under half of the weight.

    Attributes are judged against this. It is apart from the scorer of rows, so that no option of
    a ranking can move a selection.
    """
    total = np.zeros(columns.rows)
    present = np.zeros(columns.rows)
    weights = signed_weights / (np.abs(signed_weights).sum() or 1.0)
    add_percentiles(columns.writable(), weights, total, present)
    has_enough = present.round(TIE_DECIMALS) >= 0.5
    mean = np.divide(total, present, out=np.full(columns.rows, np.nan), where=has_enough)
    return mean.round(TIE_DECIMALS)
