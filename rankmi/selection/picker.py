"""From a method's scores to the attributes that it picks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rankmi.attributes.ties import best_first
from rankmi.kernels.columns import Array
from rankmi.measures.agreement import Agreements
from rankmi.measures.partition import partition
from rankmi.measures.problem import Problem, Scoring, once
from rankmi.measures.robust import Robust
from rankmi.selection.cover import in_order_of_cover
from rankmi.selection.mean import mean_scoring


@dataclass(frozen=True)
class Picker:
    """One method on one problem. Nothing is computed until it is needed, and nothing twice."""

    problem: Problem
    method: str
    known: Agreements | None = None

    @once
    def agreements(self) -> Agreements:
        """Of all pairs, which a problem with a target never needs."""
        return self.known or Agreements.of(self.problem)

    @once
    def robust(self) -> Robust:
        if self.problem.target:
            return Robust.against_target(self.problem)
        return Robust.of(self.agreements)

    @once
    def scoring(self) -> Scoring:
        return mean_scoring(self.problem) if self.method == "mean" else self.robust.scoring

    def first(self, k: int, twins_count_once: bool) -> list[int]:
        """The first k in order of choice, and if twins count once, also their exact copies."""
        if k == 0:
            return []
        every = np.ones(self.problem.columns.width, bool)
        twins = self.problem.twins if twins_count_once else np.arange(len(every))
        chosen, originals = [], set()
        for column in self._in_order(every):
            chosen.append(column)
            originals.add(twins[column])
            if len(originals) >= k:
                break
        along = set(np.flatnonzero(np.isin(twins, list(originals))).tolist()) - set(chosen)
        return chosen + sorted(along)

    def weights(self, chosen: list[int]) -> Array:
        """Whichever method picked them, attributes weigh their robust score."""
        is_chosen = np.isin(np.arange(self.problem.columns.width), chosen)
        return self.robust.shared_weights(self.robust.scoring.scores, is_chosen)

    def among(self, passed: Array) -> list[int]:
        """All that passed, in order of choice; under mrmr, less the copies of earlier ones."""
        chosen, covered = [], np.zeros(len(passed), bool)
        for column in self._in_order(passed):
            if not covered[column]:
                chosen.append(column)
                if self.method == "mrmr":
                    covered |= self.robust.copies_of(column)
        return chosen

    def one_for_each_group(self) -> list[int]:
        group_of = np.full(self.problem.columns.width, -1)
        for group, members in enumerate(partition(self.agreements)):
            group_of[members] = group
        ranked = [c for c in best_first(self.scoring.scores).tolist() if group_of[c] >= 0]
        return list(in_order_of_cover(self.agreements, ranked, group_of))

    def _in_order(self, allowed: Array) -> Iterator[int]:
        ranked = best_first(self.scoring.scores)
        ranked = ranked[allowed[ranked]]
        if self.method == "cover":
            return in_order_of_cover(self.agreements, ranked.tolist())
        return self._by_mrmr(ranked) if self.method == "mrmr" else iter(ranked.tolist())

    def _by_mrmr(self, ranked: Array) -> Iterator[int]:
        # Relevance minus redundancy, the textbook rule, prefers noise when there is no target.
        redundancy = np.zeros(self.problem.columns.width)
        while len(ranked):
            merit = self.scoring.scores[ranked] * (1 - redundancy[ranked])
            level = np.flatnonzero(merit >= merit.max() - 1e-12)
            pick = level[np.argmin(redundancy[ranked[level]])]
            yield int(ranked[pick])
            redundancy = np.maximum(redundancy, self.robust.agreement_with(ranked[pick]))
            ranked = np.delete(ranked, pick)
