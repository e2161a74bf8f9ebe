"""The `cover` method without a target: pick a few features that represent the whole table.

Let R hold each feature's ranks, centred and scaled to length 1, with 0 for a missing value. The
next pick is the column r of R that explains most of the other columns:

    gain = (|Rᵀ r|² - |r|⁴) / (|r|² + 0.1).

It is then projected out of R, so that the next pick explains what is left. Every step needs R
only through its Gram matrix RᵀR, so R itself is never rewritten.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from rankmi.arrays import Array
from rankmi.core.compact import expand
from rankmi.core.engine.tiles import split_into_slices
from rankmi.core.percentiles import compute_centred_percentiles
from rankmi.selection.methods.base import CoverPick, Method, PickSummary
from rankmi.selection.methods.represented import find_represented
from rankmi.selection.quick import QuickMode
from rankmi.selection.scores import FeatureScores

_RIDGE = 0.1  # keeps a column that is nearly explained from gaining by its tiny length
_MIN_LENGTH = 1e-9
_GAIN_TOLERANCE = 1e-9
_MIN_PICKS_BEFORE_RESTART = 20
_ROWS_PER_BAND = 128
_FEATURES_PER_BLOCK = 1_000


class CoverMethod(Method):
    """Picks by greedy column subset selection on the ranks. Call `score` before the other steps."""

    name = "cover"
    seeks_common_factor = False

    def score(self, quick: QuickMode | None = None) -> FeatureScores:
        """Return the share of the table that each feature explains alone."""
        ranks = compute_centred_percentiles(expand(self.data.columns))
        ranks /= np.sqrt(np.einsum("ij,ij->i", ranks, ranks)).clip(_MIN_LENGTH)[:, None]
        self._gram = _GramMatrix(ranks)
        self._explained = self._gram.compute_explained()
        return FeatureScores(self._explained / len(ranks))

    def pick(self, scores: FeatureScores, candidates: Array, is_barred: Array) -> Iterator[int]:
        residual = _Residual(self._gram)
        explained = self._explained
        is_duplicate = np.zeros(len(is_barred), bool)
        while len(candidates := candidates[~is_barred[candidates]]):
            squared_lengths = residual.squared_lengths[candidates]
            gains = (explained[candidates] - squared_lengths**2) / (squared_lengths + _RIDGE)
            # A near-duplicate of an earlier pick waits until no other feature is left.
            if not is_duplicate[candidates].all():
                gains[is_duplicate[candidates]] = -np.inf
            position = int(np.argmax(gains >= gains.max() - _GAIN_TOLERANCE))
            pick = int(candidates[position])
            yield pick
            loadings = residual.project_out(pick)
            # The Gram matrix has lost the outer product of the loadings. The squared length of each
            # of its rows is updated to match.
            cross_terms = 2 * loadings * residual.multiply(loadings)
            explained = explained - cross_terms - loadings**2 * (loadings @ loadings)
            if residual.is_only_noise:
                residual = _Residual(self._gram)
                explained = self._explained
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
        residual = _Residual(self._gram)
        cover_picks = []
        for pick, represented in zip(picks, find_represented(self.agreements, picks), strict=True):
            residual.project_out(pick)
            cover_picks.append(CoverPick(pick, residual.covered, represented))
        return PickSummary(self._list_near_duplicates(scores, picks), cover_picks)


class _GramMatrix:
    """RᵀR, which is stored if it is no larger than R, and is otherwise applied through R."""

    def __init__(self, ranks: Array) -> None:
        """Take R transposed, with shape (n_features, n_rows)."""
        self.n_features, self.n_rows = ranks.shape
        self.is_wide = self.n_features > self.n_rows
        self.diagonal = np.einsum("ij,ij->i", ranks, ranks)
        self._stored = ranks if self.is_wide else ranks @ ranks.T

    def compute_column(self, feature: int) -> Array:
        """Return one feature's products with all the features: (n_features,)."""
        return self._stored @ self._stored[feature] if self.is_wide else self._stored[feature]

    def multiply(self, vector: Array) -> Array:
        """Return the product of the Gram matrix with a vector (n_features,)."""
        return self._stored @ (vector @ self._stored if self.is_wide else vector)

    def compute_explained(self) -> Array:
        """Return |Rᵀ r|² for each column r: (n_features,)."""
        if not self.is_wide:
            return np.einsum("ij,ij->i", self._stored, self._stored)
        row_products = self._stored.T @ self._stored
        # That matrix is symmetric, so its upper triangle, doubled, gives the same quadratic form.
        # The zeros below each band of its columns then need not be multiplied.
        triangle = np.triu(row_products) + np.triu(row_products, 1)
        explained = np.zeros(self.n_features)
        for block in split_into_slices(self.n_features, _FEATURES_PER_BLOCK):
            ranks = self._stored[block]
            for band in split_into_slices(self.n_rows, _ROWS_PER_BAND):
                products = ranks[:, : band.stop] @ triangle[: band.stop, band]
                explained[block] += np.einsum("ij,ij->i", products, ranks[:, band])
        return explained


class _Residual:
    """The Gram matrix of R with the picks projected out.

    Each pick subtracts the outer product of its loadings, as a step of a Cholesky decomposition
    does. Only the loadings are stored.
    """

    def __init__(self, gram: _GramMatrix) -> None:
        self._gram = gram
        self.squared_lengths = gram.diagonal.copy()  # |r|²
        max_rank = min(gram.n_features, gram.n_rows)
        self._loadings = np.empty((max_rank, gram.n_features))
        self._rank = 0  # the number of picks that had something left to project out

    @property
    def covered(self) -> float:
        """The share of the table that the picks explain."""
        return float(np.clip(1 - self.squared_lengths.sum() / self._gram.diagonal.sum(), 0, 1))

    @property
    def is_only_noise(self) -> bool:
        """In a wide table, half as many picks as rows leave only noise to explain."""
        max_picks = max(self._gram.n_rows // 2, _MIN_PICKS_BEFORE_RESTART)
        return self._gram.is_wide and self._rank >= max_picks

    def multiply(self, vector: Array) -> Array:
        """Return the product of what is left of the Gram matrix with a vector (n_features,)."""
        earlier = self._loadings[: self._rank]
        return self._gram.multiply(vector) - (earlier @ vector) @ earlier

    def project_out(self, feature: int) -> Array:
        """Project out a feature, and return every feature's loading on it: (n_features,)."""
        if self.squared_lengths[feature] < _MIN_LENGTH or self._rank == len(self._loadings):
            return np.zeros(self._gram.n_features)
        earlier = self._loadings[: self._rank]
        products = self._gram.compute_column(feature) - earlier[:, feature] @ earlier
        loadings = products / np.sqrt(products[feature])
        self.squared_lengths -= loadings**2
        self._loadings[self._rank] = loadings
        self._rank += 1
        return loadings
