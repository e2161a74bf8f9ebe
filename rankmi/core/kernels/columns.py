"""Columns encoded as ranks, in the one data type and memory layout that the kernels accept."""

import functools
from typing import NamedTuple

import numpy as np

from rankmi.arrays import Array


class RankedColumns(NamedTuple):
    """A table whose values have been replaced by their ranks within each column.

    Each column of the table is one row of these arrays, so that it is contiguous in memory.

    Attributes
    ----------
    codes : uint32 array of shape (n_features, n_rows)
        Dense ranks, counted from 0. A missing value has the code `n_levels`, and so sorts last.
    order : uint32 array of shape (n_features, n_rows)
        The row indices that sort each column's codes in increasing order.
    n_levels : int64 array of shape (n_features,)
        The number of distinct values in each column.
    n_valid : int64 array of shape (n_features,)
        The number of values in each column that are not missing.
    """

    codes: Array
    order: Array
    n_levels: Array
    n_valid: Array

    @property
    def n_features(self) -> int:
        return len(self.n_levels)

    @property
    def n_rows(self) -> int:
        return int(self.codes.shape[1])

    def take(self, columns: slice | list[int] | Array) -> "RankedColumns":
        """Return the columns that a slice, a list of indices or a boolean mask selects."""
        return RankedColumns(*(array[columns] for array in self))

    def is_valid(self, column: int | np.integer) -> Array:
        """Return a boolean array of shape (n_rows,) that is True where the column has a value."""
        return self.codes[column] < self.n_levels[column]

    def as_writable(self) -> "RankedColumns":
        """Return the same columns in writable, C-contiguous arrays, copying only if necessary.

        numba would compile each kernel again for a read-only array, and an array that arrived
        over the network may be read-only.
        """
        return RankedColumns(*(np.require(array, requirements=["C", "W"]) for array in self))


def allocate_ranked_columns(n_features: int, n_rows: int) -> RankedColumns:
    """Return uninitialised columns of the given size, for the caller to fill."""
    return RankedColumns(
        codes=np.empty((n_features, n_rows), np.uint32),
        order=np.empty((n_features, n_rows), np.uint32),
        n_levels=np.empty(n_features, np.int64),
        n_valid=np.empty(n_features, np.int64),
    )


@functools.lru_cache(maxsize=2)
def build_log_table(largest: int) -> Array:
    """Return an array of shape (largest + 1,) that holds ln k at index k.

    Index 0 holds 0 instead of minus infinity, so that an empty level adds nothing to a sum.
    """
    return np.log(np.maximum(np.arange(largest + 1.0), 1))
