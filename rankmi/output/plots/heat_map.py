"""The heat map of a square matrix, which the plots of `matrix` and `groups` share."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator

from rankmi.arrays import Array
from rankmi.output.plots.canvas import LABEL_PADDING, Canvas
from rankmi.output.plots.labels import estimate_inches, fit_label

MAX_LABELLED = 60  # A matrix with more rows gets a label on only some of them.
_MAX_WRAPPED_LABELS = 30
_MAX_CELLS_ACROSS = 1_000  # An image has no pixels for more, so a larger matrix is sampled.
_MAX_LABEL_SHARE = 0.36  # The labels take at most this share of the figure's width.
_WHITE_TEXT_INTENSITY = 0.6  # On a cell darker than this, white text is easier to read.

# These lengths are in inches.
_MAX_CELL_WIDTH = 0.7
_MIN_CELL_WIDTH_FOR_VALUES = 0.36
_ONE_LINE_ROW_HEIGHT = 0.17
_TWO_LINE_ROW_HEIGHT = 0.36
_DIGIT_WIDTH = 0.1
_COLOUR_BAR_WIDTH = 2.2
_COLOUR_BAR_HEIGHT = 0.1
_COLOUR_BAR_OFFSET = 0.48


def compute_sampling_step(n_rows: int) -> int:
    """Return n, where the heat map shows every n-th row and column of a matrix of this size."""
    return math.ceil(n_rows / _MAX_CELLS_ACROSS)


def draw_heat_map(
    matrix: pd.DataFrame,
    canvas: Canvas,
    measure: str,
    *,
    show_diagonal: bool = False,
    show_values: bool = False,
) -> Axes:
    """Draw a matrix of shape (n_rows, n_rows), with a colour bar labelled `measure`.

    Each row is labelled with its name and a number. The columns carry only those numbers, because
    slanted names would overlap or be clipped. With `show_values`, each cell also shows its value
    if there is room. Return the axes.
    """
    n_rows = len(matrix)
    step = compute_sampling_step(n_rows)
    grid = matrix.to_numpy()[::step, ::step].copy()
    if not show_diagonal:
        np.fill_diagonal(grid, np.nan)

    labelled_rows = range(0, len(grid), math.ceil(len(grid) / MAX_LABELLED))
    can_wrap = n_rows <= _MAX_WRAPPED_LABELS
    labels = []
    for row in labelled_rows:
        name = fit_label(matrix.index[row * step], _MAX_LABEL_SHARE * canvas.width, can_wrap)
        labels.append(f"{name} ({row + 1})")

    left = max(map(estimate_inches, labels), default=0) + LABEL_PADDING
    right = max(canvas.width - left - _MAX_CELL_WIDTH * n_rows, 0.15)
    map_width = canvas.width - left - right
    is_wrapped = any("\n" in label for label in labels)
    row_height = _TWO_LINE_ROW_HEIGHT if is_wrapped else _ONE_LINE_ROW_HEIGHT
    map_height = max(map_width, row_height * len(labels))  # It is square unless labels need more.
    axes = canvas.make_axes(map_height, left=left, right=right, bottom=1.0, top=0.35)

    largest = np.nanmax(np.abs(grid), initial=1e-9)  # The floor keeps the colour scale valid.
    image = _draw_cells(axes, grid, largest)
    # Number only as many columns as fit side by side, with a space after each number.
    number_width = _DIGIT_WIDTH * (len(str(len(grid))) + 1)
    numbered_columns = labelled_rows[:: math.ceil(number_width * len(labelled_rows) / map_width)]
    axes.set_xticks(numbered_columns, [str(column + 1) for column in numbered_columns])
    axes.set_yticks(labelled_rows, labels)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if show_values and map_width / n_rows >= _MIN_CELL_WIDTH_FOR_VALUES:
        _write_values(axes, grid, largest)

    # The colour bar lies under the map. Its position and size are fractions of the map's size.
    bar_corner = (0, -_COLOUR_BAR_OFFSET / map_height)
    bar_size = (min(_COLOUR_BAR_WIDTH / map_width, 0.95), _COLOUR_BAR_HEIGHT / map_height)
    bar = axes.inset_axes((*bar_corner, *bar_size))
    axes.figure.colorbar(image, bar, orientation="horizontal", ticks=MaxNLocator(3), label=measure)
    return axes


def _draw_cells(axes: Axes, grid: Array, largest: float) -> AxesImage:
    """Colour the cells, on a diverging scale if any is negative. Missing values are grey."""
    has_negatives = np.nanmin(grid, initial=0) < 0
    axes.set_facecolor("#dddddd")
    return axes.imshow(
        grid,
        "PuOr" if has_negatives else "Blues",
        vmin=-largest if has_negatives else 0,
        vmax=largest,
        aspect="auto",
        interpolation="nearest",
    )


def _write_values(axes: Axes, grid: Array, largest: float) -> None:
    for row, column in np.argwhere(~np.isnan(grid)):
        value = grid[row, column]
        colour = "white" if abs(value) > _WHITE_TEXT_INTENSITY * largest else "black"
        axes.text(column, row, f"{value:.2f}", ha="center", va="center", color=colour, size=8)
