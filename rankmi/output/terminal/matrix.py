"""The terminal view of `rankmi matrix`."""

import math

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from rankmi.measures.matrix import RMIMatrix
from rankmi.messages import make_printable
from rankmi.output.terminal.tables import (
    Lines,
    render_skipped,
    text_line,
)
from rankmi.text import truncate_middle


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
