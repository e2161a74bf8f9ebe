"""Helpers that every terminal view shares."""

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
TableColumns = dict[str, list[Any]]
_NAME_ROOM = 18
_SHORT_TITLES = {
    "rank": "#",
    "direction": "dir",
    "missing": "gaps",
    "coverage": "has",
    "90% interval": "90%",
}
MAX_LISTED = 40
_HEAD = 20
_FOOT = 5


def build_table(columns: dict[str, list[Any]], width: int, name: str, styles: list[str]) -> Table:
    """Text goes left, figures right. For want of room, bars go, then titles and names shorten."""
    longest = min(
        max((cell_len(make_printable(cell)) for cell in columns[name]), default=0), _NAME_ROOM
    )
    if _width_beside(name, columns) + longest > width:
        columns = {title: cells for title, cells in columns.items() if title}
    if _width_beside(name, columns) + longest > width:
        columns = {_SHORT_TITLES.get(title, title): cells for title, cells in columns.items()}
        if "dir" in columns:
            columns["dir"] = [cell[:1] for cell in columns["dir"]]
    room = max(width - _width_beside(name, columns), 7)
    columns = columns | {name: [Text(truncate_middle(cell, room)) for cell in columns[name]]}
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    if _width_beside(name, columns) + room > width:  # the terminal wraps it; no figure is cut
        table.width = _width_beside(name, columns) + room
    for title, cells in columns.items():
        is_text = bool(cells) and isinstance(cells[0], Text)
        table.add_column(
            Text(make_printable(title)), justify="left" if is_text else "right", no_wrap=True
        )
    for row, style in zip(zip(*columns.values(), strict=True), styles, strict=True):
        table.add_row(*row, style=style)
    return table


def _width_beside(name: str, columns: dict[str, list[Any]]) -> int:
    widths = (
        max(cell_len(make_printable(cell)) for cell in [title, *cells]) + 2
        for title, cells in columns.items()
        if title != name
    )
    return sum(widths) + 1


def insert_divider(
    columns: dict[str, list[Any]], styles: list[str], at: int, name: str, words: str
) -> None:
    for title, cells in columns.items():
        cells.insert(at, words if title == name else Text() if isinstance(cells[0], Text) else "")
    styles.insert(at, "yellow")


def format_bars(values: Any, cells: int, top: float | None = None) -> list[Text]:
    top = top or np.nanmax([1e-12, *values])
    eighths = [round(8 * cells * value / top) if value > 0 else 0 for value in values]
    return [Text("█" * (n // 8) + " ▏▎▍▌▋▊▉"[n % 8].strip(), "cyan") for n in eighths]


def format_numbers(values: Any, form: str) -> list[str]:
    return ["-" if pd.isna(value) else format(value, form) for value in values]


def text_line(text: str, style: str = "dim") -> Text:
    return Text(make_printable(text), style)


def render_skipped(result: Result) -> Lines:
    for reason in dict.fromkeys(result.skipped.values()):
        names = [name for name, why in result.skipped.items() if why == reason]
        yield text_line(f"Skipped ({reason}): {join_names(names)}")


def join_names(names: list[Any], most: int = 40) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(truncate_middle(name, 60) for name in names[:most]) + more


def take_head_and_tail(frame: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    if len(frame) <= _HEAD + 2 * _FOOT:
        return frame, 0
    return pd.concat([frame.head(_HEAD), frame.tail(_FOOT)]), len(frame) - _HEAD - _FOOT


def build_rows_table(columns: dict[str, list[Any]], hidden: int, width: int) -> Table:
    styles = [""] * len(columns["row"])
    if hidden:
        insert_divider(columns, styles, _HEAD, "row", f"… {hidden:,} more rows")
    return build_table(columns, width, "row", styles)
