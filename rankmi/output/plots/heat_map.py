"""The heat map of a square matrix."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from rankmi.output.plots.canvas import (
    Canvas,
)
from rankmi.output.plots.labels import estimate_inches, fit_label

MAX_LABELLED = 60
MAX_CELLS_ACROSS = 1_000


def draw_heat_map(
    values: pd.DataFrame, sheet: Canvas, measure: str, has_diagonal: bool = False
) -> Axes:
    """Columns carry the rows' numbers: slanted names would be clipped or overlap."""
    count = len(values)
    step = -(-len(values) // MAX_CELLS_ACROSS)
    grid = values.to_numpy()[::step, ::step].copy()
    if not has_diagonal:
        np.fill_diagonal(grid, np.nan)
    named = range(0, len(grid), -(-len(grid) // MAX_LABELLED))
    lines = 2 if count <= 30 else 1
    labels = [
        f"{fit_label(values.index[n * step], 0.36 * sheet.width, lines)} ({n + 1})" for n in named
    ]
    left = max(map(estimate_inches, labels), default=0) + 0.15
    right = max(sheet.width - left - 0.7 * count, 0.15)
    across = sheet.width - left - right
    pitch = 0.36 if any("\n" in text for text in labels) else 0.17
    height = max(across, pitch * len(labels))
    axes = sheet.make_axes(height, left, right, 1.0, 0.35)

    low = np.nanmin(grid, initial=0)
    high = np.nanmax(np.abs(grid), initial=1e-9)
    colours, floor = ("PuOr", -high) if low < 0 else ("Blues", 0)
    image = axes.imshow(
        grid, colours, vmin=floor, vmax=high, aspect="auto", interpolation="nearest"
    )
    axes.set_facecolor("#dddddd")
    numbered = named[:: int(np.ceil(0.1 * (len(str(len(grid))) + 1) * len(named) / across))]
    axes.set_xticks(numbered, [str(n + 1) for n in numbered])
    axes.set_yticks(named, labels)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if measure == "RMI" and across / count >= 0.36:
        for row, column in np.argwhere(~np.isnan(grid)):
            value = grid[row, column]
            ink = "white" if abs(value) > 0.6 * high else "black"
            axes.text(column, row, f"{value:.2f}", ha="center", va="center", color=ink, size=8)
    bar = axes.inset_axes((0, -0.48 / height, min(2.2 / across, 0.95), 0.1 / height))
    axes.figure.colorbar(image, bar, orientation="horizontal", ticks=MaxNLocator(3), label=measure)
    return axes
