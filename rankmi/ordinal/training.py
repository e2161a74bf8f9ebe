"""What `fit` and `evaluate` share: their options, the graded rows, and selection among them."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
from rankmi.core.encoding import to_sortable
from rankmi.core.engine.runners import make_thread_runner
from rankmi.errors import InputError
from rankmi.features.encode import Features, encode_features
from rankmi.features.roles import resolve_target
from rankmi.io.frames import TableLike, as_table
from rankmi.names import find_column, format_count, quote_text
from rankmi.ordinal.base import broadcast_to_rows
from rankmi.ordinal.link import CumulativeLink
from rankmi.ordinal.options import ModelOptions
from rankmi.ordinal.preprocessing import to_model_input
from rankmi.ordinal.svor import SVOR
from rankmi.ordinal.usvor import USVOR
from rankmi.selection.choice import Rule
from rankmi.selection.options import K
from rankmi.selection.pipeline import method_for, on_scores

_MOST_GRADES = 30


@dataclass(frozen=True)
class GradedRows:
    """The rows that have a grade."""

    features: Features
    X: Array  # (rows, attributes), with NaN for gaps
    classes: Array  # positions in `grades`
    grades: list[Any]  # the whole scale, low to high, in the user's own labels
    delta: Array


def keeps_all(k: K, width: int) -> bool:
    return k != "auto" and (k is None or k == "all" or k >= width)


def select_for_model(attributes: Features, options: ModelOptions) -> tuple[list[int], list[str]]:
    """The attributes to fit on, and the selection's warnings."""
    width = len(attributes.names)
    if keeps_all(options.k, width):  # so no pair need be compared
        return list(range(width)), []
    if not options.supervised:
        attributes = replace(attributes, target=None)
    problem = attributes.to_ranked_data(make_thread_runner(options.table.n_jobs))
    picker = method_for(options.method, problem)(Agreements(problem))
    chosen = Rule(options.k).applied(picker).chosen
    return chosen, on_scores(picker, chosen)


def read_graded_rows(data: TableLike, options: ModelOptions) -> GradedRows:
    table = as_table(data, options.table)
    frame = table.frame
    name, grades = resolve_target(frame, options.target)
    delta: Any = options.delta
    if isinstance(delta, str):
        column = find_column(delta, list(frame.columns))
        table = replace(table, unused=table.unused | {column})
        delta = to_model_input(frame[column])
    elif not isinstance(delta, Real):
        delta = broadcast_to_rows("delta", delta, len(frame))

    has_grade = grades.notna().to_numpy()
    if not has_grade.all():
        note = f"Left out {format_count(int((~has_grade).sum()), 'row')} with no grade."
        table = replace(table, frame=frame[has_grade], positions=table.positions[has_grade])
        table = replace(table, notes=[*table.notes, note])
    grades = grades[has_grade]
    _check_grades(grades, quote_text(name or "given"))
    guide: Any = grades.array if name is None else name
    attributes = encode_features(table, options.table, guide)
    rows = attributes.rows
    X = np.column_stack([to_model_input(table.frame[column]) for column in attributes.names])[rows]
    classes, scale = _on_scale(grades.iloc[rows])
    bounds = delta if isinstance(delta, Real) else delta[has_grade][rows]
    return GradedRows(attributes, X, classes, scale, broadcast_to_rows("delta", bounds, len(X)))


def _check_grades(grades: pd.Series, title: str) -> None:
    if grades.nunique() < 2:
        raise InputError(
            f"The target {title} has one class or none; at least two grades are needed."
        )
    if to_sortable(grades) is None:
        return  # text, which `prepare` refuses with the way on
    to_model_input(grades)  # refuses an infinite grade
    if grades.nunique() > min(_MOST_GRADES, max(len(grades) * 0.6, 5)):
        raise InputError(
            f"The target {title} has {grades.nunique():,} values in {len(grades):,} rows, so "
            f"it looks continuous. Cut it into at most {_MOST_GRADES} grades first."
        )


def _on_scale(grades: pd.Series) -> tuple[Array, list[Any]]:
    if isinstance(grades.dtype, pd.CategoricalDtype):
        return grades.cat.codes.to_numpy(np.int64), grades.cat.categories.tolist()
    classes, scale = pd.factorize(grades, sort=True)
    labels = scale.tolist()
    whole = all(isinstance(label, float) and label.is_integer() for label in labels)
    return classes, [int(label) for label in labels] if whole else labels  # gaps made them floats


def train_model(
    model: str, options: ModelOptions, X: Array, classes: Array, delta: Array
) -> tuple[Any, list[str]]:
    """The fitted estimator, and its troubles: warnings cannot be caught safely on threads."""
    if model == "link":
        link = CumulativeLink(options.link, alpha=1 / options.C if options.C else 0.0)
        return link, link._fit(X, classes)
    if model == "svor":
        svor = SVOR(options.C or 1.0, options.kernel, options.gamma)
        return svor, svor._fit(X, classes)
    usvor = USVOR(options.C or 1.0, options.kernel, options.gamma)
    return usvor, usvor._fit(X, classes, delta=delta)
