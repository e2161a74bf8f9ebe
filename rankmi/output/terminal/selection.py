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

from rankmi.directions.orientation import direction_words
from rankmi.measures.matrix import Matrix
from rankmi.names import counted
from rankmi.results import Result
from rankmi.selection.grouping.groups import Grouping
from rankmi.selection.result import Selection
from rankmi.spelling import printable
from rankmi.text import SHAKY, fitted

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


def table_of(columns: dict[str, list[Any]], width: int, name: str, styles: list[str]) -> Table:
    """Text goes left, figures right. For want of room, bars go, then titles and names shorten."""
    longest = min(max((cell_len(printable(cell)) for cell in columns[name]), default=0), _NAME_ROOM)
    if _width_beside(name, columns) + longest > width:
        columns = {title: cells for title, cells in columns.items() if title}
    if _width_beside(name, columns) + longest > width:
        columns = {_SHORT_TITLES.get(title, title): cells for title, cells in columns.items()}
        if "dir" in columns:
            columns["dir"] = [cell[:1] for cell in columns["dir"]]
    room = max(width - _width_beside(name, columns), 7)
    columns = columns | {name: [Text(fitted(cell, room)) for cell in columns[name]]}
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    if _width_beside(name, columns) + room > width:  # the terminal wraps it; no figure is cut
        table.width = _width_beside(name, columns) + room
    for title, cells in columns.items():
        is_text = bool(cells) and isinstance(cells[0], Text)
        table.add_column(
            Text(printable(title)), justify="left" if is_text else "right", no_wrap=True
        )
    for row, style in zip(zip(*columns.values(), strict=True), styles, strict=True):
        table.add_row(*row, style=style)
    return table


def _width_beside(name: str, columns: dict[str, list[Any]]) -> int:
    widths = (
        max(cell_len(printable(cell)) for cell in [title, *cells]) + 2
        for title, cells in columns.items()
        if title != name
    )
    return sum(widths) + 1


def with_break(
    columns: dict[str, list[Any]], styles: list[str], at: int, name: str, words: str
) -> None:
    for title, cells in columns.items():
        cells.insert(at, words if title == name else Text() if isinstance(cells[0], Text) else "")
    styles.insert(at, "yellow")


