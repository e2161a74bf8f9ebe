"""How well the parts of an index run together."""

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.correlation import (
    WeightedMean,
    compute_correlation_matrix,
    compute_cronbach_alpha,
    spearman_by_row,
    to_percentiles,
)
from rankmi.core.duplicates import (
    NEAR_DUPLICATE_SPEARMAN,
)
from rankmi.core.engine.tiles import split_into_slices
from rankmi.ranking.scoring.formula import Formula
from rankmi.ranking.scoring.scorer import Scorer

_MOST_RIVALS = 10
_BLOCK = 250  # attributes


def compute_indicator_coherence(formula: Formula, percentiles: Array) -> pd.DataFrame:
    """Each attribute against the rest of its own group, and against the other groups."""
    homes = [indicator.group for indicator in formula.indicators]
    groups = list(dict.fromkeys(homes))
    home_of = np.array([groups.index(home) for home in homes])
    centred = percentiles - 0.5
    means = np.empty((len(groups), percentiles.shape[1]))
    rests = np.empty_like(percentiles)
    for group in range(len(groups)):
        members = np.flatnonzero(home_of == group)
        blend = WeightedMean.from_values(centred[members], np.ones(len(members)))
        means[group] = blend.mean()
        rests[members] = blend.means_without(centred[members], np.ones(len(members)))

    fits = np.full((len(homes), len(groups)), -np.inf)
    every = np.arange(len(homes))
    for rivals in _likeliest_groups(centred, means).T:
        fits[every, rivals] = spearman_by_row(percentiles, means[rivals])
    is_alone = np.bincount(home_of)[home_of] == 1
    fits[every, home_of] = np.where(is_alone, -np.inf, spearman_by_row(percentiles, rests))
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
    ranks = np.nan_to_num(to_percentiles(means) - 0.5)
    values = np.nan_to_num(centred)
    spread = np.sqrt(~np.isnan(centred) @ (ranks**2).T * (values**2 @ ~np.isnan(means).T))
    rough = values @ ranks.T / np.where(spread > 0, spread, np.inf)
    return np.argsort(-rough, axis=1)[:, :_MOST_RIVALS]


def compute_group_coherence(scorer: Scorer, percentiles: Array) -> pd.DataFrame:
    """`percentiles` are those of every node but the whole."""
    members: dict[int, list[int]] = {node: [] for node in scorer.members}
    attributes: dict[int, list[int]] = {node: [] for node in scorer.members}
    for node, parent in enumerate(scorer.parents.tolist()):
        members[parent].append(node)
        attributes[parent] += attributes.get(node, [node])

    fits = np.full(scorer.root, np.nan)
    for siblings in members.values():
        if len(siblings) > 1 and siblings[-1] >= scorer.n_indicators:
            equal = np.ones(len(siblings))
            others = WeightedMean.from_values(percentiles[siblings], equal).means_without(
                percentiles[siblings], equal
            )
            fits[siblings] = spearman_by_row(percentiles[siblings], others)
    groups = range(scorer.n_indicators, scorer.root)
    columns = {
        "reliability": [compute_cronbach_alpha(percentiles[attributes[node]]) for node in groups],
        "fit": fits[scorer.n_indicators :],
        "reliability_of_members": [
            compute_cronbach_alpha(percentiles[members[node]]) for node in groups
        ],
    }
    return pd.DataFrame(columns, dtype=float)


def find_near_duplicate_indicators(percentiles: Array) -> list[int | None]:
    """For each attribute, another that says nearly the same, if there is one."""
    copies: list[int | None] = []
    for part in split_into_slices(len(percentiles), _BLOCK):
        closeness = np.abs(
            compute_correlation_matrix(percentiles, min(10, percentiles.shape[1]), part)
        )
        closeness[np.isnan(closeness)] = 0
        np.fill_diagonal(closeness[:, part], 0)
        copies += [
            int(line.argmax()) if line.max() > NEAR_DUPLICATE_SPEARMAN else None
            for line in closeness
        ]
    return copies
