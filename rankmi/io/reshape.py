"""Long tables to wide ones, and rows to columns. Both come before columns are typed."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.heuristics.text_columns import (
    CELL_SEPARATOR,
    ParsedColumn,
    find_first_occurrences,
    join_cells,
)
from rankmi.io import limits
from rankmi.io.columns import factorize_trimmed_cells, to_cell_texts
from rankmi.io.parse import RawTable
from rankmi.messages import format_option
from rankmi.names import (
    ColumnNames,
    Name,
    as_list,
    deduplicate_names,
    find_column,
    match_columns,
    quote_list,
    quote_text,
)

_FEW_CELLS = 1_000_000
_MANY_CELLS = 20_000_000
_EMPTIEST = 100  # cells for each line


def transpose_table(raw: RawTable, label: Name | None) -> RawTable:
    """The `label` column, or the first, names the attributes; the header names the rows."""
    limits.check_size(len(raw.lines), 0)
    corner = raw.names[0] if label is None else find_column(label, raw.names)
    others = [name for name in raw.names if name != corner]
    notes = []
    texts = [name for name in others if _is_text(raw.column(name))]
    if 0 < 2 * len(texts) < len(others):
        others = [name for name in others if name not in texts]
        notes.append(
            f"Dropped {quote_list(texts)} before transposing, as text that describes the rows."
        )
    if not others:
        raise InputError("Transposing needs a column of names, and others beside it.")
    grid = _grid(raw, others)
    headers = [
        cell.strip() or f"line {n}"
        for cell, n in zip(to_cell_texts(raw.column(corner)), raw.lines, strict=True)
    ]
    names, repeated = deduplicate_names([corner, *headers])
    return replace(
        raw,
        names=names,
        columns=[join_cells(map(str, others)), *map(_as_column, grid.T)],
        lines=np.full(len(others), raw.lines[0]),
        cell_lines=np.broadcast_to(np.append(0, raw.lines)[:, None], (len(names), len(others))),
        positions=None,
        notes=raw.notes + notes + repeated,
    )


def pivot_to_wide(
    raw: RawTable, pivot: Name, values: ColumnNames, label: Name | None, time: Name | None
) -> RawTable:
    """A column for each cell of `pivot`, and a row for each label and time."""
    pivot = find_column(pivot, raw.names)
    names = raw.names
    sources = [
        n
        for wanted in as_list(values)
        for n in match_columns(wanted, names) or [find_column(wanted, names)]
    ]
    period = [find_column(name, names) for name in as_list(time)]
    spare = [name for name in names if name not in (pivot, *sources, *period)]
    keys = [_row_key(raw, spare) if label is None else find_column(label, names), *period]
    if len({pivot, *keys, *sources}) < 1 + len(keys) + len(set(sources)):
        raise InputError("The pivot, its values, the label and the time must be different columns.")

    column_of, headers = factorize_trimmed_cells(raw.column(pivot))
    row_of, key_columns = _rows(raw, keys)
    width = len(headers)
    height = int(row_of.max()) + 1
    _check_not_hollow(pivot, width, keys[0], height, len(raw.lines))
    limits.check_size(width, width * height)
    latest, is_filled = _last_filled(raw, sources)
    entries = np.flatnonzero(is_filled)
    cell_of = column_of * height + row_of
    origin: Array = np.full(width * height, -1, np.int32)
    origin[cell_of[entries]] = entries
    if np.count_nonzero(origin >= 0) < len(entries):
        clash = entries[np.argmax(origin[cell_of[entries]] != entries)]
        rivals = entries[cell_of[entries] == cell_of[clash]]
        raise _two_lines_for_a_cell(raw.take(rivals), [*keys, pivot], sources)

    origin = origin.reshape(width, height)
    latest = np.append(latest, "" if latest.dtype == object else np.nan)  # what -1 stands for
    names, repeated = deduplicate_names([*keys, *(header or "(blank)" for header in headers)])
    lines = raw.lines.astype(np.int32)[origin]
    return replace(
        raw,
        names=names,
        columns=[*key_columns, *(_as_column(latest[cells_from]) for cells_from in origin)],
        lines=lines[0],
        cell_lines=np.vstack([lines[:1]] * len(keys) + [lines]),
        positions=None,
        notes=raw.notes + repeated,
    )


def _check_not_hollow(pivot: Name, width: int, label: Name, height: int, lines: int) -> None:
    """The wrong column makes a table of gaps that is far larger than the file."""
    count = width * height
    hardly_repeats = lines < 2 * width and count > _FEW_CELLS
    if count > _EMPTIEST * lines and (hardly_repeats or count > _MANY_CELLS):
        raise InputError(
            f"A pivot on {quote_text(pivot)} would make {width:,} columns by {height:,} rows of "
            f"{quote_text(label)}, which {lines:,} lines leave almost empty. {format_option('pivot')} needs "
            f"the column that names the indicators, and {format_option('id')} the one that names the rows."
        )


def _row_key(raw: RawTable, spare: list[Name]) -> Name:
    for name in sorted(spare, key=lambda name: not isinstance(raw.column(name), str)):
        column = raw.column(name)
        # The first cells nearly always settle it, which spares a pass over millions.
        head = (
            join_cells(column.split(CELL_SEPARATOR, 1_000)[:1_000])
            if isinstance(column, str)
            else column
        )
        if any(len(factorize_trimmed_cells(part)[1]) > 1 for part in (head, column)):
            return name
    raise InputError(
        f"A pivot needs a column that names the rows; give it with {format_option('id')}."
    )


def _rows(raw: RawTable, keys: list[Name]) -> tuple[Array, list[Any]]:
    """Each line's row, in order of appearance, and the key columns of those rows."""
    row_of = np.zeros(len(raw.lines), np.int64)
    parts = []
    for key in keys:
        which, entries = factorize_trimmed_cells(raw.column(key))
        row_of = pd.factorize(row_of * len(entries) + which)[0]
        parts.append((which, np.array(entries, object)))
    first_lines = find_first_occurrences(row_of)
    return row_of, [join_cells(entries[which[first_lines]]) for which, entries in parts]


