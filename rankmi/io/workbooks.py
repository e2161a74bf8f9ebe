"""A sheet of a workbook, written out as CSV so that one reader serves both."""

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

SheetScorer = Callable[[list[list[str]]], int]  # of a sheet's first filled cells, from 0 to 2
_EXTENT = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)><[vi]')
_NO_VALUE = re.compile(
    rb'<c r="([A-Z]+)\d+"(?![^>]*t="str")[^>]*><f(?:[^>]*/>|[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_STYLES = "xl/styles.xml"
_MINUTES = re.compile(rb'(formatCode=")mm?(?=\\?:ss?)', re.IGNORECASE)
_BUILT_IN_MINUTES = re.compile(rb'(<(?:\w+:)?xf [^>]*numFmtId=)"4[57]"')
_MOST_EMPTY_ROWS = 1_000  # a longer run is cut short: a stray cell may lie a million rows down


def write_sheet_as_csv(
    path: Path, source: Source, out: Path, likeness: SheetScorer
) -> tuple[str, list[str]]:
    """Write the likeliest sheet to `out`, a line for each row. Returns its name, and notes."""
    import python_calamine

    try:
        _check_extent(path)
        with _with_elapsed_formats(path, out.with_name("book")).open("rb") as file:
            book = python_calamine.CalamineWorkbook.from_filelike(file)
        visible = python_calamine.SheetVisibleEnum.Visible
        names = [entry.name for entry in book.sheets_metadata if entry.visible == visible]
        names = [name for name in names if name != source.other_sheet] or names
        if source.sheet is not None:
            names = [_named(source.sheet, book.sheet_names)]
        sheet = _likeliest(book, names, likeness)
        uncalculated = _uncalculated(path, book.sheet_names.index(sheet.name))
    except (python_calamine.CalamineError, zlib.error, zipfile.BadZipFile, EOFError) as error:
        raise InputError(f"The workbook is damaged, cut off or locked: {error}.") from None
    with out.open("w", encoding="utf-8", newline="") as text:
        csv.writer(text).writerows([_as_typed(cell) for cell in row] for row in sheet.rows)
    notes = _on_uncalculated(uncalculated, sheet.rows, source)
    if len(names) > 1:
        other = format_option("sheet")
        notes.append(
            f"Read the sheet {quote_text(sheet.name)}, of {quote_list(names)}; {other} picks another."
        )
    return sheet.name, notes


class _Sheet(NamedTuple):
    name: str
    rows: list[list[Any]]
    likeness: int
    size: int  # its filled cells


def _likeliest(book: Any, names: list[str], likeness: SheetScorer) -> _Sheet:
    """The first that holds a table. If a later table is larger, either may be meant."""
    best = largest = _Sheet("", [], -1, 0)
    for name in names:
        with _panics_as_errors(name):
            rows = list(_rows(book.get_sheet_by_name(name)))
        top = [[_as_typed(cell) for cell in row[:200] if cell != ""] for row in rows[:200]]
        sheet = _Sheet(name, rows, likeness(top), sum(len(row) - row.count("") for row in rows))
        best = max(best, sheet, key=lambda one: one.likeness)
        largest = max(largest, sheet, key=lambda one: (one.likeness, one.size))
    if largest is not best and likeness is score_sheet_as_table:
        raise InputError(
            f"The first table, on the sheet {quote_text(best.name)}, is not the workbook's largest. "
            f"Use {format_option('sheet', largest.name)} or {format_option('sheet', best.name)}."
        )
    return best


def _uncalculated(path: Path, sheet: int) -> set[str]:
    """The columns with a formula that has no saved value, as in a workbook that a program wrote."""
    member = f"xl/worksheets/sheet{sheet + 1}.xml"
    if not zipfile.is_zipfile(path):
        return set()
    with zipfile.ZipFile(path) as archive:
        text = archive.read(member) if member in archive.namelist() else b""
    return {letters.decode() for letters in _NO_VALUE.findall(text)} if b"<f" in text else set()


def _on_uncalculated(columns: set[str], rows: list[list[Any]], source: Source) -> list[str]:
    if not columns:
        return []
    cause = (
        f"The workbook was never calculated, so the formulas in column {quote_list(sorted(columns))} "
        "have no values. Open it in a spreadsheet and save it, to have them."
    )
    for place in (letters_to_column_number(letters) - 1 for letters in columns):
        has_numbers = any(
            isinstance(cell, int | float) for row in rows for cell in row[place : place + 1]
        )
        if has_numbers and not source.no_tidy:
            raise ambiguous_input_error(cause)
    return [cause]


def _with_elapsed_formats(path: Path, copy: Path) -> Path:
    """calamine takes `mm:ss` for a time of day, and `[mm]:ss` for the duration that both are."""
    if not zipfile.is_zipfile(path):
        return path
    with zipfile.ZipFile(path) as archive:
        styles = archive.read(_STYLES) if _STYLES in archive.namelist() else b""
        elapsed = _BUILT_IN_MINUTES.sub(rb'\1"46"', _MINUTES.sub(rb"\1[mm]", styles))
        if elapsed == styles:
            return path
        with zipfile.ZipFile(copy, "w") as changed:
            for member in archive.namelist():
                changed.writestr(member, elapsed if member == _STYLES else archive.read(member))
    return copy


@contextlib.contextmanager
def _panics_as_errors(sheet: str) -> Iterator[None]:
    """calamine panics on a date far before any calendar, and Rust then writes to standard error."""
    with contextlib.ExitStack() as restore:
        if is_command_line():  # a library must not take its caller's standard error
            original = restore.enter_context(open(os.dup(2), "wb"))
            os.dup2(restore.enter_context(open(os.devnull, "wb")).fileno(), 2)
            restore.callback(os.dup2, original.fileno(), 2)
        try:
            yield
        except BaseException as error:
            if type(error).__name__ != "PanicException":
                raise
            raise InputError(
                f"The sheet {quote_text(sheet)} has a cell that cannot be read, most likely a huge "
                "number formatted as a date. Format it as a number, or save the sheet as CSV."
            ) from None


def _rows(sheet: Any) -> Iterator[list[Any]]:
    """From cell A1. A cell that is merged downwards counts in each of its rows."""
    if sheet.start is None:
        return
    merged = [
        (top, column, bottom)
        for (top, column), (bottom, last) in sheet.merged_cell_ranges or []
        if column == last
    ]
    repeats: dict[int, list[int]] = {}
    for top, column, bottom in merged:
        for place in range(top + 1, min(bottom, sheet.end[0]) + 1):
            repeats.setdefault(place, []).append(column)
    above: list[Any] = []
    empty_rows = 0
    for place, filled in enumerate(sheet.iter_rows()):
        row = [""] * (sheet.end[1] + 1 - len(filled)) + filled
        for column in repeats.get(place, ()):
            row[column : column + 1] = above[column : column + 1]
        empty_rows = empty_rows + 1 if row.count("") == len(row) else 0
        if empty_rows <= _MOST_EMPTY_ROWS:
            yield row
        above = row


def _named(sheet: str | int, names: list[str]) -> str:
    alike = [name for name in names if normalise_name(name) == normalise_name(sheet)]
    if not alike and str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    if not alike:
        raise InputError(f"There is no sheet {quote_text(sheet)}. Sheets: {quote_list(names, 20)}.")
    return alike[0]


def _as_typed(cell: Any) -> str:
    if isinstance(cell, datetime.timedelta):
        cell = cell.total_seconds()
    return " ".join(cells.to_text(cell).splitlines())


def _check_extent(path: Path) -> None:
    """The workbook library holds a sheet's whole rectangle, so its size is checked first."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            if member.startswith("xl/worksheets/sheet"):
                with archive.open(member) as sheet:
                    start = sheet.read(4096)
                    # The stated extent counts cells that are formatted but empty.
                    if _cells_within(_EXTENT.findall(start)) > limits.MAX_CELLS:
                        blocks = itertools.chain([start], iter(lambda: sheet.read(1 << 24), b""))
                        filled = (c for block in blocks for c in _FILLED_CELL.findall(block))
                        limits.check_size(0, _cells_within(filled))


def _cells_within(corners: Iterable[tuple[bytes, bytes]]) -> int:
    """The size of the rectangle from A1 that holds all these cells."""
    width = height = 0
    for letters, row in corners:
        width = max(width, letters_to_column_number(letters.decode()))
        height = max(height, int(row))
    return width * height


def letters_to_column_number(letters: str) -> int:
    """A is 1, and AA 27."""
    return sum((ord(c) - 64) * 26**place for place, c in enumerate(reversed(letters.upper())))


def column_number_to_letters(number: int) -> str:
    rest, last = divmod(number - 1, 26)
    return (column_number_to_letters(rest) if rest else "") + chr(65 + last)
