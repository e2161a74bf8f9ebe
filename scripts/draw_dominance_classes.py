"""Draw docs/dominance-classes.png, the picture of the five-row example in docs/rmi.md."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

import rankmi

NAMES = ["A", "B", "C", "D", "E"]
HOURS = np.array([1, 2, 3, 4, 5])
MARKS = np.array([50, 80, 70, 40, 90])
ROW = NAMES.index("C")

X_MIN, X_MAX = 0.4, 5.8
Y_MIN, Y_MAX = 32, 98
BLUE = "#0072b2"
ORANGE = "#e69f00"


def draw_students(axes: Axes, title: str, columns: list[np.ndarray]) -> None:
    """Plot every student, and fill in those who are in the row's class on these columns."""
    members = rankmi.dominance_classes(np.column_stack(columns))[ROW]
    fills = np.where(np.isin(np.arange(len(NAMES)), members), "black", "white")
    axes.scatter(HOURS, MARKS, s=70, c=fills, edgecolors="black", zorder=3)
    for name, hours, mark in zip(NAMES, HOURS, MARKS, strict=True):
        axes.annotate(name, (hours, mark), xytext=(7, 4), textcoords="offset points", fontsize=12)
    listed = ", ".join(NAMES[member] for member in members)
    axes.set_title(f"{title}: {listed}", fontsize=11)
    axes.set(xlim=(X_MIN, X_MAX), ylim=(Y_MIN, Y_MAX), xlabel="hours", xticks=HOURS)
    axes.spines[["top", "right"]].set_visible(False)


def shade_from(axes: Axes, x: float, y: float, colour: str) -> None:
    """Shade everything above and to the right of a point."""
    axes.add_patch(Rectangle((x, y), X_MAX - x, Y_MAX - y, color=colour, alpha=0.25, linewidth=0))


def main() -> None:
    figure = Figure(figsize=(8.4, 3), layout="constrained")
    on_hours, on_mark, on_both = figure.subplots(1, 3, sharey=True)
    draw_students(on_hours, "At least C's hours", [HOURS])
    draw_students(on_mark, "At least C's mark", [MARKS])
    draw_students(on_both, "Both", [HOURS, MARKS])
    for axes in (on_hours, on_both):
        shade_from(axes, HOURS[ROW], Y_MIN, BLUE)
    for axes in (on_mark, on_both):
        shade_from(axes, X_MIN, MARKS[ROW], ORANGE)
    on_hours.set_ylabel("mark")
    figure.savefig(Path(__file__).parents[1] / "docs/dominance-classes.png", dpi=160)


if __name__ == "__main__":
    main()
