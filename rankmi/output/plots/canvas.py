"""Figures laid out in inches from the labels' lengths, so that they fit in any font."""

import contextlib
import io
import threading
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, cast

from matplotlib import font_manager, style
from matplotlib.axes import Axes as Axes
from matplotlib.figure import Figure
from rich.cells import cell_len, chop_cells

from rankmi.messages import make_printable
from rankmi.text import truncate_middle

# apart in hue and lightness for any reader
BLUE = "#0072b2"
ORANGE = "#b85400"
GREY = "#a9b0b8"
DEFAULT_WIDTH = 7.6
_POINTS = 9
_SETTINGS = threading.RLock()
_STYLE: Any = {
    "font.size": _POINTS,
    "font.family": ["DejaVu Sans", "sans-serif"],
    "text.parse_math": True,  # so that an escaped $ is one, on the user's own axes too
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "rankmi",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#777777",
}


def estimate_inches(text: str) -> float:
    """A generous width: capitals and M, W are wider than a terminal's cell."""
    widths = (
        0.58 * cell_len(line)
        + 0.14 * sum(map(str.isupper, line))
        + 0.3 * sum(map(line.count, "MWmw@%"))
        for line in text.split("\n")
    )
    return max(widths) * _POINTS / 72


def fit_label(text: object, room: float, lines: int = 2) -> str:
    """Wrapped, and shortened if need be, to fit `room` inches."""
    whole = make_printable(text)
    for cells in range(int(room / estimate_inches("x")), 5, -1):
        wrapped = truncate_middle(whole, cells)
        if lines > 1 and cell_len(whole) > cells:
            first = chop_cells(whole[: cells + 1], cells)[0]
            gap = max(map(first.rfind, " _-")) + 1
            end = gap if gap > len(first) / 3 else len(first)
            wrapped = f"{whole[:end].rstrip()}\n{truncate_middle(whole[end:].lstrip(), cells)}"
        if estimate_inches(wrapped) <= room:
            return _as_text(wrapped)
    return _as_text(truncate_middle(whole, 6))


def _as_text(text: str) -> str:
    return text.replace("$", r"\$")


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


def fit_distinct_labels(names: Iterable[object], room: float, lines: int = 2) -> list[str]:
    """Labels, numbered where shortening would make different names look the same."""
    whole = [make_printable(name) for name in names]
    labels = [fit_label(name, room, lines) for name in whole]
    meanings = Counter(text for text, _ in set(zip(labels, whole, strict=True)))
    return [
        text if meanings[text] == 1 else fit_label(f"{name} [{place}]", room, lines)
        for place, (name, text) in enumerate(zip(whole, labels, strict=True), 1)
    ]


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
        missing = _add_fallback_fonts(figure) if form == "png" else ""
        out = io.BytesIO()
        figure.savefig(
            out, format=form, dpi=150, metadata={"Date": None} if form == "svg" else None
        )
    trouble = (
        f"No installed font draws {missing[:5]!r}. Install one, such as Noto, or plot to .svg."
    )
    return out.getvalue(), [trouble] if missing else []


def _add_fallback_fonts(figure: Figure) -> str:
    texts: list[Any] = figure.findobj(lambda artist: hasattr(artist, "set_fontfamily"))
    missing = {letter for text in texts for letter in text.get_text() if not letter.isascii()}
    families = []
    fonts = font_manager.fontManager.ttflist
    for font in sorted(
        fonts, key=lambda f: (f.name != "DejaVu Sans", "Sans" not in f.name, f.name)
    ):
        if (
            missing
            and (font.style, font.weight) == ("normal", 400)
            and not font.name.startswith("Last Resort")
        ):
            face = font_manager.get_font(
                font_manager.findfont(font_manager.FontProperties(family=[font.name]))
            )
            if drawn := {letter for letter in missing if face.get_char_index(ord(letter))}:
                families.append(font.name)
                missing -= drawn
    for text in texts:
        text.set_fontfamily(["DejaVu Sans", *families])
    return "".join(sorted(missing))
