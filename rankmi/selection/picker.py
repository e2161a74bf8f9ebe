"""What every method does: score the attributes, and pick them in some order."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from rankmi.attributes.ties import best_first
from rankmi.kernels.columns import Array
from rankmi.measures.agreement import Agreements
from rankmi.measures.problem import Problem, Scoring
from rankmi.measures.robust import Robust
from rankmi.once import once
from rankmi.selection.cover import Pick
from rankmi.selection.significance import p_values, passing


class Quick(NamedTuple):
    """Leave to estimate what is not among the best k."""

    k: int
    seed: int


@dataclass(frozen=True)
class Picker:
    """One method on one problem. Nothing is computed until it is needed, and nothing twice.

    Each method is a subclass, whose class attributes say what it can do.
    """

    problem: Problem
    known: Agreements | None = None
    quick: Quick | None = None

    name: ClassVar[str]
    score_title: ClassVar[str] = "Robust score"
    is_robust: ClassVar[bool] = True  # its scores allow for chance, few levels and copies
    seeks_one_thing: ClassVar[bool] = True  # so it takes a target, and several groups mislead it
    quick_from: ClassVar[int | None] = None  # the columns from which its quick way pays, if any
    why_left_out: ClassVar[str] = "Less in agreement with {partner} than those that were chosen"

    @once
    def agreements(self) -> Agreements:
        """Of all pairs, which a problem with a target never needs."""
        return self.known or Agreements.of(self.problem)

    @once
    def robust(self) -> Robust:
        return self._robust()

    @once
    def scoring(self) -> Scoring:
        return self._score()

    @once
    def ranked(self) -> Array:
        """The attributes by falling score."""
        return best_first(self.scoring.scores)

    def first(self, k: int, twins_count_once: bool) -> list[int]:
        """The first k in order of choice, and if twins count once, also their exact copies."""
        if k == 0:
            return []
        twins = self.problem.twins if twins_count_once else np.arange(len(self.ranked))
        chosen = []
        originals = set()
        for column in self._in_order(self.ranked):
            chosen.append(column)
            originals.add(twins[column])
            if len(originals) >= k:
                break
        with_twins = np.flatnonzero(np.isin(twins, list(originals)))
        return chosen + sorted(set(with_twins.tolist()) - set(chosen))

    def beyond_chance(self, seed: int) -> tuple[list[int], Array | None]:
        """What `-k auto` keeps, in order of choice, and the p-values if it rests on a test."""
        p = p_values(self.problem, None if self.problem.target else self.robust, seed)
        passed = self.ranked[passing(p)[self.ranked]]
        return list(self._in_order(passed)), p

    def weights(self, chosen: list[int]) -> Array:
        """Whichever method picked them, attributes weigh their robust score."""
        is_chosen = np.isin(np.arange(self.problem.columns.width), chosen)
        return self.robust.shared_weights(self.robust.scoring.scores, is_chosen)

    def consensus_weights(self) -> Array:
        """What each attribute counts in the consensus that directions are judged against."""
        return self.weights(list(range(self.problem.columns.width)))

    def picks(self, chosen: list[int]) -> list[Pick] | None:
        """What each of the chosen adds, if the method can say."""
        return None

    def notes_on_first(self, chosen: list[int]) -> list[str]:
        """On the picks for a k that was asked for."""
        return []

    def _robust(self) -> Robust:
        if self.problem.target:
            return Robust.against_target(self.problem)
        return Robust.of(self.agreements)

    def _score(self) -> Scoring:
        return self.robust.scoring

    def _in_order(self, candidates: Array) -> Iterator[int]:
        """The candidates, which come best first, in order of choice."""
        return iter(candidates.tolist())
