"""`rank`: score the rows by a weighted mean of their standings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.attributes.frames import TableLike
from rankmi.attributes.provenance import provenance_of
from rankmi.attributes.roles import Target
from rankmi.attributes.table_options import MissingRule
from rankmi.engine.runners import Client
from rankmi.errors import warn
from rankmi.files import FilePath, paths_among
from rankmi.keywords import describe
from rankmi.names import ColumnNames, Name
from rankmi.ranking.comparison import compare
from rankmi.ranking.rank_options import FrameworkLike, RankingOptions, Variation
from rankmi.ranking.result import Ranking
from rankmi.ranking.weights import Weigher
from rankmi.scoring.draws import redrawn_scores, what_can_vary
from rankmi.scoring.index import Index, index_of
from rankmi.scoring.intervals import interval_ends
from rankmi.scoring.rules import Aggregate, Fill, ScaleKind
from rankmi.selection.choice import K, on_halves
from rankmi.selection.choice_options import Method


def rank(
    data: TableLike,
    k: K = "auto",
    higher_is_better: ColumnNames = (),
    lower_is_better: ColumnNames = (),
    *,
    method: Method = "robust",
    target: Target = None,
    framework: FrameworkLike | None = None,
    basis: FilePath | None = None,
    weight: Mapping[Name, float | str] | None = None,
    scale: ScaleKind | None = None,
    aggregate: Aggregate | None = None,
    fill: Fill | None = None,
    min_coverage: float | None = None,
    intervals: int | None = 0,
    vary: Variation | Sequence[Variation] = (),
    compare: Name | None = None,
    group: Name | None = None,
    id: Name | None = None,
    columns: ColumnNames = None,
    exclude: ColumnNames = (),
    time: Name | None = None,
    missing: MissingRule = "pairwise",
    min_overlap: int | None = None,
    n_jobs: int | None = None,
    random_state: int = 0,
    client: Client | None = None,
) -> Ranking:
    """Rank the rows: by the attributes that agree, by your own framework, or by a saved basis.

    Parameters
    ----------
    intervals : int
        Give each rank a 90% interval, from this many draws.
    Those that it shares with other functions are listed by `help`.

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
    options = RankingOptions.of(locals())
    ranking = ranking_of(index_of(data, options), options, intervals or 0)
    warn(ranking.warnings)
    return ranking


describe(rank)


def ranking_of(index: Index, options: RankingOptions, draws: int) -> Ranking:
    formula = index.composite.formula
    table = index.origin.table
    periods = index.periods
    notes = list(index.notes)
    columns = {"rank": index.ranks, "score": index.scores.score, "coverage": index.scores.coverage}
    varied: list[Variation] = []
    if draws:
        varied = what_can_vary(options.variations, index.composite, index.is_learnt)
        redrawn = _redrawn_ranks(index, varied, draws, options.seed)
        columns["rank_low"], columns["rank_high"] = interval_ends(redrawn, draws, index.ranks)
        notes += _on_empty_intervals(index, varied)
    if periods.names and index.labels is not None:
        columns["period"] = np.array(periods.names, object)[periods.codes]
        columns["change"], columns["comparable_change"] = periods.changes(index.ranks, index.labels)
    if basis := index.origin.basis:
        columns["basis_rank"] = basis.ranks_of(index.scores.score, formula.is_unscaled)
    comparison = None
    if options.compare is not None:
        comparison = compare(table, options, index.ranks, periods, index.labels)

    resolved = asdict(formula.rules) | {"intervals": draws, "vary": options.variations}
    group_names = [group.name for group in formula.groups]
    return Ranking(
        rows=index.origin.rows,
        skipped=index.origin.skipped,
        warnings=notes,
        provenance=provenance_of(table, options, **resolved),
        table=_as_frame(columns, table.frame.index),
        group_scores=pd.DataFrame(index.scores.groups.T, table.frame.index, group_names),
        varied=varied,
        comparison=comparison,
        _composite=index.composite,
        _periods=periods,
        has_left_out=bool(index.plan and index.plan.left_out),
        _inputs=table.paths + paths_among(options.framework, options.basis),
        _positions=table.positions,
        _labels=index.labels,
    )


def _redrawn_ranks(index: Index, varied: list[Variation], draws: int, seed: int) -> Iterator[Array]:
    relearnt = []
    if (plan := index.plan) and "rows" in varied:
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
