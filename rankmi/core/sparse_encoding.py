"""Encode columns as ranks when some of them are sparse, making only one block dense at a time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.compact import Columns, compress, split_into_blocks
from rankmi.core.encoding import Sortable, array_to_sortable, encode_ranks
from rankmi.core.engine.runners import ThreadRunner
from rankmi.core.kernels.columns import RankedColumns, allocate_ranked_columns
from rankmi.names import Name

# If the input leaves out fewer of its cells, compact ranks save too little to repay their time.
_MIN_SHARE_UNSTORED = 0.5


class SparseColumn(NamedTuple):
    """A column of numbers or booleans, of which only some are stored."""

    n_rows: int
    rows: Array  # (n_stored,)
    values: Array  # (n_stored,)
    fill_value: Any  # the value of every other row, which may be NaN or NA


Column = Sortable | SparseColumn


def extract_sparse_columns(frame: pd.DataFrame) -> dict[Name, SparseColumn]:
    """Return the columns that have a sparse dtype of numbers or booleans."""
    columns: dict[Name, SparseColumn] = {}
    if not any(isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes.tolist()):
        return columns  # Visiting each column of a wide table is slow.
    for name, series in frame.items():
        if isinstance(series.dtype, pd.SparseDtype) and series.dtype.kind in "fiub":
            array: Any = series.array
            rows = array.sp_index.indices
            columns[name] = SparseColumn(len(array), rows, array.sp_values, array.fill_value)
    return columns


def densify(column: Column) -> Sortable:
    """Return a column with a value for every row. One that is not sparse is returned as it is."""
    if not isinstance(column, SparseColumn):
        return column
    dtype = column.values.dtype
    fills_with_missing = pd.isna(column.fill_value)
    placeholder = np.nan if dtype.kind == "f" else 0
    values = np.full(column.n_rows, placeholder if fills_with_missing else column.fill_value, dtype)
    values[column.rows] = column.values
    if dtype.kind == "f" or not fills_with_missing:
        return array_to_sortable(values)
    # Integers cannot hold NaN, and as floats the large ones would be rounded.
    is_valid = np.zeros(column.n_rows, bool)
    is_valid[column.rows] = True
    return values, is_valid


def encode_columns(
    columns: Sequence[Column], n_rows: int, runner: ThreadRunner, may_compress: bool
) -> Columns:
    """Return the ranks of the columns, in compact form if that is allowed and saves memory.

    The compact form suits work that passes over the columns a few times, as scoring them against a
    target does. Comparing all pairs would expand each block again for every other block.
    """

    def encode(features: slice) -> RankedColumns:
        return encode_ranks([densify(column) for column in columns[features]], n_rows, runner)

    sparse_columns = [column for column in columns if isinstance(column, SparseColumn)]
    if not sparse_columns:
        return encode(slice(None))
    slices = split_into_blocks(len(columns), n_rows)
    n_unstored = sum(n_rows - len(column.rows) for column in sparse_columns)
    if may_compress and n_unstored >= _MIN_SHARE_UNSTORED * n_rows * len(columns):
        return compress(map(encode, slices))
    ranked = allocate_ranked_columns(len(columns), n_rows)
    for features in slices:
        for whole_array, block_array in zip(ranked, encode(features), strict=True):
            whole_array[features] = block_array
    return ranked
