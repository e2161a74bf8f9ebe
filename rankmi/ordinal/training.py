"""The steps that `fit` and `evaluate` share: read the graded rows, select features, and train."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.encoding import to_sortable
from rankmi.core.engine.runners import make_thread_runner
from rankmi.errors import InputError
from rankmi.features.encode import Features, encode_features
from rankmi.features.leakage import skip_leakage_columns
from rankmi.features.roles import resolve_target
from rankmi.io.frames import TableLike, as_table
from rankmi.messages import format_option
from rankmi.names import find_column, format_count, quote_text
from rankmi.ordinal.base import broadcast_to_rows
from rankmi.ordinal.link import CumulativeLink
from rankmi.ordinal.link_solver import SEPARATION_WARNING
from rankmi.ordinal.options import ModelOptions
from rankmi.ordinal.preprocessing import to_model_input
from rankmi.ordinal.svor import SVOR
from rankmi.ordinal.usvor import USVOR
from rankmi.selection.options import K
from rankmi.selection.picking import (
    PickRule,
    create_method,
    describe_picks,
    pick_features,
    score_features,
)

_MAX_GRADES = 30


@dataclass(frozen=True)
class GradedRows:
    """The rows of a table that have a grade."""

    features: Features
    X: Array  # (n_rows, n_features), with NaN for a missing value
    classes: Array  # (n_rows,): each row's index into `grades`
    grades: list[Any]  # the whole scale from low to high, in the user's own labels
    delta: Array  # (n_rows,): USVOR's bound on each row's error


def keeps_all(k: K, n_features: int) -> bool:
    """Return whether this k keeps every feature, so that there is nothing to select."""
    return k != "auto" and (k is None or k == "all" or k >= n_features)


def select_for_model(features: Features, options: ModelOptions) -> tuple[list[int], list[str]]:
    """Return the indices of the features to fit on, and the notes about their selection."""
    n_features = len(features.names)
    if keeps_all(options.k, n_features):
        return list(range(n_features)), []
    if not options.supervised:
        features = replace(features, target=None)
    data = features.to_ranked_data(make_thread_runner(options.table.n_jobs))
    method = create_method(options.method, data)
    rule = PickRule(options.k)
    scores = score_features(method, rule)
    picks = pick_features(method, scores, rule).features
    return picks, describe_picks(method, scores, picks)


def read_graded_rows(data: TableLike, options: ModelOptions) -> GradedRows:
    """Return the features and grades of the rows that have a grade."""
    table = as_table(data, options.table)
    frame = table.frame
    target_name, grades = resolve_target(frame, options.target)
    delta: Any = options.delta
    if isinstance(delta, str):
        delta_column = find_column(delta, list(frame.columns))
        table = replace(table, unused=table.unused | {delta_column})
        delta = to_model_input(frame[delta_column])
    elif not isinstance(delta, Real):
        delta = broadcast_to_rows("delta", delta, len(frame))

    has_grade = grades.notna().to_numpy()
    if not has_grade.all():
        note = f"Left out {format_count(int((~has_grade).sum()), 'row')} with no grade."
        table = replace(table, frame=frame[has_grade], positions=table.positions[has_grade])
        table = replace(table, notes=[*table.notes, note])
    grades = grades[has_grade]
    _check_grades(grades, quote_text(target_name or "given"))

    target: Any = grades.array if target_name is None else target_name
    features = encode_features(table, options.table, target)
    features = skip_leakage_columns(features, options.table.request)
    rows = features.rows
    X = np.column_stack([to_model_input(table.frame[name]) for name in features.names])[rows]
    classes, scale = _encode_grades(grades.iloc[rows])
    bounds = delta if isinstance(delta, Real) else delta[has_grade][rows]
    return GradedRows(features, X, classes, scale, broadcast_to_rows("delta", bounds, len(X)))


def _check_grades(grades: pd.Series, quoted_name: str) -> None:
    n_grades = grades.nunique()
    if n_grades < 2:
        raise InputError(
            f"The target {quoted_name} has one class or none; at least two grades are needed."
        )
    if to_sortable(grades) is None:
        return  # `encode_features` refuses text, and says how to give it an order
    to_model_input(grades)  # this refuses an infinite grade
    if n_grades > min(_MAX_GRADES, max(len(grades) * 0.6, 5)):
        raise InputError(
            f"The target {quoted_name} has {n_grades:,} values in {len(grades):,} rows, so "
            f"it looks continuous. Cut it into at most {_MAX_GRADES} grades first."
        )


def _encode_grades(grades: pd.Series) -> tuple[Array, list[Any]]:
    """Return each row's index on the scale, and the scale from low to high."""
    if isinstance(grades.dtype, pd.CategoricalDtype):
        return grades.cat.codes.to_numpy(np.int64), grades.cat.categories.tolist()
    classes, scale = pd.factorize(grades, sort=True)
    labels = scale.tolist()
    # A missing value turns a column of whole numbers into floats.
    are_whole = all(isinstance(label, float) and label.is_integer() for label in labels)
    return classes, [int(label) for label in labels] if are_whole else labels


def train_model(
    model: str, options: ModelOptions, X: Array, classes: Array, delta: Array
) -> tuple[Any, list[str]]:
    """Return the fitted estimator and its notes, or raise `InputError` if it does not converge.

    The notes are returned rather than issued, since warnings cannot be caught safely on threads.
    """
    cost = options.C or 1.0
    estimator: CumulativeLink | SVOR | USVOR
    if model == "link":
        estimator = CumulativeLink(options.link, alpha=1 / options.C if options.C else 0.0)
        notes = estimator._fit(X, classes)
    elif model == "svor":
        estimator = SVOR(cost, options.kernel, options.gamma)
        notes = estimator._fit(X, classes)
    else:
        estimator = USVOR(cost, options.kernel, options.gamma)
        notes = estimator._fit(X, classes, delta=delta)

    # Separated grades are still predicted correctly. Any other note says that the solver gave up.
    if any(note != SEPARATION_WARNING for note in notes):
        raise InputError(
            f"The model {quote_text(model)} did not converge, so its grades could be wrong. "
            f"Regularise it with a lower cost, such as {format_option('C', min(cost / 10, 1))}."
        )
    return estimator, notes
