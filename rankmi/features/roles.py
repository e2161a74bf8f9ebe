"""Decide the role of each column: a possible feature, the label, the target, or one to skip.

Each column is judged by its own name and values. `rankmi.features.leakage` later skips the columns
that can be recognised only by their relation to the others.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.encoding import to_sortable
from rankmi.core.sparse_encoding import Column, densify, extract_sparse_columns
from rankmi.errors import InputError
from rankmi.features.skip_notes import describe_skipped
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
from rankmi.io.keep import find_kept_columns
from rankmi.io.numeric_arrays import extract_numeric_arrays
from rankmi.io.options import ColumnRequest
from rankmi.io.table import Table
from rankmi.messages import format_option, has_option
from rankmi.names import Name, as_list, find_column, find_exact_matches, quote_text

Target = str | int | Values | None  # the name of a column, or one value for each row

_MAX_NOTES = 5

# To stay cheap on a wide table, the search for a column of years looks only near its two ends.
_N_LEADING_COLUMNS = 50
_N_TRAILING_COLUMNS = 10


@dataclass(frozen=True)
class ColumnRoles:
    """The role of each column of a table."""

    label: Name | None  # the column that names the rows
    candidates: dict[Name, Column]  # the columns that are features if they hold enough values
    skipped: dict[Name, str]  # the reason for each other column
    notes: list[str]  # sentences for the user about skipped text columns
    identifier_notes: list[str]  # sentences about the columns that were taken for identifiers


@dataclass(frozen=True)
class _Identifiers:
    """The numeric columns that identify rows or periods, and measure nothing."""

    codes: list[Name]  # Codes, and years that never repeat, may serve as the label.
    repeated_years: list[Name]
    row_names: list[Name]  # These are the row names that R writes.


def assign_roles(table: Table, request: ColumnRequest, target: Name | None) -> ColumnRoles:
    """Return the role of each column, from the user's options or else from its name and values."""
    frame = table.frame
    headers = get_column_names(frame)
    label = request.find_label(headers)
    notes = []
    if label in table.withheld:
        notes.append(f"Column {quote_text(label)} is excluded, so it does not label the rows.")
        label = None
    time = None if request.time is None else find_column(request.time, headers)
    given_roles = {time: "identifier", label: "label", target: "target"}
    given_roles |= dict.fromkeys(table.withheld - {target}, "excluded")
    kept = find_kept_columns(request.keep, headers)
    candidates, skipped = _classify_by_type(table, given_roles, kept)

    exempt = kept.union(find_exact_matches(request.named, headers))
    identifiers = _find_identifiers(table, candidates if request.skip_identifiers else {}, exempt)
    for name in identifiers.codes + identifiers.repeated_years + identifiers.row_names:
        skipped[name] = "identifier"
        del candidates[name]
    for name in table.saved_index:
        if candidates.pop(name, None) is not None:
            skipped[name] = "identifier"

    # A text column gets a note if it is mostly numbers.
    text_notes = {
        name: describe_numbers_in_text(name, frame[name])
        for name, reason in skipped.items()
        if reason == "text"
    }
    if label is None:
        # Text that is mostly numbers, or is named like a rank, is a poor label and is tried last.
        texts = sorted(text_notes, key=lambda name: bool(text_notes[name]) or has_rank_name(name))
        label = detect_label(table, texts + table.saved_index + identifiers.codes, as_list(time))

    skipped |= {name: "excluded" for name in table.unused if name not in (target, time)}
    if label is not None and label != target:
        skipped[label] = "label"

    if has_option("na_values"):  # These notes say how to read such a column as numbers.
        still_text = [name for name in text_notes if skipped[name] == "text"]
        notes += [note for name in still_text for note in text_notes[name]]
    identifier_notes = describe_skipped(identifiers.codes + identifiers.row_names, "identifier")
    if time is None:
        identifier_notes += [
            _describe_pooled_years(name, frame[name]) for name in identifiers.repeated_years
        ]
    else:
        identifier_notes += describe_skipped(identifiers.repeated_years, "identifier")
    return ColumnRoles(label, candidates, skipped, notes[:_MAX_NOTES], identifier_notes)


def detect_label(table: Table, candidates: list[Name], time_columns: list[Name]) -> Name | None:
    """Return the first candidate that tells the rows apart and does not repeat an excluded column.

    A Parquet file holds a column twice if it was also the index, and so do many exported joins.
    """
    frame = table.frame
    public = [
        name
        for name in candidates
        if not any(frame[name].equals(frame[excluded]) for excluded in table.withheld)
    ]
    return find_label_column(frame, public, time_columns or find_period_columns(table)[:1])


