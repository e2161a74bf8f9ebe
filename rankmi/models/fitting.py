"""`fit`: select attributes, standardise them, and fit one ordinal model."""

from dataclasses import replace
from typing import Literal

import numpy as np

from rankmi.attributes.frames import TableLike, Values
from rankmi.attributes.known import levels_in
from rankmi.attributes.provenance import provenance_of
from rankmi.attributes.roles import Target
from rankmi.attributes.table_options import MissingRule
from rankmi.errors import InputError, require_choice, warn
from rankmi.keywords import describe
from rankmi.models.features import Scaling
from rankmi.models.grader import Grader
from rankmi.models.inference import infer
from rankmi.models.model_file import StoredModel
from rankmi.models.summary import summary_of
from rankmi.models.training import MODELS, Model, ModelOptions, graded_rows, select_for_model, train
from rankmi.names import ColumnNames, Name, counted
from rankmi.selection.choice import K
from rankmi.selection.choice_options import Method
from rankmi.spelling import option


def fit(
    data: TableLike,
    target: Target,
    *,
    k: K = None,
    method: Method = "robust",
    supervised: bool = False,
    model: Model = "link",
    link: Literal["logit", "probit"] = "logit",
    kernel: Literal["linear", "rbf"] = "linear",
    C: float | None = None,
    gamma: float | str = "scale",
    delta: float | str | Values = 0.1,
    id: Name | None = None,
    columns: ColumnNames = None,
    exclude: ColumnNames = (),
    time: Name | None = None,
    missing: MissingRule = "pairwise",
    min_overlap: int | None = None,
    n_jobs: int | None = None,
    random_state: int = 0,
) -> Grader:
    """Fit an ordinal model to the rows that have a grade, on k attributes.

    Parameters
    ----------
    target : column name or a value for each row
        The known grades: numbers or an ordered categorical. Rows with none are left out.
    model : "link", "svor" or "usvor"
        The cumulative link, which alone gives probabilities, or a support vector model.
    Those that it shares with other functions are listed by `help`.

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
    options = ModelOptions.of(locals())
    require_choice("model", model, MODELS)
    if model == "link" and kernel != "linear":
        raise InputError(
            f"The cumulative link is linear. For {option('kernel', 'rbf')} use "
            f"{option('model', 'svor')} or {option('model', 'usvor')}."
        )
    graded = graded_rows(data, options)
    attributes = graded.attributes
    chosen, cautions = select_for_model(attributes, options)
    if not chosen:
        raise InputError(
            f"{option('k', 'auto')} selects nothing, so there is nothing to fit. Give a number."
        )
    warnings = attributes.notes + cautions
    X = graded.X[:, chosen]
    if gaps := int(np.isnan(X).sum()):
        warnings.append(f"Filled {counted(gaps, 'missing cell')} with the column's median.")
    scaling = Scaling.learn(X)
    standardised = scaling.apply(X)
    is_link = model == "link"
    estimator, troubles = train(model, options, standardised, graded.classes, graded.delta)
    names = [attributes.names[column] for column in chosen]
    is_rbf = options.kernel == "rbf"
    stored = StoredModel(
        model=model,
        target=None if attributes.target_name is None else str(attributes.target_name),
        label=None if attributes.label is None else str(attributes.label),
        grades=[graded.grades[grade] for grade in estimator.grades_],
        names=[str(name) for name in names],
        levels=levels_in(attributes.table.frame, names),
        scaling=scaling,
        thresholds=estimator.cutpoints_ if is_link else estimator.thresholds_,
        weights=estimator.dual_coef_ if is_rbf else estimator.coef_,
        support_vectors=estimator.support_vectors_ if is_rbf else None,
        gamma=estimator.gamma_ if is_rbf else None,
        link=options.link,
        rows=len(X),
        inference=infer(estimator, standardised, graded.classes, not troubles) if is_link else None,
    )
    summary = summary_of(stored)
    warnings += troubles + summary.warnings
    provenance = provenance_of(attributes.table, options)
    summary = replace(summary, skipped=attributes.skipped, warnings=warnings, provenance=provenance)
    warn(summary.warnings)
    return Grader(stored, summary, tuple(attributes.table.paths))


describe(fit)
