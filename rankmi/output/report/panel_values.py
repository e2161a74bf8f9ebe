"""Format the values and scores that an opened row shows."""

import math
from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.output.report.context import ReportContext
from rankmi.text import format_value

MISSING = "missing value"
# The table holds a value, but it has no score: its row was dropped, or its denominator is missing.
NOT_USED = "not used"

_DIGITS = 3  # significant digits
_MAX_DIGITS = 15


@dataclass(frozen=True)
class PanelFormatter:
    """Rounds raw values, and puts the scores of indicators and groups on one scale."""

    context: ReportContext

    @cached_property
    def is_from_0_to_100(self) -> bool:
        """Whether scores are shown multiplied by 100."""
        return self._scale_kinds <= {"percentile", "minmax"}

    @cached_property
    def score_heading(self) -> str:
        """The heading of the column of normalised values."""
        index = self.context.index
        if self._scale_kinds == {"percentile"}:
            is_pooled = len(index.periods.names) > 1 and index.basis is None
            return f"Percentile, all {self.context.period_word}s" if is_pooled else "Percentile"
        if self._scale_kinds == {"zscore"}:
            return "Score (0 is average)"
        # A new value can lie beyond the range that a basis has fixed.
        normalised = index.data.normalised
        is_beyond_range = np.any(normalised < -0.005) or np.any(normalised > 1.005)
        return "Score from 0 to 100" if self.is_from_0_to_100 and not is_beyond_range else "Score"

    def format_score(self, score: float) -> str:
        """Return the score of an indicator or a group, or a dash if there is none."""
        if math.isnan(score):
            return "–"
        if self.is_from_0_to_100:
            return str(round(100 * score))
        if self._scale_kinds == {"zscore"}:
            return f"{score:+.2f}"
        return format_value(score, _DIGITS)

    def get_unit(self, position: int) -> str:
        """Return the unit to show beside an indicator's values, or "" if they need none."""
        unit = self.context.indicators[position].unit or ""
        return "" if unit == self._get_suffix(position) else unit

    def format_value(self, position: int, row: int, digits: int = _DIGITS) -> str:
        """Return a row's rounded value on an indicator, or `MISSING` or `NOT_USED`."""
        if math.isnan(self.context.index.data.normalised[position, row]):
            return NOT_USED if self._is_in_table[position][row] else MISSING
        indicator = self.context.formula.indicators[position]
        value = indicator.decode_value(float(self._ratios[position][row]))
        return format_value(value, digits) + self._get_suffix(position)

    def format_pair(self, position: int, earlier_row: int, row: int) -> tuple[str, str]:
        """Return an indicator's values in two rows, with enough digits to tell them apart."""
        for digits in range(_DIGITS, _MAX_DIGITS):
            before = self.format_value(position, earlier_row, digits)
            after = self.format_value(position, row, digits)
            if before != after:
                break
        return before, after

    def has_unused_values(self, row: int) -> bool:
        """Return whether the table holds any value of this row that was given no score."""
        unscored = np.flatnonzero(np.isnan(self.context.index.data.normalised[:, row])).tolist()
        in_table = self._is_in_table
        return any(in_table[position][row] for position in unscored if position in in_table)

    def _get_suffix(self, position: int) -> str:
        indicator = self.context.formula.indicators[position]
        is_percentage = indicator.name in self.context.index.table.formats.percent_columns
        return "%" if is_percentage and indicator.per is None and not indicator.levels else ""

    @cached_property
    def _scale_kinds(self) -> set[str]:
        return {indicator.scale_kind for indicator in self.context.formula.indicators}

    @cached_property
    def _ratios(self) -> dict[int, Array]:
        data = self.context.index.data
        return {position: data.compute_ratios(position) for position in self.context.indicators}

    @cached_property
    def _is_in_table(self) -> dict[int, Array]:
        frame = self.context.index.table.frame
        names = self.context.formula.names
        return {
            position: frame[names[position]].notna().to_numpy()
            if names[position] in frame
            else np.zeros(len(frame), bool)
            for position in self.context.indicators
        }
