"""Which end is good. The data give each attribute's sign against the others, never the whole."""

from dataclasses import dataclass
from typing import Any

from rankmi.attributes import Attributes
from rankmi.errors import InputError
from rankmi.kernels.columns import Array
from rankmi.names import Name, as_list, find, quoted
from rankmi.ranks import best_first
from rankmi.selection.choice import Chooser

_TARGET = -1
_WEAK = 0.1  # of the top robust score
_WORD = {1: "higher", -1: "lower"}


@dataclass(frozen=True)
class Orientation:
    directions: Array
    name: Name  # the column that turned the whole
    direction: int
    assumed: bool
    warnings: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {"name": str(self.name), "direction": self.direction, "assumed": self.assumed}

    @property
    def sentence(self) -> str:
        claim = f"{_WORD[self.direction]} {quoted(self.name)} is better"
        if not self.assumed:
            return f"Turned so that {claim}, as you named."
        return f"Assumed that {claim}; to turn everything, name it with --lower-is-better."


def named_directions(
    found: Attributes, higher: Any, lower: Any, anchor: Name | None
) -> dict[int, int]:
    """Attribute positions and their directions, the one that turns the whole coming first."""

    def position(wanted: Name) -> int:
        is_target = find(wanted, list(found.table.columns)) == found.target_name
        return _TARGET if is_target else found.position(wanted)

    named: dict[int, int] = {}
    for direction, names in ((1, higher), (-1, lower)):
        for name in as_list(names):
            if named.setdefault(position(name), direction) != direction:
                raise InputError(f"{quoted(name)} cannot be both higher- and lower-is-better.")
    if anchor is None:
        return named
    if position(anchor) not in named:
        raise InputError(f"The anchor {quoted(anchor)} must be one of the named directions.")
    return {position(anchor): 0} | named


def orient(
    found: Attributes, chooser: Chooser, named: dict[int, int], twins_once: bool
) -> Orientation:
    signs, warnings = chooser.scoring.signs, []
    if found.target:
        name, direction = found.target_name or "the target", named.get(_TARGET, 1)
        turn, assumed = direction, _TARGET not in named
    else:
        usable = [column for column in named if signs[column]]
        anchor = usable[0] if usable else _first_of_best_five(chooser, twins_once)
        name, direction, assumed = found.names[anchor], named.get(anchor, 1), not usable
        turn = direction * (signs[anchor] or 1)
        scores = chooser.scoring.scores
        if usable and chooser.method != "mean" and scores[anchor] < _WEAK * scores.max():
            warnings.append(
                f"{quoted(name)} hardly agrees with the other attributes, so it is a poor guide "
                "to which end is good. Name the direction of a stronger attribute first."
            )
    directions = signs * turn
    for column, wanted in named.items():
        if column != _TARGET:
            if directions[column] == -wanted:
                warnings.append(
                    f"{quoted(found.names[column])} is taken as {_WORD[wanted]}-is-better, as you "
                    "named, but the data disagree: it runs the other way."
                )
            directions[column] = wanted
    return Orientation(directions, name, direction, assumed, warnings)


def _first_of_best_five(chooser: Chooser, twins_once: bool) -> int:
    ranked = best_first(chooser.scoring.scores)
    ranked = ranked[chooser.scoring.signs[ranked] != 0] if chooser.scoring.signs.any() else ranked
    if twins_once:
        ranked = ranked[chooser.problem.twins[ranked] == ranked]
    return int(ranked[:5].min())
