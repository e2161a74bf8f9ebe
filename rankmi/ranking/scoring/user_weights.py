"""Weights that the user gives: a number, or a share such as 40%."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real

import numpy as np

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.names import Name, quote_text

_PERCENT = re.compile(r"(\d+(?:[.,]\d*)?) ?%")
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Share:
    """Of its group, or of the whole."""

    fraction: float


Weight = float | Share


def parse_weight(name: Name, value: object) -> Weight:
    if isinstance(value, Real) and 0 <= float(value) < math.inf:
        return float(value)
    if isinstance(value, str) and (percent := _PERCENT.fullmatch(value.strip())):
        part = float(percent[1].replace(",", ".")) / 100
        if part <= 1:
            return Share(part) if part else 0.0
    raise InputError(
        f"The weight of {quote_text(name)} must be 0 or more, or a share up to 100%, not {value!r}."
    )


def apply_user_weights(weights: Array, given: Mapping[int, Weight]) -> Array:
    """The weights of one group. Those with no share divide the rest as before."""
    weights = np.array(weights, float)
    shares = np.zeros(len(weights))
    for place, weight in given.items():
        weights[place] = 0 if isinstance(weight, Share) else weight
        shares[place] = weight.fraction if isinstance(weight, Share) else 0
    if not shares.any():
        return weights
    rest = 1 - shares.sum()
    if rest < -_ROUNDING or (rest > _ROUNDING and not weights.any()):
        raise InputError(
            f"The shares of one group's weights come to {shares.sum():.1%}. They must come to "
            "100%, or to less with another weight to take the rest."
        )
    if rest <= _ROUNDING:
        return shares
    weights /= weights.max()  # or their sum could overflow
    return shares + rest * weights / weights.sum()
