"""Rows and periods as users type them."""

import difflib

import numpy as np

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.names import folded, listed, quoted
from rankmi.ranking.scoring.periods import Periods
from rankmi.spelling import option

_MOST_OFFERED = 3
_MOST_SEARCHED = 50_000


def rows_named(wanted: object, names: Array) -> Array:
    """By label, exactly or else in any letter case; or by position, for `row 7`."""
    for name in (str(wanted), f"row {wanted}"):
        if len(matches := np.flatnonzero(names == name)):
            return matches
    spellings = np.array([folded(name) for name in names], object)
    if len(matches := np.flatnonzero(spellings == folded(wanted))):
        return matches
    known = dict(zip(spellings, names, strict=True))
    near = [spelling for spelling in known if folded(wanted) in spelling][:_MOST_OFFERED]
    searched = list(known)[:_MOST_SEARCHED]
    near = near or difflib.get_close_matches(folded(wanted), searched, _MOST_OFFERED)
    offered = " or ".join(quoted(known[spelling]) for spelling in near)
    hint = f"Did you mean {offered}?" if near else f"Rows: {listed(known.values())}."
    raise InputError(f"There is no row {quoted(wanted)}. {hint}")


def one_row(wanted: object, matches: Array, periods: Periods, preferred: int | None = None) -> int:
    """Of the preferred period if there is one, and else of the latest."""
    codes = periods.codes[matches]
    matches = matches[codes == (preferred if preferred in codes else codes.max())]
    if len(matches) > 1:
        raise InputError(
            f"{len(matches)} rows are labelled {quoted(wanted)}. Tell them apart with "
            f"{option('id')}, {option('time')} or {option('where')}."
        )
    return int(matches[0])


def earlier_row(wanted: object, row: int, names: Array, periods: Periods) -> int:
    """The row of the same label in that period."""
    if not periods.names:
        raise InputError(f"{option('since')} needs the column of periods: give {option('time')}.")
    namesakes = np.flatnonzero((names == names[row]) & (periods.codes < periods.codes[row]))
    earlier = {periods.names[periods.codes[other]]: int(other) for other in namesakes}
    for period, other in earlier.items():
        if cells.key(period) == cells.key(wanted):
            return other
    latest = periods.names[periods.codes[row]]
    nearest = sorted(earlier, key=lambda period: _distance(period, wanted))
    hint = f"The nearest: {listed(nearest[:_MOST_OFFERED])}." if earlier else "It has none."
    raise InputError(f"{quoted(names[row])} has no period {quoted(wanted)} before {latest}. {hint}")


def _distance(period: object, wanted: object) -> float:
    number = cells.key(wanted)
    if isinstance(period, int | float) and isinstance(number, int | float):
        return abs(period - number)
    return -difflib.SequenceMatcher(None, folded(period), folded(wanted)).ratio()
