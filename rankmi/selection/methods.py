"""The four methods, each as far as it differs from the others."""

from collections.abc import Iterator

import numpy as np

from rankmi.attributes.ties import TIE, best_first
from rankmi.engine.pairs import agreement_tile
from rankmi.kernels.columns import Array
from rankmi.measures.agreement import signs_of
from rankmi.measures.partition import partition
from rankmi.measures.problem import Scoring
from rankmi.measures.robust import Robust
from rankmi.once import once
from rankmi.selection.cover import Cover, FullReach, Pick, Reach, shares_covered, stood_for
from rankmi.selection.mean import mean_scoring, with_signs
from rankmi.selection.panel import PANEL_SIZE, Panel
from rankmi.selection.picker import Picker
from rankmi.selection.race import LEAST_RACED, raced_means

_LEAST_EXACT = 5  # the best five may decide which end is good


class MeanPicker(Picker):
    name = "mean"
    score_title = "Mean RMI"
    is_robust = False
    quick_from = 4 * LEAST_RACED

    def consensus_weights(self) -> Array:
        return np.nan_to_num(self.scoring.scores)

    def _score(self) -> Scoring:
        if self.quick and not self.problem.target:
            k = max(self.quick.k, _LEAST_EXACT)
            if raced := raced_means(self.problem, k, self.quick.seed):
                return with_signs(self.problem, *raced)
        return mean_scoring(self.problem)


class RobustPicker(Picker):
    name = "robust"


class MrmrPicker(Picker):
    name = "mrmr"
    why_left_out = "Would add less than those in use"

    def beyond_chance(self, seed: int) -> tuple[list[int], Array | None]:
        passed, p = super().beyond_chance(seed)
        chosen = []
        is_copy = np.zeros(self.problem.columns.width, bool)
        for column in passed:
            if not is_copy[column]:
                chosen.append(column)
                is_copy |= self.robust.copies_of(column)
        return chosen, p

    def notes_on_first(self, chosen: list[int]) -> list[str]:
        if self.robust.copies_of(chosen[-1])[chosen].sum() > 1:
            return ["The selection holds copies: k is above the distinct attributes that agree."]
        return []

    def _in_order(self, candidates: Array) -> Iterator[int]:
        # Relevance minus redundancy, the textbook rule, prefers noise when there is no target.
        redundancy = np.zeros(self.problem.columns.width)
        while len(candidates):
            merit = self.scoring.scores[candidates] * (1 - redundancy[candidates])
            best = np.flatnonzero(merit >= merit.max() - 2 * TIE)
            place = best[np.argmin(redundancy[candidates[best]])]
            yield int(candidates[place])
            redundancy = np.maximum(redundancy, self.robust.agreement_with(candidates[place]))
            candidates = np.delete(candidates, place)


class CoverPicker(Picker):
    name = "cover"
    seeks_one_thing = False
    quick_from = 4 * PANEL_SIZE
    why_left_out = "Those in use were chosen to stand in for these"

    @once
    def _panel(self) -> Panel | None:
        if self.quick is None or self.problem.columns.width <= PANEL_SIZE:
            return None
        return Panel.drawn(self.problem, self.quick.seed)

    @once
    def reach(self) -> Reach:
        return self._panel or FullReach(self.agreements)

    def consensus_weights(self) -> Array:
        return self.scoring.scores if self._panel else super().consensus_weights()

    def _robust(self) -> Robust:
        if self._panel is None:
            return super()._robust()
        scores = self._panel.mean_agreement / (self._panel.mean_agreement.max() or 1.0)
        candidates = best_first(scores).tolist()
        first_pick = next(Cover(self._panel).picks(candidates, ~self.problem.is_original))
        signs = signs_of(*self.problem.against(first_pick, agreement_tile))
        return Robust(self.problem, Scoring(scores, signs, np.ones(len(scores), bool)), None)

    def beyond_chance(self, seed: int) -> tuple[list[int], Array | None]:
        """One attribute for each group."""
        group_of = np.full(self.problem.columns.width, -1)
        for group, members in enumerate(partition(self.agreements)):
            group_of[members] = group
        is_barred = (group_of < 0) | ~self.problem.is_original
        chosen = []
        for column in Cover(self.reach).picks(self.ranked.tolist(), is_barred):
            chosen.append(column)
            is_barred |= group_of == group_of[column]
        return chosen, None

    def picks(self, chosen: list[int]) -> list[Pick] | None:
        if not chosen:
            return []
        shares = shares_covered(self.reach, chosen)
        agreements = np.array([self.robust.agreement_with(column) for column in chosen])
        return list(map(Pick, chosen, shares, stood_for(self.problem, chosen, agreements)))

    def _in_order(self, candidates: Array) -> Iterator[int]:
        """Copies of earlier picks wait for a later round, and exact ones come last."""
        cover = Cover(self.reach)
        is_original = self.problem.is_original[candidates]
        waiting = candidates[is_original].tolist()
        while waiting:
            is_copy = np.zeros(self.problem.columns.width, bool)
            taken = set()
            for column in cover.picks(waiting, is_copy):
                yield column
                taken.add(column)
                is_copy |= self.robust.copies_of(column)
            waiting = [column for column in waiting if column not in taken]
        yield from candidates[~is_original].tolist()


METHODS: dict[str, type[Picker]] = {
    method.name: method for method in (MeanPicker, RobustPicker, MrmrPicker, CoverPicker)
}
