"""Read a framework from a file or a DataFrame into lines of named cells.

This module finds the header, matches its columns to the fields of a framework, and reports whatever
it ignores. It accepts COINr's metadata table (iMeta) as well. `entries` parses the cells.
"""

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

_FIELDS = {
    "name",
    "group",
    "direction",
    "weight",
    "per",
    "title",
    "unit",
    "worst",
    "best",
    "transform",
    "aggregate",
}
# Other headers that are accepted, most of them COINr's, and the field that each one stands for.
_FIELD_ALIASES = {
    "icode": "name",
    "iname": "title",
    "label": "title",
    "parent": "group",
    "denominator": "per",
    "goalpost_lower": "lower",
    "goalpost_upper": "upper",
}
# Words which suggest that an unrecognised header is meant as a field that affects the ranking.
_FIELD_HINTS = {
    "weight": "weight w wt wgt weighting importance share gewicht poids peso",
    "direction": "direction dir polarity sign sense orientation better",
    "group": "group pillar dimension domain parent",
    "per": "per denom denominator divisor",
}
_MIN_HEADER_SIMILARITY = 0.75  # the difflib ratio from which a word counts as a misspelt field
_MIN_YEAR = 1900

# COINr's other columns, which are not reported as unused.
_EXTRA_COINR_HEADERS = {"level", "type", "target"}
# The values of COINr's Type column. Only indicators and aggregates are part of the index.
_SCORED_TYPES = {"indicator", "aggregate"}
_UNSCORED_TYPES = {"group", "denominator", "other"}

_MAX_HEADERS_LISTED = 20
_MAX_LINES_LISTED = 8
_MAX_ROWS_SEARCHED = 10  # for the likeliest header, to quote in an error

# Each row's location, such as "line 3", and its cells.
_LocatedRows = list[tuple[str, Sequence[str]]]


class FrameworkError(InputError):
    """An error in a framework that an unused column may explain, so those are listed with it."""


@dataclass(frozen=True)
class FrameworkLine:
    """One line of a framework, as text.

    Attributes
    ----------
    location : str
        Where the line is, for messages: "line 3" in a file, or "row 3" in a DataFrame.
    cells : dict
        The text of each cell, by field. It is empty for a group that has no line of its own.
    """

    location: str
    cells: dict[str, str]

    def get(self, field: str) -> str:
        """Return the text of a cell, or "" if it is absent or is NA, which is R's blank."""
        cell = self.cells.get(field, "")
        return "" if cell == "NA" else cell

    def make_error(self, problem: str) -> FrameworkError:
        """Return an error that gives this line's location, followed by `problem`."""
        return FrameworkError(f"In {self.location} of the framework, {problem}")


@dataclass(frozen=True)
class FrameworkSheet:
    """The lines of a framework, and what was learnt in reading them.

    Attributes
    ----------
    lines : list of FrameworkLine
        The lines that describe an indicator or a group.
    sep : str
        The file's separator, which is a clue to its decimal mark.
    name : str or None
        The name of the sheet, if the framework came from a workbook.
    is_coinr_format : bool
        Whether the header is that of COINr's metadata table.
    unused_columns_note : str
        A sentence that lists the ignored columns, or "" if there are none.
    notes : list of str
        Sentences about the ignored lines.
    """

    lines: list[FrameworkLine]
    sep: str
    name: str | None
    is_coinr_format: bool
    unused_columns_note: str
    notes: list[str]


