"""Prepare the panel that opens under each row of the ranking.

A panel shows the row's value on each indicator, its strengths and weaknesses, and its rank in each
period. Panels take up most of a large page, so they lose detail as the number of rows grows.
"""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from rankmi.arrays import Array
from rankmi.output.report.context import ReportContext
from rankmi.output.report.outline import OutlineItem, flatten_outline
from rankmi.ranking.explanations.explainer import find_strengths_and_weaknesses
from rankmi.ranking.scoring.indicator import Indicator
from rankmi.text import format_value

# How much a panel shows for each indicator, besides the normalised value:
# - "values": its title, unit, direction and raw value.
# - "names": its title and direction.
# - "bare": nothing. The stylesheet supplies the titles, so that they are stored only once.
DetailLevel = Literal["values", "names", "bare"]

_MAX_VALUES_SHOWN = 400_000  # over all the panels
_PAGE_BUDGET_BYTES = 5_400_000
# Estimates of the markup in one row, apart from the user's own text.
_ROW_BYTES = 470
_GROUP_BYTES = 120
_HISTORY_BYTES = 200
_PERIOD_BYTES = 25
_INDICATOR_BYTES_WITH_VALUE = 70
_INDICATOR_BYTES_WITH_NAME = 20
_ESCAPE_BYTES = 5  # for an entity such as &amp;, or for <wbr>
_MAX_STRENGTHS_AND_WEAKNESSES = 6

_SPARKLINE_WIDTH = 120
_SPARKLINE_HEIGHT = 24
_MIN_SPARKLINE_RANKS = 10  # The height spans this many ranks, so that a small change looks small.


@dataclass(frozen=True)
class PanelBlock:
    """A group, or None for the top level, and the indicators that belong directly to it."""

    group: OutlineItem | None
    indicators: list[OutlineItem]


@dataclass(frozen=True)
class RowPanels:
    """The panels of all the shown rows, and the layout that they share.

    Attributes
    ----------
    detail : DetailLevel
        How much is shown for each indicator.
    blocks : list of PanelBlock
        The headings and indicators of every panel, in reading order.
    n_indicators : int
        The number of indicators that a panel shows.
    is_truncated : bool
        Whether the indicators with the smallest weights are left out.
    panels : list of dict
        For each row, the titles of its "strengths" and "weaknesses", its "history" of ranks, and
        its "cells": the normalised and the raw value as text, by the indicator's position.
    """

    detail: DetailLevel
    blocks: list[PanelBlock]
    n_indicators: int
    is_truncated: bool
    panels: list[dict[str, Any]]


