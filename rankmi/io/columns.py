"""Raw columns to typed ones: numbers, ordered levels or text."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.heuristics.answer_scales import find_standard_scale
from rankmi.heuristics.numeric_columns import (
    _borrowed_mark,
    _typed,
)
from rankmi.heuristics.rank_columns import has_rank_name
from rankmi.heuristics.text_columns import CELL_SEPARATOR, ParsedColumn, factorize_cells, join_cells
from rankmi.io.options import Source
from rankmi.io.parse import RawTable
from rankmi.io.unreadable_cells import UnreadableCellsError, combine_cell_errors
from rankmi.messages import format_option
from rankmi.names import (
    Name,
    as_list,
    find_column,
    find_exact_matches,
    match_columns,
    normalise_name,
    quote_list,
    quote_text,
)

_MOST_GAP_SPELLINGS = 3


def to_cell_texts(column: Any) -> list[str]:
    if isinstance(column, str):
        return column.split(CELL_SEPARATOR)
    return ["" if gap else str(value) for value, gap in zip(column, pd.isna(column), strict=True)]


def factorize_trimmed_cells(column: Any) -> tuple[NDArray[np.intp], list[str]]:
    """Each row's place among the column's distinct cells, and those, trimmed."""
    if isinstance(column, str):
        which, entries = factorize_cells(column)
    else:
        which, values = pd.factorize(column, use_na_sentinel=False)
        entries = [cells.to_text(value) for value in values.tolist()]
    merged, trimmed = pd.factorize(np.array([entry.strip() for entry in entries], object))
    return merged[which], trimmed.tolist()


def convert_columns(
    raw: RawTable, source: Source, verbatim: Collection[Name], unused: Collection[Name]
) -> tuple[dict[Name, Any], list[str]]:
    """The columns, and notes. `verbatim` ones stay text, as does an `unused` one with a fault."""
    na_values = source.missing_markers
    result: dict[Name, Any] = dict(zip(raw.names, raw.columns, strict=True))
    orders = _orders(raw, source)
    numeric = {}
    scales = {}
    for name, column in result.items():
        if name in orders or not isinstance(column, str):
            continue
        if name in verbatim:
            result[name] = _text(column)
        elif typed := _typed(name, column, na_values):
            numeric[name] = typed
        elif levels := find_standard_scale(column, na_values):
            scales[name] = levels
        else:
            result[name] = _text(column)
    faults = []
    for name, order in (orders | scales).items():
        try:
            result[name] = to_ordered_categorical(
                name, result[name], order, na_values, raw.get_line_numbers(name)
            )
        except UnreadableCellsError as fault:
            faults.append(fault)
    marks = ({*raw.decimal_marks} | {typed.decimal_marks for typed in numeric.values()}) & {
        ".",
        ",",
    }
    for name, typed in numeric.items():
        is_undecided = len(typed.decimal_marks) == 2 and typed.punctuation
        mark = source.decimal or (_borrowed_mark(typed, marks, raw.sep) if is_undecided else None)
        try:
            result[name] = _numbers(raw, name, typed, mark)
        except UnreadableCellsError as fault:
            result[name] = _text(result[name])
            if name not in unused and not (source.no_tidy and typed.is_text.any()):
                faults.append(fault)
    if faults:
        raise combine_cell_errors(faults, raw.lines[0])
    used_scales = {name: levels for name, levels in scales.items() if name not in unused}
    return result, _on_flags(numeric.values()) + _on_scales(used_scales)


def _on_flags(columns: Iterable[ParsedColumn]) -> list[str]:
    flags = sorted({flag for typed in columns for flag in typed.flags})
    return [f"Dropped the flags {quote_list(flags)} after values."] if flags else []


def _on_scales(scales: dict[Name, list[str]]) -> list[str]:
    by_ends = defaultdict(list)
    for name, levels in scales.items():
        by_ends[normalise_name(levels[0]), normalise_name(levels[-1])].append(name)
    read = [
        f"{quote_list(names, 3)} from {low} to {high}" for (low, high), names in by_ends.items()
    ]
    return [f"Read as scales: {'; '.join(read)}."] if read else []


def _orders(raw: RawTable, source: Source) -> dict[Name, Sequence[Any]]:
    """An exact name wins, and a glob passes over columns that hold none of its levels."""
    by_glob: dict[Name, Sequence[Any]] = {}
    by_name = {}
    for pattern, levels in (source.order or {}).items():
        names = match_columns(pattern, raw.names)
        if not names or find_exact_matches([pattern], names):
            by_name[find_column(pattern, raw.names)] = levels
            continue
        keys = {cells.to_key(level) for level in as_list(levels)}
        held = [
            n
            for n in names
            if keys & set(map(cells.to_key, factorize_trimmed_cells(raw.column(n))[1]))
        ]
        by_glob |= dict.fromkeys(held or names, levels)
    return by_glob | by_name


def _text(column: str) -> Any:
    return np.array([cell.strip() or None for cell in column.split(CELL_SEPARATOR)], object)


def _numbers(raw: RawTable, name: Name, typed: ParsedColumn, mark: str | None) -> Any:
    def fault(rows: NDArray[np.bool_], problem: str, ways_on: str) -> UnreadableCellsError:
        return UnreadableCellsError(
            name,
            to_cell_texts(raw.column(name)),
            rows,
            raw.get_line_numbers(name),
            problem,
            ways_on,
        )

    if typed.is_text.any():
        strays = itertools.compress(to_cell_texts(raw.column(name)), typed.is_text)
        ways_on = (
            f"Mend the cell, count it as missing with {_as_gaps(strays)}, "
            f"or drop the column with {format_option('exclude')}."
        )
        if raw.positions is None and typed.is_text.argmax() in raw.rows_after_blank:
            ways_on += f" If another table starts there, read one with {format_option('cells')}."
        raise fault(typed.is_text, "is not a number like the rest", ways_on)
    if mark is None and len(typed.decimal_marks) == 2 and typed.punctuation:
        point, comma = (pd.Series(typed.to_numbers(mark), dtype=float) for mark in ".,")
        if not point.rank().equals(comma.rank()):
            raise fault(
                (point != comma).to_numpy() & typed.is_number,
                "may hold a decimal mark or a thousands separator, and the order depends on which",
                f"Say which with {format_option('decimal', '.')} or {format_option('decimal', ',')}",
            )
    mark = mark or min(
        ".,",
        key=lambda mark: (typed.conflicts_with_mark(mark).sum(), mark not in typed.decimal_marks),
    )
    if typed.conflicts_with_mark(mark).any():
        raise fault(
            typed.conflicts_with_mark(mark),
            f"is not a number with {quote_text(mark)} as its decimal mark",
            f"Mend the cell, check {format_option('decimal')}, "
            f"or drop the column with {format_option('exclude')}.",
        )
    return typed.to_numbers(mark)


def to_ordered_categorical(
    name: Name, column: Any, levels: Sequence[Any], na_values: list[str], lines: Any = None
) -> Any:
    """The cells as an ordered categorical, whatever their letter case."""
    levels = as_list(levels)
    codes = {cells.to_key(level): code for code, level in enumerate(levels)}
    if len(codes) < max(len(levels), 2):
        raise InputError(
            f"The order of {quote_text(name)} needs two or more levels, each named once."
        )
    which, entries = factorize_trimmed_cells(column)
    gaps = cells.MISSING_MARKERS | {cells.to_key(value) for value in na_values}
    keys = [cells.to_key(entry) for entry in entries]
    is_unknown = np.array([key not in codes and key not in gaps for key in keys])[which]
    if is_unknown.any():
        problem = f"is not among the levels {quote_list(levels, 12)}"
        ways_on = f"Add it to {format_option('order')} or to {format_option('na_values')}."
        raise UnreadableCellsError(name, to_cell_texts(column), is_unknown, lines, problem, ways_on)
    mapped = np.array([codes.get(key, -1) for key in keys], np.int64)[which]
    return pd.Categorical.from_codes(mapped, pd.Index(levels), ordered=True)


def _as_gaps(strays: Iterable[str]) -> str:
    """The option that counts these cells as missing, with their spellings if they are few."""
    spellings = list(dict.fromkeys(cell.strip() for cell in strays))
    is_short = len(spellings) <= _MOST_GAP_SPELLINGS and max(map(len, spellings)) <= 40
    return format_option("na_values", spellings if is_short else None)


def describe_numbers_in_text(name: Name, series: pd.Series) -> list[str]:
    """Why a column that holds a fair share of numbers is text."""
    filled = series.dropna()
    if filled.empty or not isinstance(filled.iloc[0], str | Number) or has_rank_name(name):
        return []
    entries = to_cell_texts(filled)
    typed = ParsedColumn(join_cells(cell.replace(CELL_SEPARATOR, "") for cell in entries))
    strays = list(itertools.compress(entries, typed.is_text))
    if typed.share_of_numbers < 0.2 or typed.unit == cells.YES_OR_NO or not strays:
        return []
    return [
        f"{quote_text(name)} is skipped as text: among its numbers stands {quote_text(strays[0])}. "
        f"{_as_gaps(strays)} would count that as a gap."
    ]
