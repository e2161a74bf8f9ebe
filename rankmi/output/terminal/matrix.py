"""The terminal view of `rankmi matrix`: a heat map of the RMI of every pair of features."""

import math

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from rankmi.measures.matrix import RMIMatrix
from rankmi.messages import make_printable
from rankmi.output.terminal.tables import Lines, footnote, render_skipped, text_line
from rankmi.text import truncate_middle

# All widths are in terminal cells. A row starts with its number and its feature's name.
_ROW_NUMBER_WIDTH = 4
_MIN_NAME_WIDTH = 16
# An entry is shown as a number in the widest of these that fits, and otherwise only as a shade.
_NUMBER_WIDTHS = (6, 5, 4)
_SHADE_WIDTH = 3
_SHADES = "·░▒▓█"

# The background of a number runs from light grey at zero to one of these RGB colours.
_LIGHT_GREY = 245
_DARK_BLUE = (8, 69, 148)
_DARK_ORANGE = (166, 54, 3)
_WHITE_TEXT_INTENSITY = 0.55  # On a background darker than this, white text is easier to read.


def render_matrix(matrix: RMIMatrix, width: int) -> Lines:
    """Yield a headline, and the top left corner of the matrix that fits the terminal.

    The columns are headed by the numbers of the rows, since names would not fit.
    """
    names = list(matrix.values.columns)
    entry_width, name_width, n_shown = _choose_layout(names, width)
    values = matrix.values.to_numpy()[:n_shown, :n_shown]
    largest = np.nanmax(np.abs(values), initial=1e-12)  # The floor avoids a division by zero.
    margin = _ROW_NUMBER_WIDTH + name_width

    yield text_line(f"Rank mutual information ({matrix.kind}), from {matrix.rows:,} rows", "bold")
    column_numbers = "".join(f"{number:>{entry_width}}" for number in range(1, n_shown + 1))
    yield Text(" " * margin + column_numbers, "bold")
    for row, name in enumerate(names[:n_shown]):
        line = Text(f"{row + 1:>3} {truncate_middle(name, name_width)}", no_wrap=True)
        line.align("left", margin)
        for value in values[row]:
            line.append(_format_entry(value, largest, entry_width))
        yield line

    if entry_width == _SHADE_WIDTH:
        yield footnote(
            f"The shades {' '.join(_SHADES)} run from 0 to {largest:.2f}. "
            "Use --format csv to see the numbers."
        )
    if n_shown < len(names):
        yield footnote(f"Only the first {n_shown} of {len(names):,} features are shown.")
    yield from render_skipped(matrix)


def _choose_layout(names: list[str], width: int) -> tuple[int, int, int]:
    """Return the width of an entry, the width of a name, and the number of features that fit."""
    n_features = len(names)
    available = width - _ROW_NUMBER_WIDTH
    fitting = (size for size in _NUMBER_WIDTHS if _MIN_NAME_WIDTH + size * n_features <= available)
    entry_width = next(fitting, _SHADE_WIDTH)
    longest_name = max(cell_len(make_printable(name)) for name in names)
    name_width = min(longest_name, max(available - entry_width * n_features, _MIN_NAME_WIDTH))
    n_fitting = (available - name_width) // entry_width
    return entry_width, name_width, min(n_features, max(n_fitting, 2))


def _format_entry(value: float, largest: float, entry_width: int) -> Text:
    """Return one entry, which is darker the closer its magnitude is to `largest`."""
    if math.isnan(value):
        return Text("-".rjust(entry_width), "dim")
    intensity = abs(value) / largest
    if entry_width == _SHADE_WIDTH:
        shade = _SHADES[min(int(intensity * len(_SHADES)), len(_SHADES) - 1)]
        return Text(f"-{shade * 2}", "red") if value < 0 else Text(f" {shade * 2}", "cyan")

    number = f"{value:.2f}"
    if entry_width == 4 or (entry_width == 5 and value < 0):
        number = number.replace("0.", ".")  # The leading zero would touch the previous entry.
    darkest = _DARK_BLUE if value >= 0 else _DARK_ORANGE
    channels = (round(_LIGHT_GREY + (channel - _LIGHT_GREY) * intensity) for channel in darkest)
    background = f"rgb({','.join(map(str, channels))})"
    foreground = "#ffffff" if intensity > _WHITE_TEXT_INTENSITY else "#000000"
    return Text(number[:entry_width].rjust(entry_width), f"{foreground} on {background}")
