"""Resolve an indicator's goalposts to numbers, and find the direction that they imply."""

import numpy as np

from rankmi.arrays import Array
from rankmi.directions.orientation import DIRECTION_WORDS
from rankmi.names import quote_text
from rankmi.ranking.frameworks.entries import FrameworkEntry
from rankmi.ranking.frameworks.treatments import Goalpost
from rankmi.ranking.scoring.indicator import Indicator
from rankmi.ranking.scoring.scales import MAX_LINEAR_MAGNITUDE


def resolve_goalposts(
    entry: FrameworkEntry, ratios: Array, option_direction: int
) -> tuple[tuple[float, float], int]:
    """Return the lower and the upper goalpost as a pair, and the direction that they imply.

    `ratios`, of shape (n_rows,), are the indicator's values after division by any denominator.
    `option_direction` is the direction that an option gives the indicator, or 0 if none does.
    """
    name = quote_text(entry.name)
    direction = entry.direction or option_direction
    if not (entry.worst and entry.best) and not direction:
        raise entry.line.make_error(
            f"{name} has only one goalpost, so it needs a direction. Write higher or lower in the "
            "column direction."
        )
    worst = _resolve_goalpost(entry.worst, ratios, side=-direction)
    best = _resolve_goalpost(entry.best, ratios, side=direction)

    described = f"worst {worst:.10g} and best {best:.10g}"
    if not (abs(worst) <= MAX_LINEAR_MAGNITUDE and abs(best) <= MAX_LINEAR_MAGNITUDE):
        raise entry.line.make_error(
            f"the data give {name} the goalposts {described}. Write finite numbers instead."
        )
    if worst == best:
        raise entry.line.make_error(
            f"the goalposts of {name} are equal: {described}. Write two different numbers."
        )
    implied_direction = 1 if best > worst else -1
    for stated, source in ((entry.direction, "its direction"), (option_direction, "an option")):
        if stated == -implied_direction:
            raise entry.line.make_error(
                f"the goalposts of {name}, {described}, say that "
                f"{DIRECTION_WORDS[implied_direction]} is better, but {source} contradicts that."
            )

    lower, upper = sorted([worst, best])
    # A blank goalpost is some row's value. If the transform fails on it, a later error names that
    # row, which is more useful than naming the goalpost.
    lower_goalpost = entry.worst if implied_direction > 0 else entry.best
    if lower_goalpost is not None:
        _check_transform_accepts(entry, lower)
    return (lower, upper), implied_direction


def find_goalpost_percentiles(
    entry: FrameworkEntry, direction: int
) -> tuple[float | None, float | None]:
    """Return the percentiles of the data that set the lower and the upper goalpost.

    A blank goalpost is the 0th or the 100th percentile. A fixed goalpost gives None.
    """
    lower, upper = (entry.worst, entry.best) if direction > 0 else (entry.best, entry.worst)
    return _get_percentile(lower, if_blank=0), _get_percentile(upper, if_blank=100)


def _resolve_goalpost(goalpost: Goalpost | None, ratios: Array, side: int) -> float:
    """Return a goalpost's value. A blank is the maximum if `side` is 1, and else the minimum."""
    if goalpost is None:
        return float(np.nanmax(ratios) if side > 0 else np.nanmin(ratios))
    if not goalpost.is_percentile:
        return goalpost.number
    with np.errstate(invalid="ignore"):  # Interpolating between infinities gives NaN.
        return float(np.nanpercentile(ratios, goalpost.number))


def _check_transform_accepts(entry: FrameworkEntry, goalpost: float) -> None:
    indicator = Indicator(name=entry.name, transform=entry.transform)
    (transformed,) = indicator.clip_and_transform(np.array([goalpost]))
    if not np.isfinite(transformed):
        raise entry.line.make_error(
            f"the transform {entry.transform} is not defined for the goalpost {goalpost:g} of "
            f"{quote_text(entry.name)}. Raise the goalpost, or change the transform."
        )


def _get_percentile(goalpost: Goalpost | None, if_blank: float) -> float | None:
    if goalpost is None:
        return if_blank
    return goalpost.number if goalpost.is_percentile else None
