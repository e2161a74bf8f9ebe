"""Whatever a user calls a table, as a DataFrame."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rankmi.engine.tiles import spans
from rankmi.errors import InputError
from rankmi.files import FilePath
from rankmi.kernels.columns import Array
from rankmi.names import Name, told_apart
from rankmi.tables.options import ColumnOptions, Source
from rankmi.tables.read import Table, load, padded_codes

Values = pd.Series | pd.Categorical | np.ndarray | Sequence[object]  # one for each row
TableLike = pd.DataFrame | np.ndarray | FilePath | Mapping[str, Values] | Sequence[Values]


def as_table(data: TableLike | Table, wanted: ColumnOptions) -> Table:
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        return load(data if isinstance(data, Source) else Source(data), wanted)
    frame = _as_frame(data).copy(deep=False)
    names, notes = told_apart(frame.columns)
    frame.columns = name_index(names)
    return Table(frame, np.arange(len(frame)), notes, [], wanted.unused(names))


def _as_frame(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    try:
        if isinstance(data, dict) or np.ndim(data) == 2:
            return pd.DataFrame(_by_columns(data), copy=False)
    except (TypeError, ValueError):
        pass
    raise InputError("data must be a DataFrame, a 2-D array or the path of a file.")


def _by_columns(data: Any) -> Any:
    """An array with each column in one piece. Turned in blocks, it stays within the cache."""
    if type(data) is not np.ndarray or data.flags.f_contiguous:
        return data
    turned = np.empty_like(data, order="F")
    for rows in spans(len(data), 128):
        turned[rows] = data[rows]
    return turned


def name_index(names: Sequence[Name]) -> pd.Index:
    """Names that are tuples stay single names."""
    return pd.Index(names, tupleize_cols=False)


def row_labels(frame: pd.DataFrame, label: Name | None) -> pd.Series | None:
    """A copy of what names the rows: the label column, or else an index that is no mere count."""
    if label is not None:
        labels = frame[label].reset_index(drop=True).copy()
        if width := padded_codes(frame).get(label):
            return labels.map(lambda code: f"{int(code):0{width}}", na_action="ignore")
        return labels
    if frame.index.dtype.kind in "iu" and frame.index.name is None:
        return None
    return pd.Series(frame.index.to_flat_index())


def as_ids(labels: pd.Series | None, rows: int) -> Array:
    """The labels as text, and None for a row that has none."""
    if labels is None:
        return np.full(rows, None, object)
    pairs = zip(labels, labels.isna(), strict=True)
    return np.array([None if is_gap else str(label) for label, is_gap in pairs], object)
