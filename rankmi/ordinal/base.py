"""What the three threshold models share as scikit-learn classifiers."""

import math
import warnings
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from rankmi.arrays import Array
from rankmi.errors import DataWarning, InputError, build_option_error
from rankmi.io.frames import convert_to_pandas
from rankmi.names import quote_list
from rankmi.ordinal.preprocessing import MAX_MAGNITUDE


class FitWarning(DataWarning, ConvergenceWarning):
    """The solver stopped short of an optimum, or there is none."""


def require_positive(keyword: str, value: object, or_zero: bool = False) -> None:
    if not isinstance(value, Real) or not (0 <= float(value) < math.inf) or not (value or or_zero):
        raise build_option_error(keyword, "0 or more" if or_zero else "above 0", value)
    if value and not 1 / MAX_MAGNITUDE <= float(value) <= MAX_MAGNITUDE:
        raise build_option_error(keyword, f"between {1 / MAX_MAGNITUDE} and {MAX_MAGNITUDE}", value)


def broadcast_to_rows(option: str, values: Any, rows: int) -> Array:
    """One number, or one for each row; finite and not negative."""
    array = np.asarray(convert_to_pandas(values), float)
    if array.shape not in ((), (rows,)):
        raise InputError(
            f"{option} needs one value for each of {rows} rows, not shape {array.shape}."
        )
    if not ((array >= 0) & (array <= MAX_MAGNITUDE)).all():
        raise InputError(f"{option} must not be negative, missing or above {MAX_MAGNITUDE}.")
    return np.broadcast_to(array, rows)


def unwrap_ordered_target(y: Any) -> Any:
    """An ordered column out of its frame, where scikit-learn would make it plain text."""
    y = convert_to_pandas(y)
    return y.iloc[:, 0] if find_ordered_levels(y) and y.shape[1] == 1 else y


def find_ordered_levels(X: Any) -> dict[int, pd.Index]:
    """The levels of each ordered categorical column, by position."""
    dtypes = X.dtypes if isinstance(X, pd.DataFrame) else ()
    return {i: d.categories for i, d in enumerate(dtypes) if getattr(d, "ordered", False)}


def encode_ordered_columns(X: Any, levels: dict[int, pd.Index]) -> Any:
    """scikit-learn's validation would turn ordered levels into plain strings."""
    if not levels or not isinstance(X, pd.DataFrame) or max(levels) >= X.shape[1]:
        return X
    X = X.copy(deep=False)
    for position, known in levels.items():
        column = X.iloc[:, position]
        codes = known.get_indexer(pd.Index(column.astype(object)))
        if (unknown := (codes < 0) & column.notna()).any():
            raise InputError(
                f"Column {column.name!r} has unknown levels: {quote_list(set(column[unknown]))}."
            )
        X.isetitem(position, np.where(codes < 0, np.nan, codes) if (codes < 0).any() else codes)
    return X


class ThresholdModel(ClassifierMixin, BaseEstimator):
    """A latent score and ordered thresholds. Subclasses give `_fit`, which returns its troubles."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # the checks' classes have no order
        return tags

    def _fit(self, X: Any, y: Any, sample_weight: Any = None) -> list[str]:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        """Grades `y` are numbers or an ordered categorical."""
        return self._warned(self._fit(X, y, sample_weight))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of right grades. scikit-learn's own takes half stars for a regression."""
        predicted = self.predict(X)
        truth = np.asarray(y).ravel()
        check_consistent_length(predicted, truth, sample_weight)
        return float(np.average(predicted == truth, weights=sample_weight))

    def _warned(self, troubles: list[str]) -> Any:
        for trouble in troubles:
            warnings.warn(trouble, FitWarning, stacklevel=3)
        return self

    def _training(self, X: Any, y: Any, sample_weight: Any) -> tuple[Array, Array, Array, Array]:
        """The rows of positive weight: attributes, classes from 0, weights, and positions."""
        grades = None
        X = convert_to_pandas(X)
        y = unwrap_ordered_target(y)
        if getattr(getattr(y, "dtype", None), "ordered", False):
            grades = np.asarray(y.dtype.categories)
            y = pd.Categorical(y).codes
            if (y < 0).any():
                raise InputError("y has missing grades; leave those rows out.")
        self._levels = find_ordered_levels(X)
        X, y = validate_data(self, encode_ordered_columns(X, self._levels), y, dtype=np.float64)
        if y.dtype.kind != "f" or (y * 2 % 1).any():  # half stars are grades, not a regression
            check_classification_targets(y)
        weights = broadcast_to_rows(
            "sample_weight", 1 if sample_weight is None else sample_weight, len(y)
        )
        rows = np.flatnonzero(weights)
        if len(rows) == 0:
            raise InputError("Every sample_weight is zero.")
        present, classes = np.unique(y[rows], return_inverse=True)
        self.grades_ = present if grades is None else grades[present]
        self.classes_ = np.sort(self.grades_)  # as scikit-learn's metrics assume
        if len(present) < 2:
            raise InputError("y has only one class; at least two grades are needed.")
        if len(present) > 2 and isinstance(present[0], str):
            raise InputError(
                f"The grades {quote_list(present)} are text, with no order. Give it with "
                "pandas.Categorical(y, [lowest, ..., highest], ordered=True), or use whole numbers."
            )
        return X if len(rows) == len(X) else X[rows], classes, weights[rows], rows

    def _new_rows(self, X: Any) -> Array:
        check_is_fitted(self)
        X = convert_to_pandas(X)
        return validate_data(
            self, encode_ordered_columns(X, self._levels), dtype=np.float64, reset=False
        )
