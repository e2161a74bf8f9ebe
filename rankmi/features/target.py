"""Read a target as ordered values or as unordered classes, and check that it can be used."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.encoding import Sortable, encode_ranks, to_sortable
from rankmi.core.kernels.columns import RankedColumns
from rankmi.errors import InputError
from rankmi.features.roles import Target, resolve_target
from rankmi.features.usability import format_order_example
from rankmi.io.target_values import order_standard_scale
from rankmi.messages import format_option, has_option
from rankmi.names import Name, quote_text

TargetType = Literal["ordered", "classes"]

MAX_CLASSES = 100


@dataclass(frozen=True)
class TargetColumn:
    """A target with one value for each row of the table."""

    name: Name | None  # None unless the target is a column of the table
    series: pd.Series  # the values as they were read
    values: Sortable  # for classes, numbers that only tell them apart
    is_classes: bool

    @property
    def subject(self) -> str:
        """The words that start a sentence about the target."""
        return _format_subject(self.name)


def read_target(
    frame: pd.DataFrame, target: Target, target_type: TargetType | None
) -> TargetColumn:
    """Return the target. If no type is given, it is ordered if its values have an order."""
    name, series = resolve_target(frame, target)
    if name is None and target_type != "classes":
        series = order_standard_scale(series)
    if target_type != "classes" and (values := to_sortable(series)):
        return TargetColumn(name, series, values, is_classes=False)
    if target_type == "ordered":
        raise InputError(
            f"{_format_subject(name)} is text, which has no order. {_suggest_order(name)}"
        )
    codes, _ = pd.factorize(series)
    return TargetColumn(name, series, (codes, codes >= 0), is_classes=True)


def encode_classes(target: TargetColumn, rows: Array) -> tuple[RankedColumns, list[Any]]:
    """Return one column whose codes are the classes of these rows, and the class of each code.

    The largest class comes first, and classes of equal size come in the order of their first rows.
    The codes, and so every result, are therefore the same whatever the classes are called.
    """
    first_seen, labels = pd.factorize(target.series.iloc[rows])
    has_class = first_seen >= 0
    sizes = np.bincount(first_seen[has_class])
    _check_class_count(target, len(sizes), int(sizes.sum()))
    largest_first = np.argsort(-sizes, kind="stable")
    codes = np.argsort(largest_first)[first_seen]
    return encode_ranks([(codes, has_class)], len(rows)), labels[largest_first].tolist()


def _check_class_count(target: TargetColumn, n_classes: int, n_rows: int) -> None:
    if n_classes > max(n_rows / 2, 2):
        problem = "so most of them differ, and they cannot be classes"
    elif n_classes > MAX_CLASSES:
        problem = f"but at most {MAX_CLASSES} classes are allowed"
    else:
        return
    if to_sortable(target.series):
        step = "call rmi_regression"
        if has_option("target_type"):
            step = f"give {format_option('target_type', 'ordered')}"
        hint = f"To use the order of the values, {step}."
    else:
        hint = "Merge the rare values into fewer classes, or choose another target."
    raise InputError(
        f"{target.subject} has {n_classes:,} distinct values in {n_rows:,} rows, {problem}. {hint}"
    )


def _suggest_order(name: Name | None) -> str:
    if has_option("order"):
        return (
            f"List its levels from low to high with {format_order_example(name or 'COL')}, or "
            "make it an ordered categorical."
        )
    step = "call rmi_classif"
    if has_option("target_type"):
        step = f"give {format_option('target_type', 'classes')}"
    return f"Make it an ordered categorical or, if it holds unordered classes, {step}."


def _format_subject(name: Name | None) -> str:
    return "The target" if name is None else f"The target {quote_text(name)}"
