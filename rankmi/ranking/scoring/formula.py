"""The definition of a composite index. A basis is a formula that has been saved to a file."""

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
    """Everything that is needed to compute a row's score from its values.

    Attributes
    ----------
    indicators : list of Indicator
        The indicators, with their weights, directions and scales.
    groups : list of Group
        The groups of a framework. Each comes after the groups that it contains.
    rules : ScoringRules
        The settings that apply to the whole index.
    orientation : Orientation
        The column that decided which end of the ranking is better, and the reason.
    method : str
        The selection method that chose the indicators, or "framework".
    label : Name or None
        The column of row labels.
    """

    indicators: list[Indicator]
    groups: list[Group]
    rules: ScoringRules
    orientation: Orientation
    method: str
    label: Name | None

    @cached_property
    def names(self) -> list[Name]:
        """The names of the indicators."""
        return [indicator.name for indicator in self.indicators]

    @cached_property
    def indicators_by_denominator(self) -> dict[Name, list[int]]:
        """For each denominator column, the positions of the indicators that are divided by it."""
        columns: dict[Name, list[int]] = {}
        for column, indicator in enumerate(self.indicators):
            if indicator.per is not None:
                columns.setdefault(indicator.per, []).append(column)
        return columns

    @property
    def nodes(self) -> list[Indicator | Group]:
        """The indicators and then the groups, in the order in which the scorer numbers them."""
        return [*self.indicators, *self.groups]

    @property
    def shares(self) -> Array:
        """Each indicator's share of the total weight, with shape (n_indicators,)."""
        return self.scorer.shares[: len(self.indicators)]

    @property
    def is_unscaled(self) -> bool:
        """Whether any indicator enters the score in its own units.

        Scores can then have any magnitude, so ties are judged to 12 significant digits rather than
        to 12 decimals.
        """
        return any(indicator.scale_kind == "none" for indicator in self.indicators)

    @cached_property
    def scorer(self) -> Scorer:
        """The scorer that aggregates normalised values according to this formula."""
        return build_scorer(self.indicators, self.groups, self.rules)


def build_scorer(indicators: list[Indicator], groups: list[Group], rules: ScoringRules) -> Scorer:
    """Return the scorer for these indicators and groups, with their tree encoded as arrays."""
    nodes: list[Indicator | Group] = [*indicators, *groups]
    # A node whose group is None belongs directly to the root, which is numbered last.
    parent_names = [*(group.name for group in groups), None]
    parent_by_name = {name: node for node, name in enumerate(parent_names, len(indicators))}

    aggregates = [group.aggregate or rules.aggregate for group in groups] + [rules.aggregate]
    is_geometric = [False] * len(indicators) + [kind == "geometric" for kind in aggregates]

    fills = None
    if rules.fill != "none":
        fills = np.array(
            [indicator.apply_direction(np.float64(indicator.fill)) for indicator in indicators]
        )
    return Scorer(
        weights=np.array([node.weight for node in nodes], float),
        parents=np.array([parent_by_name[node.group] for node in nodes], int),
        is_geometric=np.array(is_geometric),
        n_indicators=len(indicators),
        min_coverage=rules.min_coverage,
        fills=fills,
    )
