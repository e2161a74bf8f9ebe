"""What each column is for, as far as its own cells tell."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rankmi.core.encoding import Sortable, to_sortable
from rankmi.errors import InputError
from rankmi.heuristics.column_kinds import (
    is_code_column,
    is_row_name_column,
    is_year_column,
    may_be_year_name,
    starts_with_fraction,
)
from rankmi.heuristics.dates import is_date_column
from rankmi.heuristics.labels import find_label_column
from rankmi.heuristics.rank_columns import has_rank_name
from rankmi.io.columns import describe_numbers_in_text
from rankmi.io.frames import Values, convert_to_pandas, get_column_names
from rankmi.io.numeric_arrays import extract_numeric_arrays
from rankmi.io.options import ColumnRequest
from rankmi.io.table import Table
from rankmi.messages import format_option
from rankmi.names import Name, as_list, find_column, find_exact_matches, quote_text

Target = str | int | Values | None  # a column's name, or a value for each row
_MOST_NOTES = 5


@dataclass(frozen=True)
class ColumnRoles:
    label: Name | None
    candidates: dict[Name, Sortable]  # the columns that may be attributes
    skipped: dict[Name, str]
    notes: list[str]


@dataclass(frozen=True)
class _Identifiers:
    codes: list[Name]  # these may name the rows: years too, if none repeats
    stacked_years: list[Name]
    others: list[Name]


def assign_roles(table: Table, request: ColumnRequest, target: Name | None) -> ColumnRoles:
    frame = table.frame
    names = get_column_names(frame)
    label = request.find_label(names)
    time = None if request.time is None else find_column(request.time, names)
    ordered, skipped = _by_cells(table, {time: "identifier", label: "label", target: "target"})
    found = _identifiers(table, ordered if request.skip_identifiers else {}, request)
    for name in found.codes + found.stacked_years + found.others:
        skipped[name] = "identifier"
        del ordered[name]
    on_texts = {n: describe_numbers_in_text(n, frame[n]) for n in skipped if skipped[n] == "text"}
    if label is None:
        texts = sorted(on_texts, key=lambda name: bool(on_texts[name]) or has_rank_name(name))
        periods = find_period_columns(table)[:1] if time is None else [time]
        label = find_label_column(frame, texts + found.codes, within=periods)
    skipped |= {name: "excluded" for name in table.unused if name not in (target, time)}
    if label is not None and label != target:
        skipped[label] = "label"
    notes = [note for name in on_texts if skipped[name] == "text" for note in on_texts[name]]
    if time is None:
        notes += [_on_stacked_years(name, frame[name]) for name in found.stacked_years]
    return ColumnRoles(label, ordered, skipped, notes[:_MOST_NOTES])


def _by_cells(table: Table, given: dict[Name, str]) -> tuple[dict[Name, Sortable], dict[Name, str]]:
    """The columns that have an order, and the reason for each other. `given` are named roles."""
    frame = table.frame
    plain = extract_numeric_arrays(frame)
    ordered = {}
    skipped = {}
    for name in get_column_names(frame):
        column = plain[name] if name in plain else frame[name]
        if name in given:
            skipped[name] = given[name]
        elif is_date_column(name, column):
            skipped[name] = "date"
        elif (values := to_sortable(column)) is None:
            skipped[name] = "text" if pd.notna(column).any() else "empty"
        elif name in table.unused:
            skipped[name] = "excluded"
        else:
            ordered[name] = values
    return ordered, skipped


def find_period_columns(table: Table) -> list[Name]:
    """The columns of years in which one repeats, and the one that names stacked files."""
    frame = table.frame
    headers = get_column_names(frame)
    found = []
    for name in dict.fromkeys(headers[:50] + headers[-10:]):
        values = to_sortable(frame[name]) if may_be_year_name(name) else None
        if values and is_year_column(name, values, headers) and not frame[name].dropna().is_unique:
            found.append(name)
    return found + as_list(table.stacked_by)


def _identifiers(
    table: Table, ordered: dict[Name, Sortable], request: ColumnRequest
) -> _Identifiers:
    asked_for = set(find_exact_matches(request.named, list(ordered)))
    padded = table.formats.code_widths
    headers = get_column_names(table.frame)
    found = _Identifiers([], [], [])
    for name, values in ordered.items():
        if name in asked_for or starts_with_fraction(values):
            continue
        if is_row_name_column(name, values):
            found.others.append(name)
        elif name in padded or is_code_column(name, values):
            found.codes.append(name)
        elif is_year_column(name, values, headers):
            never_repeats = table.frame[name].dropna().is_unique
            (found.codes if never_repeats else found.stacked_years).append(name)
    return found


def _on_stacked_years(name: Name, years: pd.Series) -> str:
    latest = format_option("where", {name: int(years.max())})
    return (
        f"{quote_text(name)} is skipped, and the rows of its {years.nunique()} years are taken "
        f"together. Pick one year with {latest}."
    )


def resolve_target(frame: pd.DataFrame, target: Any) -> tuple[Name | None, pd.Series]:
    """The target's name, if it is one of the table's own columns, and its values."""
    if isinstance(target, Name):
        name = find_column(target, get_column_names(frame))
        return name, frame[name]
    target = convert_to_pandas(target)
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
