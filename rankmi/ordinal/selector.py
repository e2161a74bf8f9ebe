"""`select` as a scikit-learn selector."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from rankmi.arrays import Array
from rankmi.errors import InputError, emit_warnings
from rankmi.io.frames import convert_to_pandas, is_sparse, make_name_index, to_dense
from rankmi.io.table import Table
from rankmi.names import deduplicate_names, quote_list
from rankmi.options import fill_defaults
from rankmi.ordinal.base import encode_ordered_columns, find_ordered_levels, unwrap_ordered_target
from rankmi.selection.options import K, MethodName, Seed, SelectOptions
from rankmi.selection.pipeline import select_features
from rankmi.selection.select import select


class RankMISelector(SelectorMixin, BaseEstimator):
    """Keeps the k attributes that `select` chooses.

    Ordered categoricals come out of `transform` as codes in an array, and unchanged in a DataFrame.
    `fit` raises `InputError` if the table or a parameter cannot be used.

    Parameters
    ----------
    k, method, quick, max_correlation, min_overlap, random_state, n_jobs
        As for `select`.
    supervised : bool
        Score the attributes against `y`, which is otherwise ignored.

    Attributes
    ----------
    scores_, directions_ : array of shape (n_features,)
        In column order; NaN and 0 for a column that was skipped.
    selection_ : Selection
    notes_ : list of str
        What `select` would note. Only dropped text is a warning, as a search fits many times.

    Examples
    --------
    >>> X = pd.read_csv("sample_data/simulated.csv")
    >>> RankMISelector(2).fit(X).get_feature_names_out().tolist()
    ['a1', 'a2']
    """

    def __init__(
        self,
        k: K = 5,
        method: MethodName = "robust",
        *,
        supervised: bool = False,
        quick: bool = False,
        max_correlation: float | None = None,
        min_overlap: int | None = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.method = method
        self.supervised = supervised
        self.quick = quick
        self.max_correlation = max_correlation
        self.min_overlap = min_overlap
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> "RankMISelector":
        if self.supervised and y is None:
            raise InputError(
                "A supervised selector requires y to be passed, but the target y is None."
            )
        X = to_dense(X) if is_sparse(X) else convert_to_pandas(X)
        y = unwrap_ordered_target(y)
        checked = validate_data(
            self,
            X,
            skip_check_array=isinstance(X, pd.DataFrame),
            ensure_all_finite=False,
            ensure_min_samples=2,
            ensure_min_features=1 if self.supervised else 2,
        )
        frame = pd.DataFrame(checked)
        self._levels = find_ordered_levels(X)
        names = make_name_index(deduplicate_names(frame.columns)[0])
        # By position, as scikit-learn matches X and y, whatever their indexes say.
        target = pd.Series(
            y if isinstance(y, pd.Series | pd.Categorical) else np.asarray(y).ravel()
        ).array
        given = self.get_params()
        given["target"] = target if given.pop("supervised") else None
        # In a pipeline the user has chosen the columns, so none is skipped as an identifier.
        options = SelectOptions.from_arguments(fill_defaults(select, given), skip_identifiers=False)
        table = Table(frame.set_axis(names, axis=1), np.arange(len(frame)), [], set())
        self.selection_ = select_features(table, options)
        skipped = self.selection_.skipped
        if texts := [name for name in skipped if skipped[name] in ("text", "label")]:
            emit_warnings(
                [
                    f"Text cannot be selected, so {quote_list(texts)} will be dropped. Encode it first."
                ]
            )
        self.notes_ = self.selection_.warnings
        self.scores_ = self.selection_.scores.reindex(names).to_numpy()
        self.directions_ = self.selection_.directions.reindex(names, fill_value=0).to_numpy()
        self._support = names.isin(self.selection_.selected)
        return self

    def transform(self, X: Any) -> Any:
        """The selected columns of X."""
        given = X
        X = convert_to_pandas(X)
        if not isinstance(X, pd.DataFrame):
            return super().transform(X)
        check_is_fitted(self)
        # The other columns may be dates or text, which scikit-learn would fail to convert.
        validate_data(self, X, skip_check_array=True, reset=False)
        if self._output() == "polars" and type(given).__module__.startswith("polars"):
            return given.lazy().collect()[:, np.flatnonzero(self._support)]
        if self._output() != "default":
            return (given if isinstance(given, pd.DataFrame) else X).iloc[:, self._support]
        coded = encode_ordered_columns(X, self._levels).iloc[:, self._support]
        is_plain = all(isinstance(t, np.dtype) and t.kind in "fiu" for t in coded.dtypes)
        return coded.to_numpy() if is_plain else coded.to_numpy(float, na_value=np.nan)

    def _output(self) -> str:
        own = getattr(self, "_sklearn_output_config", {})
        return str(own.get("transform", get_config()["transform_output"]))

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return self._support

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.target_tags.required = self.supervised
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
