"""From scores to the chosen attributes and their weights."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rankmi.kernels.columns import Array
from rankmi.ranks import best_first
from rankmi.selection.mean import mean_scoring
from rankmi.selection.problem import Problem, Scoring, once
from rankmi.selection.robust import Robust, robust

METHODS = ("mean", "robust", "mrmr")


@dataclass(frozen=True)
class Chooser:
    """One method on one problem. Nothing is computed until it is needed, and nothing twice."""

    problem: Problem
    method: str

    @once
    def robust(self) -> Robust:
        return robust(self.problem)

    @once
    def scoring(self) -> Scoring:
        return mean_scoring(self.problem) if self.method == "mean" else self.robust.scoring

    def first(self, k: int, twins_once: bool = False) -> list[int]:
        """The first k in order of choice. With `twins_once`, exact copies come along uncounted."""
        every = np.ones(self.problem.columns.width, bool)
        twins = self.problem.twins if twins_once else np.arange(len(every))
        chosen, groups = [], set()
        for column in self._in_order(every):
            chosen.append(column)
            groups.add(twins[column])
            if len(groups) >= k:
                break
        along = set(np.flatnonzero(np.isin(twins, list(groups))).tolist()) - set(chosen)
        return chosen + sorted(along) if k else []

    def among(self, passed: Array) -> list[int]:
        """All that passed, in order of choice; under mrmr, less the copies of earlier ones."""
        chosen, covered = [], np.zeros(len(passed), bool)
        for column in self._in_order(passed):
            if not covered[column]:
                chosen.append(column)
                covered |= self.robust.copies_of(column) if self.method == "mrmr" else False
        return chosen

    def _in_order(self, allowed: Array) -> Iterator[int]:
        ranked = best_first(self.scoring.scores)
        ranked = ranked[allowed[ranked]]
        if self.method != "mrmr":
            yield from ranked.tolist()
            return
        # Relevance minus redundancy, the textbook rule, prefers noise when there is no target.
        redundancy = np.zeros(len(allowed))
        while len(ranked):
            merit = self.scoring.scores[ranked] * (1 - redundancy[ranked])
            level = np.flatnonzero(merit >= merit.max() - 1e-12)
            pick = level[np.argmin(redundancy[ranked[level]])]
            yield int(ranked[pick])
            redundancy = np.maximum(redundancy, self.robust.agreement_with(ranked[pick]))
            ranked = np.delete(ranked, pick)


def shared_weights(found: Robust, scores: Array, chosen: Array) -> Array:
    """Each chosen attribute's score, shared out among its chosen copies; equal if all score 0."""
    twins = found.problem.twins
    weights = (scores if scores[chosen].any() else 1.0) * chosen.astype(float)
    if found.copies_vote:
        return weights
    twin_counts = np.maximum(np.bincount(twins[chosen], minlength=len(twins))[twins], 1)
    for column in np.flatnonzero(chosen):
        if found.votes is None or found.votes.copies[column] > 1:
            weights[column] /= len(np.unique(twins[found.copies_of(column) & chosen]))
    return weights / twin_counts
