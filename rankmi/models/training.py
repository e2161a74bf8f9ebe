"""What `fit` and `evaluate` share: the graded rows, selection among them, and the models."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from rankmi.attributes import Attributes, as_table, attributes_of, target_column
from rankmi.engine.runners import Runner
from rankmi.errors import InputError, require_choice
from rankmi.kernels.columns import Array
from rankmi.models.base import per_row, require_positive
from rankmi.models.features import as_numbers
from rankmi.models.link import CumulativeLink
from rankmi.models.svor import KERNELS, SVOR
from rankmi.models.usvor import USVOR
from rankmi.names import Name, counted, find, quoted
from rankmi.ranks import sortable, take_rows
from rankmi.selection.choice import Chooser
from rankmi.selection.problem import Problem
from rankmi.selection.selecting import K
from rankmi.selection.significance import p_values, passing

MODELS = ("link", "svor", "usvor")
_MOST_GRADES = 30


@dataclass(frozen=True)
class Graded:
    """The rows that have a grade."""

    found: Attributes
    X: Array  # (rows, attributes), with NaN for gaps
    classes: Array  # positions in `grades`
    grades: list[Any]  # the whole scale, low to high, in the user's own labels
    delta: Array
    warnings: list[str]

    def choose(
        self, rows: Array, k: K, method: str, supervised: bool, seed: int, runner: Runner
    ) -> list[int]:
        """The selection that the given rows alone lead to."""
        found, width = self.found, len(self.found.names)
        if k != "auto" and (k or width) >= width:
            return list(range(width))
        target = take_rows(found.target, rows) if supervised and found.target else None
        overlap = min(found.min_overlap, len(rows))
        chooser = Chooser(Problem(take_rows(found.columns, rows), target, overlap, runner), method)
        return (
            chooser.among(passing(p_values(chooser, seed)))
            if k == "auto"
            else chooser.first(k or 1)
        )


def graded_rows(
    data: Any,
    target: Any,
    delta: Any,
    n_jobs: int | None,
    *,
    id: Name | None = None,
    columns: Any = None,
    exclude: Any = (),
    missing: str = "pairwise",
    min_overlap: int | None = None,
) -> Graded:
    if target is None:
        raise InputError("Name the column of grades as the target.")
    delta_is_column = isinstance(delta, str)
    needed = [target] * isinstance(target, Name) + [delta] * delta_is_column
    table, positions = as_table(data, id, columns, exclude, needed)
    frame, (name, grades) = table.frame, target_column(table.frame, target)
    if delta_is_column:
        column = find(delta, list(frame.columns))
        table, delta = replace(table, unused=table.unused | {column}), as_numbers(frame[column])
    elif not isinstance(delta, Real):
        delta = per_row("delta", delta, len(frame))

    has_grade = grades.notna().to_numpy()
    if not has_grade.all():
        note = f"Left out {counted(int((~has_grade).sum()), 'row')} with no grade."
        table = replace(table, frame=frame[has_grade], notes=[*table.notes, note])
    grades, title = grades[has_grade], quoted(name or "given")
    if grades.nunique() < 2:
        raise InputError(
            f"The target {title} has one class or none; at least two grades are needed."
        )
    values = sortable(grades)
    if values:
        as_numbers(grades)  # refuses an infinite grade
    if values and grades.nunique() > min(_MOST_GRADES, max(len(grades) * 0.6, 5)):
        raise InputError(
            f"The target {title} has {grades.nunique():,} values in {len(grades):,} rows, so "
            f"it looks continuous. Cut it into at most {_MOST_GRADES} grades first."
        )
    guide = grades.array if name is None else name
    found = attributes_of(table, positions[has_grade], guide, n_jobs, id, missing, min_overlap)
    X = np.column_stack([as_numbers(found.table[column]) for column in found.names])[found.rows]
    classes, scale = _on_scale(grades.iloc[found.rows])
    bounds = delta if isinstance(delta, Real) else delta[has_grade][found.rows]
    return Graded(found, X, classes, scale, per_row("delta", bounds, len(X)), list(found.warnings))


def _on_scale(grades: pd.Series) -> tuple[Array, list[Any]]:
    if isinstance(grades.dtype, pd.CategoricalDtype):
        return grades.cat.codes.to_numpy(np.int64), grades.cat.categories.tolist()
    classes, scale = pd.factorize(grades, sort=True)
    labels = scale.tolist()
    whole = all(isinstance(label, float) and label.is_integer() for label in labels)
    return classes, [int(label) for label in labels] if whole else labels  # gaps made them floats


@dataclass(frozen=True)
class Settings:
    kernel: str
    C: float | None  # for the link, 1 / C is the penalty, and None is none
    gamma: float | str

    def __post_init__(self) -> None:
        require_choice("kernel", self.kernel, KERNELS)
        require_positive("C", 1 if self.C is None else self.C)

    def train(self, model: str, X: Array, classes: Array, delta: Array) -> tuple[Any, list[str]]:
        """The fitted estimator, and its troubles: warnings cannot be caught safely on threads."""
        if model == "link":
            link = CumulativeLink(alpha=1 / self.C if self.C else 0.0)
            return link, link._fit(X, classes)
        if model == "svor":
            svor = SVOR(self.C or 1.0, self.kernel, self.gamma)
            return svor, svor._fit(X, classes)
        usvor = USVOR(self.C or 1.0, self.kernel, self.gamma)
        return usvor, usvor._fit(X, classes, delta=delta)
