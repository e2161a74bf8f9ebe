"""RMI of every pair of attributes."""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from rankmi.attributes import ColumnOptions, prepare
from rankmi.engine.pairs import KINDS, rmi_tile
from rankmi.engine.runners import Runner, runner_for
from rankmi.engine.tiles import check_matrix_fits, over_all_pairs
from rankmi.errors import require_choice, warn
from rankmi.kernels.columns import Array, Columns
from rankmi.names import listed
from rankmi.results import Result, plain_values

_MOST_GROUPED = 1_000  # grouping takes cubic time


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Matrix(Result):
    kind: str
    values: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        return self.values.reset_index(names="name", allow_duplicates=True)

    def _fields(self) -> dict[str, Any]:
        # Rows are made as they are written: as lists they take four times the matrix's memory.
        rows = (plain_values(row.tolist()) for row in self.values.to_numpy())
        return {"kind": self.kind, "names": [str(name) for name in self.values], "matrix": rows}


def rmi_matrix(
    data: Any,
    kind: str = "unsupervised",
    n_jobs: int | None = None,
    client: Any = None,
    **options: Unpack[ColumnOptions],
) -> pd.DataFrame:
    """RMI of every pair of usable columns; NaN where a pair shares too few rows.

    Takes O(m² n log n) time and holds the m x m result, for up to 20,000 columns.

    >>> rmi_matrix(pd.DataFrame({"a": [1, 2, 3, 4], "b": [2, 1, 4, 3]})).round(3)
           a      b
    a  0.592  0.347
    b  0.347  0.592
    """
    matrix = matrix_of(data, kind, n_jobs, client, **options)
    lost = [n for n, why in matrix.skipped.items() if why in ("constant", "empty", "sparse")]
    warn(matrix.warnings + [f"Left out as constant, empty or sparse: {listed(lost)}."] * bool(lost))
    return matrix.values


def matrix_of(
    data: Any,
    kind: str,
    n_jobs: int | None = None,
    client: Any = None,
    **options: Unpack[ColumnOptions],
) -> Matrix:
    require_choice("kind", kind, KINDS)
    runner = runner_for(n_jobs, client)
    found = prepare(data, None, n_jobs, **options)
    values = all_pairs(found.columns, found.min_overlap, kind, runner)
    names = pd.Index(found.names, tupleize_cols=False)
    frame = pd.DataFrame(values, names, names, copy=False)
    return Matrix(
        rows=len(found.rows),
        skipped=found.skipped,
        warnings=found.warnings,
        kind=kind,
        values=frame,
    )


def all_pairs(columns: Columns, min_overlap: int, kind: str, runner: Runner) -> Array:
    check_matrix_fits(columns.width)
    values = np.empty((columns.width, columns.width))
    for left, right, tile in over_all_pairs(columns, rmi_tile, runner, min_overlap, kind):
        values[left, right], values[right, left] = tile, tile.T
    return values


def grouped(values: pd.DataFrame) -> pd.DataFrame:
    """The matrix reordered by average linkage, so that related attributes sit together."""
    if len(values) > _MOST_GROUPED:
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
