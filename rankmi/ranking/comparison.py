"""The result beside a published rank or score."""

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

_MOST_MOVES = 10


@dataclass(frozen=True, eq=False)
class Comparison:
    """Both sides are ranked among the rows that both have, with a band or a tie at its middle.

    A `move` is the places gained here.
    """

    name: Name
    direction: int  # -1 if lower is better, as with ranks
    rows: int
    spearman: float
    moves: pd.DataFrame  # the largest: `row`, `id`, `rank`, `published` and `move`
    _moved_rows: Array  # their places in the table
    _published_ranks: Array  # as printed; or from a score, among all the rows that have one

    def to_dict(self) -> dict[str, Any]:
        figures = {"direction": self.direction, "rows": self.rows, "spearman": self.spearman}
        return {"name": str(self.name), **figures, "moves": to_json_records(self.moves)}


def compare_with_published(
    table: Table, options: RankOptions, ranks: Array, periods: Periods, labels: pd.Series | None
) -> Comparison:
    name = find_column(options.compare, list(table.frame.columns))
    theirs = parse_published_values(table, name)
    is_shared = ~(np.isnan(ranks) | np.isnan(theirs))
    if len(np.unique(theirs[is_shared])) < 2:
        raise InputError(
            f"{quote_text(name)} does not tell the ranked rows apart: nothing to compare."
        )
    is_rank = has_rank_name(name) or (may_be_rank_values(theirs) and spearman(theirs, ranks) > 0)
    direction = options.direction_of_compared or (-1 if is_rank else 1)
    merits = pd.Series(direction * theirs).rank().to_numpy()
    here = _middle_places(np.where(is_shared, -ranks, np.nan), periods)
    published = _middle_places(np.where(is_shared, merits, np.nan), periods)
    agreement = spearman(here, published)
    if agreement < -MIN_SURE_CORRELATION:
        raise _running_against(name, direction, agreement)
    distances = np.abs(published - here)
    largest = np.argsort(-distances, kind="stable")[:_MOST_MOVES]
    largest = largest[distances[largest] > 0]

    ids = labels_to_ids(None if labels is None else labels.iloc[largest], len(largest))
    moves = pd.DataFrame({"row": table.positions[largest], "id": pd.Series(ids, dtype=object)})
    if periods.names:
        moves["period"] = [periods.names[code] for code in periods.codes[largest]]
    moves["rank"] = here[largest].astype(int)
    moves["published"] = published[largest].astype(int)
    moves["move"] = moves["published"] - moves["rank"]
    return Comparison(
        name=name,
        direction=direction,
        rows=int(is_shared.sum()),
        spearman=agreement,
        moves=moves,
        _moved_rows=largest,
        _published_ranks=theirs if is_rank else periods.compute_ranks(merits, is_unscaled=False),
    )


def _middle_places(merits: Array, periods: Periods) -> Array:
    """Were a band's rows all given its best place, every large move would be a fall."""
    return np.floor(pd.Series(-merits).groupby(periods.codes).rank().to_numpy())


def _running_against(name: Name, direction: int, agreement: float) -> InputError:
    other_way = format_option(f"{DIRECTION_WORDS[-direction]}_is_better", name)
    return InputError(
        f"The ranking runs against {quote_text(name)} (Spearman {agreement:.2f}). If a "
        f"{DIRECTION_WORDS[-direction]} {quote_text(name)} comes first, add {other_way}. Otherwise the ranking "
        "is upside down: turn the directions that you gave."
    )
