"""Rankings, explanations and audits on a terminal."""

import pandas as pd
from rich.text import Text

from rankmi.directions.orientation import DIRECTION_LABELS
from rankmi.names import format_count, quote_text
from rankmi.output.terminal.tables import (
    Lines,
    TableColumns,
    build_rows_table,
    build_table,
    format_bars,
    format_numbers,
    render_skipped,
    take_head_and_tail,
    text_line,
)
from rankmi.ranking.comparison import Comparison
from rankmi.ranking.result import Ranking
from rankmi.text import format_row_labels, truncate_middle

_MOST_ATTRIBUTES = 40
_MOST_MOVERS = 5
_GROUP_WIDTH = 10


def render_ranking(ranking: Ranking, width: int) -> Lines:
    every = ranking.to_frame()
    weights = ranking.weights
    ranked = every.dropna(subset="rank")
    periods = f", within {format_count(len(ranking.periods), 'period')}" if ranking.periods else ""
    yield text_line(
        f"{format_count(len(ranked), 'row')} ranked by {format_count(len(weights), 'attribute')}{periods}",
        "bold",
    )
    yield from _weights(ranking, width)
    yield Text()
    if ranking.periods:
        ranked = ranked[ranked["period"] == ranking.periods[-1]]
        yield text_line(f"In {ranking.periods[-1]}", "bold")
    shown, hidden = take_head_and_tail(ranked)
    yield build_rows_table(_row_cells(shown, ranking.group_scores.shape[1], width), hidden, width)
    if len(shown) < len(every) or ranking.group_scores.shape[1]:
        yield text_line("--format csv and --json give every row and column.")
    if ranking.periods:
        yield from _movers(ranked.dropna(subset="change"))
    if "rank_low" in shown:
        yield text_line(ranking._interval_description, "")
    if ranking.comparison:
        yield from _comparison(ranking.comparison, width)
    if ranking.method != "framework":
        yield text_line(ranking.orientation.description, "")
    yield from render_skipped(ranking)
    if ranking._has_left_out_columns:
        yield text_line("--higher-is-better or --lower-is-better brings one in, with its group.")


def _weights(ranking: Ranking, width: int) -> Lines:
    weights = ranking.weights.iloc[:_MOST_ATTRIBUTES]
    columns: TableColumns = {
        "attribute": list(weights.index),
        "weight": format_numbers(weights, ".3f"),
        "": format_bars(weights, 10),
        "direction": [Text(DIRECTION_LABELS[d]) for d in ranking.directions.iloc[: len(weights)]],
    }
    yield build_table(columns, width, "attribute", [""] * len(weights))
    if len(weights) < len(ranking.weights):
        yield text_line(f"… and {len(ranking.weights) - len(weights):,} lighter attributes.")


def _row_cells(shown: pd.DataFrame, groups: int, width: int) -> TableColumns:
    columns: TableColumns = {
        "rank": format_numbers(shown["rank"], ","),
        "row": format_row_labels(shown),
    }
    columns |= {
        "score": format_numbers(shown["score"], ".4f"),
        "coverage": format_numbers(shown["coverage"], ".0%"),
    }
    if "rank_low" in shown:
        ends = zip(shown["rank_low"], shown["rank_high"], strict=True)
        columns["90% interval"] = [f"{low:,} to {high:,}" for low, high in ends]
    if "basis_rank" in shown and shown["basis_rank"].notna().any():
        columns["in basis"] = format_numbers(shown["basis_rank"], ",")
    if "change" in shown:
        columns["change"] = [
            text.replace("+0", "0") for text in format_numbers(shown["change"], "+,")
        ]
    room = max((width - 10 * len(columns) - 8) // (_GROUP_WIDTH + 2), 0)
    names = [
        n for n in shown.columns[shown.shape[1] - groups :] if not shown[n].equals(shown["score"])
    ]
    for place, name in enumerate(
        names[max(len(names) - room, 0) :], 1
    ):  # the highest groups come last
        title = truncate_middle(name.removesuffix(" group"), _GROUP_WIDTH)
        columns[f"{title[:-2]} {place}" if title in columns else title] = format_numbers(
            shown[name], ".3f"
        )
    return columns


def _movers(latest: pd.DataFrame) -> Lines:
    changes = latest["comparable_change"]
    for title, sign in (("Rose most", 1), ("Fell most", -1)):
        furthest = (sign * changes[sign * changes > 0]).nlargest(_MOST_MOVERS).index
        pairs = zip(format_row_labels(latest.loc[furthest]), changes[furthest], strict=True)
        if moves := [f"{name} {change:+,}" for name, change in pairs]:
            yield text_line(f"{title}: {', '.join(moves)}", "")
    if not changes.equals(latest["change"]):
        yield text_line("Rises and falls count only the rows that are ranked in both periods.")


def _comparison(comparison: Comparison, width: int) -> Lines:
    yield Text()
    yield text_line(
        f"Spearman {comparison.spearman:.3f} with {quote_text(comparison.name)}, "
        f"over {comparison.rows:,} rows",
        "bold",
    )
    if len(moves := comparison.moves):
        columns: TableColumns = {"row": format_row_labels(moves)}
        columns |= {"period": format_numbers(moves["period"], "")} if "period" in moves else {}
        columns |= {
            "here": format_numbers(moves["rank"], ","),
            "published": format_numbers(moves["published"], ","),
        }
        yield build_table(
            columns | {"move": format_numbers(moves["move"], "+,")}, width, "row", [""] * len(moves)
        )
        yield text_line(
            "Places among the rows that both have. A band or a tie counts as its middle."
        )
