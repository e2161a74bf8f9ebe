"""Guess the time order of periods that are written as text, such as "Jan-24" or "Q1 2024"."""

import re
import warnings

import numpy as np
import pandas as pd

from rankmi.heuristics.dates import is_date_text

Order = tuple[int, ...]  # An order lists the indices of the periods, earliest first.

_MONTHS = "january february march april may june july august september october november december"
_MONTH_AND_NUMBER = re.compile(r"(?P<month>[a-z]{3,9})\.?[-/ ']*(?P<number>\d\d)")
# In "t-2", "3 years ago" and "500 BC", a larger number is an earlier period.
_COUNTS_BACKWARDS = re.compile(
    r"^[tyd] ?[-−] ?\d|\s[-−]\d|(?<![a-z])(ago|before|prior|lag|bce?|bp)\b"
)
_SAMPLE_LENGTH = 1_000
_MIN_MONTH_LETTERS = 3
_MIN_FULL_YEAR = 1000
# A longer step between two-digit years suggests that they cross a century, as from 99 to 00.
_MAX_SHORT_YEAR_STEP = 50


def find_plausible_orders(periods: list[str]) -> set[Order]:
    """Return every time order that the distinct, lower-case `periods` could reasonably have.

    Exactly one order means that it is clear. Several mean that the periods are ambiguous, and none
    that they were not recognised.
    """
    if len(periods) == 1:
        return {(0,)}
    return (
        _order_as_months(periods)
        or _order_as_months_with_numbers(periods)
        or _order_as_dates(periods)
        or _order_by_numbers(periods)
    )


def counts_backwards(column: object) -> bool:
    """Return whether a raw column has periods such as "4 years ago", which run backwards."""
    sample = column[:_SAMPLE_LENGTH].lower() if isinstance(column, str) else ""
    return bool(_COUNTS_BACKWARDS.search(sample))


def _argsort(keys: list[tuple[int, ...]]) -> Order:
    return tuple(sorted(range(len(keys)), key=keys.__getitem__))


def _parse_month(text: str) -> int:
    """Return the number, from 1, of a month's name or abbreviation, and 0 for any other word."""
    word = text.removesuffix(".")
    if len(word) < _MIN_MONTH_LETTERS:
        return 0
    for number, month in enumerate(_MONTHS.split(), 1):
        if month.startswith(word):
            return number
    return 0


def _order_as_months(periods: list[str]) -> set[Order]:
    """Order names of months, both from January and from the end of their longest interruption.

    The second order allows for November, December and January, which may span two years.
    """
    months = list(map(_parse_month, periods))
    if not all(months):
        return set()
    ascending = sorted(months)
    steps = np.diff(ascending, prepend=ascending[-1] - 12)
    after_longest_step = ascending[int(steps.argmax())]
    return {
        _argsort([((month - first_month) % 12,) for month in months])
        for first_month in (1, after_longest_step)
    }


def _order_as_months_with_numbers(periods: list[str]) -> set[Order]:
    """Order periods such as "jan-24", taking the number both as a day and as a year."""
    keys: list[tuple[int, ...]] = []
    for period in periods:
        match = _MONTH_AND_NUMBER.fullmatch(period)
        if not match or not (month := _parse_month(match["month"])):
            return set()
        keys.append((month, int(match["number"])))
    return {_argsort(keys), _argsort([(year, month) for month, year in keys])}


def _order_as_dates(periods: list[str]) -> set[Order]:
    """Order dates, read both with the month first and with the day first."""
    if not is_date_text(periods):
        return set()
    starts_with_year = periods[0][:4].isdigit()
    day_first_choices = [False] if starts_with_year else [False, True]
    orders = set()
    # Try one format for all the dates before allowing each its own.
    for date_format in (None, "mixed"):
        for day_first in day_first_choices:
            with warnings.catch_warnings(action="ignore"):  # pandas warns when it infers a format.
                dates = pd.to_datetime(
                    pd.Series(periods), "coerce", dayfirst=day_first, utc=True, format=date_format
                )
            if dates.notna().all():
                orders.add(tuple(dates.argsort()))
        if orders:
            break
    return orders


def _order_by_numbers(periods: list[str]) -> set[Order]:
    """Order periods that differ only in their numbers, such as "wave 2" or "term 1, 2024".

    Either one number varies, or a full year varies together with subdivisions of the year.
    """
    templates = {re.sub(r"\d+", "0", period) for period in periods}
    if len(templates) > 1 or _COUNTS_BACKWARDS.search(periods[0]):
        return set()
    digit_runs = [re.findall(r"\d+", period) for period in periods]
    # The stable sort moves full years to the front, and keeps the other numbers in their order.
    keys = [
        tuple(sorted(map(int, runs), key=lambda number: number < _MIN_FULL_YEAR))
        for runs in digit_runs
    ]
    varying = [numbers for numbers in zip(*keys, strict=True) if len(set(numbers)) > 1]
    if not varying:
        return set()
    leading = varying[0]
    if len(varying) > 1 and min(leading) < _MIN_FULL_YEAR:
        return set()
    may_be_short_years = all(len(runs[0]) == 2 for runs in digit_runs) and max(leading) < 100
    if may_be_short_years and np.diff(sorted(leading)).max() > _MAX_SHORT_YEAR_STEP:
        return set()
    return {_argsort(keys)}
