"""`read_table`, and the same for the library's own use."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import pandas as pd

from rankmi.errors import InputError, emit_warnings
from rankmi.files import FilePath
from rankmi.io.loading import load_file
from rankmi.io.multiple_files import load_multiple_files
from rankmi.io.options import (
    Cell,
    Cells,
    Conditions,
    Files,
    Source,
    TableOptions,
)
from rankmi.io.table import Table
from rankmi.names import ColumnNames, Name
from rankmi.options import collect_arguments


def read_table(
    path: Files,
    *,
    id: Name | list[Name] = None,
    columns: ColumnNames = None,
    exclude: ColumnNames = (),
    time: Name | None = None,
    order: Mapping[Name, Sequence[Cell]] | None = None,
    sep: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
    cells: str | None = None,
    header_row: int | None = None,
    no_header: bool = False,
    no_tidy: bool = False,
    na_values: Cells = (),
    where: Conditions | None = None,
    where_not: Conditions | None = None,
    drop_rows: Sequence[Cell] | FilePath | None = None,
    pivot: Name | None = None,
    values: ColumnNames = (),
    transpose: bool = False,
) -> pd.DataFrame:
    """Read a CSV, TSV, workbook, JSON Lines or Parquet file as people really save them.

    Parameters
    ----------
    path : path, list of paths or open file
        The file, a folder of Parquet parts, or "-" for standard input. Several files are stacked if
        they have the same columns, and otherwise joined on their row labels.
    id : str or list of str, optional
        The column of row labels. Give a list if several files name it differently. By default it is
        detected.
    columns : str or list of str, optional
        Use only these columns, by name or glob.
    exclude : str or list of str, optional
        Leave out these columns, by name or glob.
    time : str, optional
        The column of periods, such as years. It is never a feature, and a ranking ranks the rows
        within each period.
    order : dict, optional
        The levels of text columns from low to high, by name or glob, as in ``{"q*": ["never",
        "often"]}``.
    sep : str, optional
        Files only. The separator: one character, "tab" or "space". By default it is detected.
    decimal : {".", ","}, optional
        Files only. The decimal mark. By default it is detected.
    encoding : str, default="utf-8"
        Files only. The text encoding, such as "cp1252". It is never guessed.
    sheet : str or int, optional
        Files only. The sheet of a workbook, by name or counted from 1.
    cells : str, optional
        Files only. Read only this range, such as "A3:F40" or "A3:F".
    header_row : int, optional
        Files only. The line that holds the column names, counted from 1.
    no_header : bool, default=False
        Files only. The file has no line of column names.
    no_tidy : bool, default=False
        Files only. Skip the checks for total rows and missing-value codes, and read the file as it
        is.
    na_values : str, float or list, optional
        Files only. More values to read as missing, such as -999.
    where : dict, optional
        Files only. Keep only the rows that meet these conditions, as in ``{"year": [2015, 2016],
        "cost <=": 900}``.
    where_not : dict, optional
        Files only. Leave out the rows that meet these conditions.
    drop_rows : list or path, optional
        Files only. Leave out the rows with these labels. A file lists one label on each line.
    pivot : str, optional
        Files only. For a table in long format, the column whose cells name the features.
    values : str or list of str, optional
        Files only. The column that holds the values for `pivot`. Of several, the last one with a
        value is used.
    transpose : bool, default=False
        Files only. The features are the file's rows, and the samples are its columns.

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
    wanted = TableOptions.from_arguments(collect_arguments(locals()))
    table = load_table(path, wanted, fingerprint=False)
    emit_warnings(table.notes)
    table.frame.attrs.update(table.formats.to_attrs())
    return table.frame.drop(columns=list(table.unused)) if table.unused else table.frame


def is_file_input(data: object) -> bool:
    if isinstance(data, list | tuple):
        return bool(data) and all(isinstance(one, str | os.PathLike) for one in data)
    return isinstance(data, str | os.PathLike) or callable(getattr(data, "read", None))


def load_table(files: Any, wanted: TableOptions, fingerprint: bool = True) -> Table:
    paths = files if isinstance(files, list | tuple) else [files]
    sources = [Source.from_options(path, wanted) for path in paths]
    if not sources:
        raise InputError("Give at least one file.")
    if len(sources) == 1:
        return load_file(sources[0], wanted.request, fingerprint)
    return load_multiple_files(sources, wanted.request, fingerprint)
