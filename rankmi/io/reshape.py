"""Transpose a raw table, or pivot it from long to wide format.

Both happen before the columns are converted to numbers, since only the reshaped columns have a
single unit and type.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.heuristics.text_columns import (
    CELL_SEPARATOR,
    MAX_EXACT_INTEGER,
    ParsedColumn,
    find_first_occurrences,
    join_cells,
)
from rankmi.io import limits
from rankmi.io.columns import factorize_trimmed_cells, to_cell_texts
from rankmi.io.options import Source
from rankmi.io.parse import RawTable
from rankmi.io.value_columns import (
    are_periods,
    find_value_columns,
    read_as_periods,
    read_last_valid,
)
from rankmi.messages import format_option
from rankmi.names import (
    Name,
    as_list,
    deduplicate_names,
    find_column,
    find_exact_matches,
    quote_list,
    quote_text,
)

_MIN_SHARE_OF_NUMBERS = 0.1  # A column with a smaller share of numeric cells counts as text.
_HEAD_CELLS = 1_000

# A pivot is sparse if it makes more than this many cells for each row of the long table.
_SPARSE_CELLS_PER_ROW = 100
# These limit the size of a sparse pivot. The lower limit applies if the pivot column's values
# occur less than twice on average.
_MAX_SPARSE_CELLS = 20_000_000
_MAX_SPARSE_CELLS_WITHOUT_REPEATS = 1_000_000


def transpose_table(raw: RawTable, label: Name | None) -> RawTable:
    """Return the table with its rows and columns swapped.

    The cells of the `label` column, or else of the first column, become the column names. The old
    column names become the row labels.
    """
    limits.check_size(n_columns=len(raw.lines))
    label = raw.names[0] if label is None else find_column(label, raw.names)
    row_labels = [name for name in raw.names if name != label]

    # If under half of the columns are text, drop those as metadata, such as units or sources.
    notes = []
    text_columns = [name for name in row_labels if _is_text_column(raw.column(name))]
    if 0 < 2 * len(text_columns) < len(row_labels):
        row_labels = [name for name in row_labels if name not in text_columns]
        notes.append(
            f"Dropped {quote_list(text_columns)} before transposing, because text that describes "
            "the file's rows is not data."
        )
    if not row_labels:
        raise InputError("Transposing needs a column of names and at least one other column.")

    values = _stack_columns(raw, row_labels)
    headers = [
        cell.strip() or f"line {line}"
        for cell, line in zip(to_cell_texts(raw.column(label)), raw.lines, strict=True)
    ]
    names, renaming_notes = deduplicate_names([label, *headers])
    column_lines = np.append(0, raw.lines)  # The label column comes from no line of data.
    return replace(
        raw,
        names=names,
        columns=[join_cells(map(str, row_labels)), *map(_to_raw_column, values.T)],
        lines=np.full(len(row_labels), raw.lines[0]),
        cell_lines=np.broadcast_to(column_lines[:, None], (len(names), len(row_labels))),
        positions=None,
        notes=raw.notes + notes + renaming_notes,
    )


def pivot_to_wide(raw: RawTable, source: Source, label: Name | None, time: Name | None) -> RawTable:
    """Return a long table in wide format.

    The result has a row for each label and period, and a column for each distinct cell of the pivot
    column. If the value columns are periods, it gains the column `time` after the labels. Otherwise
    its cells come from the last of the value columns that is not missing.
    """
    pivot = find_column(source.pivot, raw.names)
    value_columns = find_value_columns(raw, source.values)
    has_period_headers = are_periods(value_columns, raw, source, time)
    # One of several files may do without periods, since another file can have them.
    may_lack_time = has_period_headers or source.is_one_of_several
    time_column = None if may_lack_time and not _has_column(raw, time) else time
    keys = _find_keys(raw, pivot, value_columns, label, time_column)

    # Find the cell of the wide table that each row of the long table belongs to.
    wide_column, headers = factorize_trimmed_cells(raw.column(pivot))
    wide_row, key_cells = _group_rows(raw, keys)
    headers = [header or "(blank)" for header in headers]
    n_columns = len(headers)
    n_rows = int(wide_row.max()) + 1
    _check_not_too_sparse(pivot, keys[0], n_rows, n_columns, n_long_rows=len(raw.lines))
    stacked = _stack_columns(raw, value_columns)
    if has_period_headers:
        long = read_as_periods(stacked, value_columns, raw)
    else:
        long = read_last_valid(stacked, value_columns, raw, time)
    n_periods = len(long.values)
    limits.check_size(n_columns, n_columns * n_rows * n_periods)

    # Invert that: for each wide cell in each period, the long row that fills it, or else -1.
    origin: Array = np.full((n_columns * n_rows, n_periods), -1, np.int32)
    for period, has_value in enumerate(long.has_value):
        long_rows = np.flatnonzero(has_value)
        wide_cells = wide_column[long_rows] * n_rows + wide_row[long_rows]
        origin[wide_cells, period] = long_rows
        is_overwritten = origin[wide_cells, period] != long_rows
        if is_overwritten.any():
            duplicates = raw.take(long_rows[wide_cells == wide_cells[is_overwritten.argmax()]])
            raise _make_duplicate_entry_error(duplicates, [*keys, pivot], value_columns)
    origin = origin.reshape(n_columns, n_rows * n_periods)
    row_periods = np.tile(np.arange(n_periods), n_rows)

    key_columns = [join_cells(np.repeat(column, n_periods)) for column in key_cells]
    if long.periods is not None:
        keys.append(time)
        key_columns.append(_to_raw_column(long.periods[row_periods]))
    # A missing value is appended to each period, so that the index -1 selects it.
    missing = np.full((n_periods, 1), "" if stacked.dtype == object else np.nan, stacked.dtype)
    values = np.hstack([long.values, missing])
    names, renaming_notes = deduplicate_names([*keys, *headers])
    cell_lines = raw.lines.astype(np.int32)[origin]
    return replace(
        raw,
        names=names,
        columns=[*key_columns, *(_to_raw_column(values[row_periods, rows]) for rows in origin)],
        lines=cell_lines[0],
        cell_lines=np.vstack([cell_lines[:1]] * len(keys) + [cell_lines]),
        positions=None,
        notes=raw.notes + long.notes + renaming_notes,
    )


def _has_column(raw: RawTable, name: Name | None) -> bool:
    return bool(find_exact_matches(as_list(name), raw.names))


def _find_keys(
    raw: RawTable, pivot: Name, value_columns: list[Name], label: Name | None, time: Name | None
) -> list[Name]:
    """Return the names of the key columns: the label, and then any column of periods."""
    time_columns = [find_column(name, raw.names) for name in as_list(time)]
    if label is None:
        taken = (pivot, *value_columns, *time_columns)
        label = _choose_label_column(raw, [name for name in raw.names if name not in taken])
    else:
        label = find_column(label, raw.names)
    keys = [label, *time_columns]

    used = [pivot, *keys, *value_columns]
    if len(set(used)) < len(used):
        raise InputError(
            f"{format_option('pivot')}, {format_option('values')}, {format_option('id')} and "
            f"{format_option('time')} must name different columns."
        )
    return keys


def _choose_label_column(raw: RawTable, candidates: list[Name]) -> Name:
    """Return the first candidate that is not constant. Text columns are tried first."""
    for name in sorted(candidates, key=lambda name: not isinstance(raw.column(name), str)):
        column = raw.column(name)
        # The first cells usually show that a column varies, which avoids scanning all of it.
        if isinstance(column, str):
            head = join_cells(column.split(CELL_SEPARATOR, _HEAD_CELLS)[:_HEAD_CELLS])
            if len(_list_distinct_cells(head)) > 1:
                return name
        if len(_list_distinct_cells(column)) > 1:
            return name
    raise InputError(
        "A pivot needs a column of row labels, but none was found. "
        f"Name it with {format_option('id')}."
    )


def _group_rows(raw: RawTable, keys: list[Name]) -> tuple[Array, list[Array]]:
    """Number the distinct combinations of the key columns, in order of appearance.

    Return each long row's number, with shape (n_long_rows,), and the cells of the wide table's
    key columns.
    """
    wide_row = np.zeros(len(raw.lines), np.int64)
    factorized_keys = []
    for key in keys:
        codes, distinct_cells = factorize_trimmed_cells(raw.column(key))
        wide_row = pd.factorize(wide_row * len(distinct_cells) + codes)[0]
        factorized_keys.append((codes, np.array(distinct_cells, object)))
    first_rows = find_first_occurrences(wide_row)
    return wide_row, [distinct[codes[first_rows]] for codes, distinct in factorized_keys]


def _check_not_too_sparse(
    pivot: Name, label: Name, n_rows: int, n_columns: int, n_long_rows: int
) -> None:
    """Raise `InputError` if the result would be huge and sparse, a sign of a wrong pivot column."""
    n_cells = n_rows * n_columns
    is_sparse = n_cells > _SPARSE_CELLS_PER_ROW * n_long_rows
    rarely_repeats = n_long_rows < 2 * n_columns
    max_cells = _MAX_SPARSE_CELLS_WITHOUT_REPEATS if rarely_repeats else _MAX_SPARSE_CELLS
    if is_sparse and n_cells > max_cells:
        raise InputError(
            f"A pivot on {quote_text(pivot)} would make {n_columns:,} columns by {n_rows:,} rows "
            f"of {quote_text(label)}, and the file's {n_long_rows:,} lines would leave that table "
            f"almost empty. Give {format_option('pivot')} the column of feature or indicator "
            f"names, and {format_option('id')} the column of row labels."
        )


def _make_duplicate_entry_error(
    duplicates: RawTable, keys: list[Name], value_columns: list[Name]
) -> InputError:
    """Return the error for rows that fill the same cell, with the columns that tell them apart."""
    distinct = {name: _list_distinct_cells(duplicates.column(name)) for name in duplicates.names}
    differing = [name for name in distinct if len(distinct[name]) > 1 and name not in value_columns]
    differing.sort(key=lambda name: -len(distinct[name]))
    if differing:
        name = differing[0]
        hint = (
            f"They differ in {quote_list(differing)}. Keep one of {quote_list(distinct[name])}, "
            f"for example with {format_option('where', {name: distinct[name][0]})}. "
            f"If those are periods, use {format_option('time', name)}."
        )
    else:
        hint = "No other column tells them apart, so remove one of the lines."
    cell = " and ".join(quote_text(distinct[key][0]) for key in keys)
    first_line, second_line = duplicates.lines[:2]
    return InputError(f"Lines {first_line} and {second_line} both give a value for {cell}. {hint}")


def _list_distinct_cells(column: Any) -> list[str]:
    _, distinct_cells = factorize_trimmed_cells(column)
    return distinct_cells


def _is_text_column(column: Any) -> bool:
    return isinstance(column, str) and ParsedColumn(column).share_of_numbers < _MIN_SHARE_OF_NUMBERS


def _stack_columns(raw: RawTable, names: list[Name]) -> Array:
    """Return the named columns as one array of shape (n_columns, n_rows).

    The array holds floats if every column converts to float without loss, and strings otherwise.
    """
    columns_by_name = dict(zip(raw.names, raw.columns, strict=True))
    columns = [columns_by_name[name] for name in names]
    if all(map(is_exact_as_float, columns)):
        return np.array([pd.Series(column).to_numpy(float, na_value=np.nan) for column in columns])
    decimal_mark = "," if raw.decimal_marks == {","} else "."
    texts = []
    for column in columns:
        if isinstance(column, str):
            texts.append(column.split(CELL_SEPARATOR))
        else:
            texts.append([cells.to_text(value, decimal_mark) for value in column.tolist()])
    return np.array(texts, object)


def is_exact_as_float(column: Any) -> bool:
    """Return whether a raw column is an array of numbers that floats hold without loss."""
    if isinstance(column, str) or column.dtype.kind not in "fiu":
        return False
    return column.dtype.kind == "f" or not (np.abs(column) >= MAX_EXACT_INTEGER).any()


def _to_raw_column(values: Array) -> Any:
    """Return text as a string of joined cells, and numbers as a contiguous array."""
    return join_cells(values) if values.dtype == object else np.ascontiguousarray(values)
