"""Finding the row or period that the user typed, with suggestions when there is no match."""

import difflib

import numpy as np

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.heuristics.countries import find_country_code, may_list_countries
from rankmi.messages import format_option
from rankmi.names import normalise_name, quote_list, quote_text
from rankmi.ranking.scoring.periods import Periods

_MAX_SUGGESTIONS = 3
_MAX_FUZZY_CANDIDATES = 50_000  # fuzzy matching is too slow for all the labels of a long table


def check_not_left_out(label: object, aggregates: frozenset[str]) -> None:
    """Raise `InputError` if the label is one of the aggregates that the ranking left out."""
    for aggregate in sorted(aggregates):
        if normalise_name(aggregate) == normalise_name(label):
            raise InputError(
                f"{quote_text(aggregate)} has no rank, because it is an aggregate of countries. "
                f"To rank it among the countries, add {format_option('keep', aggregate)}."
            )


def find_rows_by_label(label: object, row_names: Array) -> Array:
    """Return the rows with this label, with shape (n_matches,), or raise `InputError`.

    `row_names` has shape (n_rows,). It names an unlabelled row by its position, as in "row 7",
    which the label 7 also matches. If no row matches exactly, letter case is ignored, and then a
    country may go by another of its names.
    """
    for name in (str(label), f"row {label}"):
        matches = np.flatnonzero(row_names == name)
        if len(matches):
            return matches

    key = normalise_name(label)
    row_keys = np.array([normalise_name(name) for name in row_names], object)
    matches = np.flatnonzero(row_keys == key)
    if len(matches):
        return matches

    distinct_names = set(row_names)
    if may_list_countries(len(distinct_names)) and (code := find_country_code(str(label))):
        same_country = [name for name in distinct_names if find_country_code(name) == code]
        if len(same_country) == 1:
            return np.flatnonzero(row_names == same_country[0])

    hint = _suggest_labels(key, dict(zip(row_keys, row_names, strict=True)))
    raise InputError(f"There is no row {quote_text(label)}. {hint}")


def _suggest_labels(key: str, name_by_key: dict[str, str]) -> str:
    """Return a sentence that offers the labels that contain `key`, or else those spelled alike."""
    similar = [other for other in name_by_key if key in other][:_MAX_SUGGESTIONS]
    if not similar:
        candidates = list(name_by_key)[:_MAX_FUZZY_CANDIDATES]
        similar = difflib.get_close_matches(key, candidates, _MAX_SUGGESTIONS)
    if not similar:
        return f"The rows are {quote_list(name_by_key.values())}."
    suggestions = " or ".join(quote_text(name_by_key[other]) for other in similar)
    return f"Did you mean {suggestions}?"


def choose_single_row(
    label: object, matches: Array, periods: Periods, preferred_period: int | None = None
) -> int:
    """Return the matching row in the preferred period if there is one, or else in the latest.

    Raise `InputError` if that period has several matches.
    """
    codes = periods.codes[matches]
    period = preferred_period if preferred_period in codes else codes.max()
    matches = matches[codes == period]
    if len(matches) > 1:
        raise InputError(
            f"{len(matches)} rows are labelled {quote_text(label)}. Tell them apart with "
            f"{format_option('id')}, {format_option('time')} or {format_option('where')}."
        )
    return int(matches[0])


def find_earlier_row(since: object, row: int, row_names: Array, periods: Periods) -> int:
    """Return the row with the label of `row` in the earlier period `since`, or raise."""
    if not periods.names:
        raise InputError(
            f"{format_option('since')} needs a row for each period. Name the column of periods "
            f"with {format_option('time')}, and do not use {format_option('latest')}."
        )
    is_earlier_row = (row_names == row_names[row]) & (periods.codes < periods.codes[row])
    row_by_period = {
        periods.names[periods.codes[earlier_row]]: int(earlier_row)
        for earlier_row in np.flatnonzero(is_earlier_row)
    }
    for period, earlier_row in row_by_period.items():
        if cells.to_key(period) == cells.to_key(since):
            return earlier_row

    current_period = periods.names[periods.codes[row]]
    hint = _suggest_periods(since, list(row_by_period))
    raise InputError(
        f"{quote_text(row_names[row])} has no period {quote_text(since)} before {current_period}. "
        f"{hint}"
    )


def _suggest_periods(since: object, earlier_periods: list[object]) -> str:
    """Return a sentence that offers the periods nearest to the one that the user typed."""
    if not earlier_periods:
        return "It has no earlier period."
    nearest = sorted(earlier_periods, key=lambda period: _measure_distance(period, since))
    subject = "period is" if len(nearest) == 1 else "periods are"
    return f"The nearest {subject} {quote_list(nearest[:_MAX_SUGGESTIONS])}."


def _measure_distance(period: object, typed: object) -> float:
    """Return a sort key: the difference of two numbers, or the negated similarity of two texts."""
    number = cells.to_key(typed)
    if isinstance(period, int | float) and isinstance(number, int | float):
        return abs(period - number)
    return -difflib.SequenceMatcher(None, normalise_name(period), normalise_name(typed)).ratio()