def read_framework_sheet(framework: Any) -> FrameworkSheet:
    """Read a framework from a path or a DataFrame, and return its lines."""
    rows, sep, sheet_name = _read_rows(framework)
    rows = [(location, row) for location, row in rows if _has_text(row)]
    header_index = _find_header(rows)
    (_, header), *body = rows[header_index:]

    field_columns = _find_field_columns(header)
    normalised_header = [normalise_name(cell) for cell in header]
    if "type" in normalised_header:
        field_columns["type"] = normalised_header.index("type")
    lines = [_build_line(location, row, len(header), field_columns) for location, row in body]

    has_coinr_types = _has_coinr_types(lines)
    unused_columns = _find_unused_columns(header, body, field_columns, has_coinr_types)
    _check_no_misnamed_column(unused_columns, field_columns)
    unused_columns_note = ""
    if unused_columns:
        unused_headers = quote_list(unused_columns, _MAX_HEADERS_LISTED)
        unused_columns_note = f"These columns of the framework are not used: {unused_headers}."

    lines, notes = _filter_lines(lines, has_coinr_types)
    if header_index > 0:
        last_ignored, _ = rows[header_index - 1]
        notes.append(f"The text above the framework's header is ignored, up to {last_ignored}.")
    return FrameworkSheet(
        lines=lines,
        sep=sep,
        name=sheet_name,
        is_coinr_format={"icode", "level", "type"} <= set(normalised_header),
        unused_columns_note=unused_columns_note,
        notes=notes,
    )


def _read_rows(framework: Any) -> tuple[_LocatedRows, str, str | None]:
    """Return the rows as text, the separator, and the name of the sheet if there is one."""
    framework = convert_to_pandas(framework)
    if isinstance(framework, pd.DataFrame):
        return _frame_to_rows(framework), ",", None
    if not isinstance(framework, str | os.PathLike):
        raise InputError("A framework must be a DataFrame or the path of a file.")
    try:
        records, sep, sheet_name = read_records(framework, _rate_sheet_as_framework)
    except NotTextError:
        raise InputError(f"The framework {framework} must be UTF-8 text, or a workbook.") from None
    return [(f"line {record.line}", record.cells) for record in records], sep, sheet_name


def _frame_to_rows(frame: pd.DataFrame) -> _LocatedRows:
    """Return the header and the rows as text. A named index counts as a column."""
    if any(frame.index.names):
        frame = frame.reset_index()
    rows = [list(frame.columns), *frame.astype(object).to_numpy().tolist()]
    return [(f"row {number}", list(map(cells.to_text, row))) for number, row in enumerate(rows)]


def _rate_sheet_as_framework(rows: list[list[str]]) -> int:
    """Rate how likely a sheet of a workbook is to be the framework.

    The rating is 2 for a header that is clearly a framework's, 1 for a header that a table of data
    could have too, and 0 if no row has a name column.
    """
    for row in rows:
        fields = _find_field_columns(row)
        if "name" in fields:
            is_mostly_fields = 2 * len(fields) > len(row)
            return 2 if "direction" in fields or is_mostly_fields else 1
    return 0


def _has_text(row: Sequence[str]) -> bool:
    return any(cell.strip() for cell in row)


def _find_header(rows: _LocatedRows) -> int:
    """Return the index of the first row that has a name column."""
    for index, (_, row) in enumerate(rows):
        if "name" in _find_field_columns(row):
            return index
    message = "The framework needs a column called name (or iCode)."
    candidates = [row for _, row in rows[:_MAX_ROWS_SEARCHED]]
    if candidates:
        likeliest_header = max(candidates, key=lambda row: len(_find_field_columns(row)))
        message += f" Its columns are {quote_list(likeliest_header, _MAX_HEADERS_LISTED)}."
    raise InputError(message)


def _find_field_columns(header: Sequence[str]) -> dict[str, int]:
    """Return the column index of each field that the header has.

    A plural such as "weights" is accepted. If two columns could be the same field, a singular is
    preferred to a plural, and then the first to the second.
    """
    spellings = [normalise_name(cell) for cell in header]
    singulars = [spelling.removesuffix("s") for spelling in spellings]
    field_columns: dict[str, int] = {}
    for column, spelling in [*enumerate(spellings), *enumerate(singulars)]:
        if spelling in _FIELD_ALIASES or spelling in _FIELDS:
            field_columns.setdefault(_FIELD_ALIASES.get(spelling, spelling), column)
    return field_columns


def _build_line(
    location: str, row: Sequence[str], n_columns: int, field_columns: dict[str, int]
) -> FrameworkLine:
    """Name the cells of a row. A short row is padded with blanks, and a long one is an error."""
    padded = [*row, *[""] * n_columns]
    named_cells = {field: _clean_cell(padded[column]) for field, column in field_columns.items()}
    line = FrameworkLine(location, named_cells)
    if _has_text(row[n_columns:]):
        raise line.make_error("there are more cells than in the header.")
    return line


