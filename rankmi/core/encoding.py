"""Values to integer ranks. Nothing passes through a float that it does not fit."""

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

Sortable = tuple[Array, Array | None]  # values, and which are present if some are not
_LONG = 500  # rows, from which a column repays a treatment of its own
_BYTES = np.arange(256, dtype=np.uint8)
_LEAST_THREADED_ROWS = 15_000  # on shorter columns, threads mostly wait for the GIL


def to_sortable(series: pd.Series | Array) -> Sortable | None:
    """The column as values that sort in its own order, or None if it has no order."""
    if isinstance(series, np.ndarray):
        return array_to_sortable(series)
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "fiub":
        return array_to_sortable(series.to_numpy())
    present = series.notna().to_numpy()
    if isinstance(dtype, pd.CategoricalDtype):
        if dtype.ordered:
            return series.cat.codes.to_numpy(), present
    elif dtype.kind in "fiub":
        plain = getattr(dtype, "numpy_dtype", getattr(dtype, "subtype", None))
        values = series.to_numpy(plain, na_value=False if dtype.kind == "b" else 0)
        return values, present & pd.notna(values)
    elif dtype.kind == "m":
        return series.to_numpy("m8[ns]").view(np.int64), present
    elif dtype.kind == "O" and not isinstance(dtype, pd.StringDtype):
        values = series.to_numpy(object)
        real = (numbers.Real, decimal.Decimal, np.bool_)
        if all(isinstance(value, real) for value in values[present]):
            return values, present
    return None


def to_floats(ordered: Sortable) -> Array:
    """A new array with NaN for gaps; ordered levels count from 0."""
    values, present = ordered
    return np.array(values if present is None else np.where(present, values, np.nan), float)


def array_to_sortable(values: Array) -> Sortable:
    if values.dtype.kind != "f":
        return values, None
    is_gap = np.isnan(values)
    return values, ~is_gap if np.count_nonzero(is_gap) else None


def _argsort(values: Array) -> Array:
    """numpy sorts values three times faster than positions, so each position rides in the low bits
    of its value. The few values that those bits had told apart are put right afterwards."""
    if values.dtype.kind == "O" or len(values) < _LONG:
        return np.argsort(values, kind="stable")
    bits = np.add(values, 0.0, dtype=np.float64).view(np.int64)  # adding 0.0 turns -0.0 into 0.0
    low = (1 << len(values).bit_length()) - 1
    in_order = bits ^ ((bits >> 63) & (2**63 - 1))  # negative floats count backwards
    keys = in_order & ~low | np.arange(len(values))
    keys.sort()
    rising = keys & low
    nearly = values[rising]
    if (nearly[1:] < nearly[:-1]).any():
        return rising[np.argsort(nearly, kind="stable")]
    return rising


def _as_bytes(values: Array, present: Array | None) -> Array | None:
    """Whole numbers of a narrow range, such as answers, counted from the lowest; 255 for a gap."""
    if values.dtype.kind not in "fiu" or len(values) < _LONG or len(set(values[:40].tolist())) > 35:
        return None
    with np.errstate(invalid="ignore", over="ignore"):
        lowest = np.fmin.reduce(values)
        highest = np.fmax.reduce(values)
        if not float(highest) - float(lowest) < 100 or not abs(float(lowest)) < 2**31:
            return None
        small = (values - lowest).astype(np.uint8)
        if values.dtype.kind == "f":
            wanted = len(values) if present is None else np.count_nonzero(present)
            if np.count_nonzero(small + lowest == values) != wanted:
                return None
    return small if present is None else small | (~present * np.uint8(255))


def _count_into(out: RankedColumns, column: int, small: Array) -> None:
    order = np.argsort(small, kind="stable")  # for bytes, a counting sort
    sizes = np.diff(np.searchsorted(small, _BYTES, "right", order), prepend=0)
    level_of = np.cumsum(sizes > 0, dtype=np.uint8) - (sizes > 0)
    out.order[column] = order
    out.codes[column] = np.frombuffer(small.tobytes().translate(level_of.tobytes()), np.uint8)
    out.n_levels[column] = level_of[255]
    out.n_valid[column] = len(small) - sizes[255]


def _rank_into(out: RankedColumns, column: int, values: Array, present: Array | None) -> None:
    values = np.ascontiguousarray(values)
    if (small := _as_bytes(values, present)) is not None:
        _count_into(out, column, small)
        return
    order = out.order[column]
    codes = out.codes[column]
    if present is None:
        rising = _argsort(values)
    else:  # gaps go last
        rows = np.flatnonzero(present)
        rising = rows[_argsort(values[rows])]
        order[len(rows) :] = np.flatnonzero(~present)
    filled = len(rising)
    order[:filled] = rising
    ordered = values[rising]
    dense = np.zeros(filled, np.uint32)
    np.cumsum(ordered[1:] != ordered[:-1], out=dense[1:], dtype=np.uint32)
    levels = int(dense[-1]) + 1 if filled else 0
    codes[order[filled:]] = levels
    codes[rising] = dense
    out.n_levels[column] = levels
    out.n_valid[column] = filled


def _rank_block_into(out: RankedColumns, which: list[int], block: Array) -> None:
    """Short columns of one type, with NaN for gaps, as an array (columns, rows)."""
    order = np.argsort(block, axis=1)
    cells = order + out.n_rows * np.arange(len(block))[:, None]
    rising = block.take(cells)
    is_filled = pd.notna(rising)  # NaN sorts last
    dense = np.zeros(block.shape, np.uint32)
    np.cumsum((rising[:, 1:] != rising[:, :-1]) & is_filled[:, :-1], axis=1, out=dense[:, 1:])
    codes = np.empty(block.size, np.uint32)
    codes[cells] = dense
    out.codes[which] = codes.reshape(block.shape)
    out.order[which] = order
    out.n_valid[which] = is_filled.sum(axis=1)
    out.n_levels[which] = dense[:, -1] + is_filled[:, -1]


def encode_ranks(
    columns: Sequence[Sortable], rows: int, runner: ThreadRunner = SERIAL_RUNNER
) -> RankedColumns:
    out = allocate_ranked_columns(len(columns), rows)

    def rank_span(span: slice) -> None:
        by_type = defaultdict(list)
        for column in range(span.start, span.stop):
            values, present = columns[column]
            if 0 < rows < _LONG and _marks_own_gaps(values, present):
                by_type[values.dtype].append(column)
            else:
                _rank_into(out, column, values, present)
        for which in by_type.values():
            _rank_block_into(out, which, np.array([columns[column][0] for column in which]))

    parts = split_into_slices(len(columns), max(100_000 // max(rows, 1), 1))
    runner = runner if rows >= _LEAST_THREADED_ROWS else SERIAL_RUNNER
    list(runner.map(rank_span, ((part,) for part in parts)))
    return out


def _marks_own_gaps(values: Array, present: Array | None) -> bool:
    if present is None:
        return values.dtype.kind != "O"
    return values.dtype.kind == "f" and np.array_equal(present, ~np.isnan(values))


def take_target_rows(target: RankedColumns | None, rows: Array) -> RankedColumns | None:
    return None if target is None else take_rows(target, rows)


def take_rows(columns: RankedColumns, rows: Array) -> RankedColumns:
    """The columns ranked among the given distinct row positions alone."""
    new_position = np.full(columns.n_rows, -1, np.int32)
    new_position[rows] = np.arange(len(rows))
    out = allocate_ranked_columns(columns.n_features, len(rows))
    rerank_subset(columns.as_writable(), new_position, out)
    return out
