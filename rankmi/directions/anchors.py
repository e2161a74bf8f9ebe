"""Spread known directions through a group of related features.

An anchor is a column whose direction is known. A feature that clearly rises with it takes the same
direction, and one that clearly falls takes the opposite. Only the user names anchors. A group's
anchors are its named features or, if it has none, the named columns that are not features.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.core.correlation import correlate_with, sample_row_indices, sample_rows, spearman
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.percentiles import compute_column_percentiles
from rankmi.core.signs import MIN_SURE_CORRELATION, RelativeSigns
from rankmi.core.ties import argsort_descending
from rankmi.directions.named import NamedDirections
from rankmi.directions.orientation import DIRECTION_WORDS, Orientation
from rankmi.errors import InputError
from rankmi.features.encode import Features
from rankmi.features.usability import format_order_example
from rankmi.heuristics.column_kinds import has_coordinate_name, has_price_name
from rankmi.heuristics.direction_words import guess_direction_from_name
from rankmi.heuristics.rank_columns import has_rank_name
from rankmi.messages import format_option
from rankmi.names import Name, quote_text

# In a table with no group, a feature needs this Spearman correlation with an anchor to follow it.
_MIN_CORRELATION_WITHOUT_GROUP = 0.8
_MAX_ANCHORS = 500


class Anchor(NamedTuple):
    """A column with a known direction."""

    orientation: Orientation
    implied: Array  # the direction that it implies for each member, or 0 where that is unclear


@dataclass(frozen=True)
class FeatureGroup:
    """Features that are oriented together. Every array has one entry for each member."""

    features: Features  # those of the whole table
    members: list[int]
    columns: RankedColumns  # those of the members
    scores: Array
    signs: RelativeSigns
    # A table with no group has no consensus, so each feature is compared with each anchor.
    is_coherent: bool = True

    @cached_property
    def names(self) -> list[Name]:
        """The members' names."""
        return [self.features.names[feature] for feature in self.members]

    @cached_property
    def order(self) -> Array:
        """The members' positions, from the highest score to the lowest."""
        return argsort_descending(self.scores)

    @cached_property
    def is_sure(self) -> Array:
        """Whether each member is related to the others clearly enough to anchor or follow."""
        return self.signs.is_sure if self.is_coherent else np.ones(len(self.members), bool)

    @cached_property
    def name_hints(self) -> Array:
        """The direction each member's name suggests, or 0 if none or if its sign is unreliable."""
        hints = np.zeros(len(self.members), np.int64)
        sure = np.flatnonzero(self.is_sure)
        hints[sure] = [guess_direction_from_name(self.names[position]) for position in sure]
        return hints

    @cached_property
    def needs_own_direction(self) -> Array:
        """Marks the members that never follow an anchor.

        A price rises with quality but is better when lower. A coordinate, or a binary column such
        as sex, is neither good nor bad.
        """
        by_name = [has_price_name(name) or has_coordinate_name(name) for name in self.names]
        is_binary = self.features.columns.n_levels <= 2
        if is_binary.mean() > 0.5:  # then binary items are what this table measures with
            return np.array(by_name)
        return by_name | is_binary[self.members]

    def relate_to_member(self, position: int) -> Array:
        """Return 1 for the members that clearly rise with this one, -1 if they fall, else 0."""
        if not self.is_coherent:
            return self._relate(compute_column_percentiles(sample_rows(self.columns), position))
        signs = self.signs.signs * self.is_sure
        return signs * signs[position]

    def relate_to_column(self, name: Name) -> Array:
        """Return the same as `relate_to_member`, for a column that is not a feature."""
        values = self.features.get_values(name)[sample_row_indices(len(self.features.rows))]
        if not self.is_coherent:
            return self._relate(values)
        correlation = spearman(values, self.signs.consensus)
        sign = int(np.sign(correlation)) if abs(correlation) >= MIN_SURE_CORRELATION else 0
        return self.signs.signs * self.is_sure * sign

    def _relate(self, values: Array) -> Array:
        correlations = correlate_with(sample_rows(self.columns), values)
        is_clear = np.abs(correlations) > _MIN_CORRELATION_WITHOUT_GROUP
        return (np.sign(correlations) * is_clear).astype(np.int64)


@dataclass(frozen=True)
class OrientedGroup:
    """A group with the directions that its anchors give it."""

    group: FeatureGroup
    directions: Array  # 1 if higher is better, -1 if lower is, and 0 if that is unknown
    anchor: Anchor | None  # the main anchor, unless there is none or the anchors disagree
    has_anchors: bool
    contradicts_names: bool = False  # whether every name that suggests a direction is overruled


