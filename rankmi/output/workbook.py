"""A result as an Excel workbook, with the sheets Result, Attributes and Notes.

A ranking also has the sheet Data, and the sheet Comparison if it is compared with a published one.
"""

import io
import math
from typing import Any, NamedTuple

import pandas as pd
import xlsxwriter
from rich.cells import cell_len

from rankmi.errors import InputError
from rankmi.measures.matrix import RMIMatrix
from rankmi.messages import format_command
from rankmi.names import deduplicate_names, quote_text
from rankmi.output.withheld import Invocation, Withheld
from rankmi.ranking.result import Ranking
from rankmi.results import Result

# These are Excel's own limits. The number of rows leaves out the header.
_MAX_ROWS = 1_048_575
_MAX_COLUMNS = 16_384
_MAX_TEXT_LENGTH = 32_767  # in UTF-16 code units

_CUT_MARK = "… (cut to fit an Excel cell)"

# Column widths are in characters.
_MIN_COLUMN_WIDTH = 7
_MAX_COLUMN_WIDTH = 60
_NOTES_WIDTH = 120
_FILTER_BUTTON_WIDTH = 4

_N_ROWS_INSPECTED = 5_000  # A column's format and width are chosen from this many rows.
_PERCENTAGE_COLUMNS = ("coverage", "weight", "stability", "noise")


class _Sheet(NamedTuple):
    """The table of one sheet."""

    frame: pd.DataFrame
    # This many of the last columns are named by the user, so their names imply no format.
    n_user_columns: int = 0
    # The user's own values are shown in full, since rounding would display 0.00002 as zero.
    rounds_numbers: bool = True


def build_workbook(result: Result, invocation: Invocation) -> bytes:
    """Return the contents of an .xlsx file. The command becomes the last of its notes.

    Raise `InputError` if the result has more rows or columns than Excel allows.
    """
    sheets = _collect_sheets(result, invocation)
    for sheet in sheets.values():
        n_rows, n_columns = sheet.frame.shape
        if n_rows > _MAX_ROWS or n_columns > _MAX_COLUMNS:
            raise InputError(
                f"The result has {n_rows:,} rows and {n_columns:,} columns, which is more than an "
                "Excel sheet can hold. Write a .csv file instead."
            )
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        for name, sheet in sheets.items():
            _add_sheet(book, name, sheet)
    return buffer.getvalue()


def _collect_sheets(result: Result, invocation: Invocation) -> dict[str, _Sheet]:
    """Return the sheets by name. They name no row or column that the user left out."""
    withheld = Withheld(result, invocation.options)
    columns = result._all_columns_frame()
    sheets = {
        "Result": _Sheet(result.to_frame(), _count_user_columns(result)),
        "Attributes": _Sheet(columns[~columns["name"].isin(withheld.columns)]),
    }

    notes = withheld.select_public_notes()
    if len(notes) < len(result._footnotes()) + len(result.warnings):
        notes.append("Some notes are not shown, since they may name what was left out.")
    if isinstance(result, Ranking):
        data = _build_data_sheet(result)
        if data.frame.shape[1] <= _MAX_COLUMNS:
            sheets["Data"] = data
        else:
            notes.append(
                "The sheet Data is left out, because there are more indicators than an Excel "
                "sheet has columns."
            )
    if isinstance(result, Ranking) and (comparison := result.comparison):
        sheets["Comparison"] = _Sheet(comparison.moves)
        notes.append(
            f"The Spearman correlation with {quote_text(comparison.name)} is "
            f"{comparison.spearman:.3f}, over {comparison.rows:,} rows. The sheet Comparison "
            "lists the rows that differ the most, ranked among the rows that both rankings hold."
        )
    options = withheld.select_public_options()
    if len(options) < len(invocation.options):
        notes.append("The command lacks the options that name the rows and columns left out.")
    notes.append(format_command(invocation.command, invocation.files, options))
    # `rankmi.file_kinds` recognises a workbook that it may replace by the names of its sheets.
    sheets["Notes"] = _Sheet(pd.DataFrame({"note": notes}))
    return sheets


def _build_data_sheet(ranking: Ranking) -> _Sheet:
    """Return each row's label, rank and raw values, in the same order as in the sheet Result."""
    rows, values = ranking._sort_by_rank(ranking._values_frame())
    keys = [name for name in ("row", "id", "period", "rank") if name in rows]
    frame = pd.concat([rows[keys], values], axis=1)
    names, _ = deduplicate_names(frame.columns)  # An indicator may itself be called "rank".
    return _Sheet(frame.set_axis(names, axis=1), values.shape[1], rounds_numbers=False)


def _count_user_columns(result: Result) -> int:
    """Return how many of the result's last columns bear the name of a feature or a group."""
    if isinstance(result, RMIMatrix):
        return result.values.shape[1]
    return result.group_scores.shape[1] if isinstance(result, Ranking) else 0


def _add_sheet(book: Any, name: str, table: _Sheet) -> None:
    """Write the table to a new sheet, under a frozen header with filter buttons."""
    frame = table.frame
    sheet = book.add_worksheet(name)
    is_notes = name == "Notes"
    for column, (title, values) in enumerate(frame.items()):
        cells = [_to_cell(value) for value in values.tolist()]
        properties: dict[str, Any]
        if is_notes:
            properties = {"text_wrap": True, "valign": "top"}
            width = _NOTES_WIDTH
        else:
            role = str(title) if column < frame.shape[1] - table.n_user_columns else None
            properties = _choose_cell_format(role, cells[:_N_ROWS_INSPECTED])
            if not table.rounds_numbers:
                properties.pop("num_format", None)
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
    return _cut_to_fit(str(value))


def _cut_to_fit(text: str) -> str:
    """Return the text, cut short and marked if it is longer than an Excel cell can hold."""
    code_units = text.encode("utf-16-le", "replace")  # Each code unit takes two bytes.
    if len(code_units) <= 2 * _MAX_TEXT_LENGTH:
        return text
    start = code_units[: 2 * (_MAX_TEXT_LENGTH - len(_CUT_MARK))]
    return start.decode("utf-16-le", "ignore") + _CUT_MARK


def _choose_cell_format(role: str | None, cells: list[Any]) -> dict[str, Any]:
    """Return the properties of the XlsxWriter format for a column's cells.

    `role` is rankmi's own name for the column, or None if the user named it.
    """
    if any(isinstance(cell, str) for cell in cells):
        # The indent keeps the text clear of a number in the column to its left.
        return {"align": "left", "indent": 1}
    if role in _PERCENTAGE_COLUMNS:
        return {"num_format": "0.0%"}
    non_integers = [abs(cell) for cell in cells if isinstance(cell, float) and cell % 1]
    if non_integers and role != "period":
        return {"num_format": "#,##0.0000" if max(non_integers) < 1000 else "#,##0.00"}
    return {}


def _choose_width(title: str, cells: list[Any]) -> int:
    """Return a column width that fits the cells, and the title beside its filter button."""
    texts = (f"{cell:,.4f}" if isinstance(cell, float) else str(cell) for cell in cells)
    longest = max([cell_len(title) + _FILTER_BUTTON_WIDTH, *map(cell_len, texts)])
    return min(max(longest + 1, _MIN_COLUMN_WIDTH), _MAX_COLUMN_WIDTH)
