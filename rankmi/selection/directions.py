"""Which end is good. The data give each attribute's sign against the others, never the whole."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rankmi.attributes.clues import are_places, has_rank_name
from rankmi.attributes.percentiles import percentiles
from rankmi.attributes.prepare import Attributes
from rankmi.attributes.ties import TIE, best_first
from rankmi.errors import InputError
from rankmi.kernels.columns import Array
from rankmi.measures.fit import fits_with, fits_with_rest, sampled
from rankmi.names import Name, as_list, listed, named_exactly, quoted
from rankmi.selection.options import DirectionOptions
from rankmi.selection.picker import Picker
from rankmi.spelling import option

SURE = 0.3  # the Spearman correlation with the others from which a direction is sure
WORDS = {1: "higher", -1: "lower"}
_TARGET = -1


@dataclass(frozen=True)
class Orientation:
    """The column that turned the whole, its direction, and whether that was only assumed."""

    name: Name
    direction: int
    assumed: bool

    def to_dict(self) -> dict[str, Any]:
        return {"name": str(self.name), "direction": self.direction, "assumed": self.assumed}

    @property
    def claim(self) -> str:
        return f"{WORDS[self.direction]} {quoted(self.name)} is better"

    @property
    def way_to_turn(self) -> str:
        return option(f"{WORDS[-self.direction]}_is_better", self.name)

    @property
    def sentence(self) -> str:
        if self.assumed:
            return f"Assumed that {self.claim}; {self.way_to_turn} turns everything."
        return f"Turned so that {self.claim}, as you named."


@dataclass(frozen=True)
class Named:
    """The directions that the user gave, by attribute position."""

    directions: dict[int, int]
    anchor: int | None


@dataclass(frozen=True)
class Directions:
    signs: Array  # 1: higher is better; -1: lower is; 0: unknown
    is_sure: Array
    named: list[int]  # the attributes whose sign the user gave
    rank_columns: list[int]
    orientation: Orientation
    warnings: list[str]


def named_directions(attributes: Attributes, options: DirectionOptions) -> Named:
    def is_target(wanted: Name) -> bool:
        target = attributes.target_name
        return target is not None and named_exactly([wanted], attributes.headers) == [target]

    given = [(name, 1) for name in as_list(options.higher_is_better)]
    given += [(name, -1) for name in as_list(options.lower_is_better)]
    pairs = attributes.by_position(pair for pair in given if not is_target(pair[0]))
    named: dict[int, int] = {}
    for column, direction in pairs + [(_TARGET, sign) for name, sign in given if is_target(name)]:
        if named.setdefault(column, direction) != direction:
            name = attributes.target_name if column == _TARGET else attributes.names[column]
            raise InputError(f"{quoted(name)} cannot be both higher- and lower-is-better.")
    anchor = None
    if options.anchor is not None:
        anchor = _TARGET if is_target(options.anchor) else attributes.position(options.anchor)
    if anchor is not None and anchor not in named:
        raise InputError(
            f"The anchor {quoted(options.anchor)} needs a direction: name it with "
            f"{option('higher_is_better')} or {option('lower_is_better')} too."
        )
    return Named(named, anchor)


def find_directions(attributes: Attributes, picker: Picker, named: Named) -> Directions:
    signs = picker.scoring.signs
    is_sure = (np.abs(_fits(picker)) >= SURE) & (signs != 0)
    sure = np.flatnonzero(is_sure).tolist()
    rank_columns = [column for column in sure if _is_rank(attributes, attributes.names[column])]
    own = {column: wanted for column, wanted in named.directions.items() if column != _TARGET}
    trusted = {c: wanted for c, wanted in own.items() if signs[c] and (is_sure[c] or not sure)}

    if named.anchor in own and signs[named.anchor]:
        voters, assumed = {named.anchor: own[named.anchor]}, False
    elif attributes.target:
        voters, assumed = {}, _TARGET not in named.directions
    elif trusted:
        voters, assumed = trusted, False
    elif rank_columns:
        voters, assumed = dict.fromkeys(rank_columns, -1), True
    else:
        guess = _first_of_best_five(picker, is_sure)
        voters, assumed = {guess: own.get(guess, 1)}, True

    if voters:
        turn, leader = _vote(voters, picker)
        orientation = Orientation(attributes.names[leader], voters[leader], assumed)
    else:
        target = attributes.target_name
        is_rank = target is not None and _is_rank(attributes, target)
        turn = named.directions.get(_TARGET, -1 if is_rank else 1)
        orientation = Orientation("the target" if target is None else target, turn, assumed)

    turned = signs * turn
    warnings = [
        f"{quoted(attributes.names[column])} is taken as {WORDS[wanted]}-is-better, as you named, "
        "but the data disagree: it runs the other way."
        for column, wanted in sorted(trusted.items())
        if turned[column] == -wanted
    ]
    weak = [attributes.names[c] for c in sorted(own) if c not in trusted and c != named.anchor]
    if weak and not attributes.target:
        warnings.append(_on_weak_directions(weak, orientation))
    turned[list(own)] = list(own.values())
    return Directions(turned, is_sure, list(own), rank_columns, orientation, warnings)


def _fits(picker: Picker) -> Array:
    """Each attribute's Spearman correlation with the target, or with the others' consensus."""
    columns = sampled(picker.problem.columns)
    if picker.problem.target:
        return fits_with(columns, percentiles(sampled(picker.problem.target), 0))
    return fits_with_rest(columns, picker.consensus_weights() * picker.scoring.signs)


def _is_rank(attributes: Attributes, name: Name) -> bool:
    return has_rank_name(name) and are_places(attributes.values(name), attributes.table.is_slice)


def _vote(voters: dict[int, int], picker: Picker) -> tuple[int, int]:
    """How to turn the signs, and the best attribute on the winning side, which also breaks ties."""
    scores, signs = np.nan_to_num(picker.scoring.scores), picker.scoring.signs
    turns = {c: voters[c] * int(signs[c] or 1) for c in best_first(scores).tolist() if c in voters}
    balance = sum(turn * scores[column] for column, turn in turns.items())
    winner = int(np.sign(balance)) if abs(balance) > TIE else next(iter(turns.values()))
    return winner, next(column for column, turn in turns.items() if turn == winner)


def _first_of_best_five(picker: Picker, is_sure: Array) -> int:
    ranked = best_first(picker.scoring.scores)
    for is_eligible in (is_sure, picker.scoring.signs != 0, picker.problem.is_original):
        if is_eligible[ranked].any():
            ranked = ranked[is_eligible[ranked]]
    return int(ranked[:5].min())


def _on_weak_directions(names: list[Name], orientation: Orientation) -> str:
    warning = (
        f"The direction named for {listed(names)} fixes that column only, as it hardly agrees "
        "with the others."
    )
    if not orientation.assumed:
        return warning
    return (
        f"{warning} To turn the whole, name a central attribute such as "
        f"{quoted(orientation.name)}, or insist with {option('anchor', names[0])}."
    )
