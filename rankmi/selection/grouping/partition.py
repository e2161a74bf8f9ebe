"""Split the features into groups that each measure one thing. A feature may belong to none.

The search assigns each feature to the factor on which it loads most. It then prunes the members
that do not agree with their group, merges groups that measure the same thing, and finally lets
each feature move to the group that suits it best.
"""

from statistics import NormalDist

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
from rankmi.core.percentiles import compute_column_percentiles
from rankmi.core.significance import SIGNIFICANCE_LEVEL
from rankmi.selection.grouping.factors import compute_loadings

# Two groups merge if the agreement between them is at least this share of that within them.
_MERGE_RATIO = 0.7

_SignedMembers = dict[int, float]  # each member's index, and its sign within the group


def partition_features(agreements: Agreements, n_groups: int | None = None) -> list[list[int]]:
    """Return the members of each group, the largest group first.

    Exact duplicates are searched as one feature, and end up in the same group.
    """
    data = agreements.data
    n_features = data.columns.n_features
    originals = np.flatnonzero(data.is_distinct)
    if len(originals) == 1:
        return [list(range(n_features))] if n_features > 1 else []
    agreements.compute_matrix()
    search = _GroupSearch(agreements.take_features(originals.tolist()))
    groups = []
    for group in search.run(n_groups):
        is_member = np.isin(data.first_duplicate, originals[list(group)])
        groups.append(np.flatnonzero(is_member).tolist())
    return sorted(groups, key=len, reverse=True)