def find_excluded_label(table: Table) -> Name | None:
    """Return the excluded text column that would have labelled the rows, for checks only."""
    frame = table.frame
    excluded = [name for name in get_column_names(frame) if name in table.withheld]
    texts = [name for name in excluded if frame[name].dtype.kind == "O"]
    return find_label_column(frame, texts, find_period_columns(table)[:1])


def _classify_by_type(
    table: Table, given_roles: dict[Name, str], kept: set[Name]
) -> tuple[dict[Name, Column], dict[Name, str]]:
    """Return the columns whose values have an order, and the reason for skipping each other one."""
    frame = table.frame
    numeric_arrays = extract_numeric_arrays(frame)
    sparse_columns = extract_sparse_columns(frame)
    candidates = {}
    skipped = {}
    for name in get_column_names(frame):
        if name in sparse_columns:
            column: Array | pd.Series = densify(sparse_columns[name])[0]  # only for these checks
        else:
            column = numeric_arrays[name] if name in numeric_arrays else frame[name]
        if name in given_roles:
            skipped[name] = given_roles[name]
        elif is_date_column(name, column) and not (name in kept and to_sortable(column)):
            skipped[name] = "date"
        elif (values := to_sortable(column)) is None:
            skipped[name] = "text" if pd.notna(column).any() else "empty"
        elif name in table.unused:
            skipped[name] = "excluded"
        else:
            candidates[name] = sparse_columns.get(name, values)
    return candidates, skipped


def _find_identifiers(
    table: Table, candidates: dict[Name, Column], exempt: set[Name]
) -> _Identifiers:
    """Return the identifiers among the candidates, apart from those in `exempt`."""
    zero_padded = table.formats.code_widths
    headers = get_column_names(table.frame)
    identifiers = _Identifiers(codes=[], repeated_years=[], row_names=[])
    for name, column in candidates.items():
        values = densify(column)
        if name in exempt or starts_with_fraction(values):
            continue
        if is_row_name_column(name, values):
            identifiers.row_names.append(name)
        elif name in zero_padded or is_code_column(name, values):
            identifiers.codes.append(name)
        elif is_year_column(name, values, headers):
            if _has_repeats(table.frame[name]):
                identifiers.repeated_years.append(name)
            else:
                identifiers.codes.append(name)
    return identifiers


def _has_repeats(series: pd.Series) -> bool:
    return not series.dropna().is_unique


def _describe_pooled_years(name: Name, years: pd.Series) -> str:
    latest_year = format_option("where", {name: int(years.max())})
    return (
        f"Column {quote_text(name)} is skipped, and the rows of its {years.nunique()} years are "
        f"analysed together. To analyse one year, use {latest_year}. To use the column as a "
        f"feature, add {format_option('keep', name)}."
    )


def find_period_columns(table: Table) -> list[Name]:
    """Return the columns that may divide the rows into periods.

    These are the columns of years that repeat, and then the column that names the stacked files.
    """
    frame = table.frame
    headers = get_column_names(frame)
    searched = dict.fromkeys(headers[:_N_LEADING_COLUMNS] + headers[-_N_TRAILING_COLUMNS:])
    year_columns = []
    for name in filter(may_be_year_name, searched):
        values = to_sortable(frame[name])
        if values and is_year_column(name, values, headers) and _has_repeats(frame[name]):
            year_columns.append(name)
    return year_columns + as_list(table.stacked_by)


def resolve_target(frame: pd.DataFrame, target: Any) -> tuple[Name | None, pd.Series]:
    """Return the target's name, or None if it is not a column of the table, and its values.

    A Series is aligned with the table by its index if it can be. Anything else goes by position.
    """
    if isinstance(target, Name):
        name = find_column(target, get_column_names(frame))
        return name, frame[name]
    target = convert_to_pandas(target)
    if np.ndim(target) != 1 or len(target) != len(frame):
        raise InputError(
            "The target must be the name of a column, or hold one value for each of the "
            f"{len(frame)} rows."
        )
    series = pd.Series(target)
    if isinstance(target, pd.Series) and _needs_aligning(series.index, frame.index):
        series = series.reindex(frame.index)
    if series.name in frame.columns and frame[series.name].equals(series):
        return series.name, series
    return None, series


def _needs_aligning(target_index: pd.Index, table_index: pd.Index) -> bool:
    """Return whether the target has each of the table's row labels once, in a different index."""
    if target_index.identical(table_index):
        return False
    return target_index.is_unique and bool(table_index.isin(target_index).all())
