"""What an index is made of. A selection, a framework and a basis each make a list of these."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rankmi.arrays import Array
from rankmi.names import Name
from rankmi.ranking.scoring.rules import Aggregate, ScaleKind
from rankmi.ranking.scoring.scales import Scale, fit_scale

TRANSFORMS = {"log": np.log, "log1p": np.log1p}


@dataclass(frozen=True, kw_only=True)
class Group:
    name: str
    group: str | None = None  # that it is part of
    weight: float = 1.0  # relative to the others of that group
    title: str | None = None
    unit: str | None = None
    aggregate: Aggregate | None = None  # None: as the rules say
    is_turned: bool = False  # less of it is better; its indicators' directions allow for that


@dataclass(frozen=True, kw_only=True)
class Indicator:
    """An attribute in use. Its `ratios` are its values, after dividing by any `per`."""

    name: Name
    group: str | None = None
    weight: float = 1.0
    direction: int = 1
    title: str | None = None
    unit: str | None = None
    is_direction_sure: bool = False
    per: Name | None = None
    levels: list[Any] | None = None  # of ordered text
    goalposts: tuple[float, float] | None = None  # the lower and the higher
    goalpost_percentiles: tuple[float | None, float | None] = (None, None)  # if the data gave them
    transform: str | None = None
    scale_kind: ScaleKind = "percentile"  # with goalposts, minmax between those
    scale: Scale | None = None  # percentiles are learnt only when needed, as that takes a sort
    fill: float | None = None  # the scaled value that a gap counts as

    def normalise(self, ratios: Array) -> Array:
        return self.apply_direction(self.apply_scale(ratios))

    def apply_scale(self, ratios: Array) -> Array:
        assert self.scale is not None
        return self.scale.apply(self.clip_and_transform(ratios))

    def clip_and_transform(self, ratios: Array) -> Array:
        """Clipped and transformed; not finite where the transform cannot take a value."""
        return self.apply_transform(ratios.clip(*self.goalposts) if self.goalposts else ratios)

    def apply_transform(self, ratios: Any) -> Any:
        if self.transform is None:
            return ratios
        with np.errstate(divide="ignore", invalid="ignore"):
            return TRANSFORMS[self.transform](ratios)

    def apply_direction(self, scaled: Any) -> Any:
        """So that higher comes first. A scale from 0 to 1 is mirrored, and any other negated."""
        if self.direction >= 0:
            return scaled
        return float(self.is_from_0_to_1) - scaled

    @property
    def is_from_0_to_1(self) -> bool:
        return self.scale_kind in ("percentile", "minmax")

    @property
    def unit_names_denominator(self) -> bool:
        """As "doctors per 1,000 people" is, which then needs no second "per"."""
        return "per" in (self.unit or "").casefold().split()

    def decode_value(self, value: float) -> Any:
        return self.levels[int(value)] if self.levels and not math.isnan(value) else value

    def with_fitted_scale(self, ratios: Array) -> "Indicator":
        if self.scale:
            return self
        spanned = np.array(self.goalposts) if self.goalposts else ratios
        return replace(self, scale=fit_scale(self.scale_kind, self.clip_and_transform(spanned)))


def compute_ratios(values: Array, denominators: Array) -> Array:
    """To 13 digits, so that 0.3 of 3 ties with 0.1 of 1."""
    exact = values / denominators
    with np.errstate(all="ignore"):
        unit = 10.0 ** (12 - np.floor(np.log10(np.abs(exact))))
        rounded = np.round(exact * unit) / unit
    return np.where(np.isfinite(rounded), rounded, exact)


def get_title(node: Indicator | Group) -> str:
    """What people read. Options and JSON keep the name."""
    return node.title or str(node.name)
