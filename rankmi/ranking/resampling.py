"""Choose, orient and weigh the indicators again on resampled tables, for the rank intervals.

A column's place in a group can be a close call, and one column more or less moves the ranks further
than any change of weights. So the simulations repeat the whole plan of a ranking: on random halves
of the rows, and on the table with its missing values imputed.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
from rankmi.core.compact import expand
from rankmi.core.encoding import array_to_sortable, encode_ranks, take_rows, take_target_rows
from rankmi.core.engine.progress import track_progress
from rankmi.core.engine.runners import SERIAL_RUNNER
from rankmi.core.percentiles import compute_percentiles
from rankmi.core.ranked_data import draw_half
from rankmi.directions.named import NamedDirections, resolve_named_directions
from rankmi.errors import InputError
from rankmi.features.encode import Features
from rankmi.ranking.options import RankOptions
from rankmi.ranking.plan import RankingPlan, choose_indicators, orient_indicators
from rankmi.ranking.scoring.imputation import generate_imputations
from rankmi.ranking.scoring.indicator import Indicator
from rankmi.ranking.scoring.indicator_data import IndicatorData, collect_values
from rankmi.ranking.scoring.simulations import Variation
from rankmi.ranking.weights import WeightEstimator
from rankmi.selection.picking import create_method, score_features
from rankmi.selection.stability import map_subsamples

# Planning costs far more than scoring, so several simulations share each resampled table.
_SIMULATIONS_PER_SMALL_TABLE = 5
_SIMULATIONS_PER_LARGE_TABLE = 10
_MIN_RESAMPLES = 5
# Choosing compares all pairs of features. A wider table keeps its indicators, and only reweighs.
_MAX_FEATURES_TO_CHOOSE_AGAIN = 100
# Only pairs above this agreement are checked for identical ranks.
_MIN_DUPLICATE_AGREEMENT = 0.99
# The subsamples are seeded with [seed, number]. A third number gives an independent stream.
_RANDOM_STREAM = 3


def find_plan_variations(plan: RankingPlan | None) -> set[Variation]:
    """Return the sources of uncertainty that can change the indicators or their weights."""
    if plan is None:
        return set()
    columns = plan.features.columns
    if columns.n_features > _MAX_FEATURES_TO_CHOOSE_AGAIN:
        return {"rows"} if plan.has_learnt_weights else set()
    # Even if no other feature joined the named ones, that may have been a close call.
    n_given = len({*plan.named, *plan.user_weights})
    could_add = plan.choice.rule.k == "auto" and columns.n_features > n_given
    if not plan.has_learnt_weights and not could_add:
        return set()
    return {"rows", "gaps"} if (columns.n_valid < columns.n_rows).any() else {"rows"}


def resample_weights(
    data: IndicatorData,
    plan: RankingPlan | None,
    options: RankOptions,
    varied: list[Variation],
    n_simulations: int,
) -> tuple[IndicatorData, list[Array]]:
    """Return the data of every indicator that some resampled table uses, and each table's weights.

    The weights have shape (n_indicators,). If nothing varies the plan, there are none.
    """
    sources = find_plan_variations(plan).intersection(varied)
    if plan is None or not sources:
        return data, []
    n_resamples = _count_resamples(n_simulations, plan.choice.selector.data.is_small)
    names = plan.features.names
    if len(names) > _MAX_FEATURES_TO_CHOOSE_AGAIN:
        feature_by_name = {name: feature for feature, name in enumerate(names)}
        in_use = [feature_by_name[name] for name in data.formula.names]
        estimate = WeightEstimator.from_plan(plan, in_use).estimate_from_subsample
        return data, map_subsamples(plan.choice.selector.data, estimate, n_resamples, options.seed)

    named = resolve_named_directions(plan.features, options.table.request)
    tables = _resample_tables(plan, sources, n_resamples, options.seed)
    signed_weights = [
        _plan_again(features, plan, named, options)
        for features in track_progress(tables, "Resampling", n_resamples)
    ]
    return _extend_indicators(data, plan.features, np.array(signed_weights))


def _count_resamples(n_simulations: int, is_small: bool) -> int:
    n_sharing = _SIMULATIONS_PER_SMALL_TABLE if is_small else _SIMULATIONS_PER_LARGE_TABLE
    return max(math.ceil(n_simulations / n_sharing), min(n_simulations, _MIN_RESAMPLES))


def _resample_tables(
    plan: RankingPlan, sources: set[Variation], n_resamples: int, seed: int
) -> Iterator[Features]:
    """Yield the features with their missing values imputed, on half of their rows, or both."""
    tables = _generate_imputed_tables(plan, seed) if "gaps" in sources else None
    for number in range(n_resamples):
        features = next(tables) if tables else plan.features
        # The tests that form the groups have less power on half of the rows. Halves alone would
        # miss a column that the missing values keep out of a group, so every other table is whole.
        is_whole = "rows" not in sources or ("gaps" in sources and number % 2 == 0)
        yield features if is_whole else _take_half(features, seed, number)


def _generate_imputed_tables(plan: RankingPlan, seed: int) -> Iterator[Features]:
    features = plan.features
    percentiles = compute_percentiles(expand(features.columns))
    # If the imputer has to split the table, the indicators should stay together and point the same
    # way.
    order = np.argsort(~np.isin(np.arange(len(percentiles)), plan.in_use), kind="stable")
    percentiles = percentiles[order]
    oriented = np.where(plan.directions[order, None] < 0, -percentiles, percentiles)
    originals, signs = _find_duplicates_on_shared_rows(plan.choice.selector.agreements)
    rng = np.random.default_rng([seed, 0, _RANDOM_STREAM])
    for imputation in generate_imputations(oriented, rng):
        filled = imputation.apply(percentiles)[np.argsort(order)]
        # Exact duplicates count as one feature, but imputed apart they would form a group.
        filled = filled[originals] * signs[:, None]
        columns = encode_ranks(list(map(array_to_sortable, filled)), len(features.rows))
        yield replace(features, columns=columns)


def _find_duplicates_on_shared_rows(agreements: Agreements) -> tuple[Array, Array]:
    """Return the first feature that ranks their shared rows as each one does, and 1 or -1.

    The sign is -1 if the ranks are reversed. Both arrays have shape (n_features,).
    """
    data = agreements.data
    signed = agreements.compute_matrix()[0]
    originals = np.arange(len(signed))
    signs = np.ones(len(signed))
    for later, first in np.argwhere(np.tril(np.abs(signed) > _MIN_DUPLICATE_AGREEMENT, -1)):
        if originals[later] != later:
            continue
        shared = np.flatnonzero(data.columns.is_valid(first) & data.columns.is_valid(later))
        pair = replace(data, columns=take_rows(data.columns.take([first, later]), shared))
        if not pair.is_distinct.all():
            originals[later] = originals[first]
            signs[later] = signs[first] * np.sign(signed[later, first])
    return originals, signs


def _take_half(features: Features, seed: int, number: int) -> Features:
    rows = np.sort(draw_half(len(features.rows), seed, number))
    return replace(
        features,
        rows=features.rows[rows],
        columns=take_rows(features.columns, rows),
        target=take_target_rows(features.target, rows),
        min_overlap=max(features.min_overlap // 2, 2),
    )


def _plan_again(
    features: Features, plan: RankingPlan, named: NamedDirections, options: RankOptions
) -> Array:
    """Return each feature's weight times its direction in this table, with shape (n_features,)."""
    original = plan.choice.selector.data
    # Sending a small table to threads or to a cluster takes longer than comparing its pairs.
    ranks = features.to_ranked_data(SERIAL_RUNNER if original.is_small else original.runner)
    method = create_method(options.method, ranks, is_one_group=options.group is not None)
    rule = plan.choice.rule
    scores = score_features(method, rule)
    choice = choose_indicators(method, scores, rule, plan.user_weights, options)
    try:
        new_plan = orient_indicators(features, choice, named, options)
        return _compute_signed_weights(new_plan, method.agreements)
    except InputError:
        # These rows would need an answer from the user, so the actual indicators stay.
        return _compute_signed_weights(plan, method.agreements)


