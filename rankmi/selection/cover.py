"""The `cover` method: a few attributes that stand in for all the others."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rankmi.attributes.percentiles import percentiles
from rankmi.kernels.columns import Array
from rankmi.measures.agreement import Agreements, chance_of
from rankmi.measures.fit import fits_with
from rankmi.measures.problem import Problem
from rankmi.measures.robust import CHANCE_LEVEL
from rankmi.selection.significance import passing


@dataclass(frozen=True)
class Pick:
    column: int
    covered: float  # with the earlier picks, as a share of what all attributes reach
    stands_for: list[int]


class Reach(Protocol):
    """How far an attribute covers each of those that are to be covered."""

    def of(self, column: int) -> Array: ...

    def of_all(self) -> Array: ...


@dataclass(frozen=True)
class FullReach:
    """Every distinct attribute is to be covered."""

    agreements: Agreements

    def of(self, column: int) -> Array:
        row = np.abs(self.agreements.signed[column]) * self.agreements.coverage[column]
        row *= self.agreements.problem.is_original
        row[column] = row.max()  # not 1, or noise would gain much by covering itself
        return row

    def of_all(self) -> Array:
        most = self.of(0)
        for column in np.flatnonzero(self.agreements.problem.is_original).tolist():
            np.maximum(most, self.of(column), out=most)
        return most


class Cover:
    """Each pick most raises the sum, over all attributes, of their best agreement with a pick."""

    def __init__(self, reach: Reach) -> None:
        self._reach = reach
        self._covered = np.zeros(len(reach.of(0)))

    def picks(self, candidates: list[int], is_barred: Array) -> Iterator[int]:
        """The order of `candidates` breaks ties. The caller may bar more of them as picks come."""
        # Gains only ever fall, so a candidate is judged again only when its last gain would win.
        waiting = [(-self._gain(column), place) for place, column in enumerate(candidates)]
        heapq.heapify(waiting)
        while waiting:
            _, place = heapq.heappop(waiting)
            column = candidates[place]
            if is_barred[column]:
                continue
            entry = (-self._gain(column), place)
            if waiting and entry > waiting[0]:
                heapq.heappush(waiting, entry)
                continue
            np.maximum(self._covered, self._reach.of(column), out=self._covered)
            yield column

    def _gain(self, column: int) -> float:
        return round(float(np.maximum(self._reach.of(column) - self._covered, 0).sum()), 9)


def shares_covered(reach: Reach, picks: list[int]) -> list[float]:
    """After each pick. Where nothing agrees there is nothing to cover, and all shares are 0."""
    whole = reach.of_all().sum(dtype=float) or 1.0
    covered = np.zeros(len(reach.of(0)))
    shares = []
    for column in picks:
        np.maximum(covered, reach.of(column), out=covered)
        shares.append(min(float(covered.sum() / whole), 1.0))
    return shares


def stood_for(problem: Problem, picks: list[int], agreements: Array) -> list[list[int]]:
    """For each pick, the others that agree with it most, and beyond chance; the closest first.

    `agreements` is an array (picks, attributes).
    """
    columns = problem.columns
    nearest = agreements.argmax(axis=0)
    nearest[agreements.max(axis=0) == 0] = -1
    nearest[picks] = -1
    chances = np.ones(columns.width)
    for place, pick in enumerate(picks):
        members = np.flatnonzero(nearest == place)
        if len(members):
            block = columns.take(members)
            fits = fits_with(block, percentiles(columns, pick))
            shared = ((block.codes < block.levels[:, None]) & columns.present(pick)).sum(axis=1)
            chances[members] = list(map(chance_of, fits, shared))
    is_beyond_chance = passing(chances * len(picks), CHANCE_LEVEL)
    closest_first = np.argsort(-agreements.max(axis=0), kind="stable")
    closest_first = closest_first[is_beyond_chance[closest_first]]
    return [closest_first[nearest[closest_first] == place].tolist() for place in range(len(picks))]
