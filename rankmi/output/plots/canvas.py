"""Figures laid out in inches from the labels' lengths, so that they fit in any font."""

import contextlib
import io
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, cast

from matplotlib import style
from matplotlib.axes import Axes as Axes
from matplotlib.figure import Figure

from rankmi.output.plots.fonts import add_fallback_fonts
from rankmi.output.plots.labels import FONT_SIZE, estimate_inches, fit_distinct_labels

# apart in hue and lightness for any reader
BLUE = "#0072b2"
ORANGE = "#b85400"
GREY = "#a9b0b8"
DEFAULT_WIDTH = 7.6
_SETTINGS = threading.RLock()
_STYLE: Any = {
    "font.size": FONT_SIZE,
    "font.family": ["DejaVu Sans", "sans-serif"],
    "text.parse_math": True,  # so that an escaped $ is one, on the user's own axes too
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "rankmi",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#777777",
}


@dataclass(frozen=True)
class Canvas:
    """Where a figure goes: on new axes that are laid out here, or on the user's own."""

    width: float = DEFAULT_WIDTH
    user_axes: Axes | None = None
    new_figure: Callable[..., Figure] = Figure

    def make_axes(
        self, height: float, left: float, right: float, bottom: float, top: float
    ) -> Axes:
        """Axes of the given height, with margins in inches."""
        if self.user_axes is not None:
            return self.user_axes
        width = self.width
        whole = height + bottom + top
        place = (left / width, bottom / whole, 1 - (left + right) / width, height / whole)
        return self.new_figure(figsize=(width, whole)).add_axes(place)

    def make_list_axes(self, names: Iterable[object], right: float) -> Axes:
        """Axes with one labelled line for each name, the first on top."""
        labels = fit_distinct_labels(names, 0.42 * self.width)
        pitch = 0.37 if any("\n" in text for text in labels) else 0.24
        left = max(map(estimate_inches, labels), default=0) + 0.15
        axes = self.make_axes(pitch * max(len(labels), 1), left, right, 0.55, 0.55)
        axes.set_yticks(range(len(labels)), labels)
        axes.set_ylim(max(len(labels), 1) - 0.5, -0.5)
        axes.tick_params(axis="y", length=0)
        axes.locator_params(axis="x", nbins=6 if self.width > 5 else 2)
        return axes

    def add_title(self, axes: Axes, title: str, subtitle: str = "") -> Axes:
        if self.user_axes is not None:
            axes.set_title(f"{title}\n{subtitle}".strip(), loc="left")
            return axes
        figure = cast(Figure, axes.figure)
        width, height = figure.get_size_inches()
        figure.text(0.1 / width, 1 - 0.08 / height, title, va="top", weight="bold")
        figure.text(0.1 / width, 1 - 0.28 / height, subtitle, va="top", color="#555555")
        return axes


@contextlib.contextmanager
def plot_style() -> Iterator[None]:
    """Our own look, whatever the user's settings. Those are global, so threads take turns."""
    with _SETTINGS, style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def plot_with_pyplot(draw: Callable[[Canvas], Axes], axes: Axes | None) -> Axes:
    """A new figure is pyplot's, so that a notebook or `show` displays it."""
    from matplotlib import pyplot

    with plot_style():
        return draw(Canvas(user_axes=axes, new_figure=pyplot.figure))


def render_image(draw: Callable[[Canvas], Axes], form: str) -> tuple[bytes, list[str]]:
    """The figure as `png` or `svg`, and a warning if no installed font has some of its letters."""
    with plot_style():
        figure = cast(Figure, draw(Canvas()).figure)
        # An SVG keeps its text as text, for the viewer's own fonts to draw.
        missing = add_fallback_fonts(figure) if form == "png" else ""
        out = io.BytesIO()
        figure.savefig(
            out, format=form, dpi=150, metadata={"Date": None} if form == "svg" else None
        )
    trouble = (
        f"No installed font draws {missing[:5]!r}. Install one, such as Noto, or plot to .svg."
    )
    return out.getvalue(), [trouble] if missing else []
