"""Prepare the section with the table of ranks, and the CSV file that a reader can save from it."""

import base64
from typing import Any

import numpy as np
import pandas as pd
from rich.cells import cell_len

from rankmi.arrays import Array
from rankmi.names import deduplicate_names
from rankmi.output.formats import format_csv
from rankmi.output.report.context import ReportContext
from rankmi.output.report.panels import build_row_panels
from rankmi.output.report.sliders import build_slider_model
from rankmi.results import to_json_records

MAX_ROWS_SHOWN = 5_000
_MAX_ROWS_IN_CSV = 20_000  # Past this, the CSV file holds only the rows that are shown.
_GROUP_COLUMNS_PER_SHEET = 10  # of paper

# Estimates of the widths that page.css gives the table's columns.
_FIXED_COLUMNS_PIXELS = 430  # the rank, the name, the score and a group that the reader sorts by
_OPTIONAL_COLUMN_PIXELS = 95
_LETTER_PIXELS = 7.5
_PADDING_PIXELS = 16
_MIN_COLUMN_LETTERS = 5
_MAX_COLUMN_LETTERS = 26  # A word this long is given break points.

_CSV_HEADINGS = {
    "period": "Period",
    "rank": "Rank",
    "name": "Name",
    "score": "Score",
    "rank_low": "Likely range from",
    "rank_high": "Likely range to",
    "change": "Change",
    "published": "Published rank",
    "coverage": "Share of the weight with values",
}


def build_ranking_section(context: ReportContext) -> dict[str, Any]:
    """Return the data for `ranking.html` and `columns.css`."""
    ranking = context.ranking
    formula = context.formula
    index = context.index
    shown_rows = context.latest_rows[:MAX_ROWS_SHOWN]

    is_csv_complete = len(ranking.table) <= _MAX_ROWS_IN_CSV
    # A complete file is sorted by period, and then by rank.
    csv_rows = np.lexsort([index.ranks, index.periods.codes]) if is_csv_complete else shown_rows
    csv = _encode_csv(context, csv_rows)
    model = build_slider_model(context, shown_rows)
    bytes_used = len(csv) + len(model["normalised"] or "")
    row_panels = build_row_panels(context, shown_rows, bytes_used)

    records = to_json_records(_build_table(context, shown_rows))
    group_scores = index.scores.groups[:, shown_rows].T.tolist()
    for record, scores, panel in zip(records, group_scores, row_panels.panels, strict=True):
        record["group_scores"] = dict(enumerate(scores, formula.scorer.n_indicators))  # by node
        record["panel"] = panel

    has_change = len(ranking.periods) > 1
    has_like_for_like = False
    if has_change:
        _add_rank_changes(records, context, shown_rows)
        # The like-for-like column is left out if it would only repeat the latest change.
        has_like_for_like = any(record["like_for_like"] != record["change"] for record in records)
    has_intervals = "rank_low" in ranking.table
    has_published = ranking.comparison is not None
    n_optional_columns = sum([has_intervals, has_change, has_like_for_like, has_published])
    return {
        "rows": records,
        "row_panels": row_panels,
        "model": model,
        "group_columns": _lay_out_group_columns(context, n_optional_columns),
        "n_groups_per_sheet": _GROUP_COLUMNS_PER_SHEET,
        "scale_kinds": {
            "goalposts" if indicator.goalposts else indicator.scale_kind
            for indicator in formula.indicators
        },
        "aggregates": formula.scorer.aggregates,
        "fill": formula.rules.fill,
        "uses_basis": index.basis is not None,
        "has_intervals": has_intervals,
        "has_published": has_published,
        "periods": ranking.periods,
        "has_change": has_change,
        "has_like_for_like": has_like_for_like,
        "n_unranked": int(np.isnan(index.ranks[shown_rows]).sum()),
        "n_omitted": len(context.latest_rows) - len(shown_rows),
        "csv": csv,
        "csv_name": f"{context.page_name}.csv",
        "is_csv_complete": is_csv_complete,
    }


def _add_rank_changes(
    records: list[dict[str, Any]], context: ReportContext, shown_rows: Array
) -> None:
    """Add each row's like-for-like move since the first period, and clear any misleading change."""
    index = context.index
    assert index.labels is not None
    periods = index.periods
    previous_periods = periods.codes[periods.find_previous_rows(index.labels)[shown_rows]]
    gained = context.like_for_like["gained"].to_dict()
    for record, row, period in zip(records, shown_rows.tolist(), previous_periods, strict=True):
        # The heading names the last two periods, so a change since an earlier one is not shown.
        if period != len(periods.names) - 2:
            record["change"] = None
        record["like_for_like"] = gained.get(row)


def _build_table(context: ReportContext, rows: Array) -> pd.DataFrame:
    """Return the columns that the page and the CSV file share, for these rows."""
    table = context.ranking.table.iloc[rows].set_axis(rows)
    table["name"] = context.format_labels(rows)
    if context.ranking.comparison:
        table["published"] = context.format_published_ranks(rows)
    return table[[column for column in _CSV_HEADINGS if column in table]]


def _encode_csv(context: ReportContext, rows: Array) -> str:
    """Return these rows and their group scores as a CSV file in base64."""
    table = _build_table(context, rows)
    positions = [group.node - context.formula.scorer.n_indicators for group in context.groups]
    group_scores = pd.DataFrame(context.index.scores.groups[positions][:, rows].T, table.index)
    headings = [_CSV_HEADINGS[column] for column in table.columns]
    headings += [group.title for group in context.groups]
    unique_headings, _ = deduplicate_names(headings)
    combined = pd.concat([table, group_scores], axis=1).set_axis(unique_headings, axis=1)
    # Excel reads a CSV file as UTF-8 only if it starts with a byte-order mark.
    content = "".join(format_csv(combined)).encode("utf-8-sig")
    return base64.b64encode(content).decode()


def _lay_out_group_columns(context: ReportContext, n_optional_columns: int) -> list[dict[str, Any]]:
    """Return each group's column, with its width and the table width it needs, both in pixels.

    The top-level groups come first, so a narrow screen hides the deepest ones.
    """
    columns = []
    table_width = _FIXED_COLUMNS_PIXELS + _OPTIONAL_COLUMN_PIXELS * n_optional_columns
    for group in context.groups:
        # A heading wraps between words, so its longest word sets the width.
        longest_word = max(map(cell_len, group.title.split()), default=0)
        n_letters = min(max(longest_word, _MIN_COLUMN_LETTERS), _MAX_COLUMN_LETTERS)
        width = round(_LETTER_PIXELS * n_letters) + _PADDING_PIXELS
        table_width += width
        columns.append({"group": group, "width": width, "min_table_width": table_width})
    return columns
