"""The interface that every selection method implements."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
from rankmi.core.ranked_data import RankedData
from rankmi.core.significance import benjamini_hochberg
from rankmi.core.signs import RelativeSigns
from rankmi.selection.grouping.finder import GroupFinder
from rankmi.selection.quick import QuickMode
from rankmi.selection.robust_score import MAX_FEATURES_WITH_MATRIX
from rankmi.selection.scores import FeatureScores
from rankmi.selection.significance import compute_feature_p_values
from rankmi.selection.signs import compute_signs

# Without the matrix of all pairs, near-duplicates are looked up for this many picks.
_MAX_PICKS_SEARCHED = 100


class CoverPick(NamedTuple):
    """What one pick of the `cover` method contributes."""

    feature: int
    covered: float  # the share of the table, or of the target, that the picks so far explain
    represents: list[int]  # the other features that agree with it most, the closest first


@dataclass(frozen=True)
class PickSummary:
    """What a method reports about its picks. None means that it has no such thing to report."""

    near_duplicates: list[list[int]] | None = None  # one list for each feature
    cover_picks: list[CoverPick] | None = None


class Method(ABC):
    """A selection method, applied to one table.

    A new method implements `score` and `pick`. The other steps have defaults that suit a method
    whose picks should all measure the same thing.
    """

    name: ClassVar[str]
    # If this is False, the method picks features that measure different things.
    seeks_common_factor: ClassVar[bool] = True
    # If this is True, a note names any pick that has little to do with the others or the target.
    reports_weak_picks: ClassVar[bool] = False

    def __init__(self, data: RankedData, is_one_group: bool = False) -> None:
        """Set up the method. `is_one_group` says that the features were narrowed to one group."""
        self.data = data
        self.agreements = Agreements(data)
        self.group_finder = GroupFinder(self.agreements, is_one_group)
        self._p_values: Array | None = None

    @abstractmethod
    def score(self, quick: QuickMode | None = None) -> FeatureScores:
        """Return the score of every feature."""

    @abstractmethod
    def pick(self, scores: FeatureScores, candidates: Array, is_barred: Array) -> Iterator[int]:
        """Yield the candidates in the order in which the method picks them.

        `candidates` holds feature indices, the preferred one first. `is_barred` has the shape
        (n_features,), and the caller may set more of it between two picks.
        """

    def pick_for_k(
        self, scores: FeatureScores, candidates: Array, is_barred: Array, k: int
    ) -> Iterator[int]:
        """Yield picks as `pick` does, for a caller that will take at most k of them."""
        return self.pick(scores, candidates, is_barred)

    def pick_from(self, scores: FeatureScores, pool: Sequence[int]) -> list[int]:
        """Return the features of the pool that the method keeps, in pick order."""
        candidates = scores.order[np.isin(scores.order, pool)]
        if len(candidates) > MAX_FEATURES_WITH_MATRIX:
            return candidates.tolist()  # ordering so many would cost more than scoring them
        return list(self.pick(scores, candidates, np.zeros(len(scores.values), bool)))

    def pick_automatically(self, scores: FeatureScores, named: Sequence[int] = ()) -> list[int]:
        """Return the picks of `-k auto`, in pick order.

        With a target, they are the features that are significantly related to it. Otherwise they
        are the `named` features with their groups, or the strongest group if those are in none.
        """
        if self.data.target:
            p_values = self.compute_p_values()
            assert p_values is not None
            return self.pick_from(scores, np.flatnonzero(benjamini_hochberg(p_values)).tolist())
        all_groups = self.group_finder.find_groups()
        groups = [members for members in all_groups if set(named).intersection(members)]
        return self.pick_from(scores, list(set(named).union(*groups or all_groups[:1])))

    def compute_p_values(self) -> Array | None:
        """Return the p-values behind `-k auto`, of shape (n_features,), or None if it uses none."""
        if self._p_values is None:
            self._p_values = compute_feature_p_values(self.agreements, self.group_finder)
        return self._p_values

    def compute_signs(self, scores: FeatureScores) -> RelativeSigns:
        """Return whether each feature rises or falls with the target, or else the top feature."""
        return compute_signs(self.agreements, scores)

    def find_groups_if_cheap(self) -> list[list[int]]:
        """Return the groups of a small table, and none where finding them would slow the run."""
        return self.group_finder.find_groups() if self.data.is_small else []

    def summarise(self, scores: FeatureScores, picks: list[int]) -> PickSummary:
        """Return what the result reports about the picks."""
        return PickSummary(self._list_near_duplicates(scores, picks))

    def describe_scores(self, scores: FeatureScores) -> list[str]:
        """Return a note if the scores say less than usual."""
        if not np.any(scores.values):
            partner = "the target" if self.data.target else "the others"
            return [f"No feature agrees with {partner} beyond chance, so every score is 0."]
        if scores.only_duplicates_agree:
            return [
                "Only near-duplicates agree with each other beyond chance, so the scores reflect "
                "nothing else."
            ]
        return []

    def _list_near_duplicates(self, scores: FeatureScores, picks: list[int]) -> list[list[int]]:
        n_features = len(scores.values)
        has_all_pairs = self.agreements.has_matrix and n_features <= MAX_FEATURES_WITH_MATRIX
        searched = range(n_features) if has_all_pairs else picks[:_MAX_PICKS_SEARCHED]
        partners: dict[int, set[int]] = defaultdict(set)
        for feature in filter(scores.can_have_near_duplicate, searched):
            for other in np.flatnonzero(self.agreements.find_near_duplicates(feature)).tolist():
                partners[feature].add(other)
                partners[other].add(feature)
        near_duplicates: list[list[int]] = [[] for _ in range(n_features)]
        for feature, others in partners.items():
            near_duplicates[feature] = sorted(others - {feature})
        return near_duplicates
