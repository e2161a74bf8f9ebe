"""Encode columns of values as dense integer ranks, which are all that the kernels see.

Values are compared in their own dtype, so integers that a float cannot hold are still ranked
exactly. `rankmi.core.sorting` ranks short columns together in blocks, and long ones alone.
"""

import decimal
import numbers
from collections import defaultdict
from collections.abc import Sequence
from typing import overload

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.compact import Columns, CompactColumns, compress, iter_blocks
from rankmi.core.engine.runners import SERIAL_RUNNER, ThreadRunner
from rankmi.core.engine.tiles import split_into_slices
from rankmi.core.kernels.columns import RankedColumns, allocate_ranked_columns
from rankmi.core.kernels.rerank import rerank_subset
from rankmi.core.sorting import rank_block, rank_column

# A column's values (n_rows,), and a mask of those that are not missing. The mask may be None if no
# value is missing.
Sortable = tuple[Array, Array | None]

_MIN_LONG_ROWS = 2_000  # From this length, ranking each column alone repays its overhead.
_MIN_THREADED_ROWS = 15_000  # On shorter columns, threads mostly wait for the GIL.
_CELLS_PER_TASK = 100_000
# Sorting this share of the rows again is faster than filtering the order of all of them.
_MAX_SHARE_SORTED_AGAIN = 0.1

_NANOSECONDS_PER_UNIT = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def to_sortable(column: pd.Series | Array) -> Sortable | None:
    """Return values that sort in the column's own order, or None if it has no order.

    Numbers, booleans, durations and ordered categoricals have an order. Text does not.
    """
    if isinstance(column, np.ndarray):
        return array_to_sortable(column)
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "fiub":
        return array_to_sortable(column.to_numpy())
    is_valid = column.notna().to_numpy()
    if isinstance(dtype, pd.CategoricalDtype):
        if dtype.ordered:
            return column.cat.codes.to_numpy(), is_valid
    elif dtype.kind in "fiub":  # Nullable, Arrow and sparse types wrap a numpy dtype.
        numpy_dtype = getattr(dtype, "numpy_dtype", getattr(dtype, "subtype", None))
        values = column.to_numpy(numpy_dtype, na_value=False if dtype.kind == "b" else 0)
        return values, is_valid & pd.notna(values)
    elif dtype.kind == "m":
        return _to_nanoseconds(column, is_valid), is_valid
    elif dtype.kind == "O" and not isinstance(dtype, pd.StringDtype):
        values = column.to_numpy(object)
        number_types = (numbers.Real, decimal.Decimal, np.bool_)
        if all(isinstance(value, number_types) for value in values[is_valid]):
            return values, is_valid
    return None


def _to_nanoseconds(durations: pd.Series, is_valid: Array) -> Array:
    """Return integers (n_rows,), with 0 for a missing value.

    Beyond 292 years they do not fit in 64 bits, and the array holds Python's integers instead.
    """
    unit = durations.dt.unit
    counts = np.where(is_valid, durations.to_numpy(f"m8[{unit}]").view(np.int64), 0)
    factor = _NANOSECONDS_PER_UNIT[unit]
    overflows = np.abs(counts).max(initial=0) > np.iinfo(np.int64).max // factor
    return (counts.astype(object) if overflows else counts) * factor


def array_to_sortable(values: Array) -> Sortable:
    """Return a numeric array (n_rows,) with its mask, taking NaN as missing."""
    if values.dtype.kind != "f":
        return values, None
    is_missing = np.isnan(values)
    if np.count_nonzero(is_missing):
        return values, ~is_missing
    return values, None


def to_floats(column: Sortable) -> Array:
    """Return a new float array (n_rows,), with NaN for missing. Ordered levels count from 0."""
    values, is_valid = column
    if is_valid is not None:
        values = np.where(is_valid, values, np.nan)
    return np.array(values, float)


def encode_ranks(
    columns: Sequence[Sortable], n_rows: int, runner: ThreadRunner = SERIAL_RUNNER
) -> RankedColumns:
    """Return the dense ranks of columns that each have `n_rows` values."""
    out = allocate_ranked_columns(len(columns), n_rows)
    are_short = 0 < n_rows < _MIN_LONG_ROWS

    def rank_slice(indices: slice) -> None:
        stackable_by_dtype = defaultdict(list)
        for index in range(indices.start, indices.stop):
            values, is_valid = columns[index]
            if are_short and _is_stackable(values, is_valid):
                stackable_by_dtype[values.dtype].append(index)
            else:
                rank_column(out, index, values, is_valid)
        for stackable in stackable_by_dtype.values():
            block = np.array([columns[index][0] for index in stackable])
            rank_block(out, stackable, block)

    columns_per_task = max(_CELLS_PER_TASK // max(n_rows, 1), 1)
    tasks = ((indices,) for indices in split_into_slices(len(columns), columns_per_task))
    if n_rows < _MIN_THREADED_ROWS:
        runner = SERIAL_RUNNER
    list(runner.map(rank_slice, tasks))  # The map is lazy, and each task writes into `out`.
    return out


@overload
def take_rows(columns: RankedColumns, rows: Array) -> RankedColumns: ...
@overload
def take_rows(columns: CompactColumns, rows: Array) -> CompactColumns: ...
def take_rows(columns: Columns, rows: Array) -> Columns:
    """Return the columns ranked again within the given rows, whose indices must not repeat."""
    if isinstance(columns, CompactColumns):
        return compress(take_rows(block, rows) for block in iter_blocks(columns))
    if len(rows) < _MAX_SHARE_SORTED_AGAIN * columns.n_rows:
        codes = columns.codes[:, rows]
        values = np.where(codes < columns.n_levels[:, None], codes, np.nan)
        return encode_ranks([array_to_sortable(column) for column in values], len(rows))
    new_index = np.full(columns.n_rows, -1, np.int32)
    new_index[rows] = np.arange(len(rows))
    out = allocate_ranked_columns(columns.n_features, len(rows))
    rerank_subset(columns.as_writable(), new_index, out)
    return out


def take_target_rows(target: RankedColumns | None, rows: Array) -> RankedColumns | None:
    """Return `take_rows` of the target, or None if there is no target."""
    return None if target is None else take_rows(target, rows)


def _is_stackable(values: Array, is_valid: Array | None) -> bool:
    """Return whether the values can be sorted without their mask, as `rank_block` does."""
    if is_valid is None:
        return values.dtype.kind != "O"
    return values.dtype.kind == "f" and np.array_equal(is_valid, ~np.isnan(values))
