"""Labels that fit."""

from collections import Counter
from collections.abc import Iterable

from rich.cells import cell_len, chop_cells

from rankmi.messages import make_printable
from rankmi.text import truncate_middle

FONT_SIZE = 9


def estimate_inches(text: str) -> float:
    """A generous width: capitals and M, W are wider than a terminal's cell."""
    widths = (
        0.58 * cell_len(line)
        + 0.14 * sum(map(str.isupper, line))
        + 0.3 * sum(map(line.count, "MWmw@%"))
        for line in text.split("\n")
    )
    return max(widths) * FONT_SIZE / 72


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


def fit_distinct_labels(names: Iterable[object], room: float, lines: int = 2) -> list[str]:
    """Labels, numbered where shortening would make different names look the same."""
    whole = [make_printable(name) for name in names]
    labels = [fit_label(name, room, lines) for name in whole]
    meanings = Counter(text for text, _ in set(zip(labels, whole, strict=True)))
    return [
        text if meanings[text] == 1 else fit_label(f"{name} [{place}]", room, lines)
        for place, (name, text) in enumerate(zip(whole, labels, strict=True), 1)
    ]
