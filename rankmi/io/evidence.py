"""Give the checks the whole file, whatever its format and whichever rows are used."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rankmi.heuristics import cells
from rankmi.heuristics.text_columns import CELL_SEPARATOR, join_cells, to_numeric_array
from rankmi.io.columns import factorize_trimmed_cells
from rankmi.io.options import Source
from rankmi.io.parse import RawTable
from rankmi.names import as_list, find_column, match_columns

_MAX_LABEL_COLUMNS = 3  # A total's label is sought only among this many leading columns.


def prepare_for_total_check(raw: RawTable) -> RawTable:
    """Return the table with only text and NumPy numbers, as a delimited file would give it.

    A Parquet file may also hold nullable integers, decimals, categories and dates.
    """
    names = []
    columns = []
    for index, (name, column) in enumerate(zip(raw.names, raw.columns, strict=True)):
        if isinstance(column, pd.Categorical) and index < _MAX_LABEL_COLUMNS:
            # A missing value has the code -1, which selects the last text.
            texts = [str(level).replace(CELL_SEPARATOR, "") for level in column.categories] + [""]
            column = join_cells(np.array(texts, object)[column.codes])
        elif not isinstance(column, str):
            column = to_numeric_array(column)
        if column is not None:
            names.append(name)
            columns.append(column)
    return replace(raw, names=names, columns=columns)


def remember_all_rows(raw: RawTable, total_lines: list[int] | None = None) -> RawTable:
    """Return the table with its present rows as its `unfiltered_columns`.

    The rows on `total_lines` are no evidence, because a total would hide a code such as 99.
    """
    is_data = ~np.isin(raw.lines, total_lines or [])
    evidence = raw if is_data.all() or not is_data.any() else raw.take(np.flatnonzero(is_data))
    return replace(raw, unfiltered_columns=evidence.columns)


def gather_pivoted_evidence(long: RawTable, wide: RawTable, source: Source) -> list[Any] | None:
    """Return the `unfiltered_columns` of a pivoted table: all of each indicator's values.

    The result is None if no filter applied before the pivot.
    """
    if long.unfiltered_columns is None:
        return None
    unfiltered = dict(zip(long.names, long.unfiltered_columns, strict=True))
    patterns = as_list(source.values)
    value_columns = [
        unfiltered[name] for each in patterns for name in match_columns(each, long.names)
    ]
    codes, headers = factorize_trimmed_cells(unfiltered[find_column(source.pivot, long.names)])

    numbers = [array for array in map(to_numeric_array, value_columns) if array is not None]
    are_numbers = len(numbers) == len(value_columns)
    if are_numbers:
        values = np.array(numbers)  # shape (n_value_columns, n_rows)
    else:
        mark = "," if long.decimal_marks == {","} else "."
        values = np.array([_to_texts(column, mark) for column in value_columns], object)
    rows_by_code = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
    rows_by_header = dict(zip(headers, rows_by_code, strict=True))

    evidence = []
    for name, column in zip(wide.names, wide.columns, strict=True):
        if str(name) in rows_by_header:
            gathered = values[:, rows_by_header[str(name)]].ravel()
            column = gathered if are_numbers else join_cells(gathered)
        evidence.append(column)
    return evidence


def _to_texts(column: Any, mark: str) -> list[str]:
    if isinstance(column, str):
        return column.split(CELL_SEPARATOR)
    return [cells.to_text(value, mark) for value in column.tolist()]
