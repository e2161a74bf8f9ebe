"""`read_table`, and the same for the library's own use."""

import tempfile
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rankmi.errors import InputError, require_extra, warn
from rankmi.files import FilePath
from rankmi.names import Name, as_list, find, listed, told_apart
from rankmi.signatures import takes
from rankmi.spelling import option
from rankmi.tables import limits, tidy
from rankmi.tables.columns import as_cells, chosen_rows, counts_rows, typed_columns
from rankmi.tables.dates import is_date, may_be_days
from rankmi.tables.layout import NO_ROWS
from rankmi.tables.numbers import END, Array, joined
from rankmi.tables.options import ColumnOptions, FileOptions, Source
from rankmi.tables.parse import RawTable, parse
from rankmi.tables.sources import fetch
from rankmi.tables.workbooks import sheet_as_csv


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    positions: Array  # of each row among the file's rows of data, before `where`
    notes: list[str]  # on what was dropped or renamed
    cautions: list[str]  # on columns that may mislead a selection
    unused: set[Name]


@dataclass(frozen=True, kw_only=True)
class ReadOptions(ColumnOptions, FileOptions):
    """
    path : path
        The file, or "-" for standard input.
    id : column name, optional
        A column to keep as typed, such as codes with leading zeros.
    """


@takes(ReadOptions)
def read_table(path: FilePath, options: ReadOptions) -> pd.DataFrame:
    """Read a CSV, TSV, workbook or Parquet file as people really save them.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    DataFrame
        After `where`, its index still gives each row's place in the whole.

    Raises
    ------
    InputError
        If the file cannot be read, or can be read in two ways.

    Warns
    -----
    DataWarning
        Of whatever is dropped: titles, units, totals, notes.

    Examples
    --------
    >>> list(read_table("sample_data/graded.csv", where={"stars": 5}, columns=["supplier", "a*"]))
    ['supplier', 'audit', 'age']
    """
    how = {field.name: getattr(options, field.name) for field in fields(FileOptions)}
    table = load(Source(path, **how), options)
    warn(table.notes + table.cautions)
    return table.frame.drop(columns=list(table.unused)) if table.unused else table.frame


def load(source: Source, wanted: ColumnOptions) -> Table:
    """Every column of the file. Faults are passed over in those that will not be used."""
    raw = _raw_table(source, [*as_list(wanted.id), *(source.order or {})])
    names, repeated = told_apart(raw.names)
    raw = replace(raw, names=names)
    rows = chosen_rows(raw, source)
    raw = raw.take(rows) if source.where else raw

    label = [find(name, names) for name in as_list(wanted.id)]
    needed = [find(name, names) for name in wanted.needed()]
    unused = wanted.unused(names) - {*label, *needed}
    typed = typed_columns(raw, source, label, unused)
    index = pd.Index(rows) if source.where else None
    frame = pd.DataFrame(typed, index=index, copy=False)
    cautions = _cautions({name: typed[name] for name in names if name not in unused})
    return Table(frame, rows, raw.notes + repeated, cautions, unused)


def _cautions(columns: dict[Name, Any]) -> list[str]:
    cautions = []
    if counters := [name for name, values in columns.items() if counts_rows(values)]:
        cautions.append(
            f"{listed(counters)} only counts the rows. In a sorted file that gives the ranking "
            f"away; leave it out with {option('exclude')}, or make it the label with "
            f"{option('id')}."
        )
    days = [name for name, values in columns.items() if may_be_days(values)]
    if days := [name for name in days if not is_date(name, pd.Series(columns[name]))]:
        cautions.append(
            f"{listed(days)} may be dates saved as day numbers; if so, use {option('exclude')}."
        )
    return cautions


def _raw_table(source: Source, verbatim: list[Name]) -> RawTable:
    with tempfile.TemporaryDirectory(prefix="rankmi-") as folder:
        path, form = fetch(source, Path(folder))
        notes = []
        if form == "parquet":
            return _parquet(path)
        if form == "workbook":
            path, workbook = Path(folder) / "sheet", path
            notes = sheet_as_csv(workbook, source.sheet, path)
            source = replace(source, sep=",", encoding="utf-8", decimal=None)
        elif source.sheet is not None:
            raise InputError(f"{source.title} is not a workbook, so it has no sheets.")
        raw = parse(path, source, verbatim)
    return tidy.without_summaries(tidy.without_spare_columns(replace(raw, notes=notes + raw.notes)))


def _parquet(path: Path) -> RawTable:
    require_extra("parquet")
    import pyarrow
    import pyarrow.parquet

    try:
        size = pyarrow.parquet.read_metadata(path)
        limits.check_size(size.num_columns, size.num_columns * size.num_rows)
        frame = pd.read_parquet(path, dtype_backend="numpy_nullable")
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"The Parquet file is damaged or cut off: {error}") from None
    if frame.empty:
        raise InputError(NO_ROWS)
    is_row_number = frame.index.name is None and frame.index.dtype.kind in "iu"
    frame = frame.reset_index(drop=is_row_number, allow_duplicates=True)

    def raw(series: pd.Series) -> Any:
        if isinstance(series.dtype, pd.StringDtype):
            return joined(cell.replace(END, "") for cell in as_cells(series))
        return (
            series.to_numpy()
            if series.dtype.kind in "fiub" and not series.hasnans
            else series.array
        )

    columns = [raw(series) for _, series in frame.items()]
    return RawTable(list(frame.columns), columns, np.arange(1, len(frame) + 1))
