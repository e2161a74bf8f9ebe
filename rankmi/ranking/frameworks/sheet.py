"""A framework's file as lines of named cells, and what in it is not used."""

import difflib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.heuristics.text_columns import join_cells, parse_numbers_leniently
from rankmi.io.delimited import NotTextError
from rankmi.io.frames import convert_to_pandas
from rankmi.io.loading import read_records
from rankmi.names import normalise_name, quote_list, quote_text, separate_words

_FIELDS = "name group direction weight per title unit worst best transform aggregate"
# Words by which an unknown header may mean a field that the ranking depends on.
_LIKE = {
    "weight": "weight w wt wgt weighting importance share gewicht poids peso",
    "direction": "direction dir polarity sign sense orientation better",
    "group": "group pillar dimension domain parent",
    "per": "per denom denominator divisor",
}
_ALIASES = {
    "icode": "name",
    "iname": "title",
    "label": "title",
    "parent": "group",
    "denominator": "per",
    "goalpost_lower": "lower",
    "goalpost_upper": "upper",
}
_OTHERS_OF_COINR = {"level", "type", "target"}
_USED_TYPES = {"indicator", "aggregate"}
_OTHER_TYPES = {"group", "denominator", "other"}
_Rows = list[tuple[str, Sequence[str]]]  # each one's place, and its cells


@dataclass(frozen=True)
class FrameworkLine:
    location: str
    cells: dict[str, str]  # by field

    def get(self, field: str) -> str:
        """Blank for NA, which is how R writes a blank."""
        cell = self.cells.get(field, "")
        return "" if cell == "NA" else cell

    def make_error(self, problem: str) -> "FrameworkError":
        return FrameworkError(f"In {self.location} of the framework, {problem}")


class FrameworkError(InputError):
    """One that a column which was not used may explain."""


@dataclass(frozen=True)
class FrameworkSheet:
    lines: list[FrameworkLine]
    sep: str
    name: str | None  # within a workbook
    is_coinr_format: bool
    unused_columns_note: str
    notes: list[str]


def read_framework_sheet(given: Any) -> FrameworkSheet:
    rows, sep, sheet_name = _rows(given)
    rows = [(place, row) for place, row in rows if any(map(str.strip, row))]
    start = next((n for n, (_, row) in enumerate(rows) if "name" in _fields_in(row)), None)
    if start is None:
        raise _no_names([row for _, row in rows])
    (_, header), *body = rows[start:]
    columns = _fields_in(header)
    spellings = [normalise_name(cell) for cell in header]
    if "type" in spellings:
        columns["type"] = spellings.index("type")
    lines = [_line(place, row, len(header), columns) for place, row in body]

    is_coinrs = {"icode", "level", "type"} <= set(spellings)
    types = {normalise_name(line.get("type")) for line in lines} - {""}
    has_types = bool(types & _USED_TYPES) or types <= _OTHER_TYPES
    ignored = _OTHERS_OF_COINR if has_types else _OTHERS_OF_COINR - {"type"}
    used = {column for field, column in columns.items() if field != "type"}
    unused = {
        header[column].strip() or f"column {column + 1}": filled
        for column, spelling in enumerate(spellings)
        if column not in used and spelling not in ignored and (filled := _filled(body, column))
    }
    _check_none_is_meant(unused, columns)
    lines, notes = _lines_in_use(lines, has_types)
    if start:
        notes.append(f"Passed over the framework's text above its header, to {rows[start - 1][0]}.")
    on_unused = (
        f"Columns of the framework that are not used: {quote_list(unused, 20)}." if unused else ""
    )
    return FrameworkSheet(lines, sep, sheet_name, is_coinrs, on_unused, notes)


def _rows(given: Any) -> tuple[_Rows, str, str | None]:
    given = convert_to_pandas(given)
    if isinstance(given, pd.DataFrame):
        frame = given.reset_index() if any(given.index.names) else given
        rows = [list(frame.columns), *frame.astype(object).to_numpy().tolist()]
        spelt: _Rows = [(f"row {n}", list(map(cells.to_text, row))) for n, row in enumerate(rows)]
        return spelt, ",", None
    if not isinstance(given, str | os.PathLike):
        raise InputError("A framework must be a DataFrame or the path of a file.")
    try:
        records, sep, sheet = read_records(given, _likeness_to_framework)
    except NotTextError:
        raise InputError(f"The framework {given} must be UTF-8 text, or a workbook.") from None
    return [(f"line {record.line}", record.cells) for record in records], sep, sheet


