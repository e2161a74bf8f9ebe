"""`fit`: select features, standardise them, and fit one ordinal model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from rankmi.errors import InputError, emit_warnings, require_choice
from rankmi.features.provenance import build_provenance
from rankmi.features.roles import Target
from rankmi.features.saved_columns import get_ordered_levels
from rankmi.files import FilePath
from rankmi.io.frames import TableLike, Values
from rankmi.io.options import Cell, Conditions, MissingRule, MissingValues
from rankmi.messages import format_option
from rankmi.names import ColumnNames, Name, format_count
from rankmi.options import collect_arguments
from rankmi.ordinal.grader import Grader
from rankmi.ordinal.inference import compute_inference
from rankmi.ordinal.model_file import StoredModel
from rankmi.ordinal.options import MODELS, Model, ModelOptions
from rankmi.ordinal.preprocessing import Standardiser
from rankmi.ordinal.summary import summarise_model
from rankmi.ordinal.training import GradedRows, read_graded_rows, select_for_model, train_model
from rankmi.selection.options import K, MethodName, Seed


def fit(
    data: TableLike,
    target: Target,
    *,
    k: K = None,
    method: MethodName = "robust",
    model: Model = "link",
    supervised: bool = False,
    link: Literal["logit", "probit"] = "logit",
    kernel: Literal["linear", "rbf"] = "linear",
    C: float | None = None,
    gamma: float | str = "scale",
    delta: float | str | Values = 0.1,
    id: Name | list[Name] = None,
    columns: ColumnNames = None,
    exclude: ColumnNames = (),
    time: Name | None = None,
    order: Mapping[Name, Sequence[Cell]] | None = None,
    keep: ColumnNames = (),
    missing: MissingRule = "pairwise",
    min_overlap: int | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    sep: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
    cells: str | None = None,
    header_row: int | None = None,
    no_header: bool = False,
    no_tidy: bool = False,
    na_values: MissingValues = (),
    where: Conditions | None = None,
    where_not: Conditions | None = None,
    drop_rows: Sequence[Cell] | FilePath | None = None,
    pivot: Name | None = None,
    values: ColumnNames = (),
    transpose: bool = False,
    alias: Mapping[str, str] | None = None,
    latest: bool = False,
) -> Grader:
    """Fit an ordinal regression model, optionally on features selected by rank mutual information.

    The model learns from the rows that have a grade, and can then grade other rows. Missing values
    are filled with the training median, and the features are standardised.

    Parameters
    ----------
    data : DataFrame, array, sparse matrix, path, list of paths or open file
        The table, with a row for each sample and a column for each feature. pandas, polars and
        Arrow frames are accepted. Several files are stacked or joined.
    target : str, int or array-like of shape (n_samples,)
        The known grades, as a column's name or as one value for each row. Rows with no grade are
        left out.
    k : int, "auto", "all" or None, optional
        The number of features to select. "auto" selects the strongest group of related features, or
        with a target every feature that is significantly related to it. "all" and None keep every
        feature.
    method : {"robust", "mean", "mrmr", "cover"}, default="robust"
        The selection method. "mean" scores a feature by its mean RMI with the others, as published.
        "robust" corrects that for chance, for few distinct values and for near-duplicates. "mrmr"
        adds a penalty for redundancy. "cover" picks features that together explain the target or,
        without one, represent the whole table.
    model : {"link", "svor", "usvor"}, default="link"
        The ordinal model: a cumulative link, support vector ordinal regression (SVOR), or SVOR for
        uncertain data. Only the cumulative link gives probabilities.
    supervised : bool, default=False
        Score the features against the target. Otherwise the selection does not see it.
    link : {"logit", "probit"}, default="logit"
        The link function of the cumulative link model.
    kernel : {"linear", "rbf"}, default="linear"
        The kernel of SVOR and USVOR.
    C : float, optional
        The cost of errors; a lower cost regularises more. By default it is 1 for SVOR and USVOR,
        and the cumulative link is not penalised.
    gamma : float or "scale", default="scale"
        The coefficient of the RBF kernel.
    delta : float, str or array-like of shape (n_samples,), default=0.1
        USVOR's bound on the error in each row, in standard deviations: one number, a column's name,
        or a value for each row.
    id : str or list of str, optional
        The column of row labels. Give a list if several files name it differently. By default it is
        detected.
    columns : str or list of str, optional
        Use only these columns, by name or glob.
    exclude : str or list of str, optional
        Leave out these columns, by name or glob.
    time : str, optional
        The column of periods, such as years. It is never a feature, and a ranking ranks the rows
        within each period.
    order : dict, optional
        The levels of text columns from low to high, by name or glob, as in ``{"q*": ["never",
        "often"]}``.
    keep : str or list of str, optional
        Row labels or column names to take as they are; columns take globs. No check stops at them,
        drops them, skips them, or reads one of their numbers as missing. In a file, "line 6"
        accepts a short row or a quoted line break there, and "short rows" accepts every short row.
    missing : {"pairwise", "drop", "error"}, default="pairwise"
        What to do about missing values: compare each pair of features on the rows that both have,
        drop incomplete rows, or raise an error.
    min_overlap : int, optional
        The number of rows that two features must share to be compared. By default it is 10, or half
        of the rows if that is less, and at least 2.
    random_state : int, RandomState or None, default=0
        The seed of all random samples.
    n_jobs : int, optional
        The number of threads. By default every core is used. The result does not depend on it.
    sep : str, optional
        Files only. The separator: one character, "tab" or "space". By default it is detected.
    decimal : {".", ","}, optional
        Files only. The decimal mark. By default it is detected.
    encoding : str, default="utf-8"
        Files only. The text encoding, such as "cp1252". It is never guessed.
    sheet : str or int, optional
        Files only. The sheet of a workbook, by name or counted from 1.
    cells : str, optional
        Files only. Read only this range, such as "A3:F40" or "A3:F".
    header_row : int, optional
        Files only. The line that holds the column names, counted from 1.
    no_header : bool, default=False
        Files only. The file has no line of column names.
    no_tidy : bool, default=False
        Files only. Skip the checks for total rows and missing-value codes, and read the file as it
        is.
    na_values : str, float, list or dict, optional
        Files only. More values to read as missing, such as -999. A dictionary gives them by column,
        as in ``{"age": [98, 99]}``.
    where : dict, optional
        Files only. Keep only the rows that meet these conditions, as in ``{"year": [2015, 2016],
        "cost <=": 900}``.
    where_not : dict, optional
        Files only. Leave out the rows that meet these conditions.
    drop_rows : list or path, optional
        Files only. Leave out the rows with these labels. A file lists one label on each line.
    pivot : str, optional
        Files only. For a table in long format, the column whose cells name the features.
    values : str or list of str, optional
        Files only. The column that holds the values for `pivot`. Of several, the last one with a
        value is used, unless `time` names a column that the file lacks. Then each is a period.
    transpose : bool, default=False
        Files only. The features are the file's rows, and the samples are its columns.
    alias : dict, optional
        Files only. Row labels to read as other labels, in every file, as in ``{"Burma":
        "Myanmar"}``.
    latest : bool, default=False
        Files only. With `time`, keep one row for each label, with each column's most recent value.

    Returns
    -------
    Grader
        The fitted model. It has the `selected` features and the `grades`, and the methods
        `predict`, `predict_proba`, `summary` and `save`.

    Raises
    ------
    InputError
        If the table, the grades or an option cannot be used, no feature is selected, or the solver
        does not converge.

    Warns
    -----
    DataWarning
        If data was left out or imputed, or the cumulative link has no standard errors.

    See Also
    --------
    evaluate : Cross-validate the selection and the models.
    load_model : Load a model that was saved.
    CumulativeLink, SVOR, USVOR : The models as scikit-learn estimators, with their references.

    Notes
    -----
    Each model gives a row a score, and cuts the score at ordered thresholds. A row's grade is the
    one between whose thresholds its score lies. The cumulative link also gives probabilities, with
    F the logistic or the standard normal distribution function::

        P(grade <= j) = F(threshold[j] - score)

    Examples
    --------
    >>> import numpy as np, pandas as pd, rankmi
    >>> rng = np.random.default_rng(0)
    >>> quality = rng.normal(size=200)
    >>> data = pd.DataFrame(rng.normal(size=(200, 4)), columns=["a", "b", "x", "y"])
    >>> data[["a", "b"]] += 2 * quality[:, None]  # The columns x and y are noise.
    >>> data["stars"] = np.digitize(quality, [-0.5, 0.5]) + 1
    >>> grader = rankmi.fit(data, "stars", k=2)
    >>> sorted(grader.selected)
    ['a', 'b']
    >>> grader.predict(pd.DataFrame({"a": [-3, 0, 3], "b": [-3, 0, 3]})).tolist()
    [1, 2, 3]
    """
    options = ModelOptions.from_arguments(collect_arguments(locals()))
    require_choice("model", model, MODELS)
    if model == "link" and options.kernel != "linear":
        raise InputError(
            f"The cumulative link is a linear model. To use {format_option('kernel', 'rbf')}, add "
            f"{format_option('model', 'svor')} or {format_option('model', 'usvor')}."
        )

    graded = read_graded_rows(data, options)
    features = graded.features
    selected, selection_warnings = select_for_model(features, options)
    if not selected:
        raise InputError(
            f"{format_option('k', 'auto')} selects no feature, so there is nothing to fit. "
            f"Give a number of features instead, such as {format_option('k', 3)}."
        )

    stored, fit_warnings = _fit_selected_features(graded, selected, model, options)
    summary = summarise_model(stored)
    summary = replace(
        summary,
        skipped=features.skipped,
        warnings=features.notes + selection_warnings + fit_warnings + summary.warnings,
        provenance=build_provenance(features.table, options.table),
    )
    emit_warnings(summary.warnings)
    return Grader(stored, summary, tuple(features.table.paths))


def _fit_selected_features(
    graded: GradedRows, selected: list[int], model: Model, options: ModelOptions
) -> tuple[StoredModel, list[str]]:
    """Impute and standardise the selected features, and return the fitted model and warnings."""
    X = graded.X[:, selected]
    warnings = []
    if n_missing := int(np.isnan(X).sum()):
        warnings.append(
            f"Filled {format_count(n_missing, 'missing value')} with the feature's median."
        )
    standardiser = Standardiser.from_training_data(X)
    X = standardiser.transform(X)

    estimator, solver_warnings = train_model(model, options, X, graded.classes, graded.delta)
    if model == "link":
        thresholds = estimator.cutpoints_
        inference = compute_inference(estimator, X, graded.classes, has_optimum=not solver_warnings)
    else:
        thresholds = estimator.thresholds_
        inference = None

    features = graded.features
    names = [features.names[index] for index in selected]
    is_rbf = options.kernel == "rbf"
    stored = StoredModel(
        model=model,
        target=None if features.target_name is None else str(features.target_name),
        label=None if features.label is None else str(features.label),
        # The estimator was trained on classes, so its own grades are positions on the user's scale.
        grades=[graded.grades[index] for index in estimator.grades_],
        feature_names=[str(name) for name in names],
        levels=get_ordered_levels(features.table.frame, names),
        standardiser=standardiser,
        thresholds=thresholds,
        weights=estimator.dual_coef_ if is_rbf else estimator.coef_,
        support_vectors=estimator.support_vectors_ if is_rbf else None,
        gamma=estimator.gamma_ if is_rbf else None,
        link=options.link,
        n_rows=len(X),
        inference=inference,
    )
    return stored, warnings + solver_warnings
