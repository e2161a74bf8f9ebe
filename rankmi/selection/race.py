"""`--quick` for the mean method: a race, in which columns that cannot be among the best drop out.

Each round scores the survivors against as many new references, drawn at random, as they have met
so far. It is how Med-dit and BanditPAM find medoids.
"""

from collections.abc import Iterator

import numpy as np

from rankmi.engine.pairs import rmi_tile
from rankmi.engine.tiles import across
from rankmi.kernels.columns import Array
from rankmi.measures.problem import Problem

LEAST_RACED = 512  # columns; of fewer, the first round alone is a quarter of all pairs
_FIRST_REFERENCES = 64
_LEAST_DEFINED = 16  # pairs, from which a standard error can be believed
_STANDARD_ERRORS = 4
_MOST_STORED = 1 << 24
_MOST_SPENT = 0.1  # of all pairs


def raced_means(problem: Problem, k: int, seed: int) -> tuple[Array, Array] | None:
    """Each column's mean RMI, and whether that is only estimated. The best k are exact.

    None where all pairs would cost less than the rest of the race.
    """
    if problem.columns.width < max(LEAST_RACED, 4 * k):
        return None
    race = _Race(problem, k, seed)
    while race.can_go_on:
        race.run_round()
    return race.finish() if race.pairs_left < race.all_pairs else None


class _Race:
    def __init__(self, problem: Problem, k: int, seed: int) -> None:
        self._problem = problem
        self._k = k
        self._width = problem.columns.width
        self._references = np.random.default_rng(seed).permutation(self._width)
        self._met = 0
        self._spent = 0
        self._survivors = np.arange(self._width)
        self._values = np.empty((self._width, 0), np.float32)  # survivors by references met
        self._sums = np.zeros(self._width)
        self._defined = np.zeros(self._width)
        self._behind = np.zeros(self._width)  # how far behind the k-th best each dropped out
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
        values = np.empty((len(self._survivors), len(references)), np.float32)
        for left, right, tile in self._tiles(references):
            self._add(left, references[right], tile)
            values[left, right] = tile
        self._values = np.hstack([self._values, values])
        self._met += len(references)
        self._spent += values.size
        self._drop_the_hopeless()

    def finish(self) -> tuple[Array, Array]:
        references = self._references[self._met :]
        for left, right, tile in self._tiles(references):
            self._add(left, references[right], tile)
        means = self._means(np.arange(self._width))
        is_estimated = np.ones(self._width, bool)
        is_estimated[self._survivors] = False
        # Lucky references can lift every estimate, and none may pass a column that beat it.
        cut = np.sort(np.nan_to_num(means[self._survivors]))[-self._k]
        is_too_high = is_estimated & (means >= cut)
        means[is_too_high] = cut - self._behind[is_too_high]
        return means, is_estimated

    def _tiles(self, references: Array) -> Iterator[tuple[slice, slice, Array]]:
        columns = self._problem.columns
        left = columns.take(self._survivors)
        options = self._problem.min_overlap, "unsupervised"
        return across(left, columns.take(references), rmi_tile, self._problem.runner, *options)

    def _add(self, survivors: slice, references: Array, tile: Array) -> None:
        """A column's pair with itself becomes undefined in `tile`."""
        columns = self._survivors[survivors]
        tile[columns[:, None] == references] = np.nan
        self._sums[columns] += np.nansum(tile, axis=1)
        self._defined[columns] += np.count_nonzero(~np.isnan(tile), axis=1)

    def _means(self, columns: Array) -> Array:
        defined = self._defined[columns]
        return self._sums[columns] / np.where(defined > 0, defined, np.nan)

    def _drop_the_hopeless(self) -> None:
        means = self._means(self._survivors)
        defined = self._defined[self._survivors]
        judged = np.flatnonzero(defined >= _LEAST_DEFINED)
        if len(judged) <= 2 * self._k:
            return
        best_first = judged[np.argsort(-means[judged], kind="stable")]
        rival = best_first[self._k - 1]

        # What each reference adds to a mean's error; nothing, where the pair is undefined. The
        # differences are paired, since a reference that lifts one strong column lifts the others.
        errors = np.nan_to_num(self._values - means[:, None].astype(np.float32), copy=False)
        errors *= (self._met / np.maximum(defined, 1))[:, None]
        errors -= errors[rival].copy()
        variances = np.einsum("ij,ij->i", errors, errors) / (self._met * (self._met - 1))
        # The 1 / met is for a small, tight module that no reference has hit yet.
        margins = _STANDARD_ERRORS * np.sqrt(variances) + 1 / np.maximum(defined, 1)
        margins *= np.sqrt(1 - self._met / self._width)

        behind = means[rival] - means
        doubtful = best_first[2 * self._k :]
        hopeless = doubtful[behind[doubtful] > margins[doubtful]]
        self._behind[self._survivors[hopeless]] = behind[hopeless]
        self._survivors = np.delete(self._survivors, hopeless)
        self._values = np.delete(self._values, hopeless, axis=0)
