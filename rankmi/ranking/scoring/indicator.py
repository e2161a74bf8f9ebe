"""The indicators and groups of a composite index, and the normalisation of one indicator.

A feature selection, a framework and a basis each produce a list of these. A value passes through
the following steps, and each step's result has its own name throughout this package:

1. The *ratio* is the value divided by the indicator's denominator, or just the value without one.
2. The *transformed* value is the ratio clipped to any goalposts, after any log transform.
3. The *scaled* value is the transformed value's percentile, min-max value or z-score.
4. The *normalised* value is the scaled value, reversed if necessary so that higher is better.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rankmi.arrays import Array
from rankmi.names import Name
from rankmi.ranking.scoring.rules import Aggregate, ScaleKind
from rankmi.ranking.scoring.scales import Scale, fit_scale

TRANSFORMS = {"log": np.log, "log1p": np.log1p}

_RATIO_DIGITS = 13  # significant digits; the last few of a quotient are rounding error


@dataclass(frozen=True, kw_only=True)
class Group:
    """A group of indicators or of other groups. A basis saves these fields by name.

    Attributes
    ----------
    name : str
        The name that options and JSON use.
    group : str or None
        The parent group, or None at the top level.
    weight : float
        The weight relative to the other members of the parent group.
    title, unit : str or None
        Text for display.
    aggregate : {"mean", "geometric"} or None
        The kind of weighted mean. None follows the rules of the index.
    is_turned : bool
        Whether the framework says that lower is better for this group. The directions of its
        indicators already include that reversal.
    """

    name: str
    group: str | None = None
    weight: float = 1.0
    title: str | None = None
    unit: str | None = None
    aggregate: Aggregate | None = None
    is_turned: bool = False


@dataclass(frozen=True, kw_only=True)
class Indicator:
    """A column that an index uses, with its weight and everything needed to normalise it.

    The methods work element by element, so they return arrays of the shape that they are given.

    Attributes
    ----------
    name : Name
        The name of the column.
    group : str or None
        The parent group, or None at the top level.
    weight : float
        The weight relative to the other members of the parent group.
    direction : int
        1 if higher is better, and -1 if lower is better.
    title, unit : str or None
        Text for display.
    is_direction_sure : bool
        Whether the data clearly support the direction.
    per : Name or None
        The denominator column, by which the values are divided.
    levels : list or None
        The levels of an ordered text column, lowest first. The values are positions in this list.
    goalposts : tuple of two floats, or None
        The lower and the upper bound to which the ratios are clipped.
    goalpost_percentiles : tuple of two floats or Nones
        For each goalpost that was computed from the data, its percentile from 0 to 100.
    transform : str or None
        A key of `TRANSFORMS`.
    scale_kind : {"percentile", "minmax", "zscore", "none"}
        The kind of scale. With goalposts it is "minmax", and runs from one goalpost to the other.
    scale : Scale or None
        The fitted scale. A percentile scale is fitted only when needed, since that takes a sort.
    fill : float or None
        The scaled value that replaces a missing value.
    """

    name: Name
    group: str | None = None
    weight: float = 1.0
    direction: int = 1
    title: str | None = None
    unit: str | None = None
    is_direction_sure: bool = False
    per: Name | None = None
    levels: list[Any] | None = None
    goalposts: tuple[float, float] | None = None
    goalpost_percentiles: tuple[float | None, float | None] = (None, None)
    transform: str | None = None
    scale_kind: ScaleKind = "percentile"
    scale: Scale | None = None
    fill: float | None = None

    def normalise(self, ratios: Array) -> Array:
        """Return the normalised values, of which higher is better. The scale must be fitted."""
        return self.apply_direction(self.apply_scale(ratios))

    def apply_scale(self, ratios: Array) -> Array:
        """Return the scaled values, before the direction is applied. The scale must be fitted."""
        assert self.scale is not None
        return self.scale.apply(self.clip_and_transform(ratios))

    def clip_and_transform(self, ratios: Array) -> Array:
        """Return the transformed values. They are not finite outside the transform's domain."""
        clipped = ratios.clip(*self.goalposts) if self.goalposts else ratios
        return self.apply_transform(clipped)

    def apply_transform(self, ratios: Any) -> Any:
        """Return a number or an array after the indicator's log transform, if it has one."""
        if self.transform is None:
            return ratios
        with np.errstate(divide="ignore", invalid="ignore"):
            return TRANSFORMS[self.transform](ratios)

    def apply_direction(self, scaled: Any) -> Any:
        """Return scaled values, reversed if lower is better. Applying this twice undoes it.

        On a scale from 0 to 1, x becomes 1 - x. On any other scale, it becomes -x.
        """
        if self.direction >= 0:
            return scaled
        return (1.0 if self.is_from_0_to_1 else 0.0) - scaled

    @property
    def is_from_0_to_1(self) -> bool:
        """Whether the scale maps the values that it was fitted on to the range from 0 to 1."""
        return self.scale_kind in ("percentile", "minmax")

    @property
    def unit_names_denominator(self) -> bool:
        """Whether the unit is like "doctors per 1,000 people", which needs no second "per"."""
        return "per" in (self.unit or "").casefold().split()

    def decode_value(self, value: float) -> Any:
        """Return a value as the table shows it: the level for ordered text, or else the number."""
        if self.levels and not math.isnan(value):
            return self.levels[int(value)]
        return value

    def with_fitted_scale(self, ratios: Array) -> "Indicator":
        """Return the indicator with its scale fitted to its goalposts, or else to these ratios.

        An indicator that already has a fitted scale is returned unchanged.
        """
        if self.scale:
            return self
        reference = np.array(self.goalposts) if self.goalposts else ratios
        return replace(self, scale=fit_scale(self.scale_kind, self.clip_and_transform(reference)))


def compute_ratios(values: Array, denominators: Array) -> Array:
    """Return `values / denominators`, rounded so that 0.3 / 3 ties with 0.1 / 1."""
    exact = values / denominators
    with np.errstate(all="ignore"):
        exponent = np.floor(np.log10(np.abs(exact)))
        factor = 10.0 ** (_RATIO_DIGITS - 1 - exponent)
        rounded = np.round(exact * factor) / factor
    # The factor is not finite for zero or for a tiny quotient, which is then kept as it is.
    return np.where(np.isfinite(rounded), rounded, exact)


def get_title(node: Indicator | Group) -> str:
    """Return the display title, or the name if there is no title. Options and JSON use the name."""
    return node.title or str(node.name)
