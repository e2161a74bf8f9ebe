"""Parsing and applying the weights that the user gives, as numbers or as shares such as 40%."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real

import numpy as np

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.names import Name, quote_text

_PERCENTAGE = re.compile(r"(\d+(?:[.,]\d*)?) ?%")
_SUM_TOLERANCE = 1e-9  # shares that sum to 1 within this rounding error count as 100%


@dataclass(frozen=True)
class Share:
    """A weight given as a fraction of its group's total weight, or of the index's if ungrouped."""

    fraction: float


Weight = float | Share


def parse_weight(name: Name, value: object) -> Weight:
    """Return a number as a float, and a percentage such as "40%" as a `Share`.

    Anything else raises `InputError`, whose message mentions `name`.
    """
    if isinstance(value, Real) and 0 <= float(value) < math.inf:
        return float(value)
    if isinstance(value, str) and (match := _PERCENTAGE.fullmatch(value.strip())):
        fraction = float(match[1].replace(",", ".")) / 100
        if fraction <= 1:
            return Share(fraction) if fraction else 0.0
    raise InputError(
        f"The weight of {quote_text(name)} must be 0 or more, or a share up to 100%, not {value!r}."
    )


def apply_user_weights(weights: Array, given: Mapping[int, Weight]) -> Array:
    """Return one group's weights, of shape (n_members,), with the user's weights substituted.

    `given` maps a member's position to its weight. Members with a `Share` get exactly that share,
    and the other members divide the remainder in proportion to their weights.
    """
    weights = np.array(weights, float)
    shares = np.zeros(len(weights))
    for member, weight in given.items():
        if isinstance(weight, Share):
            weights[member] = 0
            shares[member] = weight.fraction
        else:
            weights[member] = weight
    if not shares.any():
        return weights

    remainder = 1 - shares.sum()
    is_exceeded = remainder < -_SUM_TOLERANCE
    is_unclaimed = remainder > _SUM_TOLERANCE and not weights.any()
    if is_exceeded or is_unclaimed:
        raise InputError(
            f"The shares of one group's weights add up to {shares.sum():.1%}. Make them add up to "
            "100%, or keep them below 100% and give another member a number as its weight, so that "
            "it takes the remainder."
        )
    if remainder <= _SUM_TOLERANCE:
        return shares
    weights /= weights.max()  # otherwise their sum could overflow
    return shares + remainder * weights / weights.sum()
