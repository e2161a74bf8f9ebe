"""The rows' scores again, with what they rest on drawn anew."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rankmi.arrays import Array
from rankmi.core.correlation import WeightedMean
from rankmi.ranking.scoring.indicator_data import IndicatorData, compute_fill_value
from rankmi.ranking.scoring.rules import ScaleKind

Variation = Literal["rows", "weights", "gaps", "scale"]

_WEIGHT_SPREAD = 0.25
_DONOR_SHARE = 1 / 5
_SCALES: tuple[ScaleKind, ...] = ("percentile", "minmax", "zscore")
VARIATION_DESCRIPTIONS = {
    "rows": "weights found from other halves of the rows",
    "weights": "each weight up to a quarter higher or lower",
    "gaps": "what the missing values might be",
    "scale": "other ways to scale the values",
}


def find_applicable_variations(
    wanted: list[Variation], composite: IndicatorData, is_learnt: bool
) -> list[Variation]:
    """Weights that were given do not depend on the rows, a full table has no gaps, and
    goalposts fix a scale."""
    in_use = composite.normalised[composite.formula.shares > 0]
    is_free = not all(indicator.goalposts for indicator in composite.formula.indicators)
    varies = {"rows": is_learnt, "gaps": np.isnan(in_use).any(), "scale": is_free}
    return [kind for kind in wanted if varies.get(kind, True)]


@dataclass(frozen=True)
class _Donors:
    """For each gap, the rows that may lend it a value: those that score nearest on the others."""

    gaps: tuple[Array, Array]  # attributes and rows
    pool: Array  # for one attribute after another, the rows that have it, by their other scores
    starts: Array  # of each gap's stretch of the pool
    sizes: Array

    @classmethod
    def of(cls, standings: Array, shares: Array) -> "_Donors":
        has_value = ~np.isnan(standings)
        is_lendable = ~has_value & has_value.any(axis=1, keepdims=True)
        blend = WeightedMean.from_values(standings, shares)
        pools = [np.empty(0, np.int64)]
        starts = [np.empty(0, np.int64)]
        sizes = [np.empty(0, np.int64)]
        for column in np.flatnonzero(is_lendable.any(axis=1)):
            others = np.nan_to_num(blend.means_without(standings[[column]], shares[[column]])[0])
            lenders = np.flatnonzero(has_value[column])
            lenders = lenders[np.argsort(others[lenders], kind="stable")]
            size = max(round(len(lenders) * _DONOR_SHARE), min(len(lenders), 3))
            middles = np.searchsorted(others[lenders], others[~has_value[column]])
            starts.append(sum(map(len, pools)) + (middles - size // 2).clip(0, len(lenders) - size))
            sizes.append(np.full(len(middles), size))
            pools.append(lenders)
        columns, rows = np.nonzero(is_lendable)
        return cls((columns, rows), *map(np.concatenate, (pools, starts, sizes)))

    def filled(self, standings: Array, random: np.random.Generator) -> Array:
        lenders = self.pool[self.starts + random.integers(self.sizes)]
        whole = standings.copy()
        whole[self.gaps] = standings[self.gaps[0], lenders]
        return whole


def simulate_scores(
    composite: IndicatorData,
    relearnt: list[Array],
    varied: list[Variation],
    draws: int,
    seed: int,
) -> Iterator[Array]:
    """`relearnt` are the weights that each draw's half of the rows gives, if those vary."""
    versions = [composite]
    if "scale" in varied:
        formula = composite.formula
        is_bounded = any(one.goalposts for one in formula.indicators)
        takes_negatives = not is_bounded and not formula.scorer.is_geometric.any()
        kinds = [kind for kind in _SCALES if kind != "zscore" or takes_negatives]
        versions = [_rescaled(composite, kind) for kind in kinds]
    donors = (
        _Donors.of(composite.normalised, composite.formula.shares) if "gaps" in varied else None
    )

    for draw in range(draws):
        random = np.random.default_rng([seed, draw, 1])
        version = versions[random.integers(len(versions))]
        scorer = version.formula.scorer
        standings = version.normalised
        if relearnt:
            scorer = replace(scorer, weights=relearnt[draw] / (relearnt[draw].max() or 1.0))
        if "weights" in varied:
            factors = random.uniform(1 - _WEIGHT_SPREAD, 1 + _WEIGHT_SPREAD, len(scorer.weights))
            scorer = replace(scorer, weights=scorer.weights * (factors / 2))  # lest they overflow
        if donors:
            standings = donors.filled(standings, random)
        yield scorer.compute_scores(standings).score


def _rescaled(composite: IndicatorData, kind: ScaleKind) -> IndicatorData:
    indicators = []
    for place, indicator in enumerate(composite.formula.indicators):
        if indicator.goalposts:
            indicators.append(indicator)
            continue
        ratios = composite.compute_ratios(place)
        other = replace(indicator, scale_kind=kind, scale=None).with_fitted_scale(ratios)
        fill = compute_fill_value(
            other.apply_scale(ratios), other.direction, composite.formula.rules.fill
        )
        indicators.append(replace(other, fill=fill))
    formula = replace(composite.formula, indicators=indicators)
    return IndicatorData.from_fitted_formula(formula, composite.values, composite.denominators)
