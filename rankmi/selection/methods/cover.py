"""The `cover` method: each pick best explains what the earlier ones leave of the others."""

from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
from rankmi.core.correlation import compute_p_values
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.percentiles import compute_centred_percentiles, compute_column_percentiles
from rankmi.core.significance import SIGNIFICANCE_LEVEL, benjamini_hochberg

_DAMPING = 0.1  # of a column that is nearly used up
_USED_UP = 1e-9
_LEAST_PICKS = 20


@dataclass(frozen=True)
class Pick:
    column: int
    covered: float  # the share of the table that it and the earlier picks explain
    stands_for: list[int]


class Ranks:
    """R: each column's ranks, centred and of length 1, with 0 for a gap. Its lines are columns."""

    def __init__(self, columns: RankedColumns) -> None:
        lines = self.lines = compute_centred_percentiles(columns)
        lines /= np.linalg.norm(lines, axis=1, keepdims=True).clip(_USED_UP)
        # |Rᵀ r|² for each column r, through whichever product of R with itself is smaller.
        if columns.n_rows < columns.n_features:
            self.explains = np.einsum("ij,ij->i", lines @ (lines.T @ lines), lines)
        else:
            self.explains = ((lines @ lines.T) ** 2).sum(axis=1)


class Remainder:
    """R with the picks projected out. It is kept as their directions, so R is never rewritten."""

    def __init__(self, ranks: Ranks) -> None:
        self._lines = ranks.lines
        self._explains = ranks.explains.copy()
        self._left = np.einsum("ij,ij->i", ranks.lines, ranks.lines)  # |r|²
        self._whole = self._left.sum()
        self._directions = np.empty((0, ranks.lines.shape[1]))

    @property
    def gains(self) -> Array:
        """What each would explain of the others."""
        return (self._explains - self._left**2) / (self._left + _DAMPING)

    @property
    def covered(self) -> float:
        return float(np.clip(1 - self._left.sum() / self._whole, 0, 1))

    @property
    def is_spent(self) -> bool:
        """In a wide table, half as many picks as rows leave only noise to explain."""
        width, rows = self._lines.shape
        return width > rows and len(self._directions) >= max(rows // 2, _LEAST_PICKS)

    def project_out(self, column: int) -> None:
        if self._left[column] < _USED_UP:
            return
        direction = self._remaining(self._lines[column])
        direction /= np.linalg.norm(direction)
        taken = self._lines @ direction
        echoes = self._lines @ self._remaining(taken @ self._lines)
        self._explains += taken**2 * (taken @ taken) - 2 * taken * echoes
        self._left -= taken**2
        self._directions = np.vstack([self._directions, direction])

    def _remaining(self, vector: Array) -> Array:
        return vector - (self._directions @ vector) @ self._directions


def described(ranks: Ranks, agreements: Agreements, picks: list[int]) -> list[Pick]:
    remainder = Remainder(ranks)
    shares = []
    for column in picks:
        remainder.project_out(column)
        shares.append(remainder.covered)
    return list(map(Pick, picks, shares, _stood_for(agreements, picks)))


def _stood_for(agreements: Agreements, picks: list[int]) -> list[list[int]]:
    """For each pick, the others that agree with it most, and beyond chance; the closest first."""
    columns = agreements.data.columns
    nearest = np.full(columns.n_features, -1)
    closeness = np.zeros(columns.n_features)
    for pick in picks if len(picks) < columns.n_features else []:
        agreement = np.abs(agreements.compute_row(pick)[0])
        nearest[agreement > closeness] = pick
        closeness = np.maximum(closeness, agreement)
    nearest[picks] = -1
    chances = np.ones(columns.n_features)
    for pick in np.unique(nearest[nearest >= 0]).tolist():
        members = np.flatnonzero(nearest == pick)
        chances[members] = compute_p_values(
            columns.take(members), compute_column_percentiles(columns, pick)
        )
    closest_first = np.argsort(-closeness, kind="stable")
    closest_first = closest_first[
        benjamini_hochberg(chances * len(picks), SIGNIFICANCE_LEVEL)[closest_first]
    ]
    return [closest_first[nearest[closest_first] == pick].tolist() for pick in picks]
