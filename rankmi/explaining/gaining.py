"""The nearest value of one cell at which a row gains a place, found with the real scorer."""

import math
from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.attributes.ties import TIE
from rankmi.names import rounded_towards
from rankmi.once import once
from rankmi.scoring.composite import Composite
from rankmi.scoring.indicator import ratio

_STEPS = 2.0 ** np.arange(-30, 40, 0.125)  # from the cell's value, in spans of its column
_SUBDIVISIONS = 128
_ROUNDS = 7
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Goal:
    value: float = math.nan  # NaN if no value of this cell alone would do
    is_out_of_reach: bool = False


def goals_of(composite: Composite, row: int, rivals: Array) -> list[Goal]:
    """For each attribute. `rivals` are the rows that rank next above this one."""
    if len(rivals) == 0:
        return [Goal()] * len(composite.values)
    frozen = composite.frozen
    scores = frozen.formula.scorer.nodes(composite.standings_as_saved(rivals))[-1]
    unit = np.abs(scores).max() if frozen.formula.is_unscaled else 1.0
    needed = scores.min() - TIE * unit / 2  # a tie gains the place too
    nodes = frozen.formula.scorer.nodes(composite.standings_as_saved(np.array([row])))
    return [
        _Search(frozen, row, place, nodes, needed).goal() for place in range(len(frozen.values))
    ]


@dataclass(frozen=True)
class _Search:
    composite: Composite
    row: int
    place: int
    nodes: Array  # the row's own, as they are
    needed: float

    def goal(self) -> Goal:
        if np.isnan(self.composite.standings[self.place, self.row]) or math.isinf(self._now):
            return Goal()
        direction = self.composite.formula.indicators[self.place].direction
        sides = (1, -1) if self._dividends else (direction,)
        goals = [goal for side in sides if (goal := self._goal_towards(side))]
        return min(
            goals, key=lambda g: (g.is_out_of_reach, abs(g.value - self._now)), default=Goal()
        )

    @property
    def _now(self) -> float:
        return float(self.composite.values[self.place, self.row])

    @once
    def _column(self) -> Array:
        values = self.composite.values[self.place]
        return values[np.isfinite(values)]

    @once
    def _dividends(self) -> list[int]:
        """The attributes that are divided by this one, and that the row has."""
        formula = self.composite.formula
        return [
            place
            for place in formula.divided_by.get(formula.names[self.place], [])
            if not np.isnan(self.composite.standings[place, self.row])
        ]

    def _goal_towards(self, side: int) -> Goal | None:
        tries = self._tries(side)
        gains = self._gains(tries)
        if not gains.any():
            return None
        first = int(gains.argmax())
        exact = self._narrowed(tries[first - 1] if first else self._now, tries[first])
        value = self._as_a_cell(exact, side)
        return None if value is None else Goal(value, self._is_beyond_all_rows(exact))

    def _tries(self, side: int) -> Array:
        """From the nearest outwards."""
        span = np.ptp(self._column) or abs(self._now) or 1.0
        towards_zero = self._now * _STEPS[_STEPS < 1]  # for logarithms and denominators
        tries = np.concatenate([self._now + side * span * _STEPS, towards_zero])
        return side * np.unique(side * tries[side * tries > side * self._now])

    def _narrowed(self, losing: float, gaining: float) -> float:
        for _ in range(_ROUNDS):
            tries = np.linspace(losing, gaining, _SUBDIVISIONS)
            first = 1 + int(np.append(self._gains(tries[1:-1]), True).argmax())
            losing = tries[first - 1]
            gaining = tries[first]
        return float(gaining)

    def _as_a_cell(self, exact: float, side: int) -> float | None:
        """Whole where the column holds whole numbers or levels, and else with few digits."""
        if (self._column != np.floor(self._column)).any():
            tidy = [float(f"{exact:.10g}"), rounded_towards(exact, side, digits=12), exact]
        else:
            nearest = round(exact)
            levels = self.composite.formula.indicators[self.place].levels
            tidy = [n for n in (nearest, nearest + side) if not levels or 0 <= n < len(levels)]
        values = np.array(tidy, float)
        values = values[self._gains(values)]
        return float(values[0]) if len(values) else None

    def _is_beyond_all_rows(self, value: float) -> bool:
        """An attribute that is divided is judged by its ratio."""
        ratios = self.composite.ratios(self.place)
        ratios = ratios[np.isfinite(ratios)]
        own = self._ratios(self.place, np.array([value]))[0]
        slack = _ROUNDING * np.ptp(ratios) + 1e-14 * abs(own)
        return not ratios.min() - slack <= own <= ratios.max() + slack

    def _gains(self, tries: Array) -> Array:
        formula = self.composite.formula
        is_valid = np.ones(len(tries), bool)
        if self._dividends:
            is_valid &= tries * self._now > 0
        changes = {}
        with np.errstate(all="ignore"):
            for place in {self.place, *self._dividends}:
                indicator = formula.indicators[place]
                ratios = self._ratios(place, tries)
                changes[place] = indicator.standings(ratios)
                is_valid &= np.isfinite(indicator.treated(ratios)) & ~np.isnan(changes[place])
                if formula.scorer.is_geometric[formula.scorer.parents[place]]:
                    is_valid &= changes[place] >= 0
            return is_valid & (formula.scorer.rescored(self.nodes, changes) >= self.needed)

    def _ratios(self, place: int, tries: Array) -> Array:
        """Of an attribute, with these values in the cell."""
        values = tries if place == self.place else self.composite.values[place, self.row]
        per = self.composite.formula.indicators[place].per
        if per is None:
            return values
        if per == self.composite.formula.names[self.place]:
            return ratio(values, tries)
        return ratio(values, self.composite.denominators[per][self.row])
