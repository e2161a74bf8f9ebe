"""Rank mutual information (RMI), rank entropy, and dominance and inferiority classes."""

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
from rankmi.features.usability import resolve_min_overlap
from rankmi.io.frames import TableLike, Values, as_table, convert_to_pandas
from rankmi.io.options import TableOptions
from rankmi.names import quote_text

Tail = Literal["dominance", "inferiority"]
Kind = Literal["unsupervised", Tail]

# Only inferiority classes are counted. A dominance class is that of the reversed column.
_SIGN_BY_TAIL = {"dominance": -1, "inferiority": 1}
_MAX_EXACT_FLOAT = 2**53  # A float cannot hold every integer above this.


def rmi(
    u: Values | TableLike,
    v: Values | TableLike,
    kind: Kind = "unsupervised",
    *,
    min_overlap: int | None = None,
) -> float:
    """Compute the rank mutual information (RMI) of two columns, or of two sets of features.

    RMI measures how much the order of the rows on `u` says about their order on `v`. It depends
    only on ranks, so an increasing transformation of a column does not change it.

    Parameters
    ----------
    u, v : array-like of shape (n_samples,) or (n_samples, n_features)
        Each is one column or a set of features, holding numbers or ordered categoricals. Rows are
        matched by position, and those with a missing value are left out.
    kind : {"unsupervised", "dominance", "inferiority"}, default="unsupervised"
        The kind of RMI. "unsupervised" needs no known directions. The other two are negative where
        one column falls as the other rises.
    min_overlap : int, optional
        The number of complete rows that are needed. By default it is 10, or half of the rows if
        that is less, and at least 2.

    Returns
    -------
    float
        The RMI in nats, or NaN if there are fewer than `min_overlap` complete rows.

    Raises
    ------
    InputError
        If `u` and `v` differ in length or have fewer than two rows, if a column has no order, or
        if an option is invalid.

    See Also
    --------
    rmi_matrix : The RMI of every pair of columns in a table.
    rank_entropy : The rank entropy of one column or set of features.
    select : Feature selection by RMI.

    Notes
    -----
    A row's dominance class G holds the rows that are at least as high in every feature of a set,
    and its inferiority class L holds those that are at most as high. For n rows, sets U and V, and
    S and T each either G or L [1]_::

        RMI_ST(U, V) = mean over rows of ln( n |S_U ∩ T_V| / (|S_U| |T_V|) )

    "dominance" is RMI_GG and "inferiority" is RMI_LL. "unsupervised" is the largest of RMI_GG,
    RMI_LL, RMI_GL and RMI_LG, so a set is only ever reversed as a whole. That formula is a
    reconstruction from the text and the worked example of [2]_.

    It takes O(n log n) time for two columns, and O(n² d / 64) for sets with d columns in all.

    References
    ----------
    .. [1] Hu, Guo, Yu and Liu, "Information entropy for ordinal classification", Science China
       Information Sciences 53(6), 2010.
    .. [2] Li Chunguo, Zhang Chunqin and Li Haifeng, Journal of Hebei University (Natural Science
       Edition) 2020(2), 200-204.

    Examples
    --------
    >>> import rankmi
    >>> round(rankmi.rmi([1, 2, 3, 4], [8, 6, 4, 2]), 4)
    0.5918

    The directed kinds are negative here, because one column falls as the other rises.

    >>> round(rankmi.rmi([1, 2, 3, 4], [8, 6, 4, 2], kind="dominance"), 4)
    -0.2027
    """
    require_choice("kind", kind, RMI_KINDS)
    if min_overlap is not None:
        require_integer("min_overlap", min_overlap, 2)
    columns_u, n_rows = _read_columns(u)
    columns_v, n_rows_v = _read_columns(v)
    if n_rows != n_rows_v or n_rows < 2:
        raise InputError(
            "u and v must have the same number of rows, and at least two, but they have "
            f"{n_rows} and {n_rows_v}."
        )
    ranked = encode_ranks(columns_u + columns_v, n_rows)
    min_overlap = resolve_min_overlap(min_overlap, n_rows)
    if ranked.n_features == 2:
        tile = compute_rmi_tile(ranked.take([0]), ranked.take([1]), False, min_overlap, kind)
        return float(tile[0, 0])
    ranked = _drop_incomplete_rows(ranked)
    if ranked.n_rows < min_overlap:
        return float("nan")
    return _compute_rmi_of_sets(ranked, len(columns_u), kind)