def build_row_panels(context: ReportContext, shown_rows: Array, bytes_used: int) -> RowPanels:
    """Return the panels of these rows, in as much detail as the page's size budget allows.

    `bytes_used` is how much of that budget the rest of the page takes.
    """
    n_rows = len(shown_rows)
    positions = context.indicator_indices[: _MAX_VALUES_SHOWN // n_rows]
    indicators = [context.indicators[position] for position in positions]
    bytes_per_row = (_PAGE_BUDGET_BYTES - bytes_used) // n_rows
    detail = _choose_detail_level(context, indicators, bytes_per_row)
    if detail == "bare":
        blocks = [PanelBlock(None, indicators)]
    else:
        blocks = _build_blocks(context, set(positions))

    cells = {
        position: _format_cells(context, position, shown_rows, with_raw_values=detail == "values")
        for position in positions
    }
    titles = {position: item.title for position, item in context.indicators.items()}
    strengths_and_weaknesses = find_strengths_and_weaknesses(context.index.data, shown_rows)
    histories = _build_histories(context, shown_rows)
    panels = [
        {
            "strengths": [titles[position] for position in strengths],
            "weaknesses": [titles[position] for position in weaknesses],
            "history": histories[row],
            "cells": {position: cells[position][row] for position in positions},
        }
        for row, (strengths, weaknesses) in enumerate(strengths_and_weaknesses)
    ]
    is_truncated = len(positions) < len(context.indicator_indices)
    return RowPanels(detail, blocks, len(positions), is_truncated, panels)


def _build_blocks(context: ReportContext, shown_positions: set[int]) -> list[PanelBlock]:
    blocks = [PanelBlock(None, [])]
    for item in flatten_outline(context.outline):
        if item.members:
            blocks.append(PanelBlock(item, []))
        elif item.node in shown_positions:
            blocks[-1].indicators.append(item)
    return blocks


def _choose_detail_level(
    context: ReportContext, indicators: list[OutlineItem], bytes_per_row: int
) -> DetailLevel:
    """Return the most detailed level at which a row is estimated to fit in `bytes_per_row`."""
    title_bytes = sum(_estimate_bytes(item.title) for item in indicators)
    summary_bytes = _MAX_STRENGTHS_AND_WEAKNESSES * title_bytes // len(indicators)
    group_bytes = sum(_estimate_bytes(group.title) + _GROUP_BYTES for group in context.groups)
    n_periods = len(context.ranking.periods)
    history_bytes = _HISTORY_BYTES + _PERIOD_BYTES * n_periods if n_periods else 0
    spare_bytes = bytes_per_row - (
        _ROW_BYTES + title_bytes + summary_bytes + group_bytes + history_bytes
    )

    caption_bytes = sum(_estimate_bytes(item.caption) for item in indicators)
    if spare_bytes > caption_bytes + _INDICATOR_BYTES_WITH_VALUE * len(indicators):
        return "values"
    if spare_bytes > _INDICATOR_BYTES_WITH_NAME * len(indicators):
        return "names"
    return "bare"


def _estimate_bytes(text: str) -> int:
    """Estimate the size of text in HTML, with its escapes and its break points."""
    return len(text.encode()) + _ESCAPE_BYTES * len(re.findall(r"[_/,<>&'\"]", text))


def _format_cells(
    context: ReportContext, position: int, shown_rows: Array, with_raw_values: bool
) -> list[tuple[str, str]]:
    """Return each row's normalised and raw value on one indicator. Both are "" if it is missing."""
    indicator = context.formula.indicators[position]
    is_percentage = indicator.name in context.index.table.formats.percent_columns
    suffix = "%" if is_percentage and indicator.per is None and not indicator.levels else ""
    normalised_values = context.index.data.normalised[position, shown_rows].tolist()
    ratios = context.index.data.compute_ratios(position)[shown_rows].tolist()
    cells = []
    for normalised, ratio in zip(normalised_values, ratios, strict=True):
        if math.isnan(normalised):
            cells.append(("", ""))
            continue
        raw_text = ""
        if with_raw_values:
            raw_text = format_value(indicator.decode_value(ratio), digits=5) + suffix
        cells.append((_format_normalised(normalised, indicator), raw_text))
    return cells


def _format_normalised(value: float, indicator: Indicator) -> str:
    if indicator.is_from_0_to_1:
        return str(round(100 * value))
    if indicator.scale_kind == "zscore":
        return f"{value:+.2f}"
    return format_value(value, digits=4)


def _build_histories(context: ReportContext, shown_rows: Array) -> list[dict[str, Any] | None]:
    """Return each row's ranks over time, or None if it is ranked in fewer than two periods."""
    ranks = context.index.ranks
    periods = context.index.periods
    if len(periods.names) < 2:
        return [None] * len(shown_rows)
    ranks_by_label: dict[str, dict[int, int]] = defaultdict(dict)
    for period, rows in enumerate(periods.members):
        ranked_rows = rows[ranks[rows] > 0]
        labels = context.format_labels(ranked_rows)
        for label, rank in zip(labels, ranks[ranked_rows].tolist(), strict=True):
            ranks_by_label[label][period] = int(rank)
    x_coordinates = _compute_x_coordinates(periods.names)
    return [
        _build_history(ranks_by_label[label], periods.names, x_coordinates)
        for label in context.format_labels(shown_rows)
    ]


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


def _build_history(
    ranks_by_period: dict[int, int], period_names: list[Any], x_coordinates: list[int]
) -> dict[str, Any] | None:
    """Return one row's ranks, and the points of a sparkline on which a better rank is higher."""
    if len(ranks_by_period) < 2:
        return None
    best = min(ranks_by_period.values())
    worst = max(ranks_by_period.values())
    middle = (best + worst) / 2
    rank_range = max(worst - best, _MIN_SPARKLINE_RANKS)
    points = []
    for period, rank in ranks_by_period.items():
        y = round(_SPARKLINE_HEIGHT * (0.5 + (rank - middle) / rank_range))  # SVG's y runs down.
        points.append(f"{x_coordinates[period]},{y}")
    return {
        "ranks": [(period_names[period], rank) for period, rank in ranks_by_period.items()],
        "best": best,
        "worst": worst,
        "points": " ".join(points),
    }
