"""The rows' scores again, with what they rest on drawn anew."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rankmi.errors import InputError
from rankmi.kernels.columns import Array
from rankmi.ranking.composite import Composite, values_and_scaled
from rankmi.ranking.options import ScaleKind, Variation
from rankmi.ranking.scales import learn_scale
from rankmi.ranking.scorer import Scorer, fills_of
from rankmi.ranking.weights import Weighing
from rankmi.selection.halves import Half
from rankmi.spelling import option

_WEIGHT_SPREAD = 0.25
_DONOR_SHARE = 1 / 5
_SCALES: tuple[ScaleKind, ...] = ("percentile", "minmax", "zscore")
COVERED = {
    "rows": "weights found from other halves of the rows",
    "weights": "each weight up to a quarter higher or lower",
    "gaps": "what the missing values might be",
    "scale": "other ways to scale the values",
}


def what_can_vary(
    wanted: list[Variation], composite: Composite, is_learnt: bool
) -> list[Variation]:
    """Weights that were given do not depend on the rows, and a full table has no gaps."""
    if "scale" in wanted and composite.saved_scales:
        raise InputError(f"{option('vary', 'scale')} cannot go with a basis, which settles that.")
    in_use = composite.formula.scorer.shares()[: len(composite.scaled)] > 0
    varies = {"rows": is_learnt, "gaps": np.isnan(composite.scaled[in_use]).any()}
    return [kind for kind in wanted if varies.get(kind, True)]


@dataclass(frozen=True)
class _Donors:
    """For each gap, the rows that may lend it a value: those that score nearest on the others."""

    gaps: tuple[Array, Array]  # attributes and rows
    pool: Array  # for one attribute after another, the rows that have it, by their other scores
    starts: Array  # of each gap's stretch of the pool
    sizes: Array

    @classmethod
    def of(cls, scaled: Array, scorer: Scorer) -> "_Donors":
        has_value, shares = ~np.isnan(scaled), scorer.shares()[: len(scaled), None]
        standings = replace(scorer, fills=None).standings(scaled)
        parts, weights = np.nan_to_num(standings) * shares, has_value * shares
        total, present = parts.sum(axis=0), weights.sum(axis=0)
        is_lendable = ~has_value & has_value.any(axis=1, keepdims=True)
        pools, starts, sizes = ([np.empty(0, np.int64)] for _ in range(3))
        for column in np.flatnonzero(is_lendable.any(axis=1)):
            others = (total - parts[column]) / np.maximum(present - weights[column], 1e-9)
            lenders = np.flatnonzero(has_value[column])
            lenders = lenders[np.argsort(others[lenders], kind="stable")]
            size = max(round(len(lenders) * _DONOR_SHARE), min(len(lenders), 3))
            middles = np.searchsorted(others[lenders], others[~has_value[column]])
            starts.append(sum(map(len, pools)) + (middles - size // 2).clip(0, len(lenders) - size))
            sizes.append(np.full(len(middles), size))
            pools.append(lenders)
        columns, rows = np.nonzero(is_lendable)
        return cls((columns, rows), *map(np.concatenate, (pools, starts, sizes)))

    def filled(self, scaled: Array, random: np.random.Generator) -> Array:
        lenders, whole = self.pool[self.starts + random.integers(self.sizes)], scaled.copy()
        whole[self.gaps] = scaled[self.gaps[0], lenders]
        return whole


def redrawn_scores(
    composite: Composite,
    weighing: Weighing | None,
    halves: list[Half],
    varied: list[Variation],
    draws: int,
    seed: int,
) -> Iterator[Array]:
    scorer = composite.formula.scorer
    rules, own = scorer.rules, composite.scaled
    kinds = _SCALES if "scale" in varied else (rules.scale,)
    if weighing and "rows" in varied:  # a half may choose any attribute
        attributes = weighing.decision.attributes
        every = list(range(len(attributes.names)))
        by_kind = {k: values_and_scaled(attributes, every, k)[1] for k in {*kinds, rules.scale}}
        scorer = Scorer.flat(rules, weighing.decision.directions.signs, weighing.shares, None)
    else:
        divided = [composite.divided(column) for column in range(len(own))]
        others = (kind for kind in kinds if kind != rules.scale)
        by_kind = {k: np.array([learn_scale(k, one).apply(one) for one in divided]) for k in others}
        by_kind[rules.scale] = own
    donors = _Donors.of(by_kind[rules.scale], scorer) if "gaps" in varied else None

    for draw in range(draws):
        random = np.random.default_rng([seed, draw, 1])
        kind = kinds[random.integers(len(kinds))]
        drawn, scaled = replace(scorer, rules=replace(rules, scale=kind)), by_kind[kind]
        if weighing and "rows" in varied:
            weights, signs = weighing.on_half(halves[draw])
            drawn = replace(drawn, weights=weights / (weights.max() or 1.0), directions=signs)
        if "weights" in varied:
            factors = random.uniform(1 - _WEIGHT_SPREAD, 1 + _WEIGHT_SPREAD, len(drawn.weights))
            drawn = replace(
                drawn, weights=drawn.weights * (factors / 2)
            )  # halved, lest it overflow
        if donors:
            scaled = donors.filled(scaled, random)
        elif not composite.saved_scales:
            drawn = replace(drawn, fills=fills_of(scaled, drawn.directions, rules))
        yield drawn.scores(scaled).score
