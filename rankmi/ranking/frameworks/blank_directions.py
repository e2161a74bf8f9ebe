"""Fill in the directions that a framework leaves blank, from the other members of each group."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
from rankmi.core.compact import expand
from rankmi.core.correlation import compute_item_rest_correlations, sample_rows
from rankmi.core.engine.runners import Runner
from rankmi.core.signs import MIN_SURE_CORRELATION
from rankmi.directions.anchors import find_named_anchors, follow_anchors
from rankmi.directions.orientation import DIRECTION_WORDS
from rankmi.features.encode import Features
from rankmi.heuristics.direction_words import guess_direction_from_name
from rankmi.messages import format_option
from rankmi.names import Name, quote_list, quote_text
from rankmi.ranking.frameworks.sheet import FrameworkError
from rankmi.selection.grouping.finder import analyse_group


@dataclass(frozen=True)
class ResolvedDirections:
    """Each indicator's direction within its group. The arrays have the shape (n_indicators,)."""

    directions: Array
    is_sure: Array  # whether the indicator is clearly correlated with the rest of its group
    notes: list[str]


def resolve_blank_directions(
    features: Features, given: Array, groups: list[str | None], group_signs: Array, runner: Runner
) -> ResolvedDirections:
    """Return the directions, with each 0 in `given` following the rest of its group.

    All directions are those within the group, before any reversed group flips them.
    `group_signs` is -1 for each indicator that such a group flips, and 1 for the others.
    """
    members_by_group = defaultdict(list)
    for feature, group_name in enumerate(groups):
        members_by_group[group_name].append(feature)
    directions = given.copy()
    is_sure = np.zeros(len(given), bool)
    sample = sample_rows(expand(features.columns))
    agreements = Agreements(features.to_ranked_data(runner))
    for members in members_by_group.values():
        own = given[members]
        if own.any() and not own.all():
            group = analyse_group(features, agreements, members)
            if anchors := find_named_anchors(group, own):
                directions[members] = np.where(own != 0, own, follow_anchors(group, anchors))
                signs = group_signs[members]
                _check_names_agree(group.names, own * signs, directions[members] * signs)
        correlations = compute_item_rest_correlations(sample.take(members), directions[members])
        is_sure[members] = np.abs(correlations) >= MIN_SURE_CORRELATION

    if blanks := [features.names[feature] for feature in np.flatnonzero(directions == 0)]:
        raise FrameworkError(
            f"The framework gives no direction for {quote_list(blanks, 12)}, and it does not "
            "follow from the rest of the group. Write higher or lower in the column 'direction', "
            f"or use {format_option('higher_is_better', blanks[0])} or "
            f"{format_option('lower_is_better', blanks[0])}."
        )
    notes = []
    for sign, word in DIRECTION_WORDS.items():
        filled = np.flatnonzero((given == 0) & (directions == sign))
        if names := [features.names[feature] for feature in filled]:
            notes.append(
                f"The framework gives no direction for {quote_list(names, 12)}. To agree with the "
                f"rest of the group, {word} is taken to be better."
            )
    return ResolvedDirections(directions, is_sure, notes)


def _check_names_agree(names: list[Name], given: Array, resolved: Array) -> None:
    """Raise an error if a member would follow its group against what its own name suggests.

    `given` and `resolved` are the final directions of one group's members, with 0 for none.
    """
    hints = np.array([guess_direction_from_name(name) for name in names])
    # In an index of need, more poverty ranks higher, so every name suggests the opposite.
    is_index_of_need = ((hints < 0) & (given > 0)).any() and not (hints * given > 0).any()
    if is_index_of_need:
        hints = -hints
    opposed = np.flatnonzero((given == 0) & (hints * resolved < 0))
    if len(opposed):
        name = names[opposed[0]]
        raise FrameworkError(
            f"The framework gives no direction for {quote_text(name)}. The rest of its group "
            f"suggests that {DIRECTION_WORDS[int(resolved[opposed[0]])]} is better, but its name "
            "suggests the opposite. Write higher or lower in the column 'direction', or use "
            f"{format_option('higher_is_better', name)} or "
            f"{format_option('lower_is_better', name)}."
        )
