"""Four ways to sort values into dense ranks. All give the same codes.

- Short columns are sorted together, as one block.
- In a very long column with many repeats, such as rounded amounts, only the distinct values are
  sorted.
- A long column of small whole numbers, such as the answers to a survey, is counted as bytes.
- Any other column is sorted by itself.
"""

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.kernels.distinct import number_distinct, sort_by_codes

_MIN_KEYED_ROWS = 200  # On shorter columns, making integer keys takes longer than it saves.
_LARGEST_KEY = 2**63 - 1

_ALL_BYTES = np.arange(256, dtype=np.uint8)
_MISSING_BYTE = 255
_MAX_COUNTED_RANGE = 100  # Differences below this fit even a signed byte.
_MAX_COUNTED_MAGNITUDE = 2**31  # A float measures the range of larger integers inexactly.

# A column with more than 35 distinct values among its first 40 is not worth testing for counting.
_N_PROBED_VALUES = 40
_MAX_PROBED_LEVELS = 35

_MIN_HASHED_ROWS = 50_000  # On shorter columns, hashing would not repay its compilation.
_N_PROBED_FOR_REPEATS = 1_000
# The small hash table is tried first, because it stays in the cache. Each is filled to a quarter.
_HASH_SLOT_BITS = (16, 19)
_MIN_ROWS_PER_HASHED_VALUE = 4


def rank_block(out: RankedColumns, indices: list[int], block: Array) -> None:
    """Write the ranks of `block` (n_columns, n_rows) into those columns of `out`."""
    order = _argsort(block)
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


def rank_column(out: RankedColumns, index: int, values: Array, is_valid: Array | None) -> None:
    """Write the ranks of one column into column `index` of `out`."""
    values = np.ascontiguousarray(values)
    if _try_ranking_by_hashing(out, index, values, is_valid):
        return
    offsets = _to_byte_offsets(values, is_valid)
    if offsets is None:
        _rank_by_sorting(out, index, values, is_valid)
    else:
        _rank_by_counting(out, index, offsets)


def _try_ranking_by_hashing(
    out: RankedColumns, index: int, values: Array, is_valid: Array | None
) -> bool:
    """Rank the column by sorting its distinct values, or return False if it has too many."""
    codes = out.codes[index]
    first_rows = _number_distinct_values(values, codes)
    if first_rows is None:
        return False
    is_in_use = np.ones(len(first_rows), bool)
    if is_valid is not None:
        # The value under a mask may be anything, so missing values get a number of their own.
        codes[~is_valid] = len(first_rows)
        is_in_use = np.bincount(codes, minlength=len(first_rows))[: len(first_rows)] > 0
    # Different bits can be equal values, as 0.0 and -0.0 are, so those are merged here.
    levels, level_codes = np.unique(values[first_rows[is_in_use]], return_inverse=True)
    code_by_number = np.full(len(first_rows) + 1, len(levels), np.uint32)
    code_by_number[:-1][is_in_use] = level_codes

    sort_by_codes(code_by_number, np.zeros(len(levels) + 2, np.uint32), codes, out.order[index])
    out.n_levels[index] = len(levels)
    out.n_valid[index] = len(values) if is_valid is None else np.count_nonzero(is_valid)
    return True


def _number_distinct_values(values: Array, numbers: Array) -> Array | None:
    """Give equal values equal `numbers`, and return the first row that has each number.

    Return None if the column is too short, or has too many distinct values, for that to pay.
    """
    if len(values) < _MIN_HASHED_ROWS or values.dtype.kind not in "fiu" or values.itemsize > 8:
        return None
    probed = values[:: len(values) // _N_PROBED_FOR_REPEATS]
    if len(np.unique(probed, equal_nan=False)) == len(probed):
        return None
    keys = values.view(f"u{values.itemsize}").astype(np.uint64, copy=False)
    keys.flags.writeable = False  # numba would otherwise compile for both kinds of array.
    for slot_bits in _HASH_SLOT_BITS:
        max_distinct = min(2**slot_bits // 4, len(values) // _MIN_ROWS_PER_HASHED_VALUE)
        first_rows = np.empty(max_distinct, np.int64)
        n_distinct = number_distinct(keys, slot_bits, first_rows, numbers)
        if n_distinct >= 0:
            return first_rows[:n_distinct]
    return None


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
    """Return the indices that sort `values` along the last axis, with any NaN last.

    numpy's sort is three times as fast as its argsort. So each value is turned into an integer key
    whose lowest bits are replaced by its index, and the keys are sorted. The few values that
    differed only in those bits are put in order afterwards.
    """
    n_values = values.shape[-1]
    if values.dtype.kind == "O" or n_values < _MIN_KEYED_ROWS:
        return np.argsort(values)
    with np.errstate(over="ignore"):  # A long double may be too large for a key.
        floats = np.add(values, 0.0, dtype=np.float64)  # Adding 0.0 makes -0.0 into 0.0.
    keys = floats.view(np.int64)
    keys[np.isnan(floats)] = _LARGEST_KEY
    # The bits of negative floats sort backwards, so all but their sign bit are flipped.
    keys ^= (keys >> 63) & _LARGEST_KEY
    index_mask = (1 << n_values.bit_length()) - 1
    keys &= ~index_mask
    keys |= np.arange(n_values)
    keys.sort()
    order = keys & index_mask

    nearly_sorted = np.take_along_axis(values, order, -1)
    if (nearly_sorted[..., 1:] < nearly_sorted[..., :-1]).any():
        return np.take_along_axis(order, np.argsort(nearly_sorted, kind="stable"), -1)
    return order


def _to_byte_offsets(values: Array, is_valid: Array | None) -> Array | None:
    """Return each value's distance from the lowest as a byte, or None if that would lose something.

    This suits long columns of whole numbers in a narrow range, such as the answers to a survey.
    A missing value becomes `_MISSING_BYTE`.
    """
    if values.dtype.kind not in "fiu" or len(values) == 0:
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