def _clean_cell(cell: str) -> str:
    """Strip spaces, and the apostrophe that stops a spreadsheet from running text as a formula."""
    text = cell.strip()
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text


def _has_coinr_types(lines: list[FrameworkLine]) -> bool:
    """Return False if there is a column called Type that means something other than COINr's."""
    types = {normalise_name(line.get("type")) for line in lines} - {""}
    return bool(types & _SCORED_TYPES) or types <= _UNSCORED_TYPES


def _find_unused_columns(
    header: Sequence[str], body: _LocatedRows, field_columns: dict[str, int], has_coinr_types: bool
) -> dict[str, list[str]]:
    """Return the non-blank cells of each unrecognised column that has any, by header."""
    used_columns = {column for field, column in field_columns.items() if field != "type"}
    expected_headers = _EXTRA_COINR_HEADERS if has_coinr_types else _EXTRA_COINR_HEADERS - {"type"}
    unused_columns = {}
    for column, title in enumerate(header):
        if column in used_columns or normalise_name(title) in expected_headers:
            continue
        column_cells = [row[column] for _, row in body if column < len(row) and row[column].strip()]
        if column_cells:
            unused_columns[title.strip() or f"column {column + 1}"] = column_cells
    return unused_columns


def _filter_lines(
    lines: list[FrameworkLine], has_coinr_types: bool
) -> tuple[list[FrameworkLine], list[str]]:
    """Return the lines that describe an indicator or a group, and a note on any unnamed ones."""
    kept = []
    unnamed_locations = []
    for line in lines:
        line_type = normalise_name(line.get("type")) if has_coinr_types else ""
        if not any(line.cells.get(field) for field in ("name", "group", "direction", "weight")):
            unnamed_locations.append(line.location)
        elif not line_type or line_type in _SCORED_TYPES:
            kept.append(line)
        elif line_type not in _UNSCORED_TYPES:
            raise line.make_error(
                f"the Type of {quote_text(line.cells['name'])} must be Indicator, Aggregate, "
                f"Group, Denominator or Other, not {quote_text(line.get('type'))}."
            )
    if not unnamed_locations:
        return kept, []
    locations = ", ".join(unnamed_locations[:_MAX_LINES_LISTED])
    return kept, [f"These lines of the framework are ignored, as they have no name: {locations}."]


def _check_no_misnamed_column(
    unused_columns: dict[str, list[str]], field_columns: dict[str, int]
) -> None:
    """Raise an error if an unused column looks like a field that the framework lacks.

    Ignoring a column such as "Weight (%)" would give a plausible but wrong ranking.
    """
    for header, column_cells in unused_columns.items():
        for field in _guess_intended_fields(header, column_cells):
            if field not in field_columns:
                raise InputError(
                    f"The framework has no column {quote_text(field)}, but its column "
                    f"{quote_text(header)} may be meant as {quote_text(field)}. If so, rename it "
                    f"to {field}. If not, delete it, or add a column called {field}."
                )


def _guess_intended_fields(header: str, column_cells: list[str]) -> list[str]:
    """Return the fields that an unrecognised column may be meant as, the likeliest first."""
    words = {word.removesuffix("s") for word in separate_words(header).split()}
    fields = [field for field, hints in _FIELD_HINTS.items() if words & set(hints.split())]
    for field in _FIELD_HINTS:
        if difflib.get_close_matches(field, words, n=1, cutoff=_MIN_HEADER_SIMILARITY):
            fields.append(field)
    if _looks_like_weights(column_cells):
        fields.append("weight")
    return fields


def _looks_like_weights(column_cells: list[str]) -> bool:
    """Return whether the cells are varied, non-negative numbers, and not years or line numbers."""
    values = parse_numbers_leniently(join_cells(column_cells))
    if values is None or not (values >= 0).all():
        return False
    if (values >= _MIN_YEAR).all() or np.ptp(values) == 0:
        return False
    is_consecutive = np.array_equal(values - values[0], np.arange(len(values)))
    is_line_numbers = is_consecutive and values[0] <= 1
    return not is_line_numbers
