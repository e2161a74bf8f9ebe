"""The answers of a questionnaire: a usual scale in words, or numbers with words at the ends."""

import re

from rankmi.heuristics import cells
from rankmi.heuristics.text_columns import CELL_SEPARATOR, join_cells
from rankmi.names import normalise_name

_LABELLED = re.compile(r"(-?\d\d?) *([-–=:.(]?) *([^\d]{2,})|([^\d]{2,}?)([- =:(]+?)(-?\d\d?)\)?")
_HEDGE = re.compile(
    r"(about|approx|around|ca|circa|over|under|above|below|up to|(less|more|fewer) than"
    r"|at (least|most))\b|.*([<>~≤≥]|\b(or|and) (more|less|fewer|over|under|above|below)\b|plus$)"
)
_MOST_POINTS = 11
# Low to high. A point in brackets is part of the scale only where the column holds it.
_USUAL_SCALES = (
    "strongly disagree|disagree|(somewhat disagree)|(slightly disagree)|(neutral)"
    "|(neither agree nor disagree)|(slightly agree)|(somewhat agree)|agree|strongly agree",
    "never|rarely|(seldom)|(occasionally)|sometimes|often|(very often)|(usually)|always",
    "very dissatisfied|dissatisfied|(somewhat dissatisfied)|(neutral)"
    "|(neither satisfied nor dissatisfied)|(somewhat satisfied)|satisfied|very satisfied",
    "(very low)|low|(medium)|(moderate)|high|(very high)",
    "(very poor)|poor|fair|(average)|good|(very good)|excellent",
)


def find_standard_scale(column: str, na_values: list[str]) -> list[str] | None:
    """The levels, as the column spells them, if it holds answers on one of the usual scales."""
    if len(set(column.split(CELL_SEPARATOR, 200)[:200])) > 3 * _MOST_POINTS:
        return None
    gaps = cells.MISSING_MARKERS | set(map(normalise_name, na_values))
    held = {
        normalise_name(entry): entry.strip() for entry in sorted(set(column.split(CELL_SEPARATOR)))
    }
    held = {key: entry for key, entry in held.items() if key not in gaps}
    for scale in _USUAL_SCALES:
        points = [p.strip("()") for p in scale.split("|") if p[0] != "(" or p[1:-1] in held]
        if len(held) > 1 and held.keys() <= set(points):
            return [held.get(point, point) for point in points]
    return None


def strip_scale_labels(column: str) -> str:
    """The column with its numbers alone, if it is such a scale; else as it is."""
    if len(set(column.split(CELL_SEPARATOR, 200)[:200])) > 2 * _MOST_POINTS:
        return column
    entries = column.split(CELL_SEPARATOR)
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
        elif not cells.is_missing_marker(text):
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
    return join_cells(str(labelled.get(entry.strip(), entry)) for entry in entries)
