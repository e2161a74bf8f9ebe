"""What each column is for, as far as its own cells tell."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rankmi.attributes.answers import advice_on_answers_in_text
from rankmi.attributes.clues import is_identifier, is_year
from rankmi.attributes.encoding import Sortable, sortable
from rankmi.attributes.frames import Values, from_other_library
from rankmi.attributes.options import TableOptions
from rankmi.errors import InputError
from rankmi.names import Name, find, named_exactly, quoted
from rankmi.spelling import file_option
from rankmi.tables.columns import text_among_numbers
from rankmi.tables.dates import is_date
from rankmi.tables.read import Table, padded_codes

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
    time = None if options.time is None else find(options.time, list(frame.columns))
    ordered, skipped = {}, {}
    for name, series in frame.items():
        if name in (target, label):
            skipped[name] = "target" if name == target else "label"
        elif name == time:
            skipped[name] = "identifier"
        elif is_date(name, series):
            skipped[name] = "date"
        elif (values := sortable(series)) is None:
            skipped[name] = "text" if series.notna().any() else "empty"
        elif name in table.unused:
            skipped[name] = "excluded"
        else:
            ordered[name] = values

    identifiers = _identifiers(table, ordered, options) if options.skips_identifiers else []
    years = [name for name in identifiers if is_year(name, ordered[name])]
    for name in identifiers:
        skipped[name] = "identifier"
        del ordered[name]

    texts = [name for name, reason in skipped.items() if reason == "text"]
    causes = {name: text_among_numbers(frame[name]) for name in texts}
    if label is None:
        texts.sort(key=lambda name: causes[name] is not None)
        codes = [name for name in identifiers if name not in years]
        label = label_among(frame, texts + codes, within=years[:1] if time is None else [time])
    skipped |= {name: "excluded" for name in table.unused if name not in (target, time)}
    if label is not None and label != target:
        skipped[label] = "label"
    warnings = [
        f"{quoted(name)} is skipped: {cause}."
        for name, cause in causes.items()
        if cause and (skipped[name] == "text" or "stored as text" in cause)
    ]
    if time is None:
        warnings += [_on_stacked_years(name, frame[name]) for name in years]
    warnings += advice_on_answers_in_text(
        frame, [name for name in texts if skipped[name] == "text"]
    )
    return Roles(label, ordered, skipped, warnings)


def _identifiers(table: Table, ordered: dict[Name, Sortable], options: TableOptions) -> list[Name]:
    asked_for, padded = named_exactly(options.named(), list(ordered)), padded_codes(table.frame)
    identifiers = []
    for name, values in ordered.items():
        if name in asked_for:
            continue
        if name in padded or is_identifier(name, values):
            identifiers.append(name)
    return identifiers


def _on_stacked_years(name: Name, years: pd.Series) -> str:
    latest = file_option("where", {name: int(years.max())})
    return (
        f"{quoted(name)} is skipped, and the rows of its {years.nunique()} years are taken "
        f"together. Pick one year with {latest}."
    )


def label_among(
    frame: pd.DataFrame, candidates: Sequence[Name], within: Sequence[Name] = ()
) -> Name | None:
    """The first column that mostly tells rows apart: in the whole, or else `within` each period."""
    for name in candidates:
        cells = frame[name].dropna()
        if len(cells) == 0 or isinstance(cells.iloc[0], bytes | list | dict | np.ndarray):
            continue
        names = cells.astype(str).nunique()
        if 2 * names > len(frame):
            return name
        periods = frame[[name, *within]].astype(str)
        if within and names > 1 and len(periods.drop_duplicates()) > 0.9 * len(frame):
            return name
    return None


def target_column(frame: pd.DataFrame, target: Any) -> tuple[Name | None, pd.Series]:
    """The target's name, if it is one of the table's own columns, and its values."""
    if isinstance(target, Name):
        name = find(target, list(frame.columns))
        return name, frame[name]
    target = from_other_library(target)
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
