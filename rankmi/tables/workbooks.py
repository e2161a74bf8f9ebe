"""A sheet of a workbook, written out as CSV so that one reader serves both."""

import csv
import re
import zipfile
from pathlib import Path
from typing import Any

from rankmi.errors import InputError
from rankmi.names import folded, listed, quoted
from rankmi.spelling import file_option
from rankmi.tables import cells, limits

_EXTENT = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def sheet_as_csv(path: Path, sheet: str | int | None, out: Path) -> list[str]:
    """Write the sheet to `out`, a line for each row, and return notes."""
    import python_calamine

    _check_extent(path)
    try:
        with path.open("rb") as file:
            book = python_calamine.CalamineWorkbook.from_filelike(file)
        visible = python_calamine.SheetVisibleEnum.Visible
        names = [entry.name for entry in book.sheets_metadata if entry.visible == visible]
        best: tuple[int, str, list[list[Any]]] = (-1, "", [])
        for name in names if sheet is None else [_named(sheet, book.sheet_names)]:
            rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            best = max(best, (_likeness_to_table(rows), name, rows), key=lambda entry: entry[0])
            if best[0] == 2:
                break
    except python_calamine.CalamineError as error:
        raise InputError(f"The workbook is damaged, cut off or locked: {error}.") from None
    _, name, rows = best
    with out.open("w", encoding="utf-8", newline="") as text:
        csv.writer(text).writerows([_as_typed(cell) for cell in row] for row in rows)
    if sheet is not None or len(names) < 2:
        return []
    other = file_option("sheet")
    return [f"Read the sheet {quoted(name)}, of {listed(names)}; {other} picks another."]


def _named(sheet: str | int, names: list[str]) -> str:
    alike = [name for name in names if folded(name) == folded(sheet)]
    if not alike and str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    if not alike:
        raise InputError(f"There is no sheet {quoted(sheet)}. Sheets: {listed(names, 20)}.")
    return alike[0]


def _likeness_to_table(rows: list[list[Any]]) -> int:
    """2 for rows of numbers, 1 for rows of text, 0 for a cover page."""
    top = [[_as_typed(cell) for cell in row[:200] if cell != ""] for row in rows[:200]]
    numbers = [sum(bool(cells.number(cells.shape_of(cell))) for cell in row) for row in top]
    if sum(count >= 2 for count in numbers) >= 2:
        return 2
    return int(sum(len(row) >= 2 for row in top) >= 2)


def _as_typed(cell: Any) -> str:
    if not isinstance(cell, float):
        return " ".join(str(cell).splitlines())
    text = repr(cell).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." and "e" not in text else text  # 1.234 is not 1234


def _check_extent(path: Path) -> None:
    """The workbook library holds a sheet's whole rectangle, so its size is checked first."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            if member.startswith("xl/worksheets/sheet"):
                with archive.open(member) as sheet:
                    match = _EXTENT.search(sheet.read(4096))
                if match:
                    width = sum((c - 64) * 26**i for i, c in enumerate(reversed(match[1])))
                    limits.check_size(width, width * int(match[2]))