class _GroupSearch:
    """The search among features of which no two are exact duplicates."""

    def __init__(self, agreements: Agreements) -> None:
        columns = agreements.data.columns
        n_features = columns.n_features
        self._signed, self._coverage = agreements.compute_matrix()
        self._agreement = np.abs(self._signed)
        np.fill_diagonal(self._agreement, 0)
        percentiles = [compute_column_percentiles(columns, i) - 0.5 for i in range(n_features)]
        centred = np.array(percentiles, np.float32)
        deviations = np.nanstd(centred, axis=1, keepdims=True).clip(1e-9)
        self._is_valid = ~np.isnan(centred)
        self._standardised = np.nan_to_num(centred / deviations)  # (n_features, n_rows)
        self._min_member_z = _compute_critical_z(n_features)
        self._min_group_z = _compute_critical_z(n_features * (n_features - 1) // 2)

    def run(self, n_groups: int | None) -> list[_SignedMembers]:
        groups = [self._prune(group) for group in self._assign_by_loading(n_groups)]
        groups = [group for group in groups if self._is_significant(group)]
        if n_groups is None:
            groups = self._merge(groups)
        return [group for group in self._reassign(groups) if len(group) > 1]

    def _assign_by_loading(self, n_groups: int | None) -> list[_SignedMembers]:
        # After this transform, agreements between independent features behave like correlations.
        correlations = np.sin(np.float32(np.pi / 2) * self._signed)
        correlations *= self._coverage
        np.fill_diagonal(correlations, 1)
        n_features, n_rows = self._standardised.shape
        if n_groups is not None:
            n_groups = min(n_groups, n_features // 2)
        loadings = compute_loadings(correlations, n_rows, n_groups)
        groups: list[_SignedMembers] = [{} for _ in loadings.T]
        if groups:
            for feature, factor in enumerate(np.abs(loadings).argmax(axis=1)):
                groups[factor][feature] = float(np.copysign(1, loadings[feature, factor]))
        return groups

    def _prune(self, group: _SignedMembers) -> _SignedMembers:
        """Drop the members that do not agree with the rest, a few of the weakest at a time."""
        while len(group) > 1:
            z = self._compute_item_rest_z(group)
            members = list(group)
            n_failing = np.count_nonzero(z <= self._min_member_z)
            if not n_failing:
                break
            for position in np.argsort(z)[: max(n_failing // 8, 1)]:
                del group[members[position]]
        return group

    def _is_significant(self, group: _SignedMembers) -> bool:
        return len(group) > 1 and bool(self._compute_item_rest_z(group).max() > self._min_group_z)

    def _merge(self, groups: list[_SignedMembers]) -> list[_SignedMembers]:
        while len(groups) > 1:
            means = self._compute_mean_agreements(groups)
            within = np.sqrt(np.diag(means)).clip(1e-6)
            ratios = np.triu(means / np.outer(within, within), 1)
            a, b = np.unravel_index(ratios.argmax(), ratios.shape)
            if ratios[a, b] < _MERGE_RATIO:
                break
            flip = float(
                np.copysign(1, self._sum_members(groups[a]) @ self._sum_members(groups[b]))
            )
            groups[a] |= {feature: flip * sign for feature, sign in groups.pop(b).items()}
        return groups

    def _reassign(self, groups: list[_SignedMembers]) -> list[_SignedMembers]:
        """Move each feature to the group that suits it best, in one pass.

        Features move one at a time. If all moved at once, two close partners would swap groups.
        """
        if not groups:
            return groups
        membership = self._build_membership(groups)
        totals = [self._sum_members(group) for group in groups]
        sums_within = np.einsum("ig,ig->g", membership, self._agreement @ membership)
        order = np.argsort(-self._agreement.sum(axis=1, dtype=float), kind="stable")
        for feature in order.tolist():
            sums = self._agreement[feature] @ membership
            sizes = membership.sum(axis=0)
            mean_within = sums_within / np.maximum(sizes * (sizes - 1), 1)
            mean_with_feature = sums / np.maximum(sizes - membership[feature], 1)
            affinity = mean_with_feature / np.sqrt(mean_within).clip(1e-6)
            best = int(np.where(sizes > 1, affinity, -1).argmax())
            if feature in groups[best]:
                continue
            z = self._compute_z([feature], totals[best][None])[0]
            if abs(z) <= self._min_member_z:
                continue
            for old in np.flatnonzero(membership[feature]):
                totals[old] -= groups[old].pop(feature) * self._standardised[feature]
                sums_within[old] -= 2 * sums[old]
            groups[best][feature] = float(np.sign(z))
            totals[best] += groups[best][feature] * self._standardised[feature]
            sums_within[best] += 2 * sums[best]
            membership[feature] = np.arange(len(groups)) == best
        return groups

    def _build_membership(self, groups: list[_SignedMembers]) -> Array:
        """Return an indicator matrix of shape (n_features, n_groups)."""
        membership = np.zeros((len(self._standardised), len(groups)), np.float32)
        for number, group in enumerate(groups):
            membership[list(group), number] = 1
        return membership

    def _compute_mean_agreements(self, groups: list[_SignedMembers]) -> Array:
        """Return the mean agreement within and between groups, with shape (n_groups, n_groups)."""
        membership = self._build_membership(groups)
        sizes = membership.sum(axis=0)
        n_pairs = np.outer(sizes, sizes) - np.diag(sizes)
        return membership.T @ self._agreement @ membership / n_pairs

    def _sum_members(self, group: _SignedMembers) -> Array:
        """Return the signed sum of the members' standardised ranks, with shape (n_rows,)."""
        return np.array(list(group.values())) @ self._standardised[list(group)]

    def _compute_item_rest_z(self, group: _SignedMembers) -> Array:
        members = list(group)
        signs = np.array(list(group.values()))
        rests = self._sum_members(group) - signs[:, None] * self._standardised[members]
        return signs * self._compute_z(members, rests)

    def _compute_z(self, features: list[int], others: Array) -> Array:
        """Return the z statistic of each feature's correlation with its own row of `others`."""
        lengths = np.sqrt((others**2 * self._is_valid[features]).sum(axis=1))
        return (self._standardised[features] * others).sum(axis=1) / lengths.clip(1e-6)


def _compute_critical_z(n_tests: int) -> float:
    """Return the two-sided critical value, with a Bonferroni correction for so many tests."""
    return -NormalDist().inv_cdf(SIGNIFICANCE_LEVEL / n_tests / 2)
