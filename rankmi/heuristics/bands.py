"""Recognise a column of bands, such as "9-11 years", "12 years" and "13+ years"."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from rankmi.heuristics import cells

_MAX_BANDS = 12
# With more bare numbers than this, a cell such as "15+" is a stray in a numeric column.
_MAX_BARE_NUMBERS = 5
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_RANGE = re.compile(r"\D*\d[\d.,]*[^\d\s-]{0,3} ?(-|to) ?\D{0,3}\d[\d.,]*\D*")
_OPEN_BELOW = re.compile(r"[<≤]|\b(under|below|up to|less|fewer)(?![a-z])")
_OPEN_ABOVE = re.compile(r"[>≥]|\d\D*\+|\b(over|above|more|plus)(?![a-z])")


def sort_bands(column: Iterable[str]) -> list[str] | None:
    """Return the distinct cells from low to high if they are a few repeated bands, and else None.

    Bands do not overlap, so a stray "3-4" among the answers 1 to 5 is not one. Nor is an open-ended
    cell that occurs only once among plain numbers.
    """
    counts: Counter[str] = Counter()
    for cell, count in Counter(column).items():
        if not cells.is_missing_marker(cell):
            counts[cell.strip()] += count
    if len(counts) > _MAX_BANDS or counts.total() < 2 * len(counts):
        return None
    if sum(map(str.isdecimal, counts)) > _MAX_BARE_NUMBERS:
        return None
    bounds = {cell: bound for cell in counts if (bound := _parse_bounds(cell))}
    if len(bounds) < len(counts):
        return None
    n_wide_cells = sum(counts[cell] for cell, (low, high) in bounds.items() if low < high)
    bands = sorted(bounds, key=bounds.__getitem__)
    if n_wide_cells < 2:
        return None
    for band in bands:
        low, high = bounds[band]
        is_closed = -math.inf < low < high < math.inf
        for other_low, other_high in (bounds[other] for other in bands if other != band):
            overlaps = other_low < high and low < other_high
            holds_point = is_closed and low <= other_low == other_high <= high
            if overlaps or holds_point:
                return None
    return bands


def _parse_bounds(cell: str) -> tuple[float, float] | None:
    """Return the lowest and highest number that a cell covers, or None if it is not a band."""
    text = cells.normalise_characters(cell).casefold()
    numbers = [float(number.replace(",", "")) for number in _NUMBER.findall(text)]
    if len(numbers) == 2 and _RANGE.fullmatch(text) and numbers[0] < numbers[1]:
        return numbers[0], numbers[1]
    if len(numbers) != 1:
        return None
    if _OPEN_BELOW.search(text):
        return -math.inf, numbers[0]
    if _OPEN_ABOVE.search(text):
        return numbers[0], math.inf
    number_format = cells.parse_number_format(cells.to_shape(cell))
    return (numbers[0], numbers[0]) if number_format and not number_format.is_negative else None
