"""`rmi_regression` and `rmi_classif`: score functions for scikit-learn's univariate selectors.

They do not import scikit-learn. Unlike `select`, they make no guess about what a column is, since
the caller needs a score for every one.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.encoding import encode_ranks, to_sortable
from rankmi.core.engine.runners import make_thread_runner
from rankmi.core.ranked_data import RankedData
from rankmi.core.sparse_encoding import Column, encode_columns, extract_sparse_columns
from rankmi.errors import InputError
from rankmi.features.target import TargetType, encode_classes, read_target
from rankmi.features.usability import find_unusable_columns, resolve_min_overlap
from rankmi.io.frames import TableLike, Values, to_frame
from rankmi.io.numeric_arrays import extract_numeric_arrays
from rankmi.io.target_values import convert_y
from rankmi.messages import limit_options
from rankmi.names import quote_list
from rankmi.selection.methods.robust import RobustMethod


def rmi_regression(X: TableLike, y: Values) -> tuple[Array, Array]:
    """Score each feature by its rank mutual information (RMI) with an ordered target.

    This is a score function for `SelectKBest`, `SelectPercentile` and `SelectFdr`, like
    `f_regression`. It depends only on ranks, so neither outliers nor the scale of a feature matter.

    Parameters
    ----------
    X : array-like, DataFrame or sparse matrix of shape (n_samples, n_features)
        The features, as numbers or ordered categoricals. Missing values are allowed.
    y : array-like of shape (n_samples,)
        The target, as numbers or an ordered categorical. It is matched with `X` by position.
        Missing values are allowed.

    Returns
    -------
    scores : ndarray of shape (n_features,)
        The score that the "robust" method of `select` gives to each column, from 0 to 1.
    p_values : ndarray of shape (n_features,)
        The two-sided p-value of each column's Spearman correlation with the target, by the normal
        approximation.

    Raises
    ------
    InputError
        If a column of `X` has no order, or if `y` has no order, is constant or does not have one
        value for each row.

    See Also
    --------
    rmi_classif : The score function for a target of unordered classes.
    RankMISelector : A selector that can also avoid features that repeat each other.

    Notes
    -----
    A score is the RMI corrected for chance and scaled to run from 0 to 1, times the square root of
    the share of rows that have both values. A column gets the score 0 and the p-value 1 if it is
    constant, or shares fewer than 10 rows with the target (half the rows of a smaller table).

    RMI measures monotone relations, so it misses a U-shaped one.

    Examples
    --------
    >>> import numpy as np, rankmi
    >>> from sklearn.feature_selection import SelectKBest
    >>> X = np.random.default_rng(0).normal(size=(200, 5))
    >>> y = np.exp(X[:, 1] - X[:, 3])
    >>> SelectKBest(rankmi.rmi_regression, k=2).fit(X, y).get_support(indices=True).tolist()
    [1, 3]
    """
    return _score_columns(X, y, "ordered")


def rmi_classif(X: TableLike, y: Values) -> tuple[Array, Array]:
    """Score each feature by its rank mutual information (RMI) with a target of unordered classes.

    This is a score function for `SelectKBest`, `SelectPercentile` and `SelectFdr`, like
    `f_classif`. The result does not depend on how the classes are named or coded.

    Parameters
    ----------
    X : array-like, DataFrame or sparse matrix of shape (n_samples, n_features)
        The features, as numbers or ordered categoricals. Missing values are allowed.
    y : array-like of shape (n_samples,)
        The class of each row, as text or numbers. It is matched with `X` by position. Missing
        values are allowed.

    Returns
    -------
    scores : ndarray of shape (n_features,)
        The score that the "robust" method of `select` gives to each column, from 0 to 1.
    p_values : ndarray of shape (n_features,)
        The p-value of the Kruskal-Wallis test of each column.

    Raises
    ------
    InputError
        If a column of `X` has no order, or if `y` does not have one value for each row, has one
        class or over 100, or holds mostly distinct values.

    See Also
    --------
    rmi_regression : The score function for an ordered target.
    RankMISelector : A selector that can also avoid features that repeat each other.

    Notes
    -----
    A feature is scored against each class's yes/no column as in `rmi_regression`, and those scores
    are weighted by the classes' shares of the rows. A column gets the score 0 and the p-value 1 if
    it is constant, or shares fewer than 10 rows with the target (half the rows of a smaller table).

    Examples
    --------
    >>> import numpy as np, rankmi
    >>> from sklearn.feature_selection import SelectKBest
    >>> X = np.random.default_rng(0).normal(size=(200, 5))
    >>> y = np.where(X[:, 1] > 0.5, "cat", np.where(X[:, 3] > 0, "dog", "fox"))
    >>> SelectKBest(rankmi.rmi_classif, k=2).fit(X, y).get_support(indices=True).tolist()
    [1, 3]
    """
    return _score_columns(X, y, "classes")


def _score_columns(X: TableLike, y: Values, target_type: TargetType) -> tuple[Array, Array]:
    with limit_options([]):
        data = _encode(X, y, target_type)
    is_usable = find_unusable_columns(data.columns, data.target, data.min_overlap) == ""
    scores = np.zeros(len(is_usable))
    p_values = np.ones(len(is_usable))
    if not is_usable.all():
        data = replace(data, columns=data.columns.take(is_usable))
    if is_usable.any():
        method = RobustMethod(data)
        scores[is_usable] = method.score().values
        p_values[is_usable] = method.compute_p_values()
    return scores, p_values


def _encode(X: TableLike, y: Values, target_type: TargetType) -> RankedData:
    try:
        frame = to_frame(X, keep_sparse=True)
    except InputError:
        raise InputError(
            "X must be a DataFrame, a 2-D array or a sparse matrix, with a column for each feature."
        ) from None
    n_rows = len(frame)
    target = read_target(frame, convert_y(y, n_rows), target_type)
    if target.series.nunique() < 2:
        raise InputError("y is constant or empty. It needs at least two distinct values.")
    if target.is_classes:
        ranked_target, _ = encode_classes(target, np.arange(n_rows))
    else:
        ranked_target = encode_ranks([target.values], n_rows)
    runner = make_thread_runner(None)
    columns = encode_columns(_read_columns(frame), n_rows, runner, may_compress=True)
    min_overlap = resolve_min_overlap(None, n_rows)
    return RankedData(columns, ranked_target, min_overlap, runner, target.is_classes)


def _read_columns(frame: pd.DataFrame) -> list[Column]:
    """Return every column's values. They are found by position, since names may repeat."""
    positions = range(frame.shape[1])
    numbered = frame.set_axis(positions, axis=1)
    arrays = extract_numeric_arrays(numbered)
    sparse = extract_sparse_columns(numbered)
    columns = [
        sparse.get(i) or to_sortable(arrays[i] if i in arrays else frame.iloc[:, i])
        for i in positions
    ]
    if unordered := [frame.columns[i] for i in positions if columns[i] is None]:
        raise InputError(
            "These columns of X are neither numbers nor ordered categoricals: "
            f"{quote_list(unordered)}. Encode them or drop them first."
        )
    return [column for column in columns if column is not None]
