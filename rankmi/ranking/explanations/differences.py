"""Decomposing the difference between two rows' scores into one term for each indicator."""

import numpy as np

from rankmi.arrays import Array
from rankmi.ranking.scoring.scorer import Scorer


def split_score_difference(scorer: Scorer, normalised: Array) -> Array:
    """Return each indicator's term in the difference of two scores, with shape (n_indicators,).

    `normalised` has shape (n_indicators, 2). The terms sum to the first row's score minus the
    second row's.
    """
    node_values = scorer.compute_node_values(normalised)
    indicators = slice(scorer.n_indicators)
    if len(scorer.aggregates) == 1:
        # Nested means of one kind are equivalent to a single mean of the indicators.
        shares = scorer.compute_row_shares(normalised)[indicators]
        is_geometric = "geometric" in scorer.aggregates
        terms, _ = _split_mean_difference(
            node_values[indicators], shares, node_values[scorer.root], is_geometric
        )
        return terms

    # Work from the root downwards. A node's slope is the change in the overall score for each unit
    # of difference in that node, so slopes multiply along the path, as in the chain rule.
    shares = scorer.compute_shares_within_groups(normalised)
    terms = np.zeros(len(node_values))
    slopes = np.ones(len(node_values))
    for group, members in reversed(scorer.members.items()):
        if np.isnan(node_values[group]).any():
            # At most one row has a score for this group, so that row's weights split the term.
            terms[members] = terms[group] * shares[members].sum(axis=1)
            continue
        member_terms, member_slopes = _split_mean_difference(
            node_values[members], shares[members], node_values[group], scorer.is_geometric[group]
        )
        terms[members] = slopes[group] * member_terms
        slopes[members] = slopes[group] * member_slopes
    return terms[indicators]


def _split_mean_difference(
    values: Array, shares: Array, means: Array, is_geometric: bool
) -> tuple[Array, Array]:
    """Split the difference between two rows' weighted means among the members.

    `values` and `shares` have shape (n_members, 2), and `means` has shape (2,). Return each
    member's term and its slope, which is the term for each unit of difference in that member.
    """
    mean_difference = means[0] - means[1]
    is_in_both = ~np.isnan(values).any(axis=1)
    differences = np.where(is_in_both, values[:, 0] - values[:, 1], 0)

    if is_geometric and not means.all():
        # One value of 0 is enough to make a geometric mean 0, so the zeros share the difference.
        is_zero = ((values == 0) & (shares > 0)).any(axis=1)
        terms = mean_difference * is_zero / max(is_zero.sum(), 1)
        return terms, terms / np.where(differences == 0, np.inf, differences)

    slopes = shares.mean(axis=1) * is_in_both
    if is_geometric:
        is_counted = slopes > 0
        slopes[is_counted] *= _logarithmic_mean(*means) / _logarithmic_mean(*values[is_counted].T)
    terms = slopes * differences

    # The members that only one row has share the remainder, in proportion to their weights.
    unmatched_shares = shares.sum(axis=1) * ~is_in_both
    if unmatched_shares.any():
        remainder = mean_difference - terms.sum()
        terms += remainder * unmatched_shares / unmatched_shares.sum()
    return terms, slopes


def _logarithmic_mean(a: Array, b: Array) -> Array:
    """Return (a - b) / ln(a / b), which converts a difference of logarithms to a plain difference.

    Where a equals b, the result is the limit, b.
    """
    growth = (a - b) / b
    return b * np.divide(growth, np.log1p(growth), out=np.ones_like(growth), where=growth != 0)
