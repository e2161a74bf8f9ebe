"""Updating the scores after a few nodes change, by recomputing only the groups above them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from rankmi.arrays import Array
from rankmi.core.ties import TIE_DECIMALS
from rankmi.ranking.scoring.scorer import Scorer


@dataclass(frozen=True)
class Rescorer:
    """A scored tree, with the partial sums that make it cheap to change one node.

    Attributes
    ----------
    scorer : Scorer
        The tree of weighted means.
    node_values : ndarray of shape (n_nodes, n_rows)
        The value of every node before any change.
    sibling_sums : ndarray of shape (2, n_nodes, n_rows)
        The numerator and the denominator of the parent's weighted mean without this node.
    """

    scorer: Scorer
    node_values: Array
    sibling_sums: Array

    @classmethod
    def build(cls, scorer: Scorer, normalised: Array) -> "Rescorer":
        """Return a rescorer for normalised values of shape (n_indicators, n_rows)."""
        node_values = scorer.compute_node_values(normalised)
        sibling_sums = np.zeros((2, *node_values.shape))
        for group, members in scorer.members.items():
            is_geometric = scorer.is_geometric[group]
            # Add the siblings before each node and then those after it. Subtracting the node from
            # the group's total would fail in a geometric mean, where a term can be ln 0 = -inf.
            for ordered_members in (members, members[::-1]):
                running_sums = np.zeros((2, node_values.shape[1]))
                for node in ordered_members.tolist():
                    sibling_sums[:, node] += running_sums
                    weight = scorer.scaled_weights[node]
                    running_sums += _compute_mean_terms(node_values[node], weight, is_geometric)
        return cls(scorer, node_values, sibling_sums)

    def compute_scores(self, changes: Mapping[int, Array]) -> Array:
        """Return the overall scores, whatever the coverage, with new values for some nodes.

        `changes` maps a node to its new values, of shape (..., n_rows). The scores have the same
        shape, so leading axes evaluate many alternatives at once.
        """
        scorer = self.scorer
        pending = dict(changes)
        while scorer.root not in pending:
            # A group is numbered after its members, so the lowest parent is ready to be updated.
            group = int(scorer.parents[list(pending)].min())
            is_geometric = scorer.is_geometric[group]
            changed_members = [node for node in pending if scorer.parents[node] == group]
            numerator, denominator = self._sum_unchanged_members(group, changed_members)
            for node in changed_members:
                weighted_value, weight = _compute_mean_terms(
                    pending.pop(node), scorer.scaled_weights[node], is_geometric
                )
                numerator = numerator + weighted_value
                denominator = denominator + weight
            with np.errstate(invalid="ignore"):
                mean = numerator / denominator
                pending[group] = np.exp(mean) if is_geometric else mean
        return pending[scorer.root]

    def _sum_unchanged_members(self, group: int, changed_members: list[int]) -> Array:
        """Return the other members' numerator and denominator, with shape (2, n_rows)."""
        scorer = self.scorer
        if len(changed_members) == 1 and scorer.weights[changed_members[0]] > 0:
            return self.sibling_sums[:, changed_members[0]]
        unchanged = np.setdiff1d(scorer.members[group], changed_members)
        weights = scorer.scaled_weights[unchanged, None]
        terms = _compute_mean_terms(
            self.node_values[unchanged], weights, scorer.is_geometric[group]
        )
        return np.sum(terms, axis=1)


def compute_leave_one_out_scores(
    scorer: Scorer, normalised: Array, left_out: list[int]
) -> Iterator[Array]:
    """For each node in `left_out`, yield the scores without it, with shape (n_rows,)."""
    # Coverage is the arithmetic weighted mean of flags that are 1 wherever a value is present.
    coverage_scorer = replace(scorer, is_geometric=np.zeros_like(scorer.is_geometric), fills=None)
    coverage_rescorer = Rescorer.build(coverage_scorer, ~np.isnan(normalised))
    rescorer = Rescorer.build(scorer, normalised)
    all_missing = np.full(normalised.shape[1], np.nan)
    for node in left_out:
        coverage = coverage_rescorer.compute_scores({node: all_missing}).round(TIE_DECIMALS)
        scores = rescorer.compute_scores({node: all_missing})
        yield scorer.mask_low_coverage(scores, coverage)


def _compute_mean_terms(values: Array, weights: Array, is_geometric: bool) -> tuple[Array, Array]:
    """Return what each value adds to the numerator and to the denominator of a weighted mean.

    A missing value adds nothing to either.
    """
    is_counted = ~np.isnan(values) & (weights > 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        weighted_values = (np.log(values) if is_geometric else values) * weights
    return np.where(is_counted, weighted_values, 0), is_counted * weights
