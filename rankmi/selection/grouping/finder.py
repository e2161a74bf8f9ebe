"""Find the groups of a table, put them in order of strength, and name them."""

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
from rankmi.core.compact import expand
from rankmi.core.ties import find_tie_groups
from rankmi.directions.anchors import FeatureGroup
from rankmi.features.encode import Features
from rankmi.names import Name
from rankmi.selection.grouping.partition import partition_features
from rankmi.selection.robust_score import compute_robust_scores
from rankmi.selection.signs import compute_signs

GROUP_SUFFIX = " group"


class GroupFinder:
    """Finds the groups of one table at most once, since several steps may need them."""

    def __init__(self, agreements: Agreements, is_one_group: bool = False) -> None:
        self._agreements = agreements
        every_feature = list(range(agreements.data.columns.n_features))
        self._groups = [every_feature] if is_one_group else None

    def find_groups(self) -> list[list[int]]:
        """Return the members of each group. The one with the largest sum of scores is first."""
        if self._groups is None:
            groups = partition_features(self._agreements)
            if len(groups) > 1:
                scores = compute_robust_scores(self._agreements).values
                scores = scores * self._agreements.data.is_distinct
                groups.sort(key=lambda members: -scores[members].sum().round(12))
            self._groups = groups
        return self._groups


def analyse_group(
    features: Features, agreements: Agreements, members: list[int], is_coherent: bool = True
) -> FeatureGroup:
    """Return the members with their robust scores and signs, measured among themselves alone."""
    within_group = agreements.take_features(members)
    scores = compute_robust_scores(within_group)
    signs = compute_signs(within_group, scores)
    columns = expand(within_group.data.columns)
    return FeatureGroup(features, members, columns, scores.values, signs, is_coherent)


def sort_by_centrality(scores: Array, names: list[Name]) -> list[int]:
    """Return positions from the highest score to the lowest.

    Equal scores are sorted by name, so that a group's name does not depend on the column order.
    """
    tie_groups = find_tie_groups(scores.round(6))
    return sorted(range(len(names)), key=lambda i: (tie_groups[i], str(names[i])))


def find_central_feature(agreements: Agreements, members: list[int], names: list[Name]) -> Name:
    """Return the name of the member that agrees most with the others. `names` covers the table."""
    scores = compute_robust_scores(agreements.take_features(members)).values
    member_names = [names[feature] for feature in members]
    return member_names[sort_by_centrality(scores, member_names)[0]]
