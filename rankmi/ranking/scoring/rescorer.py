"""The rows' scores with a few nodes changed. Only the groups above those are redone."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from rankmi.arrays import Array
from rankmi.core.ties import TIE_DECIMALS
from rankmi.ranking.scoring.scorer import Scorer


@dataclass(frozen=True)
class Rescorer:
    scorer: Scorer
    node_values: Array
    sibling_sums: Array  # (2, nodes, rows): the terms of each node's siblings, summed

    @classmethod
    def build(cls, scorer: Scorer, standings: Array) -> "Rescorer":
        nodes = scorer.compute_node_values(standings)
        rests = np.zeros((2, *nodes.shape))
        for group, members in scorer.members.items():
            # Summed from both ends: to take a term from the total would fail for ln 0.
            for way in (members, members[::-1]):
                running = np.zeros((2, nodes.shape[1]))
                for node in way.tolist():
                    rests[:, node] += running
                    running += _terms(
                        nodes[node], scorer.scaled_weights[node], scorer.is_geometric[group]
                    )
        return cls(scorer, nodes, rests)

    def compute_scores(self, changes: Mapping[int, Array]) -> Array:
        """A node's new values may have further axes before that of the rows."""
        scorer = self.scorer
        changed = dict(changes)
        while scorer.root not in changed:
            group = int(scorer.parents[list(changed)].min())
            is_geometric = scorer.is_geometric[group]
            moved = [node for node in changed if scorer.parents[node] == group]
            total, weight = self._rest(group, moved)
            for node in moved:
                own, own_weight = _terms(
                    changed.pop(node), scorer.scaled_weights[node], is_geometric
                )
                total, weight = total + own, weight + own_weight
            with np.errstate(invalid="ignore"):
                changed[group] = np.exp(total / weight) if is_geometric else total / weight
        return changed[scorer.root]

    def _rest(self, group: int, moved: list[int]) -> Array:
        scorer = self.scorer
        if len(moved) == 1 and scorer.weights[moved[0]] > 0:
            return self.sibling_sums[:, moved[0]]
        kept = np.setdiff1d(scorer.members[group], moved)
        terms = _terms(
            self.node_values[kept], scorer.scaled_weights[kept, None], scorer.is_geometric[group]
        )
        return np.sum(terms, axis=1)


def compute_leave_one_out_scores(
    scorer: Scorer, standings: Array, left_out: list[int]
) -> Iterator[Array]:
    """The rows' scores with each of these nodes left out in turn."""
    counter = replace(scorer, is_geometric=scorer.is_geometric & False, fills=None)
    coverages = Rescorer.build(counter, ~np.isnan(standings))
    scores = Rescorer.build(scorer, standings)
    nothing = np.full(standings.shape[1], np.nan)
    for node in left_out:
        coverage = coverages.compute_scores({node: nothing}).round(TIE_DECIMALS)
        yield scorer.mask_low_coverage(scores.compute_scores({node: nothing}), coverage)


def _terms(values: Array, weights: Array, is_geometric: bool) -> tuple[Array, Array]:
    """What members add above a mean's bar, and below it. A gap adds nothing."""
    counts = ~np.isnan(values) & (weights > 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        terms = (np.log(values) if is_geometric else values) * weights
    return np.where(counts, terms, 0), counts * weights
