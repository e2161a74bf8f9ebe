"""The one scorer of rows. The ranking, its intervals, explanations and the audit all use it."""

from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.core.ties import TIE_DECIMALS
from rankmi.ranking.scoring.rules import Aggregate


@dataclass(frozen=True)
class RowScores:
    score: Array  # NaN for a row with too little coverage
    coverage: Array  # the share of the weight that a row has values for
    groups: Array  # (groups, rows)


@dataclass(frozen=True)
class Scorer:
    """A tree of weighted means, whose nodes are the attributes, then any groups, then the whole.

    Its methods take standings: an array (attributes, rows), with NaN for gaps.
    """

    weights: Array  # by node, the whole aside; relative to the others of the same parent
    parents: Array  # by node, the whole aside; each comes after its members
    is_geometric: Array  # by node
    n_indicators: int  # the number of attributes
    min_coverage: float
    fills: Array | None = None  # by attribute: the standing that a gap counts as

    @property
    def root(self) -> int:
        return len(self.weights)

    @cached_property
    def members(self) -> dict[int, Array]:
        """Of each group and of the whole, from the bottom up: the nodes that have a weight."""
        members: dict[int, list[int]] = {
            node: [] for node in range(self.n_indicators, self.root + 1)
        }
        for node in np.flatnonzero(self.weights > 0).tolist():
            members[self.parents[node]].append(node)
        return {node: np.array(nodes, int) for node, nodes in members.items()}

    @cached_property
    def shares(self) -> Array:
        """Each node's share of the whole weight, for a row that has every value."""
        return self.compute_row_shares(np.zeros((self.n_indicators, 1)))[:-1, 0]

    def fill_missing(self, standings: Array) -> Array:
        if self.fills is None:
            return standings
        return np.where(np.isnan(standings), self.fills[:, None], standings)

    def compute_scores(self, standings: Array) -> RowScores:
        nodes = self.compute_node_values(standings)
        coverage = (self.shares[: self.n_indicators] @ ~np.isnan(standings)).round(TIE_DECIMALS)
        return RowScores(
            self.mask_low_coverage(nodes[-1], coverage),
            coverage,
            nodes[self.n_indicators : -1].copy(),
        )

    def compute_node_values(self, standings: Array) -> Array:
        """An array (nodes, rows): the standings, filled if need be, and every mean of them."""
        nodes = np.empty((self.root + 1, standings.shape[1]))
        nodes[: self.n_indicators] = self.fill_missing(standings)
        for node, members in self.members.items():
            nodes[node] = _mean(
                nodes[members], self.scaled_weights[members], self.is_geometric[node]
            )
        return nodes

    def compute_shares_within_groups(self, standings: Array) -> Array:
        """Each node's share in its own group, row by row. A gap's goes to the rest of the group."""
        shares = np.zeros((self.root + 1, standings.shape[1]))
        has_value = np.zeros(shares.shape, bool)
        has_value[: self.n_indicators] = ~np.isnan(self.fill_missing(standings))
        for node, members in self.members.items():
            present = has_value[members] * self.scaled_weights[members, None]
            total = present.sum(axis=0)
            has_value[node] = total > 0
            shares[members] = present / np.where(total > 0, total, 1)
        shares[-1] = has_value[-1]
        return shares

    def compute_row_shares(self, standings: Array) -> Array:
        """Each node's share in the whole, row by row."""
        shares = self.compute_shares_within_groups(standings)
        for node, members in reversed(self.members.items()):
            shares[members] *= shares[node]
        return shares

    @cached_property
    def aggregates(self) -> set[Aggregate]:
        """The means that are taken. A whole of one member is just that member."""
        nodes = list(self.members)
        if len(self.members[self.root]) == 1 and len(nodes) > 1:
            nodes.remove(self.root)
        return {"geometric" if self.is_geometric[node] else "mean" for node in nodes}

    def compute_contributions(self, standings: Array) -> Array:
        """Parts that sum to each row's score; if every mean is geometric, that multiply to it."""
        filled = np.nan_to_num(self.fill_missing(standings))
        if self.aggregates == {"geometric"}:
            parts = filled ** self.compute_row_shares(standings)[: self.n_indicators]
        elif self.aggregates == {"mean"}:
            parts = filled * self.compute_row_shares(standings)[: self.n_indicators]
        else:
            parts = self._shared_downwards(standings)
        return np.where(np.isnan(self.compute_scores(standings).score), np.nan, parts)

    def _shared_downwards(self, standings: Array) -> Array:
        """A mean is shared by weight times score, and a geometric one by weight."""
        nodes = np.nan_to_num(self.compute_node_values(standings))
        parts = self.compute_shares_within_groups(standings)
        parts[-1] = nodes[-1]
        for node, members in reversed(self.members.items()):
            if not self.is_geometric[node]:
                parts[members] *= nodes[members] / np.where(nodes[node] == 0, 1, nodes[node])
            parts[members] *= parts[node]
        return parts[: self.n_indicators]

    @cached_property
    def scaled_weights(self) -> Array:
        """The weights, at most 1 within each group, so that no sum overflows."""
        largest = np.zeros(self.root + 1)
        np.maximum.at(largest, self.parents, self.weights)
        return self.weights / np.where(largest > 0, largest, 1)[self.parents]

    def mask_low_coverage(self, score: Array, coverage: Array) -> Array:
        return np.where((coverage >= self.min_coverage) & (coverage > 0), score, np.nan)


def _mean(parts: Array, weights: Array, is_geometric: bool) -> Array:
    """Over the members that each row has. `parts` is used up."""
    weights = weights[:, None]
    is_gap = np.isnan(parts) | (weights == 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        if is_geometric:
            np.log(parts, out=parts)
        parts[is_gap] = 0
        parts *= weights
        present = np.einsum("ij,ij->j", np.broadcast_to(weights, parts.shape), ~is_gap)
        mean = parts.sum(axis=0) / present
    return np.exp(mean) if is_geometric else mean
