"""Read a framework from a file or a DataFrame into lines of named cells.

This module finds the header, matches its columns to the fields of a framework, and reports whatever
it ignores. It accepts COINr's metadata table (iMeta) as well. `entries` parses the cells.
"""

import dataclasses
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.io.delimited import NotTextError
from rankmi.io.frames import convert_to_pandas
from rankmi.io.loading import read_records
from rankmi.names import normalise_name, quote_list, quote_text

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
_DESCRIPTIVE_FIELDS = {"title", "unit", "type"}  # A line with nothing else changes no score.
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
    unused_cells : dict
        The text in each column that is not read, by its header.
    """

    location: str
    cells: dict[str, str]
    unused_cells: dict[str, str] = dataclasses.field(default_factory=dict)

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
    has_coinr_names : bool
        Whether the columns of names and of groups have COINr's headers, whatever the others are.
    fields : set of str
        The fields that the header has.
    unused_headers : list of str
        The headers of the columns that are not read, and are not empty.
    notes : list of str
        Sentences about the ignored lines.
    """

    lines: list[FrameworkLine]
    sep: str
    name: str | None
    is_coinr_format: bool
    has_coinr_names: bool
    fields: set[str]
    unused_headers: list[str]
    notes: list[str]

    @property
    def unused_columns_note(self) -> str:
        """A sentence that lists the ignored columns, or "" if there are none."""
        if not self.unused_headers:
            return ""
        headers = quote_list(self.unused_headers, _MAX_HEADERS_LISTED)
        return f"These columns of the framework are not used: {headers}."


def read_framework_sheet(framework: Any) -> FrameworkSheet:
    """Read a framework from a path or a DataFrame, and return its lines."""
    rows, sep, sheet_name = _read_rows(framework)
    rows = [(location, row) for location, row in rows if _has_text(row)]
    header_index = _find_header(rows)
    (_, header), *body = rows[header_index:]

    field_columns = _find_field_columns(header)
    normalised_header = [normalise_name(cell) for cell in header]
    _check_no_field_given_twice(header, body, field_columns)
    if "type" in normalised_header:
        field_columns["type"] = normalised_header.index("type")
    lines = [_build_line(location, row, len(header), field_columns) for location, row in body]

    has_coinr_types = _has_coinr_types(lines)
    unused_columns = _find_unused_columns(header, body, field_columns, has_coinr_types)
    lines = [
        dataclasses.replace(line, unused_cells=_collect_unused_cells(row, unused_columns))
        for line, (_, row) in zip(lines, body, strict=True)
    ]

    lines, notes = _filter_lines(lines, has_coinr_types)
    if header_index > 0:
        _check_no_entry_above_header(rows[:header_index], field_columns)
        last_ignored, _ = rows[header_index - 1]
        notes.append(f"The text above the framework's header is ignored, up to {last_ignored}.")
    return FrameworkSheet(
        lines=lines,
        sep=sep,
        name=sheet_name,
        is_coinr_format={"icode", "level", "type"} <= set(normalised_header),
        has_coinr_names={"icode", "parent"} <= set(normalised_header),
        fields=set(field_columns),
        unused_headers=list(unused_columns),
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


def _check_no_field_given_twice(
    header: Sequence[str], body: _LocatedRows, field_columns: dict[str, int]
) -> None:
    """Raise an error if a field that affects the scores has two columns that differ."""
    for column, title in enumerate(header):
        for field in _find_field_columns([title]).keys() - _DESCRIPTIVE_FIELDS:
            used = field_columns[field]
            # A name beside a code, or a parent beside a group, may mean something else.
            if normalise_name(title) != normalise_name(header[used]):
                continue
            if any(_get_cell(row, column) not in ("", _get_cell(row, used)) for _, row in body):
                raise InputError(
                    f"The framework has two different columns called {quote_text(title.strip())}. "
                    "Delete or rename one of them."
                )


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
) -> dict[str, int]:
    """Return the index of each unrecognised column that is not empty, by header."""
    used_columns = {column for field, column in field_columns.items() if field != "type"}
    expected_headers = _EXTRA_COINR_HEADERS if has_coinr_types else _EXTRA_COINR_HEADERS - {"type"}
    unused_columns = {}
    for column, title in enumerate(header):
        if column in used_columns or normalise_name(title) in expected_headers:
            continue
        if any(_has_text(row[column : column + 1]) for _, row in body):
            unused_columns[title.strip() or f"column {column + 1}"] = column
    return unused_columns


def _collect_unused_cells(row: Sequence[str], unused_columns: dict[str, int]) -> dict[str, str]:
    """Return a row's text in each unused column, with "" for a blank or for R's NA."""
    texts = {header: _get_cell(row, column) for header, column in unused_columns.items()}
    return {header: "" if text == "NA" else text for header, text in texts.items()}


def _get_cell(row: Sequence[str], column: int | None) -> str:
    return _clean_cell(row[column]) if column is not None and column < len(row) else ""


def _check_no_entry_above_header(rows: _LocatedRows, field_columns: dict[str, int]) -> None:
    """Raise an error if a row has a name and a direction, as when a header was sorted with them."""
    for location, row in rows:
        name = _get_cell(row, field_columns["name"])
        direction = normalise_name(_get_cell(row, field_columns.get("direction")))
        if name and direction in ("higher", "lower", "1", "-1"):
            raise FrameworkLine(location, {}).make_error(
                f"{quote_text(name)} stands above the header. Move it below, or delete the line."
            )


def _filter_lines(
    lines: list[FrameworkLine], has_coinr_types: bool
) -> tuple[list[FrameworkLine], list[str]]:
    """Return the lines that describe an indicator or a group, and a note on any unnamed ones."""
    kept = []
    unnamed_locations = []
    for line in lines:
        line_type = normalise_name(line.get("type")) if has_coinr_types else ""
        if not any(text for field, text in line.cells.items() if field not in _DESCRIPTIVE_FIELDS):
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
