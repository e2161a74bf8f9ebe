"""Decide which features are kept: a number of them, all of them, or those that `-k auto` finds."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.core.ranked_data import RankedData
from rankmi.core.ties import find_tie_groups
from rankmi.selection.methods import METHODS, SUPERVISED_METHODS
from rankmi.selection.methods.base import Method
from rankmi.selection.options import K, MethodName
from rankmi.selection.quick import QuickMode
from rankmi.selection.redundancy import RedundancyTracker
from rankmi.selection.robust_score import MAX_FEATURES_WITH_MATRIX
from rankmi.selection.scores import FeatureScores


@dataclass(frozen=True)
class PickRule:
    """How many features to pick and under what limits, for the table and its subsamples alike."""

    k: K
    quick: QuickMode | None = None
    # Under `-k auto`, these features bring in their groups.
    named: Sequence[int] = ()
    # If exact duplicates count once towards k, adding one to a table cannot change its ranking.
    duplicates_count_once: bool = False
    max_correlation: float | None = None
    # Under `max_correlation` this breaks ties, so that the order of the columns does not.
    tie_order: Array | None = None


@dataclass(frozen=True)
class Picks:
    """The features that were picked."""

    features: list[int]  # in pick order
    # Under `max_correlation`: for each feature, the first pick that it is too close to, or -1.
    redundant_with: Array | None = None


def create_method(name: MethodName, data: RankedData, is_one_group: bool = False) -> Method:
    """Return the named method, set up for this table."""
    methods = SUPERVISED_METHODS if data.target else METHODS
    return methods[name](data, is_one_group)


def score_features(method: Method, rule: PickRule) -> FeatureScores:
    """Return the method's scores, computed in the cheapest way that suits the rule."""
    if rule.k == "auto" and not method.data.target:
        # Finding the groups computes and keeps every pair, which scoring can then reuse.
        method.group_finder.find_groups()
    return method.score(rule.quick)


def pick_features(method: Method, scores: FeatureScores, rule: PickRule) -> Picks:
    """Return the features that the method picks under the rule."""
    n_features = len(scores.values)
    n_picks = min(int(rule.k), n_features) if isinstance(rule.k, int | np.integer) else n_features
    if rule.k == "auto":
        pool = method.pick_automatically(scores, rule.named)
    else:
        pool = list(range(n_features))
    if rule.max_correlation is not None:
        return _pick_uncorrelated(method, scores, rule, pool, n_picks)
    if rule.k == "auto":
        return Picks(pool)
    if n_picks == n_features and n_features > MAX_FEATURES_WITH_MATRIX:
        return Picks(scores.order.tolist())  # ordering so many would cost more than scoring them
    return Picks(_pick_first(method, scores, n_picks, rule.duplicates_count_once))


def describe_picks(method: Method, scores: FeatureScores, picks: list[int]) -> list[str]:
    """Return a note if nothing was picked, or if the scores say less than usual."""
    if picks:
        return method.describe_scores(scores)
    partner = "the target" if method.data.target else "the others"
    return [f"Nothing is selected, because no feature agrees with {partner} beyond chance."]


def _pick_first(
    method: Method, scores: FeatureScores, n_picks: int, duplicates_count_once: bool
) -> list[int]:
    n_features = len(scores.values)
    originals = method.data.first_duplicate if duplicates_count_once else np.arange(n_features)
    # An exact duplicate that does not count must not sway the other picks, so it is added last.
    is_repeat = originals != np.arange(n_features)
    in_order = method.pick_for_k(scores, scores.order, is_repeat.copy(), n_picks)
    picks = list(itertools.islice(in_order, n_picks))
    return picks + np.flatnonzero(is_repeat & np.isin(originals, picks)).tolist()


def _pick_uncorrelated(
    method: Method, scores: FeatureScores, rule: PickRule, pool: list[int], n_picks: int
) -> Picks:
    assert rule.tie_order is not None and rule.max_correlation is not None
    candidates = np.lexsort([rule.tie_order, find_tie_groups(scores.values)])
    is_barred = ~np.isin(np.arange(len(candidates)), pool)
    tracker = RedundancyTracker(method.data, rule.max_correlation)
    picks = []
    for feature in method.pick_for_k(scores, candidates, is_barred, n_picks):
        picks.append(feature)
        tracker.add_pick(feature)
        is_barred |= tracker.redundant_with >= 0
        if len(picks) == n_picks:
            break
    return Picks(picks, tracker.redundant_with)
