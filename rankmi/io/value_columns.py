"""The columns that hold the values of a pivot: alternatives for one value, or one period each."""

from typing import NamedTuple

import numpy as np

from rankmi.arrays import Array
from rankmi.heuristics.period_headers import find_periods, is_period_header
from rankmi.heuristics.text_columns import ParsedColumn, join_cells
from rankmi.io.options import Source
from rankmi.io.parse import RawTable
from rankmi.messages import format_option
from rankmi.names import (
    ColumnNames,
    Name,
    as_list,
    deduplicate_names,
    find_column,
    find_exact_matches,
    format_count,
    match_columns,
    normalise_name,
    quote_list,
    quote_text,
)


class LongValues(NamedTuple):
    """The values of a long table. Unless its value columns are periods, n_periods is 1."""

    values: Array  # (n_periods, n_rows), floats or strings
    has_value: Array  # (n_periods, n_rows)
    periods: Array | None  # (n_periods,), or None if the value columns are not periods
    notes: list[str]


def find_value_columns(raw: RawTable, patterns: ColumnNames) -> list[Name]:
    """Return the columns that the patterns match, each at the position of its last match."""
    matches = []
    for pattern in as_list(patterns):
        matches += match_columns(pattern, raw.names) or [find_column(pattern, raw.names)]
    return list(dict.fromkeys(reversed(matches)))[::-1]


def are_periods(
    value_columns: list[Name], raw: RawTable, source: Source, time: Name | None
) -> bool:
    """Return whether each value column is a period, because the file has no column `time`."""
    if time is None or find_exact_matches([time], raw.names):
        return False
    if source.is_one_of_several and normalise_name(time) == "file":
        return False  # Each file is a period.
    # A glob may match a single year. Its values must not pass for those of every year.
    return len(value_columns) > 1 or is_period_header(value_columns[0])


def read_as_periods(values: Array, headers: list[Name], raw: RawTable) -> LongValues:
    """Return the values of each period that has any. `values` has shape (n_headers, n_rows).

    Publishers add a column for a year before they have its data. As the latest period, that empty
    year would be the one that a ranking shows.
    """
    has_value = _find_valid_cells(values, raw.missing_markers)
    named_periods = find_periods(headers)
    periods = np.array(named_periods, object if isinstance(named_periods[0], str) else np.int64)
    is_filled = has_value.any(axis=1)
    if is_filled.all() or not is_filled.any():
        return LongValues(values, has_value, periods, [])
    empty = [headers[index] for index in np.flatnonzero(~is_filled)]
    note = f"Left out {format_count(len(empty), 'period')} with no values: {quote_list(empty)}."
    return LongValues(values[is_filled], has_value[is_filled], periods[is_filled], [note])


def read_last_valid(
    values: Array, headers: list[Name], raw: RawTable, time: Name | None
) -> LongValues:
    """Return each row's last value that is not missing. `values` has shape (n_headers, n_rows)."""
    is_valid = _find_valid_cells(values, raw.missing_markers)
    last_valid = len(values) - 1 - is_valid[::-1].argmax(axis=0)
    last_values = np.take_along_axis(values, last_valid[None], axis=0)
    has_value = np.logical_or.reduce(is_valid)
    notes = []
    if np.count_nonzero(is_valid.any(axis=1)) > 1:
        used = [headers[index] for index in np.unique(last_valid[has_value])]
        notes.append(_describe_last_valid(headers, used, raw, time))
    return LongValues(last_values, has_value[None], None, notes)


def _describe_last_valid(
    headers: list[Name], used: list[Name], raw: RawTable, time: Name | None
) -> str:
    """Return a note that says which of several value columns the values have come from."""
    if len(used) == 1:
        origin = f"All the values come from {quote_text(used[0])}."
    else:
        origin = (
            f"The values are a mix of {len(used):,} columns, from {quote_text(used[0])} to "
            f"{quote_text(used[-1])}."
        )
    note = (
        f"{format_option('values')} matches {len(headers):,} columns, and each line gives the last "
        f"one that it has filled. {origin}"
    )
    if time is not None or not all(map(is_period_header, headers)):
        return note
    are_years = isinstance(find_periods(headers)[0], int)
    names, _ = deduplicate_names([*raw.names, "Year" if are_years else "Period"])
    return f"{note} To read each column as a period, add {format_option('time', names[-1])}."


def _find_valid_cells(values: Array, missing_markers: list[str]) -> Array:
    """Return which of the values are not missing, in an array of the same shape."""
    if values.dtype != object:
        return ~np.isnan(values)
    parsed = (ParsedColumn(join_cells(column), missing_markers) for column in values)
    return np.array([column.is_number | column.is_text for column in parsed])
