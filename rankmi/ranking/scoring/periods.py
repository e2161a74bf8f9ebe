"""Rows in periods: each is ranked within its own, and compared with its previous one."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.ties import rank_scores
from rankmi.errors import InputError
from rankmi.features.roles import find_period_columns
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.io.frames import describe_row, get_row_labels
from rankmi.io.table import Table
from rankmi.messages import format_option
from rankmi.names import Name, find_column, quote_text
from rankmi.ranking.scoring.period_order import argsort_periods


@dataclass(frozen=True)
class Periods:
    names: list[Any]  # earliest first; empty without a column of periods
    codes: Array  # each row's period
    members: list[Array]  # each period's rows

    @classmethod
    def single(cls, rows: int) -> "Periods":
        return cls([], np.zeros(rows, np.int32), [np.arange(rows)])

    def compute_ranks(self, scores: Array, is_unscaled: bool) -> Array:
        if is_unscaled:  # ties are judged to 12 digits, whatever the unit
            scores = scores / (np.nanmax(np.abs(scores), initial=0) or 1.0)
        if not self.names:
            return rank_scores(scores)
        ranks = np.empty(len(scores))
        for rows in self.members:
            ranks[rows] = rank_scores(scores[rows])
        return ranks

    def find_previous_rows(self, labels: pd.Series) -> Array:
        """For each row, that of its label's previous period; -1 if there is none."""
        in_time = pd.Series(np.arange(len(labels))).iloc[np.argsort(self.codes, kind="stable")]
        return in_time.groupby(labels).shift().sort_index().fillna(-1).to_numpy(np.int64)

    def compute_rank_changes(self, ranks: Array, labels: pd.Series) -> tuple[Array, Array]:
        """The places gained since then: in all, and among the rows ranked in both periods."""
        previous = self.find_previous_rows(labels)
        change = np.where(previous < 0, np.nan, ranks[previous] - ranks)
        comparable = np.full(len(ranks), np.nan)
        codes = pd.factorize(labels)[0]
        for members in self.members:
            moved = members[~np.isnan(change[members])]
            for period in np.unique(self.codes[previous[moved]]):
                before, after = match_ranked_rows(self.members[period], members, codes, ranks)
                gained = rank_scores(-ranks[before]) - rank_scores(-ranks[after])
                is_previous = previous[after] == before
                comparable[after[is_previous]] = gained[is_previous]
        return change, comparable


def match_ranked_rows(
    earlier: Array, later: Array, labels: Array, ranks: Array
) -> tuple[Array, Array]:
    """The rows of the labels that are ranked in two periods, in pairs. No label is -1."""
    earlier, later = (rows[(ranks[rows] > 0) & (labels[rows] >= 0)] for rows in (earlier, later))
    _, first, second = np.intersect1d(labels[earlier], labels[later], True, return_indices=True)
    return earlier[first], later[second]


def build_periods(table: Table, label: Name | None, wanted: Name) -> Periods:
    labels = get_row_labels(table, label)
    name = find_column(wanted, list(table.frame.columns))
    column = table.frame[name].reset_index(drop=True)
    if labels is None:
        raise InputError(f"To follow rows over time, name their labels with {format_option('id')}.")
    if column.isna().any():
        row = describe_row(table, label, int(column.isna().argmax()))
        raise InputError(f"Column {quote_text(name)} gives no period for {row}.")
    is_repeat = pd.DataFrame({"label": labels, "period": column}).duplicated() & labels.notna()
    if is_repeat.any():
        place = int(is_repeat.argmax())
        raise InputError(
            f"{quote_text(labels[place])} comes twice in period {_plain(column[place])} of "
            f"{quote_text(name)}. Mend it, or name another label with {format_option('id')}."
        )
    codes, distinct = pd.factorize(column)
    order = argsort_periods(name, pd.Series(distinct))
    codes = np.argsort(order)[codes]
    members = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
    return Periods([_plain(distinct[place]) for place in order], codes, members)


def check_single_period(table: Table, label: Name | None, in_use: Collection[Name]) -> None:
    """In a file of stacked years or indicators, a row would be ranked against itself."""
    if table.long_format and table.long_format.has_years_as_columns:
        raise ambiguous_input_error(table.long_format.hint)
    if not table.rejects_ambiguous_input:
        return
    stacked = find_period_columns(table)
    if label is None and stacked:
        _check_not_outline(table.frame.iloc[:, 0])
    for name in stacked if label is not None else []:
        years = table.frame[name]
        if name not in in_use and (years.groupby(table.frame[label]).nunique() > 1).any():
            latest = format_option("where", {name: _plain(years.max())})
            raise ambiguous_input_error(
                f"The same rows come under several values of {quote_text(name)}. Rank within each with "
                f"{format_option('time', name)}, or pick one with {latest}."
            )


def _check_not_outline(first: pd.Series) -> None:
    names = first.dropna()
    if first.dtype.kind == "O" and names.is_unique and 1 < len(names) <= len(first) / 2:
        raise ambiguous_input_error(
            f"{quote_text(first.name)} names only the first of each row's years. Fill it down, or"
        )


def _plain(period: Any) -> Any:
    period = period.item() if isinstance(period, np.generic) else period
    if isinstance(period, int) or (isinstance(period, float) and np.isfinite(period)):
        return int(period) if period == int(period) else period
    return str(period).removesuffix(" 00:00:00")
