"""Quick mode: a race in which features drop out once they clearly cannot be among the top k.

A score is a mean over all other features, so it can be estimated from a random sample of them,
called the references. Each round doubles the references and drops the features that are far below
the cut. The survivors are then scored exactly. Med-dit and BanditPAM find medoids in this way.

If too few features drop out, all of them are scored exactly, which reuses the pairs of the race.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from rankmi.arrays import Array
from rankmi.core.compact import expand
from rankmi.core.engine.tiles import map_cross_pairs, sum_pair_terms
from rankmi.core.ranked_data import RankedData
from rankmi.selection.robust_score import MAX_FEATURES_WITH_MATRIX

_MIN_FEATURES = 512  # with fewer, the first round alone would cost a quarter of all pairs
_FIRST_REFERENCES = 64
_MIN_DENOMINATOR = 16  # below this, a standard error is too unreliable to drop a feature
_STANDARD_ERRORS = 4
_MAX_SPARE_SURVIVORS = 256  # as a safeguard, k more than the top k stay in, but at most this many
_MAX_STORED_PAIRS = 1 << 24
_MAX_SHARE_OF_PAIRS = 0.1


class QuickMode(NamedTuple):
    """Settings for quick mode, in which only the top k scores are exact."""

    k: int
    seed: int


class LastPick(NamedTuple):
    """The k-th pick. The cut that other features must reach is its score times `factor`."""

    feature: int
    factor: float


class RacedScores(NamedTuple):
    """The outcome of a race."""

    values: Array  # (n_features,) the scores
    is_estimated: Array  # (n_features,) whether the feature dropped out
    sums: Array  # (n_terms, n_features) each term's sum over the pairs that were computed


# A tile function whose first two outputs are each pair's numerator and denominator term.
ComputeTerms = Callable[..., Array]
FindLastPick = Callable[[Array], LastPick]


def race_features(
    data: RankedData,
    compute_terms: ComputeTerms,
    find_last_pick: FindLastPick,
    quick: QuickMode,
    offsets: Array | float = 0.0,
) -> RacedScores | None:
    """Return scores that are exact for the top k, or None if the full run should score them.

    `offsets`, of shape (n_features,), is a part of each score that is known in advance.
    """
    if data.columns.n_features < max(_MIN_FEATURES, 4 * quick.k):
        return None
    race = _Race(data, compute_terms, find_last_pick, quick, offsets)
    while race.can_continue:
        race.run_round()
    if race.n_pairs_left < race.n_pairs:
        return race.score_survivors()
    if data.columns.n_features <= MAX_FEATURES_WITH_MATRIX:
        return None  # The full run keeps its matrix, from which later steps report more.
    return race.score_all()


class _Race:
    """The state of one race."""

    def __init__(
        self,
        data: RankedData,
        compute_terms: ComputeTerms,
        find_last_pick: FindLastPick,
        quick: QuickMode,
        offsets: Array | float,
    ) -> None:
        n_features = data.columns.n_features
        self._columns = expand(data.columns)
        first = self._columns.take([0])
        n_terms = len(compute_terms(first, first, False, data.min_overlap))
        self._data = data
        self._compute_terms = compute_terms
        self._find_last_pick = find_last_pick
        self._offsets = offsets
        self._n_features = n_features
        self._min_survivors = quick.k + min(quick.k, _MAX_SPARE_SURVIVORS)
        self._references = np.random.default_rng(quick.seed).permutation(n_features)
        self._n_references = 0  # how many have been used so far
        self._n_pairs_computed = 0
        self._survivors = np.arange(n_features)
        # The numerator and denominator terms have the shape (2, n_survivors, n_references).
        self._terms = np.empty((2, n_features, 0), np.float32)
        self._sums = np.zeros((n_terms, n_features))
        # A pair also counts for its reference. These sums are by reference, over the features.
        self._reference_sums = np.zeros((n_terms, n_features))
        self._n_compared = np.zeros(n_features, np.int64)  # the references that each one has met
        self._shortfalls = np.zeros(n_features)  # how far below the cut each one dropped out
        self.n_pairs = n_features * (n_features - 1) // 2

    @property
    def n_pairs_left(self) -> int:
        """An upper bound on the pairs that it would take to score the survivors exactly."""
        return len(self._survivors) * (self._n_features - self._n_references)

    @property
    def can_continue(self) -> bool:
        """In pure noise no feature drops out, so both time and memory need a limit."""
        # Once finishing is cheaper than scoring all pairs, another round can only save pairs.
        is_paying = self.n_pairs_left < self.n_pairs
        return (
            self._next_n_references < self._n_features
            and len(self._survivors) > self._min_survivors
            and len(self._survivors) * self._next_n_references <= _MAX_STORED_PAIRS
            and (is_paying or self._n_pairs_computed < _MAX_SHARE_OF_PAIRS * self.n_pairs)
        )

    @property
    def _next_n_references(self) -> int:
        return max(2 * self._n_references, _FIRST_REFERENCES)

    def run_round(self) -> None:
        references = self._references[self._n_references : self._next_n_references]
        terms = np.empty((2, len(self._survivors), len(references)), np.float32)
        for left, right, tile in self._accumulate(self._survivors, references):
            terms[:, left, right] = tile
        self._terms = np.concatenate([self._terms, terms], axis=2)
        self._n_references += len(references)
        self._n_compared[self._survivors] = self._n_references
        self._n_pairs_computed += terms[0].size
        self._drop_losers()

    def score_survivors(self) -> RacedScores:
        """End the race with exact scores for the survivors, and estimates for the others."""
        unused = self._references[self._n_references :]
        is_unused = np.isin(self._survivors, unused)
        self._add_cross_pairs(self._survivors[~is_unused], unused)
        self._add_cross_pairs(self._survivors[is_unused], unused[~np.isin(unused, self._survivors)])
        self._add_pairs_among(self._survivors[is_unused])
        scores = self._compute_scores()
        is_estimated = np.ones(self._n_features, bool)
        is_estimated[self._survivors] = False
        # Lucky references can raise every estimate, but none may overtake a feature that beat it.
        last = self._find_last_pick(np.where(is_estimated, np.nan, scores))
        cut = last.factor * scores[last.feature]
        is_too_high = is_estimated & (scores >= cut)
        scores[is_too_high] = cut - self._shortfalls[is_too_high]
        return RacedScores(scores, is_estimated, self._sums)

    def score_all(self) -> RacedScores:
        """End the race with exact scores for every feature."""
        used, unused = np.split(self._references, [self._n_references])
        for n_compared in np.unique(self._n_compared).tolist():
            self._add_cross_pairs(np.flatnonzero(self._n_compared == n_compared), used[n_compared:])
        # Every feature has now met every reference, so the references' own sums are complete.
        self._sums[:, used] = self._reference_sums[:, used]
        self._add_pairs_among(unused)
        return RacedScores(self._compute_scores(), np.zeros(self._n_features, bool), self._sums)

    def _add_cross_pairs(self, features: Array, references: Array) -> None:
        if len(features) and len(references):
            for _ in self._accumulate(features, references):
                pass

    def _add_pairs_among(self, features: Array) -> None:
        """Add the features' terms with each other to their sums, computing each pair once."""
        if len(features):
            data = self._data
            columns = self._columns.take(features)
            sums = sum_pair_terms(columns, self._compute_terms, data.runner, data.min_overlap)
            self._sums[:, features] += sums

    def _accumulate(
        self, features: Array, references: Array
    ) -> Iterator[tuple[slice, slice, Array]]:
        """Add the features' terms with these references to the sums, and yield each tile."""
        data = self._data
        sides = self._columns.take(features), self._columns.take(references)
        tiles = map_cross_pairs(*sides, self._compute_terms, data.runner, data.min_overlap)
        for left, right, tile in tiles:
            terms = tile * (features[left, None] != references[right])
            self._sums[:, features[left]] += terms.sum(axis=2)
            self._reference_sums[:, references[right]] += terms.sum(axis=1)
            yield left, right, terms[:2]

    def _compute_means(self) -> Array:
        numerators, denominators = self._sums[:2]
        return numerators / np.where(denominators > 0, denominators, np.nan)

    def _compute_scores(self) -> Array:
        return self._compute_means() + self._offsets

    def _drop_losers(self) -> None:
        survivors = self._survivors
        judged = np.flatnonzero(self._sums[1, survivors] >= _MIN_DENOMINATOR)
        if len(judged) <= self._min_survivors:
            return
        scores = self._compute_scores()[survivors]
        judged_scores = np.full(self._n_features, np.nan)
        judged_scores[survivors[judged]] = scores[judged]
        last = self._find_last_pick(judged_scores)
        last_position = int(np.searchsorted(survivors, last.feature))
        margins = self._compute_margins(last_position, last.factor)
        shortfalls = last.factor * scores[last_position] - scores
        at_risk = judged[np.argsort(-scores[judged], kind="stable")][self._min_survivors :]
        losers = at_risk[shortfalls[at_risk] > margins[at_risk]]
        self._shortfalls[survivors[losers]] = shortfalls[losers]
        self._survivors = np.delete(survivors, losers)
        self._terms = np.delete(self._terms, losers, axis=1)

    def _compute_margins(self, last_position: int, factor: float) -> Array:
        """Return how far below the cut each survivor may be by chance alone."""
        n = self._n_references
        means = self._compute_means()[self._survivors]
        denominators = np.maximum(self._sums[1, self._survivors], 1)
        # These are each reference's contribution to a score's error. They are paired with those
        # of the last pick, since a reference that raises one strong feature raises the others.
        errors = self._terms[1] * np.nan_to_num(-means[:, None]).astype(np.float32)
        errors += self._terms[0]
        errors *= (n / denominators)[:, None]
        errors -= factor * errors[last_position]
        variances = np.einsum("ij,ij->i", errors, errors) / (n * (n - 1))
        # The second term allows for a small, tight cluster from which no reference has come yet.
        margins = _STANDARD_ERRORS * np.sqrt(variances) + 1 / denominators
        return margins * np.sqrt(1 - n / self._n_features)  # the finite population correction
