"""Prepare the panel that opens under each row of the ranking.

A panel describes its row in that row's own period: the reasons for its rank, its ranks up to then,
and its value on each indicator. Panels take up most of a large page, so they lose detail as the
number of rows grows.
"""

import re
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rankmi.arrays import Array
from rankmi.output.report.context import ReportContext
from rankmi.output.report.outline import OutlineItem, flatten_outline
from rankmi.output.report.panel_history import MAX_MOVERS, HistoryBuilder, HistoryLimits
from rankmi.output.report.panel_reasons import compute_effects, split_by_sign
from rankmi.output.report.panel_values import PanelFormatter

# How much a panel shows for each indicator, besides the normalised value:
# - "values": its title, direction, raw value and unit.
# - "names": its title and direction.
# - "bare": nothing. The stylesheet supplies the titles, so that they are stored only once.
DetailLevel = Literal["values", "names", "bare"]

_MAX_VALUES_SHOWN = 400_000  # over all the panels
_MIN_INDICATORS_SHOWN = 10  # however little of the budget is left
_MAX_REASONS = 3  # the indicators that are named for moving a row up, and also for moving it down

_PAGE_BUDGET_BYTES = 5_400_000
# Estimates of the markup in one row, apart from the user's own text.
_ROW_BYTES = 200
_MISSING_NOTE_BYTES = 100
_REASONS_BYTES = 100
_REASON_BYTES = 9
_DATE_BYTES = 65
_GROUP_HEADING_BYTES = 80
_GROUP_IN_LIST_BYTES = 8
_HISTORY_BYTES = 260
_PERIOD_BYTES = 45
_COMPARISON_BYTES = 420
_MOVER_BYTES = 45
_INDICATOR_BYTES_WITH_VALUE = 105
_UNIT_BYTES = 16
_INDICATOR_BYTES_WITH_NAME = 20
_INDICATOR_BYTES_BARE = 14
_ESCAPE_BYTES = 5  # for an entity such as &amp;, or for <wbr>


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
    listed_groups : list of OutlineItem
        The groups whose scores are given in one line, because there is no room for headings.
    n_indicators : int
        The number of indicators that a panel shows.
    is_truncated : bool
        Whether the indicators with the smallest weights are left out.
    omitted : list of str
        The other parts for which the page has no room, in words.
    formatter : PanelFormatter
        The units, the scale and its heading.
    compared_name : str or None
        The name of the column with which the ranking is compared.
    panels : list of dict
        For each row, the data that `panel.html` shows.
    """

    detail: DetailLevel
    blocks: list[PanelBlock]
    listed_groups: list[OutlineItem]
    n_indicators: int
    is_truncated: bool
    omitted: list[str]
    formatter: PanelFormatter
    compared_name: str | None
    panels: list[dict[str, Any]]


@dataclass(frozen=True)
class _Layout:
    """The parts of a panel that fit in its share of the page. `history` is None for no history."""

    detail: DetailLevel
    n_indicators: int
    n_reasons: int
    has_group_list: bool
    history: HistoryLimits | None


def build_row_panels(context: ReportContext, shown_rows: Array, bytes_used: int) -> RowPanels:
    """Return the panels of these rows, in as much detail as the page's size budget allows.

    The rows may be of any period. `bytes_used` is the part of the budget that is already taken.
    """
    layout = _choose_layout(context, shown_rows, bytes_used)
    positions = context.indicator_indices[: layout.n_indicators]
    if layout.detail == "bare":
        blocks = [PanelBlock(None, [context.indicators[position] for position in positions])]
    else:
        blocks = _build_blocks(context, set(positions))

    formatter = PanelFormatter(context)
    histories = HistoryBuilder(formatter, layout.history) if layout.history else None
    effects = compute_effects(context.index, shown_rows)
    comparison = context.ranking.comparison
    compared_ranks = context.format_published_ranks(shown_rows) if comparison else None
    panels = [
        {
            **_describe_row(formatter, row),
            "reasons": _name_reasons(formatter, row, effects[i], layout.n_reasons),
            "history": histories.build(row) if histories else None,
            "compared_rank": compared_ranks[i] if compared_ranks else "",
            "cells": _format_cells(formatter, row, positions),
        }
        for i, row in enumerate(shown_rows.tolist())
    ]
    return RowPanels(
        detail=layout.detail,
        blocks=blocks,
        listed_groups=context.groups if layout.has_group_list else [],
        n_indicators=len(positions),
        is_truncated=len(positions) < len(context.indicator_indices),
        omitted=_list_omitted(context, layout),
        formatter=formatter,
        compared_name=str(comparison.name) if comparison else None,
        panels=panels,
    )


def _list_omitted(context: ReportContext, layout: _Layout) -> list[str]:
    has_periods = len(context.ranking.periods) > 1
    has_comparisons = layout.history is not None and layout.history.n_comparisons > 0
    has_group_scores = layout.detail != "bare" or layout.has_group_list
    is_omitted = {
        "the indicators' own values": layout.detail != "values",
        "the groups' scores": bool(context.groups) and not has_group_scores,
        "the reasons for a rank": layout.n_reasons == 0,
        f"the ranks in earlier {context.period_word}s": has_periods and layout.history is None,
        "the causes of a change in rank": has_periods and not has_comparisons,
    }
    return [part for part in is_omitted if is_omitted[part]]


def _describe_row(formatter: PanelFormatter, row: int) -> dict[str, Any]:
    index = formatter.context.index
    periods = index.periods
    group_scores = map(formatter.format_score, index.scores.groups[:, row].tolist())
    return {
        "period": periods.names[periods.codes[row]] if periods.names else None,
        "is_absent_from_last_period": periods.codes[row] < len(periods.members) - 1,
        "is_ranked": index.ranks[row] > 0,
        "coverage": float(index.scores.coverage[row]),
        "has_unused_values": formatter.has_unused_values(row),
        "group_scores": dict(enumerate(group_scores, index.data.formula.scorer.n_indicators)),
    }


def _name_reasons(
    formatter: PanelFormatter, row: int, effects: Array, limit: int
) -> dict[str, list[str]] | None:
    """Return the titles of the indicators that most move a row "up" and "down" the list.

    Each list holds at most `limit` titles. The result is None if there is no room for any.
    """
    if limit == 0:
        return None
    context = formatter.context

    def name(position: int) -> str:
        item = context.indicators[position]
        if np.isnan(context.index.data.normalised[position, row]):
            return f"{item.title} ({formatter.format_value(position, row)})"
        # Otherwise "moves it up the list: mortality" could be read as a high mortality.
        is_high = effects[position] * item.direction > 0
        return f"{item.title} ({'high' if is_high else 'low'})"

    up, down = split_by_sign(effects)
    return {
        "up": [name(position) for position in up[:limit]],
        "down": [name(position) for position in down[:limit]],
    }


def _format_cells(
    formatter: PanelFormatter, row: int, positions: list[int]
) -> dict[int, tuple[str, str]]:
    """Return a row's normalised and raw values by position. The first is "" if there is none."""
    scores = formatter.context.index.data.normalised[positions, row]
    return {
        position: (
            "" if is_missing else formatter.format_score(score),
            formatter.format_value(position, row),
        )
        for position, score, is_missing in zip(
            positions, scores.tolist(), np.isnan(scores).tolist(), strict=True
        )
    }


