"""What each column is for, as far as its own cells tell."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rankmi.attributes.encoding import Sortable, sortable
from rankmi.attributes.frames import Values
from rankmi.attributes.options import TableOptions
from rankmi.errors import InputError
from rankmi.names import Name, find, quoted
from rankmi.tables.columns import text_among_numbers
from rankmi.tables.dates import is_date
from rankmi.tables.read import Table

Target = str | int | Values | None  # a column's name, or a value for each row


@dataclass(frozen=True)
class Roles:
    label: Name | None
    ordered: dict[Name, Sortable]  # the columns that may be attributes
    skipped: dict[Name, str]
    warnings: list[str]


def assign_roles(table: Table, options: TableOptions, target: Name | None) -> Roles:
    frame = table.frame
    label = None if options.id is None else find(options.id, list(frame.columns))
    ordered, skipped = {}, {}
    for name, series in frame.items():
        if name in (target, label):
            skipped[name] = "target" if name == target else "label"
        elif is_date(name, series):
            skipped[name] = "date"
        elif (values := sortable(series)) is None:
            skipped[name] = "text" if series.notna().any() else "empty"
        elif name in table.unused:
            skipped[name] = "excluded"
        else:
            ordered[name] = values

    texts = [name for name, reason in skipped.items() if reason == "text"]
    causes = {name: text_among_numbers(frame[name]) for name in texts}
    if label is None:
        label = label_among(frame, sorted(texts, key=lambda name: causes[name] is not None))
    skipped |= {name: "excluded" for name in table.unused if name != target}
    if label is not None and label != target:
        skipped[label] = "label"
    warnings = [
        f"{quoted(name)} is skipped: {cause}."
        for name, cause in causes.items()
        if cause and (skipped[name] == "text" or "stored as text" in cause)
    ]
    return Roles(label, ordered, skipped, warnings)


def label_among(frame: pd.DataFrame, texts: Sequence[Name]) -> Name | None:
    """The first of the text columns that mostly tells rows apart."""
    for name in texts:
        if 2 * frame[name].dropna().astype(str).nunique() > len(frame):
            return name
    return None


def target_column(frame: pd.DataFrame, target: Any) -> tuple[Name | None, pd.Series]:
    """The target's name, if it is one of the table's own columns, and its values."""
    if isinstance(target, Name):
        name = find(target, list(frame.columns))
        return name, frame[name]
    if np.ndim(target) != 1 or len(target) != len(frame):
        raise InputError(
            f"target must name a column, or hold one value for each of {len(frame)} rows."
        )
    series = pd.Series(target)
    can_align = series.index.is_unique and frame.index.isin(series.index).all()
    if isinstance(target, pd.Series) and can_align:
        series = series.reindex(frame.index)
    is_own = series.name in frame.columns and frame[series.name].equals(series)
    return series.name if is_own else None, series
