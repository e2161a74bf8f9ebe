"""How well the parts of an index run together."""

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.correlation import Blend, as_percentiles, correlations, reliability, spearmans
from rankmi.core.duplicates import (
    NEAR_DUPLICATE_SPEARMAN,
)
from rankmi.core.engine.tiles import spans
from rankmi.ranking.scoring.formula import Formula
from rankmi.ranking.scoring.scorer import Scorer

_MOST_RIVALS = 10
_BLOCK = 250  # attributes


def attribute_fits(formula: Formula, percentiles: Array) -> pd.DataFrame:
    """Each attribute against the rest of its own group, and against the other groups."""
    homes = [indicator.group for indicator in formula.indicators]
    groups = list(dict.fromkeys(homes))
    home_of = np.array([groups.index(home) for home in homes])
    centred = percentiles - 0.5
    means = np.empty((len(groups), percentiles.shape[1]))
    rests = np.empty_like(percentiles)
    for group in range(len(groups)):
        members = np.flatnonzero(home_of == group)
        blend = Blend.of(centred[members], np.ones(len(members)))
        means[group] = blend.mean()
        rests[members] = blend.means_without(centred[members], np.ones(len(members)))

    fits = np.full((len(homes), len(groups)), -np.inf)
    every = np.arange(len(homes))
    for rivals in _likeliest_groups(centred, means).T:
        fits[every, rivals] = spearmans(percentiles, means[rivals])
    is_alone = np.bincount(home_of)[home_of] == 1
    fits[every, home_of] = np.where(is_alone, -np.inf, spearmans(percentiles, rests))
    best = fits.argmax(axis=1)
    fits[np.isinf(fits)] = np.nan
    best_groups = [None if np.isnan(fits[c, g]) else groups[g] for c, g in enumerate(best)]
    columns = {
        "name": pd.Series(map(str, formula.names), dtype=object),
        "group": pd.Series(homes, dtype=object),
        "fit": fits[every, home_of],
        "best_group": pd.Series(best_groups, dtype=object),
        "best_fit": fits[every, best],
    }
    return pd.DataFrame(columns)


def _likeliest_groups(centred: Array, means: Array) -> Array:
    """For each attribute, by a rough correlation, the groups that are worth an exact one."""
    ranks = np.nan_to_num(as_percentiles(means) - 0.5)
    values = np.nan_to_num(centred)
    spread = np.sqrt(~np.isnan(centred) @ (ranks**2).T * (values**2 @ ~np.isnan(means).T))
    rough = values @ ranks.T / np.where(spread > 0, spread, np.inf)
    return np.argsort(-rough, axis=1)[:, :_MOST_RIVALS]


def group_fits(scorer: Scorer, percentiles: Array) -> pd.DataFrame:
    """`percentiles` are those of every node but the whole."""
    members: dict[int, list[int]] = {node: [] for node in scorer.members}
    attributes: dict[int, list[int]] = {node: [] for node in scorer.members}
    for node, parent in enumerate(scorer.parents.tolist()):
        members[parent].append(node)
        attributes[parent] += attributes.get(node, [node])

    fits = np.full(scorer.whole, np.nan)
    for siblings in members.values():
        if len(siblings) > 1 and siblings[-1] >= scorer.width:
            equal = np.ones(len(siblings))
            others = Blend.of(percentiles[siblings], equal).means_without(
                percentiles[siblings], equal
            )
            fits[siblings] = spearmans(percentiles[siblings], others)
    groups = range(scorer.width, scorer.whole)
    columns = {
        "reliability": [reliability(percentiles[attributes[node]]) for node in groups],
        "fit": fits[scorer.width :],
        "reliability_of_members": [reliability(percentiles[members[node]]) for node in groups],
    }
    return pd.DataFrame(columns, dtype=float)


def copies_among(percentiles: Array) -> list[int | None]:
    """For each attribute, another that says nearly the same, if there is one."""
    copies: list[int | None] = []
    for part in spans(len(percentiles), _BLOCK):
        closeness = np.abs(correlations(percentiles, min(10, percentiles.shape[1]), part))
        closeness[np.isnan(closeness)] = 0
        np.fill_diagonal(closeness[:, part], 0)
        copies += [
            int(line.argmax()) if line.max() > NEAR_DUPLICATE_SPEARMAN else None
            for line in closeness
        ]
    return copies
