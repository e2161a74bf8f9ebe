"""Find the countries and the aggregates among the row labels of a table."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.heuristics.countries import (
    MAX_LABELS,
    CountryLabels,
    identify_countries,
    is_aggregate,
    is_code_column,
    may_list_countries,
)
from rankmi.heuristics.text_columns import get_first_cells, join_cells
from rankmi.io.columns import factorize_trimmed_cells
from rankmi.io.options import ColumnRequest, FileOptions
from rankmi.io.parse import RawTable
from rankmi.names import Name, as_list, find_exact_matches, normalise_name

MAX_TEXT_COLUMNS = 20  # the number of columns of text that are searched for countries or codes
_HEAD_CELLS = 5_000


def find_countries(raw: RawTable, label: Name | None) -> CountryLabels | None:
    """Return what the labels stand for, or None if the table is not about countries.

    The table must be neither filtered nor pivoted, so that it still has all its rows and its codes.
    """
    if label not in raw.names:
        return None
    columns = _get_text_columns(raw, [label])
    labels = _read_possible_countries(columns.pop(label)) if label in columns else None
    if labels is None:
        return None
    others = (_read_possible_countries(column) for column in columns.values())
    codes = _find_codes(other for other in others if other is not None)
    return identify_countries(*_list_distinct_pairs(labels, codes))


def find_aggregates_in_files(
    tables: Iterable[RawTable], options: FileOptions, request: ColumnRequest
) -> dict[str, bool]:
    """Return each aggregate in the files as they were read, and whether the user asks to keep it.

    After a filter or a pivot, a table may have too few countries, or no codes, to be judged.
    """
    if not request.leaves_out_aggregates or options.no_tidy:
        return {}
    is_kept: dict[str, bool] = {}
    for raw in tables:
        columns = _get_text_columns(raw, request.ids)
        if options.transpose:
            columns = {raw.names[0]: join_cells(map(str, raw.names))}
        for aggregates in find_aggregates(columns, options).values():
            is_kept |= {
                label: kept or is_kept.get(label, False) for label, kept in aggregates.items()
            }
    return is_kept


def find_aggregates(
    columns: Mapping[Name, str | pd.Series], options: FileOptions
) -> dict[Name, dict[str, bool]]:
    """Return the aggregates in each column that lists countries, and whether each is to be kept.

    The user keeps an aggregate by giving its name or its code to `keep` or to `where`.
    """
    read = {name: _read_possible_countries(column) for name, column in columns.items()}
    candidates = {name: cells for name, cells in read.items() if cells is not None}
    # Most tables have no aggregate, and need not wait for the list of countries to load.
    if not any(is_aggregate(cell) for cells in candidates.values() for cell in cells.categories):
        return {}

    codes = _find_codes(candidates.values())
    aggregates = {}
    is_row_kept = np.zeros(len(next(iter(candidates.values()))), bool)
    for name, cells in candidates.items():
        if countries := identify_countries(*_list_distinct_pairs(cells, codes)):
            aggregates[name] = countries.aggregates
            is_row_kept |= _is_asked_for(name, cells, options)

    found = {}
    for name, labels in aggregates.items():
        kept = set(candidates[name][is_row_kept].unique())
        found[name] = {label: label in kept for label in labels}
    return found


def _is_asked_for(name: Name, cells: pd.Categorical, options: FileOptions) -> Array:
    """Return a mask of the cells that `keep` names, or that `where` asks of this column."""
    asked_for = list(as_list(options.keep))
    for key, values in (options.where or {}).items():
        if normalise_name(key) == normalise_name(name):
            asked_for += as_list(values)
    keys = set(map(normalise_name, asked_for))
    return cells.isin([cell for cell in cells.categories if normalise_name(cell) in keys])


def _get_text_columns(raw: RawTable, named: list[Name]) -> dict[Name, str | pd.Series]:
    """Return the first columns that hold text, and any other such column that is `named`."""
    columns = {
        name: column
        for name, column in zip(raw.names, raw.columns, strict=True)
        if isinstance(column, str) or column.dtype.kind == "O"
    }
    names = list(columns)[:MAX_TEXT_COLUMNS] + find_exact_matches(named, list(columns))
    return {
        name: columns[name] if isinstance(columns[name], str) else pd.Series(columns[name])
        for name in names
    }


def _read_possible_countries(column: str | pd.Series) -> pd.Categorical | None:
    """Return a column's trimmed cells, or None if it has too few or too many to list countries."""
    # The first cells rule out most long columns, without a pass over the rest.
    if isinstance(column, str):
        head = get_first_cells(column, _HEAD_CELLS)
    else:
        head = [cell for cell in column.iloc[:_HEAD_CELLS].tolist() if isinstance(cell, str)]
    if not head or len(set(head)) > MAX_LABELS:
        return None
    if not isinstance(column, str) and column.dtype == object:  # A cell may be any object.
        column = column.where(np.array([isinstance(cell, str) for cell in column]), "")
    codes, distinct = factorize_trimmed_cells(column)
    if not may_list_countries(len(distinct)):
        return None
    return pd.Categorical.from_codes(codes, pd.Index(distinct, dtype=object))


def _find_codes(columns: Iterable[pd.Categorical]) -> pd.Categorical | None:
    """Return the first column of three-letter ISO codes, if there is one."""
    return next((cells for cells in columns if is_code_column(cells.categories.tolist())), None)


def _list_distinct_pairs(
    labels: pd.Categorical, codes: pd.Categorical | None
) -> tuple[list[str], list[str]]:
    """Return the labels and the codes beside them, with each combination once."""
    if codes is None:
        return labels.categories.tolist(), [""] * len(labels.categories)
    pairs = pd.DataFrame({"label": labels, "code": codes}).drop_duplicates()
    return pairs["label"].tolist(), pairs["code"].tolist()
