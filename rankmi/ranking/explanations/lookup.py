"""Rows and periods as users type them."""

import difflib

import numpy as np

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.messages import format_option
from rankmi.names import normalise_name, quote_list, quote_text
from rankmi.ranking.scoring.periods import Periods

_MOST_OFFERED = 3
_MOST_SEARCHED = 50_000


def find_rows_by_label(wanted: object, names: Array) -> Array:
    """By label, exactly or else in any letter case; or by position, for `row 7`."""
    for name in (str(wanted), f"row {wanted}"):
        if len(matches := np.flatnonzero(names == name)):
            return matches
    spellings = np.array([normalise_name(name) for name in names], object)
    if len(matches := np.flatnonzero(spellings == normalise_name(wanted))):
        return matches
    known = dict(zip(spellings, names, strict=True))
    near = [spelling for spelling in known if normalise_name(wanted) in spelling][:_MOST_OFFERED]
    searched = list(known)[:_MOST_SEARCHED]
    near = near or difflib.get_close_matches(normalise_name(wanted), searched, _MOST_OFFERED)
    offered = " or ".join(quote_text(known[spelling]) for spelling in near)
    hint = f"Did you mean {offered}?" if near else f"Rows: {quote_list(known.values())}."
    raise InputError(f"There is no row {quote_text(wanted)}. {hint}")


def choose_single_row(
    wanted: object, matches: Array, periods: Periods, preferred: int | None = None
) -> int:
    """Of the preferred period if there is one, and else of the latest."""
    codes = periods.codes[matches]
    matches = matches[codes == (preferred if preferred in codes else codes.max())]
    if len(matches) > 1:
        raise InputError(
            f"{len(matches)} rows are labelled {quote_text(wanted)}. Tell them apart with "
            f"{format_option('id')}, {format_option('time')} or {format_option('where')}."
        )
    return int(matches[0])


def find_earlier_row(wanted: object, row: int, names: Array, periods: Periods) -> int:
    """The row of the same label in that period."""
    if not periods.names:
        raise InputError(
            f"{format_option('since')} needs the column of periods: give {format_option('time')}."
        )
    namesakes = np.flatnonzero((names == names[row]) & (periods.codes < periods.codes[row]))
    earlier = {periods.names[periods.codes[other]]: int(other) for other in namesakes}
    for period, other in earlier.items():
        if cells.to_key(period) == cells.to_key(wanted):
            return other
    latest = periods.names[periods.codes[row]]
    nearest = sorted(earlier, key=lambda period: _distance(period, wanted))
    hint = f"The nearest: {quote_list(nearest[:_MOST_OFFERED])}." if earlier else "It has none."
    raise InputError(
        f"{quote_text(names[row])} has no period {quote_text(wanted)} before {latest}. {hint}"
    )


def _distance(period: object, wanted: object) -> float:
    number = cells.to_key(wanted)
    if isinstance(period, int | float) and isinstance(number, int | float):
        return abs(period - number)
    return -difflib.SequenceMatcher(None, normalise_name(period), normalise_name(wanted)).ratio()
