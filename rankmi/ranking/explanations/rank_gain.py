"""Finding, for each indicator, the nearest value of that one cell that improves a row's rank.

The weights stay fixed. The scale is refitted with the new value, unless a basis has frozen it, so
the other rows' scores can change too. The search therefore has three steps:

1. Try candidates at growing distances from the current value, until one improves the rank.
2. Narrow the interval between that candidate and the one before it.
3. Round the result to a value that a user could type, and confirm it against all the rows.

The first two steps rescore only the rows that are ranked near this one, which keeps them fast.
"""

import math
from collections.abc import Iterable, Iterator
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

# The distances of the first candidates from the current value, as multiples of the column's range.
# They are powers of 2, spaced more finely from 1/256 to 8, where most answers lie.
_STEP_SIZES = 2.0 ** np.r_[-30:-8, -8:3:0.125, 3:40]
# Narrowing evaluates a grid of this many points, this many times, which nears float precision.
_GRID_SIZE = 64
_N_REFINEMENTS = 8
# The number of rivals on each side. The next size is used if the farther rows refute a result.
_NEIGHBOURHOOD_SIZES = (8, 100, 1_000)
# A value is within the observed range if it misses by no more than these fractions of the range and
# of its own magnitude, which allow for rounding error.
_RANGE_TOLERANCE = 1e-9
_MAGNITUDE_TOLERANCE = 1e-14
_MIN_DISPLAY_DIGITS = 5
_FLOAT_DIGITS = 15  # the significant digits that every float preserves


@dataclass(frozen=True)
class RankGain:
    """The nearest value of one cell at which the row's rank improves.

    Attributes
    ----------
    value : float
        The value, in the cell's own units. It is NaN if no value of this cell alone is enough.
    is_out_of_reach : bool
        Whether the value lies outside the range of all the rows.
    display_value : float
        The value with fewer digits, rounded so that it still improves the rank.
    """

    value: float = math.nan
    is_out_of_reach: bool = False
    display_value: float = math.nan


def find_rank_gains(data: IndicatorData, row: int, peers: Array, ranks: Array) -> list[RankGain]:
    """Return a `RankGain` for each indicator, in the order of the formula.

    `peers` holds the rows of the same period, and `ranks` has shape (n_rows,).
    """
    n_indicators = len(data.values)
    if np.isnan(ranks[row]) or ranks[row] == 1:
        return [RankGain()] * n_indicators

    rival_rows = peers[(ranks[peers] > 0) & (peers != row)]
    best_first = rival_rows[np.argsort(ranks[rival_rows], kind="stable")]
    n_ahead = int(ranks[row]) - 1
    neighbourhoods = [
        _Rivals.build(data, row, best_first[max(n_ahead - size, 0) : n_ahead + size], ranks)
        for size in _NEIGHBOURHOOD_SIZES
    ]
    all_rivals = _Rivals.build(data, row, rival_rows, ranks)
    with np.errstate(all="ignore"):  # extreme candidates can overflow, and are then rejected
        return [
            _GainSearch(data, row, column, neighbourhoods, all_rivals).find_nearest_gain()
            for column in range(n_indicators)
        ]


@dataclass(frozen=True)
class _Rivals:
    """The rows that are rescored along with the edited row.

    Attributes
    ----------
    rows : ndarray of shape (n_rivals,)
        The rivals' positions in the table.
    rescorer : Rescorer
        A rescorer for the edited row, followed by the rivals.
    n_ahead : int
        The number of these rivals that rank above the row before the edit.
    """

    rows: Array
    rescorer: Rescorer
    n_ahead: int

    @classmethod
    def build(cls, data: IndicatorData, row: int, rival_rows: Array, ranks: Array) -> "_Rivals":
        normalised = data.normalised[:, np.r_[row, rival_rows]]
        rescorer = Rescorer.build(data.formula.scorer, normalised)
        n_ahead = int((ranks[rival_rows] < ranks[row]).sum())
        return cls(rival_rows, rescorer, n_ahead)

    def has_fewer_ahead(self, scores: Array, is_unscaled: bool) -> Array:
        """Return whether fewer rivals beat the row under each candidate. A tie is enough.

        `scores` has shape (n_candidates, 1 + n_rivals), with the edited row first.
        """
        magnitude = np.abs(scores).max(axis=1, keepdims=True) if is_unscaled else 1.0
        # Using half the tolerance ensures that the ranking also counts such scores as a tie.
        is_ahead = scores > scores[:, :1] + TIE_TOLERANCE * magnitude / 2
        n_ahead = np.count_nonzero(is_ahead, axis=1)
        return np.asarray((n_ahead < self.n_ahead) & ~np.isnan(scores).any(axis=1))


