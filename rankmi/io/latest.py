"""The `latest` option, which reduces a panel to each label's most recent value in each column."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.encoding import to_sortable
from rankmi.errors import InputError
from rankmi.heuristics import cells
from rankmi.heuristics.column_kinds import is_code_column
from rankmi.heuristics.dates import is_date_column
from rankmi.heuristics.labels import find_label_column
from rankmi.io.arrow import build_frame
from rankmi.io.missing_codes import MAX_LABEL_CANDIDATES
from rankmi.io.options import ColumnRequest
from rankmi.io.period_order import argsort_periods
from rankmi.io.table import Table
from rankmi.messages import format_option
from rankmi.names import Name, find_column, find_exact_matches, format_count, quote_list, quote_text

_MAX_RANGES_LISTED = 20
_MAX_COLUMNS_PER_RANGE = 20


def keep_latest_values(table: Table, request: ColumnRequest) -> Table:
    """Return a table with one row for each label, in the order in which the labels first appear.

    Each column holds the label's most recent value that is not missing. The column of periods holds
    the most recent period that gave the row a value.
    """
    frame = table.frame
    names: list[Name] = list(frame.columns.tolist())
    time = find_column(request.time, names)
    label = _find_label(table, request, time)
    label_codes = pd.factorize(frame[label])[0]
    period_codes, periods = _encode_periods(frame[time])
    _check_rows_can_be_ordered(table, label, time, label_codes, period_codes)

    # In this order, each label's rows lie together, with the most recent last.
    order = np.lexsort((period_codes, label_codes))
    starts = np.flatnonzero(np.diff(label_codes[order], prepend=-1))
    ends = np.append(starts[1:], len(order)) - 1

    described = _find_described_columns(table, request, label, time)
    newest = np.full(len(starts), -1)  # for each label, an index into `order`
    columns = {}
    period_ranges = {}
    for name, (_, column) in zip(names, frame.items(), strict=True):
        valid_indices = np.where(column.notna().to_numpy()[order], np.arange(len(order)), -1)
        last_valid = np.maximum.reduceat(valid_indices, starts)
        # A label that has no value takes the missing one of its last row.
        columns[name] = column.array.take(order[np.where(last_valid < 0, ends, last_valid)])
        if name in described:
            newest = np.maximum(newest, last_valid)
            used = period_codes[order[last_valid[last_valid >= 0]]]
            used = used[used >= 0]
            if len(used):
                first, last = periods[used.min()], periods[used.max()]
                period_ranges[name] = first if first == last else f"{first} to {last}"

    rows = order[np.where(newest < 0, ends, newest)]
    columns[time] = frame[time].array.take(rows)
    shown_label = None if label in table.withheld else label
    return replace(
        table,
        frame=build_frame(list(columns.values()), names).set_axis(frame.index[rows]),
        positions=table.positions[rows],
        notes=[_describe_ranges(shown_label, period_ranges), *table.notes],
        period_ranges=period_ranges,
    )


def _find_label(table: Table, request: ColumnRequest, time: Name) -> Name:
    """Return the column that identifies the rows from one period to the next."""
    frame = table.frame
    names: list[Name] = list(frame.columns.tolist())
    if (given := request.find_label(names)) is not None:
        return given

    texts = []
    codes = []
    for name in names[:MAX_LABEL_CANDIDATES]:
        if name in (time, table.stacked_by) or is_date_column(name, frame[name]):
            continue
        if (values := to_sortable(frame[name])) is None:
            texts.append(name)
        elif name in table.formats.code_widths or is_code_column(name, values):
            codes.append(name)
    saved_index = [name for name in table.saved_index if name != time]
    if (label := find_label_column(frame, texts + saved_index + codes, [time])) is not None:
        return label
    raise InputError(
        f"{format_option('latest')} keeps one row for each label, but no column tells the rows of "
        f"a period apart. Name the column of labels with {format_option('id')}."
    )


def _encode_periods(column: pd.Series) -> tuple[Array, list[str]]:
    """Return each row's index among the periods, or -1 for none, and the periods in time order."""
    codes, distinct = pd.factorize(column)
    if not len(distinct):
        return codes, []
    order = argsort_periods(column.name, pd.Series(distinct))
    sorted_codes = np.where(codes < 0, -1, np.argsort(order)[codes])
    return sorted_codes, list(map(_format_period, distinct[order].tolist()))


