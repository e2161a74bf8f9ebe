"""Monte Carlo uncertainty analysis: score the rows repeatedly under randomly varied assumptions."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np

from rankmi.arrays import Array
from rankmi.ranking.scoring.imputation import generate_imputations
from rankmi.ranking.scoring.indicator_data import IndicatorData, compute_fill_value
from rankmi.ranking.scoring.rules import ScaleKind

# A source of uncertainty, as the `vary` option names it. "gaps" stands for the missing values.
Variation = Literal["rows", "weights", "gaps", "scale"]

VARIATION_DESCRIPTIONS = {
    "rows": "indicators and weights found from random halves of the rows",
    "weights": "each weight up to a quarter higher or lower",
    "gaps": "what the missing values might be",
    "scale": "other ways to scale the values",
}

_MAX_WEIGHT_CHANGE = 0.25  # as a fraction of the weight
_SIMULATED_SCALES: tuple[ScaleKind, ...] = ("percentile", "minmax", "zscore")
# The subsamples are seeded with [seed, simulation]. A third number gives an independent stream.
_RANDOM_STREAM = 1
_IMPUTATION_STREAM = 2


def find_applicable_variations(
    requested: list[Variation], data: IndicatorData, plan_variations: set[Variation]
) -> list[Variation]:
    """Return the requested sources of uncertainty that can affect this index.

    `plan_variations` are those that can change which indicators are used, or their weights. Apart
    from that, a complete index has no missing values to impute, and goalposts fix a scale.
    """
    weighted_indicators = data.normalised[data.formula.shares > 0]
    is_applicable = {
        "rows": "rows" in plan_variations,
        "weights": True,
        "gaps": "gaps" in plan_variations or np.isnan(weighted_indicators).any(),
        "scale": not all(indicator.goalposts for indicator in data.formula.indicators),
    }
    return [variation for variation in requested if is_applicable[variation]]


def simulate_scores(
    data: IndicatorData,
    resampled_weights: list[Array],
    varied: list[Variation],
    n_simulations: int,
    seed: int,
) -> Iterator[Array]:
    """Yield the rows' scores in each simulation, as arrays of shape (n_rows,).

    `resampled_weights` holds the weights, of shape (n_indicators,), that were learnt from resampled
    tables. The simulations take them in turn. If there are none, the formula's own weights serve.
    """
    versions = [data]
    if "scale" in varied:
        versions = [_rescale(data, scale_kind) for scale_kind in _find_usable_scales(data)]
    imputations = None
    if "gaps" in varied:
        rng = np.random.default_rng([seed, 0, _IMPUTATION_STREAM])
        imputations = generate_imputations(data.normalised, rng)

    for simulation in range(n_simulations):
        rng = np.random.default_rng([seed, simulation, _RANDOM_STREAM])
        version = versions[rng.integers(len(versions))]
        scorer = version.formula.scorer
        normalised = version.normalised
        if resampled_weights:
            weights = resampled_weights[simulation % len(resampled_weights)]
            scorer = replace(scorer, weights=weights / (weights.max() or 1.0))
        if "weights" in varied:
            scorer = replace(scorer, weights=_perturb_weights(scorer.weights, rng))
        if imputations:
            normalised = next(imputations).apply(normalised)
        yield scorer.compute_scores(normalised).score


def _perturb_weights(weights: Array, rng: np.random.Generator) -> Array:
    """Multiply each weight by its own random factor."""
    factors = rng.uniform(1 - _MAX_WEIGHT_CHANGE, 1 + _MAX_WEIGHT_CHANGE, len(weights))
    # Weights are relative, so halving them all changes no score. It keeps a huge weight finite.
    return weights * (factors / 2)


def _find_usable_scales(data: IndicatorData) -> list[ScaleKind]:
    """List the scales to simulate.

    Z-scores can be negative, so they suit neither a geometric mean nor an index in which goalposts
    keep other indicators between 0 and 1.
    """
    has_goalposts = any(indicator.goalposts for indicator in data.formula.indicators)
    allows_negatives = not has_goalposts and not data.formula.scorer.is_geometric.any()
    return [kind for kind in _SIMULATED_SCALES if kind != "zscore" or allows_negatives]


def _rescale(data: IndicatorData, scale_kind: ScaleKind) -> IndicatorData:
    """Normalise the data with another kind of scale. Indicators with goalposts keep theirs."""
    indicators = []
    for column, indicator in enumerate(data.formula.indicators):
        if indicator.goalposts:
            indicators.append(indicator)
            continue
        ratios = data.compute_ratios(column)
        refitted = replace(indicator, scale_kind=scale_kind, scale=None).with_fitted_scale(ratios)
        scaled = refitted.apply_scale(ratios)
        fill_value = compute_fill_value(scaled, refitted.direction, data.formula.rules.fill)
        indicators.append(replace(refitted, fill=fill_value))
    formula = replace(data.formula, indicators=indicators)
    return IndicatorData.from_fitted_formula(formula, data.values, data.denominators)
