"""The directions within a framework. A blank follows a named member of its group, if it is sure."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
from rankmi.core.correlation import fits_with_rest, sampled
from rankmi.core.engine.runners import Runner
from rankmi.core.signs import SURE
from rankmi.directions.anchors import Kin, following, named_guides
from rankmi.directions.orientation import WORDS
from rankmi.features.prepare import Attributes
from rankmi.names import listed
from rankmi.ranking.frameworks.sheet import FrameworkFault
from rankmi.selection.picker import Picker
from rankmi.spelling import option


@dataclass(frozen=True)
class Settled:
    directions: Array
    is_sure: Array
    notes: list[str]


def settle(
    attributes: Attributes, given: Array, groups: list[str | None], runner: Runner
) -> Settled:
    """`given` and the result are directions within the group, before any group turns them."""
    by_group = defaultdict(list)
    for column, group in enumerate(groups):
        by_group[group].append(column)
    directions = given.copy()
    is_sure = np.zeros(len(given), bool)
    sample = sampled(attributes.columns)
    picker = Picker(Agreements(attributes.to_ranked_data(runner)))
    for members in by_group.values():
        own = given[members]
        if own.any() and not own.all():
            kin = Kin(attributes, members, picker.within(members))
            if guides := named_guides(kin, own):
                directions[members] = np.where(own != 0, own, following(kin, guides))
        is_sure[members] = np.abs(fits_with_rest(sample.take(members), directions[members])) >= SURE
    if blanks := [attributes.names[column] for column in np.flatnonzero(directions == 0)]:
        raise FrameworkFault(
            f"The framework gives no direction for {listed(blanks, 12)}, and no member of the "
            "same group settles it. Write higher or lower in the column direction, or use "
            f"{option('higher_is_better', blanks[0])} or {option('lower_is_better', blanks[0])}."
        )
    notes = []
    for sign, word in WORDS.items():
        found = np.flatnonzero((given == 0) & (directions == sign))
        if names := [attributes.names[column] for column in found]:
            notes.append(
                f"The framework gives no direction for {listed(names, 12)}; as with the rest of "
                f"each one's group, {word} comes first."
            )
    return Settled(directions, is_sure, notes)
