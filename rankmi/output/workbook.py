"""A result as an Excel workbook: the result, the attributes, and the notes."""

import io
import math
from typing import Any

import pandas as pd
import xlsxwriter
from rich.cells import cell_len

from rankmi.errors import InputError
from rankmi.results import Result

_MOST_ROWS = 1_048_575  # below the header
_MOST_COLUMNS = 16_384
_LONGEST_TEXT = 32_767
_WIDEST = 60  # characters
_NOTES_WIDTH = 120
_MEASURED_ROWS = 5_000
_SHARES = ("coverage", "weight", "stability", "noise")


def build_workbook(result: Result, command: str) -> bytes:
    notes = [*result._footnotes(), *result.warnings, command]
    sheets = {
        "Result": result.to_frame(),
        "Attributes": result._all_columns_frame(),
        "Notes": pd.DataFrame({"note": notes}),
    }
    for frame in sheets.values():
        if len(frame) > _MOST_ROWS or frame.shape[1] > _MOST_COLUMNS:
            raise _past_limit(f"{len(frame):,} rows by {frame.shape[1]:,} columns are")
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        for name, frame in sheets.items():
            _add_sheet(book, name, frame)
    return out.getvalue()


def _past_limit(what: str) -> InputError:
    return InputError(f"{what} past the limits of an Excel sheet. Write .csv instead.")


def _add_sheet(book: Any, name: str, frame: pd.DataFrame) -> None:
    sheet = book.add_worksheet(name)
    for place, (title, column) in enumerate(frame.items()):
        cells = [_cell(value) for value in column.tolist()]
        form, width = _layout(str(title), cells[:_MEASURED_ROWS])
        if name == "Notes":
            form, width = {"text_wrap": True, "valign": "top"}, _NOTES_WIDTH
        style = book.add_format(form)
        side = "left" if form.get("align") or name == "Notes" else "center"
        heading = book.add_format({"bold": True, "bottom": 1, "align": side})
        sheet.set_column(place, place, width)
        sheet.write_string(0, place, _cell(str(title)), heading)
        for row, cell in enumerate(cells, 1):
            if isinstance(cell, str):
                sheet.write_string(row, place, cell, style)  # `write` would run =text as a formula
            elif cell is not None:
                sheet.write(row, place, cell, style)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(frame), frame.shape[1] - 1)


def _cell(value: Any) -> Any:
    """A number, a truth value, text, or None for a gap."""
    if isinstance(value, list):
        value = "; ".join(value)
    if pd.isna(value):
        return None
    if isinstance(value, int | float) and math.isfinite(value):
        return value
    if len(text := str(value)) > _LONGEST_TEXT:
        raise _past_limit(f"A cell of {len(text):,} characters is")
    return text


def _layout(title: str, cells: list[Any]) -> tuple[dict[str, Any], int]:
    """A column's format, and a width that leaves room for the filter's button."""
    fractions = [abs(cell) for cell in cells if isinstance(cell, float) and cell % 1]
    form: dict[str, Any] = {}
    if any(isinstance(cell, str) for cell in cells):
        form = {"align": "left", "indent": 1}  # clear of a number to its left
    elif title in _SHARES:
        form = {"num_format": "0.0%"}
    elif fractions and title != "period":
        form = {"num_format": "#,##0.0000" if max(fractions) < 1000 else "#,##0.00"}
    shown = (f"{cell:,.4f}" if isinstance(cell, float) else str(cell) for cell in cells)
    return form, min(max(cell_len(title) + 4, *map(cell_len, shown), 6) + 1, _WIDEST)
