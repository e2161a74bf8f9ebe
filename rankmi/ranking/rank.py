"""`rank`: score the rows by the weighted mean of their percentile ranks."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rankmi.attributes.frames import TableLike, as_ids, name_index, row_labels
from rankmi.attributes.percentiles import percentiles
from rankmi.attributes.ties import places
from rankmi.errors import require_count, warn
from rankmi.kernels.columns import Array
from rankmi.names import ColumnNames, Name, counted, quoted
from rankmi.ranking.intervals import interval_ends
from rankmi.ranking.scorer import Scorer
from rankmi.ranking.weights import Weights, check_weights, weigh
from rankmi.results import Plottable, records
from rankmi.selection.directions import WORDS, Orientation
from rankmi.selection.halves import Half, on_halves
from rankmi.selection.options import K, Options
from rankmi.selection.pipeline import Decision, decide
from rankmi.signatures import takes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Ranking(Plottable):
    """What `rank` and `report` return.

    Attributes
    ----------
    table : DataFrame
        `rank`, `score` and `coverage`, and with intervals `rank_low` and `rank_high`, in the
        input's index and row order.
    weights, directions : Series
        By attribute, heaviest first. The weights sum to 1.
    direction_sure : Series
        Whether the attribute agrees with the others well enough for its direction to be trusted.
    orientation : Orientation
        The `name` and `direction` of the column that turned the whole, and if that was `assumed`.
    method : str
    rows, skipped, warnings
        The rows that took part, the reason for each other column, and the notes.

    Examples
    --------
    >>> ranking = rank("sample_data/countries.csv", lower_is_better="birth_rate")
    >>> ranking.to_frame()["id"][0]
    'Monaco'
    """

    method: str
    table: pd.DataFrame
    weights: pd.Series
    directions: pd.Series
    direction_sure: pd.Series
    orientation: Orientation
    _positions: Array
    _labels: pd.Series | None  # made text only when shown: a million cost more than the ranking

    def to_frame(self) -> pd.DataFrame:
        frame = self.table.reset_index(drop=True)
        frame.insert(0, "id", pd.Series(as_ids(self._labels, len(frame)), dtype=object))
        frame.insert(0, "row", self._positions)
        return frame.sort_values("rank", kind="stable", ignore_index=True)

    def footnotes(self) -> list[str]:
        shown = zip(self.weights.head(40).items(), self.directions, strict=False)
        weights = (
            f"{name} {weight:.1%} ({WORDS.get(direction, 'neither')} is better)"
            for (name, weight), direction in shown
        )
        return [f"Weights: {'; '.join(weights)}", self.orientation.sentence]

    def _fields(self) -> dict[str, Any]:
        attributes = {
            "name": [str(name) for name in self.weights.index],
            "direction": self.directions.array,
            "weight": self.weights.array,
            "direction_sure": self.direction_sure.array,
        }
        return {
            "method": self.method,
            "orientation": self.orientation.to_dict(),
            "attributes": records(pd.DataFrame(attributes)),
            "ranking": records(self.to_frame()),
        }


@dataclass(frozen=True, kw_only=True)
class RankingOptions(Options):
    """
    weight : dict, optional
        Weights that replace the attributes' own, on the scale where the top robust score is 1.
    intervals : int
        Give each rank a 90% interval, from this many draws.
    """

    weight: Mapping[Name, float] | None = None
    intervals: int | None = 0

    twins_count_once: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("intervals", self.intervals or 0, 0)
        check_weights(self.given_weights)

    def named(self) -> list[Name]:
        return super().named() + list(self.given_weights.keys())

    @property
    def given_weights(self) -> Mapping[Name, float]:
        return {} if self.weight is None else self.weight


@dataclass(frozen=True)
class RankOptions(RankingOptions):
    """These may be given by position."""

    k: K = None
    higher_is_better: ColumnNames = ()
    lower_is_better: ColumnNames = ()


@takes(RankOptions)
def rank(data: TableLike, options: RankOptions) -> Ranking:
    """Rank the rows by k attributes, weighted by how well each agrees with the others.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Ranking

    Raises
    ------
    InputError
        If the table or an option cannot be used.

    Examples
    --------
    >>> table = pd.DataFrame({"pay": [3, 1, 4, 2], "hours": [38, 45, 35, 47]})
    >>> rank(table, higher_is_better="pay").table["rank"].tolist()
    [2, 3, 1, 3]
    """
    decision = decide(data, options)
    weights = weigh(decision, options.given_weights)
    ranking = ranking_of(decision, weights, on_halves(decision, options.intervals or 0))
    warn(ranking.warnings)
    return ranking


def all_percentiles(decision: Decision) -> Array:
    columns = decision.attributes.columns
    return np.array([percentiles(columns, column) for column in range(columns.width)])


def ranking_of(decision: Decision, weights: Weights, halves: list[Half]) -> Ranking:
    attributes, signs = decision.attributes, decision.directions.signs
    warnings = list(dict.fromkeys(decision.warnings + weights.warnings))
    standings = all_percentiles(decision)
    scores, coverage = Scorer(weights.shares, signs).scores(standings)
    ranks = places(scores)
    columns = {"rank": ranks, "score": scores, "coverage": coverage}
    if halves:
        scorers = (_scorer_of(half, decision, weights) for half in halves)
        unless_ranked = np.where(np.isnan(ranks), np.nan, 0)
        redrawn = (places(scorer.scores(standings)[0] + unless_ranked) for scorer in scorers)
        columns["rank_low"], columns["rank_high"] = interval_ends(redrawn, len(halves), ranks)
    if weights.in_use and (unranked := int(np.isnan(scores).sum())):
        warnings.append(
            f"No rank for {counted(unranked, 'row')} with under half of the weight present."
        )
    frame, orientation = attributes.table.frame, decision.directions.orientation
    labels = row_labels(frame, attributes.label)
    if orientation.assumed and not np.isnan(ranks).all():
        ends = attributes.rows[[np.nanargmin(ranks), np.nanargmax(ranks)]]
        first, last = (
            f"row {attributes.table.positions[row]}" if labels is None else quoted(labels.iloc[row])
            for row in ends
        )
        warnings.append(
            f"Assumed that {orientation.claim}, which puts {first} first and {last} last. "
            f"If that is upside down, use {orientation.way_to_turn}."
        )
    table = pd.DataFrame(columns, attributes.rows).reindex(range(len(frame)))
    table = table.fillna({"coverage": 0})
    table = table.astype({key: "Int64" for key in columns if key.startswith("rank")})
    index = name_index([attributes.names[column] for column in weights.in_use])
    return Ranking(
        rows=len(attributes.rows),
        skipped=attributes.skipped,
        warnings=warnings,
        method=decision.picker.method,
        table=table.set_axis(frame.index),
        weights=pd.Series(weights.shares[weights.in_use], index, name="weight"),
        directions=pd.Series(signs[weights.in_use], index, name="direction"),
        direction_sure=pd.Series(decision.directions.is_sure[weights.in_use], index),
        orientation=orientation,
        _positions=attributes.table.positions,
        _labels=labels,
    )


def _scorer_of(half: Half, decision: Decision, weights: Weights) -> Scorer:
    """The half's own weights and signs, turned as the whole was, under what the user named."""
    assert half.weights is not None
    whole = decision.directions
    signs = half.signs * np.copysign(1, (half.signs * whole.signs * weights.shares).sum())
    signs[whole.named] = whole.signs[whole.named]
    own = half.weights.copy()
    own[list(weights.given)] = list(weights.given.values())
    return Scorer(own / (own.max() or 1.0), signs)
