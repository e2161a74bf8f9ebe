"""The other three methods, each as far as it differs from the robust one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.core.engine.pairs import compute_signed_rmi_tile
from rankmi.core.ranked_data import FeatureScores
from rankmi.core.ties import TIE_TOLERANCE, argsort_descending
from rankmi.selection.methods.cover import Pick, Ranks, Remainder, described
from rankmi.selection.methods.mean import mean_scores, mean_terms
from rankmi.selection.methods.quick import raced
from rankmi.selection.methods.robust import second_pass
from rankmi.selection.picker import Picker

_SAME_GAIN = 1e-9


class MeanPicker(Picker):
    """The paper's formula, to the letter."""

    name = "mean"
    is_robust = False

    def in_order(self, candidates: Array, is_barred: Array) -> Iterator[int]:
        return (column for column in candidates.tolist() if not is_barred[column])

    def _score(self) -> FeatureScores:
        if self.problem.target:
            return FeatureScores(self.problem.compare_with(None, compute_signed_rmi_tile)[0])
        if self.quick and (result := raced(self.problem, mean_terms, self._last_pick, *self.quick)):
            return FeatureScores(*result)
        return FeatureScores(mean_scores(self.problem))

    def _last_pick(self, distinct_scores: Array) -> tuple[int, float]:
        assert self.quick is not None
        return int(argsort_descending(distinct_scores)[self.quick.k - 1]), 1.0

    def _with_leader(self) -> tuple[Array, Array]:
        leader = None if self.problem.target else int(self.ranked[0])
        rmi, signs = self.problem.compare_with(leader, compute_signed_rmi_tile)
        return signs.astype(np.int64), np.nan_to_num(
            rmi / np.nanmax(rmi, initial=TIE_TOLERANCE)
        ).clip(0)


class MrmrPicker(Picker):
    name = "mrmr"

    def in_order(self, candidates: Array, is_barred: Array) -> Iterator[int]:
        # Relevance minus redundancy, the textbook rule, prefers noise when there is no target.
        redundancy = np.zeros(len(is_barred))
        while len(candidates := candidates[~is_barred[candidates]]):
            merit = self.scoring.scores[candidates] * (1 - redundancy[candidates])
            best = np.flatnonzero(merit >= merit.max() - 2 * TIE_TOLERANCE)
            place = best[np.argmin(redundancy[candidates[best]])]
            pick = int(candidates[place])
            yield pick
            redundancy = np.maximum(redundancy, np.abs(self.agreements.compute_row(pick)[0]))
            candidates = np.delete(candidates, place)

    def of_pool(self, pool: list[int]) -> list[int]:
        """Without copies."""
        is_barred = ~np.isin(np.arange(len(self.ranked)), pool)
        chosen = []
        for column in self.in_order(self.ranked, is_barred):
            chosen.append(column)
            is_barred |= self.agreements.find_near_duplicates(column)
        return chosen

    def _score(self) -> FeatureScores:
        if self.problem.target:
            return self.robust
        self.agreements.compute_matrix()  # both passes read it
        if self.robust.only_duplicates_agree:
            return self.robust
        return replace(self.robust, scores=second_pass(self.agreements, self.robust.scores))


class CoverPicker(Picker):
    name = "cover"
    seeks_one_thing = False

    def in_order(self, candidates: Array, is_barred: Array) -> Iterator[int]:
        """A copy of an earlier pick waits until no other is left. A spent table starts afresh."""
        remainder = Remainder(self._ranks)
        is_copy = np.zeros(len(is_barred), bool)
        while len(candidates := candidates[~is_barred[candidates]]):
            gains = remainder.gains[candidates]
            if not is_copy[candidates].all():
                gains[is_copy[candidates]] = -np.inf
            place = int(np.argmax(gains >= gains.max() - _SAME_GAIN))
            pick = int(candidates[place])
            yield pick
            remainder.project_out(pick)
            if remainder.is_spent:
                remainder = Remainder(self._ranks)
            is_copy |= self.agreements.find_near_duplicates(pick)
            candidates = np.delete(candidates, place)

    def auto(self, named: Sequence[int] = ()) -> list[int]:
        """One attribute for each group."""
        group_of = np.full(len(self.ranked), -1)
        for group, members in enumerate(self.groups):
            group_of[members] = group
        is_barred = group_of < 0
        chosen = []
        for column in self.in_order(self.ranked, is_barred):
            chosen.append(column)
            is_barred |= group_of == group_of[column]
        return chosen

    def described(self, chosen: list[int]) -> list[Pick] | None:
        return described(self._ranks, self.agreements, chosen)

    @cached_property
    def _ranks(self) -> Ranks:
        return Ranks(self.problem.columns)

    def _score(self) -> FeatureScores:
        """The share of the table that each explains alone."""
        return FeatureScores(self._ranks.explains / self.problem.columns.n_features)


METHODS: dict[str, type[Picker]] = {
    method.name: method for method in (MeanPicker, Picker, MrmrPicker, CoverPicker)
}
