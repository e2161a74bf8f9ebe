"""Answers on a scale whose ends carry words, such as `Dislike 1`, `2`, `3`, `4`, `5 - Like`."""

import re

from rankmi.tables import cells
from rankmi.tables.numbers import END, joined

_LABELLED = re.compile(r"(-?\d\d?) *([-–=:.(]?) *([^\d]{2,})|([^\d]{2,}?)([- =:(]+?)(-?\d\d?)\)?")
_HEDGE = re.compile(
    r"(about|approx|around|ca|circa|over|under|above|below|up to|(less|more|fewer) than"
    r"|at (least|most))\b|.*([<>~≤≥]|\b(or|and) (more|less|fewer|over|under|above|below)\b|plus$)"
)
_MOST_POINTS = 11


def without_labels(column: str) -> str:
    """The column with its numbers alone, if it is such a scale; else as it is."""
    if len(set(column.split(END, 200)[:200])) > 2 * _MOST_POINTS:
        return column
    entries = column.split(END)
    bare = set()
    labelled = {}
    words = set()
    are_set_off = True
    for entry in set(entries):
        text = entry.strip()
        if re.fullmatch(r"-?\d\d?", text):
            bare.add(int(text))
        elif (parts := _LABELLED.fullmatch(text)) and not _HEDGE.match(text.casefold()):
            labelled[text] = int(parts[1] or parts[6])
            words.add((parts[3] or parts[4]).casefold())
            are_set_off &= bool((parts[2] or parts[5] or "").strip())
        elif not cells.is_gap(text):
            return column
    points = bare | set(labelled.values())
    if (
        not labelled
        or len(words) < len(set(labelled.values()))
        or max(points) - min(points) >= _MOST_POINTS
    ):
        return column
    # A point of a scale has one spelling, and names such as Pixel 8 never repeat.
    are_names = len(labelled) == len(entries) and not any(text[0].isdigit() for text in labelled)
    if len(points) < len(bare) + len(words) or are_names:
        return column
    at_ends = bare and set(labelled.values()) <= {min(points), max(points)}
    if not are_set_off and (not at_ends or min(map(len, words)) < 3):  # 5 lb has a unit
        return column
    return joined(str(labelled.get(entry.strip(), entry)) for entry in entries)
