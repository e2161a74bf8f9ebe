"""Write one sheet of an Excel or OpenDocument workbook as CSV, so that one parser serves both."""

import contextlib
import csv
import datetime
import itertools
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.heuristics.sheets import SheetOutline, could_be_meant_instead, score_sheet_as_table
from rankmi.io import limits
from rankmi.io.cell_addresses import letters_to_column_number
from rankmi.io.formulas import Formula, find_uncalculated_formulas
from rankmi.io.options import Source
from rankmi.io.percent_cells import find_percent_values
from rankmi.messages import format_option, is_command_line
from rankmi.names import normalise_name, quote_list, quote_text

# Takes the non-empty cells of a sheet's first rows, and returns a score from 0 to 2. The sheet with
# the highest score is read.
SheetScorer = Callable[[list[list[str]]], int]

# Patterns in the XML of an .xlsx sheet. They capture a cell's column letters and row number.
_LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)><[vi]')

# calamine takes the formats mm:ss and h:mm:ss for times of day, and only [mm]:ss and [h]:mm:ss for
# durations. These replacements in the XML of the styles add the brackets. Among Excel's numbered
# formats, 45 and 47 show minutes, 20 and 21 show hours, and 46 is [h]:mm:ss.
_STYLES_MEMBER = "xl/styles.xml"
_Replacement = tuple[re.Pattern[bytes], bytes]
_MINUTES_FORMATS = [
    (re.compile(rb'(formatCode=")mm?(?=\\?:ss?)', re.IGNORECASE), rb"\1[mm]"),
    (re.compile(rb'(<(?:\w+:)?xf [^>]*numFmtId=)"4[57]"'), rb'\1"46"'),
]
_HOURS_FORMATS = [
    (re.compile(rb'(formatCode="(?:\[\$[^]]*\])?)hh?(?=\\?:mm?)', re.IGNORECASE), rb"\1[h]"),
    (re.compile(rb'(<(?:\w+:)?xf [^>]*numFmtId=)"2[01]"'), rb'\1"46"'),
]
_EARLY_YEAR = 1950  # a time that calamine dates before this year is a duration

_DAMAGED_FILE_ERRORS = (zlib.error, zipfile.BadZipFile, EOFError, ParseError)
_SHEET_HEAD_BYTES = 4096  # enough to hold the <dimension> element
_SCAN_BLOCK_BYTES = 1 << 24
_SCORED_ROWS = 200
_SCORED_COLUMNS = 200
_MAX_EMPTY_ROWS = 1_000  # a longer run is shortened, since a stray cell may be a million rows down
_MAX_SHEETS_LISTED = 20
_STDERR = 2  # its file descriptor


class WrittenSheet(NamedTuple):
    """What is known about the sheet that was written as CSV."""

    name: str
    notes: list[str]
    uncalculated: list[Formula]
    percent_values: frozenset[float]  # sought only if the file may be stacked with others


def write_sheet_as_csv(
    path: Path, source: Source, output_path: Path, score_sheet: SheetScorer
) -> WrittenSheet:
    """Write one sheet to `output_path`, with a line for each row.

    The sheet is `source.sheet`, or else the first visible sheet with the highest score.
    """
    import python_calamine

    copy_path = output_path.with_name("book")
    try:
        _check_sheet_sizes(path)
        book = _open_workbook(path, copy_path, _MINUTES_FORMATS)
        candidates = _list_candidate_sheets(book, source)
        name, rows = _choose_sheet(book, candidates, source, score_sheet)
        if _has_times_beyond_one_day(path, rows):
            book = _open_workbook(path, copy_path, _MINUTES_FORMATS + _HOURS_FORMATS)
            rows = _read_rows(book, name, source)
        uncalculated = find_uncalculated_formulas(path, name, rows, source.cells)
        percentages = find_percent_values(path, name) if source.is_one_of_several else frozenset()
    except (python_calamine.CalamineError, *_DAMAGED_FILE_ERRORS) as error:
        raise InputError(f"The workbook is damaged, cut off or locked: {error}.") from None

    with output_path.open("w", encoding="utf-8", newline="") as output:
        csv.writer(output).writerows([_cell_to_text(cell) for cell in row] for row in rows)

    notes = []
    if len(candidates) > 1:
        notes.append(
            f"Read the sheet {quote_text(name)}. The workbook has the sheets "
            f"{quote_list(candidates)}; use {format_option('sheet')} to read another."
        )
    return WrittenSheet(name, notes, uncalculated, percentages)


