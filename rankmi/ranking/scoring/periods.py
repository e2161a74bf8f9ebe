"""Panel data: ranking the rows within each period, and following each label over time."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.ties import rank_scores
from rankmi.errors import InputError
from rankmi.features.roles import find_excluded_label, find_period_columns
from rankmi.heuristics import recurring_labels
from rankmi.io.ambiguity import ambiguous_input_error
from rankmi.io.frames import describe_row, get_row_labels
from rankmi.io.keep import find_kept_columns
from rankmi.io.period_order import argsort_periods
from rankmi.io.table import Table
from rankmi.messages import format_option, is_command_line
from rankmi.names import Name, find_column, quote_text


@dataclass(frozen=True)
class Periods:
    """The assignment of a table's rows to periods.

    Attributes
    ----------
    names : list
        The periods, earliest first. It is empty if the table has no column of periods, and all rows
        then share period 0.
    codes : ndarray of shape (n_rows,)
        Each row's period, as a position in `members`.
    members : list of ndarray
        The rows of each period, earliest period first.
    """

    names: list[Any]
    codes: Array
    members: list[Array]

    @classmethod
    def single(cls, n_rows: int) -> "Periods":
        """Return one unnamed period that holds every row."""
        return cls([], np.zeros(n_rows, np.int32), [np.arange(n_rows)])

    def compute_ranks(self, scores: Array, is_unscaled: bool) -> Array:
        """Return each row's rank within its period, with shape (n_rows,).

        The highest score has rank 1, tied rows share their best rank, and NaN stays NaN.
        """
        if is_unscaled:
            # Dividing by the largest score makes the tolerance for ties independent of the unit.
            scores = scores / (np.nanmax(np.abs(scores), initial=0) or 1.0)
        if not self.names:
            return rank_scores(scores)
        ranks = np.empty(len(scores))
        for rows in self.members:
            ranks[rows] = rank_scores(scores[rows])
        return ranks

    def find_previous_rows(self, labels: pd.Series) -> Array:
        """Return each row's latest earlier row with the same label, or -1, with shape (n_rows,)."""
        time_order = np.argsort(self.codes, kind="stable")
        rows_in_time_order = pd.Series(np.arange(len(labels))).iloc[time_order]
        previous_rows = rows_in_time_order.groupby(labels).shift()
        return previous_rows.sort_index().fillna(-1).to_numpy(np.int64)

    def compute_rank_changes(self, ranks: Array, labels: pd.Series) -> tuple[Array, Array]:
        """Return how much each row's rank has improved since its label's previous period.

        The first array is the plain change in rank. The second is the comparable change, which
        counts only the labels that are ranked in both periods. Both have shape (n_rows,), and are
        NaN where either rank is missing.
        """
        previous_rows = self.find_previous_rows(labels)
        change = np.where(previous_rows < 0, np.nan, ranks[previous_rows] - ranks)

        comparable_change = np.full(len(ranks), np.nan)
        label_codes = pd.factorize(labels)[0]
        for rows in self.members:
            rows_with_change = rows[~np.isnan(change[rows])]
            # A label can skip a period, so these rows can have different previous periods.
            for earlier_period in np.unique(self.codes[previous_rows[rows_with_change]]):
                earlier_rows = self.members[earlier_period]
                before, after = match_ranked_rows(earlier_rows, rows, label_codes, ranks)
                improvement = rank_scores(-ranks[before]) - rank_scores(-ranks[after])
                is_consecutive = previous_rows[after] == before
                comparable_change[after[is_consecutive]] = improvement[is_consecutive]
        return change, comparable_change


def match_ranked_rows(
    earlier_rows: Array, later_rows: Array, label_codes: Array, ranks: Array
) -> tuple[Array, Array]:
    """Return the earlier and the later row of each label that is ranked in both of two periods.

    Both results have shape (n_matched,). `label_codes` and `ranks` have shape (n_rows,), and the
    code of a row without a label is -1.
    """

    def keep_ranked_and_labelled(rows: Array) -> Array:
        return rows[(ranks[rows] > 0) & (label_codes[rows] >= 0)]

    earlier_rows = keep_ranked_and_labelled(earlier_rows)
    later_rows = keep_ranked_and_labelled(later_rows)
    _, earlier_matches, later_matches = np.intersect1d(
        label_codes[earlier_rows], label_codes[later_rows], assume_unique=True, return_indices=True
    )
    return earlier_rows[earlier_matches], later_rows[later_matches]


def build_periods(table: Table, label: Name | None, time: Name) -> Periods:
    """Return the periods that the column `time` defines, in chronological order.

    Raise `InputError` unless the table has labels, each row has a period, and no label is repeated
    within a period.
    """
    labels = get_row_labels(table, label)
    name = find_column(time, list(table.frame.columns))
    row_periods = table.frame[name].reset_index(drop=True)
    if labels is None:
        raise InputError(
            "The rows have no labels, so they cannot be followed over time. Name the column of "
            f"labels with {format_option('id')}."
        )
    if row_periods.isna().any():
        row_name = describe_row(table, label, int(row_periods.isna().argmax()))
        raise InputError(
            f"Column {quote_text(name)} gives no period for {row_name}. Fill in the period, or "
            "remove the row."
        )
    _check_labels_are_unique(labels, row_periods, name)

    unsorted_codes, distinct = pd.factorize(row_periods)
    order = argsort_periods(name, pd.Series(distinct))
    codes = np.argsort(order)[unsorted_codes]
    period_ends = np.bincount(codes).cumsum()
    members = np.split(np.argsort(codes, kind="stable"), period_ends[:-1])
    return Periods([_simplify_period(distinct[code]) for code in order], codes, members)