def _compute_signed_weights(plan: RankingPlan, agreements: Agreements) -> Array:
    weights = np.zeros(len(plan.directions))
    weights[plan.in_use] = WeightEstimator.from_plan(plan, plan.in_use).estimate(agreements)
    return weights * plan.directions


def _extend_indicators(
    data: IndicatorData, features: Features, signed_weights: Array
) -> tuple[IndicatorData, list[Array]]:
    """Add an indicator for each new pair of a feature and a direction, and align the weights.

    `signed_weights` has shape (n_resamples, n_features).
    """
    formula = data.formula
    indicators = list(formula.indicators)
    present = {(indicator.name, indicator.direction) for indicator in indicators}
    for direction in (1, -1):
        for feature in np.flatnonzero((signed_weights * direction > 0).any(axis=0)):
            name = features.names[feature]
            if (name, direction) not in present:
                scale = formula.rules.scale
                indicators.append(
                    Indicator(name=name, weight=0.0, direction=direction, scale_kind=scale)
                )
    if len(indicators) > len(formula.indicators):
        formula = replace(formula, indicators=indicators)
        data = IndicatorData.fit(formula, features, collect_values(features, formula.names), {})

    positions = [features.names.index(indicator.name) for indicator in indicators]
    directions = [indicator.direction for indicator in indicators]
    return data, list((signed_weights[:, positions] * directions).clip(0))
