"""The helpers that all terminal views share: tables that fit the terminal, bars, and notes.

Every width here is a number of terminal cells. Most characters take one cell, and some take two.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from rich import box
from rich.cells import cell_len
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from rankmi.messages import make_printable
from rankmi.results import Result
from rankmi.text import truncate_middle

Lines = Iterator[RenderableType]
# This maps each heading to its cells. `Text` cells are aligned left, and strings, which hold
# formatted numbers, are aligned right.
TableColumns = dict[str, list[Any]]

BAR_COLUMN = ""  # A column of bars has no heading.
MAX_LISTED = 40  # A longer list of features is cut short.
MAX_NAME_WIDTH = 60  # A longer name in a sentence is shortened.
MAX_CELL_WIDTH = 24  # Longer text in a cell is shortened, except in the column of names.
COLUMN_SPACING = 2

_PREFERRED_NAME_WIDTH = 18  # Bars and headings give way before names get shorter than this.
_MIN_NAME_WIDTH = 7
_SHORT_HEADINGS = {
    "rank": "#",
    "direction": "dir",
    "missing": "miss",
    "coverage": "cov",
    "90% interval": "90%",
    "normalised": "norm",
    "contribution": "contrib",
    "correlation": "corr",
    "p-value": "p",
}
_PARTIAL_BLOCKS = ("", *"▏▎▍▌▋▊▉")  # These fill from zero to seven eighths of a cell.
_N_HEAD_ROWS = 20
_N_TAIL_ROWS = 5


def build_table(
    columns: TableColumns, width: int, name_column: str, row_styles: list[str] | None = None
) -> Table:
    """Return a table that fits within `width` if it can, without ever cutting a number.

    If the table is too wide, first its bars are dropped, then its headings are abbreviated, and
    finally the names in the column with the heading `name_column` are shortened.
    """
    names = columns[name_column]
    longest_name = max((cell_len(make_printable(name)) for name in names), default=0)
    preferred_name_width = min(longest_name, _PREFERRED_NAME_WIDTH)
    if _measure_other_columns(columns, name_column) + preferred_name_width > width:
        columns = {heading: cells for heading, cells in columns.items() if heading != BAR_COLUMN}
    if _measure_other_columns(columns, name_column) + preferred_name_width > width:
        columns = _abbreviate(columns)
    other_width = _measure_other_columns(columns, name_column)
    name_width = max(width - other_width, _MIN_NAME_WIDTH)
    columns = columns | {name_column: [Text(truncate_middle(name, name_width)) for name in names]}

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    if other_width + name_width > width:
        # Let the terminal wrap the lines. Left to itself, rich would cut the numbers short.
        table.width = other_width + name_width
    for heading, cells in columns.items():
        is_text = bool(cells) and isinstance(cells[0], Text)
        table.add_column(
            Text(make_printable(heading)), justify="left" if is_text else "right", no_wrap=True
        )
    rows = zip(*columns.values(), strict=True)
    for row, style in zip(rows, row_styles or [""] * len(names), strict=True):
        table.add_row(*row, style=style)
    return table


def _measure_other_columns(columns: TableColumns, name_column: str) -> int:
    """Return the width of everything but the names: the other columns, and one spare cell."""
    widths = (
        max(cell_len(make_printable(cell)) for cell in [heading, *cells]) + COLUMN_SPACING
        for heading, cells in columns.items()
        if heading != name_column
    )
    return sum(widths) + 1


def _abbreviate(columns: TableColumns) -> TableColumns:
    """Return the columns with short headings, and with each direction reduced to its symbol."""
    abbreviated = {
        _SHORT_HEADINGS.get(heading, heading): cells for heading, cells in columns.items()
    }
    if "dir" in abbreviated:
        abbreviated["dir"] = [cell[:1] for cell in abbreviated["dir"]]
    return abbreviated


def insert_divider(
    columns: TableColumns, row_styles: list[str], index: int, name_column: str, text: str
) -> None:
    """Insert a highlighted row at `index`, which is blank except for `text` among the names."""
    for heading, cells in columns.items():
        # The blank has the type of the other cells, since that type decides the alignment.
        blank = Text() if isinstance(cells[0], Text) else ""
        cells.insert(index, text if heading == name_column else blank)
    row_styles.insert(index, "yellow")


def take_head_and_tail(frame: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """Return the first and last rows of a long frame, and the number of rows left out.

    A frame that would lose only a few rows is returned whole.
    """
    n_hidden = len(frame) - _N_HEAD_ROWS - _N_TAIL_ROWS
    if n_hidden <= _N_TAIL_ROWS:
        return frame, 0
    return pd.concat([frame.head(_N_HEAD_ROWS), frame.tail(_N_TAIL_ROWS)]), n_hidden


def build_rows_table(columns: TableColumns, n_hidden: int, width: int) -> Table:
    """Return a table of the rows from `take_head_and_tail`, whose labels are in column "row"."""
    row_styles = [""] * len(columns["row"])
    if n_hidden:
        insert_divider(columns, row_styles, _N_HEAD_ROWS, "row", f"… {n_hidden:,} more rows")
    return build_table(columns, width, "row", row_styles)


def format_bars(values: Any, bar_width: int, maximum: float | None = None) -> list[Text]:
    """Return a bar for each value. A value that is negative or missing gets an empty one.

    A bar of `bar_width` cells represents `maximum`, which by default is the largest value.
    """
    maximum = maximum or np.nanmax([1e-12, *values])  # The floor avoids a division by zero.
    bars = []
    for value in values:
        n_eighths = round(8 * bar_width * value / maximum) if value > 0 else 0
        n_full_cells, remainder = divmod(n_eighths, 8)
        bars.append(Text("█" * n_full_cells + _PARTIAL_BLOCKS[remainder], "cyan"))
    return bars


def format_numbers(values: Any, format_spec: str) -> list[str]:
    """Return each value formatted by `format_spec`, with "-" for a missing value."""
    return ["-" if pd.isna(value) else format(value, format_spec) for value in values]


def text_line(text: str, style: str = "") -> Text:
    """Return a line of text in the given rich style, with control characters escaped."""
    return Text(make_printable(text), style)


def footnote(text: str) -> Text:
    """Return a dimmed line of text, for a legend or a hint under a table."""
    return text_line(text, "dim")


def join_names(names: list[Any], max_names: int = MAX_LISTED) -> str:
    """Return the first `max_names` names separated by commas, and a count of the rest."""
    text = ", ".join(truncate_middle(name, MAX_NAME_WIDTH) for name in names[:max_names])
    if len(names) > max_names:
        text += f" and {len(names) - max_names:,} more"
    return text


def render_skipped(result: Result) -> Lines:
    """Yield a line for each reason that columns were skipped, with the names of those columns."""
    for reason in dict.fromkeys(result.skipped.values()):
        names = [name for name, own_reason in result.skipped.items() if own_reason == reason]
        yield footnote(f"Skipped ({reason}): {join_names(names)}")
