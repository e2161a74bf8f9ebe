"""What every method does: score the attributes, and pick them in some order."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.core.agreement import Agreements, extract_signs
from rankmi.core.correlation import (
    compute_item_rest_p_values,
    compute_p_values,
    correlate_with,
    sample_rows,
)
from rankmi.core.engine.pairs import compute_agreement_tile
from rankmi.core.percentiles import compute_column_percentiles
from rankmi.core.ranked_data import FeatureScores, RankedData
from rankmi.core.significance import benjamini_hochberg
from rankmi.core.signs import MIN_SURE_CORRELATION, RelativeSigns, estimate_signs
from rankmi.core.ties import TIE_TOLERANCE, argsort_descending
from rankmi.selection.grouping.partition import partition
from rankmi.selection.methods.cover import Pick
from rankmi.selection.methods.quick import raced
from rankmi.selection.methods.robust import MAX_FEATURES_WITH_MATRIX, robust_scoring, robust_terms

_COPY_COUNTS = 0.5  # so it gives way to a fair column, and never to noise
_CONTENDERS = 256


class Quick(NamedTuple):
    """Leave to estimate what is not among the first k picks."""

    k: int
    seed: int


@dataclass(frozen=True)
class Picker:
    """The robust method on one problem. The other methods are subclasses, as far as they differ.

    Nothing is computed until it is needed, and nothing twice.
    """

    agreements: Agreements
    quick: Quick | None = None
    is_one_group: bool = False  # the attributes were narrowed to one

    name: ClassVar[str] = "robust"
    is_robust: ClassVar[bool] = True  # it knows copies
    seeks_one_thing: ClassVar[bool] = True  # so it takes a target

    @property
    def problem(self) -> RankedData:
        return self.agreements.data

    @cached_property
    def scoring(self) -> FeatureScores:
        return self._score()

    @cached_property
    def robust(self) -> FeatureScores:
        """The exact robust scores, which weigh the attributes whichever method picked them."""
        if not self.problem.target:
            return robust_scoring(self.agreements)
        signed, coverage = self._with_target
        return FeatureScores(np.abs(signed, dtype=float) * coverage)

    @cached_property
    def ranked(self) -> Array:
        """The attributes by falling score."""
        return argsort_descending(self.scoring.scores)

    @cached_property
    def signs(self) -> RelativeSigns:
        problem = self.problem
        first, closeness = self._with_leader()
        if problem.target:
            target = compute_column_percentiles(sample_rows(problem.target), 0)
            fits = correlate_with(sample_rows(problem.columns), target)
            return RelativeSigns(
                first, (np.abs(fits) >= MIN_SURE_CORRELATION) & (first != 0), target
            )
        weights = np.nan_to_num(self.scoring.scores).clip(0) / problem.duplicate_counts
        return estimate_signs(problem.columns, weights, first, closeness)

    @cached_property
    def groups(self) -> list[list[int]]:
        """The strongest first: that with the largest sum of scores."""
        if self.is_one_group:
            return [list(range(self.problem.columns.n_features))]
        groups = partition(self.agreements)
        scores = self.robust.scores * self.problem.is_distinct
        return sorted(groups, key=lambda members: -scores[members].sum().round(12))

    def within(self, members: list[int]) -> "Picker":
        """The robust method among these alone."""
        return Picker(self.agreements.take_features(members))

    def in_order(self, candidates: Array, is_barred: Array) -> Iterator[int]:
        """The candidates come best first. The caller may bar more of them as the picks come."""
        return self._with_copies_halved(self.scoring, candidates, is_barred)

    def auto(self, named: Sequence[int] = ()) -> list[int]:
        """What `-k auto` keeps, in order of choice. Named attributes bring their own groups."""
        if self.problem.target:
            return self.of_pool(np.flatnonzero(benjamini_hochberg(self.p_values)).tolist())
        wanted = set(named)
        groups = [members for members in self.groups if wanted.intersection(members)]
        return self.of_pool(list(wanted.union(*groups or self.groups[:1])))

    def of_pool(self, pool: list[int]) -> list[int]:
        """Those of the pool that the method keeps, in order of choice."""
        candidates = self.ranked[np.isin(self.ranked, pool)]
        if (
            len(candidates) > MAX_FEATURES_WITH_MATRIX
        ):  # to order them would cost more than to score them
            return candidates.tolist()
        return list(self.in_order(candidates, np.zeros(len(self.ranked), bool)))

    @cached_property
    def p_values(self) -> Array:
        """By Spearman's test: against the target, or the rest of the strongest group."""
        columns = self.problem.columns
        if self.problem.target:
            return compute_p_values(columns, compute_column_percentiles(self.problem.target, 0))
        if not self.groups:
            return np.full(columns.n_features, np.nan)
        members = self.groups[0]
        weights = np.zeros(columns.n_features)
        weights[members] = self.within(members).signs.signs / self.problem.duplicate_counts[members]
        return compute_item_rest_p_values(columns, weights)

    def described(self, chosen: list[int]) -> list[Pick] | None:
        """What each of the chosen adds, if the method can say."""
        return None

    @cached_property
    def _with_target(self) -> Array:
        return self.problem.compare_with(None, compute_agreement_tile)

    def _with_leader(self) -> tuple[Array, Array]:
        """The sign and the strength of each pair with the target, or else the top attribute."""
        leader = (
            self._with_target
            if self.problem.target
            else self.agreements.compute_row(self.ranked[0])
        )
        return extract_signs(*leader), np.abs(leader[0], dtype=float)

    def _score(self) -> FeatureScores:
        problem = self.problem
        if self.quick is None or problem.target:
            return self.robust
        result = raced(problem.deduplicated, robust_terms, self._last_pick, *self.quick)
        if result is None:
            return self.robust
        scores, is_estimated = (values[problem.deduplicated_index] for values in result)
        return FeatureScores(np.where(np.isnan(scores), np.nanmax(scores), scores), is_estimated)

    def _last_pick(self, distinct_scores: Array) -> tuple[int, float]:
        """For the race, which knows only the distinct attributes.

        Copies are sought among the best alone. That can only lower the cut, which is safe.
        """
        assert self.quick is not None
        places = self.problem.deduplicated_index
        scores = distinct_scores[places]
        best = argsort_descending(scores)[: max(_CONTENDERS, 2 * self.quick.k)]
        best = best[~np.isnan(scores[best])]
        among = self.within(best.tolist())
        everyone = np.arange(len(best))
        order = among._with_copies_halved(
            FeatureScores(scores[best]), everyone, np.zeros(len(best), bool)
        )
        *earlier, last = itertools.islice(order, self.quick.k)
        is_copy = any(among.agreements.find_near_duplicates(pick)[last] for pick in earlier)
        return int(places[best[last]]), _COPY_COUNTS if is_copy else 1.0

    def _with_copies_halved(
        self, scoring: FeatureScores, candidates: Array, is_barred: Array
    ) -> Iterator[int]:
        counts = np.ones(len(scoring.scores))
        while len(candidates := candidates[~is_barred[candidates]]):
            merits = scoring.scores[candidates] * counts[candidates]
            place = int(np.argmax(merits >= merits.max() - TIE_TOLERANCE))
            pick = int(candidates[place])
            yield pick
            if scoring.may_have_near_duplicate is None or scoring.may_have_near_duplicate[pick]:
                counts[self.agreements.find_near_duplicates(pick)] = _COPY_COUNTS
            candidates = np.delete(candidates, place)
