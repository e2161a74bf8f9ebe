"""Feature selection by rank mutual information as a scikit-learn transformer."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from rankmi.arrays import Array
from rankmi.errors import InputError, emit_warnings
from rankmi.features.target import TargetType
from rankmi.io.frames import convert_to_pandas, make_name_index
from rankmi.io.sparse_matrices import is_sparse, to_sparse_frame
from rankmi.io.table import Table
from rankmi.io.target_values import convert_y
from rankmi.messages import format_option, limit_options
from rankmi.names import deduplicate_names, quote_list
from rankmi.options import fill_defaults
from rankmi.ordinal.base import encode_ordered_columns, find_ordered_levels
from rankmi.selection.options import K, MethodName, Seed, SelectOptions
from rankmi.selection.pipeline import select_features
from rankmi.selection.result import Selection
from rankmi.selection.select import select


class RankMISelector(SelectorMixin, BaseEstimator):
    """Feature selection by rank mutual information (RMI), for scikit-learn pipelines.

    The selector keeps the k features that `select` chooses. By default it is unsupervised, and
    prefers the features whose order agrees with that of the others. Missing values are allowed.

    Parameters
    ----------
    k : int, "auto", "all" or None, default=5
        The number of features to select. "auto" selects the strongest group of related features, or
        with a target every feature that is significantly related to it. "all" and None keep every
        feature.
    method : {"robust", "mean", "mrmr", "cover"}, default="robust"
        The selection method. "mean" scores a feature by its mean RMI with the others, as published.
        "robust" corrects that for chance, for few distinct values and for near-duplicates. "mrmr"
        adds a penalty for redundancy. "cover" picks features that together explain the target or,
        without one, represent the whole table.
    supervised : bool, default=False
        Score the features against `y`, which is otherwise ignored.
    target_type : {"ordered", "classes"}, optional
        Whether the values of `y` have an order, or are at most 100 unordered classes. By default
        numbers, known answer scales and ordered categoricals are ordered, and other text is
        classes. Give "classes" if numbers are only the codes of classes. It needs `supervised`.
    quick : bool, default=False
        Compute exact scores only for the top k features, and estimate the rest. This saves time on
        tables with thousands of columns.
    max_correlation : float, optional
        Pass over a feature whose absolute Spearman correlation with an earlier pick is above this
        limit.
    min_overlap : int, optional
        The number of rows that two features must share to be compared. By default it is 10, or half
        of the rows if that is less, and at least 2.
    random_state : int, RandomState or None, default=0
        The seed of all random samples.
    n_jobs : int, optional
        The number of threads. By default every core is used. The result does not depend on it.

    Attributes
    ----------
    scores_ : ndarray of shape (n_features,)
        The score of each column, in the order of X. It is NaN for a column that was skipped.
    ranking_ : ndarray of shape (n_features,)
        The rank of each column: 1 for the first pick, 2 for the second, and so on. The columns that
        were not selected follow by score, and those that were skipped come last.
    pvalues_ : ndarray of shape (n_features,)
        Only if `supervised` is true. The p-value of each column, by Spearman's test for an ordered
        target and by the Kruskal-Wallis test for classes. It is NaN for a column that was skipped.
    directions_ : ndarray of shape (n_features,)
        The direction of each column, as +1 or -1. It is 0 for a column that was skipped, and for
        every column if the target has three or more classes.
    selection_ : Selection
        The full result of `select`.
    notes_ : list of str
        The warnings of `select`. They are stored instead of issued, because a parameter search fits
        the selector many times.

    See Also
    --------
    select : The same selection as a function, with more options.
    rmi_regression, rmi_classif : The scores as functions for `SelectKBest`.
    rmi : The rank mutual information of two features.

    Notes
    -----
    A row's dominance class in a feature holds the rows that are at least as high in it. For n rows,
    whose dominance classes in the features u and v are U and V, the RMI of [1]_ is::

        RMI(u, v) = mean over rows of ln(n * |U & V| / (|U| * |V|))

    The selector takes the largest RMI over both directions of each feature. Selection by the mean
    RMI with the other features is due to [2]_.

    References
    ----------
    .. [1] Hu, Guo, Yu and Liu, "Information entropy for ordinal classification", Science China
       Information Sciences 53(6), 2010.
    .. [2] Li Chunguo, Zhang Chunqin and Li Haifeng, Journal of Hebei University (Natural Science
       Edition) 2020(2), 200-204.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from rankmi import RankMISelector
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame(rng.normal(size=(200, 4)), columns=["a", "b", "x", "y"])
    >>> X["b"] += X["a"]  # The columns x and y are noise.
    >>> selector = RankMISelector(k=2).fit(X)
    >>> selector.get_feature_names_out().tolist()
    ['a', 'b']
    >>> selector.transform(X).shape
    (200, 2)
    """

    def __init__(
        self,
        k: K = 5,
        method: MethodName = "robust",
        *,
        supervised: bool = False,
        target_type: TargetType | None = None,
        quick: bool = False,
        max_correlation: float | None = None,
        min_overlap: int | None = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.method = method
        self.supervised = supervised
        self.target_type = target_type
        self.quick = quick
        self.max_correlation = max_correlation
        self.min_overlap = min_overlap
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> "RankMISelector":
        """Score the features, and select the best k.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The features, as numbers or ordered categoricals.
        y : array-like of shape (n_samples,), optional
            The target. It is required if `supervised` is true, and is otherwise ignored.

        Returns
        -------
        RankMISelector
            The fitted selector itself.

        Raises
        ------
        InputError
            If the data or a parameter cannot be used.

        Warns
        -----
        DataWarning
            If X has text columns, which cannot be selected.
        """
        if self.supervised and y is None:
            # scikit-learn's estimator checks look for these words.
            raise InputError(
                "A supervised selector requires y to be passed, but the target y is None."
            )
        if self.target_type is not None and not self.supervised:
            raise InputError(
                f"{format_option('target_type', self.target_type)} describes y, which an "
                f"unsupervised selector ignores. Add {format_option('supervised', True)}."
            )
        X = convert_to_pandas(X)
        validated = validate_data(
            self,
            X,
            skip_check_array=isinstance(X, pd.DataFrame),
            accept_sparse="csc",
            ensure_all_finite=False,
            ensure_min_samples=2,
            ensure_min_features=1 if self.supervised else 2,
        )
        self._levels = find_ordered_levels(X)
        frame = to_sparse_frame(validated) if is_sparse(validated) else pd.DataFrame(validated)
        unique_names, _ = deduplicate_names(frame.columns)
        names = make_name_index(unique_names)
        table = Table(frame.set_axis(names, axis=1), np.arange(len(frame)), [], set())

        target = convert_y(y, len(frame)) if self.supervised else None
        with limit_options(self.get_params()):
            self.selection_ = select_features(table, self._build_options(target))
        self._warn_of_text_columns()
        self._store_results(self.selection_, names)
        return self

    def _build_options(self, target: Any) -> SelectOptions:
        """Return the options of `select` that correspond to the selector's parameters."""
        keywords = self.get_params() | {"target": target}
        del keywords["supervised"]
        arguments = fill_defaults(select, keywords)
        # In a pipeline the user has chosen the columns, so none is skipped as an identifier.
        options = SelectOptions.from_arguments(arguments, skip_identifiers=False)
        return replace(options, needs_p_values=self.supervised)

    def _store_results(self, selection: Selection, names: pd.Index) -> None:
        """Set the fitted attributes, whose arrays follow the order of the columns in X."""
        self.notes_ = selection.warnings
        self.scores_ = selection.scores.reindex(names).to_numpy()
        self.directions_ = selection.directions.reindex(names, fill_value=0).to_numpy()
        self._support = names.isin(selection.selected)

        best_first = dict.fromkeys([*selection.selected, *selection.scores.index, *names])
        self.ranking_ = make_name_index(list(best_first)).get_indexer(names) + 1

        self.__dict__.pop("pvalues_", None)  # An earlier fit may have been supervised.
        if self.supervised:
            assert selection.p_values is not None
            self.pvalues_ = selection.p_values.reindex(names).to_numpy()

    def _warn_of_text_columns(self) -> None:
        skipped = self.selection_.skipped
        text_columns = [name for name, reason in skipped.items() if reason in ("text", "label")]
        if text_columns:
            message = (
                f"Text columns cannot be selected, so {quote_list(text_columns)} will be dropped. "
                "Encode them as numbers or ordered categoricals first."
            )
            emit_warnings([message])

    def transform(self, X: Any) -> Any:
        """Reduce X to the selected features.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Data with the same columns as in `fit`.

        Returns
        -------
        ndarray, sparse matrix or DataFrame of shape (n_samples, n_selected)
            The selected columns, in the order of X. Ordered categoricals become their codes in an
            array, and are unchanged if `set_output` asks for a DataFrame.
        """
        frame = convert_to_pandas(X)
        if not isinstance(frame, pd.DataFrame):
            return super().transform(frame)
        check_is_fitted(self)
        # The unselected columns may be dates or text, which scikit-learn would fail to convert.
        validate_data(self, frame, skip_check_array=True, reset=False)

        output_format = self._get_output_format()
        if output_format == "polars" and type(X).__module__.startswith("polars"):
            return X.lazy().collect()[:, np.flatnonzero(self._support)]
        if output_format != "default":
            return (X if isinstance(X, pd.DataFrame) else frame).iloc[:, self._support]

        encoded = encode_ordered_columns(frame, self._levels).iloc[:, self._support]
        has_numpy_numbers = all(
            isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in encoded.dtypes
        )
        return encoded.to_numpy() if has_numpy_numbers else encoded.to_numpy(float, na_value=np.nan)

    def _get_output_format(self) -> str:
        """Return "default", "pandas" or "polars", from `set_output` or the global configuration."""
        own_config = getattr(self, "_sklearn_output_config", {})
        return str(own_config.get("transform", get_config()["transform_output"]))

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
