"""The public function `select`. Its steps are in `pipeline.py`."""

from collections.abc import Mapping, Sequence
from typing import Literal

from rankmi.core.engine.runners import Client
from rankmi.errors import emit_warnings
from rankmi.features.roles import Target
from rankmi.features.target import TargetType
from rankmi.files import FilePath
from rankmi.io.frames import TableLike
from rankmi.io.options import Cell, Conditions, MissingRule, MissingValues
from rankmi.names import ColumnNames, Name
from rankmi.options import collect_arguments
from rankmi.selection.options import K, MethodName, Seed, SelectOptions
from rankmi.selection.pipeline import (
    select_features,
)
from rankmi.selection.result import Selection


def select(
    data: TableLike,
    k: K = 5,
    method: MethodName = "robust",
    target: Target = None,
    *,
    target_type: TargetType | None = None,
    group: Name | None = None,
    quick: bool = False,
    stability: int | None = 0,
    max_correlation: float | None = None,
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
    random_state: Seed = 0,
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
) -> Selection:
    """Select features by rank mutual information, with or without a target.

    Rank mutual information (RMI) measures how much the order of one column says about the order of
    another. Without a target, the selected features are those that agree most with the other
    features and with each other. With a target, they are those that agree most with it.

    Parameters
    ----------
    data : DataFrame, array, sparse matrix, path, list of paths or open file
        The table, with a row for each sample and a column for each feature. pandas, polars and
        Arrow frames are accepted. Several files are stacked or joined.
    k : int, "auto", "all" or None, default=5
        The number of features to select. "auto" selects the strongest group of related features, or
        with a target every feature that is significantly related to it. "all" and None keep every
        feature.
    method : {"robust", "mean", "mrmr", "cover"}, default="robust"
        The selection method. "mean" scores a feature by its mean RMI with the others, as published.
        "robust" corrects that for chance, for few distinct values and for near-duplicates. "mrmr"
        adds a penalty for redundancy. "cover" picks features that together explain the target or,
        without one, represent the whole table.
    target : str, int or array-like of shape (n_samples,), optional
        The target, as a column's name or as one value for each row. Each feature is then scored
        against it rather than against the other features.
    target_type : {"ordered", "classes"}, optional
        Whether the target's values have an order, or are at most 100 unordered classes. By default
        numbers, known answer scales and ordered categoricals are ordered, and other text is
        classes. Give "classes" if numbers are only the codes of classes.
    group : str, optional
        Use only the group of related features that contains this one.
    quick : bool, default=False
        Compute exact scores only for the top k features, and estimate the rest. This saves time on
        tables with thousands of columns.
    stability : int, default=0
        Repeat the selection on this many random halves of the rows, and report how often each
        feature is selected.
    max_correlation : float, optional
        Pass over a feature whose absolute Spearman correlation with an earlier pick is above this
        limit.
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
    random_state : int, RandomState or None, default=0
        The seed of all random samples.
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
    Selection
        `selected` lists the chosen features in pick order. `scores` and `directions` are Series
        that cover every feature, and `skipped` gives the reason why each other column is not one.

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
    RankMISelector : The same selection as a scikit-learn transformer.
    groups : Find every group of related features.
    rank : Rank the rows by the selected features.
    rmi : Compute the rank mutual information of two columns.

    Notes
    -----
    For n rows, let G_u(i) be the set of rows that are at least as high as row i in column u. The
    RMI of two columns [1]_ is

    .. math::

       RMI(u, v) = \\frac{1}{n} \\sum_i \\ln \\frac{n |G_u(i) \\cap G_v(i)|}{|G_u(i)| |G_v(i)|}

    The "mean" method [2]_ takes the largest RMI over both directions of both columns, and scores a
    feature by the mean of that over the other features. The "robust" method first corrects each
    pair's RMI for chance and scales it to an agreement a between 0 and 1. Its score is

    .. math:: \\frac{\\sum a r (1 - c)}{\\sum (1 - c)}

    where the sums run over the other features, r is the square root of the share of rows that the
    pair has in common, and c rises from 0 to 1 as the pair become near-duplicates.
    Without a target, each pick after the first also favours the features that agree with the
    earlier picks, so the picks need not be the k highest scores. To predict another variable, use
    "cover" or "mrmr", whose picks repeat each other less.

    With a target, the score is a r against the target. For unordered classes, it is the mean of
    a r against each class's yes/no column, weighted by the classes' shares of the rows.

    RMI measures monotone relations, so it misses a U-shaped one.

    References
    ----------
    .. [1] Hu, Guo, Yu and Liu, "Information entropy for ordinal classification", Science China
       Information Sciences 53(6), 2010.
    .. [2] Li Chunguo, Zhang Chunqin and Li Haifeng, Journal of Hebei University (Natural Science
       Edition) 2020(2), 200-204.

    Examples
    --------
    Three features reflect one hidden factor, one of them in reverse, and two are noise.

    >>> import numpy as np, pandas as pd, rankmi
    >>> rng = np.random.default_rng(0)
    >>> factor = rng.normal(size=(200, 1))
    >>> values = factor * [1, -1, 1, 0, 0] + rng.normal(size=(200, 5))
    >>> table = pd.DataFrame(values, columns=["a", "b", "c", "noise1", "noise2"])
    >>> sorted(rankmi.select(table, k=3).selected)
    ['a', 'b', 'c']
    >>> rankmi.select(table, k=2, target="a").directions[["b", "c"]].tolist()
    [-1, 1]
    """
    options = SelectOptions.from_arguments(collect_arguments(locals()))
    selection = select_features(data, options)
    emit_warnings(selection.warnings)
    return selection
