"""The scoring settings that apply to a whole index."""

from dataclasses import dataclass
from numbers import Real
from typing import Literal, get_args

from rankmi.errors import build_option_error, require_choice

ScaleKind = Literal["percentile", "minmax", "zscore", "none"]
Aggregate = Literal["mean", "geometric"]
Fill = Literal["none", "median", "worst"]


@dataclass(frozen=True)
class ScoringRules:
    """How values are normalised and aggregated, and how missing values are treated.

    A basis saves these fields by name.

    Attributes
    ----------
    scale : {"percentile", "minmax", "zscore", "none"}
        The normalisation of each indicator that has no goalposts.
    aggregate : {"mean", "geometric"}
        The kind of weighted mean, for the index and for each group that does not set its own.
    fill : {"none", "median", "worst"}
        What replaces a missing value. With "none", its weight goes to the rest of its group.
    min_coverage : float
        The share of the total weight for which a row needs values in order to be ranked.
    """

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
