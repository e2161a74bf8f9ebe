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

from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.heuristics.sheets import score_sheet_as_table
from rankmi.io import limits
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.io.options import Source
from rankmi.messages import format_option, is_command_line
from rankmi.names import normalise_name, quote_list, quote_text

# Takes the non-empty cells of a sheet's first rows, and returns a score from 0 to 2. The sheet with
# the highest score is read.
SheetScorer = Callable[[list[list[str]]], int]

# Patterns in the XML of an .xlsx sheet. They capture a cell's column letters and row number.
_LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)><[vi]')
_FORMULA_WITHOUT_VALUE = re.compile(
    rb'<c r="([A-Z]+)\d+"(?![^>]*t="str")[^>]*><f(?:[^>]*/>|[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
# Patterns in the XML of its styles. Excel's formats 45 and 47 are mm:ss and mmss.0.
_STYLES_MEMBER = "xl/styles.xml"
_CUSTOM_MINUTES_FORMAT = re.compile(rb'(formatCode=")mm?(?=\\?:ss?)', re.IGNORECASE)
_BUILT_IN_MINUTES_FORMAT = re.compile(rb'(<(?:\w+:)?xf [^>]*numFmtId=)"4[57]"')

_SHEET_HEAD_BYTES = 4096  # enough to hold the <dimension> element
_SCAN_BLOCK_BYTES = 1 << 24
_SCORED_ROWS = 200
_SCORED_COLUMNS = 200
_MAX_EMPTY_ROWS = 1_000  # a longer run is shortened, since a stray cell may be a million rows down
_MAX_SHEETS_LISTED = 20
_STDERR = 2  # its file descriptor


class _Sheet(NamedTuple):
    """A sheet's cells, with the measures by which one sheet is chosen."""

    name: str
    rows: list[list[Any]]
    score: int
    n_filled_cells: int


def write_sheet_as_csv(
    path: Path, source: Source, output_path: Path, score_sheet: SheetScorer
) -> tuple[str, list[str]]:
    """Write one sheet to `output_path`, with a line for each row. Return its name, and notes.

    The sheet is `source.sheet`, or else the first visible sheet with the highest score.
    """
    import python_calamine

    try:
        _check_sheet_sizes(path)
        with _rewrite_duration_formats(path, output_path.with_name("book")).open("rb") as file:
            book = python_calamine.CalamineWorkbook.from_filelike(file)
        candidates = _list_candidate_sheets(book, source)
        sheet = _choose_sheet(book, candidates, score_sheet)
        uncalculated = _find_uncalculated_columns(path, book.sheet_names.index(sheet.name))
    except (python_calamine.CalamineError, zlib.error, zipfile.BadZipFile, EOFError) as error:
        raise InputError(f"The workbook is damaged, cut off or locked: {error}.") from None

    with output_path.open("w", encoding="utf-8", newline="") as output:
        csv.writer(output).writerows([_cell_to_text(cell) for cell in row] for row in sheet.rows)

    notes = _report_uncalculated_columns(uncalculated, sheet.rows, source)
    if len(candidates) > 1:
        notes.append(
            f"Read the sheet {quote_text(sheet.name)}. The workbook has the sheets "
            f"{quote_list(candidates)}; use {format_option('sheet')} to read another."
        )
    return sheet.name, notes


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
    for name in names:
        if normalise_name(name) == normalise_name(sheet):
            return name
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise InputError(
        f"There is no sheet {quote_text(sheet)}. "
        f"The workbook has {quote_list(names, _MAX_SHEETS_LISTED)}."
    )


def _choose_sheet(book: Any, names: list[str], score_sheet: SheetScorer) -> _Sheet:
    """Return the first of the sheets with the highest score."""
    first_best = largest_best = _Sheet("", [], score=-1, n_filled_cells=0)
    for name in names:
        sheet = _read_sheet(book, name, score_sheet)
        if sheet.score > first_best.score:
            first_best = sheet
        if (sheet.score, sheet.n_filled_cells) > (largest_best.score, largest_best.n_filled_cells):
            largest_best = sheet
    # If a later table of data is larger, the user may mean either. Size says nothing about other
    # content, such as a framework.
    if largest_best is not first_best and score_sheet is score_sheet_as_table:
        raise InputError(
            f"The first table is on the sheet {quote_text(first_best.name)}, but it is not the "
            f"workbook's largest. Use {format_option('sheet', largest_best.name)} or "
            f"{format_option('sheet', first_best.name)}."
        )
    return first_best


def _read_sheet(book: Any, name: str, score_sheet: SheetScorer) -> _Sheet:
    with _convert_panics_to_errors(name):
        rows = list(_iter_rows(book.get_sheet_by_name(name)))
    first_rows = [
        [_cell_to_text(cell) for cell in row[:_SCORED_COLUMNS] if cell != ""]
        for row in rows[:_SCORED_ROWS]
    ]
    n_filled_cells = sum(len(row) - row.count("") for row in rows)
    return _Sheet(name, rows, score_sheet(first_rows), n_filled_cells)


def _iter_rows(sheet: Any) -> Iterator[list[Any]]:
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


def _find_uncalculated_columns(path: Path, sheet_index: int) -> set[str]:
    """Return the letters of the columns that hold a formula with no saved value.

    Such formulas are usual in a workbook that a program wrote and no spreadsheet has opened.
    """
    if not zipfile.is_zipfile(path):
        return set()
    member = f"xl/worksheets/sheet{sheet_index + 1}.xml"
    with zipfile.ZipFile(path) as archive:
        xml = archive.read(member) if member in archive.namelist() else b""
    if b"<f" not in xml:  # The sheet has no formulas, so the slower search is not needed.
        return set()
    return {letters.decode() for letters in _FORMULA_WITHOUT_VALUE.findall(xml)}


def _report_uncalculated_columns(
    column_letters: set[str], rows: list[list[Any]], source: Source
) -> list[str]:
    """Return a note about formulas with no values, or raise `InputError` if they are among numbers.

    Among numbers, they would otherwise pass for missing values.
    """
    if not column_letters:
        return []
    message = (
        "The workbook was never calculated, so the formulas in column "
        f"{quote_list(sorted(column_letters))} have no values. To calculate them, open the "
        "workbook in a spreadsheet program and save it."
    )
    for letters in column_letters:
        index = letters_to_column_number(letters) - 1
        has_numbers = any(isinstance(row[index], int | float) for row in rows if index < len(row))
        if has_numbers and not source.no_tidy:
            raise ambiguous_input_error(message)
    return [message]


def _rewrite_duration_formats(path: Path, output_path: Path) -> Path:
    """Return the path of a workbook in which calamine reads minutes and seconds as durations.

    calamine takes the format `mm:ss` for a time of day, and only `[mm]:ss` for a duration. A
    workbook that uses the former is rewritten to `output_path`. Any other is returned as it is.
    """
    if not zipfile.is_zipfile(path):
        return path
    with zipfile.ZipFile(path) as archive:
        styles = archive.read(_STYLES_MEMBER) if _STYLES_MEMBER in archive.namelist() else b""
        new_styles = _CUSTOM_MINUTES_FORMAT.sub(rb"\1[mm]", styles)
        new_styles = _BUILT_IN_MINUTES_FORMAT.sub(rb'\1"46"', new_styles)  # 46 is [h]:mm:ss
        if new_styles == styles:
            return path
        with zipfile.ZipFile(output_path, "w") as rewritten:
            for member in archive.namelist():
                content = new_styles if member == _STYLES_MEMBER else archive.read(member)
                rewritten.writestr(member, content)
    return output_path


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


def letters_to_column_number(letters: str) -> int:
    """Return the number of a spreadsheet column: 1 for A, and 27 for AA."""
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


def column_number_to_letters(number: int) -> str:
    """Return the letters of a spreadsheet column: A for 1, and AA for 27."""
    prefix, last = divmod(number - 1, 26)
    return (column_number_to_letters(prefix) if prefix else "") + chr(ord("A") + last)
