"""Follow a row over time: its rank in each period, and what changed between two periods."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.output.report.panel_reasons import split_by_sign
from rankmi.output.report.panel_values import PanelFormatter
from rankmi.ranking.explanations.differences import split_score_difference
from rankmi.ranking.explanations.rank_changes import split_rank_changes
from rankmi.ranking.scoring.periods import match_ranked_rows

MAX_MOVERS = 3  # the indicators that are named for raising a score, and also for lowering it

_SPARKLINE_WIDTH = 120
_SPARKLINE_HEIGHT = 24
_MIN_SPARKLINE_RANKS = 10  # The height spans this many ranks, so that a small change looks small.


@dataclass(frozen=True)
class HistoryLimits:
    """The most periods, and the most comparisons with an earlier period, that a panel shows."""

    n_periods: int
    n_comparisons: int


class HistoryBuilder:
    """Builds the part of each panel that looks back in time. The table must have periods."""

    def __init__(self, formatter: PanelFormatter, limits: HistoryLimits) -> None:
        self._formatter = formatter
        self._limits = limits
        self._index = index = formatter.context.index
        assert index.labels is not None
        self._label_codes = pd.factorize(index.labels)[0]
        self._previous_rows = index.periods.find_previous_rows(index.labels)
        self._n_ranked = [int((index.ranks[rows] > 0).sum()) for rows in index.periods.members]
        self._x_coordinates = _compute_x_coordinates(index.periods.names)
        self._causes_by_periods: dict[tuple[int, int], pd.DataFrame] = {}

    def build(self, row: int) -> dict[str, Any] | None:
        """Return a row's ranks up to its own period, or None if it is in no earlier period."""
        rows = self._trace_back(row)
        if len(rows) < 2:
            return None
        n_shown = min(len(rows), self._limits.n_periods)
        shown_rows = rows[np.linspace(0, len(rows) - 1, n_shown).round().astype(int)]
        return {
            "ranks": [self._describe_rank(shown) for shown in shown_rows.tolist()],
            "n_periods": len(rows),
            "points": self._draw_sparkline(shown_rows),
            "comparisons": [self._compare(earlier, row) for earlier in self._choose_earlier(rows)],
        }

    def _trace_back(self, row: int) -> Array:
        """Return this row and all the earlier ones with its label, the earliest first."""
        rows = []
        while row >= 0:
            rows.append(row)
            row = self._previous_rows[row]
        return np.array(rows[::-1])

    def _choose_earlier(self, rows: Array) -> list[int]:
        """Return the first and the last ranked row before the latest, if the latest is ranked."""
        is_ranked = self._index.ranks[rows] > 0
        if not is_ranked[-1]:
            return []
        earlier = rows[is_ranked][:-1].tolist()
        return list(dict.fromkeys(earlier[:1] + earlier[-1:]))[: self._limits.n_comparisons]

    def _describe_rank(self, row: int) -> dict[str, Any]:
        period = self._index.periods.codes[row]
        rank = self._index.ranks[row]
        return {
            "period": self._index.periods.names[period],
            "rank": None if np.isnan(rank) else int(rank),
            "n_ranked": self._n_ranked[period],
        }

    def _compare(self, earlier_row: int, row: int) -> dict[str, Any]:
        """Return the change since an earlier row, split by cause and by indicator."""
        data = self._index.data
        terms = split_score_difference(data.formula.scorer, data.normalised[:, [row, earlier_row]])
        raised, lowered = split_by_sign(terms)
        return {
            "before": self._describe_rank(earlier_row),
            "after": self._describe_rank(row),
            "places": self._split_rank_change(earlier_row, row),
            "raised": self._describe_movers(raised, earlier_row, row),
            "lowered": self._describe_movers(lowered, earlier_row, row),
        }

    def _describe_movers(self, positions: list[int], earlier_row: int, row: int) -> dict[str, Any]:
        formatter = self._formatter
        named = [
            {
                "title": formatter.context.indicators[position].title,
                "unit": formatter.get_unit(position),
                "pair": formatter.format_pair(position, earlier_row, row),
            }
            for position in positions[:MAX_MOVERS]
        ]
        return {"named": named, "n_more": len(positions) - len(named)}

    def _split_rank_change(self, earlier_row: int, row: int) -> dict[str, int]:
        index = self._index
        periods = index.periods.codes[earlier_row], index.periods.codes[row]
        if periods not in self._causes_by_periods:
            earlier_rows, later_rows = (index.periods.members[period] for period in periods)
            before, after = match_ranked_rows(
                earlier_rows, later_rows, self._label_codes, index.ranks
            )
            self._causes_by_periods[periods] = split_rank_changes(
                before, after, index.scores.score, index.ranks, index.data.formula.is_unscaled
            )
        causes = self._causes_by_periods[periods]
        return {cause: int(causes[cause].loc[row]) for cause in causes.columns}

    def _draw_sparkline(self, rows: Array) -> str:
        """Return the points of a line on which rank 1 is at the top, or "" for under two ranks."""
        rows = rows[self._index.ranks[rows] > 0]
        if len(rows) < 2:
            return ""
        ranks = self._index.ranks[rows]
        middle = (ranks.min() + ranks.max()) / 2
        rank_range = max(np.ptp(ranks), _MIN_SPARKLINE_RANKS)
        heights = _SPARKLINE_HEIGHT * (0.5 + (ranks - middle) / rank_range)  # SVG's y runs down.
        points = zip(self._index.periods.codes[rows], heights.tolist(), strict=True)
        return " ".join(f"{self._x_coordinates[period]},{round(y)}" for period, y in points)


def _compute_x_coordinates(period_names: list[Any]) -> list[int]:
    """Space the periods along a sparkline: by time for numbers and dates, and otherwise evenly."""
    times = pd.Series(period_names)
    if times.dtype.kind not in "fiu":  # neither floats nor integers
        dates = pd.to_datetime(times, "coerce", format="ISO8601", utc=True)
        times = (dates - dates.min()).dt.total_seconds()
    if not times.is_monotonic_increasing or times.nunique() < len(times):
        times = pd.Series(range(len(period_names)))
    fractions = (times - times.min()) / (times.max() - times.min())
    return [round(_SPARKLINE_WIDTH * fraction) for fraction in fractions]
