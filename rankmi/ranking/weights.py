"""An index from the data: an attribute weighs its score over the top one's, or as given."""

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
from rankmi.names import Name
from rankmi.ranking.plan import RankingPlan
from rankmi.ranking.scoring.formula import Formula
from rankmi.ranking.scoring.indicator import Indicator
from rankmi.ranking.scoring.indicator_data import IndicatorData, collect_values
from rankmi.ranking.scoring.rules import ScoringRules
from rankmi.ranking.scoring.scored_index import ScoredIndex, build_scored_index
from rankmi.ranking.scoring.user_weights import Weight, apply_user_weights
from rankmi.selection.methods.robust import sharers_among
from rankmi.selection.picker import Picker


@dataclass(frozen=True)
class Weigher:
    """The part of a plan that a half-sample needs. It may travel to a cluster."""

    in_use: list[int]
    sets: list[list[int]]
    weigh_one: list[int]
    given: Mapping[int, Weight]

    @classmethod
    def of(cls, plan: RankingPlan, in_use: list[int]) -> "Weigher":
        return cls(in_use, plan.sets, plan.named, plan.user_weights)

    def on_half(self, half: RankedData) -> Array:
        return self.weights(Picker(Agreements(half)))

    def weights(self, picker: Picker) -> Array:
        """Of the attributes in use, in their order."""
        weights = np.ones(picker.problem.columns.n_features)
        for members in self.sets:
            places = np.flatnonzero(np.isin(members, self.in_use)).tolist()
            used = [members[place] for place in places]
            if not set(used) <= {*self.weigh_one, *self.given}:
                weights[used] = _by_score(picker.within(members), places)
        twins = picker.problem.first_duplicate
        weights[np.isin(twins, twins[self.weigh_one])] = 0  # or an exact copy would count again
        weights[self.weigh_one] = 1
        given = {place: self.given[c] for place, c in enumerate(self.in_use) if c in self.given}
        return apply_user_weights(weights[self.in_use], given)


def _by_score(picker: Picker, places: list[int]) -> Array:
    scores = picker.robust.scores[places]
    if not scores.any():
        scores = np.ones(len(places))
    if picker.robust.only_duplicates_agree:
        return scores / scores.max()
    return scores / scores.max() / sharers_among(picker.agreements, places)


def index_by_plan(plan: RankingPlan, rules: ScoringRules, time: Name | None) -> ScoredIndex:
    attributes = plan.features
    weights = Weigher.of(plan, plan.in_use).weights(plan.picker)
    if not weights.any():
        raise InputError(
            f"Every weight is 0, so nothing is left to rank by. Check {format_option('weight')}."
        )
    weights /= weights.max()  # or their sum could overflow
    shares = weights / weights.sum()
    levels = get_ordered_levels(attributes.table.frame, [attributes.names[c] for c in plan.in_use])
    indicators = []
    for place in argsort_descending(shares).tolist():
        column = plan.in_use[place]
        name = attributes.names[column]
        indicator = Indicator(
            name=name,
            weight=float(shares[place]),
            direction=int(plan.directions[column]),
            is_direction_sure=bool(plan.is_sure[column]),
            levels=levels.get(str(name)),
            scale_kind=rules.scale,
        )
        indicators.append(indicator)
    formula = Formula(indicators, [], rules, plan.orientation, plan.picker.name, attributes.label)
    composite = IndicatorData.fit(
        formula, attributes, collect_values(attributes, formula.names), {}
    )
    notes = plan.notes + attributes.notes
    return build_scored_index(attributes.skip_features(plan.left_out), composite, notes, time)