def _last_filled(raw: RawTable, sources: list[Name]) -> tuple[Array, Array]:
    grid = _grid(raw, sources)
    if grid.dtype == object:
        typed = (ParsedColumn(join_cells(column), raw.missing_markers) for column in grid)
        is_filled = np.array([column.is_number | column.is_text for column in typed])
    else:
        is_filled = ~np.isnan(grid)
    last = len(grid) - 1 - is_filled[::-1].argmax(axis=0)
    return np.take_along_axis(grid, last[None], axis=0)[0], np.logical_or.reduce(is_filled)


def _two_lines_for_a_cell(rivals: RawTable, keys: list[Name], sources: list[Name]) -> InputError:
    held = {name: factorize_trimmed_cells(rivals.column(name))[1] for name in rivals.names}
    differing = [name for name in held if len(held[name]) > 1 and name not in sources]
    differing.sort(key=lambda name: -len(held[name]))
    way_on = "No other column tells them apart, so remove one."
    if differing:
        best = differing[0]
        way_on = (
            f"They differ in {quote_list(differing)}. Keep one of {quote_list(held[best])}, as with "
            f"{format_option('where', {best: held[best][0]})}; or, for periods, use "
            f"{format_option('time', best)}."
        )
    cell = " and ".join(quote_text(held[key][0]) for key in keys)
    return InputError(f"Lines {rivals.lines[0]} and {rivals.lines[1]} both give {cell}. {way_on}")


def _is_text(column: Any) -> bool:
    return isinstance(column, str) and ParsedColumn(column).share_of_numbers < 0.1


def _grid(raw: RawTable, names: list[Name]) -> Array:
    """An array (columns, rows): of numbers if all these columns are, else of cells."""
    by_name = dict(zip(raw.names, raw.columns, strict=True))
    columns = [by_name[name] for name in names]
    if all(map(_fits_floats, columns)):
        return np.array([pd.Series(column).to_numpy(float, na_value=np.nan) for column in columns])
    mark = "," if raw.decimal_marks == {","} else "."
    spelt = [
        column.split(CELL_SEPARATOR)
        if isinstance(column, str)
        else [cells.to_text(v, mark) for v in column.tolist()]
        for column in columns
    ]
    return np.array(spelt, object)


def _fits_floats(column: Any) -> bool:
    if isinstance(column, str) or column.dtype.kind not in "fiu":
        return False
    return column.dtype.kind == "f" or not (np.abs(column) >= 2**53).any()


def _as_column(values: Array) -> Any:
    return join_cells(values) if values.dtype == object else np.ascontiguousarray(values)
