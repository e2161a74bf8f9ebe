"""`fit`: select attributes, standardise them, and fit one ordinal model."""

from typing import Any, Unpack

import numpy as np
import pandas as pd

from rankmi.attributes import ColumnOptions
from rankmi.engine.runners import threads
from rankmi.errors import InputError, require_choice, warn
from rankmi.models.features import Scaling
from rankmi.models.grader import Fitted, Grader
from rankmi.models.model_file import StoredModel
from rankmi.models.training import MODELS, Settings, graded_rows
from rankmi.names import counted
from rankmi.selection.selecting import K, check_options


def fit(
    data: Any,
    target: Any,
    *,
    model: str = "link",
    k: K = None,
    method: str = "robust",
    supervised: bool = False,
    kernel: str = "linear",
    C: float | None = None,
    gamma: float | str = "scale",
    delta: Any = 0.1,
    random_state: int = 0,
    n_jobs: int | None = None,
    **options: Unpack[ColumnOptions],
) -> Grader:
    """Fit `link`, `svor` or `usvor` to the rows that have a grade, on k attributes (default: all).

    The selection sees the target only if `supervised`. `delta` is a number, a column's name or a
    value for each row, in standard deviations. `C` defaults to 1, and for the link to no penalty.
    """
    check_options(k, method, random_state)
    settings = Settings(kernel, C, gamma)
    require_choice("model", model, MODELS)
    if model == "link" and settings.kernel != "linear":
        raise InputError(
            "The cumulative link is linear. For --kernel rbf use --model svor or usvor."
        )
    graded = graded_rows(data, target, delta, n_jobs, **options)
    found, warnings = graded.found, graded.warnings
    chosen = graded.choose(
        np.arange(len(graded.X)), k, method, supervised, random_state or 0, threads(n_jobs)
    )
    if not chosen:
        raise InputError("-k auto selects nothing, so there is nothing to fit. Give -k a number.")
    if isinstance(k, int) and k > len(chosen):
        warnings.append(f"k is {k}, but the table has only {counted(len(chosen), 'attribute')}.")

    X = graded.X[:, chosen]
    if gaps := int(np.isnan(X).sum()):
        warnings.append(f"Filled {counted(gaps, 'missing cell')} with the column's median.")
    scaling = Scaling.learn(X)
    estimator, troubles = settings.train(model, scaling.apply(X), graded.classes, graded.delta)
    dtypes = {str(found.names[c]): found.table[found.names[c]].dtype for c in chosen}
    is_rbf = settings.kernel == "rbf"
    stored = StoredModel(
        model=model,
        target=None if found.target_name is None else str(found.target_name),
        label=None if found.label is None else str(found.label),
        grades=[graded.grades[grade] for grade in estimator.classes_],
        names=list(dtypes),
        levels={
            n: d.categories.tolist()
            for n, d in dtypes.items()
            if isinstance(d, pd.CategoricalDtype)
        },
        scaling=scaling,
        thresholds=estimator.cutpoints_ if model == "link" else estimator.thresholds_,
        weights=estimator.dual_coef_ if is_rbf else estimator.coef_,
        support_vectors=estimator.support_vectors_ if is_rbf else None,
        gamma=estimator.gamma_ if is_rbf else None,
    )
    summary = Fitted(
        rows=len(X), skipped=found.skipped, warnings=warnings + troubles, stored=stored
    )
    warn(summary.warnings)
    return Grader(stored, summary)
