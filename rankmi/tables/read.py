"""`read_table`, and the same for the library's own use."""

from dataclasses import dataclass, replace

import pandas as pd

from rankmi.errors import InputError, warn
from rankmi.files import FilePath, scratch_folder
from rankmi.names import Name, as_list, find, told_apart
from rankmi.signatures import takes, values_of
from rankmi.tables import tidy
from rankmi.tables.cautions import cautions_on
from rankmi.tables.columns import chosen_rows, typed_columns
from rankmi.tables.numbers import Array, padded_width
from rankmi.tables.options import ColumnOptions, FileOptions, Source
from rankmi.tables.parquet import read_parquet
from rankmi.tables.parse import RawTable, parse
from rankmi.tables.sources import fetch
from rankmi.tables.summaries import without_summaries
from rankmi.tables.workbooks import sheet_as_csv


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    positions: Array  # of each row among the file's rows of data, before `where`
    notes: list[str]  # on what was dropped or renamed
    cautions: list[str]  # on columns that may mislead a selection
    unused: set[Name]
    source: Source | None = None

    @property
    def is_slice(self) -> bool:
        """Whether a filter left out some of the file's rows."""
        return bool(self.source and self.source.where)


_PADDED = "rankmi.padded_codes"


def padded_codes(frame: pd.DataFrame) -> dict[Name, int]:
    """The columns of whole numbers that the file gave leading zeros, and their widths."""
    return frame.attrs.get(_PADDED, {})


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
    table = load(Source(path, **values_of(options, FileOptions)), options)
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
    widths = {name: padded_width(column) for name, column in zip(names, raw.columns, strict=True)}
    if padded := {n: width for n, width in widths.items() if width and frame[n].dtype.kind != "O"}:
        frame.attrs[_PADDED] = padded
    cautions = cautions_on({name: typed[name] for name in names if name not in unused})
    return Table(frame, rows, raw.notes + repeated, cautions, unused, source)


def _raw_table(source: Source, verbatim: list[Name]) -> RawTable:
    with scratch_folder() as folder:
        path, form = fetch(source, folder)
        notes = []
        if source.sheet is not None and form != "workbook":
            raise InputError(f"{source.title} is not a workbook, so it has no sheets.")
        if form == "parquet":
            return read_parquet(path, source.gap_spellings)
        if form == "workbook":
            path, workbook = folder / "sheet", path
            notes = sheet_as_csv(workbook, source.sheet, path)
            source = replace(source, sep=",", encoding="utf-8", decimal=None)
        raw = parse(path, source, verbatim)
    raw = tidy.without_spare_columns(replace(raw, notes=notes + raw.notes))
    return raw if source.no_tidy else without_summaries(tidy.without_block_below(raw))
