"""Which end is good. The data give each attribute's sign against the others, never the whole."""

from dataclasses import dataclass
from typing import Any

from rankmi.attributes.prepare import Attributes
from rankmi.attributes.ties import best_first
from rankmi.errors import InputError
from rankmi.kernels.columns import Array
from rankmi.names import Name, as_list, find, quoted
from rankmi.selection.options import Options
from rankmi.selection.picker import Picker
from rankmi.spelling import option

_TARGET = -1
_WEAK = 0.1  # of the top robust score
_WORD = {1: "higher", -1: "lower"}


@dataclass(frozen=True)
class Orientation:
    """The column that turned the whole, its direction, and whether that was only assumed."""

    name: Name
    direction: int
    assumed: bool

    def to_dict(self) -> dict[str, Any]:
        return {"name": str(self.name), "direction": self.direction, "assumed": self.assumed}

    @property
    def sentence(self) -> str:
        claim = f"{_WORD[self.direction]} {quoted(self.name)} is better"
        if not self.assumed:
            return f"Turned so that {claim}, as you named."
        return (
            f"Assumed that {claim}; to turn everything, name it with {option('lower_is_better')}."
        )


@dataclass(frozen=True)
class Directions:
    signs: Array  # 1: higher is better; -1: lower is; 0: unknown
    named: list[int]  # the attributes whose sign the user gave
    orientation: Orientation
    warnings: list[str]


def named_directions(attributes: Attributes, options: Options) -> dict[int, int]:
    """Attribute positions and their directions, the one that turns the whole coming first."""

    def position(wanted: Name) -> int:
        is_target = find(wanted, attributes.headers) == attributes.target_name
        return _TARGET if is_target else attributes.position(wanted)

    named: dict[int, int] = {}
    anchor = options.anchor
    for direction, names in ((1, options.higher_is_better), (-1, options.lower_is_better)):
        for name in as_list(names):
            if named.setdefault(position(name), direction) != direction:
                raise InputError(f"{quoted(name)} cannot be both higher- and lower-is-better.")
    if anchor is None:
        return named
    if position(anchor) not in named:
        raise InputError(f"The anchor {quoted(anchor)} must be one of the named directions.")
    return {position(anchor): 0} | named


def find_directions(
    attributes: Attributes, picker: Picker, named: dict[int, int], twins_count_once: bool
) -> Directions:
    signs, warnings = picker.scoring.signs, []
    if attributes.target:
        name, direction = attributes.target_name or "the target", named.get(_TARGET, 1)
        turn, assumed = direction, _TARGET not in named
    else:
        usable = [column for column in named if signs[column]]
        anchor = usable[0] if usable else _first_of_best_five(picker, twins_count_once)
        name, direction, assumed = attributes.names[anchor], named.get(anchor, 1), not usable
        turn = direction * (signs[anchor] or 1)
        scores = picker.scoring.scores
        if usable and picker.method != "mean" and scores[anchor] < _WEAK * scores.max():
            warnings.append(
                f"{quoted(name)} hardly agrees with the others, so it is a poor guide "
                "to which end is good. Name the direction of a stronger attribute first."
            )
    directions = signs * turn
    for column, wanted in named.items():
        if column != _TARGET:
            if directions[column] == -wanted:
                warnings.append(
                    f"{quoted(attributes.names[column])} is taken as {_WORD[wanted]}-is-better, "
                    "as you named, but the data disagree: it runs the other way."
                )
            directions[column] = wanted
    own = [column for column in named if column != _TARGET]
    return Directions(directions, own, Orientation(name, direction, assumed), warnings)


def _first_of_best_five(picker: Picker, twins_count_once: bool) -> int:
    ranked = best_first(picker.scoring.scores)
    ranked = ranked[picker.scoring.signs[ranked] != 0] if picker.scoring.signs.any() else ranked
    if twins_count_once:
        ranked = ranked[picker.problem.twins[ranked] == ranked]
    return int(ranked[:5].min())
