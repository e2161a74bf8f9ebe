"""Find the formulas of an .xlsx sheet that were never calculated.

A program that writes a workbook does not calculate its formulas. openpyxl saves them with no value.
XlsxWriter saves them with the value 0, and marks the workbook to be calculated when it is opened.
"""

import re
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from rankmi.io.cell_addresses import letters_to_column_number, parse_cell_range

_WORKBOOK_MEMBER = "xl/workbook.xml"
_RELATIONSHIPS_MEMBER = "xl/_rels/workbook.xml.rels"
_CALCULATE_ON_LOAD = re.compile(rb'fullCalcOnLoad="(?:1|true)"')
# The start of a cell with a formula. It captures the cell's column letters and row number.
_FORMULA = rb'<c r="([A-Z]+)(\d+)"%b[^>]*><f(?:[^>]*/>|[^<]*</f>)'
# A formula whose result is text may rightly have an empty value.
_FORMULA_WITHOUT_VALUE = re.compile(_FORMULA % rb'(?![^>]*t="str")' + rb"(?:<v ?/>|<v></v>)?</c>")
_FORMULA_WITH_VALUE = re.compile(_FORMULA % b"" + rb"<v>([^<]+)</v>")


class Formula(NamedTuple):
    """The address of a formula that was never calculated."""

    row: int  # counted from 1
    letters: str

    @property
    def column(self) -> int:
        """The index of its column, counted from 0."""
        return letters_to_column_number(self.letters) - 1


def find_uncalculated_formulas(
    path: Path, sheet_name: str, rows: list[list[Any]], cell_range: str | None
) -> list[Formula]:
    """Return the sheet's uncalculated formulas within `cell_range`, from the top down.

    `rows` holds the sheet's values. A formula that is alone in its row is left out, since it is a
    title or a date, and not part of a table.
    """
    formulas = _search_sheet(path, sheet_name)
    n_formulas_by_row = Counter(formula.row for formula in formulas)
    columns, first_row, last_row = parse_cell_range("A1" if cell_range is None else cell_range)

    def is_in_range(formula: Formula) -> bool:
        is_left_of_end = columns.stop is None or formula.column < columns.stop
        is_in_columns = formula.column >= columns.start and is_left_of_end
        return is_in_columns and first_row <= formula.row <= last_row

    def has_neighbour(formula: Formula) -> bool:
        row = rows[formula.row - 1] if formula.row <= len(rows) else []
        others = (cell for column, cell in enumerate(row) if column != formula.column)
        return n_formulas_by_row[formula.row] > 1 or any(cell != "" for cell in others)

    return sorted(filter(has_neighbour, filter(is_in_range, formulas)))


def _search_sheet(path: Path, sheet_name: str) -> list[Formula]:
    if not zipfile.is_zipfile(path):
        return []
    with zipfile.ZipFile(path) as archive:
        member = find_sheet_member(archive, sheet_name)
        xml = archive.read(member) if member else b""
        if b"<f" not in xml:  # The sheet has no formulas, so the slower search is not needed.
            return []
        awaits_calculation = _CALCULATE_ON_LOAD.search(archive.read(_WORKBOOK_MEMBER))

    addresses = _FORMULA_WITHOUT_VALUE.findall(xml)
    if awaits_calculation and b"<v>0</v>" in xml:
        # The program may have supplied its own results. A column with any result but 0 has them.
        saved = _FORMULA_WITH_VALUE.findall(xml)
        calculated = {letters for letters, _, value in saved if value != b"0"}
        addresses += [(letters, row) for letters, row, _ in saved if letters not in calculated]
    return [Formula(int(row), letters.decode()) for letters, row in addresses]


def find_sheet_member(archive: zipfile.ZipFile, sheet_name: str) -> str | None:
    """Return the member that holds a sheet. Its number need not be the sheet's position."""
    members = archive.namelist()
    if _WORKBOOK_MEMBER not in members or _RELATIONSHIPS_MEMBER not in members:
        return None
    relationships = ElementTree.fromstring(archive.read(_RELATIONSHIPS_MEMBER))
    targets = {element.get("Id"): element.get("Target", "") for element in relationships}
    for sheet in ElementTree.fromstring(archive.read(_WORKBOOK_MEMBER)).iterfind(".//{*}sheet"):
        for attribute, value in sheet.items():
            if attribute.endswith("}id") and sheet.get("name") == sheet_name:
                target = targets.get(value, "")
                member = target[1:] if target.startswith("/") else f"xl/{target}"
                return member if member in members else None
    return None
