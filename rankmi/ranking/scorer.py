"""The one scorer of rows. The ranking, its intervals, explanations and the audit all use it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rankmi.attributes.ties import TIE_DECIMALS
from rankmi.kernels.columns import Array
from rankmi.ranking.options import Rules


@dataclass(frozen=True)
class Scores:
    score: Array  # NaN for a row with too little coverage
    coverage: Array  # the share of the weight that a row has values for
    groups: Array  # (groups, rows)


@dataclass(frozen=True)
class Scorer:
    """A tree of weighted means, whose nodes are the attributes, then any groups, then the whole.

    Its methods take scaled values: an array (attributes, rows), not yet turned, with NaN for gaps.
    """

    rules: Rules
    directions: Array  # by attribute
    weights: Array  # by node, the whole aside; relative to the others of the same parent
    parents: Array  # by node, the whole aside; each comes after its members
    fills: Array | None = None  # by attribute: the scaled value that a gap counts as

    @classmethod
    def flat(cls, rules: Rules, directions: Array, weights: Array, fills: Array | None) -> "Scorer":
        return cls(rules, directions, weights, np.full(len(weights), len(weights)), fills)

    def without(self, attribute: int) -> "Scorer":
        return replace(
            self, weights=np.where(np.arange(len(self.weights)) == attribute, 0, self.weights)
        )

    def shares(self) -> Array:
        """Each node's share of the whole weight, for a row that has every value."""
        return self._shares(np.ones((len(self.directions), 1), bool))[:-1, 0]

    def standings(self, scaled: Array, attributes: Array | slice = slice(None)) -> Array:
        """Filled if the rules say so, and turned so that higher is better."""
        signs, own = self.directions[attributes, None], scaled[attributes]
        if self.fills is not None:
            own = np.where(np.isnan(own), self.fills[attributes, None], own)
        return own * signs + self.offsets(signs)

    def offsets(self, signs: Array) -> Array:
        """What is added after negating: a scale from 0 to 1 is mirrored."""
        return (signs < 0) * float(self.rules.scale in ("percentile", "minmax"))

    def scores(self, scaled: Array) -> Scores:
        width, rows = scaled.shape
        means, weights = np.empty((len(self.weights) + 1 - width, rows)), self._usable_weights()
        for group in range(len(means)):
            members = np.flatnonzero((self.parents == width + group) & (weights > 0))
            attributes, groups = members[members < width], members[members >= width] - width
            parts = self.standings(scaled, attributes)
            parts = np.vstack([parts, means[groups]]) if len(groups) else parts
            means[group] = self._mean(parts, weights[members])
        coverage = (self.shares()[:width] @ ~np.isnan(scaled)).round(TIE_DECIMALS)
        has_enough = (coverage >= self.rules.min_coverage) & (coverage > 0)
        return Scores(np.where(has_enough, means[-1], np.nan), coverage, means[:-1])

    def row_weights(self, scaled: Array) -> Array:
        """Each attribute's share in each row's score. A gap's goes to the rest of its group."""
        return self._shares(~np.isnan(self.standings(scaled)))[: len(scaled)]

    def contributions(self, scaled: Array) -> Array:
        """Parts that sum to each row's score; under the geometric mean, that multiply to it."""
        standings, weights = np.nan_to_num(self.standings(scaled)), self.row_weights(scaled)
        parts = standings**weights if self.rules.aggregate == "geometric" else standings * weights
        return np.where(np.isnan(self.scores(scaled).score), np.nan, parts)

    def _usable_weights(self) -> Array:
        """At most 1 within each group, so that no sum overflows; 0 where no direction is known."""
        weights = self.weights.astype(float)
        weights[: len(self.directions)] *= self.directions != 0
        largest = np.zeros(len(weights) + 1)
        np.maximum.at(largest, self.parents, weights)
        return weights / np.where(largest > 0, largest, 1)[self.parents]

    def _mean(self, parts: Array, weights: Array) -> Array:
        """Over the members that each row has. `parts` is used up."""
        is_geometric, is_gap = self.rules.aggregate == "geometric", np.isnan(parts)
        with np.errstate(divide="ignore", invalid="ignore"):
            parts = np.log(parts) if is_geometric else parts
            parts[is_gap] = 0
            parts *= weights[:, None]
            mean = parts.sum(axis=0) / np.einsum("i,ij->j", weights, ~is_gap)
        return np.exp(mean) if is_geometric else mean

    def _shares(self, has_value: Array) -> Array:
        width, weights = len(has_value), self._usable_weights()
        shares = np.ones((len(weights) + 1, has_value.shape[1]))
        shares[:width] = has_value
        groups = [
            (node, np.flatnonzero(self.parents == node)) for node in range(width, len(shares))
        ]
        for node, members in groups:  # upwards: shares within each group, and whether it has any
            present = shares[members] * weights[members, None]
            total = present.sum(axis=0)
            shares[members], shares[node] = present / np.where(total > 0, total, 1), total > 0
        for node, members in reversed(groups):
            shares[members] *= shares[node]
        return shares


def fills_of(scaled: Array, directions: Array, rules: Rules) -> Array | None:
    if rules.fill == "none":
        return None
    frame = pd.DataFrame(scaled.T, copy=False)
    if rules.fill == "median":
        return frame.median().to_numpy()
    return np.where(directions < 0, frame.max(), frame.min())
