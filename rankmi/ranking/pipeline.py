"""The main path of a ranking: read, encode, score, pick, orient, weigh, and rank the rows."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.directions.named import resolve_named_directions
from rankmi.features.provenance import build_provenance
from rankmi.files import collect_paths
from rankmi.io.frames import TableLike
from rankmi.names import find_exact_matches
from rankmi.ranking.candidates import load_candidates
from rankmi.ranking.comparison import compare_with_published
from rankmi.ranking.frameworks.basis import build_index_from_basis
from rankmi.ranking.frameworks.building import build_index_from_framework
from rankmi.ranking.options import RankOptions
from rankmi.ranking.plan import RankingPlan, choose_indicators, orient_indicators
from rankmi.ranking.resampling import find_plan_variations, resample_weights
from rankmi.ranking.result import Ranking
from rankmi.ranking.scoring.indicator_data import IndicatorData, collect_values
from rankmi.ranking.scoring.intervals import compute_interval_bounds
from rankmi.ranking.scoring.periods import check_single_period
from rankmi.ranking.scoring.scored_index import ScoredIndex, build_scored_index
from rankmi.ranking.scoring.simulations import (
    Variation,
    find_applicable_variations,
    simulate_scores,
)
from rankmi.ranking.weights import build_formula
from rankmi.selection.picking import PickRule, create_method, score_features


def rank_rows(data: TableLike, options: RankOptions) -> tuple[ScoredIndex, RankingPlan | None]:
    """Return the scored rows, and the plan if the indicators were chosen from the data."""
    # A basis or a framework already says which indicators to use, and how.
    if options.basis is not None:
        return build_index_from_basis(data, options.basis, options), None
    if options.framework is not None:
        return build_index_from_framework(data, options), None

    # Read the table, and encode its usable columns as ranks.
    request = options.table.request
    features, ranks, options = load_candidates(data, options)
    if request.time is None:
        requested = find_exact_matches(request.named, features.names)
        check_single_period(features.table, features.label, requested)
    named = resolve_named_directions(features, request)
    user_weights = dict(features.resolve_patterns(options.given_weights.items()))

    # Score the features, pick the indicators, and orient them.
    method = create_method(options.method, ranks, is_one_group=options.group is not None)
    rule = PickRule(options.selection_k, named=list(named.features), duplicates_count_once=True)
    scores = score_features(method, rule)
    choice = choose_indicators(method, scores, rule, user_weights, options)
    plan = orient_indicators(features, choice, named, options)

    # Weigh and normalise the indicators, and rank the rows.
    formula = build_formula(plan, options.rules)
    values = IndicatorData.fit(formula, features, collect_values(features, formula.names), {})
    notes = plan.notes + features.notes
    index = build_scored_index(features.skip_features(plan.left_out), values, notes, request.time)
    return index, plan


def build_ranking(
    index: ScoredIndex, plan: RankingPlan | None, options: RankOptions, n_simulations: int
) -> Ranking:
    """Return the result, with the intervals, changes over time and comparison that apply."""
    formula = index.data.formula
    table = index.table
    periods = index.periods
    notes = list(index.notes)
    columns = {"rank": index.ranks, "score": index.scores.score, "coverage": index.scores.coverage}

    varied: list[Variation] = []
    if n_simulations:
        plan_variations = find_plan_variations(plan)
        varied = find_applicable_variations(options.variations, index.data, plan_variations)
        simulated = _simulate_ranks(index, plan, options, varied, n_simulations)
        bounds = compute_interval_bounds(simulated, n_simulations, index.ranks)
        columns["rank_low"], columns["rank_high"] = bounds
        if not varied and not np.isnan(index.ranks).all():
            notes.append(
                "Everything that the intervals were to vary is fixed in this ranking, so their "
                "width says nothing."
            )
    if periods.names and index.labels is not None:
        columns["period"] = np.array(periods.names, object)[periods.codes]
        changes = periods.compute_rank_changes(index.ranks, index.labels)
        columns["change"], columns["comparable_change"] = changes
    if index.basis:
        columns["basis_rank"] = index.basis.compute_ranks(index.scores.score, formula.is_unscaled)
    comparison = None
    if options.compare is not None:
        comparison = compare_with_published(table, options, index.ranks, periods, index.labels)

    resolved = asdict(formula.rules) | {"intervals": n_simulations, "vary": options.variations}
    integers = [key for key in columns if "rank" in key or "change" in key]
    group_names = [group.name for group in formula.groups]
    return Ranking(
        rows=index.n_rows,
        skipped=index.skipped,
        warnings=notes,
        provenance=build_provenance(table, options.table, **resolved),
        table=pd.DataFrame(columns, table.frame.index).astype(dict.fromkeys(integers, "Int64")),
        group_scores=pd.DataFrame(index.scores.groups.T, table.frame.index, group_names),
        varied=varied,
        comparison=comparison,
        _data=index.data,
        _periods=periods,
        _has_left_out_columns=bool(plan and plan.left_out),
        _inputs=table.paths + collect_paths(options.framework, options.basis),
        _positions=table.positions,
        _labels=index.labels,
        _left_out_aggregates=frozenset(table.left_out_aggregates.values()),
    )


def _simulate_ranks(
    index: ScoredIndex,
    plan: RankingPlan | None,
    options: RankOptions,
    varied: list[Variation],
    n_simulations: int,
) -> Iterator[Array]:
    data, weights = resample_weights(index.data, plan, options, varied, n_simulations)
    scores = simulate_scores(data, weights, varied, n_simulations, options.seed)
    return map(index.rank_scores, scores)
