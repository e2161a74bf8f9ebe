"""What a row opens to: its standings, what lifts it and holds it back, and its history."""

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

# `values` beside the standings; `names` without them; or `bare`, with names from the style.
DetailLevel = Literal["values", "names", "bare"]
_MOST_STANDINGS = 400_000
_ROOM = 5_400_000  # the bytes that the page may take
_ROW_BYTES = 470  # before its standings
_LINE_WIDTH = 120
_LINE_HEIGHT = 24


@dataclass(frozen=True)
class PanelBlock:
    group: OutlineItem | None
    attributes: list[OutlineItem]  # its own, not those of the groups within it


@dataclass(frozen=True)
class RowPanels:
    detail: DetailLevel
    blocks: list[PanelBlock]
    count: int  # of attributes shown
    is_cut: bool
    panels: list[dict[str, Any]]


def build_row_panels(subject: ReportContext, shown: Array, taken: int) -> RowPanels:
    """`taken` is the bytes that the rest of the page has taken."""
    kept = subject.indicator_indices[: _MOST_STANDINGS // len(shown)]
    attributes = [subject.indicators[column] for column in kept]
    detail = _detail_that_fits(subject, attributes, (_ROOM - taken) // len(shown))
    blocks = [PanelBlock(None, attributes)] if detail == "bare" else _blocks(subject, set(kept))
    cells = {column: _cells(subject, column, shown, detail == "values") for column in kept}
    titles = {column: part.title for column, part in subject.indicators.items()}
    points = find_strengths_and_weaknesses(subject.index.data, shown)
    histories = _histories(subject, shown)
    each = [
        {
            "strong": [titles[column] for column in strong],
            "weak": [titles[column] for column in weak],
            "history": histories[row],
            "cells": {column: cells[column][row] for column in kept},
        }
        for row, (strong, weak) in enumerate(points)
    ]
    return RowPanels(detail, blocks, len(kept), len(kept) < len(subject.indicator_indices), each)


def _blocks(subject: ReportContext, kept: set[int]) -> list[PanelBlock]:
    blocks = [PanelBlock(None, [])]
    for part in flatten_outline(subject.outline):
        if part.members:
            blocks.append(PanelBlock(part, []))
        elif part.node in kept:
            blocks[-1].attributes.append(part)
    return blocks


def _detail_that_fits(
    subject: ReportContext, attributes: list[OutlineItem], room: int
) -> DetailLevel:
    """`room` is the bytes that each row may take."""
    titles = sum(_bytes(part.title) for part in attributes)
    points = 6 * titles // len(attributes)
    groups = sum(_bytes(group.title) + 120 for group in subject.groups)
    history = 200 + 25 * len(subject.ranking.periods) if subject.ranking.periods else 0
    room -= _ROW_BYTES + points + groups + history + titles
    if room > sum(_bytes(part.note) + 70 for part in attributes):
        return "values"
    return "names" if room > 20 * len(attributes) else "bare"


def _bytes(text: str) -> int:
    """With escapes, and the marks at which a long word may break."""
    return len(text.encode()) + 5 * len(re.findall(r"[_/,<>&'\"]", text))


def _cells(
    subject: ReportContext, column: int, shown: Array, with_values: bool
) -> list[tuple[str, str]]:
    """Each row's standing, and the value that was scored. A gap has neither."""
    composite = subject.index.data
    indicator = subject.formula.indicators[column]
    is_percentage = indicator.name in subject.index.table.formats.percent_columns
    sign = "%" if is_percentage and indicator.per is None and not indicator.levels else ""
    cells = []
    standings = composite.normalised[column, shown].tolist()
    for standing, ratio in zip(
        standings, composite.compute_ratios(column)[shown].tolist(), strict=True
    ):
        if math.isnan(standing):
            cells.append(("", ""))
        else:
            value = (
                format_value(indicator.decode_value(ratio), digits=5) + sign if with_values else ""
            )
            cells.append((_as_standing(standing, indicator), value))
    return cells


def _as_standing(standing: float, indicator: Indicator) -> str:
    if indicator.is_from_0_to_1:
        return str(round(100 * standing))
    return (
        f"{standing:+.2f}" if indicator.scale_kind == "zscore" else format_value(standing, digits=4)
    )


def _histories(subject: ReportContext, shown: Array) -> list[dict[str, Any] | None]:
    index = subject.index
    periods = index.periods
    if len(periods.names) < 2:
        return [None] * len(shown)
    by_label: dict[str, dict[int, int]] = defaultdict(dict)
    for period, members in enumerate(periods.members):
        ranked = members[index.ranks[members] > 0]
        for label, rank in zip(
            subject.format_labels(ranked), index.ranks[ranked].tolist(), strict=True
        ):
            by_label[label][period] = int(rank)
    across = _across(periods.names)
    return [
        _history(by_label[label], periods.names, across) for label in subject.format_labels(shown)
    ]


def _across(periods: list[Any]) -> list[int]:
    """Where each period lies along the line: by time for numbers and dates, and else evenly."""
    times = pd.Series(periods)
    if times.dtype.kind not in "fiu":
        dates = pd.to_datetime(times, "coerce", format="ISO8601", utc=True)
        times = (dates - dates.min()).dt.total_seconds()
    if not times.is_monotonic_increasing or times.nunique() < len(times):
        times = pd.Series(range(len(periods)))
    shares = (times - times.min()) / (times.max() - times.min())
    return [round(_LINE_WIDTH * share) for share in shares]


def _history(ranks: dict[int, int], periods: list[Any], across: list[int]) -> dict[str, Any] | None:
    """A line, with better ranks higher. It spans ten places or more, so a step looks small."""
    if len(ranks) < 2:
        return None
    best = min(ranks.values())
    worst = max(ranks.values())
    span = max(worst - best, 10)
    points = [
        f"{across[period]},{round(_LINE_HEIGHT * (0.5 + (rank - (best + worst) / 2) / span))}"
        for period, rank in ranks.items()
    ]
    return {
        "ranks": [(periods[period], rank) for period, rank in ranks.items()],
        "best": best,
        "worst": worst,
        "points": " ".join(points),
    }
