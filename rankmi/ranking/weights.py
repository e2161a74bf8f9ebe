"""Each attribute's weight in a ranking: its robust score, unless the user gives one."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real

import numpy as np

from rankmi.attributes.ties import best_first
from rankmi.errors import InputError
from rankmi.kernels.columns import Array
from rankmi.names import Name, listed, quoted
from rankmi.selection.pipeline import Decision
from rankmi.spelling import option


@dataclass(frozen=True)
class Weights:
    """By attribute position."""

    shares: Array  # they sum to 1, unless nothing was selected
    given: dict[int, float]
    in_use: list[int]  # the attributes selected or given a weight, heaviest first
    warnings: list[str]


def check_weights(weight: Mapping[Name, float]) -> None:
    for name, value in weight.items():
        if not isinstance(value, Real) or not 0 <= value < math.inf:
            raise InputError(f"The weight of {quoted(name)} must be 0 or more, not {value!r}.")


def weigh(decision: Decision, weight: Mapping[Name, float]) -> Weights:
    attributes, picker, signs = decision.attributes, decision.picker, decision.directions.signs
    given = {column: float(value) for column, value in attributes.by_position(weight.items())}
    warnings = list(picker.robust.warnings)
    if decision.chosen and not picker.robust.scoring.scores[decision.chosen].any():
        warnings.append("With no agreement to go by, the attributes are weighed equally.")
    weights = picker.weights(decision.chosen)
    weights[list(given)] = list(given.values())
    if unknown := [attributes.names[c] for c in np.flatnonzero((signs == 0) & (weights > 0))]:
        warnings.append(
            f"No direction could be found for {listed(unknown)}, so no weight is given. "
            f"Name one with {option('higher_is_better')} or {option('lower_is_better')}."
        )
    weights[signs == 0] = 0
    wanted = {*decision.chosen, *given}
    if wanted and not weights.any():
        raise InputError(
            f"Every weight is 0, so nothing is left to rank by. Check {option('weight')}."
        )
    weights /= weights.max() or 1.0  # or their sum could overflow
    shares = weights / (weights.sum() or 1.0)
    return Weights(shares, given, [c for c in best_first(shares) if c in wanted], warnings)
