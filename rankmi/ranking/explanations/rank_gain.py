"""The nearest value of one cell at which a row gains a place.

The weights are held. The scale is learnt anew with that value, unless a basis froze it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.core.ties import TIE_TOLERANCE
from rankmi.names import round_towards
from rankmi.ranking.explanations.edited_column import EditedColumn
from rankmi.ranking.scoring.indicator import compute_ratios
from rankmi.ranking.scoring.indicator_data import IndicatorData
from rankmi.ranking.scoring.rescorer import Rescorer

_STEPS = 2.0 ** np.r_[-30:-8, -8:3:0.125, 3:40]  # from the cell's value, in spans of its column
_SUBDIVISIONS = 64
_ROUNDS = 8
_ROUNDING = 1e-9
_NEIGHBOURS = (8, 100, 1_000)  # on each side: more are watched if the farther rows spoil a find
_LEAST_DIGITS = 5
_EXACT_DIGITS = 15  # that any float keeps


@dataclass(frozen=True)
class RankGain:
    value: float = math.nan  # NaN if no value of this cell alone would do
    is_out_of_reach: bool = False
    display_value: float = math.nan  # for display; it gains the place too


@dataclass(frozen=True)
class _Field:
    """A row, and the rivals whose scores are worked out anew."""

    rivals: Array
    rescorer: Rescorer  # of the row, and then of those
    ahead: int  # of them, now

    def is_gain(self, scores: Array, is_unscaled: bool) -> Array:
        """A tie gains the place too."""
        unit = np.abs(scores).max(axis=1, keepdims=True) if is_unscaled else 1.0
        ahead = np.count_nonzero(scores > scores[:, :1] + TIE_TOLERANCE * unit / 2, axis=1)
        return np.asarray((ahead < self.ahead) & ~np.isnan(scores).any(axis=1))


def find_rank_gains(
    composite: IndicatorData, row: int, peers: Array, ranks: Array
) -> list[RankGain]:
    """For each attribute. `peers` are the rows of the same period."""
    if not ranks[row] > 1:
        return [RankGain()] * len(composite.values)
    rivals = peers[(ranks[peers] > 0) & (peers != row)]
    by_rank = rivals[np.argsort(ranks[rivals], kind="stable")]
    ahead = int(ranks[row]) - 1

    def field_of(some: Array) -> _Field:
        rescorer = Rescorer.build(
            composite.formula.scorer, composite.normalised[:, np.r_[row, some]]
        )
        return _Field(some, rescorer, int((ranks[some] < ranks[row]).sum()))

    near = [field_of(by_rank[max(ahead - count, 0) : ahead + count]) for count in _NEIGHBOURS]
    whole = field_of(rivals)
    with np.errstate(all="ignore"):
        return [
            _Search(composite, row, at, near, whole).goal() for at in range(len(composite.values))
        ]


@dataclass(frozen=True)
class _Search:
    composite: IndicatorData
    row: int
    place: int
    near: list[_Field]  # values are sought among these
    whole: _Field  # and borne out here

    def goal(self) -> RankGain:
        if np.isnan(self.composite.normalised[self.place, self.row]) or math.isinf(self._now):
            return RankGain()
        direction = self.composite.formula.indicators[self.place].direction
        sides = (1, -1) if len(self._edited) > 1 else (direction,)
        goals = [goal for side in sides if (goal := self._goal_towards(side))]
        return min(
            goals, key=lambda g: (g.is_out_of_reach, abs(g.value - self._now)), default=RankGain()
        )

    @property
    def _now(self) -> float:
        return float(self.composite.values[self.place, self.row])

    @cached_property
    def _column(self) -> Array:
        values = self.composite.values[self.place]
        return values[np.isfinite(values)]

    @cached_property
    def _edited(self) -> list[EditedColumn]:
        """This attribute, and those that the row has and that are divided by it."""
        formula = self.composite.formula
        places = dict.fromkeys(
            [self.place, *formula.indicators_by_denominator.get(formula.names[self.place], [])]
        )
        has_value = ~np.isnan(self.composite.normalised[:, self.row])
        return [EditedColumn(self.composite, at, self.row) for at in places if has_value[at]]

    def _goal_towards(self, side: int) -> RankGain | None:
        tries = self._tries(side)
        for field in self.near:
            gains = self._gains(tries, field)
            if not gains.any():
                return None
            first = int(gains.argmax())
            exact = self._narrowed(tries[first - 1] if first else self._now, tries[first], field)
            value = self._first_to_gain(self._as_cells(exact, side), field)
            if value is not None:
                rounded = self._first_to_gain(self._for_display(value, side), field)
                is_beyond = self._is_beyond_all_rows(exact)
                return RankGain(value, is_beyond, value if rounded is None else rounded)
        return None

    def _tries(self, side: int) -> Array:
        """From the nearest outwards."""
        span = np.ptp(self._column / 2) * 2 or abs(self._now) or 1.0
        towards_zero = self._now * _STEPS[_STEPS < 1]  # for logarithms and denominators
        ends = [self._column.min(), self._column.max()]
        tries = np.concatenate([self._now + side * span * _STEPS, towards_zero, ends])
        tries = tries[np.isfinite(tries) & (side * tries > side * self._now)]
        return side * np.unique(side * tries)

    def _narrowed(self, losing: float, gaining: float, field: _Field) -> float:
        for _ in range(_ROUNDS):
            tries = np.linspace(losing, gaining, _SUBDIVISIONS)
            first = 1 + int(np.append(self._gains(tries[1:-1], field), True).argmax())
            losing = tries[first - 1]
            gaining = tries[first]
        return float(gaining)

    def _as_cells(self, exact: float, side: int) -> list[float]:
        """Whole where the column holds whole numbers or levels, and else with few digits."""
        if abs(exact) >= 10**_EXACT_DIGITS:  # a float may tie where the whole numbers do not
            return [round_towards(exact + side * 2 * math.ulp(exact), side, _EXACT_DIGITS)]
        if (self._column != np.floor(self._column)).any():
            finer = [round_towards(exact, side, digits) for digits in (12, _EXACT_DIGITS)]
            return [float(f"{exact:.10g}"), *finer, exact]
        levels = self.composite.formula.indicators[self.place].levels
        nearest = round(exact)
        return [n for n in (nearest, nearest + side) if not levels or 0 <= n < len(levels)]

    def _for_display(self, goal: float, side: int) -> Iterator[float]:
        """With enough digits to tell it from the present value, to a hundredth of the distance."""
        if goal.is_integer():
            return
        needed = math.ceil(math.log10(abs(goal / (goal - self._now))) + 3)
        for digits in range(max(needed, _LEAST_DIGITS), _EXACT_DIGITS + 1):
            yield round_towards(goal, side, digits)

    def _first_to_gain(self, values: Iterator[float] | list[float], field: _Field) -> float | None:
        tries = np.fromiter(values, float)
        likely = tries[self._gains(tries, field)].tolist()
        return next((one for one in likely if self._gains(np.array([one]), self.whole)[0]), None)

    def _is_beyond_all_rows(self, value: float) -> bool:
        """An attribute that is divided is judged by its ratio."""
        ratios = self.composite.compute_ratios(self.place)
        ratios = ratios[np.isfinite(ratios)]
        own = self._ratios(self.place, np.array([value]))[0]
        slack = _ROUNDING * np.ptp(ratios) + 1e-14 * abs(own)
        return not ratios.min() - slack <= own <= ratios.max() + slack

    def _gains(self, tries: Array, field: _Field) -> Array:
        formula = self.composite.formula
        is_valid = np.ones(len(tries), bool)
        if len(self._edited) > 1:
            is_valid &= np.sign(tries) == np.sign(self._now)
        changes = {}
        for column in self._edited:
            ratios = self._ratios(column.column, tries)
            standings = changes[column.column] = column.normalise(ratios[:, None], field.rivals)
            is_valid &= column.is_valid(ratios) & ~np.isnan(standings[:, 0])
            if formula.scorer.is_geometric[formula.scorer.parents[column.column]]:
                is_valid &= standings[:, 0] >= 0
        return is_valid & field.is_gain(field.rescorer.compute_scores(changes), formula.is_unscaled)

    def _ratios(self, place: int, tries: Array) -> Array:
        """Of an attribute, with these values in the cell."""
        values = tries if place == self.place else self.composite.values[place, self.row]
        per = self.composite.formula.indicators[place].per
        if per is None:
            return values
        if per == self.composite.formula.names[self.place]:
            return compute_ratios(values, tries)
        return compute_ratios(values, self.composite.denominators[per][self.row])
