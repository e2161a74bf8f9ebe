"""The directions within a framework: as given, or else found from each attribute's group."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from rankmi.attributes.prepare import Attributes
from rankmi.engine.runners import Runner
from rankmi.kernels.columns import Array
from rankmi.measures.fit import fits_with_rest, sampled
from rankmi.measures.problem import Problem
from rankmi.names import listed
from rankmi.selection.directions import SURE, find_directions
from rankmi.selection.methods import RobustPicker
from rankmi.selection.named import Named
from rankmi.selection.orientation import WORDS, Orientation


@dataclass(frozen=True)
class Settled:
    directions: Array
    is_sure: Array
    assumptions: list[Orientation]
    notes: list[str]


def settle(
    attributes: Attributes, given: Array, groups: list[str | None], named: Named, runner: Runner
) -> Settled:
    """`given` and the result are directions within the group, before any group turns them."""
    by_group = defaultdict(list)
    for column, group in enumerate(groups):
        by_group[group].append(column)
    directions = given.copy()
    is_sure = np.zeros(len(given), bool)
    assumptions = []
    sample = sampled(attributes.columns)
    for members in by_group.values():
        if not given[members].all():
            signs, orientation = _found(attributes, members, given, named, runner)
            directions[members] = signs
            if orientation.assumed:
                assumptions.append(replace(orientation, reason="guess"))
        fits = fits_with_rest(sample.take(members), directions[members])
        is_sure[members] = np.abs(fits) >= SURE

    notes = []
    for sign, word in WORDS.items():
        found = np.flatnonzero((given == 0) & (directions == sign))
        if names := [attributes.names[column] for column in found]:
            notes.append(
                f"The framework gives no direction for {listed(names, 12)}; from each one's "
                f"group, {word} is taken as better."
            )
    return Settled(directions, is_sure, assumptions, notes)


def _found(
    attributes: Attributes, members: list[int], given: Array, named: Named, runner: Runner
) -> tuple[Array, Orientation]:
    known = {place: int(sign) for place, sign in enumerate(given[members]) if sign}
    anchor = members.index(named.anchor) if named.anchor in members else None
    group = replace(
        attributes,
        table=replace(attributes.table, unused=set()),  # no other column has a say
        names=[attributes.names[column] for column in members],
        columns=attributes.columns.take(members),
    )
    found = find_directions(group, RobustPicker(Problem.of(group, runner)), Named(known, anchor))
    return np.where(found.signs == 0, 1, found.signs), found.orientation
