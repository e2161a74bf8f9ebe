"""Compute the rank mutual information (RMI) of every pair of features in a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.compact import expand
from rankmi.core.engine.pairs import RMI_KINDS, compute_rmi_tile
from rankmi.core.engine.runners import Client, Runner, make_runner
from rankmi.core.engine.tiles import check_matrix_fits, map_all_pairs
from rankmi.core.kernels.columns import RankedColumns
from rankmi.errors import emit_warnings, require_choice
from rankmi.features.encode import UNUSABLE_REASONS, encode_features
from rankmi.features.provenance import build_provenance
from rankmi.files import FilePath
from rankmi.io.frames import TableLike, make_name_index
from rankmi.io.options import Cell, Conditions, MissingRule, MissingValues, TableOptions
from rankmi.measures.rmi import Kind
from rankmi.names import ColumnNames, Name, quote_list
from rankmi.options import Arguments, collect_arguments
from rankmi.results import PlottableResult, to_json_values

if TYPE_CHECKING:
    from rankmi.output.plots.canvas import Axes, Canvas

_MAX_CLUSTERED_FEATURES = 1_000  # Clustering takes cubic time.


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RMIMatrix(PlottableResult):
    """The result of the `matrix` command. `rmi_matrix` returns only its `values`."""

    kind: str  # "unsupervised", "dominance" or "inferiority"
    values: pd.DataFrame  # (n_features, n_features), labelled by feature on both axes

    def to_frame(self) -> pd.DataFrame:
        """Return the matrix, with the names of the features in a first column."""
        return self.values.reset_index(names="name", allow_duplicates=True)

    def _draw(self, canvas: "Canvas") -> "Axes":
        from rankmi.output.plots import figures

        return figures.plot_matrix(reorder_by_clustering(self.values), canvas)

    def _fields(self) -> dict[str, Any]:
        # Each row is converted as it is written, since lists take four times the array's memory.
        rows = (to_json_values(row.tolist()) for row in self.values.to_numpy())
        return {"kind": self.kind, "names": [str(name) for name in self.values], "matrix": rows}


def rmi_matrix(
    data: TableLike,
    kind: Kind = "unsupervised",
    n_jobs: int | None = None,
    client: Client | None = None,
    *,
    id: Name | list[Name] = None,
    columns: ColumnNames = None,
    exclude: ColumnNames = (),
    time: Name | None = None,
    order: Mapping[Name, Sequence[Cell]] | None = None,
    keep: ColumnNames = (),
    missing: MissingRule = "pairwise",
    min_overlap: int | None = None,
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
    """Compute the rank mutual information (RMI) of every pair of features in a table.

    The result is laid out like a correlation matrix. Columns that have no order, such as text, are
    left out.

    Parameters
    ----------
    data : DataFrame, array, sparse matrix, path, list of paths or open file
        The table, with a row for each sample and a column for each feature. pandas, polars and
        Arrow frames are accepted. Several files are stacked or joined.
    kind : {"unsupervised", "dominance", "inferiority"}, default="unsupervised"
        The kind of RMI. "unsupervised" needs no known directions. The other two are negative where
        one column falls as the other rises.
    n_jobs : int, optional
        The number of threads. By default every core is used. The result does not depend on it.
    client : distributed.Client, optional
        A Dask client on which to compare the features. It is left open.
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
    DataFrame of shape (n_features, n_features)
        The symmetric matrix of RMI in nats, labelled by feature on both axes. A pair that shares
        fewer than `min_overlap` rows gets NaN.

    Raises
    ------
    InputError
        If the table cannot be read, has fewer than two or more than 20,000 usable columns, or if an
        option is invalid.

    Warns
    -----
    DataWarning
        If rows were dropped or columns were renamed, or if a column was left out because it is
        constant, empty or sparse.

    See Also
    --------
    rmi : The RMI of two columns, or of two sets of features.
    select : Feature selection by RMI.
    groups : The groups of features that measure the same thing.

    Notes
    -----
    A row's dominance class G holds the rows that are at least as high, and its inferiority class L
    holds those that are at most as high. For features u and v that share n rows, and S and T each
    either G or L [1]_::

        RMI_ST(u, v) = mean over rows of ln( n |S_u ∩ T_v| / (|S_u| |T_v|) )

    "dominance" is RMI_GG and "inferiority" is RMI_LL. "unsupervised" is the largest of RMI_GG,
    RMI_LL, RMI_GL and RMI_LG, which is a reconstruction from the text of [2]_. The values are not
    corrected for chance.

    For m features it takes O(m² n log n) time, and the whole matrix is held in memory.

    References
    ----------
    .. [1] Hu, Guo, Yu and Liu, "Information entropy for ordinal classification", Science China
       Information Sciences 53(6), 2010.
    .. [2] Li Chunguo, Zhang Chunqin and Li Haifeng, Journal of Hebei University (Natural Science
       Edition) 2020(2), 200-204.

    Examples
    --------
    >>> import pandas as pd
    >>> import rankmi
    >>> table = pd.DataFrame({"a": [1, 2, 3, 4], "b": [2, 1, 4, 3]})
    >>> rankmi.rmi_matrix(table).round(3)
           a      b
    a  0.592  0.347
    b  0.347  0.592
    """
    matrix = build_rmi_matrix(data, collect_arguments(locals()))
    emit_warnings(matrix.warnings)
    unusable = [name for name, reason in matrix.skipped.items() if reason in UNUSABLE_REASONS]
    if unusable:
        note = f"The matrix leaves out constant, empty and sparse columns: {quote_list(unusable)}."
        emit_warnings([note])
    return matrix.values


def build_rmi_matrix(data: TableLike, arguments: Arguments) -> RMIMatrix:
    """Return the matrix with its notes and provenance, given the arguments of `rmi_matrix`."""
    options = TableOptions.from_arguments(arguments)
    kind = arguments["kind"]
    require_choice("kind", kind, RMI_KINDS)
    runner = make_runner(options.n_jobs, options.client)
    features = encode_features(data, options)
    values = compute_pairwise_rmi(expand(features.columns), features.min_overlap, kind, runner)
    names = make_name_index(features.names)
    return RMIMatrix(
        rows=len(features.rows),
        skipped=features.skipped,
        warnings=features.notes,
        provenance=build_provenance(features.table, options),
        kind=kind,
        values=pd.DataFrame(values, index=names, columns=names, copy=False),
    )


def compute_pairwise_rmi(
    columns: RankedColumns, min_overlap: int, kind: str, runner: Runner
) -> Array:
    """Return the RMI (n_features, n_features), with NaN for a pair that shares too few rows."""
    check_matrix_fits(columns.n_features)
    values = np.empty((columns.n_features, columns.n_features))
    for left, right, tile in map_all_pairs(columns, compute_rmi_tile, runner, min_overlap, kind):
        values[left, right] = tile
        values[right, left] = tile.T
    return values


def reorder_by_clustering(matrix: pd.DataFrame) -> pd.DataFrame:
    """Return the matrix reordered by average linkage, so that related features are adjacent."""
    n_features = len(matrix)
    if n_features > _MAX_CLUSTERED_FEATURES:
        return matrix
    similarity = np.nan_to_num(matrix.to_numpy())
    np.fill_diagonal(similarity, -np.inf)
    clusters = [[feature] for feature in range(n_features)]
    for _ in range(n_features - 1):
        # The most similar pair merges into the one with the lower index, so all end in cluster 0.
        kept, merged = sorted(divmod(int(similarity.argmax()), n_features))
        sizes = len(clusters[kept]), len(clusters[merged])
        mean_similarity = np.average(similarity[[kept, merged]], axis=0, weights=sizes)
        similarity[kept] = similarity[:, kept] = mean_similarity
        similarity[merged] = similarity[:, merged] = -np.inf
        clusters[kept] = clusters[kept] + clusters[merged]
    order = clusters[0]
    return matrix.iloc[order, order]
