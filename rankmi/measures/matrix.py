"""RMI of every pair of attributes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Unpack

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.engine.pairs import KINDS, rmi_tile
from rankmi.core.engine.runners import Client, Runner, runner_for
from rankmi.core.engine.tiles import check_matrix_fits, over_all_pairs
from rankmi.core.kernels.columns import Columns
from rankmi.errors import require_choice, warn
from rankmi.features.options import GapKeywords, TableOptions
from rankmi.features.prepare import UNUSABLE, prepare
from rankmi.features.provenance import provenance_of
from rankmi.io.frames import TableLike, name_index
from rankmi.measures.rmi import Kind
from rankmi.names import listed
from rankmi.options import describe
from rankmi.results import Plottable, plain_values

if TYPE_CHECKING:
    from rankmi.output.plots.canvas import Axes, Sheet

_MOST_CLUSTERED = 1_000  # clustering takes cubic time


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Matrix(Plottable):
    kind: str
    values: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        return self.values.reset_index(names="name", allow_duplicates=True)

    def draw(self, sheet: "Sheet") -> "Axes":
        from rankmi.output.plots import figures

        return figures.matrix_figure(clustered(self.values), sheet)

    def _fields(self) -> dict[str, Any]:
        # Rows are made as they are written: as lists they take four times the matrix's memory.
        rows = (plain_values(row.tolist()) for row in self.values.to_numpy())
        return {"kind": self.kind, "names": [str(name) for name in self.values], "matrix": rows}


@dataclass(frozen=True, kw_only=True)
class MatrixOptions(TableOptions):
    kind: Annotated[Kind, '"dominance" and "inferiority" are negative for a falling relation.'] = (
        "unsupervised"
    )
    client: Annotated[Client | None, "A Dask client to run on. It is left open."] = None


def rmi_matrix(
    data: TableLike,
    kind: Kind = "unsupervised",
    n_jobs: int | None = None,
    client: Client | None = None,
    **options: Unpack[GapKeywords],
) -> pd.DataFrame:
    """Rank mutual information of every pair of usable columns.

    Takes O(m² n log n) time and holds the m x m result, for up to 20,000 columns.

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
    matrix = matrix_of(data, MatrixOptions(kind=kind, n_jobs=n_jobs, client=client, **options))
    warn(matrix.warnings)
    if lost := [n for n, why in matrix.skipped.items() if why in UNUSABLE]:
        warn([f"Left out as constant, empty or sparse: {listed(lost)}."])
    return matrix.values


describe(rmi_matrix, MatrixOptions)


def matrix_of(data: TableLike, options: MatrixOptions) -> Matrix:
    kind = options.kind
    require_choice("kind", kind, KINDS)
    runner = runner_for(options.n_jobs, options.client)
    attributes = prepare(data, options)
    values = all_pairs(attributes.columns, attributes.min_overlap, kind, runner)
    names = name_index(attributes.names)
    frame = pd.DataFrame(values, names, names, copy=False)
    return Matrix(
        rows=len(attributes.rows),
        skipped=attributes.skipped,
        warnings=attributes.notes,
        provenance=provenance_of(attributes.table, options),
        kind=kind,
        values=frame,
    )


def all_pairs(columns: Columns, min_overlap: int, kind: str, runner: Runner) -> Array:
    check_matrix_fits(columns.width)
    values = np.empty((columns.width, columns.width))
    for left, right, tile in over_all_pairs(columns, rmi_tile, runner, min_overlap, kind):
        values[left, right] = tile
        values[right, left] = tile.T
    return values


def clustered(values: pd.DataFrame) -> pd.DataFrame:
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
