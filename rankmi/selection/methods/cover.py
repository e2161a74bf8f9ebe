"""The `cover` method without a target: pick a few features that represent the whole table.

Let R hold each feature's ranks, centred and scaled to length 1, with 0 for a missing value. The
next pick is the column r of R that explains most of the other columns:

    gain = (|Rᵀ r|² - |r|⁴) / (|r|² + 0.1).

It is then projected out of R, so that the next pick explains what is left. The code stores R
transposed, with shape (n_features, n_rows).
"""

from collections.abc import Iterator, Sequence

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
from rankmi.core.correlation import compute_p_values
from rankmi.core.percentiles import compute_centred_percentiles, compute_column_percentiles
from rankmi.core.significance import SIGNIFICANCE_LEVEL, benjamini_hochberg
from rankmi.selection.methods.base import CoverPick, Method, PickSummary
from rankmi.selection.quick import QuickMode
from rankmi.selection.scores import FeatureScores

_RIDGE = 0.1  # keeps a column that is nearly explained from gaining by its tiny length
_MIN_LENGTH = 1e-9
_GAIN_TOLERANCE = 1e-9
_MIN_PICKS_BEFORE_RESTART = 20


class CoverMethod(Method):
    """Picks by greedy column subset selection on the ranks. Call `score` before the other steps."""

    name = "cover"
    seeks_common_factor = False

    def score(self, quick: QuickMode | None = None) -> FeatureScores:
        """Return the share of the table that each feature explains alone."""
        ranks = compute_centred_percentiles(self.data.columns)
        ranks /= np.linalg.norm(ranks, axis=1, keepdims=True).clip(_MIN_LENGTH)
        self._ranks = ranks
        self._explained = _compute_explained(ranks)
        return FeatureScores(self._explained / len(ranks))

    def pick(self, scores: FeatureScores, candidates: Array, is_barred: Array) -> Iterator[int]:
        residual = _Residual(self._ranks, self._explained)
        is_duplicate = np.zeros(len(is_barred), bool)
        while len(candidates := candidates[~is_barred[candidates]]):
            gains = residual.compute_gains()[candidates]
            # A near-duplicate of an earlier pick waits until no other feature is left.
            if not is_duplicate[candidates].all():
                gains[is_duplicate[candidates]] = -np.inf
            position = int(np.argmax(gains >= gains.max() - _GAIN_TOLERANCE))
            pick = int(candidates[position])
            yield pick
            residual.project_out(pick)
            if residual.is_only_noise:
                residual = _Residual(self._ranks, self._explained)
            is_duplicate |= self.agreements.find_near_duplicates(pick)
            candidates = np.delete(candidates, position)

    def pick_automatically(self, scores: FeatureScores, named: Sequence[int] = ()) -> list[int]:
        """Return one feature from each group, in pick order."""
        group_numbers = np.full(len(scores.values), -1)
        for number, members in enumerate(self.group_finder.find_groups()):
            group_numbers[members] = number
        is_barred = group_numbers < 0
        picks = []
        for feature in self.pick(scores, scores.order, is_barred):
            picks.append(feature)
            is_barred |= group_numbers == group_numbers[feature]
        return picks

    def compute_p_values(self) -> Array | None:
        return None

    def summarise(self, scores: FeatureScores, picks: list[int]) -> PickSummary:
        residual = _Residual(self._ranks, self._explained)
        cover_picks = []
        for pick, represented in zip(picks, find_represented(self.agreements, picks), strict=True):
            residual.project_out(pick)
            cover_picks.append(CoverPick(pick, residual.covered, represented))
        return PickSummary(self._list_near_duplicates(scores, picks), cover_picks)


def _compute_explained(ranks: Array) -> Array:
    """Return |Rᵀ r|² for each column r, through the smaller of R's two products with itself."""
    n_features, n_rows = ranks.shape
    if n_rows < n_features:
        return np.einsum("ij,ij->i", ranks @ (ranks.T @ ranks), ranks)
    return ((ranks @ ranks.T) ** 2).sum(axis=1)


class _Residual:
    """R with the picks projected out.

    Only an orthonormal basis of the picks is stored, so R itself is never rewritten.
    """

    def __init__(self, ranks: Array, explained: Array) -> None:
        self._ranks = ranks
        self._explained = explained.copy()  # |Rᵀ r|²
        self._squared_lengths = np.einsum("ij,ij->i", ranks, ranks)  # |r|²
        self._initial_total = self._squared_lengths.sum()
        self._basis = np.empty((0, ranks.shape[1]))

    def compute_gains(self) -> Array:
        return (self._explained - self._squared_lengths**2) / (self._squared_lengths + _RIDGE)

    @property
    def covered(self) -> float:
        """The share of the table that the picks explain."""
        return float(np.clip(1 - self._squared_lengths.sum() / self._initial_total, 0, 1))

    @property
    def is_only_noise(self) -> bool:
        """In a wide table, half as many picks as rows leave only noise to explain."""
        n_features, n_rows = self._ranks.shape
        n_picks = len(self._basis)
        return n_features > n_rows and n_picks >= max(n_rows // 2, _MIN_PICKS_BEFORE_RESTART)

    def project_out(self, feature: int) -> None:
        if self._squared_lengths[feature] < _MIN_LENGTH:
            return
        direction = self._orthogonalise(self._ranks[feature])
        direction /= np.linalg.norm(direction)
        # The Gram matrix RᵀR loses the outer product of the loadings. The squared length of each
        # of its rows is updated to match, without forming the matrix.
        loadings = self._ranks @ direction
        gram_times_loadings = self._ranks @ self._orthogonalise(loadings @ self._ranks)
        self._explained += loadings**2 * (loadings @ loadings) - 2 * loadings * gram_times_loadings
        self._squared_lengths -= loadings**2
        self._basis = np.vstack([self._basis, direction])

    def _orthogonalise(self, vector: Array) -> Array:
        return vector - (self._basis @ vector) @ self._basis


def find_represented(agreements: Agreements, picks: list[int]) -> list[list[int]]:
    """Return, for each pick, the features that agree with it most and beyond chance."""
    columns = agreements.data.columns
    if len(picks) in (0, columns.n_features):
        return [[] for _ in picks]
    nearest_pick = np.full(columns.n_features, -1)
    closeness = np.zeros(columns.n_features)
    for pick in picks:
        agreement = np.abs(agreements.compute_row(pick)[0])
        nearest_pick[agreement > closeness] = pick
        closeness = np.maximum(closeness, agreement)
    nearest_pick[picks] = -1

    p_values = np.ones(columns.n_features)
    for pick in np.unique(nearest_pick[nearest_pick >= 0]).tolist():
        members = np.flatnonzero(nearest_pick == pick)
        percentiles = compute_column_percentiles(columns, pick)
        p_values[members] = compute_p_values(columns.take(members), percentiles)
    # Each feature was matched with the best of several picks, which its p-value must allow for.
    is_significant = benjamini_hochberg(p_values * len(picks), SIGNIFICANCE_LEVEL)
    order = np.argsort(-closeness, kind="stable")
    order = order[is_significant[order]]
    return [order[nearest_pick[order] == pick].tolist() for pick in picks]
