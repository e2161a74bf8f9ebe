"""Columns that a saved model or basis asks for by name, in a table of any number of rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.encoding import to_floats, to_sortable
from rankmi.errors import ColumnNotFoundError, InputError
from rankmi.features.roles import find_period_columns
from rankmi.heuristics.dates import is_date_column
from rankmi.heuristics.labels import find_label_column
from rankmi.io.columns import to_ordered_categorical
from rankmi.io.frames import TableLike, as_table
from rankmi.io.options import TableOptions
from rankmi.io.read import is_file_input
from rankmi.io.table import Table
from rankmi.names import Name, as_list, build_column_finder, find_column, quote_list, quote_text


@dataclass(frozen=True)
class SavedColumns:
    table: Table
    rows: Array  # all of them take part
    columns: dict[str, pd.Series]  # by the names asked for; ordered text has the saved levels
    label: Name | None
    skipped: dict[Name, str]


def read_saved_columns(
    data: TableLike,
    options: TableOptions,
    names: Sequence[str],
    levels: Mapping[str, Sequence[Any]],
    saved_label: str | None,
    owner: str,
) -> SavedColumns:
    request = options.request
    file = options.file
    if is_file_input(data):  # a frame's text gets the saved levels below
        file = replace(file, order={**(file.order or {}), **dict[Name, Any](levels.items())})
    wanted = replace(options, file=file, request=replace(request, columns=names, exclude=()))
    try:
        table = as_table(data, wanted)
        frame = table.frame
        headers = list(table.frame.columns)
        used = list(map(build_column_finder(headers), names))
    except ColumnNotFoundError as error:
        raise ColumnNotFoundError(f"{error} The {owner} needs {quote_list(names, 12)}.") from None
    if left_out := request.find_excluded(headers).intersection(used):
        raise InputError(f"The {owner} needs {quote_list(left_out)}, which the options leave out.")

    columns = {
        name: _with_saved_levels(frame[header], name, levels.get(name))
        for name, header in zip(names, used, strict=True)
    }
    period = [find_column(name, headers) for name in as_list(request.time)]
    taken = {*used, *period}
    spare = [header for header in headers if header not in taken]
    label: Name | None
    if request.ids:
        label = request.find_label(headers)
    elif saved_label in spare:
        label = saved_label
    else:
        texts = [
            n for n in spare if to_sortable(frame[n]) is None and not is_date_column(n, frame[n])
        ]
        label = find_label_column(frame, texts, period or find_period_columns(table)[:1])
    reasons = dict.fromkeys(spare, "excluded") | dict.fromkeys(period, "identifier")
    reasons[label] = "label"
    return SavedColumns(
        table,
        np.arange(len(frame)),
        columns,
        label,
        {n: reasons[n] for n in headers if n in reasons},
    )


def _with_saved_levels(series: pd.Series, name: str, levels: Sequence[Any] | None) -> pd.Series:
    if levels is not None:
        return pd.Series(
            to_ordered_categorical(name, series.astype(object).to_numpy(), levels, []), name=name
        )
    if isinstance(series.dtype, pd.CategoricalDtype):
        return series.astype(object)  # its codes are not the numbers that were saved
    return series


def require_numbers(series: pd.Series) -> Array:
    """Floats with NaN for gaps; ordered levels count from 0."""
    if values := to_sortable(series):
        return to_floats(values)
    if series.notna().any():
        cells = series.dropna()
        words = cells[pd.to_numeric(cells.astype(str), errors="coerce").isna()]
        sample = quote_text((words if len(words) else cells).iloc[0])
        raise InputError(
            f"Column {quote_text(series.name)} must hold numbers, but has text: {sample}."
        )
    return np.full(len(series), np.nan)


def get_ordered_levels(frame: pd.DataFrame, names: Sequence[Name]) -> dict[str, list[Any]]:
    """Of those columns that are ordered text."""
    dtypes = {str(name): frame[name].dtype for name in names}
    return {
        n: d.categories.tolist() for n, d in dtypes.items() if isinstance(d, pd.CategoricalDtype)
    }
