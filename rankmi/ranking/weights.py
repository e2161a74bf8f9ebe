"""The weights of a ranking that has no framework.

An indicator weighs its robust score divided by the top score of its group. One whose direction was
named weighs 1, and a weight that the user set replaces either.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
from rankmi.core.ranked_data import RankedData
from rankmi.core.ties import argsort_descending
from rankmi.errors import InputError
from rankmi.features.saved_columns import get_ordered_levels
from rankmi.messages import format_option
from rankmi.ranking.plan import RankingPlan
from rankmi.ranking.scoring.formula import Formula
from rankmi.ranking.scoring.indicator import Indicator
from rankmi.ranking.scoring.rules import ScoringRules
from rankmi.ranking.scoring.user_weights import Weight, apply_user_weights
from rankmi.selection.robust_score import compute_robust_scores, count_weight_sharers


@dataclass(frozen=True)
class WeightEstimator:
    """The part of a plan that estimates weights. It is small enough to send to a cluster."""

    in_use: list[int]
    weighing_groups: list[list[int]]
    named: list[int]
    user_weights: Mapping[int, Weight]

    @classmethod
    def from_plan(cls, plan: RankingPlan, in_use: list[int]) -> "WeightEstimator":
        """Return the estimator that gives the weights in the order of `in_use`."""
        return cls(in_use, plan.weighing_groups, plan.named, plan.user_weights)

    def estimate_from_subsample(self, subsample: RankedData) -> Array:
        """Return the weights that some of the rows lead to."""
        return self.estimate(Agreements(subsample))

    def estimate(self, agreements: Agreements) -> Array:
        """Return the weights, with shape (len(in_use),)."""
        weights = np.ones(agreements.data.columns.n_features)
        for members in self.weighing_groups:
            positions = np.flatnonzero(np.isin(members, self.in_use)).tolist()
            used = [members[position] for position in positions]
            if not set(used) <= {*self.named, *self.user_weights}:
                weights[used] = _weigh_by_score(agreements.take_features(members), positions)
        # An exact duplicate of a named indicator would count it a second time.
        originals = agreements.data.first_duplicate
        weights[np.isin(originals, originals[self.named])] = 0
        weights[self.named] = 1
        overrides = {
            position: self.user_weights[feature]
            for position, feature in enumerate(self.in_use)
            if feature in self.user_weights
        }
        return apply_user_weights(weights[self.in_use], overrides)


def _weigh_by_score(within_group: Agreements, positions: list[int]) -> Array:
    scores = compute_robust_scores(within_group)
    values = scores.values[positions]
    if not values.any():
        values = np.ones(len(positions))
    if scores.only_duplicates_agree:
        return values / values.max()
    return values / values.max() / count_weight_sharers(within_group, positions)


def build_formula(plan: RankingPlan, rules: ScoringRules) -> Formula:
    """Return the plan's indicators with their weights, the heaviest first."""
    features = plan.features
    estimator = WeightEstimator.from_plan(plan, plan.in_use)
    weights = estimator.estimate(plan.choice.selector.agreements)
    if not weights.any():
        raise InputError(
            f"Every weight is 0, so nothing is left to rank by. Check {format_option('weight')}."
        )
    weights /= weights.max()  # otherwise the sum of huge weights could overflow
    shares = weights / weights.sum()
    levels = get_ordered_levels(features.table.frame, [features.names[i] for i in plan.in_use])
    indicators = []
    for position in argsort_descending(shares).tolist():
        feature = plan.in_use[position]
        name = features.names[feature]
        indicator = Indicator(
            name=name,
            weight=float(shares[position]),
            direction=int(plan.directions[feature]),
            is_direction_sure=bool(plan.is_sure[feature]),
            levels=levels.get(str(name)),
            scale_kind=rules.scale,
        )
        indicators.append(indicator)
    return Formula(indicators, [], rules, plan.orientation, plan.method, features.label)
