"""The base class of the three ordinal classifiers, and the checks of their input."""

import math
import warnings
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from rankmi.arrays import Array
from rankmi.errors import DataWarning, InputError, build_option_error
from rankmi.heuristics.answer_scales import find_standard_scale
from rankmi.heuristics.text_columns import join_cells
from rankmi.io.frames import convert_to_pandas
from rankmi.io.sparse_matrices import is_sparse, to_dense
from rankmi.names import normalise_name, quote_list
from rankmi.ordinal.preprocessing import MAX_MAGNITUDE


class FitWarning(DataWarning, ConvergenceWarning):
    """The warning issued when a solver stops before the optimum, or no optimum exists."""


class TrainingData(NamedTuple):
    """The validated training rows, without those whose weight is zero.

    Attributes
    ----------
    X : array of shape (n_rows, n_features)
        The features, as floats.
    classes : array of shape (n_rows,)
        The position of each row's grade in the estimator's `grades_`.
    weights : array of shape (n_rows,)
        The positive sample weights.
    rows : array of shape (n_rows,)
        The position of each row in the data that was given to `fit`.
    """

    X: Array
    classes: Array
    weights: Array
    rows: Array


def require_positive(keyword: str, value: object, or_zero: bool = False) -> None:
    """Raise `InputError` unless the value is a positive number that cannot cause an overflow."""
    if or_zero and isinstance(value, Real) and not value:
        return
    if not isinstance(value, Real) or not value or not 0 <= float(value) < math.inf:
        raise build_option_error(keyword, "0 or more" if or_zero else "above 0", value)
    if not 1 / MAX_MAGNITUDE <= float(value) <= MAX_MAGNITUDE:
        raise build_option_error(keyword, f"between {1 / MAX_MAGNITUDE} and {MAX_MAGNITUDE}", value)


def broadcast_to_rows(keyword: str, values: Any, n_rows: int) -> Array:
    """Return one number, or one for each row, as a read-only array of shape (n_rows,).

    Raises `InputError` if a value is negative, missing or too large.
    """
    array = np.asarray(convert_to_pandas(values), float)
    if array.shape not in ((), (n_rows,)):
        raise InputError(
            f"{keyword} needs one value for each of {n_rows} rows, but has shape {array.shape}."
        )
    if not ((array >= 0) & (array <= MAX_MAGNITUDE)).all():
        raise InputError(f"{keyword} must not be negative, missing or above {MAX_MAGNITUDE}.")
    return np.broadcast_to(array, n_rows)


def unwrap_ordered_target(y: Any) -> Any:
    """Return `y`, as a Series if it is a DataFrame whose only column is an ordered categorical.

    scikit-learn would convert such a frame to plain text, which loses the order.
    """
    y = convert_to_pandas(y)
    return y.iloc[:, 0] if find_ordered_levels(y) and y.shape[1] == 1 else y


def find_ordered_levels(X: Any) -> dict[int, pd.Index]:
    """Return the levels of each ordered categorical column of a DataFrame, by column position."""
    dtypes = X.dtypes if isinstance(X, pd.DataFrame) else ()
    return {
        position: dtype.categories
        for position, dtype in enumerate(dtypes)
        if getattr(dtype, "ordered", False)
    }


def encode_ordered_columns(X: Any, levels: dict[int, pd.Index]) -> Any:
    """Return X with each ordered column replaced by its codes: 0, 1, ..., or NaN where missing.

    scikit-learn's validation would otherwise convert the levels to plain strings. Input with too
    few columns is returned unchanged, for that validation to reject.
    """
    if not levels or not isinstance(X, pd.DataFrame) or max(levels) >= X.shape[1]:
        return X
    X = X.copy(deep=False)
    for position, known_levels in levels.items():
        column = X.iloc[:, position]
        codes = known_levels.get_indexer(pd.Index(column.astype(object)))
        has_no_code = codes < 0
        is_unknown = has_no_code & column.notna()
        if is_unknown.any():
            raise InputError(
                f"Column {column.name!r} has levels that were not in the training data: "
                f"{quote_list(set(column[is_unknown]))}."
            )
        X.isetitem(position, np.where(has_no_code, np.nan, codes) if has_no_code.any() else codes)
    return X


def convert_features(X: Any) -> Any:
    """Return a sparse matrix as a dense array, and any library's frame as a pandas one."""
    return to_dense(X) if is_sparse(X) else convert_to_pandas(X)


def _is_descending_on_scale(grades: Array) -> bool:
    """Return whether two text grades are levels of a standard scale, with the higher one first."""
    scale = find_standard_scale(join_cells(grades), []) or []
    levels = [normalise_name(level) for level in scale]
    first, second = map(normalise_name, grades)
    return first in levels and second in levels and levels.index(first) > levels.index(second)


