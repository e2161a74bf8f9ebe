"""`fit`: select attributes, standardise them, and fit one ordinal model."""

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
from rankmi.io.options import Cell, Cells, Conditions, MissingRule
from rankmi.messages import format_option
from rankmi.names import ColumnNames, Name, format_count
from rankmi.options import collect_arguments
from rankmi.ordinal.grader import Grader
from rankmi.ordinal.inference import compute_inference
from rankmi.ordinal.model_file import StoredModel
from rankmi.ordinal.options import MODELS, Model, ModelOptions
from rankmi.ordinal.preprocessing import Standardiser
from rankmi.ordinal.summary import summarise_model
from rankmi.ordinal.training import (
    read_graded_rows,
    select_for_model,
    train_model,
)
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
    na_values: Cells = (),
    where: Conditions | None = None,
    where_not: Conditions | None = None,
    drop_rows: Sequence[Cell] | FilePath | None = None,
    pivot: Name | None = None,
    values: ColumnNames = (),
    transpose: bool = False,
) -> Grader:
    """Fit an ordinal model to the rows that have a grade, on k attributes.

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
        adds a penalty for redundancy. "cover" picks features that together represent the whole
        table.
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
    missing : {"pairwise", "drop", "error"}, default="pairwise"
        What to do about missing values: compare each pair of features on the rows that both have,
        drop incomplete rows, or raise an error.
    min_overlap : int, optional
        The number of rows that two features must share to be compared. By default it is 10, or all
        the rows of a smaller table.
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
    na_values : str, float or list, optional
        Files only. More values to read as missing, such as -999.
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
        value is used.
    transpose : bool, default=False
        Files only. The features are the file's rows, and the samples are its columns.

    Returns
    -------
    Grader

    Raises
    ------
    InputError
        If the table, the grades or an option cannot be used, or nothing is selected.

    Examples
    --------
    >>> fit("sample_data/graded.csv", "stars", k=3).grades
    [1, 2, 3, 4, 5]
    """
    wanted = ModelOptions.from_arguments(collect_arguments(locals()))
    require_choice("model", model, MODELS)
    if model == "link" and wanted.kernel != "linear":
        raise InputError(
            f"The cumulative link is linear. For {format_option('kernel', 'rbf')} use "
            f"{format_option('model', 'svor')} or {format_option('model', 'usvor')}."
        )
    graded = read_graded_rows(data, wanted)
    attributes = graded.features
    chosen, cautions = select_for_model(attributes, wanted)
    if not chosen:
        raise InputError(
            f"{format_option('k', 'auto')} selects nothing, so there is nothing to fit. Give a number."
        )
    warnings = attributes.notes + cautions
    X = graded.X[:, chosen]
    if gaps := int(np.isnan(X).sum()):
        warnings.append(f"Filled {format_count(gaps, 'missing cell')} with the column's median.")
    scaling = Standardiser.from_training_data(X)
    standardised = scaling.transform(X)
    is_link = model == "link"
    estimator, troubles = train_model(model, wanted, standardised, graded.classes, graded.delta)
    names = [attributes.names[column] for column in chosen]
    is_rbf = wanted.kernel == "rbf"
    stored = StoredModel(
        model=model,
        target=None if attributes.target_name is None else str(attributes.target_name),
        label=None if attributes.label is None else str(attributes.label),
        grades=[graded.grades[grade] for grade in estimator.grades_],
        names=[str(name) for name in names],
        levels=get_ordered_levels(attributes.table.frame, names),
        scaling=scaling,
        thresholds=estimator.cutpoints_ if is_link else estimator.thresholds_,
        weights=estimator.dual_coef_ if is_rbf else estimator.coef_,
        support_vectors=estimator.support_vectors_ if is_rbf else None,
        gamma=estimator.gamma_ if is_rbf else None,
        link=wanted.link,
        rows=len(X),
        inference=compute_inference(estimator, standardised, graded.classes, not troubles)
        if is_link
        else None,
    )
    summary = summarise_model(stored)
    warnings += troubles + summary.warnings
    provenance = build_provenance(attributes.table, wanted.table)
    summary = replace(summary, skipped=attributes.skipped, warnings=warnings, provenance=provenance)
    emit_warnings(summary.warnings)
    return Grader(stored, summary, tuple(attributes.table.paths))
