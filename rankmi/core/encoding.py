"""Encode columns of values as dense integer ranks, which are all that the kernels see.

Values are compared in their own dtype, so integers that a float cannot hold are still ranked
exactly. There are three routes, which give the same ranks: short columns are sorted together, long
columns of small whole numbers are counted, and any other column is sorted by itself.
"""

import decimal
import numbers
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.engine.runners import SERIAL_RUNNER, ThreadRunner
from rankmi.core.engine.tiles import split_into_slices
from rankmi.core.kernels.columns import RankedColumns, allocate_ranked_columns
from rankmi.core.kernels.rerank import rerank_subset

# A column's values (n_rows,), and a mask of those that are not missing. The mask may be None if no
# value is missing.
Sortable = tuple[Array, Array | None]

_MIN_LONG_ROWS = 500  # From this length, the faster sorts repay their overhead for each column.
_MIN_THREADED_ROWS = 15_000  # On shorter columns, threads mostly wait for the GIL.
_CELLS_PER_TASK = 100_000

_NANOSECONDS_PER_UNIT = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}

_ALL_BYTES = np.arange(256, dtype=np.uint8)
_MISSING_BYTE = 255
_MAX_COUNTED_RANGE = 100  # Differences below this fit even a signed byte.
_MAX_COUNTED_MAGNITUDE = 2**31  # A float measures the range of larger integers inexactly.

