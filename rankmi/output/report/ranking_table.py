"""Prepare the section with the table of ranks, and divide the page's size among its parts."""

import json
from typing import Any

import numpy as np

from rankmi.heuristics.countries import find_other_names
from rankmi.messages import make_printable
from rankmi.output.report.context import ReportContext
from rankmi.output.report.panels import build_row_panels
from rankmi.output.report.saved_csv import build_saved_csv
from rankmi.output.report.sliders import build_slider_model
from rankmi.output.report.table_columns import (
    NO_VALUE,
    choose_parts,
    format_period_cells,
    lay_out_part_columns,
    list_parts,
)
from rankmi.output.report.table_periods import (
    build_earlier_periods,
    find_absent_rows,
    format_change_headings,
)

MAX_ROWS_SHOWN = 5_000
_PART_COLUMNS_PER_SHEET = 10  # of paper

# The CSV file may use the room that the rows leave when their panels have the least detail.
_MIN_CSV_BYTES = 400_000
_MAX_CSV_BYTES = 2_000_000
_ROWS_AND_CSV_BYTES = 5_200_000
_MIN_ROW_BYTES = 450
_MIN_INDICATOR_BYTES = 14
_CELL_BYTES = 18


def build_ranking_section(context: ReportContext) -> dict[str, Any]:
    """Return the data for `ranking.html` and `columns.css`.

    The table has one line for each label: first those of the last period, and then the absent ones,
    which only earlier periods have. `periods.js` fills the same lines with another period's cells.
    """
    ranking = context.ranking
    formula = context.formula
    index = context.index
    last_period = len(index.periods.members) - 1
    present_rows = context.latest_rows[:MAX_ROWS_SHOWN]
    all_absent_rows = find_absent_rows(context)
    absent_rows = all_absent_rows[: MAX_ROWS_SHOWN - len(present_rows)]
    shown_rows = np.concatenate([present_rows, absent_rows])

    all_parts = list_parts(context)
    parts = choose_parts(all_parts, len(shown_rows))
    cells = format_period_cells(context, last_period, present_rows, parts)
    n_optional_columns = len(cells.keys() & {"range", "change", "span", "published"})
    part_columns = lay_out_part_columns(parts, n_optional_columns)

    model = build_slider_model(context, shown_rows)
    has_sliders = model["normalised"] is not None
    earlier_periods = build_earlier_periods(context, shown_rows, parts, has_sliders)
    model["earlierPeriods"] = earlier_periods
    labels = context.format_labels(shown_rows)
    other_names = find_other_names(labels)
    model["otherNames"] = [other_names.get(label, []) for label in labels] if other_names else []

    bytes_used = len(json.dumps(model)) + _CELL_BYTES * len(shown_rows) * len(cells)
    row_bytes = _MIN_ROW_BYTES + _MIN_INDICATOR_BYTES * len(context.indicators)
    spare_bytes = _ROWS_AND_CSV_BYTES - bytes_used - row_bytes * len(shown_rows)
    csv = build_saved_csv(
        context, shown_rows, min(max(spare_bytes, _MIN_CSV_BYTES), _MAX_CSV_BYTES)
    )
    row_panels = build_row_panels(context, shown_rows, bytes_used + len(csv.content))
    if not has_sliders:
        # Without the exact values, `difference.js` weighs those that the panels show.
        model["panelIndicators"] = [
            {"title": make_printable(item.title), "share": item.share}
            for block in row_panels.blocks
            for item in block.indicators
        ]
    model["isPanelFrom0To100"] = row_panels.formatter.is_from_0_to_100

    records = []
    for position, row in enumerate(shown_rows.tolist()):
        period = index.periods.codes[row]
        is_absent = period != last_period
        records.append(
            {
                "name": labels[position],
                "is_absent": is_absent,
                "period": ranking.periods[period] if is_absent else None,
                "cells": {key: NO_VALUE if is_absent else cells[key][position] for key in cells},
                "panel": row_panels.panels[position],
            }
        )

    return {
        "rows": records,
        "row_panels": row_panels,
        "model": model,
        "part_columns": part_columns,
        "has_groups": bool(context.groups),
        "n_parts_omitted": len(all_parts) - len(parts),
        "n_parts_per_sheet": _PART_COLUMNS_PER_SHEET,
        "scale_kinds": {
            "goalposts" if indicator.goalposts else indicator.scale_kind
            for indicator in formula.indicators
            if indicator.weight
        },
        "aggregates": formula.scorer.aggregates,
        "fill": formula.rules.fill,
        "complete_rows_only": context.options.table.missing == "drop",
        "uses_basis": index.basis is not None,
        "has_intervals": "range" in cells,
        "has_published": "published" in cells,
        "compared_name": ranking.comparison.name if ranking.comparison else None,
        "periods": ranking.periods,
        "earlier_periods": [period["name"] for period in earlier_periods],
        "has_change": "change" in cells,
        "has_like_for_like": "span" in cells,
        "change_headings": format_change_headings(context, last_period),
        "n_unranked": int(np.isnan(index.ranks[present_rows]).sum()),
        "n_absent": len(absent_rows),
        "n_omitted": len(context.latest_rows) - len(present_rows),
        "n_absent_omitted": len(all_absent_rows) - len(absent_rows),
        "csv": csv,
        "csv_name": f"{context.page_name}.csv",
    }
