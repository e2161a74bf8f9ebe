"""An index laid over a table, checked, with its rows ranked: what rank, audit and report share."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rankmi.attributes.frames import TableLike, row_labels, row_name
from rankmi.engine.progress import tracked
from rankmi.errors import InputError
from rankmi.kernels.columns import Array
from rankmi.names import Name, counted, listed, quoted
from rankmi.ranking.basis import composite_by_basis
from rankmi.ranking.composite import Composite, Origin
from rankmi.ranking.frameworks.index import composite_by_framework
from rankmi.ranking.options import RankingOptions
from rankmi.ranking.periods import Periods, periods_of
from rankmi.ranking.rules import Rules
from rankmi.ranking.scales import LARGEST
from rankmi.ranking.scorer import Scores
from rankmi.ranking.weights import Weighing, composite_by_selection, weigh
from rankmi.selection.pipeline import decide
from rankmi.spelling import file_option, option


@dataclass(frozen=True)
class Index:
    composite: Composite
    origin: Origin
    weighing: Weighing | None  # if a selection made it
    labels: pd.Series | None
    periods: Periods
    scores: Scores
    ranks: Array
    warnings: list[str]

    def ranks_by(self, scores: Array) -> Array:
        """Of the rows that have a rank of their own, so that the others displace none."""
        is_unscaled = self.composite.formula.rules.scale == "none"
        return self.periods.ranks(np.where(np.isnan(self.ranks), np.nan, scores), is_unscaled)

    def moves_without(self, nodes: list[int]) -> pd.DataFrame:
        """The `mean` and the `most` places that rows move when each node is left out."""
        scores = self.composite.formula.scorer.scores_without(self.composite.standings, nodes)
        moves = []
        for score in tracked(scores, "Leaving each attribute out", len(nodes)):
            distances = np.abs(self.ranks_by(score) - self.ranks)
            distances = distances[~np.isnan(distances)]
            moves.append([distances.mean(), distances.max()] if len(distances) else [np.nan] * 2)
        return pd.DataFrame(moves, nodes, ["mean", "most"], dtype=float)


def index_of(data: TableLike, options: RankingOptions) -> Index:
    if options.basis is not None:
        return index_from(*composite_by_basis(data, options.basis, options), options.time)
    if options.framework is not None:
        return index_from(*composite_by_framework(data, options), options.time)
    weighing = weigh(decide(data, options), options)
    return index_from(
        *composite_by_selection(weighing, Rules(**options.given_rules)), options.time, weighing
    )


def index_from(
    composite: Composite, origin: Origin, time: Name | None, weighing: Weighing | None = None
) -> Index:
    scorer, frame = composite.formula.scorer, origin.table.frame
    _check_values(composite, origin)
    labels = row_labels(frame, origin.label)
    periods, notes = (
        (Periods.one(len(frame)), []) if time is None else periods_of(origin, time, labels)
    )
    scores = scorer.scores(composite.standings)
    ranks = periods.ranks(scores.score, is_unscaled=composite.formula.rules.scale == "none")
    warnings = origin.warnings + notes + _cautions(composite, origin, scores, ranks, periods)
    return Index(composite, origin, weighing, labels, periods, scores, ranks, warnings)


def _check_values(composite: Composite, origin: Origin) -> None:
    formula, scorer = composite.formula, composite.formula.scorer
    by_percentile = option("scale", "percentile")

    def first_of(is_unusable: Array) -> str:
        return row_name(origin.table, origin.label, int(is_unusable.argmax()))

    for column in np.flatnonzero(scorer.weights[: len(formula.names)]).tolist():
        name = quoted(formula.names[column])
        if composite.formula.rules.scale != "percentile":
            is_huge = np.abs(composite.ratios(column)) > LARGEST
            if is_huge.any():
                raise InputError(
                    f"Column {name} is {composite.values[column, is_huge.argmax()]} for "
                    f"{first_of(is_huge)}, which {option('scale', formula.rules.scale)} cannot "
                    f"take. Use {by_percentile}, or {file_option('na_values')}."
                )
        if composite.formula.rules.aggregate == "geometric":
            is_negative = composite.standings[column] < 0
            if is_negative.any():
                raise InputError(
                    f"Column {name} gives {first_of(is_negative)} a negative standing, which a "
                    f"geometric mean cannot take. Use {by_percentile}."
                )


def _cautions(
    composite: Composite, origin: Origin, scores: Scores, ranks: Array, periods: Periods
) -> list[str]:
    formula, rules, cautions = composite.formula, composite.formula.rules, []
    if rules.aggregate == "geometric" and (sunk := int((scores.score == 0).sum())):
        has_zero = (formula.scorer.filled(composite.standings) == 0).any(axis=1)
        names = listed(formula.names[column] for column in np.flatnonzero(has_zero))
        cautions.append(
            f"Standings of zero, in {names}, sink {counted(sunk, 'row')} to a geometric mean of 0. "
            f"{option('scale', 'percentile')} has no zero."
        )
    if formula.names and (unranked := origin.rows - int(np.count_nonzero(ranks > 0))):
        least = "half" if rules.min_coverage == 0.5 else f"{rules.min_coverage:.0%}"
        cautions.append(
            f"No rank for {counted(unranked, 'row')} with under {least} of the weight present."
        )
    latest = periods.members[-1]
    if formula.orientation.assumed and not np.isnan(ranks[latest]).all():
        ends = latest[[np.nanargmin(ranks[latest]), np.nanargmax(ranks[latest])]]
        first, last = (row_name(origin.table, origin.label, row) for row in ends.tolist())
        way_on = "make the basis again with" if origin.is_by_basis else "use"
        cautions.append(
            f"{formula.orientation.assumption}, which puts {first} first and {last} last. "
            f"If that is upside down, {way_on} {formula.orientation.way_to_turn}."
        )
    return cautions
