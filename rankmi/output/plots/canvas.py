"""The style and layout of plots, and their output to a notebook or an image.

Margins are computed in inches from the lengths of the labels, so that a plot fits in any font.
"""

import contextlib
import io
import math
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, cast

from matplotlib import style
from matplotlib.axes import Axes as Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from rankmi.output.plots.fonts import DEFAULT_FONT, add_fallback_fonts
from rankmi.output.plots.labels import FONT_SIZE, estimate_inches, fit_distinct_labels

# These differ in both hue and lightness, so that colour-blind readers can tell them apart.
BLUE = "#0072b2"
ORANGE = "#b85400"
GREY = "#a9b0b8"

# These lengths are in inches.
DEFAULT_WIDTH = 7.6
LABEL_PADDING = 0.15
_MAX_NARROW_WIDTH = 5
_ONE_LINE_ROW_HEIGHT = 0.24
_TWO_LINE_ROW_HEIGHT = 0.37
_LEGEND_ROW_HEIGHT = 0.2

_MAX_LABEL_SHARE = 0.42  # The labels of a list take at most this share of the figure's width.
_DOTS_PER_INCH = 150
_MAX_CHARACTERS_QUOTED = 5
_STYLE_LOCK = threading.RLock()
_STYLE: Any = {
    "font.size": FONT_SIZE,
    "font.family": [DEFAULT_FONT, "sans-serif"],
    "text.parse_math": True,  # An escaped $ then prints as a plain $, also on the user's own axes.
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "rankmi",  # The same plot then always gives the same file.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#777777",
}


@dataclass(frozen=True)
class Canvas:
    """The destination of a plot: either a new figure that is laid out here, or the user's axes.

    Attributes
    ----------
    width : float
        The width of a new figure, in inches.
    user_axes : Axes or None
        The axes that the user gave to plot on. Their size and position are left alone.
    new_figure : callable
        The function that creates a figure from a `figsize`.
    """

    width: float = DEFAULT_WIDTH
    user_axes: Axes | None = None
    new_figure: Callable[..., Figure] = Figure

    @property
    def is_narrow(self) -> bool:
        """Whether the figure has room for only a few ticks on its horizontal axis."""
        return self.width <= _MAX_NARROW_WIDTH

    @property
    def _n_legend_columns(self) -> int:
        return 1 if self.is_narrow else 3

    def make_axes(
        self, height: float, *, left: float, right: float, bottom: float, top: float
    ) -> Axes:
        """Return the user's axes, or else new axes with this height and these margins in inches."""
        if self.user_axes is not None:
            return self.user_axes
        figure_height = height + bottom + top
        figure = self.new_figure(figsize=(self.width, figure_height))
        # matplotlib takes the corner and the size of the axes as fractions of the figure.
        corner = (left / self.width, bottom / figure_height)
        size = (1 - (left + right) / self.width, height / figure_height)
        return figure.add_axes((*corner, *size))

    def make_list_axes(
        self, names: Iterable[object], right: float, n_legend_entries: int = 0
    ) -> Axes:
        """Return axes with one labelled row for each name, and a `right` margin in inches.

        The row of the i-th name is at y = i, with the first at the top. The top margin has room
        for a title, and for either a subtitle or a legend.
        """
        labels = fit_distinct_labels(names, _MAX_LABEL_SHARE * self.width)
        n_rows = max(len(labels), 1)
        is_wrapped = any("\n" in label for label in labels)
        row_height = _TWO_LINE_ROW_HEIGHT if is_wrapped else _ONE_LINE_ROW_HEIGHT
        left = max(map(estimate_inches, labels), default=0) + LABEL_PADDING
        n_legend_rows = math.ceil(n_legend_entries / self._n_legend_columns)
        top = 0.55 + _LEGEND_ROW_HEIGHT * max(n_legend_rows - 1, 0)
        axes = self.make_axes(row_height * n_rows, left=left, right=right, bottom=0.55, top=top)
        axes.set_yticks(range(len(labels)), labels)
        axes.set_ylim(n_rows - 0.5, -0.5)
        axes.tick_params(axis="y", length=0)
        axes.locator_params(axis="x", nbins=2 if self.is_narrow else 6)
        return axes

    def add_title(self, axes: Axes, title: str, subtitle: str = "") -> Axes:
        """Write the titles in the figure's top left corner, or above the user's axes.

        Return `axes`.
        """
        if self.user_axes is not None:
            axes.set_title(f"{title}\n{subtitle}".strip(), loc="left")
            return axes
        figure = cast(Figure, axes.figure)
        # The offsets are in inches, and the division makes them fractions of the figure.
        width, height = figure.get_size_inches()
        figure.text(0.1 / width, 1 - 0.08 / height, title, va="top", weight="bold")
        figure.text(0.1 / width, 1 - 0.28 / height, subtitle, va="top", color="#555555")
        return axes

    def add_legend(self, axes: Axes, meanings: dict[str, str]) -> None:
        """Show each colour with its meaning, in place of a subtitle or inside the user's axes."""
        handles = [Patch(color=colour, label=meaning) for colour, meaning in meanings.items()]
        if self.user_axes is not None:
            axes.legend(handles=handles, loc="best")
            return
        figure = cast(Figure, axes.figure)
        width, height = figure.get_size_inches()
        figure.legend(
            handles=handles,
            loc="upper left",
            bbox_to_anchor=(0.1 / width, 1 - 0.29 / height),
            ncols=self._n_legend_columns,
            frameon=False,
            borderpad=0,
            borderaxespad=0,
            handlelength=1,
        )


@contextlib.contextmanager
def plot_style() -> Iterator[None]:
    """Apply rankmi's style within the `with` block, whatever the user's matplotlib settings are.

    Those settings are global, so only one thread at a time may be inside the block.
    """
    with _STYLE_LOCK, style.context(["default", _STYLE]), warnings.catch_warnings():
        # matplotlib warns once for each missing character. `render_image` gives one warning in all.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def plot_with_pyplot(draw: Callable[[Canvas], Axes], axes: Axes | None) -> Axes:
    """Call `draw` on the given axes or on a new figure, and return the axes that it used.

    pyplot creates the new figure, so that a notebook or `pyplot.show` displays it.
    """
    from matplotlib import pyplot

    with plot_style():
        return draw(Canvas(user_axes=axes, new_figure=pyplot.figure))


def render_image(draw: Callable[[Canvas], Axes], image_format: str) -> tuple[bytes, list[str]]:
    """Call `draw` on a new figure, and return the contents of a "png" or "svg" file.

    Also return a list of warnings, which holds one if no installed font has some of the characters.
    """
    with plot_style():
        figure = cast(Figure, draw(Canvas()).figure)
        # An SVG file keeps its text as text, so the viewer's own fonts display it.
        missing = add_fallback_fonts(figure) if image_format == "png" else ""
        # Without its date, an SVG file is the same on every run.
        metadata = {"Date": None} if image_format == "svg" else None
        buffer = io.BytesIO()
        figure.savefig(buffer, format=image_format, dpi=_DOTS_PER_INCH, metadata=metadata)
    font_warnings = []
    if missing:
        font_warnings.append(
            f"No installed font has the characters {missing[:_MAX_CHARACTERS_QUOTED]!r}. "
            "Install a font that has them, such as Noto, or plot to an .svg file."
        )
    return buffer.getvalue(), font_warnings
