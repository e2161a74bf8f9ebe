"""Stop the run if an indicator's values seem to be in other units than its basis or goalposts."""

import numpy as np

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.heuristics import units
from rankmi.io.keep import find_kept_columns
from rankmi.messages import format_option
from rankmi.names import ColumnNames, quote_text
from rankmi.ranking.scoring.indicator import Indicator
from rankmi.ranking.scoring.indicator_data import IndicatorData
from rankmi.ranking.scoring.scales import LinearScale, PercentileScale


def check_units(data: IndicatorData, keep: ColumnNames) -> None:
    """Raise an error if an indicator's values do not fit its goalposts or its saved scale.

    An indicator is exempt if `keep` names it or its denominator.
    """
    formula = data.formula
    kept = find_kept_columns(keep, [*formula.names, *formula.indicators_by_denominator])
    for column, indicator in enumerate(formula.indicators):
        if not formula.shares[column] or kept & {indicator.name, indicator.per}:
            continue
        if indicator.goalposts:
            problem = _describe_goalpost_mismatch(indicator, data.compute_ratios(column))
        elif data.is_frozen and indicator.levels is None:  # Ordered text has no units.
            problem = _describe_scale_mismatch(indicator, data.compute_ratios(column))
        else:
            continue
        if problem:
            remedy = "save a new basis" if data.is_frozen else "correct the goalposts"
            raise InputError(
                f"{problem} The column may be in other units. If so, convert it, or {remedy}. To "
                f"score the values as they are, add {format_option('keep', indicator.name)}."
            )


def _describe_goalpost_mismatch(indicator: Indicator, ratios: Array) -> str | None:
    assert indicator.goalposts is not None
    lower, upper = indicator.goalposts
    if not units.lies_to_one_side(ratios, lower, upper):
        return None
    return (
        f"{_describe_range(indicator, ratios)}, but its goalposts are {lower:g} and {upper:g}, so "
        "all rows would tie on it."
    )


def _describe_scale_mismatch(indicator: Indicator, ratios: Array) -> str | None:
    values = indicator.apply_transform(ratios)
    values = values[np.isfinite(values)]
    scale = indicator.scale
    if isinstance(scale, PercentileScale):
        lowest, highest = scale.values[[0, -1]]
        # This scale clips, so the rows outside it tie even if they are not far away.
        if n_outside := units.count_if_mostly_outside(values, lowest, highest):
            return (
                f"{n_outside:,} of the {len(values):,} values of {_describe_name(indicator)} lie "
                "outside the range of the basis, so those rows would tie."
            )
    elif isinstance(scale, LinearScale) and indicator.scale_kind == "minmax":
        lowest, highest = scale.origin, scale.origin + scale.unit
    elif isinstance(scale, LinearScale) and indicator.scale_kind == "zscore":
        if units.lies_far_from_mean(values, scale.origin, scale.unit):
            return f"{_describe_range(indicator, ratios)}, which is far from the mean of the basis."
        return None
    else:  # A basis holds nothing about the values of an unscaled indicator.
        return None
    if units.lies_far_outside_range(values, lowest, highest):
        return f"{_describe_range(indicator, ratios)}, which is far outside the range of the basis."
    return None


def _describe_range(indicator: Indicator, ratios: Array) -> str:
    lowest, highest = np.nanmin(ratios), np.nanmax(ratios)
    return f"The values of {_describe_name(indicator)} run from {lowest:g} to {highest:g}"


def _describe_name(indicator: Indicator) -> str:
    if indicator.per is None:
        return quote_text(indicator.name)
    return f"{quote_text(indicator.name)} per {quote_text(indicator.per)}"
