"""Classes, rank entropy, and rank mutual information (RMI) of columns and of sets of columns."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.encoding import Sortable, encode_ranks, take_rows, to_sortable
from rankmi.core.engine.pairs import RMI_KINDS, compute_rmi_tile
from rankmi.core.engine.progress import track_progress
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.kernels.sets import BLOCK_ROWS, count_class_members
from rankmi.errors import InputError, require_choice, require_integer
from rankmi.io.frames import TableLike, Values, as_table, convert_to_pandas
from rankmi.io.options import TableOptions
from rankmi.names import quote_text

Tail = Literal["dominance", "inferiority"]
Kind = Literal["unsupervised", Tail]
_TAILS = {"dominance": -1, "inferiority": 1}  # the sign under which a class is "at most this row"


def rmi(
    u: Values | TableLike,
    v: Values | TableLike,
    kind: Kind = "unsupervised",
    *,
    min_overlap: int | None = None,
) -> float:
    """Rank mutual information of two columns, or of two sets of attributes.

    Takes O(n log n) time for two columns, and O(n² d / 64) for sets of d columns in all.

    Parameters
    ----------
    u, v : 1-D or 2-D array-like
        Rows are matched by position, and those with a missing cell are left out.
    kind : "unsupervised", "dominance" or "inferiority"
        The first needs no known direction; the others are negative for a falling relation.
    min_overlap : int, optional
        The rows that must be left. By default 10, or all rows of a smaller table.

    Returns
    -------
    float
        In nats; NaN if too few rows are left.

    Raises
    ------
    InputError
        If the lengths differ, or a column has no order.

    Examples
    --------
    >>> round(rmi([1, 2, 3, 4], [8, 6, 4, 2]), 4)
    0.5918
    """
    require_choice("kind", kind, RMI_KINDS)
    if min_overlap is not None:
        require_integer("min_overlap", min_overlap, 2)
    left = _columns_of(u)
    right = _columns_of(v)
    rows = len(left[0][0])
    other_rows = len(right[0][0])
    if rows != other_rows or rows < 2:
        raise InputError(f"u and v need the same two or more rows, not {rows} and {other_rows}.")
    both = encode_ranks(left + right, rows)
    least = min_overlap or min(10, rows)
    if both.n_features == 2:
        return float(compute_rmi_tile(both.take([0]), both.take([1]), False, least, kind)[0, 0])
    both = _complete_rows(both)
    if both.n_rows < least:
        return float("nan")
    tails = list(_TAILS.values()) if kind == "unsupervised" else [_TAILS[kind]]
    of_u = {tail: _entropy(both.take(slice(len(left))), [tail] * len(left)) for tail in tails}
    of_v = {
        tail: _entropy(both.take(slice(len(left), None)), [tail] * len(right)) for tail in tails
    }
    return max(
        of_u[s] + of_v[t] - _entropy(both, [s] * len(left) + [t] * len(right))
        for s in tails
        for t in tails
    )


def rank_entropy(u: Values | TableLike, kind: Tail = "dominance") -> float:
    """Minus the mean log share of rows in each row's class.

    Parameters
    ----------
    u : 1-D or 2-D array-like
        A column or a set of attributes. Rows with a missing cell are left out.
    kind : "dominance" or "inferiority"
        Whether a row's class holds the rows at least as high, or at most as high.

    Returns
    -------
    float
        In nats; NaN if no row is complete.

    Raises
    ------
    InputError
        If a column has no order.

    Examples
    --------
    >>> round(rank_entropy([1, 1, 2, 2]), 4)
    0.3466
    """
    require_choice("kind", kind, _TAILS)
    columns = _columns_of(u)
    ranked = _complete_rows(encode_ranks(columns, len(columns[0][0])))
    return _entropy(ranked, [_TAILS[kind]] * ranked.n_features) if ranked.n_rows else float("nan")


def dominance_classes(data: Values | TableLike) -> list[Array]:
    """For each row, the rows at least as high in every column. Takes O(n²) memory.

    Parameters
    ----------
    data : 1-D or 2-D array-like
        A row with a missing cell has an empty class and belongs to none.

    Returns
    -------
    list of arrays
        Row positions.

    Raises
    ------
    InputError
        If a column has no order.

    Examples
    --------
    >>> [members.tolist() for members in dominance_classes([1, 3, 2])]
    [[0, 1, 2], [1], [1, 2]]
    """
    return _classes(data, np.greater_equal)


def inferiority_classes(data: Values | TableLike) -> list[Array]:
    """For each row, the rows at most as high in every column. Takes O(n²) memory.

    Parameters
    ----------
    data : 1-D or 2-D array-like
        A row with a missing cell has an empty class and belongs to none.

    Returns
    -------
    list of arrays
        Row positions.

    Raises
    ------
    InputError
        If a column has no order.

    Examples
    --------
    >>> [members.tolist() for members in inferiority_classes([1, 3, 2])]
    [[0], [0, 1, 2], [0, 2]]
    """
    return _classes(data, np.less_equal)


def _classes(data: Any, compare: np.ufunc) -> list[Array]:
    columns = _columns_of(data)
    ranked = encode_ranks(columns, len(columns[0][0]))
    complete = _is_complete(ranked)
    return [
        np.flatnonzero(compare(ranked.codes, ranked.codes[:, [row]]).all(axis=0) & complete & whole)
        for row, whole in enumerate(complete)
    ]


def _columns_of(data: Any) -> list[Sortable]:
    data = convert_to_pandas(data)
    if isinstance(data, list | tuple | range) and not any(map(np.ndim, data[:1])):
        frame = pd.DataFrame({0: _exact_series(list(data))})
    elif getattr(data, "ndim", 2) == 1 and not getattr(data.dtype, "names", None):
        frame = pd.Series(data).to_frame()
    else:
        frame = as_table(data, TableOptions()).frame
    columns = []
    for name, series in frame.items():
        if (values := to_sortable(series)) is None:
            raise InputError(
                f"Column {quote_text(name)} has no order. Use numbers or an ordered categorical."
            )
        columns.append(values)
    if not columns:
        raise InputError("A set of attributes needs at least one column.")
    return columns


def _exact_series(values: list[Any]) -> pd.Series:
    """pandas would turn whole numbers beside a gap into floats, and tie those past 2**53."""
    large = any(isinstance(value, int) and abs(value) > 2**53 for value in values)
    return pd.Series(values, dtype=object if large else None)


def _is_complete(ranked: RankedColumns) -> Array:
    return np.logical_and.reduce(ranked.codes < ranked.n_levels[:, None])


def _complete_rows(ranked: RankedColumns) -> RankedColumns:
    complete = _is_complete(ranked)
    return ranked if complete.all() else take_rows(ranked, np.flatnonzero(complete))


def _entropy(ranked: RankedColumns, tails: list[int]) -> float:
    turned = np.array(tails)[:, None] < 0
    codes = np.where(turned, ranked.n_levels[:, None] - 1 - ranked.codes, ranked.codes)
    if ranked.n_features == 1:
        sizes = np.bincount(codes[0]).cumsum()[codes[0]]
    else:
        sizes = np.zeros(ranked.n_rows, np.int64)
        starts = range(0, ranked.n_rows, BLOCK_ROWS)
        for start in track_progress(starts, "Counting classes", len(starts)):
            count_class_members(codes, ranked.n_levels, start, sizes)
    return float(np.log(ranked.n_rows / sizes).mean())
