"""Results as tables on a terminal. Names go in as `Text`, never as markup."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from rich import box
from rich.cells import cell_len
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from rankmi.directions.orientation import format_directions
from rankmi.measures.matrix import RMIMatrix
from rankmi.messages import make_printable
from rankmi.names import format_count
from rankmi.results import Result
from rankmi.selection.grouping.result import Grouping
from rankmi.selection.result import Selection
from rankmi.text import UNSTABLE_SELECTION_RANGE, truncate_middle

Lines = Iterator[RenderableType]
_NAME_ROOM = 18
_SHORT_TITLES = {
    "rank": "#",
    "direction": "dir",
    "missing": "gaps",
    "coverage": "has",
    "90% interval": "90%",
}
_EXTRA_ATTRIBUTES = 40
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
        yield text_line(f"Skipped ({reason}): {_some(names)}")


def _some(names: list[Any], most: int = 40) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(truncate_middle(name, 60) for name in names[:most]) + more


def render_selection(selection: Selection, width: int) -> Lines:
    frame = selection._frame_in_pick_order().set_index("name")
    turn = selection.orientation
    top = selection.scores.index[0]
    yield text_line(
        f"Selected {selection.k} of {format_count(len(frame), 'attribute')} by the {selection.method} "
        f"method, from {selection.rows:,} rows",
        "bold",
    )
    if selection.picks is None:
        yield from _by_score(selection, frame, width)
    else:
        yield from _by_pick(selection.picks, frame, width)
    yield text_line(turn.description, "")
    if turn.reason not in ("none", "target") and not selection._has_known_direction.all():
        yield text_line(
            f"with, against: how it runs beside {truncate_middle(top, 60)}, and no more is known."
        )
    lead = (
        "Copies, which count half once one is picked" if selection.method == "robust" else "Copies"
    )
    for copies in selection.copy_sets[:_EXTRA_ATTRIBUTES]:
        more = " …" if len(copies) > 12 else ""
        yield text_line(f"{lead}: {' ≈ '.join(map(str, copies[:12]))}{more}")
    yield from render_skipped(selection)


def _by_score(selection: Selection, frame: pd.DataFrame, width: int) -> Lines:
    k = selection.k
    shown = frame.head(k + _EXTRA_ATTRIBUTES)
    columns: dict[str, list[Any]] = {
        "rank": format_numbers(shown["rank"], "d"),
        "attribute": list(shown.index),
        "score": _scores(shown),
        "": format_bars(shown["score"], 16 if width > 100 else 10 if shown.shape[1] < 7 else 5),
        **_attribute_cells(shown),
    }
    styles = [""] * k + ["dim"] * (len(shown) - k)
    if k < len(shown):
        insert_divider(columns, styles, k, "attribute", f"── cut at k = {k} ──")
    yield build_table(columns, width, "attribute", styles)
    if len(shown) < len(frame):
        yield text_line(f"… and {len(frame) - len(shown):,} weaker attributes; --json lists all.")
    if "estimated" in frame and frame["estimated"].any():
        count = format_count(int(frame["estimated"].sum()), "score")
        yield text_line(f"~ marks an estimate: {count}, of attributes that dropped out early.")


def _scores(shown: pd.DataFrame) -> list[str]:
    scores = format_numbers(shown["score"], ".4f")
    if "estimated" not in shown:
        return scores
    return ["~" * mark + score for score, mark in zip(scores, shown["estimated"], strict=True)]


def _by_pick(picks: pd.DataFrame, frame: pd.DataFrame, width: int) -> Lines:
    shown = frame.loc[[str(name) for name in picks["name"]]]
    columns: dict[str, list[Any]] = {
        "pick": format_numbers(range(1, len(picks) + 1), "d"),
        "attribute": list(shown.index),
        "covered": format_numbers(picks["covered"], ".0%"),
        "": format_bars(picks["covered"], 10, top=1),
        **_attribute_cells(shown),
    }
    yield build_table(columns, width, "attribute", [""] * len(shown))
    yield text_line("covered: how much of the table the picks so far explain.")
    accounted = set(shown.index)
    for name, others in zip(shown.index, picks["stands_for"], strict=True):
        accounted.update(map(str, others))
        if others:
            yield text_line(f"{truncate_middle(name, 60)} stands for {_some(others, 12)}", "")
    if rest := [name for name in frame.index if name not in accounted]:
        yield text_line(f"No pick stands for {_some(rest, 12)}", "")


def _attribute_cells(shown: pd.DataFrame) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {"direction": list(map(Text, shown["in_words"]))}
    if shown["missing"].any():
        columns["missing"] = format_numbers(shown["missing"], ",")
    if "redundant_with" in shown and shown["redundant_with"].notna().any():
        columns["repeats"] = [
            Text(truncate_middle(name or "", 24)) for name in shown["redundant_with"]
        ]
    if "p_value" in shown:
        columns["p"] = format_numbers(shown["p_value"], ".4f")
    if "stability" in shown and shown["stability"].notna().any():
        columns["stability"] = [
            f"shaky {share:4.0%}"
            if UNSTABLE_SELECTION_RANGE[0] < share < UNSTABLE_SELECTION_RANGE[1]
            else f"{share:4.0%}"
            for share in shown["stability"]
        ]
    return columns


def render_groups(grouping: Grouping, width: int) -> Lines:
    attributes = grouping.attributes
    yield text_line(
        f"{format_count(len(grouping.groups), 'group')} among {format_count(len(attributes), 'attribute')}, "
        f"from {grouping.rows:,} rows",
        "bold",
    )
    for name, members in grouping.groups.items():
        shown = attributes[attributes["group"] == name].head(_EXTRA_ATTRIBUTES)
        yield Text()
        is_settled = grouping._has_known_direction.iloc[np.flatnonzero(attributes["group"] == name)]
        words = format_directions(
            shown["direction"], is_settled.head(len(shown)), shown["direction"].iloc[0]
        )
        alpha = format_numbers([grouping.reliability[name]], ".2f")[0]
        yield text_line(f"{name}: {len(members):,} attributes, reliability {alpha}", "bold")
        columns: dict[str, list[Any]] = {
            "attribute": list(shown.index),
            "fit": format_numbers(shown["fit"], ".2f"),
            "": format_bars(shown["fit"], 10, top=1),
            "direction": list(map(Text, words)),
        }
        yield build_table(columns, width, "attribute", [""] * len(shown))
        if len(shown) < len(members):
            yield text_line(f"… and {len(members) - len(shown):,} more; --json lists all.")
    yield Text()
    if not grouping._has_known_direction[attributes["group"].notna().to_numpy()].all():
        yield text_line(
            "with, against: how it runs beside its group's first, and no more is known."
        )
    if outside := list(attributes.index[attributes["group"].isna()]):
        yield text_line(f"In no group: {_some(outside)}", "")
    yield from render_skipped(grouping)


def render_matrix(matrix: RMIMatrix, width: int) -> Lines:
    names = list(matrix.values.columns)
    values = matrix.values.to_numpy()
    yield text_line(f"Rank mutual information ({matrix.kind}), from {matrix.rows:,} rows", "bold")
    # Figures if they fit, with or without their leading zero; else shades alone.
    cell = next((size for size in (6, 5, 4) if 20 + size * len(names) <= width), 3)
    longest = max(cell_len(make_printable(name)) for name in names)
    label = min(longest, max(width - 4 - cell * len(names), 16))
    count = min(len(names), max((width - label - 4) // cell, 2))
    top = np.nanmax(np.abs(values[:count, :count]), initial=1e-12)
    yield Text(" " * (label + 4) + "".join(f"{n:>{cell}}" for n in range(1, count + 1)), "bold")
    for row, name in enumerate(names[:count]):
        line = Text(f"{row + 1:>3} {truncate_middle(name, label)}", no_wrap=True)
        line.align("left", label + 4)
        for value in values[row, :count]:
            line.append(_shaded(value, top, cell))
        yield line
    if cell == 3:
        yield text_line(
            f"Shades · ░ ▒ ▓ █ run from 0 to {top:.2f}; --format csv gives the figures."
        )
    if count < len(names):
        yield text_line(f"Showing the first {count} of {len(names):,} attributes.")
    yield from render_skipped(matrix)


def _shaded(value: float, top: float, cell: int) -> Text:
    if math.isnan(value):
        return Text("-".rjust(cell), "dim")
    depth = abs(value) / top
    if cell == 3:
        return Text(
            " -"[bool(value < 0)] + "·░▒▓█"[min(int(depth * 5), 4)] * 2,
            "red" if value < 0 else "cyan",
        )
    darkest = (8, 69, 148) if value >= 0 else (166, 54, 3)
    colour = ",".join(str(round(245 + (channel - 245) * depth)) for channel in darkest)
    figure = f"{value:.2f}".replace("0.", "." if cell == 4 or (cell == 5 and value < 0) else "0.")
    ink = "#ffffff" if depth > 0.55 else "#000000"
    return Text(figure[:cell].rjust(cell), f"{ink} on rgb({colour})")


def take_head_and_tail(frame: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    if len(frame) <= _HEAD + 2 * _FOOT:
        return frame, 0
    return pd.concat([frame.head(_HEAD), frame.tail(_FOOT)]), len(frame) - _HEAD - _FOOT


def build_rows_table(columns: dict[str, list[Any]], hidden: int, width: int) -> Table:
    styles = [""] * len(columns["row"])
    if hidden:
        insert_divider(columns, styles, _HEAD, "row", f"… {hidden:,} more rows")
    return build_table(columns, width, "row", styles)
