"""RMI of every pair of attributes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.engine.pairs import RMI_KINDS, compute_rmi_tile
from rankmi.core.engine.runners import Client, Runner, make_runner
from rankmi.core.engine.tiles import check_matrix_fits, map_all_pairs
from rankmi.core.kernels.columns import RankedColumns
from rankmi.errors import emit_warnings, require_choice
from rankmi.features.encode import UNUSABLE_REASONS, encode_features
from rankmi.features.provenance import build_provenance
from rankmi.files import FilePath
from rankmi.io.frames import TableLike, make_name_index
from rankmi.io.options import Cell, Cells, Conditions, MissingRule, TableOptions
from rankmi.measures.rmi import Kind
from rankmi.names import ColumnNames, Name, quote_list
from rankmi.options import Arguments, collect_arguments
from rankmi.results import PlottableResult, to_json_values

if TYPE_CHECKING:
    from rankmi.output.plots.canvas import Axes, Canvas

_MOST_CLUSTERED = 1_000  # clustering takes cubic time


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RMIMatrix(PlottableResult):
    kind: str
    values: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        return self.values.reset_index(names="name", allow_duplicates=True)

    def _draw(self, sheet: "Canvas") -> "Axes":
        from rankmi.output.plots import figures

        return figures.plot_matrix(reorder_by_clustering(self.values), sheet)

    def _fields(self) -> dict[str, Any]:
        # Rows are made as they are written: as lists they take four times the matrix's memory.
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
    na_values: Cells = (),
    where: Conditions | None = None,
    where_not: Conditions | None = None,
    drop_rows: Sequence[Cell] | FilePath | None = None,
    pivot: Name | None = None,
    values: ColumnNames = (),
    transpose: bool = False,
) -> pd.DataFrame:
    """Rank mutual information of every pair of usable columns.

    Takes O(m² n log n) time and holds the m x m result, for up to 20,000 columns.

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
    missing : {"pairwise", "drop", "error"}, default="pairwise"
        What to do about missing values: compare each pair of features on the rows that both have,
        drop incomplete rows, or raise an error.
    min_overlap : int, optional
        The number of rows that two features must share to be compared. By default it is 10, or all
        the rows of a smaller table.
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
        In nats; NaN where a pair shares too few rows.

    Raises
    ------
    InputError
        If the table or an option cannot be used.

    Examples
    --------
    >>> rmi_matrix(pd.DataFrame({"a": [1, 2, 3, 4], "b": [2, 1, 4, 3]})).round(3)
           a      b
    a  0.592  0.347
    b  0.347  0.592
    """
    matrix = build_rmi_matrix(data, collect_arguments(locals()))
    emit_warnings(matrix.warnings)
    if lost := [n for n, why in matrix.skipped.items() if why in UNUSABLE_REASONS]:
        emit_warnings([f"Left out as constant, empty or sparse: {quote_list(lost)}."])
    return matrix.values


def build_rmi_matrix(data: TableLike, arguments: Arguments) -> RMIMatrix:
    options = TableOptions.from_arguments(arguments)
    kind = arguments["kind"]
    require_choice("kind", kind, RMI_KINDS)
    runner = make_runner(options.n_jobs, options.client)
    attributes = encode_features(data, options)
    values = compute_pairwise_rmi(attributes.columns, attributes.min_overlap, kind, runner)
    names = make_name_index(attributes.names)
    frame = pd.DataFrame(values, names, names, copy=False)
    return RMIMatrix(
        rows=len(attributes.rows),
        skipped=attributes.skipped,
        warnings=attributes.notes,
        provenance=build_provenance(attributes.table, options),
        kind=kind,
        values=frame,
    )


def compute_pairwise_rmi(
    columns: RankedColumns, min_overlap: int, kind: str, runner: Runner
) -> Array:
    check_matrix_fits(columns.n_features)
    values = np.empty((columns.n_features, columns.n_features))
    for left, right, tile in map_all_pairs(columns, compute_rmi_tile, runner, min_overlap, kind):
        values[left, right] = tile
        values[right, left] = tile.T
    return values


def reorder_by_clustering(values: pd.DataFrame) -> pd.DataFrame:
    """The matrix reordered by average linkage, so that related attributes sit together."""
    if len(values) > _MOST_CLUSTERED:
        return values
    closeness = np.nan_to_num(values.to_numpy())
    np.fill_diagonal(closeness, -np.inf)
    groups = [[column] for column in range(len(values))]
    for _ in groups[1:]:
        a, b = sorted(divmod(int(closeness.argmax()), len(groups)))
        sizes = len(groups[a]), len(groups[b])
        closeness[a] = closeness[:, a] = np.average(closeness[[a, b]], axis=0, weights=sizes)
        closeness[b] = closeness[:, b] = -np.inf
        groups[a] = groups[a] + groups[b]
    return values.iloc[groups[0], groups[0]]
