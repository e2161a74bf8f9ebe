"""What each column is for, as far as its own cells tell."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rankmi.core.encoding import Sortable, sortable
from rankmi.errors import InputError
from rankmi.heuristics.column_kinds import (
    is_code,
    is_row_name,
    is_year,
    may_name_years,
    starts_with_fraction,
)
from rankmi.heuristics.dates import is_date
from rankmi.heuristics.labels import label_among
from rankmi.heuristics.rank_columns import has_rank_name
from rankmi.io.columns import on_numbers_in_text
from rankmi.io.frames import Values, from_other_library, headers_of
from rankmi.io.options import ColumnRequest
from rankmi.io.plain import plain_columns
from rankmi.io.table import Table
from rankmi.names import Name, as_list, find, named_exactly, quoted
from rankmi.spelling import option

Target = str | int | Values | None  # a column's name, or a value for each row
_MOST_NOTES = 5


@dataclass(frozen=True)
class Roles:
    label: Name | None
    ordered: dict[Name, Sortable]  # the columns that may be attributes
    skipped: dict[Name, str]
    notes: list[str]


@dataclass(frozen=True)
class _Identifiers:
    codes: list[Name]  # these may name the rows: years too, if none repeats
    stacked_years: list[Name]
    others: list[Name]


def assign_roles(table: Table, request: ColumnRequest, target: Name | None) -> Roles:
    frame = table.frame
    names = headers_of(frame)
    label = request.find_label(names)
    time = None if request.time is None else find(request.time, names)
    ordered, skipped = _by_cells(table, {time: "identifier", label: "label", target: "target"})
    found = _identifiers(table, ordered if request.skip_identifiers else {}, request)
    for name in found.codes + found.stacked_years + found.others:
        skipped[name] = "identifier"
        del ordered[name]
    on_texts = {n: on_numbers_in_text(n, frame[n]) for n in skipped if skipped[n] == "text"}
    if label is None:
        texts = sorted(on_texts, key=lambda name: bool(on_texts[name]) or has_rank_name(name))
        periods = stacked_periods(table)[:1] if time is None else [time]
        label = label_among(frame, texts + found.codes, within=periods)
    skipped |= {name: "excluded" for name in table.unused if name not in (target, time)}
    if label is not None and label != target:
        skipped[label] = "label"
    notes = [note for name in on_texts if skipped[name] == "text" for note in on_texts[name]]
    if time is None:
        notes += [_on_stacked_years(name, frame[name]) for name in found.stacked_years]
    return Roles(label, ordered, skipped, notes[:_MOST_NOTES])


def _by_cells(table: Table, given: dict[Name, str]) -> tuple[dict[Name, Sortable], dict[Name, str]]:
    """The columns that have an order, and the reason for each other. `given` are named roles."""
    frame = table.frame
    plain = plain_columns(frame)
    ordered = {}
    skipped = {}
    for name in headers_of(frame):
        column = plain[name] if name in plain else frame[name]
        if name in given:
            skipped[name] = given[name]
        elif is_date(name, column):
            skipped[name] = "date"
        elif (values := sortable(column)) is None:
            skipped[name] = "text" if pd.notna(column).any() else "empty"
        elif name in table.unused:
            skipped[name] = "excluded"
        else:
            ordered[name] = values
    return ordered, skipped


def stacked_periods(table: Table) -> list[Name]:
    """The columns of years in which one repeats, and the one that names stacked files."""
    frame = table.frame
    headers = headers_of(frame)
    found = []
    for name in dict.fromkeys(headers[:50] + headers[-10:]):
        values = sortable(frame[name]) if may_name_years(name) else None
        if values and is_year(name, values, headers) and not frame[name].dropna().is_unique:
            found.append(name)
    return found + as_list(table.stacked_by)


def _identifiers(
    table: Table, ordered: dict[Name, Sortable], request: ColumnRequest
) -> _Identifiers:
    asked_for = set(named_exactly(request.named, list(ordered)))
    padded = table.formats.code_widths
    headers = headers_of(table.frame)
    found = _Identifiers([], [], [])
    for name, values in ordered.items():
        if name in asked_for or starts_with_fraction(values):
            continue
        if is_row_name(name, values):
            found.others.append(name)
        elif name in padded or is_code(name, values):
            found.codes.append(name)
        elif is_year(name, values, headers):
            never_repeats = table.frame[name].dropna().is_unique
            (found.codes if never_repeats else found.stacked_years).append(name)
    return found


def _on_stacked_years(name: Name, years: pd.Series) -> str:
    latest = option("where", {name: int(years.max())})
    return (
        f"{quoted(name)} is skipped, and the rows of its {years.nunique()} years are taken "
        f"together. Pick one year with {latest}."
    )


def target_column(frame: pd.DataFrame, target: Any) -> tuple[Name | None, pd.Series]:
    """The target's name, if it is one of the table's own columns, and its values."""
    if isinstance(target, Name):
        name = find(target, headers_of(frame))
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
