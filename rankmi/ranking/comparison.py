"""The result beside a published rank or score."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.correlation import spearman
from rankmi.core.signs import SURE
from rankmi.directions.orientation import WORDS
from rankmi.errors import InputError
from rankmi.features.published import published_values
from rankmi.heuristics.column_kinds import may_be_places
from rankmi.heuristics.rank_columns import has_rank_name
from rankmi.io.frames import as_ids
from rankmi.io.table import Table
from rankmi.names import Name, find, quoted
from rankmi.ranking.options import RankOptions
from rankmi.ranking.scoring.periods import Periods
from rankmi.results import records
from rankmi.spelling import option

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
    movers: Array  # their places in the table
    published_ranks: Array  # as printed; or from a score, among all the rows that have one

    def to_dict(self) -> dict[str, Any]:
        figures = {"direction": self.direction, "rows": self.rows, "spearman": self.spearman}
        return {"name": str(self.name), **figures, "moves": records(self.moves)}


def compare(
    table: Table, options: RankOptions, ranks: Array, periods: Periods, labels: pd.Series | None
) -> Comparison:
    name = find(options.compare, list(table.frame.columns))
    theirs = published_values(table, name)
    is_shared = ~(np.isnan(ranks) | np.isnan(theirs))
    if len(np.unique(theirs[is_shared])) < 2:
        raise InputError(f"{quoted(name)} does not tell the ranked rows apart: nothing to compare.")
    is_rank = has_rank_name(name) or (may_be_places(theirs) and spearman(theirs, ranks) > 0)
    direction = options.direction_of_compared or (-1 if is_rank else 1)
    merits = pd.Series(direction * theirs).rank().to_numpy()
    here = _middle_places(np.where(is_shared, -ranks, np.nan), periods)
    published = _middle_places(np.where(is_shared, merits, np.nan), periods)
    agreement = spearman(here, published)
    if agreement < -SURE:
        raise _running_against(name, direction, agreement)
    distances = np.abs(published - here)
    largest = np.argsort(-distances, kind="stable")[:_MOST_MOVES]
    largest = largest[distances[largest] > 0]

    ids = as_ids(None if labels is None else labels.iloc[largest], len(largest))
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
        movers=largest,
        published_ranks=theirs if is_rank else periods.ranks(merits, is_unscaled=False),
    )


def _middle_places(merits: Array, periods: Periods) -> Array:
    """Were a band's rows all given its best place, every large move would be a fall."""
    return np.floor(pd.Series(-merits).groupby(periods.codes).rank().to_numpy())


def _running_against(name: Name, direction: int, agreement: float) -> InputError:
    other_way = option(f"{WORDS[-direction]}_is_better", name)
    return InputError(
        f"The ranking runs against {quoted(name)} (Spearman {agreement:.2f}). If a "
        f"{WORDS[-direction]} {quoted(name)} comes first, add {other_way}. Otherwise the ranking "
        "is upside down: turn the directions that you gave."
    )
