"""The options that say how values become a score."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import pandas as pd

from rankmi.files import FilePath
from rankmi.names import Name
from rankmi.options import values_of
from rankmi.ranking.scoring.rules import Aggregate, Fill, Rules, ScaleKind
from rankmi.ranking.scoring.shares import Weight, weight_of
from rankmi.selection.options import ClusterKeywords, DirectedOptions

FrameworkLike = FilePath | pd.DataFrame


@dataclass(frozen=True, kw_only=True)
class ScoringOptions(DirectedOptions):
    framework: Annotated[
        FrameworkLike | None, "Your own groups, directions and weights: a path or a DataFrame."
    ] = None
    weight: Annotated[
        Mapping[Name, float | str] | None,
        'By name, glob or group: a weight, where the top one is 1, or a share, as "40%".',
    ] = None
    scale: Annotated[
        ScaleKind | None, '"percentile" unless it is "minmax", "zscore" or "none".'
    ] = None
    aggregate: Annotated[Aggregate | None, 'The "mean" unless it is "geometric".'] = None
    fill: Annotated[Fill | None, 'What a gap counts as: "median" or "worst"; else nothing.'] = None
    min_coverage: Annotated[
        float | None, "The share of the weight that a row needs values for; usually 0.5."
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        Rules(**self.given_rules)
        for name, value in self._weight_items:
            weight_of(name, value)

    @property
    def given_rules(self) -> dict[str, Any]:
        return {key: value for key, value in values_of(self, Rules).items() if value is not None}

    @property
    def rules(self) -> Rules:
        return Rules(**self.given_rules)

    @property
    def given_weights(self) -> dict[Name, Weight]:
        return {name: weight_of(name, value) for name, value in self._weight_items}

    @property
    def _weight_items(self) -> list[tuple[Name, object]]:
        return [] if self.weight is None else list(self.weight.items())

    def insisted(self) -> list[Name]:
        return super().insisted() + [name for name, weight in self.given_weights.items() if weight]

    def named(self) -> list[Name]:
        return super().named() + list(self.given_weights.keys())


class ScoringKeywords(ClusterKeywords, total=False):
    weight: Mapping[Name, float | str] | None
    scale: ScaleKind | None
    aggregate: Aggregate | None
    fill: Fill | None
    min_coverage: float | None
