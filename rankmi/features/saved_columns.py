"""Read the columns that a saved model or basis needs from a new table.

Unlike `encode_features`, this ranks nothing and skips none of those columns, so the table may have
any number of rows.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.encoding import to_floats, to_sortable
from rankmi.errors import ColumnNotFoundError, InputError
from rankmi.features.aggregates import leave_out_aggregates
from rankmi.features.roles import detect_label
from rankmi.heuristics.dates import is_date_column
from rankmi.io.columns import to_ordered_categorical
from rankmi.io.frames import TableLike, as_table, get_column_names
from rankmi.io.options import SavedLevels, TableOptions
from rankmi.io.read import is_file_input
from rankmi.io.table import Table
from rankmi.names import Name, as_list, build_column_finder, find_column, quote_list, quote_text

_MAX_NAMES_IN_ERROR = 12


@dataclass(frozen=True)
class SavedColumns:
    """The columns of a new table that a saved model or basis uses."""

    table: Table
    rows: Array  # (n_rows,) the indices of all rows of `table`, since none is dropped
    columns: dict[str, pd.Series]  # by saved name; ordered text has the saved levels
    label: Name | None  # the column that names the rows
    skipped: dict[Name, str]  # the reason for each other column, in table order


def read_saved_columns(
    data: TableLike,
    options: TableOptions,
    names: Sequence[str],
    levels: Mapping[str, Sequence[Any]],
    saved_label: str | None,
    needed_by: str,
) -> SavedColumns:
    """Read a table and return the columns called `names`, or raise an error if any is absent.

    `levels` gives the saved levels of each ordered text column, and `saved_label` is the column
    that named the rows of the original table. `needed_by` is "model" or "basis", for messages.
    """
    request = options.request
    file_options = options.file
    if is_file_input(data):  # The text of a frame gets its levels from `_apply_saved_levels`.
        order: dict[Name, Any] = dict(file_options.order or {})
        order.update({name: SavedLevels(saved) for name, saved in levels.items()})
        file_options = replace(file_options, order=order)
    read_request = replace(request, columns=names)
    try:
        table = as_table(data, replace(options, file=file_options, request=read_request))
        table = leave_out_aggregates(table, options)
        headers = get_column_names(table.frame)
        used = list(map(build_column_finder(headers), names))
    except ColumnNotFoundError as error:
        needed = quote_list(names, _MAX_NAMES_IN_ERROR)
        raise ColumnNotFoundError(f"{error} The {needed_by} needs {needed}.") from None
    if excluded := request.find_excluded(headers).intersection(used):
        raise InputError(
            f"The {needed_by} needs {quote_list(excluded)}, which the options leave out."
        )

    columns = {
        name: _apply_saved_levels(table.frame[header], name, levels.get(name))
        for name, header in zip(names, used, strict=True)
    }
    time_columns = [find_column(name, headers) for name in as_list(request.time)]
    taken = {*used, *time_columns}
    unused = [header for header in headers if header not in taken]

    label = request.find_label(headers)
    if label is None or label in table.withheld:
        shown = [header for header in unused if header not in table.withheld]
        label = saved_label if saved_label in shown else _detect_label(table, shown, time_columns)

    reasons = dict.fromkeys(unused, "excluded") | dict.fromkeys(time_columns, "identifier")
    reasons[label] = "label"
    skipped = {header: reasons[header] for header in headers if header in reasons}
    return SavedColumns(table, np.arange(len(table.frame)), columns, label, skipped)


def _apply_saved_levels(series: pd.Series, name: str, levels: Sequence[Any] | None) -> pd.Series:
    """Return the column as an ordered categorical if it has saved levels, and else as values."""
    if levels is not None:
        cells = series.astype(object).to_numpy()
        return pd.Series(to_ordered_categorical(name, cells, levels, []), name=name)
    if isinstance(series.dtype, pd.CategoricalDtype):
        # The saved column held numbers, so the values are needed and not their category codes.
        return series.astype(object)
    return series


def _detect_label(table: Table, unused: list[Name], time_columns: list[Name]) -> Name | None:
    """Return the first unused text column that identifies the rows, or None."""
    frame = table.frame
    text_columns = [
        name
        for name in unused
        if to_sortable(frame[name]) is None and not is_date_column(name, frame[name])
    ]
    return detect_label(table, text_columns, time_columns)


def require_numbers(series: pd.Series) -> Array:
    """Return a column as floats (n_rows,), or raise an `InputError` if it holds text.

    A missing value becomes NaN, and ordered levels count from 0.
    """
    if sortable := to_sortable(series):
        return to_floats(sortable)
    cells = series.dropna()
    if cells.empty:
        return np.full(len(series), np.nan)
    non_numeric = cells[pd.to_numeric(cells.astype(str), errors="coerce").isna()]
    example = cells.iloc[0] if non_numeric.empty else non_numeric.iloc[0]
    raise InputError(
        f"Column {quote_text(series.name)} must hold numbers, but it holds the text "
        f"{quote_text(example)}."
    )


def get_ordered_levels(frame: pd.DataFrame, names: Sequence[Name]) -> dict[str, list[Any]]:
    """Return the levels, from low to high, of each of the named columns that is categorical."""
    dtypes = {str(name): frame[name].dtype for name in names}
    return {
        name: dtype.categories.tolist()
        for name, dtype in dtypes.items()
        if isinstance(dtype, pd.CategoricalDtype)
    }