# A column with more than 35 distinct values among its first 40 is not worth testing for counting.
_N_PROBED_VALUES = 40
_MAX_PROBED_LEVELS = 35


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
                _rank_column(out, index, values, is_valid)
        for stackable in stackable_by_dtype.values():
            block = np.array([columns[index][0] for index in stackable])
            _rank_block(out, stackable, block)

    columns_per_task = max(_CELLS_PER_TASK // max(n_rows, 1), 1)
    tasks = ((indices,) for indices in split_into_slices(len(columns), columns_per_task))
    if n_rows < _MIN_THREADED_ROWS:
        runner = SERIAL_RUNNER
    list(runner.map(rank_slice, tasks))  # The map is lazy, and each task writes into `out`.
    return out


def take_rows(columns: RankedColumns, rows: Array) -> RankedColumns:
    """Return the columns ranked again within the given rows, whose indices must not repeat."""
    new_index = np.full(columns.n_rows, -1, np.int32)
    new_index[rows] = np.arange(len(rows))
    out = allocate_ranked_columns(columns.n_features, len(rows))
    rerank_subset(columns.as_writable(), new_index, out)
    return out


def take_target_rows(target: RankedColumns | None, rows: Array) -> RankedColumns | None:
    """Return `take_rows` of the target, or None if there is no target."""
    return None if target is None else take_rows(target, rows)


def _is_stackable(values: Array, is_valid: Array | None) -> bool:
    """Return whether the values can be sorted without their mask, as `_rank_block` does."""
    if is_valid is None:
        return values.dtype.kind != "O"
    return values.dtype.kind == "f" and np.array_equal(is_valid, ~np.isnan(values))


def _rank_block(out: RankedColumns, indices: list[int], block: Array) -> None:
    """Write the ranks of `block` (n_columns, n_rows) into those columns of `out`."""
    order = np.argsort(block, axis=1)
    flat_order = order + out.n_rows * np.arange(len(block))[:, None]
    sorted_values = block.take(flat_order)
    is_valid = pd.notna(sorted_values)

    # NaN sorts last. Only the first NaN starts a new code, so all missing values share the last.
    starts_code = (sorted_values[:, 1:] != sorted_values[:, :-1]) & is_valid[:, :-1]
    sorted_codes = np.zeros(block.shape, np.uint32)
    np.cumsum(starts_code, axis=1, out=sorted_codes[:, 1:])
    codes = np.empty(block.size, np.uint32)
    codes[flat_order] = sorted_codes

    out.codes[indices] = codes.reshape(block.shape)
    out.order[indices] = order
    out.n_valid[indices] = is_valid.sum(axis=1)
    out.n_levels[indices] = sorted_codes[:, -1] + is_valid[:, -1]


def _rank_column(out: RankedColumns, index: int, values: Array, is_valid: Array | None) -> None:
    """Write the ranks of one column into column `index` of `out`."""
    values = np.ascontiguousarray(values)
    offsets = _to_byte_offsets(values, is_valid)
    if offsets is None:
        _rank_by_sorting(out, index, values, is_valid)
    else:
        _rank_by_counting(out, index, offsets)


def _rank_by_sorting(out: RankedColumns, index: int, values: Array, is_valid: Array | None) -> None:
    order = out.order[index]
    if is_valid is None:
        sorted_rows = _argsort(values)
    else:
        valid_rows = np.flatnonzero(is_valid)
        sorted_rows = valid_rows[_argsort(values[valid_rows])]
        order[len(valid_rows) :] = np.flatnonzero(~is_valid)  # Missing values go last.
    n_valid = len(sorted_rows)
    order[:n_valid] = sorted_rows

    sorted_values = values[sorted_rows]
    sorted_codes = np.zeros(n_valid, np.uint32)
    np.cumsum(sorted_values[1:] != sorted_values[:-1], out=sorted_codes[1:], dtype=np.uint32)
    n_levels = int(sorted_codes[-1]) + 1 if n_valid else 0

    codes = out.codes[index]
    codes[order[n_valid:]] = n_levels
    codes[sorted_rows] = sorted_codes
    out.n_levels[index] = n_levels
    out.n_valid[index] = n_valid


def _argsort(values: Array) -> Array:
    """Return the indices that sort `values`, none of which may be missing.

    numpy's sort is three times as fast as its argsort. So each value is turned into an integer key
    whose lowest bits are replaced by its index, and the keys are sorted. The few values that
    differed only in those bits are put in order afterwards.
    """
    if values.dtype.kind == "O" or len(values) < _MIN_LONG_ROWS:
        return np.argsort(values, kind="stable")
    bits = np.add(values, 0.0, dtype=np.float64).view(np.int64)  # Adding 0.0 makes -0.0 into 0.0.
    # The bits of negative floats sort backwards, so all but their sign bit are flipped.
    keys = bits ^ ((bits >> 63) & (2**63 - 1))
    index_mask = (1 << len(values).bit_length()) - 1
    keys = (keys & ~index_mask) | np.arange(len(values))
    keys.sort()
    order = keys & index_mask

    nearly_sorted = values[order]
    if (nearly_sorted[1:] < nearly_sorted[:-1]).any():
        return order[np.argsort(nearly_sorted, kind="stable")]
    return order


def _to_byte_offsets(values: Array, is_valid: Array | None) -> Array | None:
    """Return each value's distance from the lowest as a byte, or None if that would lose something.

    This suits long columns of whole numbers in a narrow range, such as the answers to a survey.
    A missing value becomes `_MISSING_BYTE`.
    """
    if values.dtype.kind not in "fiu" or len(values) < _MIN_LONG_ROWS:
        return None
    if len(set(values[:_N_PROBED_VALUES].tolist())) > _MAX_PROBED_LEVELS:
        return None
    with np.errstate(invalid="ignore", over="ignore"):
        lowest = np.fmin.reduce(values)
        highest = np.fmax.reduce(values)
        is_narrow = float(highest) - float(lowest) < _MAX_COUNTED_RANGE
        is_small = abs(float(lowest)) < _MAX_COUNTED_MAGNITUDE
        if not (is_narrow and is_small):
            return None
        offsets = (values - lowest).astype(np.uint8)
        if values.dtype.kind == "f":
            n_valid = len(values) if is_valid is None else np.count_nonzero(is_valid)
            n_exact = np.count_nonzero(offsets + lowest == values)
            if n_exact != n_valid:
                return None
    if is_valid is None:
        return offsets
    return offsets | (~is_valid * np.uint8(_MISSING_BYTE))


def _rank_by_counting(out: RankedColumns, index: int, offsets: Array) -> None:
    order = np.argsort(offsets, kind="stable")  # For bytes, numpy uses a counting sort.
    counts = np.diff(np.searchsorted(offsets, _ALL_BYTES, "right", order), prepend=0)
    occurs = counts > 0
    code_by_byte = np.cumsum(occurs, dtype=np.uint8) - occurs
    # `translate` looks up every byte in a table, without making an array of indices first.
    codes = offsets.tobytes().translate(code_by_byte.tobytes())

    out.order[index] = order
    out.codes[index] = np.frombuffer(codes, np.uint8)
    out.n_levels[index] = code_by_byte[_MISSING_BYTE]
    out.n_valid[index] = len(offsets) - counts[_MISSING_BYTE]
