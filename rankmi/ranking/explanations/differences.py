"""The difference between two rows' scores, split among the attributes."""

import numpy as np

from rankmi.arrays import Array
from rankmi.ranking.scoring.scorer import Scorer


def split_score_difference(scorer: Scorer, standings: Array) -> Array:
    """`standings` holds the two rows. The parts sum to the first one's score less the second's."""
    nodes = scorer.compute_node_values(standings)
    attributes = slice(scorer.n_indicators)
    if len(scorer.aggregates) == 1:  # then the tree is one mean of the attributes
        shares = scorer.compute_row_shares(standings)[attributes]
        return _split(nodes[attributes], shares, nodes[-1], "geometric" in scorer.aggregates)[0]

    shares = scorer.compute_shares_within_groups(standings)
    parts = np.zeros(len(nodes))
    rates = np.ones(len(nodes))  # what a difference within the node counts in the whole
    for node, members in reversed(scorer.members.items()):
        if np.isnan(nodes[node]).any():  # only one row has this group
            parts[members] = parts[node] * shares[members].sum(axis=1)
            continue
        split = _split(nodes[members], shares[members], nodes[node], scorer.is_geometric[node])
        parts[members], rates[members] = rates[node] * np.array(split)
    return parts[attributes]


def _split(values: Array, shares: Array, means: Array, is_geometric: bool) -> tuple[Array, Array]:
    """The members' parts in the difference of two means, and each part per unit of its own.

    `values` and `shares` are arrays (members, 2).
    """
    whole = means[0] - means[1]
    both_have = ~np.isnan(values).any(axis=1)
    leads = np.where(both_have, values[:, 0] - values[:, 1], 0)
    if is_geometric and not means.all():  # the standings of zero make all the difference
        is_zero = ((values == 0) & (shares > 0)).any(axis=1)
        parts = whole * is_zero / max(is_zero.sum(), 1)
        return parts, parts / np.where(leads == 0, np.inf, leads)

    rates = shares.mean(axis=1) * both_have
    if is_geometric:
        counts = rates > 0
        rates[counts] *= _logarithmic_mean(*means) / _logarithmic_mean(*values[counts].T)
    parts = rates * leads
    one_has = shares.sum(axis=1) * ~both_have
    if one_has.any():
        parts += (whole - parts.sum()) * one_has / one_has.sum()
    return parts, rates


def _logarithmic_mean(a: Array, b: Array) -> Array:
    """(a - b) / ln(a / b), which turns a difference of logarithms into a plain one."""
    growth = (a - b) / b
    return b * np.divide(growth, np.log1p(growth), out=np.ones_like(growth), where=growth != 0)
