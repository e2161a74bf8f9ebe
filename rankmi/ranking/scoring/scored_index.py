"""An index laid over a table, checked, with its rows ranked: what rank, audit and report share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.engine.progress import track_progress
from rankmi.errors import InputError
from rankmi.features.encode import Features
from rankmi.features.saved_columns import SavedColumns
from rankmi.io.frames import describe_row, get_row_labels
from rankmi.io.table import Table
from rankmi.messages import format_option
from rankmi.names import Name, format_count, quote_list, quote_text
from rankmi.ranking.scoring.formula import Formula
from rankmi.ranking.scoring.indicator_data import BasisScores, IndicatorData
from rankmi.ranking.scoring.periods import Periods, build_periods, check_single_period
from rankmi.ranking.scoring.rescorer import compute_leave_one_out_scores
from rankmi.ranking.scoring.rules import ScoringRules
from rankmi.ranking.scoring.scales import MAX_LINEAR_MAGNITUDE
from rankmi.ranking.scoring.scorer import RowScores


@dataclass(frozen=True)
class ScoredIndex:
    data: IndicatorData
    table: Table
    n_rows: int  # that take part
    label: Name | None
    skipped: dict[Name, str]
    basis: BasisScores | None
    labels: pd.Series | None
    periods: Periods
    scores: RowScores
    ranks: Array
    notes: list[str]

    def rank_scores(self, scores: Array) -> Array:
        """Of the rows that have a rank of their own, so that the others displace none."""
        is_unscaled = self.data.formula.is_unscaled
        return self.periods.compute_ranks(
            np.where(np.isnan(self.ranks), np.nan, scores), is_unscaled
        )

    def compute_leave_one_out_shifts(self, nodes: list[int]) -> pd.DataFrame:
        """The `mean` and the `most` places that rows move when each node is left out."""
        scores = compute_leave_one_out_scores(self.data.formula.scorer, self.data.normalised, nodes)
        moves = []
        for score in track_progress(scores, "Leaving each attribute out", len(nodes)):
            distances = np.abs(self.rank_scores(score) - self.ranks)
            distances = distances[~np.isnan(distances)]
            moves.append([distances.mean(), distances.max()] if len(distances) else [np.nan] * 2)
        return pd.DataFrame(moves, nodes, ["mean", "most"], dtype=float)


def build_scored_index(
    taken: Features | SavedColumns,
    composite: IndicatorData,
    notes: list[str],
    time: Name | None,
    basis: BasisScores | None = None,
) -> ScoredIndex:
    """`taken` says which rows and columns of the table take part."""
    formula = composite.formula
    table = taken.table
    name_of = partial(describe_row, table, taken.label)
    _check_values(composite, name_of)
    labels = get_row_labels(table, taken.label)
    if time is None:
        check_single_period(table, taken.label, formula.names)
        periods = Periods.single(len(table.frame))
    else:
        periods = build_periods(table, taken.label, time)
    scores = formula.scorer.compute_scores(composite.normalised)
    factors = _under_geometric_means(composite, scores)
    _check_not_negative(factors, name_of)
    ranks = periods.compute_ranks(scores.score, formula.is_unscaled)
    rows = len(taken.rows)
    return ScoredIndex(
        data=composite,
        table=table,
        n_rows=rows,
        label=taken.label,
        skipped=taken.skipped,
        basis=basis,
        labels=labels,
        periods=periods,
        scores=scores,
        ranks=ranks,
        notes=_on_zeros(factors, formula) + notes + _on_unranked(formula.rules, rows, ranks),
    )


def _check_values(composite: IndicatorData, name_of: Callable[[int], str]) -> None:
    for place, indicator in enumerate(composite.formula.indicators):
        if not indicator.weight:
            continue
        ratios = composite.compute_ratios(place)
        treated = indicator.clip_and_transform(ratios)
        if indicator.transform:
            is_unusable = ~np.isnan(ratios) & ~(treated > -np.inf)
            way_on = f"{indicator.transform} cannot take. Mend it, or give goalposts that clip it."
            _refuse_any(is_unusable, indicator.name, ratios, name_of, way_on)
        if indicator.scale_kind != "percentile":
            way_on = (
                f"{format_option('scale', indicator.scale_kind)} cannot take. Use "
                f"{format_option('scale', 'percentile')}, or {format_option('na_values')}."
            )
            _refuse_any(
                np.abs(treated) > MAX_LINEAR_MAGNITUDE, indicator.name, ratios, name_of, way_on
            )


def _refuse_any(
    is_unusable: Array, name: Name, values: Array, name_of: Callable[[int], str], why: str
) -> None:
    if is_unusable.any():
        row = int(is_unusable.argmax())
        label = name_of(row)
        raise InputError(f"Column {quote_text(name)} is {values[row]:g} for {label}, which {why}")


def _under_geometric_means(composite: IndicatorData, scores: RowScores) -> dict[Name, Array]:
    """The standings of the attributes, and the scores of the groups, that enter one."""
    formula = composite.formula
    scorer = formula.scorer
    if not scorer.is_geometric.any():
        return {}
    every = [*scorer.fill_missing(composite.normalised), *scores.groups]
    enters = scorer.is_geometric[scorer.parents] & (scorer.weights > 0)
    return {formula.nodes[node].name: every[node] for node in np.flatnonzero(enters)}


def _check_not_negative(factors: dict[Name, Array], name_of: Callable[[int], str]) -> None:
    for name, standings in factors.items():
        if (standings < 0).any():
            label = name_of(int(np.argmax(standings < 0)))
            raise InputError(
                f"{quote_text(name)} gives {label} a negative standing, which a geometric mean "
                f"cannot take. Use {format_option('scale', 'percentile')}."
            )


def _on_zeros(factors: dict[Name, Array], formula: Formula) -> list[str]:
    zeros = {name: standings == 0 for name, standings in factors.items() if (standings == 0).any()}
    if not zeros:
        return []
    sunk = format_count(int(np.any(list(zeros.values()), axis=0).sum()), "row")
    note = f"Standings of zero, in {quote_list(zeros)}, sink {sunk} to a geometric mean of 0."
    if any(indicator.goalposts for indicator in formula.indicators):
        return [note]
    return [f"{note} {format_option('scale', 'percentile')} has no zero."]


def _on_unranked(rules: ScoringRules, rows: int, ranks: Array) -> list[str]:
    unranked = rows - int(np.count_nonzero(ranks > 0))
    if not unranked:
        return []
    least = "half" if rules.min_coverage == 0.5 else f"{rules.min_coverage:.0%}"
    return [
        f"No rank for {format_count(unranked, 'row')} with under {least} of the weight present."
    ]
