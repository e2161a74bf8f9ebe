"""An index laid over a table, checked, with its rows ranked: what rank, audit and report share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.engine.progress import tracked
from rankmi.errors import InputError
from rankmi.features.known import Known
from rankmi.features.prepare import Attributes
from rankmi.io.frames import row_labels, row_name
from rankmi.io.table import Table
from rankmi.names import Name, counted, listed, quoted
from rankmi.ranking.scoring.composite import Composite, Saved
from rankmi.ranking.scoring.formula import Formula
from rankmi.ranking.scoring.periods import Periods, check_one_period, periods_of
from rankmi.ranking.scoring.rescorer import scores_without
from rankmi.ranking.scoring.rules import Rules
from rankmi.ranking.scoring.scales import LARGEST
from rankmi.ranking.scoring.scorer import Scores
from rankmi.spelling import option


@dataclass(frozen=True)
class Index:
    composite: Composite
    table: Table
    rows: int  # that take part
    label: Name | None
    skipped: dict[Name, str]
    basis: Saved | None
    labels: pd.Series | None
    periods: Periods
    scores: Scores
    ranks: Array
    notes: list[str]

    def ranks_by(self, scores: Array) -> Array:
        """Of the rows that have a rank of their own, so that the others displace none."""
        is_unscaled = self.composite.formula.is_unscaled
        return self.periods.ranks(np.where(np.isnan(self.ranks), np.nan, scores), is_unscaled)

    def moves_without(self, nodes: list[int]) -> pd.DataFrame:
        """The `mean` and the `most` places that rows move when each node is left out."""
        scores = scores_without(self.composite.formula.scorer, self.composite.standings, nodes)
        moves = []
        for score in tracked(scores, "Leaving each attribute out", len(nodes)):
            distances = np.abs(self.ranks_by(score) - self.ranks)
            distances = distances[~np.isnan(distances)]
            moves.append([distances.mean(), distances.max()] if len(distances) else [np.nan] * 2)
        return pd.DataFrame(moves, nodes, ["mean", "most"], dtype=float)


def index_over(
    taken: Attributes | Known,
    composite: Composite,
    notes: list[str],
    time: Name | None,
    basis: Saved | None = None,
) -> Index:
    """`taken` says which rows and columns of the table take part."""
    formula = composite.formula
    table = taken.table
    name_of = partial(row_name, table, taken.label)
    _check_values(composite, name_of)
    labels = row_labels(table, taken.label)
    if time is None:
        check_one_period(table, taken.label, formula.names)
        periods = Periods.one(len(table.frame))
    else:
        periods = periods_of(table, taken.label, time)
    scores = formula.scorer.scores(composite.standings)
    factors = _under_geometric_means(composite, scores)
    _check_not_negative(factors, name_of)
    ranks = periods.ranks(scores.score, formula.is_unscaled)
    rows = len(taken.rows)
    return Index(
        composite=composite,
        table=table,
        rows=rows,
        label=taken.label,
        skipped=taken.skipped,
        basis=basis,
        labels=labels,
        periods=periods,
        scores=scores,
        ranks=ranks,
        notes=_on_zeros(factors, formula) + notes + _on_unranked(formula.rules, rows, ranks),
    )


def _check_values(composite: Composite, name_of: Callable[[int], str]) -> None:
    for place, indicator in enumerate(composite.formula.indicators):
        if not indicator.weight:
            continue
        ratios = composite.ratios(place)
        treated = indicator.treated(ratios)
        if indicator.transform:
            is_unusable = ~np.isnan(ratios) & ~(treated > -np.inf)
            way_on = f"{indicator.transform} cannot take. Mend it, or give goalposts that clip it."
            _refuse_any(is_unusable, indicator.name, ratios, name_of, way_on)
        if indicator.kind != "percentile":
            way_on = (
                f"{option('scale', indicator.kind)} cannot take. Use "
                f"{option('scale', 'percentile')}, or {option('na_values')}."
            )
            _refuse_any(np.abs(treated) > LARGEST, indicator.name, ratios, name_of, way_on)


def _refuse_any(
    is_unusable: Array, name: Name, values: Array, name_of: Callable[[int], str], why: str
) -> None:
    if is_unusable.any():
        row = int(is_unusable.argmax())
        label = name_of(row)
        raise InputError(f"Column {quoted(name)} is {values[row]:g} for {label}, which {why}")


def _under_geometric_means(composite: Composite, scores: Scores) -> dict[Name, Array]:
    """The standings of the attributes, and the scores of the groups, that enter one."""
    formula = composite.formula
    scorer = formula.scorer
    if not scorer.is_geometric.any():
        return {}
    every = [*scorer.filled(composite.standings), *scores.groups]
    enters = scorer.is_geometric[scorer.parents] & (scorer.weights > 0)
    return {formula.nodes[node].name: every[node] for node in np.flatnonzero(enters)}


def _check_not_negative(factors: dict[Name, Array], name_of: Callable[[int], str]) -> None:
    for name, standings in factors.items():
        if (standings < 0).any():
            label = name_of(int(np.argmax(standings < 0)))
            raise InputError(
                f"{quoted(name)} gives {label} a negative standing, which a geometric mean "
                f"cannot take. Use {option('scale', 'percentile')}."
            )


def _on_zeros(factors: dict[Name, Array], formula: Formula) -> list[str]:
    zeros = {name: standings == 0 for name, standings in factors.items() if (standings == 0).any()}
    if not zeros:
        return []
    sunk = counted(int(np.any(list(zeros.values()), axis=0).sum()), "row")
    note = f"Standings of zero, in {listed(zeros)}, sink {sunk} to a geometric mean of 0."
    if any(indicator.goalposts for indicator in formula.indicators):
        return [note]
    return [f"{note} {option('scale', 'percentile')} has no zero."]


def _on_unranked(rules: Rules, rows: int, ranks: Array) -> list[str]:
    unranked = rows - int(np.count_nonzero(ranks > 0))
    if not unranked:
        return []
    least = "half" if rules.min_coverage == 0.5 else f"{rules.min_coverage:.0%}"
    return [f"No rank for {counted(unranked, 'row')} with under {least} of the weight present."]
