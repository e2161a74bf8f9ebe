"""Comparing a ranking with a column that holds a published rank or score."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.correlation import spearman
from rankmi.core.signs import MIN_SURE_CORRELATION
from rankmi.directions.orientation import DIRECTION_WORDS
from rankmi.errors import InputError
from rankmi.features.published import parse_published_values
from rankmi.heuristics.column_kinds import may_be_rank_values
from rankmi.heuristics.rank_columns import has_rank_name
from rankmi.io.frames import labels_to_ids
from rankmi.io.table import Table
from rankmi.messages import format_option
from rankmi.names import Name, find_column, quote_text
from rankmi.ranking.options import RankOptions
from rankmi.ranking.scoring.periods import Periods
from rankmi.results import to_json_records

_MAX_MOVES_LISTED = 10


@dataclass(frozen=True, eq=False)
class Comparison:
    """How closely a ranking agrees with a published rank or score.

    Both sides are ranked again, among only the rows that both of them rank. Tied rows, and rows in
    a published band such as "201-250", get their middle rank.

    Attributes
    ----------
    name : str
        The published column.
    direction : int
        1 if higher is better in that column, and -1 if lower is better, as with ranks.
    rows : int
        The number of rows that both sides rank.
    spearman : float
        Spearman's rank correlation between the two sides.
    moves : pandas.DataFrame
        Up to ten rows whose two ranks differ most. The columns are ``row``, ``id``, any ``period``,
        ``rank``, ``published`` and ``move``, which is positive if the row ranks better here.
    """

    name: Name
    direction: int
    rows: int
    spearman: float
    moves: pd.DataFrame
    # The positions in the table of the rows in `moves`, with shape (len(moves),).
    _moved_rows: Array
    # The ranks as published, with shape (n_rows,). For a published score, they are the ranks among
    # all the rows that have a score.
    _published_ranks: Array
    # The number of places between the two sides, for each row that both rank, with shape (rows,).
    _distances: Array

    def to_dict(self) -> dict[str, Any]:
        """Return the comparison as it appears in the JSON output."""
        return {
            "name": str(self.name),
            "direction": self.direction,
            "rows": self.rows,
            "spearman": self.spearman,
            "moves": to_json_records(self.moves),
        }


def compare_with_published(
    table: Table, options: RankOptions, ranks: Array, periods: Periods, labels: pd.Series | None
) -> Comparison:
    """Return the comparison of `ranks`, of shape (n_rows,), with the column `options.compare`.

    Raise `InputError` if that column is constant, or if the ranking is clearly its reverse.
    """
    name = find_column(options.compare, list(table.frame.columns))
    values = parse_published_values(table, name)
    is_shared = ~(np.isnan(ranks) | np.isnan(values))
    if len(np.unique(values[is_shared])) < 2:
        raise InputError(
            f"Column {quote_text(name)} has fewer than two distinct values among the ranked rows, "
            f"so there is nothing to compare. Name another column with {format_option('compare')}."
        )

    holds_ranks = has_rank_name(name) or (
        may_be_rank_values(values) and spearman(values, ranks) > 0
    )
    direction = options.direction_of_compared or (-1 if holds_ranks else 1)
    # Only the order of these scores matters, and higher is better.
    published_scores = pd.Series(direction * values).rank().to_numpy()
    own_midranks = _compute_midranks(np.where(is_shared, -ranks, np.nan), periods)
    published_midranks = _compute_midranks(np.where(is_shared, published_scores, np.nan), periods)

    correlation = spearman(own_midranks, published_midranks)
    if correlation < -MIN_SURE_CORRELATION:
        raise _build_reversed_ranking_error(name, direction, correlation)

    distances = np.abs(published_midranks - own_midranks)
    moved_rows = np.argsort(-distances, kind="stable")[:_MAX_MOVES_LISTED]
    moved_rows = moved_rows[distances[moved_rows] > 0]
    moves = _identify_rows(moved_rows, table, periods, labels)
    moves["rank"] = own_midranks[moved_rows].astype(int)
    moves["published"] = published_midranks[moved_rows].astype(int)
    moves["move"] = moves["published"] - moves["rank"]

    if holds_ranks:
        published_ranks = values
    else:
        published_ranks = periods.compute_ranks(published_scores, is_unscaled=False)
    return Comparison(
        name=name,
        direction=direction,
        rows=int(is_shared.sum()),
        spearman=correlation,
        moves=moves,
        _moved_rows=moved_rows,
        _published_ranks=published_ranks,
        _distances=distances[is_shared],
    )


def _compute_midranks(scores: Array, periods: Periods) -> Array:
    """Rank the scores within each period, and give tied rows their average rank, rounded down.

    If every row of a published band got the band's best rank, every large move would be a fall.
    """
    return np.floor(pd.Series(-scores).groupby(periods.codes).rank().to_numpy())


def _identify_rows(
    rows: Array, table: Table, periods: Periods, labels: pd.Series | None
) -> pd.DataFrame:
    """Return a frame with the position, the label and any period of each of these rows."""
    ids = labels_to_ids(None if labels is None else labels.iloc[rows], len(rows))
    frame = pd.DataFrame({"row": table.positions[rows], "id": pd.Series(ids, dtype=object)})
    if periods.names:
        frame["period"] = [periods.names[code] for code in periods.codes[rows]]
    return frame


def _build_reversed_ranking_error(name: Name, direction: int, correlation: float) -> InputError:
    opposite = DIRECTION_WORDS[-direction]
    return InputError(
        f"The ranking is negatively correlated with {quote_text(name)} (Spearman "
        f"{correlation:.2f}). If {opposite} is better in that column, add "
        f"{format_option(f'{opposite}_is_better', name)}. Otherwise the ranking is upside down, so "
        "reverse the directions that you gave."
    )
