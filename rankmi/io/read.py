"""`read_table`, and the same for the library's own use."""

import os
from typing import Any, Unpack

import pandas as pd

from rankmi.errors import InputError, warn
from rankmi.io.loading import load_one
from rankmi.io.options import Files, ReadKeywords, ReadOptions, Source
from rankmi.io.several import load_several
from rankmi.io.table import Table
from rankmi.options import describe


def read_table(path: Files, **options: Unpack[ReadKeywords]) -> pd.DataFrame:
    """Read a CSV, TSV, workbook, JSON Lines or Parquet file as people really save them.

    Parameters
    ----------
    path : path, list of paths or open file
        The file, a folder of Parquet parts, or "-" for standard input. Several files
        are stacked if they have the same columns, and else joined on their labels.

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
    wanted = ReadOptions(**options)
    table = load(path, wanted, fingerprint=False)
    warn(table.notes)
    return table.frame.drop(columns=list(table.unused)) if table.unused else table.frame


describe(read_table, ReadOptions)


def are_files(data: object) -> bool:
    if isinstance(data, list | tuple):
        return bool(data) and all(isinstance(one, str | os.PathLike) for one in data)
    return isinstance(data, str | os.PathLike) or callable(getattr(data, "read", None))


def load(files: Any, wanted: ReadOptions, fingerprint: bool = True) -> Table:
    paths = files if isinstance(files, list | tuple) else [files]
    sources = [Source.of(path, wanted) for path in paths]
    if not sources:
        raise InputError("Give at least one file.")
    if len(sources) == 1:
        return load_one(sources[0], wanted, fingerprint)
    return load_several(sources, wanted, fingerprint)
