"""Split the attributes into groups that each measure one thing. Some may belong to none."""

from statistics import NormalDist

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
from rankmi.core.percentiles import compute_column_percentiles
from rankmi.core.significance import SIGNIFICANCE_LEVEL
from rankmi.selection.grouping.factors import loadings

_SAME_THING = 0.7  # agreement between two groups, as a share of that within them
Group = dict[int, float]  # its members, and the sign of each


def partition(agreements: Agreements, count: int | None = None) -> list[list[int]]:
    """The members of each group, largest group first. Exact copies go where their original goes."""
    problem = agreements.data
    originals = np.flatnonzero(problem.is_distinct)
    if len(originals) == 1:
        return [list(range(problem.columns.n_features))] if problem.columns.n_features > 1 else []
    agreements.compute_matrix()
    distinct = agreements.take_features(originals.tolist())
    groups = [originals[list(group)] for group in _Search(distinct).groups(count)]
    members = [np.flatnonzero(np.isin(problem.first_duplicate, group)).tolist() for group in groups]
    return sorted(members, key=len, reverse=True)


class _Search:
    def __init__(self, agreements: Agreements) -> None:
        self._signed, self._coverage = agreements.compute_matrix()
        columns = agreements.data.columns
        self._strength = np.abs(self._signed)
        np.fill_diagonal(self._strength, 0)
        centred = np.array(
            [compute_column_percentiles(columns, c) - 0.5 for c in range(columns.n_features)],
            np.float32,
        )
        self._present = ~np.isnan(centred)
        self._scores = np.nan_to_num(centred / np.nanstd(centred, axis=1, keepdims=True).clip(1e-9))
        self._member_bar = _bar(columns.n_features)
        self._group_bar = _bar(columns.n_features * (columns.n_features - 1) // 2)

    def groups(self, count: int | None) -> list[Group]:
        groups = [self._pruned(group) for group in self._by_loading(count)]
        groups = [g for g in groups if len(g) > 1 and self._z_within(g).max() > self._group_bar]
        if count is None:
            groups = self._merged(groups)
        return [group for group in self._reassigned(groups) if len(group) > 1]

    def _by_loading(self, count: int | None) -> list[Group]:
        # Between independent columns, this behaves as a correlation matrix does.
        correlations = np.sin(np.float32(np.pi / 2) * self._signed)
        correlations *= self._coverage
        np.fill_diagonal(correlations, 1)
        width, rows = self._scores.shape
        if count is not None:
            count = min(count, width // 2)
        carried = loadings(correlations, rows, count)
        groups: list[Group] = [{} for _ in carried.T]
        if groups:
            for column, factor in enumerate(np.abs(carried).argmax(axis=1)):
                groups[factor][column] = float(np.copysign(1, carried[column, factor]))
        return groups

    def _pruned(self, group: Group) -> Group:
        """Without the members that do not agree with the rest, dropped weakest first."""
        while len(group) > 1:
            z = self._z_within(group)
            members = list(group)
            failing = np.count_nonzero(z <= self._member_bar)
            if not failing:
                break
            for place in np.argsort(z)[: max(failing // 8, 1)]:
                del group[members[place]]
        return group

    def _merged(self, groups: list[Group]) -> list[Group]:
        while len(groups) > 1:
            means = self._mean_agreements(groups)
            within = np.sqrt(np.diag(means)).clip(1e-6)
            likeness = np.triu(means / np.outer(within, within), 1)
            a, b = np.unravel_index(likeness.argmax(), likeness.shape)
            if likeness[a, b] < _SAME_THING:
                break
            turn = float(np.copysign(1, self._total(groups[a]) @ self._total(groups[b])))
            groups[a] |= {column: turn * sign for column, sign in groups.pop(b).items()}
        return groups

    def _reassigned(self, groups: list[Group]) -> list[Group]:
        """One pass, one attribute at a time: all at once, two close partners would swap places."""
        if not groups:
            return groups
        belongs = self._membership(groups)
        totals = [self._total(group) for group in groups]
        sums_within = np.einsum("ig,ig->g", belongs, self._strength @ belongs)
        for column in np.argsort(-self._strength.sum(axis=1, dtype=float), kind="stable").tolist():
            sums = self._strength[column] @ belongs
            sizes = belongs.sum(axis=0)
            within = sums_within / np.maximum(sizes * (sizes - 1), 1)
            pull = sums / np.maximum(sizes - belongs[column], 1) / np.sqrt(within).clip(1e-6)
            best = int(np.where(sizes > 1, pull, -1).argmax())
            if column in groups[best]:
                continue
            z = self._z([column], totals[best][None])[0]
            if abs(z) <= self._member_bar:
                continue
            for old in np.flatnonzero(belongs[column]):
                totals[old] -= groups[old].pop(column) * self._scores[column]
                sums_within[old] -= 2 * sums[old]
            groups[best][column] = float(np.sign(z))
            totals[best] += groups[best][column] * self._scores[column]
            sums_within[best] += 2 * sums[best]
            belongs[column] = np.arange(len(groups)) == best
        return groups

    def _membership(self, groups: list[Group]) -> Array:
        belongs = np.zeros((len(self._scores), len(groups)), np.float32)
        for place, group in enumerate(groups):
            belongs[list(group), place] = 1
        return belongs

    def _mean_agreements(self, groups: list[Group]) -> Array:
        belongs = self._membership(groups)
        sizes = belongs.sum(axis=0)
        return belongs.T @ self._strength @ belongs / (np.outer(sizes, sizes) - np.diag(sizes))

    def _total(self, group: Group) -> Array:
        return np.array(list(group.values())) @ self._scores[list(group)]

    def _z_within(self, group: Group) -> Array:
        members = list(group)
        signs = np.array(list(group.values()))
        return signs * self._z(members, self._total(group) - signs[:, None] * self._scores[members])

    def _z(self, columns: list[int], others: Array) -> Array:
        """Each column's correlation with its row of `others`, times the root of the rows it has."""
        spread = np.sqrt((others**2 * self._present[columns]).sum(axis=1))
        return (self._scores[columns] * others).sum(axis=1) / spread.clip(1e-6)


def _bar(tests: int) -> float:
    return -NormalDist().inv_cdf(SIGNIFICANCE_LEVEL / tests / 2)
