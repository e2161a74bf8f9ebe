"""The terminal view of `rankmi rank`: the indicators' weights, and the top and bottom rows."""

import pandas as pd
from rich.text import Text

from rankmi.directions.orientation import DIRECTION_LABELS, DIRECTION_WORDS
from rankmi.names import format_count, quote_text
from rankmi.output.terminal.tables import (
    BAR_COLUMN,
    COLUMN_SPACING,
    MAX_LISTED,
    Lines,
    TableColumns,
    build_rows_table,
    build_table,
    footnote,
    format_bars,
    format_numbers,
    render_skipped,
    take_head_and_tail,
    text_line,
)
from rankmi.ranking.comparison import Comparison
from rankmi.ranking.result import Ranking
from rankmi.text import format_row_labels, truncate_middle

_MAX_MOVERS = 5
# These widths, in terminal cells, decide how many group scores fit beside the other columns.
_GROUP_HEADING_WIDTH = 10
_TYPICAL_COLUMN_WIDTH = 10
_EXTRA_LABEL_WIDTH = 8


def render_ranking(ranking: Ranking, width: int) -> Lines:
    """Yield a headline, the weights, the top and bottom rows, and the notes on them.

    If the ranking has several periods, only the rows of the latest period are shown.
    """
    all_rows = ranking.to_frame()
    ranked = all_rows.dropna(subset="rank")
    n_groups = ranking.group_scores.shape[1]
    indicators = format_count(len(ranking.weights), "indicator")
    headline = f"Ranked {format_count(len(ranked), 'row')} by {indicators}"
    if ranking.periods:
        headline += f", within {format_count(len(ranking.periods), 'period')}"
    yield text_line(headline, "bold")
    yield from _render_weights(ranking, width)
    yield Text()

    if ranking.periods:
        ranked = ranked[ranked["period"] == ranking.periods[-1]]
        yield text_line(f"Ranking in {ranking.periods[-1]}", "bold")
    shown, n_hidden = take_head_and_tail(ranked)
    columns = _build_row_columns(shown)
    _add_group_scores(columns, shown, n_groups, width)
    yield build_rows_table(columns, n_hidden, width)
    if len(shown) < len(all_rows) or n_groups:
        yield footnote("Use --format csv or --json to see every row and column.")

    if ranking.periods:
        yield from _render_movers(ranked.dropna(subset="change"))
    if "rank_low" in shown:
        yield text_line(ranking._interval_description)
    if ranking.comparison:
        yield from _render_comparison(ranking.comparison, width)
    if ranking.method != "framework":
        yield text_line(ranking.orientation.description)
    yield from render_skipped(ranking)
    if ranking._has_left_out_columns:
        yield footnote(
            "To include a skipped column and its group, name it with --higher-is-better or "
            "--lower-is-better, and add -k auto."
        )


def _render_weights(ranking: Ranking, width: int) -> Lines:
    weights = ranking.weights.iloc[:MAX_LISTED]
    directions = ranking.directions.iloc[: len(weights)]
    columns: TableColumns = {
        "indicator": list(weights.index),
        "weight": format_numbers(weights, ".3f"),
        BAR_COLUMN: format_bars(weights, 10),
        "direction": [Text(DIRECTION_LABELS[direction]) for direction in directions],
    }
    yield build_table(columns, width, "indicator")
    if n_hidden := len(ranking.weights) - len(weights):
        yield footnote(f"… and {format_count(n_hidden, 'more indicator')} with less weight.")


def _build_row_columns(rows: pd.DataFrame) -> TableColumns:
    """Return each row's rank, label, score and coverage, and the optional columns that apply."""
    columns: TableColumns = {
        "rank": format_numbers(rows["rank"], ","),
        "row": format_row_labels(rows),
        "score": format_numbers(rows["score"], ".4f"),
        "coverage": format_numbers(rows["coverage"], ".0%"),
    }
    if "rank_low" in rows:
        bounds = zip(rows["rank_low"], rows["rank_high"], strict=True)
        columns["90% interval"] = [f"{low:,} to {high:,}" for low, high in bounds]
    if "basis_rank" in rows and rows["basis_rank"].notna().any():
        columns["basis rank"] = format_numbers(rows["basis_rank"], ",")
    if "change" in rows:
        changes = format_numbers(rows["change"], "+,")
        columns["change"] = [change.replace("+0", "0") for change in changes]
    return columns


def _add_group_scores(columns: TableColumns, rows: pd.DataFrame, n_groups: int, width: int) -> None:
    """Add as many group scores as fit. They are the last `n_groups` columns of `rows`."""
    spare_width = width - _TYPICAL_COLUMN_WIDTH * len(columns) - _EXTRA_LABEL_WIDTH
    n_fitting = max(spare_width // (_GROUP_HEADING_WIDTH + COLUMN_SPACING), 0)
    names = list(rows.columns[rows.shape[1] - n_groups :])
    # A group that holds all the others would only repeat the overall score.
    names = [name for name in names if not rows[name].equals(rows["score"])]
    # The groups at the highest level come last, and they are the ones to keep.
    names = names[max(len(names) - n_fitting, 0) :]
    for number, name in enumerate(names, 1):
        heading = truncate_middle(name.removesuffix(" group"), _GROUP_HEADING_WIDTH)
        if heading in columns:
            heading = f"{heading[:-2]} {number}"
        columns[heading] = format_numbers(rows[name], ".3f")


def _render_movers(latest: pd.DataFrame) -> Lines:
    """Yield the rows of the latest period whose ranks rose and fell the most."""
    changes = latest["comparable_change"]
    for title, sign in (("Rose most", 1), ("Fell most", -1)):
        distances = sign * changes
        movers = distances[distances > 0].nlargest(_MAX_MOVERS).index
        labels = format_row_labels(latest.loc[movers])
        pairs = zip(labels, changes[movers], strict=True)
        if moves := [f"{label} {change:+,}" for label, change in pairs]:
            yield text_line(f"{title}: {', '.join(moves)}")
    if not changes.equals(latest["change"]):
        yield footnote("Rises and falls count only the rows that are ranked in both periods.")


def _render_comparison(comparison: Comparison, width: int) -> Lines:
    """Yield the correlation with a published ranking, and the rows that differ the most."""
    yield Text()
    yield text_line(
        f"The Spearman correlation with {quote_text(comparison.name)} "
        f"is {comparison.spearman:.3f}, over {comparison.rows:,} rows",
        "bold",
    )
    better = DIRECTION_WORDS[comparison.direction]
    yield footnote(f"The comparison takes {better} values of that column to be better.")
    moves = comparison.moves
    if not len(moves):
        return
    columns: TableColumns = {"row": format_row_labels(moves)}
    if "period" in moves:
        columns["period"] = format_numbers(moves["period"], "")
    columns["rank"] = format_numbers(moves["rank"], ",")
    columns["published"] = format_numbers(moves["published"], ",")
    columns["difference"] = format_numbers(moves["move"], "+,")
    yield build_table(columns, width, "row")
    yield footnote(
        "These rows differ the most. Ranks are counted among the rows that both rankings hold, "
        "and a tie or a band of ranks counts as its midpoint."
    )
