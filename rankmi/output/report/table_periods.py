"""Follow the rows of the table of ranks through time, so that a reader can switch the period."""

import json
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.messages import make_printable
from rankmi.output.report.context import ReportContext
from rankmi.output.report.outline import OutlineItem
from rankmi.output.report.sliders import encode_normalised_values
from rankmi.output.report.table_columns import format_period_cells

_MAX_CELL_BYTES = 900_000  # for the cells of all the earlier periods
_MAX_EMBEDDED_VALUES = 60_000  # for the sliders, over all the earlier periods


def find_absent_rows(context: ReportContext) -> Array:
    """Return the latest row of each label that the last period lacks.

    Those that were present most recently come first, in the order of their rank at that time.
    """
    index = context.index
    period_codes = index.periods.codes
    latest_first = np.lexsort([index.ranks, -period_codes])
    label_codes = context.label_codes[latest_first]
    # A row without a label cannot be followed, so it stands for itself.
    is_latest = ~pd.Series(label_codes).duplicated().to_numpy() | (label_codes < 0)
    rows = latest_first[is_latest]
    return rows[period_codes[rows] < len(index.periods.members) - 1]


def format_change_headings(context: ReportContext, period: int) -> dict[str, str]:
    """Return the headings of the columns of changes in this period, by the key of their column."""
    if period == 0:
        return {}
    names = context.ranking.periods
    return {
        "change": make_printable(f"Change, {names[period - 1]} to {names[period]}"),
        "span": make_printable(f"Like for like, {names[0]} to {names[period]}"),
    }


def build_earlier_periods(
    context: ReportContext, shown_rows: Array, parts: list[OutlineItem], has_sliders: bool
) -> list[dict[str, Any]]:
    """Return the periods before the last as JSON for `periods.js`, the latest first.

    Each has its "name", the "indices" of its rows in the table, the texts of its "cells" and
    "headings" by column, the number of its rows that the table lacks, and the "normalised" values
    for the sliders. To keep the page small, the earliest periods go without those values, or are
    left out altogether.
    """
    index = context.index
    names = context.ranking.periods
    if len(names) < 2:
        return []
    table_indices = _find_table_indices(context, shown_rows)
    periods = []
    n_bytes = n_values = 0
    for period in reversed(range(len(names) - 1)):
        members = index.periods.members[period]
        rows = members[table_indices[members] >= 0]
        entry: dict[str, Any] = {
            "name": make_printable(names[period]),
            "indices": table_indices[rows].tolist(),
            "cells": format_period_cells(context, period, rows, parts),
            "headings": format_change_headings(context, period),
            "nOmitted": len(members) - len(rows),
        }
        n_bytes += len(json.dumps(entry))
        if n_bytes > _MAX_CELL_BYTES:
            break
        n_values += len(rows) * context.formula.scorer.n_indicators
        can_rescore = has_sliders and not entry["nOmitted"] and n_values <= _MAX_EMBEDDED_VALUES
        entry["normalised"] = encode_normalised_values(context, rows) if can_rescore else None
        periods.append(entry)
    return periods


def _find_table_indices(context: ReportContext, shown_rows: Array) -> Array:
    """Return where each row's label is among the shown rows, or -1, with shape (n_rows,)."""
    label_codes = context.label_codes
    positions = np.arange(len(shown_rows))
    position_by_label = np.full(label_codes.max() + 2, -1)
    position_by_label[label_codes[shown_rows]] = positions
    table_indices: Array = np.where(label_codes < 0, -1, position_by_label[label_codes])
    table_indices[shown_rows] = positions
    return table_indices