def _build_blocks(context: ReportContext, shown_positions: set[int]) -> list[PanelBlock]:
    blocks = [PanelBlock(None, [])]
    for item in flatten_outline(context.outline):
        if item.members:
            blocks.append(PanelBlock(item, []))
        elif item.node in shown_positions:
            blocks[-1].indicators.append(item)
    return blocks


def _choose_layout(context: ReportContext, shown_rows: Array, bytes_used: int) -> _Layout:
    """Share a row's part of the budget among its reasons, its history and its indicators."""
    n_rows = len(shown_rows)
    indicators = list(context.indicators.values())[: _MAX_VALUES_SHOWN // n_rows]
    title_bytes = sum(_estimate_bytes(item.title) for item in indicators)
    unit_bytes = sum(_estimate_bytes(item.unit) + _UNIT_BYTES for item in indicators if item.unit)
    name_bytes = sum(map(_estimate_bytes, context.format_labels(shown_rows)))
    note_bytes = _MISSING_NOTE_BYTES * int((context.index.scores.coverage[shown_rows] < 1).sum())
    spare = (_PAGE_BUDGET_BYTES - bytes_used - name_bytes - note_bytes) // n_rows
    spare -= _ROW_BYTES
    # The shortest list of indicators is always shown, so the other parts must leave room for it.
    reserved = _INDICATOR_BYTES_BARE * min(len(indicators), _MIN_INDICATORS_SHOWN)

    lead_bytes = _REASONS_BYTES + (_DATE_BYTES if context.ranking.periods else 0)
    reason_pair_bytes = 2 * (_REASON_BYTES + title_bytes // len(indicators))
    n_fitting = (spare - reserved - lead_bytes) // reason_pair_bytes
    n_reasons = min(max(n_fitting, 0), _MAX_REASONS)
    if n_reasons:
        spare -= lead_bytes + n_reasons * reason_pair_bytes

    mover_bytes = _MOVER_BYTES + (title_bytes + unit_bytes) // len(indicators)
    comparison_bytes = _COMPARISON_BYTES + min(2 * MAX_MOVERS, len(indicators)) * mover_bytes
    value_bytes = title_bytes + unit_bytes + _INDICATOR_BYTES_WITH_VALUE * len(indicators)
    history_budget = max(spare - value_bytes, (spare - reserved) * 2 // 3)
    history, history_bytes = _choose_history(
        context.ranking.periods, comparison_bytes, history_budget
    )
    spare -= history_bytes

    group_title_bytes = sum(_estimate_bytes(group.title) for group in context.groups)
    heading_bytes = group_title_bytes + _GROUP_HEADING_BYTES * len(context.groups)
    if spare > heading_bytes + value_bytes:
        return _Layout("values", len(indicators), n_reasons, False, history)
    if spare > heading_bytes + title_bytes + _INDICATOR_BYTES_WITH_NAME * len(indicators):
        return _Layout("names", len(indicators), n_reasons, False, history)

    list_bytes = group_title_bytes + _GROUP_IN_LIST_BYTES * len(context.groups)
    has_group_list = list_bytes <= spare - reserved
    spare -= list_bytes * has_group_list
    n_indicators = max(spare // _INDICATOR_BYTES_BARE, _MIN_INDICATORS_SHOWN)
    return _Layout("bare", min(n_indicators, len(indicators)), n_reasons, has_group_list, history)


def _choose_history(
    periods: list[Any], comparison_bytes: int, budget: int
) -> tuple[HistoryLimits | None, int]:
    """Return how much of a row's history fits in `budget` bytes, and the bytes that it takes."""
    if len(periods) < 2:
        return None, 0
    period_bytes = _PERIOD_BYTES + max(_estimate_bytes(str(period)) for period in periods)
    n_periods = min(len(periods), (budget - _HISTORY_BYTES) // period_bytes)
    if n_periods < 2:
        return None, 0
    rank_bytes = _HISTORY_BYTES + n_periods * period_bytes
    # A row is compared with its first period and with its previous one.
    n_comparisons = min(2, len(periods) - 1, (budget - rank_bytes) // comparison_bytes)
    return HistoryLimits(n_periods, n_comparisons), rank_bytes + n_comparisons * comparison_bytes


def _estimate_bytes(text: str) -> int:
    """Estimate the size of text in HTML, with its escapes and its break points."""
    return len(text.encode()) + _ESCAPE_BYTES * len(re.findall(r"[_/,<>&'\"]", text))