def _list_candidate_sheets(book: Any, source: Source) -> list[str]:
    """Return the name of the sheet that the user gave, or of each sheet that may hold the data."""
    from python_calamine import SheetVisibleEnum

    if source.sheet is not None:
        return [_find_sheet(source.sheet, book.sheet_names)]
    visible = [
        sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
    ]
    return [name for name in visible if name != source.other_sheet] or visible


def _find_sheet(sheet: str | int, names: list[str]) -> str:
    """Return the name of the sheet that the user gave by name, or by number counted from 1."""
    if sheet in names:
        return str(sheet)
    for name in names:
        if normalise_name(name) == normalise_name(sheet):
            return name
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise InputError(
        f"There is no sheet {quote_text(sheet)}. "
        f"The workbook has {quote_list(names, _MAX_SHEETS_LISTED)}."
    )


def _choose_sheet(
    book: Any, names: list[str], source: Source, score_sheet: SheetScorer
) -> tuple[str, list[list[Any]]]:
    """Return the name and the rows of the first of the sheets with the highest score.

    Raise `InputError` if the user may as well mean another sheet.
    """
    chosen = SheetOutline("", [], score=-1, n_filled_rows=0, n_filled_cells=0)
    chosen_rows: list[list[Any]] = []
    outlines = []
    for name in names:
        rows = _read_rows(book, name, source)
        outline = _outline_sheet(name, rows, score_sheet)
        outlines.append(outline)
        if outline.score > chosen.score:
            chosen, chosen_rows = outline, rows

    tables = [each for each in outlines if each is chosen or could_be_meant_instead(each, chosen)]
    # Size says nothing about other content than data, such as a framework.
    if len(tables) > 1 and score_sheet is score_sheet_as_table:
        table_names = [table.name for table in tables]
        raise InputError(
            f"The workbook has tables on the sheets {quote_list(table_names, _MAX_SHEETS_LISTED)}. "
            f"Choose one, as with {format_option('sheet', table_names[0])} or "
            f"{format_option('sheet', table_names[1])}."
        )
    return chosen.name, chosen_rows


def _outline_sheet(name: str, rows: list[list[Any]], score_sheet: SheetScorer) -> SheetOutline:
    first_rows = [
        [_cell_to_text(cell) for cell in row[:_SCORED_COLUMNS] if cell != ""]
        for row in rows[:_SCORED_ROWS]
    ]
    n_filled_by_row = [len(row) - row.count("") for row in rows]
    return SheetOutline(
        name,
        first_rows,
        score=score_sheet(first_rows),
        n_filled_rows=len(rows) - n_filled_by_row.count(0),
        n_filled_cells=sum(n_filled_by_row),
    )


def _read_rows(book: Any, name: str, source: Source) -> list[list[Any]]:
    # Options that give a row's number need every row in its place.
    has_row_numbers = source.cells is not None or source.header_row is not None
    with _convert_panics_to_errors(name):
        return list(_iter_rows(book.get_sheet_by_name(name), shorten_gaps=not has_row_numbers))


def _iter_rows(sheet: Any, shorten_gaps: bool) -> Iterator[list[Any]]:
    """Yield a sheet's rows from cell A1. A cell that is merged downwards fills each of its rows."""
    if sheet.start is None:  # The sheet is empty.
        return
    last_row, last_column = sheet.end
    merged_with_above: dict[int, list[int]] = {}  # the columns, by row
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
        if left == right:
            for row_index in range(top + 1, min(bottom, last_row) + 1):
                merged_with_above.setdefault(row_index, []).append(left)

    row_above: list[Any] = []
    n_empty_rows = 0
    for row_index, values in enumerate(sheet.iter_rows()):
        # calamine leaves out the empty columns to the left of the data.
        row = [""] * (last_column + 1 - len(values)) + values
        for column in merged_with_above.get(row_index, ()):
            # The merged range may lie beyond the end of the row, which slicing tolerates.
            row[column : column + 1] = row_above[column : column + 1]
        is_empty = row.count("") == len(row)
        n_empty_rows = n_empty_rows + 1 if is_empty else 0
        if n_empty_rows <= _MAX_EMPTY_ROWS:
            yield row
        elif not shorten_gaps:
            yield []
        row_above = row


