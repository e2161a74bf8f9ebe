"""Parquet and JSON, whose columns come with their types."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rankmi.errors import InputError, require_extra
from rankmi.tables import cells, delimited, limits
from rankmi.tables.columns import as_cells
from rankmi.tables.layout import NO_ROWS
from rankmi.tables.numbers import END, joined
from rankmi.tables.options import Source
from rankmi.tables.parse import RawTable


def read_parquet(path: Path, source: Source) -> RawTable:
    """A file, or a folder of parts."""
    require_extra("parquet")
    import pyarrow
    import pyarrow.dataset

    try:
        parts = pyarrow.dataset.dataset(path, partitioning="hive")
        limits.check_size(len(parts.schema), len(parts.schema) * parts.count_rows())
        frame = pd.read_parquet(
            path, dtype_backend="numpy_nullable", partitioning=parts.partitioning
        )
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"The Parquet file is damaged or cut off: {error}") from None
    return _raw_table(frame, source.gap_spellings)


def read_json(path: Path, source: Source) -> RawTable:
    """An object on each line."""
    records = []
    with delimited.opened(path, source.encoding) as blocks:
        for number, line in enumerate(delimited.lines_of(blocks), 1):
            try:
                records += [dict(json.loads(line))] if line.strip() else []
            except (ValueError, TypeError, RecursionError):
                raise InputError(
                    f"Line {number} is not a whole JSON object, as JSON Lines needs on each line."
                ) from None
    width = len({key for record in records for key in record})
    limits.check_size(width, width * len(records))
    frame = pd.DataFrame(records, dtype=object)
    columns = [
        joined(cells.spelt(value).replace(END, "") for value in frame[name]) for name in frame
    ]
    return RawTable(list(frame.columns), columns, np.arange(1, len(frame) + 1))


def _raw_table(frame: pd.DataFrame, na_values: list[str]) -> RawTable:
    """Typed columns stay as they are, and text is read as a CSV's would be."""
    if frame.empty:
        raise InputError(NO_ROWS)
    is_row_number = frame.index.name is None and frame.index.dtype.kind in "iu"
    frame = frame.reset_index(drop=is_row_number, allow_duplicates=True)
    gaps = [cells.key(value) for value in na_values]
    columns = [_raw_column(series, gaps) for _, series in frame.items()]
    return RawTable(list(frame.columns), columns, np.arange(1, len(frame) + 1))


def _raw_column(series: pd.Series, gaps: list[object]) -> Any:
    if isinstance(series.dtype, pd.StringDtype):
        return joined(cell.replace(END, "") for cell in as_cells(series))
    if gaps and isinstance(series.dtype, pd.CategoricalDtype):
        levels = series.cat.categories
        series = series.cat.remove_categories([c for c in levels if cells.key(c) in gaps])
    elif gaps and series.dtype.kind in "fiu":
        series = series.mask(series.isin([gap for gap in gaps if not isinstance(gap, str)]))
    is_plain = series.dtype.kind in "fiub" and not series.hasnans
    return series.to_numpy() if is_plain else series.array
