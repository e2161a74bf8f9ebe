"""Why one row stands where it does, and what it would take to gain a place."""

import difflib
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rankmi.attributes.ties import TIE
from rankmi.errors import InputError
from rankmi.kernels.columns import Array
from rankmi.names import folded, quoted
from rankmi.ranking.composite import Composite
from rankmi.ranking.scales import Percentiles
from rankmi.results import Result, plain_values, records
from rankmi.spelling import file_option, option

_MOST_POINTS = 3


@dataclass(frozen=True)
class Place:
    """Where a row stands."""

    row: int
    id: str | None
    period: Any
    rank: int | None
    score: float | None

    @property
    def name(self) -> str:
        return f"row {self.row}" if self.id is None else self.id


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Explanation(Result):
    """What `Ranking.explain` returns.

    Attributes
    ----------
    id, rank, score
        The row's own; `place` holds them with its position and period.
    attributes : DataFrame
        `name`, `value`, `standing` (scaled and turned), `weight` in this row, `contribution`, and
        `to_gain_a_place`. With `versus`, also `versus_value` and the `difference` that it makes.
    strong, weak, gaps : list of str
        The attributes that most lift the row above average, that most sink it, and that it lacks.
    groups : dict
        Its score in each group of a framework.
    versus : Place or None

    Examples
    --------
    >>> import rankmi
    >>> ranking = rankmi.rank("sample_data/countries.csv", lower_is_better="birth_rate")
    >>> ranking.explain("monaco").gaps
    ['maternal_mortality_rate']
    """

    place: Place
    attributes: pd.DataFrame
    strong: list[str]
    weak: list[str]
    gaps: list[str]
    groups: dict[str, float]
    versus: Place | None

    @property
    def id(self) -> str | None:
        return self.place.id

    @property
    def rank(self) -> int | None:
        return self.place.rank

    @property
    def score(self) -> float | None:
        return self.place.score

    def to_frame(self) -> pd.DataFrame:
        return self.attributes

    def footnotes(self) -> list[str]:
        points = {"Strong points": self.strong, "Weak points": self.weak, "No value for": self.gaps}
        return [f"{title}: {', '.join(names)}" for title, names in points.items() if names]

    def _fields(self) -> dict[str, Any]:
        groups = dict(zip(self.groups, plain_values(list(self.groups.values())), strict=True))
        points = {"strong": self.strong, "weak": self.weak, "gaps": self.gaps}
        versus = None if self.versus is None else vars(self.versus)
        return {
            **vars(self.place),
            "attributes": records(self.attributes),
            **points,
            "groups": groups,
            "versus": versus,
        }


def find_row(wanted: object, ids: Array, positions: Array, periods: Array) -> int:
    """By label, in any letter case, or as `row 7`; of several periods, in the latest."""
    names = [
        f"row {row}" if label is None else label for label, row in zip(ids, positions, strict=True)
    ]
    spellings = np.array([folded(name) for name in names], object)
    matches = np.flatnonzero(np.array(names, object) == str(wanted))
    for spelling in (folded(wanted), f"row {wanted}"):
        matches = matches if len(matches) else np.flatnonzero(spellings == spelling)
    if len(matches) == 0:
        known = dict(zip(spellings, names, strict=True))
        near = [name for name in known if folded(wanted) in name][:3]
        near = near or difflib.get_close_matches(folded(wanted), list(known)[:50_000], 3)
        hint = " or ".join(quoted(known[name]) for name in near)
        raise InputError(
            f"There is no row {quoted(wanted)}." + (f" Did you mean {hint}?" if near else "")
        )
    matches = matches[periods[matches] == periods[matches].max()]
    if len(matches) > 1:
        raise InputError(
            f"{len(matches)} rows are labelled {quoted(wanted)}. Tell them apart with "
            f"{option('id')}, {option('time')} or {file_option('where')}."
        )
    return int(matches[0])


