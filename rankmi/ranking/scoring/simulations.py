"""Monte Carlo uncertainty analysis: score the rows repeatedly under randomly varied assumptions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rankmi.arrays import Array
from rankmi.core.correlation import WeightedMean
from rankmi.ranking.scoring.indicator_data import IndicatorData, compute_fill_value
from rankmi.ranking.scoring.rules import ScaleKind

# A source of uncertainty, as the `vary` option names it. "gaps" stands for the missing values.
Variation = Literal["rows", "weights", "gaps", "scale"]

VARIATION_DESCRIPTIONS = {
    "rows": "weights found from other halves of the rows",
    "weights": "each weight up to a quarter higher or lower",
    "gaps": "what the missing values might be",
    "scale": "other ways to scale the values",
}

_MAX_WEIGHT_CHANGE = 0.25  # as a fraction of the weight
_DONOR_FRACTION = 1 / 5  # of the rows that have a value for the indicator
_MIN_DONORS = 3
_SIMULATED_SCALES: tuple[ScaleKind, ...] = ("percentile", "minmax", "zscore")
# The subsamples are seeded with [seed, simulation]. A third number gives an independent stream.
_RANDOM_STREAM = 1


def find_applicable_variations(
    requested: list[Variation], data: IndicatorData, has_learnt_weights: bool
) -> list[Variation]:
    """Return the requested sources of uncertainty that can affect this index.

    Weights that the user gave do not depend on the rows, a complete table has no missing values to
    impute, and goalposts fix an indicator's scale.
    """
    weighted_indicators = data.normalised[data.formula.shares > 0]
    is_applicable = {
        "rows": has_learnt_weights,
        "weights": True,
        "gaps": np.isnan(weighted_indicators).any(),
        "scale": not all(indicator.goalposts for indicator in data.formula.indicators),
    }
    return [variation for variation in requested if is_applicable[variation]]


def simulate_scores(
    data: IndicatorData,
    subsample_weights: list[Array],
    varied: list[Variation],
    n_simulations: int,
    seed: int,
) -> Iterator[Array]:
    """Yield the rows' scores in each simulation, as arrays of shape (n_rows,).

    `subsample_weights` holds, for each simulation, the weights of shape (n_indicators,) that were
    learnt from a random half of the rows. It is empty unless "rows" is varied.
    """
    versions = [data]
    if "scale" in varied:
        versions = [_rescale(data, scale_kind) for scale_kind in _find_usable_scales(data)]
    imputer = None
    if "gaps" in varied:
        imputer = _HotDeckImputer.fit(data.normalised, data.formula.shares)

    for simulation in range(n_simulations):
        rng = np.random.default_rng([seed, simulation, _RANDOM_STREAM])
        version = versions[rng.integers(len(versions))]
        scorer = version.formula.scorer
        normalised = version.normalised
        if subsample_weights:
            weights = subsample_weights[simulation]
            scorer = replace(scorer, weights=weights / (weights.max() or 1.0))
        if "weights" in varied:
            scorer = replace(scorer, weights=_perturb_weights(scorer.weights, rng))
        if imputer:
            normalised = imputer.impute(normalised, rng)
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


@dataclass(frozen=True)
class _HotDeckImputer:
    """The donors for each missing value, one of which supplies its value in each simulation.

    The donors are the rows that have the indicator and whose scores on the other indicators are
    nearest to the score of the incomplete row.

    Attributes
    ----------
    missing_columns, missing_rows : ndarray of shape (n_missing,)
        The indicator and the row of each missing value.
    donor_pool : ndarray
        For one indicator after another, the rows that have a value, sorted by their score on the
        other indicators.
    window_starts, window_sizes : ndarray of shape (n_missing,)
        The slice of `donor_pool` that holds each missing value's donors.
    """

    missing_columns: Array
    missing_rows: Array
    donor_pool: Array
    window_starts: Array
    window_sizes: Array

    @classmethod
    def fit(cls, normalised: Array, shares: Array) -> "_HotDeckImputer":
        """Find the donors. `normalised` has shape (n_indicators, n_rows)."""
        has_value = ~np.isnan(normalised)
        is_imputable = ~has_value & has_value.any(axis=1, keepdims=True)
        weighted_mean = WeightedMean.from_values(normalised, shares)

        # Each list starts with an empty array, because np.concatenate rejects an empty list.
        pools = [np.empty(0, np.int64)]
        window_starts = [np.empty(0, np.int64)]
        window_sizes = [np.empty(0, np.int64)]
        pool_offset = 0
        for column in np.flatnonzero(is_imputable.any(axis=1)):
            rest_scores = weighted_mean.means_without(normalised[[column]], shares[[column]])[0]
            rest_scores = np.nan_to_num(rest_scores)
            donors = np.flatnonzero(has_value[column])
            donors = donors[np.argsort(rest_scores[donors], kind="stable")]

            size = max(round(len(donors) * _DONOR_FRACTION), min(len(donors), _MIN_DONORS))
            centres = np.searchsorted(rest_scores[donors], rest_scores[~has_value[column]])
            starts = (centres - size // 2).clip(0, len(donors) - size)

            pools.append(donors)
            window_starts.append(pool_offset + starts)
            window_sizes.append(np.full(len(centres), size))
            pool_offset += len(donors)

        missing_columns, missing_rows = np.nonzero(is_imputable)
        return cls(
            missing_columns=missing_columns,
            missing_rows=missing_rows,
            donor_pool=np.concatenate(pools),
            window_starts=np.concatenate(window_starts),
            window_sizes=np.concatenate(window_sizes),
        )

    def impute(self, normalised: Array, rng: np.random.Generator) -> Array:
        """Return a new array in which each missing value is taken from a random donor."""
        donors = self.donor_pool[self.window_starts + rng.integers(self.window_sizes)]
        imputed = normalised.copy()
        imputed[self.missing_columns, self.missing_rows] = normalised[self.missing_columns, donors]
        return imputed
