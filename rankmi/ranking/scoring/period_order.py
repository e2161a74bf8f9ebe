"""The order of periods that are written as text. Where it is not plain, the user must give it."""

import datetime
import re
import warnings

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.encoding import to_sortable
from rankmi.errors import InputError
from rankmi.heuristics.dates import is_date_text
from rankmi.messages import format_option
from rankmi.names import Name, normalise_name, quote_list, quote_text

Order = tuple[int, ...]  # the places of the periods, earliest first

_MONTHS = "january february march april may june july august september october november december"
_MONTH_AND_NUMBER = re.compile(r"([a-z]{3,9})\.?[-/ ']*(\d\d)")


def argsort_periods(name: Name, periods: pd.Series) -> Array:
    if values := to_sortable(periods):
        return np.argsort(values[0])
    if all(isinstance(period, datetime.date | pd.Period) for period in periods):
        return np.argsort(periods.to_numpy(object))
    texts = [normalise_name(period) for period in periods]
    orders = {(0,)} if len(texts) == 1 else _by_month(texts) or _by_date(texts) or _by_number(texts)
    if len(orders) == 1:
        return np.array(orders.pop())
    way_on = format_option("order", {name: ["FIRST", "...", "LAST"]})
    raise InputError(
        f"The order of the periods in {quote_text(name)} is not plain: {quote_list(periods, 12)}. List "
        f"them with {way_on}, or write them as years or as 2024-01-31."
    )


def _order_of(keys: list[tuple[int, ...]]) -> Order:
    return tuple(sorted(range(len(keys)), key=keys.__getitem__))


def _month(text: str) -> int:
    """From 1; 0 for any other word."""
    word = text.removesuffix(".")
    matches = (n for n, month in enumerate(_MONTHS.split(), 1) if month.startswith(word))
    return next(matches, 0) if len(word) >= 3 else 0


def _by_month(texts: list[str]) -> set[Order]:
    """November, December and January are in two years. Jan-24 may hold a year or a day."""
    months = list(map(_month, texts))
    if all(months):
        rising = sorted(months)
        steps = np.diff(rising, prepend=rising[-1] - 12)
        start = rising[int(steps.argmax())]  # after the longest pause
        return {_order_of([((month - first) % 12,) for month in months]) for first in (1, start)}
    parts = [_MONTH_AND_NUMBER.fullmatch(text) for text in texts]
    pairs = [(_month(part[1]), int(part[2])) for part in parts if part and _month(part[1])]
    if len(pairs) < len(texts):
        return set()
    return {_order_of([pair[::way] for pair in pairs]) for way in (1, -1)}


def _by_date(texts: list[str]) -> set[Order]:
    """Read month first, and day first."""
    if not is_date_text(texts):
        return set()
    orders = set()
    for form in (None, "mixed"):
        for day_first in [False] if texts[0][:4].isdigit() else [False, True]:
            with warnings.catch_warnings(action="ignore"):  # pandas warns when it infers a format
                dates = pd.to_datetime(pd.Series(texts), "coerce", day_first, utc=True, format=form)
            if dates.notna().all():
                orders.add(tuple(dates.argsort()))
        if orders:
            break
    return orders


def _by_number(texts: list[str]) -> set[Order]:
    """Texts that differ only in their numbers: one each, or a full year and what lies within it."""
    if len({re.sub(r"\d+", "0", text) for text in texts}) > 1:
        return set()
    digits = [re.findall(r"\d+", text) for text in texts]
    keys = [tuple(sorted(map(int, each), key=lambda number: number < 1000)) for each in digits]
    varying = [column for column in zip(*keys, strict=True) if len(set(column)) > 1]
    if not varying or (len(varying) > 1 and min(varying[0]) < 1000):
        return set()
    are_short_years = all(len(each[0]) == 2 for each in digits)
    steps = np.diff(sorted(varying[0]))
    if are_short_years and max(varying[0]) < 100 and steps.max() > 50:  # as from 99 to 00
        return set()
    return {_order_of(keys)}
