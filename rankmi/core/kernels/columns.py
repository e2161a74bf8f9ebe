"""Ranked columns, in the one dtype and layout that the kernels take."""

import functools
from typing import NamedTuple

import numpy as np

from rankmi.arrays import Array


class RankedColumns(NamedTuple):
    """m ranked columns of n rows."""

    codes: Array  # (m, n) uint32: dense ranks from 0; a missing cell holds the column's `levels`
    order: Array  # (m, n) uint32: row positions by rising code
    n_levels: Array  # (m,) int64: distinct values
    n_valid: Array  # (m,) int64: cells that are not missing

    @property
    def n_features(self) -> int:
        return len(self.n_levels)

    @property
    def n_rows(self) -> int:
        return int(self.codes.shape[1])

    def take(self, which: slice | list[int] | Array) -> "RankedColumns":
        return RankedColumns(*(part[which] for part in self))

    def is_valid(self, column: int | np.integer) -> Array:
        return self.codes[column] < self.n_levels[column]

    def as_writable(self) -> "RankedColumns":
        """A read-only array, as one that came over the network may be, would compile anew."""
        return RankedColumns(*(np.require(part, requirements=["C", "W"]) for part in self))


def allocate_ranked_columns(width: int, rows: int) -> RankedColumns:
    return RankedColumns(
        np.empty((width, rows), np.uint32),
        np.empty((width, rows), np.uint32),
        np.empty(width, np.int64),
        np.empty(width, np.int64),
    )


@functools.lru_cache(maxsize=2)
def build_log_table(largest: int) -> Array:
    """ln 0..largest, with 0 for ln 0 so that an empty level adds nothing to a sum."""
    return np.log(np.maximum(np.arange(largest + 1.0), 1))