def orient_group(group: FeatureGroup, named: NamedDirections) -> OrientedGroup:
    """Return the directions of the group's members.

    A word in a member's name never gives it a direction, but may keep it from following an anchor.
    """
    given = np.array([named.features.get(feature, 0) for feature in group.members])
    anchors = find_named_anchors(group, given) or _find_auxiliary_anchors(group, named)
    if not anchors:
        return OrientedGroup(group, given, None, has_anchors=False)
    followed = follow_anchors(group, anchors)
    hints = group.name_hints * _interpret_hints(anchors)
    is_opposed = (hints * followed < 0) & (given == 0)
    anchors_lack_hints = not any(
        guess_direction_from_name(anchor.orientation.name) for anchor in anchors
    )
    contradicts = anchors_lack_hints and is_opposed.any() and not (hints * followed > 0).any()
    followed[is_opposed] = 0
    anchors_agree = not group.is_coherent or _combine_anchors(anchors).any()
    directions = np.where(given != 0, given, followed)
    main_anchor = anchors[0] if anchors_agree else None
    return OrientedGroup(group, directions, main_anchor, True, bool(contradicts))


def orient_by_target(features: Features, named: NamedDirections) -> Orientation:
    """Return the target's direction. Higher is better, unless the user names the opposite.

    A target that is named like a rank may count from either end, so its reason is "none". So is
    that of a class target, since no class is better than another.
    """
    name = features.target_name
    if features.classes is not None:
        if name in named.auxiliary:
            raise _build_class_direction_error(name, named.auxiliary[name])
        direction = 1 if len(features.classes) == 2 else 0
        subject = "the target" if name is None else name
        return Orientation(subject, direction, "none", tuple(features.classes))
    if name is None:
        return Orientation("the target", 1, "target")
    if name in named.auxiliary:
        return Orientation(name, named.auxiliary[name], "named")
    return Orientation(name, 1, "none" if has_rank_name(name) else "target")


def _build_class_direction_error(name: Name, direction: int) -> InputError:
    option = format_option(f"{DIRECTION_WORDS[direction]}_is_better", name)
    return InputError(
        f"The target {quote_text(name)} holds unordered classes, so it has no better end. Remove "
        f"{option}. If its values do have an order, use {format_option('target_type', 'ordered')}, "
        f"and for text list them from low to high with {format_order_example(name)}."
    )


def find_named_anchors(group: FeatureGroup, given: Array) -> list[Anchor]:
    """Return anchors for the top-scoring members with a `given` direction and a reliable sign.

    A price is no anchor, because it rises with quality and yet is better when lower.
    """
    is_directed = (given != 0) & group.is_sure
    directed = group.order[is_directed[group.order]].tolist()
    positions = [position for position in directed if not has_price_name(group.names[position])]
    anchors = []
    for position in positions[:_MAX_ANCHORS]:
        orientation = Orientation(group.names[position], int(given[position]), "named")
        implied = given[position] * group.relate_to_member(position)
        anchors.append(Anchor(orientation, implied.astype(np.int8)))
    return anchors


def _find_auxiliary_anchors(group: FeatureGroup, named: NamedDirections) -> list[Anchor]:
    """Return anchors for the named columns that are not features, but are related to the group."""
    anchors = [
        Anchor(Orientation(name, direction, "named"), direction * group.relate_to_column(name))
        for name, direction in named.auxiliary.items()
        if not has_price_name(name)
    ]
    return [anchor for anchor in anchors if anchor.implied.any()]


def follow_anchors(group: FeatureGroup, anchors: list[Anchor]) -> Array:
    """Return the direction that the anchors give each member, or 0 where they give none."""
    return _combine_anchors(anchors) * ~group.needs_own_direction


def _combine_anchors(anchors: list[Anchor]) -> Array:
    """Return the direction that the anchors imply for each member, or 0 if they disagree."""
    implied = np.array([anchor.implied for anchor in anchors])
    return np.sign(implied.max(axis=0).clip(0) + implied.min(axis=0).clip(max=0)).astype(np.int64)


def _interpret_hints(anchors: list[Anchor]) -> int:
    """Return 1 if the names' hints hold, -1 if they are reversed, and 0 if they say nothing.

    They are reversed in an index of need, where "poverty" is named as higher-is-better. A rank
    column could belong to either kind of index.
    """
    known = [anchor.orientation for anchor in anchors]
    if any(has_rank_name(one.name) for one in known):
        return 0
    return -1 if any(guess_direction_from_name(one.name) == -one.direction for one in known) else 1