def rank_entropy(u: Values | TableLike, kind: Tail = "dominance") -> float:
    """Compute the rank entropy of a column, or of a set of features.

    Rank entropy measures how finely the values order the rows. It is 0 for a constant column.

    Parameters
    ----------
    u : array-like of shape (n_samples,) or (n_samples, n_features)
        One column or a set of features, holding numbers or ordered categoricals. Rows with a
        missing value are left out.
    kind : {"dominance", "inferiority"}, default="dominance"
        Whether a row's class holds the rows that are at least as high in every feature, or those
        that are at most as high.

    Returns
    -------
    float
        The entropy in nats, or NaN if no row is complete.

    Raises
    ------
    InputError
        If a column has no order, or `kind` is invalid.

    See Also
    --------
    rmi : The rank mutual information of two columns or sets of features.
    dominance_classes : The rows that are at least as high in every column.
    inferiority_classes : The rows that are at most as high in every column.

    Notes
    -----
    For n rows, with S_U a row's dominance or inferiority class on the set U [1]_::

        H_S(U) = mean over rows of ln( n / |S_U| )

    References
    ----------
    .. [1] Hu, Guo, Yu and Liu, "Information entropy for ordinal classification", Science China
       Information Sciences 53(6), 2010.

    Examples
    --------
    >>> import rankmi
    >>> round(rankmi.rank_entropy([1, 1, 2, 2]), 4)
    0.3466
    """
    require_choice("kind", kind, _SIGN_BY_TAIL)
    ranked = _drop_incomplete_rows(encode_ranks(*_read_columns(u)))
    if not ranked.n_rows:
        return float("nan")
    return _compute_entropy(ranked, [_SIGN_BY_TAIL[kind]] * ranked.n_features)


def dominance_classes(data: Values | TableLike) -> list[Array]:
    """Find the dominance class of each row: the rows that are at least as high in every column.

    Parameters
    ----------
    data : array-like of shape (n_samples,) or (n_samples, n_features)
        One column or a set of features, holding numbers or ordered categoricals.

    Returns
    -------
    list of ndarray
        For each row, the positions of the rows in its class, which include its own. A row with a
        missing value has an empty class, and belongs to no other row's class.

    Raises
    ------
    InputError
        If a column has no order, as text has none.

    See Also
    --------
    inferiority_classes : The rows that are at most as high in every column.
    rank_entropy : The entropy that the sizes of these classes define.

    Notes
    -----
    The dominance class [1]_ of row i is::

        G(i) = { j : x[j, f] >= x[i, f] for every feature f }

    The result takes O(n²) memory for n rows. `rmi` and `rank_entropy` only count the classes, and
    do not store them.

    References
    ----------
    .. [1] Hu, Guo, Yu and Liu, "Information entropy for ordinal classification", Science China
       Information Sciences 53(6), 2010.

    Examples
    --------
    >>> import rankmi
    >>> [members.tolist() for members in rankmi.dominance_classes([1, 3, 2])]
    [[0, 1, 2], [1], [1, 2]]
    """
    return _find_classes(data, np.greater_equal)


def inferiority_classes(data: Values | TableLike) -> list[Array]:
    """Find the inferiority class of each row: the rows that are at most as high in every column.

    Parameters
    ----------
    data : array-like of shape (n_samples,) or (n_samples, n_features)
        One column or a set of features, holding numbers or ordered categoricals.

    Returns
    -------
    list of ndarray
        For each row, the positions of the rows in its class, which include its own. A row with a
        missing value has an empty class, and belongs to no other row's class.

    Raises
    ------
    InputError
        If a column has no order, as text has none.

    See Also
    --------
    dominance_classes : The rows that are at least as high in every column.
    rank_entropy : The entropy that the sizes of these classes define.

    Notes
    -----
    The inferiority class [1]_ of row i is::

        L(i) = { j : x[j, f] <= x[i, f] for every feature f }

    The result takes O(n²) memory for n rows. `rmi` and `rank_entropy` only count the classes, and
    do not store them.

    References
    ----------
    .. [1] Hu, Guo, Yu and Liu, "Information entropy for ordinal classification", Science China
       Information Sciences 53(6), 2010.

    Examples
    --------
    >>> import rankmi
    >>> [members.tolist() for members in rankmi.inferiority_classes([1, 3, 2])]
    [[0], [0, 1, 2], [0, 2]]
    """
    return _find_classes(data, np.less_equal)


