"""The rules that hold for a whole index."""

from dataclasses import dataclass
from numbers import Real
from typing import Literal, get_args

from rankmi.errors import build_option_error, require_choice

ScaleKind = Literal["percentile", "minmax", "zscore", "none"]
Aggregate = Literal["mean", "geometric"]
Fill = Literal["none", "median", "worst"]


@dataclass(frozen=True)
class ScoringRules:
    """How values become a score."""

    scale: ScaleKind = "percentile"
    aggregate: Aggregate = "mean"
    fill: Fill = "none"
    min_coverage: float = 0.5

    def __post_init__(self) -> None:
        require_choice("scale", self.scale, get_args(ScaleKind))
        require_choice("aggregate", self.aggregate, get_args(Aggregate))
        require_choice("fill", self.fill, get_args(Fill))
        if not isinstance(self.min_coverage, Real) or not 0 <= self.min_coverage <= 1:
            raise build_option_error("min_coverage", "between 0 and 1", self.min_coverage)
