"""Rankings, explanations and audits on a terminal."""

from typing import Any

import pandas as pd
from rich.text import Text

from rankmi.directions.orientation import DIRECTIONS
from rankmi.names import counted, quoted
from rankmi.output.terminal.selection import (
    Lines,
    bars,
    figures,
    head_and_foot,
    note,
    rows_table,
    skipped,
    table_of,
)
from rankmi.ranking.comparison import Comparison
from rankmi.ranking.frameworks.audit import Audit
from rankmi.ranking.result import Ranking
from rankmi.text import fitted, shown_labels

_MOST_ATTRIBUTES = 40
_MOST_MOVERS = 5
_GROUP_WIDTH = 10
Cells = dict[str, list[Any]]


def ranking_view(ranking: Ranking, width: int) -> Lines:
    every = ranking.to_frame()
    weights = ranking.weights
    ranked = every.dropna(subset="rank")
    periods = f", within {counted(len(ranking.periods), 'period')}" if ranking.periods else ""
    yield note(
        f"{counted(len(ranked), 'row')} ranked by {counted(len(weights), 'attribute')}{periods}",
        "bold",
    )
    yield from _weights(ranking, width)
    yield Text()
    if ranking.periods:
        ranked = ranked[ranked["period"] == ranking.periods[-1]]
        yield note(f"In {ranking.periods[-1]}", "bold")
    shown, hidden = head_and_foot(ranked)
    yield rows_table(_row_cells(shown, ranking.group_scores.shape[1], width), hidden, width)
    if len(shown) < len(every) or ranking.group_scores.shape[1]:
        yield note("--format csv and --json give every row and column.")
    if ranking.periods:
        yield from _movers(ranked.dropna(subset="change"))
    if "rank_low" in shown:
        yield note(ranking.what_intervals_cover, "")
    if ranking.comparison:
        yield from _comparison(ranking.comparison, width)
    if ranking.method != "framework":
        yield note(ranking.orientation.sentence, "")
    yield from skipped(ranking)
    if ranking.has_left_out:
        yield note("--higher-is-better or --lower-is-better brings one in, with its group.")


def _weights(ranking: Ranking, width: int) -> Lines:
    weights = ranking.weights.iloc[:_MOST_ATTRIBUTES]
    columns: Cells = {
        "attribute": list(weights.index),
        "weight": figures(weights, ".3f"),
        "": bars(weights, 10),
        "direction": [Text(DIRECTIONS[d]) for d in ranking.directions.iloc[: len(weights)]],
    }
    yield table_of(columns, width, "attribute", [""] * len(weights))
    if len(weights) < len(ranking.weights):
        yield note(f"… and {len(ranking.weights) - len(weights):,} lighter attributes.")


def _row_cells(shown: pd.DataFrame, groups: int, width: int) -> Cells:
    columns: Cells = {"rank": figures(shown["rank"], ","), "row": shown_labels(shown)}
    columns |= {
        "score": figures(shown["score"], ".4f"),
        "coverage": figures(shown["coverage"], ".0%"),
    }
    if "rank_low" in shown:
        ends = zip(shown["rank_low"], shown["rank_high"], strict=True)
        columns["90% interval"] = [f"{low:,} to {high:,}" for low, high in ends]
    if "basis_rank" in shown and shown["basis_rank"].notna().any():
        columns["in basis"] = figures(shown["basis_rank"], ",")
    if "change" in shown:
        columns["change"] = [text.replace("+0", "0") for text in figures(shown["change"], "+,")]
    room = max((width - 10 * len(columns) - 8) // (_GROUP_WIDTH + 2), 0)
    names = [
        n for n in shown.columns[shown.shape[1] - groups :] if not shown[n].equals(shown["score"])
    ]
    for place, name in enumerate(
        names[max(len(names) - room, 0) :], 1
    ):  # the highest groups come last
        title = fitted(name.removesuffix(" group"), _GROUP_WIDTH)
        columns[f"{title[:-2]} {place}" if title in columns else title] = figures(
            shown[name], ".3f"
        )
    return columns


def _movers(latest: pd.DataFrame) -> Lines:
    changes = latest["comparable_change"]
    for title, sign in (("Rose most", 1), ("Fell most", -1)):
        furthest = (sign * changes[sign * changes > 0]).nlargest(_MOST_MOVERS).index
        pairs = zip(shown_labels(latest.loc[furthest]), changes[furthest], strict=True)
        if moves := [f"{name} {change:+,}" for name, change in pairs]:
            yield note(f"{title}: {', '.join(moves)}", "")
    if not changes.equals(latest["change"]):
        yield note("Rises and falls count only the rows that are ranked in both periods.")


def _comparison(comparison: Comparison, width: int) -> Lines:
    yield Text()
    yield note(
        f"Spearman {comparison.spearman:.3f} with {quoted(comparison.name)}, "
        f"over {comparison.rows:,} rows",
        "bold",
    )
    if len(moves := comparison.moves):
        columns: Cells = {"row": shown_labels(moves)}
        columns |= {"period": figures(moves["period"], "")} if "period" in moves else {}
        columns |= {
            "here": figures(moves["rank"], ","),
            "published": figures(moves["published"], ","),
        }
        yield table_of(
            columns | {"move": figures(moves["move"], "+,")}, width, "row", [""] * len(moves)
        )
        yield note("Places among the rows that both have. A band or a tie counts as its middle.")


def audit_view(audit: Audit, width: int) -> Lines:
    findings = audit.findings
    groups = audit.groups
    table = audit.attributes
    yield note("What to look at" if findings else "The data bear this framework out.", "bold")
    for kind in audit.kinds:
        yield note(f"{kind.lead}:", "")
        yield from (note(f"  - {case}", "") for case in kind.cases)
    if len(groups):
        yield Text()
        columns: Cells = {
            "group": list(groups["name"]),
            "fit": figures(groups["fit"], ".2f"),
            "weight": figures(groups["weight"], ".1%"),
            "influence": figures(groups["influence"], ".1f"),
            "reliability": figures(groups["reliability"], ".2f"),
            "of members": figures(groups["reliability_of_members"], ".2f"),
        }
        yield table_of(columns, width, "group", [""] * len(groups))
        yield note("reliability: over all its attributes. of members: over its direct members.")
    yield Text()

    def names(key: str) -> list[Text]:
        return [Text(fitted(name or "-", 12 if width < 110 else 24)) for name in table[key]]

    columns = {
        "attribute": list(table["name"]),
        "group": names("group"),
        "fit": figures(table["fit"], ".2f"),
    }
    columns |= {"fits best": names("best_group")} if width >= 100 else {}
    columns |= {
        "weight": figures(table["weight"], ".1%"),
        "influence": figures(table["influence"], ".1f"),
    }
    columns["flags"] = [Text(" ".join(flags), "yellow") for flags in table["flags"]]
    yield table_of(columns, width, "attribute", [""] * len(table))
    yield note("fit: Spearman with the rest of its group. influence: mean places moved without it.")
    yield from skipped(audit)
