"""The directions within a framework. A blank follows a named member of its group, if it is sure."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
from rankmi.core.correlation import compute_item_rest_correlations, sample_rows
from rankmi.core.engine.runners import Runner
from rankmi.core.signs import MIN_SURE_CORRELATION
from rankmi.directions.anchors import Kin, following, named_guides
from rankmi.directions.orientation import DIRECTION_WORDS
from rankmi.features.encode import Features
from rankmi.messages import format_option
from rankmi.names import quote_list
from rankmi.ranking.frameworks.sheet import FrameworkError
from rankmi.selection.picker import Picker


@dataclass(frozen=True)
class ResolvedDirections:
    directions: Array
    is_sure: Array
    notes: list[str]


def resolve_blank_directions(
    attributes: Features, given: Array, groups: list[str | None], runner: Runner
) -> ResolvedDirections:
    """`given` and the result are directions within the group, before any group turns them."""
    by_group = defaultdict(list)
    for column, group in enumerate(groups):
        by_group[group].append(column)
    directions = given.copy()
    is_sure = np.zeros(len(given), bool)
    sample = sample_rows(attributes.columns)
    picker = Picker(Agreements(attributes.to_ranked_data(runner)))
    for members in by_group.values():
        own = given[members]
        if own.any() and not own.all():
            kin = Kin(attributes, members, picker.within(members))
            if guides := named_guides(kin, own):
                directions[members] = np.where(own != 0, own, following(kin, guides))
        is_sure[members] = (
            np.abs(compute_item_rest_correlations(sample.take(members), directions[members]))
            >= MIN_SURE_CORRELATION
        )
    if blanks := [attributes.names[column] for column in np.flatnonzero(directions == 0)]:
        raise FrameworkError(
            f"The framework gives no direction for {quote_list(blanks, 12)}, and no member of the "
            "same group settles it. Write higher or lower in the column direction, or use "
            f"{format_option('higher_is_better', blanks[0])} or {format_option('lower_is_better', blanks[0])}."
        )
    notes = []
    for sign, word in DIRECTION_WORDS.items():
        found = np.flatnonzero((given == 0) & (directions == sign))
        if names := [attributes.names[column] for column in found]:
            notes.append(
                f"The framework gives no direction for {quote_list(names, 12)}; as with the rest of "
                f"each one's group, {word} comes first."
            )
    return ResolvedDirections(directions, is_sure, notes)
