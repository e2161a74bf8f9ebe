"""What is in the table's rectangle but is no data: unnamed columns, totals, a second block."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rankmi.names import counted, folded, quoted
from rankmi.tables.numbers import END, TypedColumn
from rankmi.tables.parse import RawTable
from rankmi.tables.rows import long_row

_SUMMARY = re.compile(
    r"((grand |sub-?)?totals?|totale|totaal|sum|summe|gesamt|insgesamt|average|avg|mean|median"
    r"|overall|mittelwert|moyenne|promedio|итого|всего|合计|总计|合計|總計|平均值?)"
    r"( ?[/,] ?\w+| \(.*\)| all.*)?[:.]?"
)
_EXTREME = re.compile(r"min(imum)?|max(imum)?|count|std\.? ?(dev)?|sd|all")
_SAVED_INDEX = re.compile(r"|Unnamed: 0(\.\d)?")
_FOOT = 8  # rows at the end in which summaries are looked for


def _filled(column: Any) -> NDArray[np.bool_]:
    if isinstance(column, str):
        return np.array([bool(cell.strip()) for cell in column.split(END)])
    return column == column


def _numbers(column: Any) -> NDArray[np.float64] | None:
    """A rough reading, enough to know a total or an index by."""
    if not isinstance(column, str):
        return np.asarray(column, float)
    typed = TypedColumn(column)
    if typed.share_of_numbers < 0.5 or not typed.marks:
        return None
    values = typed.values(typed.marks[0])
    return None if values.dtype == object else np.asarray(values, float)


def without_spare_columns(raw: RawTable) -> RawTable:
    """Drop unnamed empty columns and a saved index, and name the other unnamed ones."""
    columns: list[Any] = []
    names, notes, empty = [], [], 0
    named = max((place + 1 for place, name in enumerate(raw.names) if name), default=None)
    for place, (name, column) in enumerate(zip(raw.names, raw.columns, strict=True)):
        if not name and not _filled(column).any():
            empty += 1
            continue
        values = _numbers(column) if _SAVED_INDEX.fullmatch(str(name)) and named else None
        if values is not None and named:
            present = values[~np.isnan(values)]
            if place >= named and 0 < 2 * len(present) < len(values):
                raise long_row(raw.lines[np.argmax(~np.isnan(values))], place + 1, named)
            is_index = not columns and (present == present.round()).all() and (present >= 0).all()
            if is_index and (0 in present or len(np.unique(present)) == len(present)):
                notes.append(f"Dropped column {place + 1}, which is a saved row index.")
                continue
        names.append(name or f"column {place + 1 - empty}")
        columns.append(column)
    if empty:
        notes.append(f"Dropped {counted(empty, 'empty column')} with no name.")
    return replace(raw, names=names, columns=columns, notes=raw.notes + notes)


def without_summaries(raw: RawTable) -> RawTable:
    """Drop rows of totals, and a block below a gap that leaves the first column blank."""
    rows, notes = np.arange(len(raw.lines)), []
    if raw.after_gap:
        filled = _filled(raw.columns[0])
        last = len(filled) - int(np.argmax(filled[::-1]))
        start = next((row for row in raw.after_gap if row >= last), None)
        if start and filled[:start].mean() > 0.9:
            rows = rows[:start]
            notes.append(f"Dropped a separate block of rows from line {raw.lines[start]} on.")

    labels = _edge_labels(raw, len(rows))
    end = len(rows)
    while end > max(len(rows) - _FOOT, 2) and _is_summary(labels[end - 1], labels[end - 2]):
        end -= 1
    if end == len(rows) and _sums_the_rest(raw, end):
        end -= 1
    start = int(end > 3 and bool(_SUMMARY.fullmatch(labels[0])) and labels[0] not in labels[1:])
    for row in [*rows[:start], *rows[end:]]:
        label = f" ({quoted(labels[row])})" if labels[row] else ""
        notes.append(f"Dropped line {raw.lines[row]}{label}, which sums up the other rows.")
    if inner := [
        row for row in range(start, end) if labels[row] and _SUMMARY.fullmatch(labels[row])
    ]:
        notes.append(f"Line {raw.lines[inner[0]]} is named like a total but is kept as a row.")
    rows = rows[start:end]
    return replace(raw if len(rows) == len(raw.lines) else raw.take(rows), notes=raw.notes + notes)


def _edge_labels(raw: RawTable, rows: int) -> list[str]:
    """Each row's first text among the first columns; in a long table, only near the ends."""
    labels = [""] * rows
    near_ends = range(rows) if rows < 5_000 else [0, *range(rows - _FOOT - 1, rows)]
    for column in reversed([column for column in raw.columns[:3] if isinstance(column, str)]):
        entries = column.split(END)
        if 2 * len({entries[row] for row in near_ends}) > len(near_ends):  # labels, not a category
            for row in near_ends:
                if any(map(str.isalpha, entries[row])):
                    labels[row] = folded(entries[row])
    return labels


def _is_summary(label: str, above: str) -> bool:
    """Max is a name too, so it needs a summary beside it."""
    beside = _SUMMARY.fullmatch(above) or _EXTREME.fullmatch(above)
    return bool(_SUMMARY.fullmatch(label) or (beside and _EXTREME.fullmatch(label)))


def _sums_the_rest(raw: RawTable, rows: int) -> bool:
    """Whether the last row is the sum of the others, whatever it is called."""
    if not 6 <= rows <= 50_000:
        return False
    checked = matches = 0
    for column in raw.columns[:8]:
        values = _numbers(column)
        values = None if values is None else values[:rows]
        if values is not None and np.isfinite(values[-1]) and np.sum(np.abs(values) > 0) > 3:
            with np.errstate(all="ignore"):
                total = np.nansum(values[:-1])
                matches += bool(
                    np.isclose(total, values[-1], 1e-4, 0) and total > np.nanmax(values[:-1])
                )
            checked += 1
    return matches >= max(2, checked / 2)
