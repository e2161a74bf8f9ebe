"""The robust score: agreement beyond chance, in both tails, with copies counted once."""

from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any

import numpy as np

from rankmi.attributes.encoding import take_rows
from rankmi.attributes.percentiles import percentiles
from rankmi.attributes.ties import best_first
from rankmi.engine.pairs import agreement_tile
from rankmi.engine.tiles import check_matrix_fits, over_all_pairs, spans
from rankmi.kernels.columns import Array, Columns
from rankmi.kernels.votes import add_votes
from rankmi.measures.eigen import leading_eigenvector
from rankmi.measures.problem import Problem, Scoring

COPY_AGREEMENT = 0.85  # a Spearman correlation of about 0.96
_CHANCE_LEVEL = 0.01
_PAIRS_TRIED = 200


def signs_of(agreement: Array, coverage: Array) -> Array:
    return np.where(np.signbit(agreement), -1, 1) * (coverage > 0)


@dataclass(frozen=True)
class Votes:
    """Agreement and coverage of every pair: two float32 matrices, the memory of one in float64."""

    agreement: Array
    coverage: Array
    twins: Array
    copies: Array  # for each attribute, the distinct attributes that are copies of it, itself too
    copies_vote: bool  # the first fallback

    def scoring(self, left_out: Array | None = None) -> Scoring:
        """The scores, as they would be without the attributes that `left_out` marks."""
        voters = np.ones(len(self.twins)) if left_out is None else 1.0 - left_out
        roots = np.sqrt(voters if self.copies_vote else self._weights(voters))
        limit = np.inf if self.copies_vote else COPY_AGREEMENT

        def votes_for(vector: Array) -> Array:
            out = np.zeros(len(vector))
            add_votes(self.agreement, self.coverage, limit, roots * vector, out)
            return out

        scores = np.zeros(len(voters))
        if roots.any():
            leading = leading_eigenvector(lambda vector: roots * votes_for(vector), roots)
            scores = votes_for(leading)[self.twins if left_out is None else slice(None)] * voters
        scores = np.where(scores > 1e-9 * scores.max(), scores / (scores.max() or 1.0), 0.0)
        top = best_first(scores + voters)[0]
        signs = signs_of(self.agreement[top], self.coverage[top])
        signs[top] = 1
        return Scoring(scores, signs)

    def _weights(self, voters: Array) -> Array:
        distinct = self.twins == np.arange(len(self.twins))
        copies = self.copies.copy()
        for gone in np.flatnonzero(distinct & (voters == 0)):
            copies -= np.abs(self.agreement[gone]) > COPY_AGREEMENT
        return voters * distinct / np.maximum(copies, 1)


@dataclass(frozen=True)
class Robust:
    """The robust scores of one problem, and the agreement behind them."""

    problem: Problem
    scoring: Scoring
    votes: Votes | None  # with a target, only the pairs that are asked for are computed
    _rows: dict[int, Array] = field(default_factory=dict)

    def agreement_with(self, column: int) -> Array:
        if self.votes:
            return np.abs(self.votes.agreement[column])
        if (row := self._rows.get(column)) is None:
            row = np.abs(self.problem.against(column, agreement_tile)[0])
            if len(self._rows) < 200:
                self._rows[column] = row
        return row

    def copies_of(self, column: Any) -> Array:
        """Marks the attribute's copies, and the attribute itself."""
        twins = self.problem.twins
        return (self.agreement_with(column) > COPY_AGREEMENT) | (twins == twins[column])

    def shared_weights(self, scores: Array, chosen: Array) -> Array:
        """Each chosen attribute's score, shared among its chosen copies; equal if all score 0."""
        twins = self.problem.twins
        weights = np.where(chosen, scores if scores[chosen].any() else 1.0, 0.0)
        if self.copies_vote:
            return weights
        twin_counts = np.maximum(np.bincount(twins[chosen], minlength=len(twins))[twins], 1)
        for column in np.flatnonzero(chosen):
            if self.votes is None or self.votes.copies[column] > 1:
                weights[column] /= len(np.unique(twins[self.copies_of(column) & chosen]))
        return weights / twin_counts

    @property
    def copies_vote(self) -> bool:
        return bool(self.votes and self.votes.copies_vote)

    @property
    def warnings(self) -> list[str]:
        if not self.scoring.scores.any():
            partner = "the target" if self.problem.target else "another"
            return [f"No attribute agrees with {partner} beyond chance, so every score is 0."]
        if self.copies_vote:
            return [
                "Only copies of one another agree beyond chance, so their agreement is the score."
            ]
        return []


def robust(problem: Problem) -> Robust:
    if problem.target:
        agreement, coverage = problem.against(None, agreement_tile)
        scores = np.abs(agreement).astype(float) * coverage
        return Robust(problem, Scoring(scores, signs_of(agreement, coverage)), None)
    votes = _votes(problem)
    return Robust(problem, votes.scoring(), votes)


def _votes(problem: Problem) -> Votes:
    width = problem.columns.width
    check_matrix_fits(width)
    both = np.empty((2, width, width), np.float32)
    tiles = over_all_pairs(problem.columns, agreement_tile, problem.runner, problem.min_overlap)
    for left, right, tile in tiles:
        both[:, left, right], both[:, right, left] = tile, tile.transpose(0, 2, 1)
    agreement, coverage = both
    np.fill_diagonal(agreement, 1)
    np.fill_diagonal(coverage, 0)

    distinct = problem.twins == np.arange(width)
    blocks = spans(width, max(2_000_000 // width, 1))
    copies = np.concatenate(
        [((np.abs(agreement[rows]) > COPY_AGREEMENT) & distinct).sum(axis=1) for rows in blocks]
    )
    has_copies = not distinct.all() or copies.max() > 1
    copies_vote = has_copies and not _any_pair_beats_chance(problem, agreement, coverage, distinct)
    return Votes(agreement, coverage, problem.twins, copies, bool(copies_vote))


def _any_pair_beats_chance(
    problem: Problem, agreement: Array, coverage: Array, distinct: Array
) -> bool:
    """Spearman's test, corrected for all pairs of non-copies and tried on the likeliest of them."""
    candidates: list[tuple[float, int, int]] = []
    pairs = 0
    for column in np.flatnonzero(distinct):
        strength = np.abs(agreement[column, :column])
        eligible = np.flatnonzero((strength <= COPY_AGREEMENT) & distinct[:column])
        eligible = eligible[coverage[column, eligible] > 0]
        votes = strength[eligible] * coverage[column, eligible]
        best = np.argsort(-votes)[:10]
        candidates += zip(-votes[best], [int(column)] * len(best), eligible[best], strict=True)
        pairs += len(eligible)
    bar = -NormalDist().inv_cdf(_CHANCE_LEVEL / max(pairs, 1) / 2)
    likeliest = sorted(candidates)[:_PAIRS_TRIED]
    return any(_spearman_z(problem.columns.take([a, b])) > bar for _, a, b in likeliest)


def _spearman_z(pair: Columns) -> float:
    shared = pair.present(0) & pair.present(1)
    pair = pair if shared.all() else take_rows(pair, np.flatnonzero(shared))
    u, v = percentiles(pair, 0) - 0.5, percentiles(pair, 1) - 0.5
    spread = np.sqrt((u * u).sum() * (v * v).sum())
    return float(abs((u * v).sum()) / spread * np.sqrt(pair.rows - 1)) if spread else 0.0
