"""Leave aggregates such as "World" out of a table about countries, before its rows are ranked."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.features.roles import find_period_columns
from rankmi.heuristics.column_kinds import may_be_year_name
from rankmi.heuristics.dates import is_date_column
from rankmi.heuristics.labels import find_label_column
from rankmi.io.arrow import build_frame
from rankmi.io.countries import MAX_TEXT_COLUMNS, find_aggregates
from rankmi.io.frames import get_column_names
from rankmi.io.options import ColumnRequest, TableOptions
from rankmi.io.table import Table
from rankmi.messages import format_option
from rankmi.names import Name, as_list, find_exact_matches, format_count, quote_list

_MAX_LABELS_IN_NOTE = 4


def leave_out_aggregates(table: Table, options: TableOptions) -> Table:
    """Return the table without its aggregates, if the command leaves those out.

    If a filter has left nothing but aggregates, the user wants to compare them, so they stay.
    """
    if not options.request.leaves_out_aggregates or options.file.no_tidy:
        return table
    texts = _collect_text_columns(table, options.request)
    in_table = find_aggregates(texts, options.file)
    if not any(in_table.values()) and not table.aggregates_in_files:
        return table
    label = _find_label(table, texts, options.request)
    if label is None:
        return table

    labels = texts[label] if label in texts else table.frame[label]
    evidence = [(labels, table.aggregates_in_files)]
    # The names may stand beside labels that are codes. A column with fewer values than the labels
    # only says where each row is, as in a table of firms.
    n_labels = labels.nunique()
    evidence += [
        (texts[name], in_table[name]) for name in in_table if texts[name].nunique() >= n_labels
    ]
    is_aggregate = _mark_aggregates(evidence)
    if not is_aggregate.any() or is_aggregate.all():
        return table

    left_out = {row: str(labels.iloc[row]).strip() for row in np.flatnonzero(is_aggregate).tolist()}
    is_hidden = label in table.withheld or labels.iloc[list(left_out)].isna().any()
    note = _describe_left_out(list(dict.fromkeys(left_out.values())), bool(is_hidden))
    return replace(
        table,
        frame=table.frame[~is_aggregate],
        positions=table.positions[~is_aggregate],
        notes=[*table.notes, note],
        left_out_aggregates=left_out,
    )


def _collect_text_columns(table: Table, request: ColumnRequest) -> dict[Name, pd.Series]:
    """Return the first columns of text, any that `id` names, and the index if it holds text."""
    frame = table.frame
    headers = get_column_names(frame)
    names = [name for name, dtype in zip(headers, frame.dtypes, strict=True) if dtype.kind == "O"]
    names = names[:MAX_TEXT_COLUMNS] + find_exact_matches(request.ids, names)
    return {name: frame[name] for name in names} | dict(_iter_index_levels(frame))


def _iter_index_levels(frame: pd.DataFrame) -> Iterator[tuple[Name, pd.Series]]:
    for number, name in enumerate(frame.index.names):
        level = frame.index.get_level_values(number)
        if level.dtype.kind == "O" and name not in frame.columns:
            yield f"index level {number}" if name is None else name, pd.Series(level)


def _find_label(table: Table, texts: dict[Name, pd.Series], request: ColumnRequest) -> Name | None:
    """Return the column or index level that names the rows, even if the user has excluded it."""
    frame = table.frame
    headers = get_column_names(frame)
    if request.ids:
        return request.find_label(headers)
    time_columns = find_exact_matches(as_list(request.time), headers)
    periods = time_columns or find_period_columns(table)[:1]
    columns = {name: frame[name] for name in periods} | texts
    for name in filter(may_be_year_name, frame.index.names):  # A panel may be indexed by year.
        periods.append(name)
        columns[name] = pd.Series(frame.index.get_level_values(frame.index.names.index(name)))
    candidates = [
        name for name in texts if name not in periods and not is_date_column(name, texts[name])
    ]
    arrays = [column.to_numpy(object) for column in columns.values()]
    return find_label_column(build_frame(arrays, list(columns)), candidates, periods)


def _mark_aggregates(evidence: list[tuple[pd.Series, dict[str, bool]]]) -> Array:
    """Return a mask of the rows that one column shows to be aggregates, and that none keeps."""
    is_found = []
    is_kept = []
    for column, aggregates in evidence:
        cells = [str(cell).strip() for cell in column.tolist()]
        is_found.append([cell in aggregates for cell in cells])
        is_kept.append([aggregates.get(cell, False) for cell in cells])
    return np.asarray(np.any(is_found, axis=0) & ~np.any(is_kept, axis=0))


def _describe_left_out(labels: list[str], is_hidden: bool) -> str:
    summary = f"Left out {format_count(len(labels), 'aggregate')} of countries"
    if is_hidden:
        return f"{summary}. To rank one, name it with {format_option('keep')}."
    return (
        f"{summary}: {quote_list(labels, _MAX_LABELS_IN_NOTE)}. "
        f"To rank one, name it, as in {format_option('keep', labels[0])}."
    )
