"""Aggregating normalised values into scores, through a tree of weighted means.

The ranking, its intervals, the explanations and the audit all use this one scorer.
"""

from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.core.ties import TIE_DECIMALS
from rankmi.ranking.scoring.rules import Aggregate


@dataclass(frozen=True)
class RowScores:
    """The scores of all rows.

    Attributes
    ----------
    score : ndarray of shape (n_rows,)
        The overall score, or NaN for a row with too little coverage.
    coverage : ndarray of shape (n_rows,)
        The share of the total weight for which the row has values.
    groups : ndarray of shape (n_groups, n_rows)
        The score in each group.
    """

    score: Array
    coverage: Array
    groups: Array


@dataclass(frozen=True)
class Scorer:
    """A tree of weighted means.

    The nodes are numbered: first the indicators, then any groups, and last the root, whose value is
    the overall score. Each group comes after its members. `n_nodes` includes the root.

    The methods take `normalised`, an array of shape (n_indicators, n_rows) in which higher is
    better and NaN marks a missing value.

    Attributes
    ----------
    weights : ndarray of shape (n_nodes - 1,)
        Each node's weight, relative to the other members of its parent. The root has none.
    parents : ndarray of shape (n_nodes - 1,)
        Each node's parent.
    is_geometric : ndarray of bool, of shape (n_nodes,)
        Whether the node is the geometric rather than the arithmetic mean of its members.
    n_indicators : int
        The number of leaves.
    min_coverage : float
        The share of the total weight for which a row needs values in order to get a score.
    fills : ndarray of shape (n_indicators,), or None
        The normalised value that replaces a missing value. With None, a missing value's weight goes
        to the rest of its group.
    """

    weights: Array
    parents: Array
    is_geometric: Array
    n_indicators: int
    min_coverage: float
    fills: Array | None = None

    @property
    def root(self) -> int:
        """The number of the root, which is the last node."""
        return len(self.weights)

    @cached_property
    def members(self) -> dict[int, Array]:
        """The members with a positive weight of each group and of the root, from the bottom up."""
        groups = range(self.n_indicators, self.root + 1)
        members: dict[int, list[int]] = {group: [] for group in groups}
        for node in np.flatnonzero(self.weights > 0).tolist():
            members[self.parents[node]].append(node)
        return {group: np.array(nodes, int) for group, nodes in members.items()}

    @cached_property
    def scaled_weights(self) -> Array:
        """The weights divided by the largest in their group, so that no sum of them overflows."""
        largest = np.zeros(self.root + 1)
        np.maximum.at(largest, self.parents, self.weights)
        return self.weights / np.where(largest > 0, largest, 1)[self.parents]

    @cached_property
    def shares(self) -> Array:
        """Each node's share of the total weight in a complete row, with shape (n_nodes - 1,)."""
        complete_row = np.zeros((self.n_indicators, 1))
        return self.compute_row_shares(complete_row)[:-1, 0]

    @cached_property
    def aggregates(self) -> set[Aggregate]:
        """The kinds of mean in the tree. A root that only passes on one member does not count."""
        groups = list(self.members)
        if len(self.members[self.root]) == 1 and len(groups) > 1:
            groups.remove(self.root)
        return {"geometric" if self.is_geometric[group] else "mean" for group in groups}

    def compute_scores(self, normalised: Array) -> RowScores:
        """Return each row's overall score, coverage and group scores."""
        node_values = self.compute_node_values(normalised)
        coverage = self.shares[: self.n_indicators] @ ~np.isnan(normalised)
        coverage = coverage.round(TIE_DECIMALS)
        return RowScores(
            score=self.mask_low_coverage(node_values[self.root], coverage),
            coverage=coverage,
            # A view would keep the values of all the indicators in memory.
            groups=node_values[self.n_indicators : self.root].copy(),
        )

    def compute_node_values(self, normalised: Array) -> Array:
        """Return the filled indicators and every mean of them, with shape (n_nodes, n_rows)."""
        node_values = np.empty((self.root + 1, normalised.shape[1]))
        node_values[: self.n_indicators] = self.fill_missing(normalised)
        for group, members in self.members.items():
            node_values[group] = _compute_weighted_mean(
                node_values[members], self.scaled_weights[members], self.is_geometric[group]
            )
        return node_values

    def fill_missing(self, normalised: Array) -> Array:
        """Return the normalised values, with the missing ones replaced if there is a fill rule."""
        if self.fills is None:
            return normalised
        return np.where(np.isnan(normalised), self.fills[:, None], normalised)

    def mask_low_coverage(self, scores: Array, coverage: Array) -> Array:
        """Return the scores, of shape (n_rows,), with NaN where the coverage is too low."""
        return np.where((coverage >= self.min_coverage) & (coverage > 0), scores, np.nan)

    def compute_shares_within_groups(self, normalised: Array) -> Array:
        """Return each node's share of its own group's weight, with shape (n_nodes, n_rows).

        The shares differ between rows, because a missing value's weight goes to the rest of its
        group.
        """
        shares = np.zeros((self.root + 1, normalised.shape[1]))
        has_value = np.zeros(shares.shape, bool)
        has_value[: self.n_indicators] = ~np.isnan(self.fill_missing(normalised))
        for group, members in self.members.items():
            present_weights = has_value[members] * self.scaled_weights[members, None]
            total_weight = present_weights.sum(axis=0)
            has_value[group] = total_weight > 0
            shares[members] = present_weights / np.where(total_weight > 0, total_weight, 1)
        shares[self.root] = has_value[self.root]
        return shares

    def compute_row_shares(self, normalised: Array) -> Array:
        """Return each node's share of the total weight, with shape (n_nodes, n_rows)."""
        shares = self.compute_shares_within_groups(normalised)
        for group, members in reversed(self.members.items()):
            shares[members] *= shares[group]
        return shares

    def compute_contributions(self, normalised: Array) -> Array:
        """Return each indicator's contribution to each score, with shape (n_indicators, n_rows).

        A row's contributions sum to its score. If every mean is geometric, they multiply to it
        instead. They are NaN for a row without a score.
        """
        filled = np.nan_to_num(self.fill_missing(normalised))
        if self.aggregates == {"geometric"}:
            contributions = filled ** self.compute_row_shares(normalised)[: self.n_indicators]
        elif self.aggregates == {"mean"}:
            contributions = filled * self.compute_row_shares(normalised)[: self.n_indicators]
        else:
            contributions = self._compute_mixed_contributions(normalised)
        is_unscored = np.isnan(self.compute_scores(normalised).score)
        return np.where(is_unscored, np.nan, contributions)

    def _compute_mixed_contributions(self, normalised: Array) -> Array:
        """Split each score from the root downwards, in a tree that has both kinds of mean.

        An arithmetic mean is split in proportion to weight times value, and a geometric mean in
        proportion to weight alone.
        """
        node_values = np.nan_to_num(self.compute_node_values(normalised))
        # Each node starts with its share of its parent, which the loop converts to a contribution.
        contributions = self.compute_shares_within_groups(normalised)
        contributions[self.root] = node_values[self.root]
        for group, members in reversed(self.members.items()):
            if not self.is_geometric[group]:
                divisor = np.where(node_values[group] == 0, 1, node_values[group])
                contributions[members] *= node_values[members] / divisor
            contributions[members] *= contributions[group]
        return contributions[: self.n_indicators]


def _compute_weighted_mean(values: Array, weights: Array, is_geometric: bool) -> Array:
    """Average over the members that each row has, and return an array of shape (n_rows,).

    `values` has shape (n_members, n_rows), and is overwritten to save memory.
    """
    weights = weights[:, None]
    is_ignored = np.isnan(values) | (weights == 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        if is_geometric:
            np.log(values, out=values)
        values[is_ignored] = 0
        values *= weights
        # This sums each row's present weights without a temporary array of floats.
        total_weight = np.einsum("ij,ij->j", np.broadcast_to(weights, values.shape), ~is_ignored)
        mean = values.sum(axis=0) / total_weight
    return np.exp(mean) if is_geometric else mean
