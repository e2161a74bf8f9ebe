"""`rank`: score the rows by the weighted mean of their percentile ranks."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Unpack

import numpy as np
import pandas as pd

from rankmi.attributes import Attributes, ColumnOptions, prepare
from rankmi.engine.progress import tracked
from rankmi.engine.runners import runner_for
from rankmi.errors import InputError, warn
from rankmi.kernels.columns import Array
from rankmi.names import Name, counted, listed, quoted
from rankmi.ranks import best_first, mean_percentiles, tie_groups
from rankmi.results import Result, records
from rankmi.selection.choice import shared_weights
from rankmi.selection.directions import Orientation, named_directions
from rankmi.selection.resampling import on_halves
from rankmi.selection.selecting import Choice, K, check_options, choose

_TAIL = 0.05  # left outside each end of a rank interval


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Ranking(Result):
    """`table` has `rank`, `score` and `coverage`, and on request `rank_low` and `rank_high`, in the
    input's index and row order. `weights`, which sum to 1, and `directions` are by attribute."""

    method: str
    table: pd.DataFrame
    weights: pd.Series
    directions: pd.Series
    _orientation: Orientation
    _positions: Array
    _ids: Callable[[], list[str | None]]  # lazy, as a million labels cost more than the ranking

    def to_frame(self) -> pd.DataFrame:
        frame = self.table.reset_index(drop=True)
        frame.insert(0, "id", pd.Series(self._ids(), dtype=object))
        frame.insert(0, "row", self._positions)
        return frame.sort_values("rank", kind="stable", ignore_index=True)

    def _fields(self) -> dict[str, Any]:
        names = [str(name) for name in self.weights.index]
        attributes = {
            "name": names,
            "direction": self.directions.array,
            "weight": self.weights.array,
        }
        return {
            "method": self.method,
            "orientation": self._orientation.to_dict(),
            "attributes": records(pd.DataFrame(attributes)),
            "ranking": records(self.to_frame()),
        }


def rank(
    data: Any,
    k: K = None,
    higher_is_better: Any = (),
    lower_is_better: Any = (),
    *,
    method: str = "robust",
    target: Any = None,
    weight: Mapping[Name, float] | None = None,
    intervals: int = 0,
    anchor: Name | None = None,
    random_state: int = 0,
    n_jobs: int | None = None,
    client: Any = None,
    **options: Unpack[ColumnOptions],
) -> Ranking:
    """Rank the rows by k attributes (default: all), weighted by their robust scores.

    `weight` replaces attributes' weights, on the scale where the top robust score is 1.
    `intervals` is a number of half-samples, which give each rank a 90% interval.

    >>> table = pd.DataFrame({"pay": [3, 1, 4, 2], "hours": [38, 45, 35, 47]})
    >>> rank(table, higher_is_better="pay").table["rank"].tolist()
    [2, 3, 1, 3]
    """
    check_options(k, method, random_state, intervals=intervals)
    runner = runner_for(n_jobs, client)
    found = prepare(data, target, n_jobs, **options)
    named = named_directions(found, higher_is_better, lower_is_better, anchor)
    given = given_weights(found, weight)
    choice = choose(found, k, method, named, random_state, runner, twins_once=True)
    halves = on_halves(choice.chooser, choice.chosen, intervals, random_state, weigh=True)
    ranking = ranking_of(choice, named, given, halves)
    warn(ranking.warnings)
    return ranking


def given_weights(found: Attributes, weight: Mapping[Name, float] | None) -> dict[int, float]:
    given: dict[int, float] = {}
    for name, value in ({} if weight is None else weight).items():
        if not isinstance(value, Real) or not 0 <= value < math.inf:
            raise InputError(f"The weight of {quoted(name)} must be 0 or more, not {value!r}.")
        given[found.position(name)] = float(value)
    return given


