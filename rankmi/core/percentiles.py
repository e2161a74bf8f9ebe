"""Convert ranked columns to percentiles, without sorting them again.

A value's percentile is (rank - 1/2) / n_valid, between 0 and 1. Tied values share their mean rank.
"""

from collections.abc import Iterator

import numpy as np

from rankmi.arrays import Array
from rankmi.core.compact import Columns, expand
from rankmi.core.engine.tiles import split_into_slices
from rankmi.core.kernels.columns import RankedColumns

_CELLS_PER_BLOCK = 50_000


def _count_levels(codes: Array, n_levels: Array) -> tuple[Array, Array]:
    """Return the number of rows with each code, and each cell's flat index into those counts.

    The shapes are (n_features, n_bins) and (n_features, n_rows).
    """
    # Each column gets its own range of bins, so that one bincount counts the levels of them all.
    # The extra bin is for the code of a missing value.
    n_bins = int(n_levels.max(initial=0)) + 1
    bins = codes.astype(np.intp)
    bins[1:] += n_bins * np.arange(1, len(codes))[:, None]
    counts = np.bincount(bins.ravel(), minlength=len(codes) * n_bins)
    return counts.reshape(-1, n_bins), bins


def compute_percentiles(columns: RankedColumns) -> Array:
    """Return the percentiles (n_features, n_rows), with NaN for a missing value."""
    counts, bins = _count_levels(columns.codes, columns.n_levels)
    n_valid = np.maximum(columns.n_valid, 1)[:, None]
    percentile_by_bin = (counts.cumsum(axis=1) - counts / 2) / n_valid
    percentile_by_bin[np.arange(columns.n_features), columns.n_levels] = np.nan
    return percentile_by_bin.take(bins)


def compute_doubled_ranks(columns: RankedColumns, is_used: Array | None = None) -> Array:
    """Return twice each value's rank minus twice the mean rank, with shape (n_features, n_rows).

    Tied values share their mean rank, and a missing value gets 0. If a mask `is_used` of that shape
    is given, the values outside it count as missing.
    """
    codes = columns.codes
    if is_used is not None:
        codes = np.where(is_used, codes, columns.n_levels[:, None])
    counts, bins = _count_levels(codes, columns.n_levels)
    missing_bins = np.arange(columns.n_features), columns.n_levels
    n_valid = columns.n_rows - counts[missing_bins]
    rank_by_bin = (2 * counts.cumsum(axis=1) - counts - n_valid[:, None]).astype(float)
    rank_by_bin[missing_bins] = 0
    return rank_by_bin.take(bins)


def compute_column_percentiles(columns: Columns, index: int) -> Array:
    """Return the percentiles (n_rows,) of one column, with NaN for a missing value."""
    return compute_percentiles(expand(columns.take(slice(index, index + 1))))[0]


def iter_column_blocks(columns: RankedColumns) -> Iterator[tuple[slice, RankedColumns]]:
    """Yield a slice of the features and their columns, block by block.

    On a wide table, blocks avoid both one call for each column and one array for all of them.
    """
    block_size = max(_CELLS_PER_BLOCK // columns.n_rows, 1)
    for features in split_into_slices(columns.n_features, block_size):
        yield features, columns.take(features)


def iter_percentile_blocks(columns: RankedColumns) -> Iterator[tuple[slice, Array]]:
    """Yield a slice of the features and their percentiles (n_block, n_rows), block by block."""
    for features, block in iter_column_blocks(columns):
        yield features, compute_percentiles(block)


def compute_centred_percentiles(columns: RankedColumns) -> Array:
    """Return the percentiles minus 1/2 (n_features, n_rows), with 0 for a missing value."""
    centred = np.empty((columns.n_features, columns.n_rows))
    for features, percentiles in iter_percentile_blocks(columns):
        centred[features] = np.nan_to_num(percentiles - 0.5)
    return centred
