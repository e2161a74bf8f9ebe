"""The columns of the table of ranks: which parts of the index get one, and each cell's text."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from rich.cells import cell_len

from rankmi.arrays import Array
from rankmi.core.ties import rank_scores
from rankmi.messages import make_printable
from rankmi.output.report.context import ReportContext
from rankmi.output.report.outline import OutlineItem
from rankmi.ranking.scoring.periods import match_ranked_rows

NO_VALUE = "–"

_MAX_INDICATOR_COLUMNS = 40
_MAX_INDICATOR_CELLS = 30_000
_MAX_PART_CELLS = 100_000

# Estimates of the widths that page.css gives the table's columns.
_FIXED_COLUMNS_PIXELS = 430  # the rank, the name, the score and a part that the reader sorts by
_OPTIONAL_COLUMN_PIXELS = 95
_LETTER_PIXELS = 7.5
_PADDING_PIXELS = 16
_MIN_COLUMN_LETTERS = 5
_MAX_COLUMN_LETTERS = 26  # A word this long is given break points.


@dataclass(frozen=True)
class PartColumn:
    """The column with the scores on one part of the index.

    Attributes
    ----------
    part : OutlineItem
        A group, or an indicator that belongs to no group.
    key : str
        The name by which the script and a link refer to the column.
    width : int
        Its width in pixels.
    min_table_width : int
        The width in pixels that the table needs to show this column and all those before it.
    """

    part: OutlineItem
    key: str
    width: int
    min_table_width: int


def list_parts(context: ReportContext) -> list[OutlineItem]:
    """Return the parts of the index: those at the top level, and then the deeper groups."""
    top_level = context.outline
    if len(top_level) == 1:
        return []  # The scores on the only indicator are the overall scores.
    return top_level + [group for group in context.groups if group.depth > top_level[0].depth]


def choose_parts(parts: list[OutlineItem], n_rows: int) -> list[OutlineItem]:
    """Return the parts that get a column. A large table has room for only the first ones."""
    n_indicators = min(_MAX_INDICATOR_COLUMNS, _MAX_INDICATOR_CELLS // n_rows)
    single_indicators = [part for part in parts if not part.members]
    omitted = {part.node for part in single_indicators[n_indicators:]}
    return [part for part in parts if part.node not in omitted][: _MAX_PART_CELLS // n_rows]


def lay_out_part_columns(parts: list[OutlineItem], n_optional_columns: int) -> list[PartColumn]:
    """Return a column for each part. A narrow screen hides the last ones."""
    columns = []
    table_width = _FIXED_COLUMNS_PIXELS + _OPTIONAL_COLUMN_PIXELS * n_optional_columns
    for part in parts:
        # A heading wraps between words, so its longest word sets the width.
        longest_word = max(map(cell_len, part.title.split()), default=0)
        n_letters = min(max(longest_word, _MIN_COLUMN_LETTERS), _MAX_COLUMN_LETTERS)
        width = round(_LETTER_PIXELS * n_letters) + _PADDING_PIXELS
        table_width += width
        columns.append(PartColumn(part, _make_key(part), width, table_width))
    return columns


def _make_key(part: OutlineItem) -> str:
    return f"{'group' if part.members else 'indicator'}:{make_printable(part.name)}"


def compute_part_scores(context: ReportContext, part: OutlineItem, rows: Array) -> Array:
    """Return what a part contributes to its parent's mean in these rows, with shape (n_rows,)."""
    scorer = context.formula.scorer
    if part.members:
        return context.index.scores.groups[part.node - scorer.n_indicators, rows]
    normalised = context.index.data.normalised[part.node, rows]
    if scorer.fills is None:
        return normalised
    return np.where(np.isnan(normalised), scorer.fills[part.node], normalised)


def format_period_cells(
    context: ReportContext, period: int, rows: Array, parts: list[OutlineItem]
) -> dict[str, list[str]]:
    """Return the texts of these rows, which all belong to `period`, by the key of their column.

    A column of changes is left out if it has nothing to say in this period.
    """
    index = context.index
    table = context.ranking.table
    cells = {
        "rank": [_format_rank(rank) for rank in index.ranks[rows].tolist()],
        "score": _format_scores(index.scores.score[rows]),
    }
    if "rank_low" in table:
        bounds = table[["rank_low", "rank_high"]].iloc[rows].to_numpy(float, na_value=np.nan)
        cells["range"] = [_format_range(low, high) for low, high in bounds.tolist()]
    if period > 0:
        cells |= _format_rank_changes(context, period, rows)
    if context.ranking.comparison:
        ranks = context.format_published_ranks(rows)
        cells["published"] = [make_printable(rank) or NO_VALUE for rank in ranks]
    for part in parts:
        cells[_make_key(part)] = _format_scores(compute_part_scores(context, part, rows))
    return cells


def _format_rank_changes(context: ReportContext, period: int, rows: Array) -> dict[str, list[str]]:
    """Return the change since the period before, and the like-for-like change since the first."""
    index = context.index
    ranks = index.ranks
    members = index.periods.members

    def match_rows(earlier_period: int) -> tuple[Array, Array]:
        return match_ranked_rows(
            members[earlier_period], members[period], context.label_codes, ranks
        )

    def format_changes(changes: Array, changed_rows: Array) -> list[str]:
        by_row = pd.Series(changes, changed_rows).reindex(rows)
        return [_format_change(change) for change in by_row.tolist()]

    before, after = match_rows(period - 1)
    change = format_changes(ranks[before] - ranks[after], after)
    before, after = match_rows(0)
    span = format_changes(rank_scores(-ranks[before]) - rank_scores(-ranks[after]), after)
    return {"change": change} if span == change else {"change": change, "span": span}


def _format_rank(rank: float) -> str:
    return NO_VALUE if math.isnan(rank) else f"{rank:,.0f}"


def _format_range(low: float, high: float) -> str:
    if math.isnan(low):
        return ""
    return f"{low:,.0f}–{high:,.0f}" if high > low else f"{low:,.0f}"


def _format_change(change: float) -> str:
    if math.isnan(change):
        return NO_VALUE
    return f"{change:+,.0f}" if change else "0"


def _format_scores(scores: Array) -> list[str]:
    """Format scores as `formatNumber` in weights.js does under a reader's weights."""
    return [
        NO_VALUE if math.isnan(score) else format(score, ",.3f" if abs(score) < 100 else ",.1f")
        for score in scores.tolist()
    ]
