"""All that scoring needs. A basis is this, saved."""

from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.directions.orientation import Orientation
from rankmi.names import Name
from rankmi.ranking.scoring.indicator import Group, Indicator
from rankmi.ranking.scoring.rules import ScoringRules
from rankmi.ranking.scoring.scorer import Scorer


@dataclass(frozen=True)
class Formula:
    indicators: list[Indicator]
    groups: list[Group]  # each after the groups within it
    rules: ScoringRules
    orientation: Orientation
    method: str
    label: Name | None

    @cached_property
    def names(self) -> list[Name]:
        return [indicator.name for indicator in self.indicators]

    @cached_property
    def indicators_by_denominator(self) -> dict[Name, list[int]]:
        """For each denominator, the places of its indicators."""
        places: dict[Name, list[int]] = {}
        for place, indicator in enumerate(self.indicators):
            if indicator.per is not None:
                places.setdefault(indicator.per, []).append(place)
        return places

    @property
    def nodes(self) -> list[Indicator | Group]:
        return [*self.indicators, *self.groups]

    @property
    def shares(self) -> Array:
        """Each indicator's share of the whole weight."""
        return self.scorer.shares[: len(self.indicators)]

    @property
    def is_unscaled(self) -> bool:
        """Then scores may be of any size, and ties are judged to 12 digits, not decimals."""
        return any(indicator.scale_kind == "none" for indicator in self.indicators)

    @cached_property
    def scorer(self) -> Scorer:
        return build_scorer(self.indicators, self.groups, self.rules)


def build_scorer(indicators: list[Indicator], groups: list[Group], rules: ScoringRules) -> Scorer:
    nodes: list[Indicator | Group] = [*indicators, *groups]
    names = [*(group.name for group in groups), None]
    node_of = {name: node for node, name in enumerate(names, len(indicators))}
    aggregates = [group.aggregate or rules.aggregate for group in groups] + [rules.aggregate]
    fills = None
    if rules.fill != "none":
        fills = np.array([one.apply_direction(np.float64(one.fill)) for one in indicators])
    return Scorer(
        weights=np.array([node.weight for node in nodes], float),
        parents=np.array([node_of[node.group] for node in nodes], int),
        is_geometric=np.array([None] * len(indicators) + aggregates) == "geometric",
        n_indicators=len(indicators),
        min_coverage=rules.min_coverage,
        fills=fills,
    )