def bars(values: Any, cells: int, top: float | None = None) -> list[Text]:
    top = top or np.nanmax([1e-12, *values])
    eighths = [round(8 * cells * value / top) if value > 0 else 0 for value in values]
    return [Text("█" * (n // 8) + " ▏▎▍▌▋▊▉"[n % 8].strip(), "cyan") for n in eighths]


def figures(values: Any, form: str) -> list[str]:
    return ["-" if pd.isna(value) else format(value, form) for value in values]


def note(text: str, style: str = "dim") -> Text:
    return Text(printable(text), style)


def skipped(result: Result) -> Lines:
    for reason in dict.fromkeys(result.skipped.values()):
        names = [name for name, why in result.skipped.items() if why == reason]
        yield note(f"Skipped ({reason}): {_some(names)}")


def _some(names: list[Any], most: int = 40) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(fitted(name, 60) for name in names[:most]) + more


def selection_view(selection: Selection, width: int) -> Lines:
    frame = selection.in_order_of_choice().set_index("name")
    turn = selection.orientation
    top = selection.scores.index[0]
    yield note(
        f"Selected {selection.k} of {counted(len(frame), 'attribute')} by the {selection.method} "
        f"method, from {selection.rows:,} rows",
        "bold",
    )
    if selection.picks is None:
        yield from _by_score(selection, frame, width)
    else:
        yield from _by_pick(selection.picks, frame, width)
    yield note(turn.sentence, "")
    if turn.reason not in ("none", "target") and not selection.is_settled.all():
        yield note(f"with, against: how it runs beside {fitted(top, 60)}, and no more is known.")
    lead = (
        "Copies, which count half once one is picked" if selection.method == "robust" else "Copies"
    )
    for copies in selection.copy_sets[:_EXTRA_ATTRIBUTES]:
        more = " …" if len(copies) > 12 else ""
        yield note(f"{lead}: {' ≈ '.join(map(str, copies[:12]))}{more}")
    yield from skipped(selection)


def _by_score(selection: Selection, frame: pd.DataFrame, width: int) -> Lines:
    k = selection.k
    shown = frame.head(k + _EXTRA_ATTRIBUTES)
    columns: dict[str, list[Any]] = {
        "rank": figures(shown["rank"], "d"),
        "attribute": list(shown.index),
        "score": _scores(shown),
        "": bars(shown["score"], 16 if width > 100 else 10 if shown.shape[1] < 7 else 5),
        **_attribute_cells(shown),
    }
    styles = [""] * k + ["dim"] * (len(shown) - k)
    if k < len(shown):
        with_break(columns, styles, k, "attribute", f"── cut at k = {k} ──")
    yield table_of(columns, width, "attribute", styles)
    if len(shown) < len(frame):
        yield note(f"… and {len(frame) - len(shown):,} weaker attributes; --json lists all.")
    if "estimated" in frame and frame["estimated"].any():
        count = counted(int(frame["estimated"].sum()), "score")
        yield note(f"~ marks an estimate: {count}, of attributes that dropped out early.")


def _scores(shown: pd.DataFrame) -> list[str]:
    scores = figures(shown["score"], ".4f")
    if "estimated" not in shown:
        return scores
    return ["~" * mark + score for score, mark in zip(scores, shown["estimated"], strict=True)]


def _by_pick(picks: pd.DataFrame, frame: pd.DataFrame, width: int) -> Lines:
    shown = frame.loc[[str(name) for name in picks["name"]]]
    columns: dict[str, list[Any]] = {
        "pick": figures(range(1, len(picks) + 1), "d"),
        "attribute": list(shown.index),
        "covered": figures(picks["covered"], ".0%"),
        "": bars(picks["covered"], 10, top=1),
        **_attribute_cells(shown),
    }
    yield table_of(columns, width, "attribute", [""] * len(shown))
    yield note("covered: how much of the table the picks so far explain.")
    accounted = set(shown.index)
    for name, others in zip(shown.index, picks["stands_for"], strict=True):
        accounted.update(map(str, others))
        if others:
            yield note(f"{fitted(name, 60)} stands for {_some(others, 12)}", "")
    if rest := [name for name in frame.index if name not in accounted]:
        yield note(f"No pick stands for {_some(rest, 12)}", "")


def _attribute_cells(shown: pd.DataFrame) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {"direction": list(map(Text, shown["in_words"]))}
    if shown["missing"].any():
        columns["missing"] = figures(shown["missing"], ",")
    if "redundant_with" in shown and shown["redundant_with"].notna().any():
        columns["repeats"] = [Text(fitted(name or "", 24)) for name in shown["redundant_with"]]
    if "p_value" in shown:
        columns["p"] = figures(shown["p_value"], ".4f")
    if "stability" in shown and shown["stability"].notna().any():
        columns["stability"] = [
            f"shaky {share:4.0%}" if SHAKY[0] < share < SHAKY[1] else f"{share:4.0%}"
            for share in shown["stability"]
        ]
    return columns


def grouping_view(grouping: Grouping, width: int) -> Lines:
    attributes = grouping.attributes
    yield note(
        f"{counted(len(grouping.groups), 'group')} among {counted(len(attributes), 'attribute')}, "
        f"from {grouping.rows:,} rows",
        "bold",
    )
    for name, members in grouping.groups.items():
        shown = attributes[attributes["group"] == name].head(_EXTRA_ATTRIBUTES)
        yield Text()
        is_settled = grouping.is_settled.iloc[np.flatnonzero(attributes["group"] == name)]
        words = direction_words(
            shown["direction"], is_settled.head(len(shown)), shown["direction"].iloc[0]
        )
        alpha = figures([grouping.reliability[name]], ".2f")[0]
        yield note(f"{name}: {len(members):,} attributes, reliability {alpha}", "bold")
        columns: dict[str, list[Any]] = {
            "attribute": list(shown.index),
            "fit": figures(shown["fit"], ".2f"),
            "": bars(shown["fit"], 10, top=1),
            "direction": list(map(Text, words)),
        }
        yield table_of(columns, width, "attribute", [""] * len(shown))
        if len(shown) < len(members):
            yield note(f"… and {len(members) - len(shown):,} more; --json lists all.")
    yield Text()
    if not grouping.is_settled[attributes["group"].notna().to_numpy()].all():
        yield note("with, against: how it runs beside its group's first, and no more is known.")
    if outside := list(attributes.index[attributes["group"].isna()]):
        yield note(f"In no group: {_some(outside)}", "")
    yield from skipped(grouping)


def matrix_view(matrix: Matrix, width: int) -> Lines:
    names = list(matrix.values.columns)
    values = matrix.values.to_numpy()
    yield note(f"Rank mutual information ({matrix.kind}), from {matrix.rows:,} rows", "bold")
    # Figures if they fit, with or without their leading zero; else shades alone.
    cell = next((size for size in (6, 5, 4) if 20 + size * len(names) <= width), 3)
    longest = max(cell_len(printable(name)) for name in names)
    label = min(longest, max(width - 4 - cell * len(names), 16))
    count = min(len(names), max((width - label - 4) // cell, 2))
    top = np.nanmax(np.abs(values[:count, :count]), initial=1e-12)
    yield Text(" " * (label + 4) + "".join(f"{n:>{cell}}" for n in range(1, count + 1)), "bold")
    for row, name in enumerate(names[:count]):
        line = Text(f"{row + 1:>3} {fitted(name, label)}", no_wrap=True)
        line.align("left", label + 4)
        for value in values[row, :count]:
            line.append(_shaded(value, top, cell))
        yield line
    if cell == 3:
        yield note(f"Shades · ░ ▒ ▓ █ run from 0 to {top:.2f}; --format csv gives the figures.")
    if count < len(names):
        yield note(f"Showing the first {count} of {len(names):,} attributes.")
    yield from skipped(matrix)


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


def head_and_foot(frame: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    if len(frame) <= _HEAD + 2 * _FOOT:
        return frame, 0
    return pd.concat([frame.head(_HEAD), frame.tail(_FOOT)]), len(frame) - _HEAD - _FOOT


def rows_table(columns: dict[str, list[Any]], hidden: int, width: int) -> Table:
    styles = [""] * len(columns["row"])
    if hidden:
        with_break(columns, styles, _HEAD, "row", f"… {hidden:,} more rows")
    return table_of(columns, width, "row", styles)
