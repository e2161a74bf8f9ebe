"""Rows in periods: each is ranked within its own, and compared with its previous one."""

import datetime
import re
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rankmi.attributes.encoding import sortable
from rankmi.attributes.frames import row_name
from rankmi.attributes.ties import places
from rankmi.errors import InputError
from rankmi.kernels.columns import Array
from rankmi.names import Name, find, listed, quoted
from rankmi.ranking.composite import Origin
from rankmi.spelling import file_option, option
from rankmi.tables.dates import is_date_text


@dataclass(frozen=True)
class Periods:
    names: list[Any]  # earliest first; empty without a column of periods
    codes: Array  # each row's period
    members: list[Array]  # each period's rows

    @classmethod
    def one(cls, rows: int) -> "Periods":
        return cls([], np.zeros(rows, np.int32), [np.arange(rows)])

    def ranks(self, scores: Array, is_unscaled: bool) -> Array:
        if is_unscaled:  # ties are judged to 12 digits, whatever the unit
            scores = scores / (np.nanmax(np.abs(scores), initial=0) or 1.0)
        if not self.names:
            return places(scores)
        ranks = np.empty(len(scores))
        for rows in self.members:
            ranks[rows] = places(scores[rows])
        return ranks

    def previous_rows(self, labels: pd.Series) -> Array:
        """For each row, that of its label's previous period; -1 if there is none."""
        in_time = pd.Series(np.arange(len(labels))).iloc[np.argsort(self.codes, kind="stable")]
        return in_time.groupby(labels).shift().sort_index().fillna(-1).to_numpy(np.int64)

    def changes(self, ranks: Array, labels: pd.Series) -> tuple[Array, Array]:
        """The places gained since then: in all, and among the rows ranked in both periods."""
        previous = self.previous_rows(labels)
        change = np.where(previous < 0, np.nan, ranks[previous] - ranks)
        comparable = np.full(len(ranks), np.nan)
        codes = pd.factorize(labels)[0]
        for members in self.members:
            moved = members[~np.isnan(change[members])]
            for period in np.unique(self.codes[previous[moved]]):
                before, after = in_both(self.members[period], members, codes, ranks)
                gained = places(-ranks[before]) - places(-ranks[after])
                is_previous = previous[after] == before
                comparable[after[is_previous]] = gained[is_previous]
        return change, comparable


def in_both(earlier: Array, later: Array, labels: Array, ranks: Array) -> tuple[Array, Array]:
    """The rows of the labels that are ranked in two periods, in pairs. No label is -1."""
    earlier, later = (rows[(ranks[rows] > 0) & (labels[rows] >= 0)] for rows in (earlier, later))
    _, first, second = np.intersect1d(labels[earlier], labels[later], True, return_indices=True)
    return earlier[first], later[second]


def periods_of(origin: Origin, wanted: Name, labels: pd.Series | None) -> tuple[Periods, list[str]]:
    table = origin.table
    name = find(wanted, list(table.frame.columns))
    column = table.frame[name].reset_index(drop=True)
    if labels is None:
        raise InputError(f"To follow rows over time, name their labels with {option('id')}.")
    if column.isna().any():
        row = row_name(table, origin.label, int(column.isna().argmax()))
        raise InputError(f"Column {quoted(name)} gives no period for {row}.")
    is_repeat = pd.DataFrame({"label": labels, "period": column}).duplicated() & labels.notna()
    if is_repeat.any():
        place = int(is_repeat.argmax())
        raise InputError(
            f"{quoted(labels[place])} comes twice in period {_plain(column[place])} of "
            f"{quoted(name)}. Mend it, or name another label with {option('id')}."
        )
    codes, distinct = pd.factorize(column)
    order, notes = _in_order(name, pd.Series(distinct))
    codes = np.argsort(order)[codes]
    members = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
    return Periods([_plain(distinct[place]) for place in order], codes, members), notes


def _in_order(name: Name, periods: pd.Series) -> tuple[Array, list[str]]:
    if values := sortable(periods):
        return np.argsort(values[0]), []
    if all(isinstance(period, datetime.date | pd.Period) for period in periods):
        return np.argsort(periods.to_numpy(object)), []
    texts = [str(period) for period in periods]
    way_on = file_option("order", {name: ["first", "second"]})
    orders = _as_dates(texts)
    if len(orders) > 1:
        raise InputError(
            f"The dates in {quoted(name)} may be day first or month first, and their order depends "
            f"on which. Write them as 2024-01-31, or list them with {way_on}."
        )
    if orders:
        return np.array(orders[0]), []
    keys = [_numbers_in(text) for text in texts]
    order = list(range(len(texts)))
    if all(keys):
        order.sort(key=keys.__getitem__)
    shown = listed((texts[place] for place in order), 12)
    return np.array(order), [f"The periods are taken in the order {shown}; {way_on} gives another."]


def _numbers_in(text: str) -> list[int]:
    """Any year first, so that Q1 2020 goes by year."""
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    return sorted(numbers, key=lambda number: number < 1000)


def _as_dates(texts: list[str]) -> list[tuple[int, ...]]:
    """The orders that the texts have as dates, read month first or day first."""
    if not is_date_text(texts):
        return []
    starts_with_year = texts[0][:4].isdigit()
    orders = set()
    for day_first in [False] if starts_with_year else [False, True]:
        with warnings.catch_warnings(action="ignore"):  # pandas warns when it infers a format
            dates = pd.to_datetime(pd.Series(texts), dayfirst=day_first, errors="coerce", utc=True)
        if dates.notna().all():
            orders.add(tuple(dates.argsort()))
    return list(orders)


def _plain(period: Any) -> Any:
    period = period.item() if isinstance(period, np.generic) else period
    if isinstance(period, int) or (isinstance(period, float) and np.isfinite(period)):
        return int(period) if period == int(period) else period
    return str(period).removesuffix(" 00:00:00")
