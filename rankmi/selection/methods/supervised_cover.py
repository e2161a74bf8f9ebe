"""The `cover` method with a target: pick the features that together explain the target.

Let R hold each feature's ranks, centred and scaled to length 1, with 0 for a missing value. Y holds
the target's centred ranks or, for classes, each class's centred yes/no column divided by the root
of its count. The next pick is the column r of R with the highest

    gain = |Yᵀ r|² / (|r|² + 0.5).

Then r rᵀ R / (|r|² + 0.5) is subtracted from R, and r rᵀ Y / (|r|² + 0.5) from Y. Rows with no
target are left out. The code stores R transposed, with shape (n_features, n_rows). It never stores
Y, which has a column for each class, but only the products Yᵀ r.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.core.agreement import Agreements
from rankmi.core.compact_matrix import Matrix, build_matrix, compute_row_lengths
from rankmi.core.encoding import take_rows
from rankmi.core.engine.tiles import split_into_slices
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.percentiles import compute_centred_percentiles
from rankmi.core.ranked_data import RankedData
from rankmi.core.ties import TIE_TOLERANCE
from rankmi.selection.methods.base import CoverPick, Method, PickSummary
from rankmi.selection.methods.represented import find_represented
from rankmi.selection.quick import QuickMode
from rankmi.selection.scores import FeatureScores

# This keeps a column that is nearly explained from gaining by what little is left of it.
_RIDGE = 0.5
_MIN_LENGTH = 1e-6  # A shorter vector is zero but for rounding error.
_CELLS_PER_BLOCK = 50_000  # few enough to stay in the CPU cache


class SupervisedCoverMethod(Method):
    """Picks by forward selection for a ridge regression of the target on the features' ranks."""

    name = "cover"
    seeks_common_factor = False

    def score(self, quick: QuickMode | None = None) -> FeatureScores:
        """Return the share of the target's variance that each feature explains alone."""
        shares = (self._products**2).sum(axis=1)
        signs = np.zeros(len(shares), np.int64)
        if self._target.has_direction:
            varies = compute_row_lengths(self._ranks) > 0
            signs = np.where(self._products[:, 0] < -TIE_TOLERANCE, -1, 1) * varies
        shares[shares < TIE_TOLERANCE] = 0
        return FeatureScores(shares.clip(max=1), target_signs=signs)

    def pick(self, scores: FeatureScores, candidates: Array, is_barred: Array) -> Iterator[int]:
        candidates = candidates[~is_barred[candidates]]
        residual = _Residual(self._ranks, self._products)
        originals = self._rows_with_target.first_duplicate[candidates]
        is_open = np.ones(len(candidates), bool)
        is_duplicate = np.zeros(len(candidates), bool)
        while (is_open := is_open & ~is_barred[candidates]).any():
            # The ridge leaves some gain to an exact duplicate of a pick, though it explains nothing
            # more. It therefore waits until no other feature is left.
            is_new = is_open & ~is_duplicate
            gains = residual.compute_gains()[candidates]
            gains = np.where(is_new if is_new.any() else is_open, gains, -np.inf)
            position = int(np.argmax(gains >= gains.max() - TIE_TOLERANCE))
            yield int(candidates[position])
            residual.subtract(int(candidates[position]))
            is_open[position] = False
            is_duplicate |= originals == originals[position]

    def summarise(self, scores: FeatureScores, picks: list[int]) -> PickSummary:
        data = self._rows_with_target
        agreements = self.agreements if data is self.data else Agreements(data)
        represented = find_represented(agreements, picks)
        covered = self._compute_covered(picks).tolist()
        cover_picks = [CoverPick(*pick) for pick in zip(picks, covered, represented, strict=True)]
        return PickSummary(self._list_near_duplicates(scores, picks), cover_picks)

    @cached_property
    def _rows_with_target(self) -> RankedData:
        """The data, ranked again within the rows that have a target."""
        data = self.data
        assert data.target is not None
        rows = np.flatnonzero(data.target.is_valid(0))
        # A subsample may have no target at all. Every gain is then 0, whichever rows are used.
        if len(rows) in (0, data.target.n_rows):
            return data
        columns = take_rows(data.columns, rows)
        return replace(data, columns=columns, target=take_rows(data.target, rows))

    @cached_property
    def _target(self) -> "_TargetMatrix":
        data = self._rows_with_target
        assert data.target is not None
        return _TargetMatrix(data.target, data.has_class_target)

    @cached_property
    def _ranks(self) -> Matrix:
        """R, with zeros for a feature that shares too few rows with the target."""
        data = self._rows_with_target

        def compute_ranks(columns: RankedColumns) -> Array:
            ranks = _compute_unit_ranks(columns)
            ranks[columns.n_valid < data.min_overlap] = 0
            return ranks

        return build_matrix(data.columns, compute_ranks)

    @cached_property
    def _products(self) -> Array:
        """Yᵀ r for each column r of R, with shape (n_features, n_target_columns)."""
        features = np.arange(self.data.columns.n_features)
        blocks = self._iter_unit_ranks(features)
        return np.concatenate([self._target.multiply(ranks) for _, ranks in blocks])

    def _iter_unit_ranks(self, features: Array) -> Iterator[tuple[slice, Array]]:
        """Yield a slice of `features` and their columns of R, with shape (n_block, n_rows)."""
        n_rows = self._rows_with_target.columns.n_rows
        for block in split_into_slices(len(features), max(_CELLS_PER_BLOCK // n_rows, 1)):
            yield block, self._ranks[features[block]]

    def _compute_covered(self, picks: list[int]) -> Array:
        """Return the R² of least squares on the first pick, the first two, and so on."""
        n_rows = self._rows_with_target.columns.n_rows
        basis = np.empty((min(len(picks), n_rows - 1), n_rows))  # centring takes one dimension
        n_basis = 0
        added = np.zeros(len(picks))
        for block, ranks in self._iter_unit_ranks(np.array(picks, np.int64)):
            for position, vector in enumerate(ranks, block.start):
                if n_basis == len(basis):
                    break
                direction = _orthogonalise(vector, basis[:n_basis])
                length = np.linalg.norm(direction)
                if length > _MIN_LENGTH:
                    basis[n_basis] = direction / length
                    added[position] = (self._target.multiply(basis[n_basis, None]) ** 2).sum()
                    n_basis += 1
        return added.cumsum().clip(max=1)


class _TargetMatrix:
    """Y, scaled so that its squares sum to 1. Then |Yᵀ r|² is a share of its variance."""

    def __init__(self, target: RankedColumns, is_classes: bool) -> None:
        n_levels = int(target.n_levels[0])
        # The yes/no columns of two classes are both multiples of the centred ranks.
        self.has_direction = not is_classes or n_levels <= 2
        if self.has_direction:
            self._ranks = _compute_unit_ranks(target)
        else:
            counts = np.bincount(target.codes[0])
            self._rows_by_class = target.order[0].astype(np.intp)
            self._class_starts = counts.cumsum() - counts
            # Before this scaling, the squares of Y sum to one less than the number of classes.
            self._class_divisors = np.sqrt(counts * (n_levels - 1))

    def multiply(self, vectors: Array) -> Array:
        """Return Yᵀ v for centred vectors (n_vectors, n_rows): (n_vectors, n_target_columns)."""
        if self.has_direction:
            return vectors @ self._ranks.T
        # The product of a centred vector with a class's column is its sum over that class.
        sorted_by_class = vectors.take(self._rows_by_class, axis=1)
        return np.add.reduceat(sorted_by_class, self._class_starts, axis=1) / self._class_divisors


class _Residual:
    """What the picks have left of R, and its products with what they have left of Y.

    R itself is never rewritten, since that would fill in a sparse one. Each pick p subtracts
    p (pᵀ v) / d from what is left of every column v, which is linear in the original column. So
    what is left of R is (I - Pᵀ W) R, where P holds the picks and W a vector of weights for each.
    """

    def __init__(self, ranks: Matrix, products: Array) -> None:
        self._ranks = ranks  # (n_features, n_rows)
        self._products = products.copy()  # Yᵀ r for each feature
        self._squared_lengths = compute_row_lengths(ranks) ** 2
        self._picks = np.empty((0, ranks.shape[1]))  # P
        self._weights = np.empty((0, ranks.shape[1]))  # W

    def compute_gains(self) -> Array:
        return (self._products**2).sum(axis=1) / (self._squared_lengths + _RIDGE)

    def subtract(self, feature: int) -> None:
        """Subtract from R and from Y what one column explains of them."""
        original = self._ranks[feature]
        pick = original - (self._weights @ original) @ self._picks
        denominator = pick @ pick + _RIDGE
        weights = pick - (self._picks @ pick) @ self._weights
        loadings = self._ranks @ weights  # the pick's product with what is left of each column
        self._picks = np.vstack([self._picks, pick])
        self._weights = np.vstack([self._weights, weights / denominator])
        # Expanding the product of two updated columns u and v shows that it falls by this factor
        # times (rᵀ u) (rᵀ v).
        factor = (denominator + _RIDGE) / denominator**2
        self._products -= factor * np.outer(loadings, self._products[feature])
        self._squared_lengths -= factor * loadings**2


def _compute_unit_ranks(columns: RankedColumns) -> Array:
    """Return the centred ranks (n_features, n_rows) at length 1, or zeros for a constant column."""
    ranks = compute_centred_percentiles(columns)
    ranks /= np.sqrt(np.einsum("ij,ij->i", ranks, ranks)).clip(_MIN_LENGTH)[:, None]
    return ranks


def _orthogonalise(vector: Array, basis: Array) -> Array:
    """Return the part of a vector (n_rows,) that is orthogonal to a basis (n_basis, n_rows)."""
    for _ in range(2):  # The second pass removes the rounding error of the first.
        vector = vector - (basis @ vector) @ basis
    return vector
