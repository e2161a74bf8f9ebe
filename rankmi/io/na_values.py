"""The `na_values` option in its form for single columns, and the advice that offers that form."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.errors import ColumnNotFoundError
from rankmi.heuristics import cells
from rankmi.heuristics.missing_codes import is_any_of
from rankmi.heuristics.text_columns import (
    CELL_SEPARATOR,
    MAX_EXACT_INTEGER,
    blank_out_cells,
    to_numeric_array,
)
from rankmi.io.options import FileOptions
from rankmi.io.parse import RawTable
from rankmi.messages import format_option
from rankmi.names import Name, as_list, find_column, match_columns

_DECIMAL_COMMA_NUMBER = re.compile(r"-?\d+,\d+")


def find_markers_by_column(options: FileOptions, names: Sequence[Name]) -> dict[Name, list[str]]:
    """Return the texts that `na_values` declares to be missing in single columns."""
    markers = defaultdict(list)
    for pattern, marker in _iter_column_markers(options):
        for name in match_columns(pattern, names):
            markers[name].append(marker)
    return dict(markers)


def _iter_column_markers(options: FileOptions) -> Iterator[tuple[Name, str]]:
    """Yield each name or glob with its text. `COL=TEXT` is split at every = that it holds."""
    if isinstance(options.na_values, Mapping):
        for pattern, values in options.na_values.items():
            yield from ((pattern, str(value)) for value in as_list(values))
    for text in options.missing_markers:
        yield from cells.split_at_equals_signs(text)


def check_na_value_columns(options: FileOptions, tables: list[RawTable], names: list[Name]) -> None:
    """Raise InputError if `na_values` names a column that is not in `names`.

    A mistyped name would otherwise leave the codes in the data. A text such as "n=0" is accepted if
    a cell of the `tables` holds it.
    """
    if isinstance(options.na_values, Mapping):
        for pattern in options.na_values:
            if not match_columns(pattern, names):
                find_column(pattern, names)
    for text in options.missing_markers:
        patterns = [pattern for pattern, _ in cells.split_at_equals_signs(text)]
        if not patterns or not any(map(str.isalnum, patterns[0])):  # such as "<=5"
            continue
        if any(match_columns(pattern, names) for pattern in patterns):
            continue
        if any(_holds_cell(column, text) for table in tables for column in table.columns):
            continue
        try:
            find_column(patterns[0], names)
        except ColumnNotFoundError as error:
            option = format_option("na_values", text)
            raise ColumnNotFoundError(f"{option} matches no column and no cell. {error}") from None


def _holds_cell(column: Any, text: str) -> bool:
    if not isinstance(column, str):
        return False
    return cells.to_key(text) in map(cells.to_key, set(column.split(CELL_SEPARATOR)))


def blank_out_declared_values(raw: RawTable, options: FileOptions) -> RawTable:
    """Return the table without the values that `na_values` declares for single columns."""
    markers = find_markers_by_column(options, raw.names)
    if not markers:
        return raw
    has_decimal_comma = options.decimal == "," or raw.decimal_marks == {","}
    columns = [
        blank_out(column, markers[name], has_decimal_comma) if name in markers else column
        for name, column in zip(raw.names, raw.columns, strict=True)
    ]
    return replace(raw, columns=columns)


def blank_out(column: Any, markers: list[str], has_decimal_comma: bool = False) -> Any:
    """Return a column of any type with the cells that match one of the markers made missing."""
    if isinstance(column, str):
        return blank_out_cells(column, markers)
    if has_decimal_comma:
        markers = [
            marker.replace(",", ".") if _DECIMAL_COMMA_NUMBER.fullmatch(marker) else marker
            for marker in markers
        ]
    keys: list[Any] = [cells.to_key(marker) for marker in markers]
    if isinstance(column, pd.Categorical):
        levels = column.categories
        return column.remove_categories([level for level in levels if cells.to_key(level) in keys])
    numbers = to_numeric_array(column)
    if numbers is None:
        return column
    is_missing = is_any_of(numbers, [key for key in keys if not isinstance(key, str)])
    return set_missing(column, is_missing)


def set_missing(column: Any, is_missing: Array) -> Any:
    """Return a numeric array with NaN where `is_missing` is True. Large integers stay exact."""
    if not is_missing.any():
        return column
    if not isinstance(column, np.ndarray):
        return pd.Series(column).mask(is_missing).array
    if column.dtype.kind in "iu" and (np.abs(column[~is_missing]) > MAX_EXACT_INTEGER).any():
        column = column.astype(object)
    return np.where(is_missing, np.nan, column)