def _check_labels_are_unique(labels: pd.Series, row_periods: pd.Series, name: Name) -> None:
    """Raise if a label appears more than once in one period of the column `name`."""
    pairs = pd.DataFrame({"label": labels, "period": row_periods})
    is_repeat = pairs.duplicated() & labels.notna()
    if is_repeat.any():
        row = int(is_repeat.argmax())
        raise InputError(
            f"The label {quote_text(labels[row])} appears twice in period "
            f"{_simplify_period(row_periods[row])} of column {quote_text(name)}. Correct the "
            f"table, or name another column of labels with {format_option('id')}."
        )


def check_single_period(table: Table, label: Name | None, in_use: Collection[Name]) -> None:
    """Raise if the table seems to hold several rows for each label, although `time` is not set.

    In a file of stacked years or indicators, a label would be ranked against itself. The columns in
    `in_use` are indicators, so they are never taken for periods.
    """
    if table.long_format and table.long_format.has_years_as_columns:
        raise ambiguous_input_error(table.long_format.hint, keep=table.long_format.options["pivot"])
    if not table.rejects_ambiguous_input:
        return
    frame = table.frame
    period_columns = find_period_columns(table)
    if label is None:
        label = find_excluded_label(table)  # Excluding the labels must not let the periods mix.
    if label is None and period_columns and not _is_kept(table, frame.columns[0]):
        _check_labels_are_filled_down(frame.iloc[:, 0])
    recurring = recurring_labels.find_likeliest_labels(frame, in_use) if label is None else label
    if recurring is None or _is_kept(table, recurring):
        return

    labels = frame[recurring]
    if label is not None:
        for name in period_columns:
            if name not in in_use and (frame[name].groupby(labels).nunique() > 1).any():
                raise _make_pooled_periods_error(frame[name], labels, needs_id=False)
    if not recurring_labels.mostly_recur(labels):
        return
    if (name := recurring_labels.find_named_periods(frame, recurring)) is not None:
        if name not in in_use:
            raise _make_pooled_periods_error(frame[name], labels, needs_id=label is None)
    elif (n_sections := recurring_labels.count_unnamed_sections(frame, recurring)) > 1:
        raise InputError(
            f"The labels in column {quote_text(recurring)} recur in {n_sections:,} sections of the "
            "table, so each would be ranked against itself. Add a column of periods and name it "
            f"with {format_option('time')}, or give the range of one section with "
            f"{format_option('cells')}. {_advise_pooling(labels, needs_id=label is None)}"
        )


def _is_kept(table: Table, name: Name) -> bool:
    return table.source is not None and bool(find_kept_columns(table.source.keep, [name]))


def _make_pooled_periods_error(
    row_periods: pd.Series, labels: pd.Series, needs_id: bool
) -> InputError:
    """Return the error for labels that recur under several values of a column of periods.

    `needs_id` says that the column of labels is not yet recognised as such.
    """
    name = row_periods.name
    rank_within = format_option("time", name)
    if needs_id:
        rank_within = _add_id_option(rank_within, labels.name)
    periods = row_periods.dropna()
    latest = periods.max() if periods.dtype.kind in "iufM" else periods.iloc[-1]
    keep_one = format_option("where", {name: _simplify_period(latest)})
    return InputError(
        f"The same labels appear under several values of column {quote_text(name)}. Rank within "
        f"each period with {rank_within}, or keep one period with {keep_one}. "
        f"{_advise_pooling(labels, needs_id)}"
    )


def _advise_pooling(labels: pd.Series, needs_id: bool) -> str:
    options = format_option("keep", labels.name)
    # A column of numbers that is kept, and is not the label, could become an indicator.
    if needs_id and pd.api.types.is_numeric_dtype(labels):
        options = _add_id_option(options, labels.name)
    return f"To rank all the rows together, add {options}."


def _add_id_option(options: str, label: Name) -> str:
    separator = " " if is_command_line() else ", "
    return options + separator + format_option("id", label)


def _check_labels_are_filled_down(first_column: pd.Series) -> None:
    """Raise if the column gives each label only on its first row, as an outline layout does."""
    labels = first_column.dropna()
    is_text = first_column.dtype.kind == "O"
    if is_text and labels.is_unique and 1 < len(labels) <= len(first_column) / 2:
        raise InputError(
            f"Column {quote_text(first_column.name)} gives each label only for its first year. "
            "Fill it down, so that every row has a label. "
            f"{_advise_pooling(first_column, needs_id=False)}"
        )


def _simplify_period(period: Any) -> Any:
    """Return a period as an int, a float or text, so that 2020.0 is 2020 and a date has no time."""
    if isinstance(period, np.generic):
        period = period.item()
    if isinstance(period, int) or (isinstance(period, float) and np.isfinite(period)):
        return int(period) if period == int(period) else period
    return str(period).removesuffix(" 00:00:00")
