"""Build the CSV file that a reader can save from the report."""

import base64
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.names import deduplicate_names
from rankmi.output.formats import format_csv
from rankmi.output.report.context import ReportContext
from rankmi.output.report.table_columns import compute_part_scores

_MAX_ROWS_IN_CSV = 20_000  # Past this, the file holds only the rows that are shown.
_MIN_BYTES_PER_VALUE = 2  # a digit and a comma
_SCORE_DECIMALS = 3  # as on the page
_SIGNIFICANT_DIGITS = 6

_Column = tuple[str, object]  # a heading and the cells below it


@dataclass(frozen=True)
class SavedCsv:
    """A CSV file that is embedded in the page.

    Attributes
    ----------
    content : str
        The file in base64.
    is_complete : bool
        Whether it has every row of every period, rather than only those that the page shows.
    has_values : bool
        Whether it has the values of the indicators.
    """

    content: str
    is_complete: bool
    has_values: bool


def build_saved_csv(context: ReportContext, shown_rows: Array, max_bytes: int) -> SavedCsv:
    """Return the fullest file that fits in `max_bytes`, or else the smallest.

    The indicators' values are cut first, then the rows that the page does not show, and then the
    scores of the groups.
    """
    index = context.index
    n_rows = len(index.ranks)
    is_complete = n_rows <= _MAX_ROWS_IN_CSV
    # A complete file is sorted by period, and then by rank.
    rows = np.lexsort([index.ranks, index.periods.codes]) if is_complete else shown_rows
    scores = _build_result_columns(context, rows) + _build_group_columns(context, rows)
    if len(rows) * len(context.indicators) * _MIN_BYTES_PER_VALUE <= max_bytes:
        content = _encode(scores + _build_value_columns(context, rows))
        if len(content) <= max_bytes:
            return SavedCsv(content, is_complete, has_values=True)
    content = _encode(scores)
    if len(content) <= max_bytes:
        return SavedCsv(content, is_complete, has_values=False)

    results = _build_result_columns(context, shown_rows)
    content = _encode(results + _build_group_columns(context, shown_rows))
    if len(content) > max_bytes:
        content = _encode(results)
    return SavedCsv(content, len(shown_rows) == n_rows, has_values=False)


def _build_result_columns(context: ReportContext, rows: Array) -> list[_Column]:
    table = context.ranking.table.iloc[rows]
    columns: list[_Column] = []
    if "period" in table:
        columns.append((context.period_word.capitalize(), table["period"].array))
    columns += [
        ("Rank", table["rank"].array),
        ("Name", context.format_labels(rows)),
        ("Score", _round_scores(context, context.index.scores.score[rows])),
    ]
    optional_headings = {
        "rank_low": "Likely range from",
        "rank_high": "Likely range to",
        "change": "Change in rank",
    }
    columns += [(text, table[key].array) for key, text in optional_headings.items() if key in table]
    if comparison := context.ranking.comparison:
        columns.append((f"Rank by {comparison.name}", context.format_published_ranks(rows)))
    coverage = context.index.scores.coverage[rows].round(_SCORE_DECIMALS)
    columns.append(("Share of the weight with values", coverage))
    return columns


def _build_group_columns(context: ReportContext, rows: Array) -> list[_Column]:
    return [
        (group.title, _round_scores(context, compute_part_scores(context, group, rows)))
        for group in context.groups
    ]


def _build_value_columns(context: ReportContext, rows: Array) -> list[_Column]:
    """Return the values of each indicator in use, after any division by its denominator."""
    columns: list[_Column] = []
    for position, item in context.indicators.items():
        indicator = context.formula.indicators[position]
        values = context.index.data.compute_ratios(position)[rows]
        unit = item.unit
        cells: object
        if indicator.levels:
            cells = pd.array([indicator.decode_value(value) for value in values.tolist()], object)
        elif indicator.per is not None:
            cells = _round_to_significant_digits(values)
        else:
            cells = pd.Series(values).convert_dtypes().array  # A whole number gets no ".0".
            if indicator.name in context.index.table.formats.percent_columns:
                unit = unit or "%"
        columns.append((f"{item.title} ({unit})" if unit else item.title, cells))
    return columns


def _round_scores(context: ReportContext, scores: Array) -> Array:
    """Round scores as the page does, unless they are in the data's own unit, of any magnitude."""
    if context.formula.is_unscaled:
        return _round_to_significant_digits(scores)
    return np.array([round(score, _SCORE_DECIMALS) for score in scores.tolist()])


def _round_to_significant_digits(values: Array) -> Array:
    return np.array([float(f"{value:.{_SIGNIFICANT_DIGITS}g}") for value in values.tolist()])


def _encode(columns: list[_Column]) -> str:
    headings, _ = deduplicate_names([heading for heading, _ in columns])
    frame = pd.DataFrame(dict(zip(headings, (cells for _, cells in columns), strict=True)))
    # Excel reads a CSV file as UTF-8 only if it starts with a byte-order mark.
    return base64.b64encode("".join(format_csv(frame)).encode("utf-8-sig")).decode()
