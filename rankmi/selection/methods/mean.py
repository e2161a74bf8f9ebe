"""The published method of Li, Zhang and Li: a feature's score is its mean RMI with the others."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from rankmi.arrays import Array
from rankmi.core.compact import expand
from rankmi.core.engine.pairs import compute_rmi_tile, compute_signed_rmi_tile
from rankmi.core.engine.tiles import sum_pair_terms
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.signs import RelativeSigns
from rankmi.core.ties import TIE_TOLERANCE, argsort_descending
from rankmi.selection.methods.base import Method, PickSummary
from rankmi.selection.quick import LastPick, QuickMode, race_features
from rankmi.selection.relevance import score_by_rmi
from rankmi.selection.scores import FeatureScores
from rankmi.selection.signs import refine_signs


class MeanMethod(Method):
    """Follows the paper exactly.

    It uses plain RMI rather than agreement, so it reports neither near-duplicates nor groups.
    """

    name = "mean"
    reports_weak_picks = True

    def score(self, quick: QuickMode | None = None) -> FeatureScores:
        data = self.data
        if data.target:
            return score_by_rmi(data)
        if quick is not None:
            raced = race_features(data, _compute_terms, partial(_find_last_pick, quick.k), quick)
            if raced is not None:
                return FeatureScores(raced.values, raced.is_estimated)
        total, n_pairs = sum_pair_terms(
            expand(data.columns), _compute_terms, data.runner, data.min_overlap
        )
        return FeatureScores(total / np.where(n_pairs > 0, n_pairs, np.nan))

    def pick(self, scores: FeatureScores, candidates: Array, is_barred: Array) -> Iterator[int]:
        return (feature for feature in candidates.tolist() if not is_barred[feature])

    def compute_signs(self, scores: FeatureScores) -> RelativeSigns:
        if self.data.target:
            return super().compute_signs(scores)
        rmi, signs = self.data.compare_with(int(scores.order[0]), compute_signed_rmi_tile)
        closeness = np.nan_to_num(rmi / np.nanmax(rmi, initial=TIE_TOLERANCE)).clip(0)
        return refine_signs(self.data, scores, signs.astype(np.int64), closeness)

    def find_groups_if_cheap(self) -> list[list[int]]:
        return []

    def summarise(self, scores: FeatureScores, picks: list[int]) -> PickSummary:
        return PickSummary()

    def describe_scores(self, scores: FeatureScores) -> list[str]:
        return []


def _compute_terms(
    left: RankedColumns, right: RankedColumns, diagonal: bool, min_overlap: int
) -> Array:
    """Return each pair's numerator and denominator term, with shape (2, n_left, n_right)."""
    rmi = compute_rmi_tile(left, right, diagonal, min_overlap, "unsupervised")
    return np.array([np.nan_to_num(rmi), ~np.isnan(rmi)])


def _find_last_pick(k: int, scores: Array) -> LastPick:
    return LastPick(int(argsort_descending(scores)[k - 1]), 1.0)
