"""A framework's goalposts as numbers, and the direction that they give."""

import numpy as np

from rankmi.arrays import Array
from rankmi.directions.orientation import DIRECTION_WORDS
from rankmi.names import quote_text
from rankmi.ranking.frameworks.entries import FrameworkEntry
from rankmi.ranking.frameworks.treatments import Goalpost
from rankmi.ranking.scoring.indicator import Indicator
from rankmi.ranking.scoring.scales import MAX_LINEAR_MAGNITUDE


def resolve_goalposts(
    entry: FrameworkEntry, ratios: Array, by_option: int
) -> tuple[tuple[float, float], int]:
    """The lower and the higher, and the direction. `by_option` is 0, or the one that it must be."""
    name = quote_text(entry.name)
    direction = entry.direction or by_option
    if not (entry.worst and entry.best) and not direction:
        raise entry.line.make_error(f"{name} has one goalpost, so it needs a direction.")
    worst = _number(entry.worst, ratios, -direction)
    best = _number(entry.best, ratios, direction)
    ends = f"worst {worst:.10g} and best {best:.10g}"
    if not (abs(worst) <= MAX_LINEAR_MAGNITUDE and abs(best) <= MAX_LINEAR_MAGNITUDE):
        raise entry.line.make_error(
            f"the data give {name} the goalposts {ends}. Give finite numbers."
        )
    if worst == best:
        raise entry.line.make_error(f"the goalposts of {name} are equal: {ends}.")
    implied = 1 if best > worst else -1
    for given, giver in ((entry.direction, "its direction"), (by_option, "an option")):
        if given == -implied:
            raise entry.line.make_error(
                f"the goalposts of {name}, {ends}, say that {DIRECTION_WORDS[implied]} is better, "
                f"and {giver} contradicts that."
            )
    lower, higher = sorted([worst, best])
    # A goalpost that the data gave is some row's value, and is later blamed on that row.
    is_lower_given = (entry.worst if implied > 0 else entry.best) is not None
    treated = Indicator(name=entry.name, transform=entry.transform).clip_and_transform(
        np.array([lower])
    )
    if is_lower_given and not np.isfinite(treated[0]):
        raise entry.line.make_error(
            f"{entry.transform} cannot take the goalpost {lower:g} of {name}."
        )
    return (lower, higher), implied


def _number(goalpost: Goalpost | None, ratios: Array, side: int) -> float:
    """Without a goalpost, the data's extreme on that side."""
    if goalpost is None:
        return float(np.nanmax(ratios) if side > 0 else np.nanmin(ratios))
    if not goalpost.is_percentile:
        return goalpost.number
    with np.errstate(invalid="ignore"):  # between infinities
        return float(np.nanpercentile(ratios, goalpost.number))


def find_goalpost_percentiles(
    entry: FrameworkEntry, direction: int
) -> tuple[float | None, float | None]:
    """Of the data, that give the lower and the higher goalpost; None for a fixed one."""
    lower, higher = (entry.worst, entry.best)[::direction]
    return _percentile(lower, 0), _percentile(higher, 100)


def _percentile(goalpost: Goalpost | None, extreme: float) -> float | None:
    if goalpost is None:
        return extreme
    return goalpost.number if goalpost.is_percentile else None