def _find_classes(data: Any, compare: np.ufunc) -> list[Array]:
    """Return, for each row, the rows for which `compare(theirs, its own)` holds in every column."""
    ranked = encode_ranks(*_read_columns(data))
    is_complete = _find_complete_rows(ranked)
    classes = []
    for row in range(ranked.n_rows):
        is_member = compare(ranked.codes, ranked.codes[:, [row]]).all(axis=0)
        classes.append(np.flatnonzero(is_member & is_complete & is_complete[row]))
    return classes


def _read_columns(data: Any) -> tuple[list[Sortable], int]:
    """Return the columns of a vector or a table, and their number of rows."""
    data = convert_to_pandas(data)
    if isinstance(data, list | tuple | range) and not any(map(np.ndim, data[:1])):  # a flat list
        frame = pd.DataFrame({0: _to_exact_series(list(data))})
    elif getattr(data, "ndim", 2) == 1 and not getattr(data.dtype, "names", None):  # a plain vector
        frame = pd.Series(data).to_frame()
    else:
        frame = as_table(data, TableOptions()).frame
    columns = []
    for name, series in frame.items():
        values = to_sortable(series)
        if values is None:
            raise InputError(
                f"Column {quote_text(name)} has no order. Use numbers or an ordered categorical."
            )
        columns.append(values)
    if not columns:
        raise InputError("A set of features needs at least one column.")
    return columns, len(frame)


def _to_exact_series(values: list[Any]) -> pd.Series:
    """Return the values as a Series in which large integers stay exact.

    pandas converts integers to floats if a value is missing, which would tie some above 2**53.
    """
    has_large = any(isinstance(value, int) and abs(value) > _MAX_EXACT_FLOAT for value in values)
    return pd.Series(values, dtype=object if has_large else None)


def _find_complete_rows(ranked: RankedColumns) -> Array:
    """Return a mask (n_rows,) of the rows that have no missing value."""
    return np.logical_and.reduce(ranked.codes < ranked.n_levels[:, None])


def _drop_incomplete_rows(ranked: RankedColumns) -> RankedColumns:
    is_complete = _find_complete_rows(ranked)
    return ranked if is_complete.all() else take_rows(ranked, np.flatnonzero(is_complete))


def _compute_rmi_of_sets(ranked: RankedColumns, size_u: int, kind: Kind) -> float:
    """Return the RMI of the first `size_u` columns with the rest, as H(U) + H(V) - H(U, V)."""
    size_v = ranked.n_features - size_u
    u = ranked.take(slice(size_u))
    v = ranked.take(slice(size_u, None))
    signs = list(_SIGN_BY_TAIL.values()) if kind == "unsupervised" else [_SIGN_BY_TAIL[kind]]
    entropy_u = {sign: _compute_entropy(u, [sign] * size_u) for sign in signs}
    entropy_v = {sign: _compute_entropy(v, [sign] * size_v) for sign in signs}
    orientations = []
    for sign_u in signs:
        for sign_v in signs:
            joint_entropy = _compute_entropy(ranked, [sign_u] * size_u + [sign_v] * size_v)
            orientations.append(entropy_u[sign_u] + entropy_v[sign_v] - joint_entropy)
    return max(orientations)


def _compute_entropy(ranked: RankedColumns, signs: list[int]) -> float:
    """Return the inferiority entropy of complete columns, reversing those whose sign is -1."""
    is_reversed = np.array(signs)[:, None] < 0
    codes = np.where(is_reversed, ranked.n_levels[:, None] - 1 - ranked.codes, ranked.codes)
    if ranked.n_features == 1:
        class_sizes = np.bincount(codes[0]).cumsum()[codes[0]]
    else:
        class_sizes = np.zeros(ranked.n_rows, np.int64)
        block_starts = range(0, ranked.n_rows, BLOCK_ROWS)
        for start in track_progress(block_starts, "Counting classes", len(block_starts)):
            count_class_members(codes, ranked.n_levels, start, class_sizes)
    return float(np.log(ranked.n_rows / class_sizes).mean())
