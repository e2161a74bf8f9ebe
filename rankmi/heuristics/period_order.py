"""Guess the order of periods that are written as text."""

import re
import warnings

import numpy as np
import pandas as pd

from rankmi.heuristics.dates import is_date_text

Order = tuple[int, ...]  # the places of the periods, earliest first

_MONTHS = "january february march april may june july august september october november december"
_MONTH_AND_NUMBER = re.compile(r"([a-z]{3,9})\.?[-/ ']*(\d\d)")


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