def _cell_to_text(cell: Any) -> str:
    """Return a cell's value as one line of text. A duration becomes a number of seconds."""
    if isinstance(cell, datetime.timedelta):
        cell = cell.total_seconds()
    return " ".join(cells.to_text(cell).splitlines())


@contextlib.contextmanager
def _convert_panics_to_errors(sheet_name: str) -> Iterator[None]:
    """Raise `InputError` if calamine panics, as it does for a date far outside the calendar."""
    with contextlib.ExitStack() as stack:
        # Rust prints the panic to standard error. The command hides that, but a library must not
        # redirect its caller's standard error.
        if is_command_line():
            original_stderr = stack.enter_context(open(os.dup(_STDERR), "wb"))
            null_device = stack.enter_context(open(os.devnull, "wb"))
            os.dup2(null_device.fileno(), _STDERR)
            stack.callback(os.dup2, original_stderr.fileno(), _STDERR)
        try:
            yield
        except BaseException as error:
            if type(error).__name__ != "PanicException":
                raise
            raise InputError(
                f"The sheet {quote_text(sheet_name)} has a cell that cannot be read, most likely a "
                "huge number formatted as a date. Format it as a number, or save the sheet as CSV."
            ) from None


def _open_workbook(path: Path, copy_path: Path, replacements: list[_Replacement]) -> Any:
    """Open the workbook. If the replacements change its styles, open a changed copy."""
    import python_calamine

    styles = _read_styles(path)
    new_styles = styles
    for pattern, replacement in replacements:
        new_styles = pattern.sub(replacement, new_styles)
    if new_styles != styles:
        with zipfile.ZipFile(path) as archive, zipfile.ZipFile(copy_path, "w") as copy:
            for member in archive.namelist():
                copy.writestr(
                    member, new_styles if member == _STYLES_MEMBER else archive.read(member)
                )
        path = copy_path
    with path.open("rb") as file:
        return python_calamine.CalamineWorkbook.from_filelike(file)


def _read_styles(path: Path) -> bytes:
    if not zipfile.is_zipfile(path):
        return b""
    with zipfile.ZipFile(path) as archive:
        return archive.read(_STYLES_MEMBER) if _STYLES_MEMBER in archive.namelist() else b""


def _has_times_beyond_one_day(path: Path, rows: list[list[Any]]) -> bool:
    """Return whether a cell in the format h:mm:ss may hold 24 hours or more.

    calamine reads such a cell as a date soon after the workbook's first day, in 1900 or 1904.
    """
    styles = _read_styles(path)
    if not any(pattern.search(styles) for pattern, _ in _HOURS_FORMATS):
        return False
    all_cells = itertools.chain.from_iterable(rows)
    return any(isinstance(cell, datetime.date) and cell.year < _EARLY_YEAR for cell in all_cells)


def _check_sheet_sizes(path: Path) -> None:
    """Check the limit on cells first, because calamine allocates a sheet's whole rectangle."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            if member.startswith("xl/worksheets/sheet"):
                with archive.open(member) as xml:
                    _check_sheet_size(xml)


def _check_sheet_size(xml: Any) -> None:
    head = xml.read(_SHEET_HEAD_BYTES)
    if _count_enclosed_cells(_LAST_CELL.findall(head)) <= limits.MAX_CELLS:
        return
    # The declared size includes cells that are formatted but empty, so find the filled ones.
    blocks = itertools.chain([head], iter(lambda: xml.read(_SCAN_BLOCK_BYTES), b""))
    filled_cells = (cell for block in blocks for cell in _FILLED_CELL.findall(block))
    limits.check_size(n_cells=_count_enclosed_cells(filled_cells))


def _count_enclosed_cells(addresses: Iterable[tuple[bytes, bytes]]) -> int:
    """Return the size of the rectangle from A1 that holds these (column letters, row) addresses."""
    n_columns = 0
    n_rows = 0
    for letters, row_number in addresses:
        n_columns = max(n_columns, letters_to_column_number(letters.decode()))
        n_rows = max(n_rows, int(row_number))
    return n_columns * n_rows


def column_number_to_letters(number: int) -> str:
    """Return the letters of a spreadsheet column: A for 1, and AA for 27."""
    prefix, last = divmod(number - 1, 26)
    return (column_number_to_letters(prefix) if prefix else "") + chr(ord("A") + last)