def strong_and_weak(composite: Composite, rows: Array) -> list[tuple[list[str], list[str]]]:
    """For each row, the attributes that most lift it above average, and that most sink it."""
    names = [str(name) for name in composite.formula.names]
    average = pd.DataFrame(composite.standings.T, copy=False).mean().to_numpy()[:, None]
    above_average = composite.standings[:, rows] - average
    lifts = np.nan_to_num(composite.formula.shares[:, None] * above_average).T
    return [
        (
            [names[column] for column in order[:_MOST_POINTS] if own[column] > TIE],
            [names[column] for column in order[::-1][:_MOST_POINTS] if own[column] < -TIE],
        )
        for own, order in zip(lifts, np.argsort(-lifts, kind="stable"), strict=True)
    ]


def breakdown(
    composite: Composite, row: int, next_score: float, versus: int | None
) -> pd.DataFrame:
    """`next_score` is that of the nearest row above; NaN if there is none."""
    scorer = composite.formula.scorer
    cells = composite.standings[:, [row]]
    standings = scorer.filled(cells)[:, 0]
    weights = scorer.row_shares(cells)[: scorer.width, 0]
    parts = scorer.contributions(cells)[:, 0]
    with np.errstate(all="ignore"):
        if composite.formula.rules.aggregate == "geometric":
            others = np.array([np.prod(np.delete(parts, column)) for column in range(len(parts))])
            needed = (next_score / others) ** (1 / weights)
        else:
            needed = standings + (next_score - parts.sum()) / weights
    goals = [_value_for(composite, column, row, needed[column]) for column in range(len(parts))]
    frame = pd.DataFrame(
        {
            "name": [str(name) for name in composite.formula.names],
            "value": as_in_table(composite, composite.values[:, row]),
            "standing": standings,
            "weight": weights,
            "contribution": parts,
            "to_gain_a_place": as_in_table(composite, np.array(goals)),
        }
    )
    if versus is not None:
        frame["versus_value"] = as_in_table(composite, composite.values[:, versus])
        other = scorer.contributions(composite.standings[:, [versus]])[:, 0]
        is_geometric = composite.formula.rules.aggregate == "geometric"
        frame["difference"] = _split_ratio(parts, other) if is_geometric else parts - other
    return frame.iloc[np.argsort(-composite.formula.shares, kind="stable")].reset_index(drop=True)


def _value_for(composite: Composite, column: int, row: int, standing: float) -> float:
    """The nearest value of the cell at which the row has that standing, or NaN."""
    indicator = composite.frozen.formula.indicators[column]
    if not np.isfinite(standing) or np.isnan(composite.standings[column, row]):
        return np.nan
    direction = indicator.direction
    assert indicator.scale is not None
    standing -= (
        TIE / 2 if isinstance(indicator.scale, Percentiles) else 0
    )  # or rounding costs a tie
    value = indicator.scale.value_reaching(indicator.turned(standing), direction)
    if indicator.per is not None:
        return float(value * composite.denominators[indicator.per][row])
    if indicator.levels and not np.isnan(value):
        value = direction * math.ceil(direction * value - 1e-9)
        return value if 0 <= value < len(indicator.levels) else np.nan
    return value


def as_in_table(composite: Composite, values: Array) -> pd.Series:
    """One value for each attribute, with ordered text in its own words."""
    indicators = composite.formula.indicators
    cells = [one.as_in_table(value) for one, value in zip(indicators, values.tolist(), strict=True)]
    return pd.Series(cells, dtype=object if any(one.levels for one in indicators) else float)


def _split_ratio(own: Array, other: Array) -> Array:
    """The difference of two products, shared among the factors by their logarithmic mean."""
    a, b = own.prod(), other.prod()
    if not (a > 0 and b > 0):  # the standings of zero make all the difference
        is_zero = (own == 0) | (other == 0)
        return (a - b) * is_zero / max(is_zero.sum(), 1)
    return np.log(own / other) * (a if math.isclose(a, b) else (a - b) / math.log(a / b))
