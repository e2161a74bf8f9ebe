"""`fit`: select attributes, standardise them, and fit one ordinal model."""

from dataclasses import dataclass, replace
from typing import Annotated, Unpack

import numpy as np

from rankmi.errors import InputError, require_choice, warn
from rankmi.features.known import levels_in
from rankmi.features.provenance import provenance_of
from rankmi.features.roles import Target
from rankmi.io.frames import TableLike
from rankmi.names import counted
from rankmi.options import describe
from rankmi.ordinal.features import Scaling
from rankmi.ordinal.grader import Grader
from rankmi.ordinal.inference import infer
from rankmi.ordinal.model_file import StoredModel
from rankmi.ordinal.summary import summary_of
from rankmi.ordinal.training import (
    MODELS,
    Model,
    ModelKeywords,
    ModelOptions,
    graded_rows,
    select_for_model,
    train,
)
from rankmi.selection.choice import K
from rankmi.spelling import option


@dataclass(frozen=True, kw_only=True)
class FitOptions(ModelOptions):
    k: Annotated[K, "How many attributes to fit on; by default all."] = None
    model: Annotated[Model, '"link", which alone gives probabilities, "svor" or "usvor".'] = "link"


class FitKeywords(ModelKeywords, total=False):
    model: Model


def fit(data: TableLike, target: Target, **options: Unpack[FitKeywords]) -> Grader:
    """Fit an ordinal model to the rows that have a grade, on k attributes.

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
    wanted = FitOptions(target=target, **options)
    model = wanted.model
    require_choice("model", model, MODELS)
    if model == "link" and wanted.kernel != "linear":
        raise InputError(
            f"The cumulative link is linear. For {option('kernel', 'rbf')} use "
            f"{option('model', 'svor')} or {option('model', 'usvor')}."
        )
    graded = graded_rows(data, wanted)
    attributes = graded.attributes
    chosen, cautions = select_for_model(attributes, wanted)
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
    estimator, troubles = train(model, wanted, standardised, graded.classes, graded.delta)
    names = [attributes.names[column] for column in chosen]
    is_rbf = wanted.kernel == "rbf"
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
        link=wanted.link,
        rows=len(X),
        inference=infer(estimator, standardised, graded.classes, not troubles) if is_link else None,
    )
    summary = summary_of(stored)
    warnings += troubles + summary.warnings
    provenance = provenance_of(attributes.table, wanted)
    summary = replace(summary, skipped=attributes.skipped, warnings=warnings, provenance=provenance)
    warn(summary.warnings)
    return Grader(stored, summary, tuple(attributes.table.paths))


describe(fit, FitOptions)
