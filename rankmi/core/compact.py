"""A compact form of ranked columns, for a table in which most cells of a column hold one value.

`RankedColumns` takes 8 bytes for every cell, which may be hundreds of times the size of a sparse
matrix. `CompactColumns` leaves out the rows that hold a column's common value, usually zero.

No kernel reads the compact form. Code that takes `Columns`, which may have either form, works
through `iter_blocks` or `map_blocks`, so that only one block is expanded at a time.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine.tiles import split_into_slices
from rankmi.core.kernels.columns import RankedColumns

# Such a block has enough pairs for several threads, and takes 4 MB for each array of floats.
_CELLS_PER_BLOCK = 500_000


@dataclass(frozen=True)
class CompactColumns:
    """Ranked columns that store an entry only for the rows that do not hold the common code.

    The common code is that of the column's middle row in sorted order. If one code fills over half
    of a column, it is that one. The entries lie column by column, and are sorted within each.
    """

    n_rows: int
    n_levels: Array  # (n_features,) as in `RankedColumns`
    n_valid: Array  # (n_features,) as in `RankedColumns`
    common_codes: Array  # (n_features,)
    starts: Array  # (n_features + 1,) the index of each column's first entry, and then n_entries
    entry_rows: Array  # (n_entries,)
    entry_codes: Array  # (n_entries,)

    @property
    def n_features(self) -> int:
        return len(self.n_levels)

    @property
    def entry_features(self) -> Array:
        """The column that each entry belongs to, with shape (n_entries,)."""
        return np.repeat(np.arange(self.n_features), self.count_entries())

    def count_entries(self, columns: slice | list[int] | Array = slice(None)) -> Array:
        """Return the number of entries in each of these columns."""
        return self.starts[1:][columns] - self.starts[:-1][columns]

    def find_entries(self, columns: slice | list[int] | Array) -> Array:
        """Return the indices of the entries of these columns, one column after another."""
        sizes = self.count_entries(columns)
        shifts = self.starts[:-1][columns] - _to_starts(sizes)[:-1]
        return np.arange(sizes.sum()) + np.repeat(shifts, sizes)

    def take(self, columns: slice | list[int] | Array) -> "CompactColumns":
        """Return the columns that a slice, a list of indices or a boolean mask selects."""
        entries = self.find_entries(columns)
        return CompactColumns(
            self.n_rows,
            self.n_levels[columns],
            self.n_valid[columns],
            self.common_codes[columns],
            _to_starts(self.count_entries(columns)),
            self.entry_rows[entries],
            self.entry_codes[entries],
        )

    def is_valid(self, column: int | np.integer) -> Array:
        """Return a boolean array of shape (n_rows,) that is True where the column has a value."""
        return expand(self.take([int(column)])).is_valid(0)


Columns = RankedColumns | CompactColumns


def compress(blocks: Iterable[RankedColumns]) -> CompactColumns:
    """Return the columns of one or more blocks in compact form, holding one block at a time."""
    parts = []
    for block in blocks:
        n_rows = block.n_rows
        common_codes = block.codes[np.arange(block.n_features), block.order[:, n_rows // 2]]
        cells = np.flatnonzero(block.codes != common_codes[:, None])
        features, rows = np.divmod(cells, n_rows)
        codes = block.codes.take(cells)
        in_order = np.argsort(features * (n_rows + 1) + codes, kind="stable")
        sizes = np.bincount(features, minlength=block.n_features)
        entries = rows[in_order].astype(np.uint32), codes[in_order]
        parts.append((block.n_levels, block.n_valid, common_codes, sizes, *entries))
    n_levels, n_valid, common_codes, sizes, rows, codes = map(
        np.concatenate, zip(*parts, strict=True)
    )
    return CompactColumns(n_rows, n_levels, n_valid, common_codes, _to_starts(sizes), rows, codes)


def expand(columns: Columns) -> RankedColumns:
    """Return all the columns in the form that the kernels take, at 8 bytes for each cell."""
    if isinstance(columns, RankedColumns):
        return columns
    features = columns.entry_features
    codes = take_codes(columns, slice(None), columns.n_rows)

    # In sorted order, the rows with the common code lie between the lower and the higher entries.
    n_common = columns.n_rows - columns.count_entries()
    is_higher = columns.entry_codes > columns.common_codes[features]
    positions = np.arange(len(features)) - columns.starts[features] + is_higher * n_common[features]
    is_common_position = np.ones(codes.shape, bool)
    is_common_position[features, positions] = False

    all_rows = np.broadcast_to(np.arange(columns.n_rows, dtype=np.uint32), codes.shape)
    order = np.empty_like(codes)
    order[is_common_position] = all_rows[codes == columns.common_codes[:, None]]
    order[features, positions] = columns.entry_rows
    return RankedColumns(codes, order, columns.n_levels, columns.n_valid)


def take_codes(columns: Columns, features: slice | Array, max_rows: int) -> Array:
    """Return the codes (n_taken, n_rows) of some features, in at most their first `max_rows`."""
    if isinstance(columns, RankedColumns):
        return columns.codes[features, :max_rows]
    taken = columns.take(features)
    codes = np.repeat(taken.common_codes[:, None], min(max_rows, taken.n_rows), axis=1)
    is_kept = taken.entry_rows < max_rows
    codes[taken.entry_features[is_kept], taken.entry_rows[is_kept]] = taken.entry_codes[is_kept]
    return codes


def split_into_blocks(n_features: int, n_rows: int) -> list[slice]:
    """Return slices of the features, each small enough to expand. There is at least one."""
    return split_into_slices(max(n_features, 1), max(_CELLS_PER_BLOCK // n_rows, 1))


def iter_blocks(columns: Columns) -> Iterator[RankedColumns]:
    """Yield the columns in expanded blocks. Columns that are already expanded form one block."""
    if isinstance(columns, RankedColumns):
        yield columns
        return
    for features in split_into_blocks(columns.n_features, columns.n_rows):
        yield expand(columns.take(features))


def map_blocks(function: Callable[[RankedColumns], Array], columns: Columns) -> Array:
    """Apply a function that returns (..., n_block) to each block, and return (..., n_features)."""
    return np.concatenate([function(block) for block in iter_blocks(columns)], axis=-1)


def _to_starts(sizes: Array) -> Array:
    return np.concatenate([[0], np.cumsum(sizes)])
