"""A result as an Excel workbook, with the sheets Result, Attributes and Notes."""

import io
import math
from typing import Any

import pandas as pd
import xlsxwriter
from rich.cells import cell_len

from rankmi.errors import InputError
from rankmi.results import Result

# These are Excel's own limits. The number of rows leaves out the header.
_MAX_ROWS = 1_048_575
_MAX_COLUMNS = 16_384
_MAX_TEXT_LENGTH = 32_767

# Column widths are in characters.
_MIN_COLUMN_WIDTH = 7
_MAX_COLUMN_WIDTH = 60
_NOTES_WIDTH = 120
_FILTER_BUTTON_WIDTH = 4

_N_ROWS_INSPECTED = 5_000  # A column's format and width are chosen from this many rows.
_PERCENTAGE_COLUMNS = ("coverage", "weight", "stability", "noise")


def build_workbook(result: Result, command: str) -> bytes:
    """Return the contents of an .xlsx file. `command` becomes the last of its notes.

    Raise `InputError` if the result exceeds one of Excel's limits.
    """
    notes = [*result._footnotes(), *result.warnings, command]
    sheets = {
        "Result": result.to_frame(),
        "Attributes": result._all_columns_frame(),
        "Notes": pd.DataFrame({"note": notes}),
    }
    for frame in sheets.values():
        n_rows, n_columns = frame.shape
        if n_rows > _MAX_ROWS or n_columns > _MAX_COLUMNS:
            raise InputError(
                f"The result has {n_rows:,} rows and {n_columns:,} columns, which is more than an "
                "Excel sheet can hold. Write a .csv file instead."
            )
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        for name, frame in sheets.items():
            _add_sheet(book, name, frame)
    return buffer.getvalue()


def _add_sheet(book: Any, name: str, frame: pd.DataFrame) -> None:
    """Write the frame to a new sheet, under a frozen header with filter buttons."""
    sheet = book.add_worksheet(name)
    is_notes = name == "Notes"
    for column, (title, values) in enumerate(frame.items()):
        cells = [_to_cell(value) for value in values.tolist()]
        properties: dict[str, Any]
        if is_notes:
            properties = {"text_wrap": True, "valign": "top"}
            width = _NOTES_WIDTH
        else:
            properties = _choose_cell_format(str(title), cells[:_N_ROWS_INSPECTED])
            width = _choose_width(str(title), cells[:_N_ROWS_INSPECTED])
        cell_format = book.add_format(properties)
        alignment = "left" if is_notes or "align" in properties else "center"
        header_format = book.add_format({"bold": True, "bottom": 1, "align": alignment})

        sheet.set_column(column, column, width)
        sheet.write_string(0, column, _to_cell(str(title)), header_format)
        for row, cell in enumerate(cells, 1):
            if isinstance(cell, str):
                # `write` would make a formula of text that starts with "=".
                sheet.write_string(row, column, cell, cell_format)
            elif cell is not None:
                sheet.write(row, column, cell, cell_format)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(frame), frame.shape[1] - 1)


def _to_cell(value: Any) -> Any:
    """Return what a cell can hold: a finite number, a Boolean, text, or None if it is missing."""
    if isinstance(value, list):
        value = "; ".join(value)
    if pd.isna(value):
        return None
    if isinstance(value, int | float) and math.isfinite(value):
        return value
    text = str(value)
    if len(text) > _MAX_TEXT_LENGTH:
        raise InputError(
            f"The result has a cell of {len(text):,} characters, which is more than an Excel cell "
            "can hold. Write a .csv file instead."
        )
    return text


def _choose_cell_format(title: str, cells: list[Any]) -> dict[str, Any]:
    """Return the properties of the XlsxWriter format for a column's cells."""
    if any(isinstance(cell, str) for cell in cells):
        # The indent keeps the text clear of a number in the column to its left.
        return {"align": "left", "indent": 1}
    if title in _PERCENTAGE_COLUMNS:
        return {"num_format": "0.0%"}
    non_integers = [abs(cell) for cell in cells if isinstance(cell, float) and cell % 1]
    if non_integers and title != "period":
        return {"num_format": "#,##0.0000" if max(non_integers) < 1000 else "#,##0.00"}
    return {}


def _choose_width(title: str, cells: list[Any]) -> int:
    """Return a column width that fits the cells, and the title beside its filter button."""
    texts = (f"{cell:,.4f}" if isinstance(cell, float) else str(cell) for cell in cells)
    longest = max([cell_len(title) + _FILTER_BUTTON_WIDTH, *map(cell_len, texts)])
    return min(max(longest + 1, _MIN_COLUMN_WIDTH), _MAX_COLUMN_WIDTH)
