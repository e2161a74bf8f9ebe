"""Build the result of `groups`: each group with its directions and its reliability."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rankmi.core.agreement import Agreements
from rankmi.core.correlation import compute_cronbach_alpha, compute_item_rest_correlations
from rankmi.core.percentiles import compute_column_percentiles
from rankmi.core.ranked_data import RankedData
from rankmi.directions.anchors import OrientedGroup, orient_group
from rankmi.directions.named import NamedDirections
from rankmi.features.encode import Features
from rankmi.features.provenance import build_provenance
from rankmi.io.frames import make_name_index
from rankmi.io.options import TableOptions
from rankmi.names import Name, format_count
from rankmi.selection.grouping.finder import GROUP_SUFFIX, analyse_group, sort_by_centrality
from rankmi.selection.grouping.partition import partition_features
from rankmi.selection.grouping.result import Grouping


@dataclass(frozen=True)
class _GroupSummary:
    """One group. Every list follows the members, the most central first."""

    name: str
    members: list[int]
    directions: list[int]
    item_rest_correlations: list[float]
    has_known_direction: list[bool]
    reliability: float
    directions_to_fill: list[Name]


def build_grouping(
    features: Features,
    agreements: Agreements,
    named: NamedDirections,
    n_groups: int | None,
    options: TableOptions,
) -> Grouping:
    """Find the groups, and return them with the largest first."""
    partition = partition_features(agreements, n_groups)
    groups = [
        _summarise(orient_group(analyse_group(features, agreements, members), named))
        for members in partition
    ]
    groups.sort(key=lambda group: (-len(group.members), group.name))

    order: list[int] = []
    rows: list[tuple[str | None, int, float]] = []
    is_known: list[bool] = []
    for summary in groups:
        order += summary.members
        pairs = zip(summary.directions, summary.item_rest_correlations, strict=True)
        rows += [(summary.name, direction, correlation) for direction, correlation in pairs]
        is_known += summary.has_known_direction
    ungrouped = sorted(set(range(len(features.names))) - set(order))
    order += ungrouped
    rows += [(None, 0, np.nan)] * len(ungrouped)
    is_known += [False] * len(ungrouped)

    index = make_name_index([features.names[feature] for feature in order])
    table = pd.DataFrame(rows, index, ["group", "direction", "fit"], dtype=object)
    agreement = np.abs(agreements.compute_matrix()[0][order][:, order])
    return Grouping(
        rows=len(features.rows),
        skipped=features.skipped,
        warnings=features.notes + _describe_groups(len(groups), n_groups, agreements.data),
        provenance=build_provenance(features.table, options),
        groups={one.name: [features.names[feature] for feature in one.members] for one in groups},
        reliability=pd.Series({one.name: one.reliability for one in groups}, dtype=float),
        attributes=table.astype({"direction": int, "fit": float}),
        agreement=pd.DataFrame(agreement, index, index, copy=False),
        _has_known_direction=pd.Series(is_known, index),
        _directions_to_fill=[name for one in groups for name in one.directions_to_fill],
    )


def _summarise(oriented: OrientedGroup) -> _GroupSummary:
    group = oriented.group
    order = sort_by_centrality(group.scores, group.names)
    signs = group.signs.signs
    if oriented.anchor:
        signs = signs * np.sign(oriented.anchor.implied @ signs)
    else:  # the minority counts as reversed, as in a questionnaire
        signs = signs * (np.sign(signs.sum()) or signs[order[0]])
    is_known = oriented.directions != 0
    signs = np.where(is_known, oriented.directions, signs)
    correlations = signs * compute_item_rest_correlations(group.columns, signs)
    percentiles = np.array([signs[i] * compute_column_percentiles(group.columns, i) for i in order])

    # In a group with no anchor, one direction is enough for all the members that can follow it.
    blanks = [position for position in order if not is_known[position]]
    can_follow = group.is_sure & ~group.needs_own_direction
    followers = [] if oriented.has_anchors else [i for i in blanks if can_follow[i]][1:]
    return _GroupSummary(
        name=f"{group.names[order[0]]}{GROUP_SUFFIX}",
        members=[group.members[position] for position in order],
        directions=signs[order].tolist(),
        item_rest_correlations=correlations[order].tolist(),
        has_known_direction=is_known[order].tolist(),
        reliability=compute_cronbach_alpha(percentiles),
        directions_to_fill=[group.names[i] for i in blanks if i not in followers],
    )


def _describe_groups(n_found: int, n_requested: int | None, data: RankedData) -> list[str]:
    notes = []
    if not n_found:
        notes.append("No features agree with each other beyond chance, so there is no group.")
    elif n_requested and n_found < n_requested:
        found = format_count(n_found, "group")
        notes.append(f"The table holds only {found} beyond chance, not {n_requested}.")
    if data.is_distinct.sum() == 1:
        notes.append("All the features are exact duplicates of each other.")
    return notes
