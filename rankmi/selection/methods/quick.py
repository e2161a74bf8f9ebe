"""`--quick`: a race, in which columns that cannot be among the picks drop out.

Each round scores the survivors against as many new references, drawn at random, as they have met
so far. It is how Med-dit and BanditPAM find medoids.
"""

from collections.abc import Callable, Iterator

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine.tiles import map_cross_pairs
from rankmi.core.ranked_data import RankedData

LEAST_RACED = 512  # columns; of fewer, the first round alone is a quarter of all pairs
_FIRST_REFERENCES = 64
_LEAST_WEIGHT = 16  # of the references met, from which a standard error can be believed
_STANDARD_ERRORS = 4
_MOST_STORED = 1 << 24
_MOST_SPENT = 0.1  # of all pairs

Terms = Callable[..., Array]  # a tile of what each pair adds above a mean's bar, and below it
LastPick = Callable[[Array], tuple[int, float]]  # from scores: the k-th, and what its score counts


def raced(
    problem: RankedData, terms: Terms, last_pick: LastPick, k: int, seed: int
) -> tuple[Array, Array] | None:
    """Each column's score, and whether that is only estimated. Those of the picks are exact.

    None where all pairs would cost less than the rest of the race.
    """
    if problem.columns.n_features < max(LEAST_RACED, 4 * k):
        return None
    race = _Race(problem, terms, last_pick, k, seed)
    while race.can_go_on:
        race.run_round()
    return race.finish() if race.pairs_left < race.all_pairs else None


class _Race:
    def __init__(
        self, problem: RankedData, terms: Terms, last_pick: LastPick, k: int, seed: int
    ) -> None:
        self._problem = problem
        self._terms = terms
        self._last_pick = last_pick
        self._k = k
        self._width = problem.columns.n_features
        self._references = np.random.default_rng(seed).permutation(self._width)
        self._met = 0
        self._spent = 0
        self._survivors = np.arange(self._width)
        self._stored = np.empty((2, self._width, 0), np.float32)  # terms, survivors, references
        self._sums = np.zeros((2, self._width))
        self._behind = np.zeros(self._width)  # how far behind the cut each dropped out
        self.all_pairs = self._width * (self._width - 1) // 2

    @property
    def pairs_left(self) -> int:
        return len(self._survivors) * (self._width - self._met)

    @property
    def can_go_on(self) -> bool:
        """Noise gives nothing to drop, and then neither time nor memory may run away."""
        return (
            self._next_stop < self._width
            and len(self._survivors) > 2 * self._k
            and len(self._survivors) * self._next_stop <= _MOST_STORED
            and self._spent < _MOST_SPENT * self.all_pairs
        )

    @property
    def _next_stop(self) -> int:
        return max(2 * self._met, _FIRST_REFERENCES)

    def run_round(self) -> None:
        references = self._references[self._met : self._next_stop]
        terms = np.empty((2, len(self._survivors), len(references)), np.float32)
        for left, right, tile in self._meet(references):
            terms[:, left, right] = tile
        self._stored = np.concatenate([self._stored, terms], axis=2)
        self._met += len(references)
        self._spent += terms[0].size
        self._drop_the_hopeless()

    def finish(self) -> tuple[Array, Array]:
        for _ in self._meet(self._references[self._met :]):
            pass
        scores = self._scores()
        is_estimated = np.ones(self._width, bool)
        is_estimated[self._survivors] = False
        # Lucky references can lift every estimate, and none may pass a column that beat it.
        rival, share = self._last_pick(np.where(is_estimated, np.nan, scores))
        cut = share * scores[rival]
        is_too_high = is_estimated & (scores >= cut)
        scores[is_too_high] = cut - self._behind[is_too_high]
        return scores, is_estimated

    def _meet(self, references: Array) -> Iterator[tuple[slice, slice, Array]]:
        """Add the survivors' terms with these references to their sums, tile by tile."""
        problem = self._problem
        sides = problem.columns.take(self._survivors), problem.columns.take(references)
        for left, right, tile in map_cross_pairs(
            *sides, self._terms, problem.runner, problem.min_overlap
        ):
            columns = self._survivors[left]
            terms = tile[:2] * (columns[:, None] != references[right])
            self._sums[:, columns] += terms.sum(axis=2)
            yield left, right, terms

    def _scores(self) -> Array:
        totals, weights = self._sums
        return totals / np.where(weights > 0, weights, np.nan)

    def _drop_the_hopeless(self) -> None:
        survivors = self._survivors
        weights = self._sums[1, survivors]
        judged = np.flatnonzero(weights >= _LEAST_WEIGHT)
        if len(judged) <= 2 * self._k:
            return
        scores = self._scores()[survivors]
        known = np.full(self._width, np.nan)
        known[survivors[judged]] = scores[judged]
        last, share = self._last_pick(known)
        rival = int(np.searchsorted(survivors, last))
        # What each reference adds to a score's error. The differences are paired, since a
        # reference that lifts one strong column lifts the others.
        errors = self._stored[1] * np.nan_to_num(-scores[:, None]).astype(np.float32)
        errors += self._stored[0]
        errors *= (self._met / np.maximum(weights, 1))[:, None]
        errors -= share * errors[rival]
        variances = np.einsum("ij,ij->i", errors, errors) / (self._met * (self._met - 1))
        # The 1 / weight is for a small, tight module that no reference has hit yet.
        margins = _STANDARD_ERRORS * np.sqrt(variances) + 1 / np.maximum(weights, 1)
        margins *= np.sqrt(1 - self._met / self._width)
        behind = share * scores[rival] - scores
        doubtful = judged[np.argsort(-scores[judged], kind="stable")][2 * self._k :]
        hopeless = doubtful[behind[doubtful] > margins[doubtful]]
        self._behind[survivors[hopeless]] = behind[hopeless]
        self._survivors = np.delete(survivors, hopeless)
        self._stored = np.delete(self._stored, hopeless, axis=1)