class ThresholdModel(ClassifierMixin, BaseEstimator):
    """A classifier that computes a latent score for each row and cuts it at ordered thresholds.

    A subclass implements `_fit` and `predict`.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # The classes in scikit-learn's estimator checks have no order, so accuracy on them is low.
        tags.classifier_tags.poor_score = True
        tags.input_tags.sparse = True
        return tags

    def _fit(self, X: Any, y: Any, sample_weight: Any = None) -> list[str]:
        """Fit the model, and return its warnings instead of issuing them.

        Cross-validation fits models on several threads, where warnings cannot be caught safely.
        """
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        """Fit the model to rows whose grades are known.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The features, as numbers or ordered categoricals. Missing values are not allowed.
        y : array-like of shape (n_samples,)
            The grades, as numbers or an ordered categorical. Two grades may also be plain text.
            They follow a standard scale, such as low and high, and otherwise the alphabet.
        sample_weight : array-like of shape (n_samples,), optional
            The weight of each row. By default every row has weight 1.

        Returns
        -------
        object
            The fitted estimator itself.

        Raises
        ------
        InputError
            If the grades, the weights or a parameter cannot be used.

        Warns
        -----
        DataWarning
            If the solver does not converge, or the problem has no finite optimum.
        """
        self._emit_fit_warnings(self._fit(X, y, sample_weight))
        return self

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy of the predicted grades.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The rows to grade.
        y : array-like of shape (n_samples,)
            Their true grades.
        sample_weight : array-like of shape (n_samples,), optional
            The weight of each row. By default every row has weight 1.

        Returns
        -------
        float
            The weighted share of rows whose grade is predicted exactly.
        """
        # scikit-learn's own accuracy rejects grades such as 3.5 stars as a regression target.
        predicted = self.predict(X)
        true_grades = np.asarray(y).ravel()
        check_consistent_length(predicted, true_grades, sample_weight)
        return float(np.average(predicted == true_grades, weights=sample_weight))

    def _emit_fit_warnings(self, messages: list[str]) -> None:
        """Issue each message as a warning that points at the caller of `fit`."""
        for message in messages:
            warnings.warn(message, FitWarning, stacklevel=3)

    def _validate_training_data(self, X: Any, y: Any, sample_weight: Any) -> TrainingData:
        """Check the arguments of `fit`, set `grades_` and `classes_`, and return the rows."""
        X = convert_features(X)
        y = unwrap_ordered_target(y)
        categories = None
        if getattr(getattr(y, "dtype", None), "ordered", False):
            categories = np.asarray(y.dtype.categories)
            y = pd.Categorical(y).codes
            if (y < 0).any():
                raise InputError("y has missing grades. Leave out those rows.")
        self._levels = find_ordered_levels(X)
        X, y = validate_data(self, encode_ordered_columns(X, self._levels), y, dtype=np.float64)
        # Multiples of 0.5, such as 3.5 stars, are grades. scikit-learn would call them continuous.
        is_in_half_steps = y.dtype.kind == "f" and not (y * 2 % 1).any()
        if not is_in_half_steps:
            check_classification_targets(y)

        if sample_weight is None:
            sample_weight = 1
        weights = broadcast_to_rows("sample_weight", sample_weight, len(y))
        rows = np.flatnonzero(weights)
        if len(rows) == 0:
            raise InputError("Every sample_weight is zero. Give some rows a positive weight.")

        observed, classes = np.unique(y[rows], return_inverse=True)
        are_two_texts = len(observed) == 2 and isinstance(observed[0], str)
        if are_two_texts and _is_descending_on_scale(observed):
            observed, classes = observed[::-1], 1 - classes
        self.grades_ = observed if categories is None else categories[observed]
        self.classes_ = np.sort(self.grades_)  # scikit-learn's metrics assume sorted classes.
        if len(observed) < 2:
            raise InputError("y has only one class, but at least two grades are needed.")
        if len(observed) > 2 and isinstance(observed[0], str):
            raise InputError(
                f"The grades {quote_list(observed)} are text, so they have no order. Pass "
                "pandas.Categorical(y, [lowest, ..., highest], ordered=True), or use whole numbers."
            )
        if len(rows) < len(X):
            X = X[rows]
        return TrainingData(X, classes, weights[rows], rows)

    def _validate_new_data(self, X: Any) -> Array:
        """Check rows against the training data, and return them as (n_rows, n_features) floats."""
        check_is_fitted(self)
        X = encode_ordered_columns(convert_features(X), self._levels)
        return validate_data(self, X, dtype=np.float64, reset=False)
