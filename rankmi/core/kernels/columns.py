"""Ranked columns, in the one dtype and layout that the kernels take."""

import functools
from typing import NamedTuple

import numpy as np

from rankmi.arrays import Array


class Columns(NamedTuple):
    """m ranked columns of n rows."""

    codes: Array  # (m, n) uint32: dense ranks from 0; a missing cell holds the column's `levels`
    order: Array  # (m, n) uint32: row positions by rising code
    levels: Array  # (m,) int64: distinct values
    filled: Array  # (m,) int64: cells that are not missing

    @property
    def width(self) -> int:
        return len(self.levels)

    @property
    def rows(self) -> int:
        return int(self.codes.shape[1])

    def take(self, which: slice | list[int] | Array) -> "Columns":
        return Columns(*(part[which] for part in self))

    def present(self, column: int | np.integer) -> Array:
        return self.codes[column] < self.levels[column]

    def writable(self) -> "Columns":
        """A read-only array, as one that came over the network may be, would compile anew."""
        return Columns(*(np.require(part, requirements=["C", "W"]) for part in self))


def empty_columns(width: int, rows: int) -> Columns:
    return Columns(
        np.empty((width, rows), np.uint32),
        np.empty((width, rows), np.uint32),
        np.empty(width, np.int64),
        np.empty(width, np.int64),
    )


@functools.lru_cache(maxsize=2)
def logarithms(largest: int) -> Array:
    """ln 0..largest, with 0 for ln 0 so that an empty level adds nothing to a sum."""
    return np.log(np.maximum(np.arange(largest + 1.0), 1))
