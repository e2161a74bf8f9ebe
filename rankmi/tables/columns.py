"""Raw columns to typed ones: numbers, ordered levels or text."""

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rankmi.errors import InputError
from rankmi.names import Name, as_list, find, listed, matching, named_exactly, quoted
from rankmi.spelling import file_option, option
from rankmi.tables import cells
from rankmi.tables.dates import is_date_text
from rankmi.tables.numbers import END, TypedColumn, factorized, joined
from rankmi.tables.odd_cells import OddCells, all_of
from rankmi.tables.options import Source
from rankmi.tables.parse import RawTable
from rankmi.tables.scales import without_labels

_NUMERIC_SHARE = 0.9
_MOST_GAP_SPELLINGS = 3


class TextCause(NamedTuple):
    share: float  # of the filled cells that are numbers
    strays: list[str]  # the others' spellings

    @property
    def may_be_gaps(self) -> bool:
        are_few_words = 0 < len(self.strays) <= _MOST_GAP_SPELLINGS
        return are_few_words and self.share >= 0.3 and not re.search(r"\d", "".join(self.strays))


def as_cells(column: Any) -> list[str]:
    if isinstance(column, str):
        return column.split(END)
    return ["" if gap else str(value) for value, gap in zip(column, pd.isna(column), strict=True)]


def distinct_cells(column: Any) -> tuple[NDArray[np.intp], list[str]]:
    """Each row's place among the column's distinct cells, and those, trimmed."""
    if isinstance(column, str):
        which, entries = factorized(column)
    else:
        which, values = pd.factorize(column, use_na_sentinel=False)
        entries = [cells.spelt(value) for value in values.tolist()]
    merged, trimmed = pd.factorize(np.array([entry.strip() for entry in entries], object))
    return merged[which], trimmed.tolist()


def typed_columns(
    raw: RawTable, source: Source, verbatim: Collection[Name], unused: Collection[Name]
) -> tuple[dict[Name, Any], list[str]]:
    """The columns, and notes. `verbatim` ones stay text, as does an `unused` one with a fault."""
    orders = _orders(raw, source)
    na_values = source.gap_spellings
    result: dict[Name, Any] = dict(zip(raw.names, raw.columns, strict=True))
    marks = set(raw.marks)
    numeric = {}
    faults = []
    for name, column in result.items():
        if name in orders:
            try:
                result[name] = ordered(name, column, orders[name], na_values, raw.lines_of(name))
            except OddCells as fault:
                faults.append(fault)
        elif isinstance(column, str):
            typed = None if name in verbatim else _typed(column, na_values)
            if typed is None:
                result[name] = _text(column)
            else:
                numeric[name] = typed
                marks |= {typed.marks} & {".", ","}
    for name, typed in numeric.items():
        is_undecided = len(typed.marks) == 2 and typed.punctuation
        mark = source.decimal or (_borrowed_mark(typed, marks, raw.sep) if is_undecided else None)
        try:
            result[name] = _numbers(raw, name, typed, mark)
        except OddCells as fault:
            result[name] = _text(result[name])
            if name not in unused:
                faults.append(fault)
    if faults:
        raise all_of(faults)
    flags = sorted({flag for typed in numeric.values() for flag in typed.flags})
    return result, [f"Dropped the flags {listed(flags)} after values."] if flags else []


def _orders(raw: RawTable, source: Source) -> dict[Name, Sequence[Any]]:
    """An exact name wins, and a glob passes over columns that hold none of its levels."""
    by_glob: dict[Name, Sequence[Any]] = {}
    by_name = {}
    for pattern, levels in (source.order or {}).items():
        names = matching(pattern, raw.names)
        if not names or named_exactly([pattern], names):
            by_name[find(pattern, raw.names)] = levels
            continue
        keys = {cells.key(level) for level in as_list(levels)}
        held = [n for n in names if keys & set(map(cells.key, distinct_cells(raw.column(n))[1]))]
        by_glob |= dict.fromkeys(held or names, levels)
    return by_glob | by_name


def _typed(column: str, na_values: list[str]) -> TypedColumn | None:
    """None for a column of text."""
    typed = TypedColumn(column, na_values)
    if typed.is_stray.any() and (unlabelled := without_labels(column)) is not column:
        typed = TypedColumn(unlabelled, na_values)
    return None if typed.share_of_numbers < _NUMERIC_SHARE or _is_dates(typed, column) else typed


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


