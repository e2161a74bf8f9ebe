"""`read_table`, and the same for the library's own use."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rankmi.errors import InputError, require_count, require_extra, warn
from rankmi.files import FilePath
from rankmi.names import Name, as_list, expand, find, listed, told_apart
from rankmi.tables import limits, tidy
from rankmi.tables.columns import as_cells, chosen_rows, counts_rows, typed_columns
from rankmi.tables.dates import is_date, may_be_days
from rankmi.tables.layout import NO_ROWS
from rankmi.tables.numbers import END, joined
from rankmi.tables.parse import RawTable, parse
from rankmi.tables.sources import Source, fetch
from rankmi.tables.workbooks import sheet_as_csv


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame  # indexed by position among the rows of data, before `where`
    notes: list[str]  # on what was dropped or renamed
    cautions: list[str]  # on columns that may mislead a selection
    unused: set[Name]


def read_table(
    path: FilePath,
    *,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
    header_row: int | None = None,
    no_header: bool = False,
    na_values: str | Sequence[str] = (),
    where: Mapping[Name, Any] | None = None,
    order: Mapping[Name, Sequence[Any]] | None = None,
    id: Name | None = None,
    columns: Any = None,
    exclude: Any = (),
) -> pd.DataFrame:
    """Read a CSV, TSV, workbook or Parquet file as people really save them.

    Whatever is dropped (titles, units, totals, notes) draws a `DataWarning`; whatever is ambiguous
    raises `InputError`. `sheet` is a name or a number, and `header_row` a line, both from 1.
    `where={"year": 2015}` keeps one slice, and the index still gives each row's place in the whole.
    `order={"safety": ["low", "high"]}` makes an ordered categorical. The `id` column stays text.
    `columns` and `exclude` take names or globs.
    """
    options = (sep, decimal, encoding, sheet, header_row, no_header, as_list(na_values))
    table = load(Source(path, *options, where or {}, order or {}), id, columns, exclude)
    warn(table.notes + table.cautions)
    return table.frame.drop(columns=list(table.unused)) if table.unused else table.frame


def load(
    source: Source, id: Name | None, columns: Any, exclude: Any, needed: Sequence[Name] = ()
) -> Table:
    """Every column of the file. Faults are passed over in those that will not be used."""
    source = _checked(source)
    raw = _raw_table(source, [*as_list(id), *source.order])
    names, repeated = told_apart(raw.names)
    raw = replace(raw, names=names)
    rows = chosen_rows(raw, source)
    raw = raw.take(rows) if source.where else raw

    label = [find(name, names) for name in as_list(id)]
    unused = unused_columns(names, columns, exclude) - {*label, *(find(n, names) for n in needed)}
    typed = typed_columns(raw, source, label, unused)
    index = pd.Index(rows) if source.where else None
    frame = pd.DataFrame(typed, index=index, copy=False)
    cautions = _cautions({name: typed[name] for name in names if name not in unused})
    return Table(frame, raw.notes + repeated, cautions, unused)


def _cautions(columns: dict[Name, Any]) -> list[str]:
    cautions = []
    if counters := [name for name, values in columns.items() if counts_rows(values)]:
        cautions.append(
            f"{listed(counters)} only counts the rows. In a sorted file that gives the ranking "
            "away; leave it out with --exclude, or make it the label with --id."
        )
    days = [name for name, values in columns.items() if may_be_days(values)]
    if days := [name for name in days if not is_date(name, pd.Series(columns[name]))]:
        cautions.append(f"{listed(days)} may be dates saved as day numbers; if so, use --exclude.")
    return cautions


def unused_columns(names: Sequence[Name], columns: Any, exclude: Any) -> set[Name]:
    wanted = expand(columns, names) if as_list(columns) else set(names)
    return (set(names) - wanted) | expand(exclude, names)


def _checked(source: Source) -> Source:
    sep = {"tab": "\t", "\\t": "\t"}.get(source.sep or "", source.sep)
    if sep is not None and (len(sep.encode()) != 1 or sep in '"\r\n\0'):
        raise InputError(f"--sep must be one character, or tab, not {source.sep!r}.")
    if source.decimal not in (None, ".", ","):
        raise InputError(f"--decimal must be . or , not {source.decimal!r}.")
    if source.header_row is not None:
        require_count("--header-row", source.header_row, 1)
        if source.no_header:
            raise InputError("Use --header-row or --no-header, not both.")
    return replace(source, sep=sep)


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
            raise InputError(f"{source.title} is not a workbook, so --sheet does not apply.")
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
