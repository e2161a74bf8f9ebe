"""Raw columns to typed ones: numbers, ordered levels or text."""

from collections.abc import Collection, Sequence
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rankmi.errors import InputError
from rankmi.names import Name, as_list, find, folded, listed, quoted
from rankmi.spelling import file_option, option
from rankmi.tables import cells
from rankmi.tables.dates import is_date_text
from rankmi.tables.numbers import END, TypedColumn, joined
from rankmi.tables.options import Source
from rankmi.tables.parse import RawTable

_NUMERIC_SHARE = 0.9


def as_cells(column: Any) -> list[str]:
    if isinstance(column, str):
        return column.split(END)
    return ["" if gap else str(value) for value, gap in zip(column, pd.isna(column), strict=True)]


def chosen_rows(raw: RawTable, source: Source) -> NDArray[np.intp]:
    """The rows that meet every `where` condition; several values for a column are alternatives."""
    kept = np.ones(len(raw.lines), bool)
    for wanted, values in (source.where or {}).items():
        name = find(wanted, raw.names)
        which, entries = pd.factorize(
            np.array(as_cells(raw.columns[raw.names.index(name)]), object)
        )
        keys = {cells.key(value) for value in as_list(values)}
        kept &= np.array([cells.key(cell) in keys for cell in entries])[which]
        if not kept.any():
            raise InputError(
                f"No row is left by {file_option('where', {name: values})}. "
                f"That column holds {listed(entries)}."
            )
    return np.flatnonzero(kept)


def typed_columns(
    raw: RawTable, source: Source, verbatim: Collection[Name], unused: Collection[Name]
) -> dict[Name, Any]:
    """Columns in `verbatim` stay text, and a fault in an `unused` one only leaves it text."""
    orders = {find(name, raw.names): levels for name, levels in (source.order or {}).items()}
    na_values = source.gap_spellings
    result: dict[Name, Any] = dict(zip(raw.names, raw.columns, strict=True))
    marks, undecided = set(raw.marks), {}
    for name, column in result.items():
        if name in orders:
            result[name] = ordered(name, as_cells(column), orders[name], na_values, raw.lines)
        elif isinstance(column, str):
            typed = None if name in verbatim else TypedColumn(column, na_values)
            if not typed or typed.share_of_numbers < _NUMERIC_SHARE or _is_dates(typed, column):
                result[name] = _text(column)
            elif source.decimal or len(typed.marks) < 2 or not typed.punctuation:
                marks |= {typed.marks} & {".", ","}
                result[name] = _numbers(raw, name, typed, source.decimal, name in unused)
            else:
                undecided[name] = typed
    for name, typed in undecided.items():
        mark = _borrowed_mark(typed, marks, raw.sep)
        result[name] = _numbers(raw, name, typed, mark, name in unused)
    return result


def _borrowed_mark(typed: TypedColumn, marks: set[str], sep: str) -> str | None:
    """The decimal mark of a column that reads both ways, as far as the rest of the file tells."""
    if marks == {","}:
        # Elsewhere 2,3 may be two answers: too little to turn 1,144 beside 915 into a fraction.
        has_hundreds = (pd.Series(typed.values(",")).abs() >= 100).any()
        return None if "," in typed.punctuation and has_hundreds else ","
    if marks == {"."} or (sep == "," and (not marks or typed.punctuation == {"."})):
        return "."
    return None


def _is_dates(typed: TypedColumn, column: str) -> bool:
    return bool(typed.unit) and is_date_text(column.split(END, 200)[:200])  # 3 May, 4 May


def _text(column: str) -> Any:
    return np.array([cell.strip() or None for cell in column.split(END)], object)


def _numbers(raw: RawTable, name: Name, typed: TypedColumn, mark: str | None, unused: bool) -> Any:
    def fault(rows: NDArray[np.bool_], problem: str, ways_on: str) -> Any:
        column = raw.columns[raw.names.index(name)]
        if unused:
            return _text(column)
        row, others = int(np.argmax(rows)), int(rows.sum()) - 1
        cell = quoted(column.split(END)[row].strip())
        more = f" ({others:,} more like it)" if others else ""
        raise InputError(
            f"In line {raw.lines[row]}, column {quoted(name)}, {cell} {problem}{more}. {ways_on}"
        )

    if typed.is_stray.any():
        return fault(
            typed.is_stray,
            "is not a number like the rest",
            f"Mend the cell, count it as missing with {file_option('na_values')}, "
            f"or drop the column with {option('exclude')}.",
        )
    if mark is None and len(typed.marks) == 2 and typed.punctuation:
        point, comma = (pd.Series(typed.values(mark), dtype=float) for mark in ".,")
        if not point.rank().equals(comma.rank()):
            return fault(
                (point != comma).to_numpy() & typed.is_number,
                "may hold a decimal mark or a thousands separator, and the order depends on which",
                f"Say which with {file_option('decimal', '.')} or {file_option('decimal', ',')}",
            )
    mark = mark or min(".,", key=lambda mark: (typed.misfits(mark).sum(), mark not in typed.marks))
    if typed.misfits(mark).any():
        return fault(
            typed.misfits(mark),
            f"is not a number with {quoted(mark)} as its decimal mark",
            f"Mend the cell, check {file_option('decimal')}, "
            f"or drop the column with {option('exclude')}.",
        )
    return typed.values(mark)


def ordered(
    name: Name, column: list[str], levels: Sequence[Any], na_values: list[str], lines: Any = None
) -> Any:
    """The cells as an ordered categorical, whatever their letter case."""
    levels = as_list(levels)
    codes = {cells.key(level): code for code, level in enumerate(levels)}
    if len(codes) < max(len(levels), 2):
        raise InputError(f"The order of {quoted(name)} needs two or more levels, each named once.")
    which, entries = pd.factorize(np.array(column, object))
    gaps = cells.GAPS | {folded(value) for value in na_values}
    for cell in entries:
        if cells.key(cell) not in codes and folded(cell) not in gaps:
            line = "" if lines is None else f"line {lines[column.index(cell)]}, "
            raise InputError(
                f"In {line}column {quoted(name)}, {quoted(cell)} is "
                f"not among the levels {listed(levels)}. "
                f"Add it to {file_option('order')} or to {file_option('na_values')}."
            )
    mapped = np.array([codes.get(cells.key(cell), -1) for cell in entries])[which]
    return pd.Categorical.from_codes(mapped, pd.Index(levels), ordered=True)


def text_among_numbers(series: pd.Series) -> str | None:
    """For a text column that holds some numbers, words that show why it is not numeric."""
    entries = as_cells(series.dropna())
    if not entries or not isinstance(series.dropna().iloc[0], str | Number):
        return None
    typed = TypedColumn(joined(cell.replace(END, "") for cell in entries))
    share = typed.share_of_numbers
    if not typed.is_number.any() or (typed.unit and share < 0.2):
        return None
    if share == 1:
        return "its numbers are stored as text. Convert it, or read the file with rankmi.read_table"
    stray = entries[np.argmax(typed.is_stray)]
    return f"only {share:.0%} of its cells are numbers; {quoted(stray)} is not"