def _numbers(raw: RawTable, name: Name, typed: TypedColumn, mark: str | None) -> Any:
    def fault(rows: NDArray[np.bool_], problem: str, ways_on: str) -> OddCells:
        return OddCells(
            name, as_cells(raw.column(name)), rows, raw.lines_of(name), problem, ways_on
        )

    if typed.is_stray.any():
        strays = itertools.compress(as_cells(raw.column(name)), typed.is_stray)
        ways_on = (
            f"Mend the cell, count it as missing with {_as_gaps(strays)}, "
            f"or drop the column with {option('exclude')}."
        )
        if raw.positions is None and typed.is_stray.argmax() in raw.after_gap:
            ways_on += f" If another table starts there, read one with {file_option('cells')}."
        raise fault(typed.is_stray, "is not a number like the rest", ways_on)
    if mark is None and len(typed.marks) == 2 and typed.punctuation:
        point, comma = (pd.Series(typed.values(mark), dtype=float) for mark in ".,")
        if not point.rank().equals(comma.rank()):
            raise fault(
                (point != comma).to_numpy() & typed.is_number,
                "may hold a decimal mark or a thousands separator, and the order depends on which",
                f"Say which with {file_option('decimal', '.')} or {file_option('decimal', ',')}",
            )
    mark = mark or min(".,", key=lambda mark: (typed.misfits(mark).sum(), mark not in typed.marks))
    if typed.misfits(mark).any():
        raise fault(
            typed.misfits(mark),
            f"is not a number with {quoted(mark)} as its decimal mark",
            f"Mend the cell, check {file_option('decimal')}, "
            f"or drop the column with {option('exclude')}.",
        )
    return typed.values(mark)


def ordered(
    name: Name, column: Any, levels: Sequence[Any], na_values: list[str], lines: Any = None
) -> Any:
    """The cells as an ordered categorical, whatever their letter case."""
    levels = as_list(levels)
    codes = {cells.key(level): code for code, level in enumerate(levels)}
    if len(codes) < max(len(levels), 2):
        raise InputError(f"The order of {quoted(name)} needs two or more levels, each named once.")
    which, entries = distinct_cells(column)
    gaps = cells.GAPS | {cells.key(value) for value in na_values}
    keys = [cells.key(entry) for entry in entries]
    is_unknown = np.array([key not in codes and key not in gaps for key in keys])[which]
    if is_unknown.any():
        problem = f"is not among the levels {listed(levels, 12)}"
        ways_on = f"Add it to {file_option('order')} or to {file_option('na_values')}."
        raise OddCells(name, as_cells(column), is_unknown, lines, problem, ways_on)
    mapped = np.array([codes.get(key, -1) for key in keys], np.int64)[which]
    return pd.Categorical.from_codes(mapped, pd.Index(levels), ordered=True)


def _as_gaps(strays: Iterable[str]) -> str:
    """The option that counts these cells as missing, with their spellings if they are few."""
    spellings = list(dict.fromkeys(cell.strip() for cell in strays))
    is_short = len(spellings) <= _MOST_GAP_SPELLINGS and max(map(len, spellings)) <= 40
    return file_option("na_values", spellings if is_short else None)


def text_among_numbers(series: pd.Series) -> TextCause | None:
    """For a text column that holds some numbers, why it is not numeric."""
    entries = as_cells(series.dropna())
    if not entries or not isinstance(series.dropna().iloc[0], str | Number):
        return None
    typed = TypedColumn(joined(cell.replace(END, "") for cell in entries))
    share = typed.share_of_numbers
    if not typed.is_number.any() or (typed.unit and share < 0.2):
        return None
    return TextCause(share, list(dict.fromkeys(itertools.compress(entries, typed.is_stray))))


def on_text_among_numbers(causes: dict[Name, TextCause]) -> list[str]:
    """Columns that are kept from being numbers by the same few words share a note."""
    notes = []
    by_words = defaultdict(list)
    for name, cause in causes.items():
        if not cause.strays:
            notes.append(
                f"{quoted(name)} is skipped: its numbers are stored as text. Convert it, or read "
                "the file with rankmi.read_table."
            )
        elif cause.may_be_gaps:
            by_words[tuple(sorted(cause.strays))].append(name)
        else:
            notes.append(
                f"{quoted(name)} is skipped: only {cause.share:.0%} of its cells are numbers; "
                f"{quoted(cause.strays[0])} is not."
            )
    for strays, names in by_words.items():
        notes.append(
            f"{listed(names)} {'is' if len(names) == 1 else 'are'} skipped: among the numbers "
            f"stands {listed(strays)}. If that marks a gap, use {_as_gaps(strays)}."
        )
    return notes
