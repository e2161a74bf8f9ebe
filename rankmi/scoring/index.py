"""An index laid over a table, checked, with its rows ranked: what rank, audit and report share."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.attributes.frames import TableLike, row_labels, row_name
from rankmi.engine.progress import tracked
from rankmi.errors import InputError
from rankmi.frameworks.basis import composite_by_basis
from rankmi.frameworks.building import composite_by_framework
from rankmi.names import Name, counted, listed, quoted
from rankmi.ranking.plan import Plan, plan_for
from rankmi.ranking.rank_options import RankingOptions
from rankmi.ranking.weights import composite_by_plan
from rankmi.scoring.composite import Composite, Origin
from rankmi.scoring.formula import Formula
from rankmi.scoring.periods import Periods, check_one_period, periods_of
from rankmi.scoring.rules import Rules
from rankmi.scoring.scales import LARGEST
from rankmi.scoring.scorer import Scores
from rankmi.spelling import file_option, option


@dataclass(frozen=True)
class Index:
    composite: Composite
    origin: Origin
    plan: Plan | None  # unless a framework or a basis made it
    labels: pd.Series | None
    periods: Periods
    scores: Scores
    ranks: Array
    notes: list[str]

    @property
    def is_learnt(self) -> bool:
        """Whether the rows gave the weights."""
        plan = self.plan
        return plan is not None and not set(plan.in_use) <= {*plan.weigh_one, *plan.given}

    def ranks_by(self, scores: Array) -> Array:
        """Of the rows that have a rank of their own, so that the others displace none."""
        is_unscaled = self.composite.formula.is_unscaled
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
    plan = None
    if options.basis is not None:
        composite, origin = composite_by_basis(data, options.basis, options)
    elif options.framework is not None:
        composite, origin = composite_by_framework(data, options)
    else:
        plan = plan_for(data, options)
        composite, origin = composite_by_plan(plan, options.rules)
    return index_from(composite, origin, options.time, plan)


def index_from(
    composite: Composite, origin: Origin, time: Name | None, plan: Plan | None = None
) -> Index:
    formula = composite.formula
    _check_values(composite, origin)
    labels = row_labels(origin.table.frame, origin.label)
    periods = Periods.one(len(origin.table.frame))
    notes = list(origin.notes)
    if time is not None:
        periods = periods_of(origin, time, labels)
    elif plan is None:  # a plan checks before it asks
        check_one_period(origin.table, origin.label, formula.names)
    scores = formula.scorer.scores(composite.standings)
    factors = _under_geometric_means(composite, scores)
    _check_not_negative(factors, origin)
    ranks = periods.ranks(scores.score, formula.is_unscaled)
    notes = _on_zeros(factors, formula) + notes + _on_unranked(formula.rules, origin, ranks)
    return Index(composite, origin, plan, labels, periods, scores, ranks, notes)


def _check_values(composite: Composite, origin: Origin) -> None:
    for place, indicator in enumerate(composite.formula.indicators):
        if not indicator.weight:
            continue
        ratios = composite.ratios(place)
        treated = indicator.treated(ratios)
        if indicator.transform:
            is_unusable = ~np.isnan(ratios) & ~(treated > -np.inf)
            way_on = f"{indicator.transform} cannot take. Mend it, or give goalposts that clip it."
            _refuse_any(is_unusable, indicator.name, ratios, origin, way_on)
        if indicator.kind != "percentile":
            way_on = (
                f"{option('scale', indicator.kind)} cannot take. Use "
                f"{option('scale', 'percentile')}, or {file_option('na_values')}."
            )
            _refuse_any(np.abs(treated) > LARGEST, indicator.name, ratios, origin, way_on)


def _refuse_any(is_unusable: Array, name: Name, values: Array, origin: Origin, why: str) -> None:
    if is_unusable.any():
        row = int(is_unusable.argmax())
        label = row_name(origin.table, origin.label, row)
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


def _check_not_negative(factors: dict[Name, Array], origin: Origin) -> None:
    for name, standings in factors.items():
        if (standings < 0).any():
            label = row_name(origin.table, origin.label, int(np.argmax(standings < 0)))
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


def _on_unranked(rules: Rules, origin: Origin, ranks: Array) -> list[str]:
    unranked = origin.rows - int(np.count_nonzero(ranks > 0))
    if not unranked:
        return []
    least = "half" if rules.min_coverage == 0.5 else f"{rules.min_coverage:.0%}"
    return [f"No rank for {counted(unranked, 'row')} with under {least} of the weight present."]
