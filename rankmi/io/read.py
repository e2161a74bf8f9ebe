"""The public `read_table`, and `load_table`, through which the other functions read files."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import pandas as pd

from rankmi.errors import InputError, emit_warnings
from rankmi.files import FilePath
from rankmi.io.latest import keep_latest_values
from rankmi.io.loading import load_file
from rankmi.io.multiple_files import load_multiple_files
from rankmi.io.options import Cell, Conditions, Files, MissingValues, Source, TableOptions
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
    keep: ColumnNames = (),
    sep: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
    cells: str | None = None,
    header_row: int | None = None,
    no_header: bool = False,
    no_tidy: bool = False,
    na_values: MissingValues = (),
    where: Conditions | None = None,
    where_not: Conditions | None = None,
    drop_rows: Sequence[Cell] | FilePath | None = None,
    pivot: Name | None = None,
    values: ColumnNames = (),
    transpose: bool = False,
    alias: Mapping[str, str] | None = None,
    latest: bool = False,
) -> pd.DataFrame:
    """Read a CSV, TSV, workbook, JSON or Parquet file into a DataFrame, as the commands do.

    The separator, the decimal mark and the header are detected. Titles, units, total rows and
    footnotes are dropped, and formatted numbers such as "$1,200" or "25%" become numbers.

    Parameters
    ----------
    path : path, list of paths or open file
        The file, a folder of Parquet parts, or "-" for standard input. Several files are stacked if
        they share most of their columns of values, and otherwise joined on their row labels.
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
    keep : str or list of str, optional
        Row labels or column names to take as they are; columns take globs. No check stops at them,
        drops them, skips them, or reads one of their numbers as missing. In a file, "line 6"
        accepts a short row or a quoted line break there, and "short rows" accepts every short row.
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
    na_values : str, float, list or dict, optional
        Files only. More values to read as missing, such as -999. A dictionary gives them by column,
        as in ``{"age": [98, 99]}``.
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
        value is used, unless `time` names a column that the file lacks. Then each is a period.
    transpose : bool, default=False
        Files only. The features are the file's rows, and the samples are its columns.
    alias : dict, optional
        Files only. Row labels to read as other labels, in every file, as in ``{"Burma":
        "Myanmar"}``.
    latest : bool, default=False
        Files only. With `time`, keep one row for each label, with each column's most recent value.

    Returns
    -------
    DataFrame of shape (n_rows, n_columns)
        Numeric columns hold numbers, ordered levels are ordered categoricals, and other columns
        hold text. The index numbers the rows of data from 0, and a row keeps its number when a
        filter such as `where` removes others.

    Raises
    ------
    InputError
        If a file cannot be read, exceeds a size limit, or can be read in more than one way. The
        message names the option that resolves an ambiguity.

    Warns
    -----
    DataWarning
        For everything that is dropped or reinterpreted, such as titles, units, total rows,
        footnotes and missing-value codes.

    See Also
    --------
    select : Select features by rank mutual information. It reads a file in the same way.
    rank : Rank the rows of a table. It reads a file in the same way.
    pandas.read_csv : Read a delimited file without detecting its layout or number formats.

    Notes
    -----
    The format is detected from the file's content, and not from its extension. A file may be
    compressed with gzip, bzip2 or xz, or be the only member of a zip archive. Parquet needs the
    ``parquet`` extra.

    Floats are parsed exactly, and integers stay exact at any size. A table may have up to 200,000
    columns and 1,000,000,000 cells.

    Examples
    --------
    Read a file with semicolons, decimal commas and units.

    >>> import io
    >>> import rankmi
    >>> text = '''town;rent;jobs
    ... Ash;1.250,50 €;71%
    ... Birch;980,00 €;64%
    ... Elm;n/a;59%
    ... '''
    >>> rankmi.read_table(io.StringIO(text))
        town    rent  jobs
    0    Ash  1250.5    71
    1  Birch   980.0    64
    2    Elm     NaN    59

    Keep only some of its rows and columns.

    >>> rankmi.read_table(io.StringIO(text), where={"jobs <": 70}, columns=["town", "j*"])
        town  jobs
    1  Birch    64
    2    Elm    59
    """
    options = TableOptions.from_arguments(collect_arguments(locals()))
    table = load_table(path, options, fingerprint=False)
    emit_warnings(table.notes)
    # The formats travel with the frame, in case it is passed to another rankmi function.
    table.frame.attrs.update(table.formats.to_attrs())
    left_out = table.unused | table.withheld
    return table.frame.drop(columns=list(left_out)) if left_out else table.frame


def is_file_input(data: object) -> bool:
    """Return whether `data` is a path, a list of paths or an open file."""
    if isinstance(data, list | tuple):
        return bool(data) and all(isinstance(item, str | os.PathLike) for item in data)
    return isinstance(data, str | os.PathLike) or callable(getattr(data, "read", None))


def load_table(files: Any, options: TableOptions, fingerprint: bool = True) -> Table:
    """Return the table in one file or in several. With `fingerprint`, record each SHA-256."""
    paths = files if isinstance(files, list | tuple) else [files]
    sources = [Source.from_options(path, options) for path in paths]
    if not sources:
        raise InputError("The list of files is empty. Give at least one file.")
    if len(sources) == 1:
        table = load_file(sources[0], options.request, fingerprint)
    else:
        table = load_multiple_files(sources, options.request, fingerprint)
    return keep_latest_values(table, options.request) if options.file.latest else table