@dataclass(frozen=True)
class _GainSearch:
    """The search for one cell's value.

    In the methods, `side` is 1 to search above the current value and -1 to search below it.
    `candidates` holds raw values for the cell, and has shape (n_candidates,).

    Attributes
    ----------
    data : IndicatorData
        The data before the edit.
    row, column : int
        The cell.
    neighbourhoods : list of _Rivals
        Growing sets of nearby rivals, against which a value is sought.
    all_rivals : _Rivals
        All the other ranked rows of the period, against which a value is confirmed.
    """

    data: IndicatorData
    row: int
    column: int
    neighbourhoods: list[_Rivals]
    all_rivals: _Rivals

    def find_nearest_gain(self) -> RankGain:
        """Return the nearest value that improves the rank, preferring one that is within reach."""
        is_missing = np.isnan(self.data.normalised[self.column, self.row])
        if is_missing or math.isinf(self._current_value):
            return RankGain()
        # Changing a denominator also changes other indicators, so either side might help.
        direction = self.data.formula.indicators[self.column].direction
        sides = (1, -1) if self._is_denominator else (direction,)
        gains = [gain for side in sides if (gain := self._search_side(side))]
        return min(
            gains,
            key=lambda gain: (gain.is_out_of_reach, abs(gain.value - self._current_value)),
            default=RankGain(),
        )

    @property
    def _current_value(self) -> float:
        return float(self.data.values[self.column, self.row])

    @cached_property
    def _finite_values(self) -> Array:
        """The finite raw values of the whole column."""
        values = self.data.values[self.column]
        return values[np.isfinite(values)]

    @cached_property
    def _edited_columns(self) -> list[EditedColumn]:
        """This indicator, and those that are divided by it and for which the row has a value."""
        formula = self.data.formula
        divided_columns = formula.indicators_by_denominator.get(formula.names[self.column], [])
        columns = dict.fromkeys([self.column, *divided_columns])
        has_value = ~np.isnan(self.data.normalised[:, self.row])
        return [
            EditedColumn(self.data, column, self.row) for column in columns if has_value[column]
        ]

    @property
    def _is_denominator(self) -> bool:
        """Whether the cell also divides another of the row's values."""
        return len(self._edited_columns) > 1

    def _search_side(self, side: int) -> RankGain | None:
        """Return the nearest gain on one side of the current value, or None if there is none."""
        candidates = self._list_first_candidates(side)
        for rivals in self.neighbourhoods:
            improves = self._improves_rank(candidates, rivals)
            if not improves.any():
                return None
            first = int(improves.argmax())
            insufficient = candidates[first - 1] if first else self._current_value
            threshold = self._narrow_to_threshold(insufficient, candidates[first], rivals)

            value = self._find_first_confirmed(self._list_cell_values(threshold, side), rivals)
            if value is not None:
                rounded = self._find_first_confirmed(self._iter_display_values(value, side), rivals)
                return RankGain(
                    value=value,
                    is_out_of_reach=self._is_outside_observed_range(threshold),
                    display_value=value if rounded is None else rounded,
                )
        return None

    def _list_first_candidates(self, side: int) -> Array:
        """Return a coarse grid of values on one side of the current value, nearest first."""
        current = self._current_value
        # Halving the values first keeps the subtraction from overflowing.
        value_range = np.ptp(self._finite_values / 2) * 2 or abs(current) or 1.0
        steps = current + side * value_range * _STEP_SIZES
        # Logarithms and denominators change fastest near zero, which the steps would jump over.
        towards_zero = current * _STEP_SIZES[_STEP_SIZES < 1]
        extremes = [self._finite_values.min(), self._finite_values.max()]

        candidates = np.concatenate([steps, towards_zero, extremes])
        candidates = candidates[np.isfinite(candidates) & (side * candidates > side * current)]
        return side * np.unique(side * candidates)

    def _narrow_to_threshold(
        self, insufficient: float, sufficient: float, rivals: _Rivals
    ) -> float:
        """Return the value between these two at which the rank first improves."""
        for _ in range(_N_REFINEMENTS):
            grid = np.linspace(insufficient, sufficient, _GRID_SIZE)
            # The two ends are already known, so only the points between them are evaluated.
            improves = np.concatenate([[False], self._improves_rank(grid[1:-1], rivals), [True]])
            first = int(improves.argmax())
            insufficient = grid[first - 1]
            sufficient = grid[first]
        return float(sufficient)

    def _list_cell_values(self, threshold: float, side: int) -> list[float]:
        """Return values near the threshold that a user could type, in order of preference.

        They are integers if the column holds integers or levels, and otherwise have few digits.
        """
        if abs(threshold) >= 10**_FLOAT_DIGITS:
            # Integers this large can tie as floats although they differ, so step past the tie.
            past_tie = threshold + side * 2 * math.ulp(threshold)
            return [round_towards(past_tie, side, _FLOAT_DIGITS)]

        has_fractions = (self._finite_values != np.floor(self._finite_values)).any()
        if has_fractions:
            # Ten digits drop the search's own error, so that a threshold such as 2.5 is exact.
            shortest = float(f"{threshold:.10g}")
            longer = [round_towards(threshold, side, digits) for digits in (12, _FLOAT_DIGITS)]
            return [shortest, *longer, threshold]

        levels = self.data.formula.indicators[self.column].levels
        nearest = round(threshold)
        integers = (nearest, nearest + side)
        return [integer for integer in integers if not levels or 0 <= integer < len(levels)]

    def _iter_display_values(self, value: float, side: int) -> Iterator[float]:
        """Yield the value rounded towards `side`, with more digits each time.

        The first has enough digits to be accurate to a hundredth of its distance from the current
        value. An integer needs no rounding, so it yields nothing.
        """
        if value.is_integer():
            return
        # The logarithm counts the digits that the two values share. Three more show the distance.
        needed_digits = math.ceil(math.log10(abs(value / (value - self._current_value))) + 3)
        for digits in range(max(needed_digits, _MIN_DISPLAY_DIGITS), _FLOAT_DIGITS + 1):
            yield round_towards(value, side, digits)

    def _find_first_confirmed(self, values: Iterable[float], rivals: _Rivals) -> float | None:
        """Return the first value that improves the rank among these rivals and among all rows."""
        candidates = np.fromiter(values, float)
        promising: list[float] = candidates[self._improves_rank(candidates, rivals)].tolist()
        for value in promising:
            if self._improves_rank(np.array([value]), self.all_rivals)[0]:
                return value
        return None

    def _is_outside_observed_range(self, value: float) -> bool:
        """Return whether no row has such an extreme value, or ratio if there is a denominator."""
        observed = self.data.compute_ratios(self.column)
        observed = observed[np.isfinite(observed)]
        ratio = self._compute_candidate_ratios(self.column, np.array([value]))[0]
        tolerance = _RANGE_TOLERANCE * np.ptp(observed) + _MAGNITUDE_TOLERANCE * abs(ratio)
        return not observed.min() - tolerance <= ratio <= observed.max() + tolerance

    def _improves_rank(self, candidates: Array, rivals: _Rivals) -> Array:
        """Return whether each candidate is a valid value that improves the rank among `rivals`."""
        formula = self.data.formula
        scorer = formula.scorer
        is_valid = np.ones(len(candidates), bool)
        if self._is_denominator:  # a denominator must not reach or cross zero
            is_valid &= np.sign(candidates) == np.sign(self._current_value)

        changes = {}
        for edited in self._edited_columns:
            ratios = self._compute_candidate_ratios(edited.column, candidates)
            normalised = edited.normalise(ratios[:, None], rivals.rows)
            changes[edited.column] = normalised
            own_normalised = normalised[:, 0]
            is_valid &= edited.is_valid(ratios) & ~np.isnan(own_normalised)
            if scorer.is_geometric[scorer.parents[edited.column]]:
                is_valid &= own_normalised >= 0

        scores = rivals.rescorer.compute_scores(changes)
        return is_valid & rivals.has_fewer_ahead(scores, formula.is_unscaled)

    def _compute_candidate_ratios(self, column: int, candidates: Array) -> Array:
        """Return the row's ratio in the indicator `column`, with each candidate in the cell.

        The cell can be that indicator's numerator, its denominator, or both.
        """
        formula = self.data.formula
        numerators = candidates if column == self.column else self.data.values[column, self.row]
        denominator = formula.indicators[column].per
        if denominator is None:
            return numerators
        if denominator == formula.names[self.column]:
            return compute_ratios(numerators, candidates)
        return compute_ratios(numerators, self.data.denominators[denominator][self.row])