def _likeness_to_framework(rows: list[list[str]]) -> int:
    """2 for a framework's header, and 1 for one that a table of data may have too."""
    for row in rows:
        if "name" in (fields := _fields_in(row)):
            return 2 if "direction" in fields or 2 * len(fields) > len(row) else 1
    return 0


def _fields_in(header: Sequence[str]) -> dict[str, int]:
    """The column of each field. Of two that could be it, the singular wins, and else the first."""
    spellings = [normalise_name(cell) for cell in header]
    singulars = [spelling.removesuffix("s") for spelling in spellings]
    columns: dict[str, int] = {}
    for column, spelling in [*enumerate(spellings), *enumerate(singulars)]:
        if spelling in _ALIASES or spelling in _FIELDS.split():
            columns.setdefault(_ALIASES.get(spelling, spelling), column)
    return columns


def _line(place: str, row: Sequence[str], width: int, columns: dict[str, int]) -> FrameworkLine:
    padded = [*row, *[""] * width]
    line = FrameworkLine(
        place, {field: _plain(padded[column]) for field, column in columns.items()}
    )
    if any(map(str.strip, row[width:])):
        raise line.make_error("there are more cells than in the header.")
    return line


def _plain(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running a name as a formula."""
    text = cell.strip()
    return text[1:] if text[:2] in ("'=", "'+", "'-", "'@") else text


def _filled(body: _Rows, column: int) -> list[str]:
    return [cell for _, row in body for cell in row[column : column + 1] if cell.strip()]


def _lines_in_use(
    lines: list[FrameworkLine], has_types: bool
) -> tuple[list[FrameworkLine], list[str]]:
    kept = []
    nameless = []
    for line in lines:
        kind = normalise_name(line.get("type")) if has_types else ""
        if not any(map(line.cells.get, ("name", "group", "direction", "weight"))):
            nameless.append(line.location)
        elif not kind or kind in _USED_TYPES:
            kept.append(line)
        elif kind not in _OTHER_TYPES:
            raise line.make_error(
                f"the Type of {quote_text(line.cells['name'])} must be Indicator, Aggregate, Group, "
                f"Denominator or Other, not {quote_text(line.get('type'))}."
            )
    notes = [f"Passed over in the framework, with no name: {', '.join(nameless[:8])}."]
    return kept, notes if nameless else []


def _check_none_is_meant(unused: dict[str, list[str]], present: dict[str, int]) -> None:
    """`unused` holds each such column's filled cells."""
    for header, filled in unused.items():
        words = {word.removesuffix("s") for word in separate_words(header).split()}
        meant = [field for field, like in _LIKE.items() if words & set(like.split())]
        meant += [field for field in _LIKE if difflib.get_close_matches(field, words, 1, 0.75)]
        if _may_be_weights(filled):
            meant.append("weight")
        if absent := [field for field in meant if field not in present]:
            field = absent[0]
            raise InputError(
                f"The framework's column {quote_text(header)} may be meant as {quote_text(field)}, which "
                f"it lacks. If so, rename it {field}. If not, delete it, or add a column {field}."
            )


def _may_be_weights(filled: list[str]) -> bool:
    """Numbers that differ, and are neither years nor the lines' own."""
    values = parse_numbers_leniently(join_cells(filled))
    if values is None or not (values >= 0).all() or (values >= 1900).all() or not np.ptp(values):
        return False
    return not np.array_equal(values - values[0], np.arange(len(values))) or values[0] > 1


def _no_names(rows: list[Sequence[str]]) -> InputError:
    header = max(rows[:10], key=lambda row: len(_fields_in(row)), default=[])
    found = f" Its columns are {quote_list(header, 20)}." if header else ""
    return InputError(f"The framework needs a column called name (or iCode).{found}")
