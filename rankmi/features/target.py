"""Read a target as ordered values or as unordered classes, and check that it can be used."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.encoding import Sortable, encode_ranks, to_sortable
from rankmi.core.kernels.columns import RankedColumns
from rankmi.errors import InputError
from rankmi.features.class_labels import read_class_labels
from rankmi.features.roles import Target, resolve_target
from rankmi.features.usability import format_order_example
from rankmi.heuristics.cells import to_text
from rankmi.heuristics.numeric_columns import parse_if_numeric
from rankmi.heuristics.text_columns import CELL_SEPARATOR, join_cells
from rankmi.io.columns import to_cell_texts
from rankmi.io.options import Source
from rankmi.io.target_values import order_standard_scale
from rankmi.messages import format_option, has_option, is_command_line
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
    notes: list[str] = field(default_factory=list)

    @property
    def subject(self) -> str:
        """The words that start a sentence about the target."""
        return _format_subject(self.name)


def read_target(
    frame: pd.DataFrame,
    target: Target,
    target_type: TargetType | None,
    source: Source | None = None,
) -> TargetColumn:
    """Return the target. If no type is given, it is ordered if its values have an order.

    `source` is the file that the frame was read from, if there is one.
    """
    name, series = resolve_target(frame, target)
    if name is None and target_type != "classes":
        series = order_standard_scale(series)
    if target_type != "classes" and (values := to_sortable(series)):
        return TargetColumn(name, series, values, is_classes=False)
    if series.dtype == object and not all(map(pd.api.types.is_hashable, series)):
        raise InputError(
            f"{_format_subject(name)} holds lists or other collections, but each row needs a "
            "single value or class."
        )
    if target_type == "ordered":
        raise InputError(
            f"{_format_subject(name)} is text, which has no order. {_suggest_order(name)}"
        )
    notes: list[str] = []
    if source and name is not None:
        series, notes = read_class_labels(frame, name, source)
    codes, _ = pd.factorize(series)
    return TargetColumn(name, series, (codes, codes >= 0), is_classes=True, notes=notes)


def encode_classes(target: TargetColumn, rows: Array) -> tuple[RankedColumns, list[str]]:
    """Return one column whose codes are the classes of these rows, and the name of each class.

    The largest class comes first, and classes of equal size come in the order of their first rows.
    The codes, and so every result, are therefore the same whatever the classes are called.
    """
    first_seen, labels = pd.factorize(target.series.iloc[rows])
    has_class = first_seen >= 0
    sizes = np.bincount(first_seen[has_class])
    _check_class_count(target, len(sizes), int(sizes.sum()))
    largest_first = np.argsort(-sizes, kind="stable")
    codes = np.argsort(largest_first)[first_seen]
    names = [to_text(label) for label in labels[largest_first].tolist()]
    return encode_ranks([(codes, has_class)], len(rows)), names


def _check_class_count(target: TargetColumn, n_classes: int, n_rows: int) -> None:
    if n_classes > max(n_rows / 2, 2):
        problem = "so most of them differ, and they cannot be classes"
    elif n_classes > MAX_CLASSES:
        problem = f"but at most {MAX_CLASSES} classes are allowed"
    else:
        return
    raise InputError(
        f"{target.subject} has {n_classes:,} distinct values in {n_rows:,} rows, {problem}. "
        f"{_suggest_for_many_classes(target)}"
    )


def _suggest_for_many_classes(target: TargetColumn) -> str:
    if not to_sortable(target.series):
        # Declared classes are read as text, even if they are numbers.
        texts = [text.replace(CELL_SEPARATOR, "") for text in to_cell_texts(target.series)]
        parsed = parse_if_numeric(target.name, join_cells(texts), [])
        if parsed is None:
            return "Merge the rare values into fewer classes, or choose another target."
        if parsed.is_text.any():
            stray_text = quote_text(texts[int(parsed.is_text.argmax())])
            return (
                f"It counts as text, because it holds {stray_text} among its numbers. Make such "
                "values missing, so that it can be an ordered target."
            )
    step = "call rmi_regression"
    if has_option("target_type"):
        step = f"give {format_option('target_type', 'ordered')}"
    return f"To use the order of the values, {step}."


def _suggest_order(name: Name | None) -> str:
    if has_option("order"):
        command = "rankmi select" if is_command_line() else "rankmi.select"
        return (
            f"List its levels from low to high with {format_order_example(name or 'COL')}, or "
            "make it an ordered categorical. Rankings and models need an ordered target, but "
            f"{command} takes unordered classes with {format_option('target_type', 'classes')}."
        )
    step = "call rmi_classif"
    if has_option("target_type"):
        step = f"give {format_option('target_type', 'classes')}"
    return f"Make it an ordered categorical or, if it holds unordered classes, {step}."


def _format_subject(name: Name | None) -> str:
    return "The target" if name is None else f"The target {quote_text(name)}"