def ranking_of(
    choice: Choice, named: dict[int, int], given: dict[int, float], halves: Array
) -> Ranking:
    found, robust, directions = choice.found, choice.chooser.robust, choice.orientation.directions
    warnings = list(dict.fromkeys(choice.warnings + robust.warnings))
    chosen = np.isin(np.arange(len(found.names)), choice.chosen)
    weights = shared_weights(robust, robust.scoring.scores, chosen)
    if chosen.any() and not robust.scoring.scores[chosen].any():
        warnings.append("With no agreement to go by, the attributes are weighed equally.")
    weights[list(given)], chosen[list(given)] = list(given.values()), True
    if unknown := [found.names[c] for c in np.flatnonzero((directions == 0) & (weights > 0))]:
        warnings.append(
            f"No direction could be found for {listed(unknown)}, so no weight is given. "
            "Name one with --higher-is-better or --lower-is-better."
        )
    weights[directions == 0] = 0
    if chosen.any() and not weights.any():
        raise InputError("Every weight is 0, so nothing is left to rank by. Check --weight.")
    weights /= weights.sum() or 1.0

    scores, coverage = mean_percentiles(found.columns, weights * directions)
    ranks = ranks_of(scores)
    columns = {"rank": ranks, "score": scores, "coverage": coverage}
    if len(halves):
        columns["rank_low"], columns["rank_high"] = _intervals(
            choice, named, given, halves, weights, ranks
        )
    if weights.any() and (unranked := int(np.isnan(scores).sum())):
        warnings.append(
            f"No rank for {counted(unranked, 'row')} with under half of the weight present."
        )
    table = (
        pd.DataFrame(columns, found.rows).reindex(range(len(found.table))).fillna({"coverage": 0})
    )
    table = table.astype({key: "Int64" for key in columns if key.startswith("rank")})

    shown = [column for column in best_first(weights) if chosen[column]]
    index = pd.Index([found.names[column] for column in shown], tupleize_cols=False)
    return Ranking(
        rows=len(found.rows),
        skipped=found.skipped,
        warnings=warnings,
        method=choice.chooser.method,
        table=table.set_axis(found.table.index),
        weights=pd.Series(weights[shown], index, name="weight"),
        directions=pd.Series(directions[shown], index, name="direction"),
        _orientation=choice.orientation,
        _positions=found.positions,
        _ids=found.ids,
    )


def ranks_of(scores: Array) -> Array:
    """From 1, with equal scores sharing the best rank, and NaN for NaN."""
    groups = tie_groups(scores)
    sizes = np.bincount(groups)
    return np.where(np.isnan(scores), np.nan, (sizes.cumsum() - sizes + 1)[groups])


def _intervals(
    choice: Choice,
    named: dict[int, int],
    given: dict[int, float],
    halves: Array,
    full_weights: Array,
    full_ranks: Array,
) -> tuple[Array, Array]:
    """Each half-sample gives a selection, weights and directions, by which all rows are ranked."""
    if not full_weights.any():
        return full_ranks, full_ranks
    directions, fixed = choice.orientation.directions, [column for column in named if column >= 0]
    # Only the ranks in each tail are kept: a tenth of the memory that all the draws would take.
    kept = int(_TAIL * len(halves)) + 1
    lowest, highest = np.full((2, kept, len(full_ranks)), np.inf, np.float32)
    for _, weights, signs in tracked(halves, "Ranking again", len(halves)):
        signs = signs * np.copysign(1, (signs * directions * full_weights).sum())
        signs[fixed], weights = directions[fixed], weights.copy()
        weights[list(given)] = list(given.values())
        ranks = ranks_of(mean_percentiles(choice.found.columns, weights * signs)[0])
        ranks = np.where(np.isnan(ranks), full_ranks, ranks)
        for tail, entering in ((lowest, ranks), (highest, -ranks)):
            for level in tail:
                level[:], entering = np.minimum(level, entering), np.maximum(level, entering)
    return np.minimum(lowest[-1], full_ranks), np.maximum(-highest[-1], full_ranks)
