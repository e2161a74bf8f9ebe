"""The public function `groups`."""

from collections.abc import Mapping, Sequence
from typing import Literal

from rankmi.core.agreement import Agreements
from rankmi.core.engine.runners import Client
from rankmi.directions.named import resolve_named_directions
from rankmi.errors import emit_warnings, require_integer
from rankmi.files import FilePath
from rankmi.io.frames import TableLike, as_table
from rankmi.io.options import Cell, Conditions, MissingRule, MissingValues, TableOptions
from rankmi.names import ColumnNames, Name
from rankmi.options import collect_arguments
from rankmi.selection.grouping.building import build_grouping
from rankmi.selection.grouping.result import Grouping
from rankmi.selection.preparation import encode_candidates


def groups(
    data: TableLike,
    count: int | None = None,
    *,
    higher_is_better: ColumnNames = (),
    lower_is_better: ColumnNames = (),
    id: Name | list[Name] = None,
    columns: ColumnNames = None,
    exclude: ColumnNames = (),
    time: Name | None = None,
    order: Mapping[Name, Sequence[Cell]] | None = None,
    keep: ColumnNames = (),
    missing: MissingRule = "pairwise",
    min_overlap: int | None = None,
    n_jobs: int | None = None,
    client: Client | None = None,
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
) -> Grouping:
    """Find the groups of features that each measure one thing, by rank mutual information.

    A table often measures several things at once, such as health and size. A feature that agrees
    with no group is left out of all of them.

    Parameters
    ----------
    data : DataFrame, array, sparse matrix, path, list of paths or open file
        The table, with a row for each sample and a column for each feature. pandas, polars and
        Arrow frames are accepted. Several files are stacked or joined.
    count : int, optional
        The number of groups to look for. By default, every group that stands out from noise is
        found.
    higher_is_better : str or list of str, optional
        The columns in which a higher value is better, by name or glob.
    lower_is_better : str or list of str, optional
        The columns in which a lower value is better, by name or glob.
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
    missing : {"pairwise", "drop", "error"}, default="pairwise"
        What to do about missing values: compare each pair of features on the rows that both have,
        drop incomplete rows, or raise an error.
    min_overlap : int, optional
        The number of rows that two features must share to be compared. By default it is 10, or half
        of the rows if that is less, and at least 2.
    n_jobs : int, optional
        The number of threads. By default every core is used. The result does not depend on it.
    client : distributed.Client, optional
        A Dask client on which to compare the features. It is left open.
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
    Grouping
        `groups` maps each group's name to its members, and `reliability` gives its Cronbach's
        alpha. `attributes` has each feature's group, direction and item-rest correlation.

    Raises
    ------
    InputError
        If the table cannot be read, has too few usable columns, or an option is invalid.

    Warns
    -----
    DataWarning
        For each note about the data, such as a row that was dropped. The result lists them too.

    See Also
    --------
    select : Select the best features, optionally from one group.
    rank : Rank the rows by one group, or by a framework made from the groups.

    Notes
    -----
    The agreement a of two features is their rank mutual information [1]_, corrected for chance and
    scaled to lie between -1 and 1. The matrix of :math:`\\sin(a \\pi / 2)` is factored like a
    correlation matrix. For p features and n rows, a factor counts if its eigenvalue is above
    :math:`(1 + \\sqrt{p / n})^2` times the mean of the remaining ones. After a varimax rotation,
    each feature joins the factor on which it loads most, if it agrees with the other members.

    References
    ----------
    .. [1] Hu, Guo, Yu and Liu, "Information entropy for ordinal classification", Science China
       Information Sciences 53(6), 2010.

    Examples
    --------
    >>> import numpy as np, pandas as pd, rankmi
    >>> rng = np.random.default_rng(0)
    >>> factors = np.repeat(rng.normal(size=(300, 2)), 3, axis=1)
    >>> table = pd.DataFrame(factors + rng.normal(size=(300, 6)), columns=[*"abcxyz"])
    >>> sorted(sorted(members) for members in rankmi.groups(table).groups.values())
    [['a', 'b', 'c'], ['x', 'y', 'z']]
    """
    options = TableOptions.from_arguments(collect_arguments(locals()), skip_identifiers=True)
    if count is not None:
        require_integer("count", count, 1)
    features, ranks = encode_candidates(as_table(data, options, keep_sparse=True), options)
    named = resolve_named_directions(features, options.request)
    grouping = build_grouping(features, Agreements(ranks), named, count, options)
    emit_warnings(grouping.warnings)
    return grouping
