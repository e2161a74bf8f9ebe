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
from typing import Any

from rankmi.errors import InputError
from rankmi.names import folded, listed, quoted
from rankmi.spelling import file_option, in_shell
from rankmi.tables import cells, limits
from rankmi.tables.options import Source

Likeness = Callable[[list[list[str]]], int]  # of a sheet's first filled cells, from 0 to 2
_EXTENT = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)><[vi]')
_STYLES = "xl/styles.xml"
_MINUTES = re.compile(rb'(formatCode=")mm?(?=\\?:ss?)', re.IGNORECASE)
_BUILT_IN_MINUTES = re.compile(rb'(<(?:\w+:)?xf [^>]*numFmtId=)"4[57]"')
_MOST_EMPTY_ROWS = 1_000  # a longer run is cut short: a stray cell may lie a million rows down


def sheet_as_csv(
    path: Path, source: Source, out: Path, likeness: Likeness
) -> tuple[str, list[str]]:
    """Write the likeliest sheet to `out`, a line for each row. Returns its name, and notes."""
    import python_calamine

    sheet = source.sheet
    try:
        _check_extent(path)
        with _with_elapsed_formats(path, out.with_name("book")).open("rb") as file:
            book = python_calamine.CalamineWorkbook.from_filelike(file)
        visible = python_calamine.SheetVisibleEnum.Visible
        names = [entry.name for entry in book.sheets_metadata if entry.visible == visible]
        names = [name for name in names if name != source.other_sheet] or names
        best: tuple[int, str, list[list[Any]]] = (-1, "", [])
        for name in names if sheet is None else [_named(sheet, book.sheet_names)]:
            with _panics_as_errors(name):
                rows = list(_rows(book.get_sheet_by_name(name)))
            top = [[_as_typed(cell) for cell in row[:200] if cell != ""] for row in rows[:200]]
            best = max(best, (likeness(top), name, rows), key=lambda entry: entry[0])
            if best[0] == 2:
                break
    except (python_calamine.CalamineError, zlib.error, zipfile.BadZipFile, EOFError) as error:
        raise InputError(f"The workbook is damaged, cut off or locked: {error}.") from None
    _, name, rows = best
    with out.open("w", encoding="utf-8", newline="") as text:
        csv.writer(text).writerows([_as_typed(cell) for cell in row] for row in rows)
    if sheet is not None or len(names) < 2:
        return name, []
    other = file_option("sheet")
    return name, [f"Read the sheet {quoted(name)}, of {listed(names)}; {other} picks another."]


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
        if in_shell():  # a library must not take its caller's standard error
            original = restore.enter_context(open(os.dup(2), "wb"))
            os.dup2(restore.enter_context(open(os.devnull, "wb")).fileno(), 2)
            restore.callback(os.dup2, original.fileno(), 2)
        try:
            yield
        except BaseException as error:
            if type(error).__name__ != "PanicException":
                raise
            raise InputError(
                f"The sheet {quoted(sheet)} has a cell that cannot be read, most likely a huge "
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
    alike = [name for name in names if folded(name) == folded(sheet)]
    if not alike and str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    if not alike:
        raise InputError(f"There is no sheet {quoted(sheet)}. Sheets: {listed(names, 20)}.")
    return alike[0]


def likeness_to_table(top: list[list[str]]) -> int:
    """2 for rows of numbers, 1 for rows of text, 0 for a cover page."""
    numbers = [sum(bool(cells.number(cells.shape_of(cell))) for cell in row) for row in top]
    if sum(count >= 2 for count in numbers) >= 2:
        return 2
    return int(sum(len(row) >= 2 for row in top) >= 2)


def _as_typed(cell: Any) -> str:
    if isinstance(cell, datetime.timedelta):
        cell = cell.total_seconds()
    return " ".join(cells.spelt(cell).splitlines())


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
                    if _cells_within(_EXTENT.findall(start)) > limits.MOST_CELLS:
                        blocks = itertools.chain([start], iter(lambda: sheet.read(1 << 24), b""))
                        filled = (c for block in blocks for c in _FILLED_CELL.findall(block))
                        limits.check_size(0, _cells_within(filled))


def _cells_within(corners: Iterable[tuple[bytes, bytes]]) -> int:
    """The size of the rectangle from A1 that holds all these cells."""
    width = height = 0
    for letters, row in corners:
        width = max(width, column_number(letters.decode()))
        height = max(height, int(row))
    return width * height


def column_number(letters: str) -> int:
    """A is 1, and AA 27."""
    return sum((ord(c) - 64) * 26**place for place, c in enumerate(reversed(letters.upper())))
