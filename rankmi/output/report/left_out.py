"""Find the one reason for which each unused column is no part of the ranking.

`left_out.html` holds the words for each reason, and says who decided it.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.heuristics.column_kinds import has_total_name, names_uncertainty_of
from rankmi.heuristics.rank_columns import has_rank_name
from rankmi.names import Name, as_list, find_exact_matches
from rankmi.output.report.context import ReportContext
from rankmi.ranking.plan import RankingPlan
from rankmi.ranking.weights import WeightEstimator

# A column with one of these reasons has another job, so nobody decided against it.
_ROLES = ("label", "time", "compared", "target", "denominator")
# A column with one of these reasons could not have been ranked by.
_UNUSABLE = ("text", "date", "identifier", "constant", "empty", "sparse")
_AUTHOR_REASONS = ("not_named", "outside_chosen_group", "outside_framework", "zero_weight")


def group_left_out_columns(context: ReportContext) -> dict[str, Any]:
    """Return the unused columns by kind of reason, and then by reason. Count any withheld."""
    finder = _ReasonFinder(context)
    by_reason: dict[str, list[Name]] = defaultdict(list)
    for name in context.index.table.frame.columns:
        if name not in context.weights and name not in context.withheld_columns:
            by_reason[finder.find_reason(name)].append(name)

    def take(reasons: tuple[str, ...]) -> dict[str, list[Name]]:
        return {reason: by_reason.pop(reason) for reason in reasons if reason in by_reason}

    roles, unusable, by_author = take(_ROLES), take(_UNUSABLE), take(_AUTHOR_REASONS)
    return {
        "roles": roles,
        "unusable": unusable,
        "decided": by_author | by_reason,  # The author's own decisions come first.
        "n_withheld": len(context.withheld_columns),
    }


@dataclass(frozen=True)
class _ReasonFinder:
    """Follows the steps of the ranking in order, to the first one that dropped a column."""

    context: ReportContext

    def find_reason(self, name: Name) -> str:
        """Return the key of the reason for which a column is not an indicator."""
        context = self.context
        if name in self._roles:
            return self._roles[name]
        if context.options.basis is not None:
            return "outside_basis"
        skip_reason = context.ranking.skipped.get(name)
        if context.plan is None:
            if name in self._formula_names:
                return "zero_weight"
            return skip_reason if skip_reason in _UNUSABLE else "outside_framework"
        if name in self._feature_indices:
            return self._explain_feature(context.plan, name)
        if skip_reason in _UNUSABLE:
            return skip_reason
        if skip_reason == "published":
            return self._explain_published(name)
        # The column was usable, and the author's options kept it from being a candidate.
        return "not_named" if context.options.group is None else "outside_chosen_group"

    def _explain_feature(self, plan: RankingPlan, name: Name) -> str:
        """Return the reason for a column that was a candidate."""
        feature = self._feature_indices[name]
        if plan.user_weights.get(feature) == 0:
            return "zero_weight"
        if name in self._formula_names:
            if self._estimated_weights[plan.in_use.index(feature)] > 0:
                return "zero_weight"  # The shares that the author gave the others left it nothing.
            is_copy = self._originals[feature] in self._originals_in_use
            return "copy" if is_copy else "no_agreement"
        if feature in self._candidates:
            return "undirected"
        if plan.choice.rule.k != "auto":
            return "beyond_k" if plan.method in ("robust", "mean") else "adds_little"
        if plan.method == "cover":
            return "adds_little"
        return "unrelated_to_target" if plan.features.target else "outside_group"

    def _explain_published(self, name: Name) -> str:
        """Tell a rank or total from the columns that were skipped along with it."""
        if any(names_uncertainty_of(name, total) for total in self._totals):
            return "margin_of_error"
        if has_rank_name(name):
            return "rank"
        return "total" if has_total_name(name) else "repeats_total"

    @cached_property
    def _roles(self) -> dict[Name, str]:
        request = self.context.options.table.request
        skipped = self.context.ranking.skipped
        roles = {name: reason for name, reason in skipped.items() if reason in _ROLES}
        roles |= dict.fromkeys(find_exact_matches(as_list(request.time), list(skipped)), "time")
        roles |= dict.fromkeys(self.context.formula.indicators_by_denominator, "denominator")
        compared = find_exact_matches(request.auxiliary, list(skipped))
        return dict.fromkeys(compared, "compared") | roles

    @cached_property
    def _totals(self) -> list[Name]:
        return [name for name in self.context.ranking.skipped if has_total_name(name)]

    @cached_property
    def _formula_names(self) -> set[Name]:
        return set(self.context.formula.names)

    @property
    def _plan(self) -> RankingPlan:
        assert self.context.plan is not None
        return self.context.plan

    @cached_property
    def _feature_indices(self) -> dict[Name, int]:
        return {name: feature for feature, name in enumerate(self._plan.features.names)}

    @cached_property
    def _candidates(self) -> set[int]:
        return set(self._plan.choice.candidates)

    @property
    def _originals(self) -> Array:
        return self._plan.choice.selector.data.first_duplicate

    @cached_property
    def _originals_in_use(self) -> set[int]:
        return {self._originals[self._feature_indices[name]] for name in self.context.weights}

    @cached_property
    def _estimated_weights(self) -> Array:
        """The weights of `plan.in_use` as they would be if the author had set none."""
        estimator = WeightEstimator.from_plan(self._plan, self._plan.in_use)
        return replace(estimator, user_weights={}).estimate(self._plan.choice.selector.agreements)