def _format_period(period: Any) -> str:
    return cells.to_text(period).removesuffix(" 00:00:00")


def _check_rows_can_be_ordered(
    table: Table, label: Name, time: Name, label_codes: Array, period_codes: Array
) -> None:
    """Raise `InputError` unless each row has a label, and a period that its label has only once.

    A label's only row needs no period, since it has no other row to be compared with.
    """
    latest = format_option("latest")
    if n_unlabelled := np.count_nonzero(label_codes < 0):
        raise InputError(
            f"{latest} keeps one row for each label, but column {quote_text(label)} is empty in "
            f"{format_count(int(n_unlabelled), 'row')}. Name another column with "
            f"{format_option('id')}, or add {format_option('where_not', {label: ''})}."
        )

    def describe_label(is_flagged: Array) -> str:
        if label in table.withheld:
            return f"One label in column {quote_text(label)}"
        return f"The label {quote_text(table.frame[label].iloc[is_flagged.argmax()])}"

    is_undated = (period_codes < 0) & (np.bincount(label_codes)[label_codes] > 1)
    if is_undated.any():
        raise InputError(
            f"{describe_label(is_undated)} has a row with no period in column {quote_text(time)}, "
            f"so {latest} cannot tell which of its rows is the most recent. Fill in the period, or "
            f"add {format_option('where_not', {time: ''})}."
        )
    is_repeat = pd.DataFrame({"label": label_codes, "time": period_codes}).duplicated().to_numpy()
    if is_repeat.any():
        period = _format_period(table.frame[time].tolist()[is_repeat.argmax()])
        raise InputError(
            f"{describe_label(is_repeat)} appears twice in period {period} of column "
            f"{quote_text(time)}, so {latest} cannot tell which row to take. Keep one with "
            f"{format_option('where')}, or name another column of labels with "
            f"{format_option('id')}."
        )


def _find_described_columns(
    table: Table, request: ColumnRequest, label: Name, time: Name
) -> set[Name]:
    """Return the columns whose age matters: those in use, apart from text such as a code."""
    frame = table.frame
    names: list[Name] = list(frame.columns.tolist())
    ordered = {
        name
        for name, dtype in zip(names, frame.dtypes, strict=True)
        if dtype.kind != "O" or to_sortable(frame[name]) is not None
    }
    with_a_role = find_exact_matches([*request.required, *request.auxiliary], names)
    return (ordered - table.unused).union(with_a_role) - table.withheld - {label, time}


def _describe_ranges(label: Name | None, period_ranges: dict[Name, str]) -> str:
    """Return the note that gives the earliest and the latest period of each column's values."""
    columns_by_range = defaultdict(list)
    for name, periods in period_ranges.items():
        columns_by_range[periods].append(name)
    ranges = [
        f"{periods} for {quote_list(names, _MAX_COLUMNS_PER_RANGE)}"
        for periods, names in columns_by_range.items()
    ]
    if len(ranges) > _MAX_RANGES_LISTED:
        n_unlisted = sum(map(len, list(columns_by_range.values())[_MAX_RANGES_LISTED:]))
        ranges[_MAX_RANGES_LISTED:] = [f"other periods for {format_count(n_unlisted, 'column')}"]
    each_row = "each label" if label is None else f"each label in {quote_text(label)}"
    note = f"Kept the most recent value of each column for {each_row}."
    return f"{note} The values date from {'; '.join(ranges)}." if ranges else note
