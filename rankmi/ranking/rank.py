"""`rank`: score the rows by a weighted mean of their standings."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Unpack

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.errors import warn
from rankmi.features.provenance import provenance_of
from rankmi.files import paths_among
from rankmi.io.frames import TableLike
from rankmi.names import ColumnNames
from rankmi.options import describe
from rankmi.ranking.comparison import compare
from rankmi.ranking.frameworks.basis import index_by_basis
from rankmi.ranking.frameworks.building import index_by_framework
from rankmi.ranking.options import RankingKeywords, RankingOptions
from rankmi.ranking.plan import Plan, plan_for
from rankmi.ranking.result import Ranking
from rankmi.ranking.scoring.draws import Variation, redrawn_scores, what_can_vary
from rankmi.ranking.scoring.index import Index
from rankmi.ranking.scoring.intervals import interval_ends
from rankmi.ranking.weights import Weigher, index_by_plan
from rankmi.selection.choice import K, on_halves


def rank(
    data: TableLike,
    k: K = "auto",
    higher_is_better: ColumnNames = (),
    lower_is_better: ColumnNames = (),
    **options: Unpack[RankingKeywords],
) -> Ranking:
    """Rank the rows: by the attributes that agree, by your own framework, or by a saved basis.

    Returns
    -------
    Ranking

    Raises
    ------
    InputError
        If the table, the framework, the basis or an option cannot be used.

    Examples
    --------
    >>> table = pd.DataFrame({"pay": [3, 1, 4, 2], "hours": [38, 45, 35, 47]})
    >>> rank(table, higher_is_better="pay", lower_is_better="hours").table["rank"].tolist()
    [2, 3, 1, 3]
    """
    wanted = RankingOptions(
        k=k, higher_is_better=higher_is_better, lower_is_better=lower_is_better, **options
    )
    ranking = ranking_of(*index_of(data, wanted), wanted, wanted.intervals or 0)
    warn(ranking.warnings)
    return ranking


describe(rank, RankingOptions)


def index_of(data: TableLike, options: RankingOptions) -> tuple[Index, Plan | None]:
    """A basis and a framework say themselves what to use, so they need no plan."""
    if options.basis is not None:
        return index_by_basis(data, options.basis, options), None
    if options.framework is not None:
        return index_by_framework(data, options), None
    plan = plan_for(data, options)
    return index_by_plan(plan, options.rules, options.time), plan


def ranking_of(index: Index, plan: Plan | None, options: RankingOptions, draws: int) -> Ranking:
    formula = index.composite.formula
    table = index.table
    periods = index.periods
    notes = list(index.notes)
    columns = {"rank": index.ranks, "score": index.scores.score, "coverage": index.scores.coverage}
    varied: list[Variation] = []
    if draws:
        varied = what_can_vary(options.variations, index.composite, bool(plan and plan.is_learnt))
        redrawn = _redrawn_ranks(index, plan, varied, draws, options.seed)
        columns["rank_low"], columns["rank_high"] = interval_ends(redrawn, draws, index.ranks)
        notes += _on_empty_intervals(index, varied)
    if periods.names and index.labels is not None:
        columns["period"] = np.array(periods.names, object)[periods.codes]
        columns["change"], columns["comparable_change"] = periods.changes(index.ranks, index.labels)
    if basis := index.basis:
        columns["basis_rank"] = basis.ranks_of(index.scores.score, formula.is_unscaled)
    comparison = None
    if options.compare is not None:
        comparison = compare(table, options, index.ranks, periods, index.labels)

    resolved = asdict(formula.rules) | {"intervals": draws, "vary": options.variations}
    group_names = [group.name for group in formula.groups]
    return Ranking(
        rows=index.rows,
        skipped=index.skipped,
        warnings=notes,
        provenance=provenance_of(table, options, **resolved),
        table=_as_frame(columns, table.frame.index),
        group_scores=pd.DataFrame(index.scores.groups.T, table.frame.index, group_names),
        varied=varied,
        comparison=comparison,
        _composite=index.composite,
        _periods=periods,
        has_left_out=bool(plan and plan.left_out),
        _inputs=table.paths + paths_among(options.framework, options.basis),
        _positions=table.positions,
        _labels=index.labels,
    )


def _redrawn_ranks(
    index: Index, plan: Plan | None, varied: list[Variation], draws: int, seed: int
) -> Iterator[Array]:
    relearnt = []
    if plan and "rows" in varied:
        position = {name: column for column, name in enumerate(plan.attributes.names)}
        weigher = Weigher.of(plan, [position[name] for name in index.composite.formula.names])
        relearnt = on_halves(plan.picker.problem, weigher.on_half, draws, seed)
    return map(index.ranks_by, redrawn_scores(index.composite, relearnt, varied, draws, seed))


def _on_empty_intervals(index: Index, varied: list[Variation]) -> list[str]:
    if varied or np.isnan(index.ranks).all():
        return []
    return ["What the intervals were to vary is fixed here, so their width says nothing."]


def _as_frame(columns: dict[str, Array], index: pd.Index) -> pd.DataFrame:
    whole_numbers = [key for key in columns if "rank" in key or "change" in key]
    return pd.DataFrame(columns, index).astype(dict.fromkeys(whole_numbers, "Int64"))
