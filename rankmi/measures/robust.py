"""The robust score: attributes vote for those that they agree with, and copies share a vote."""

from dataclasses import dataclass, field

import numpy as np

from rankmi.attributes.ties import best_first
from rankmi.engine.pairs import agreement_tile
from rankmi.kernels.columns import Array
from rankmi.kernels.votes import Ramp, add_likeness, add_votes
from rankmi.measures.agreement import COPY_AGREEMENT, Agreements, signs_of
from rankmi.measures.eigen import leading_eigenvector
from rankmi.measures.problem import Problem, Scoring

CHANCE_LEVEL = 0.01
_VOTING_COPIES: Ramp = (0.80, 0.95)
_WEIGHING_COPIES: Ramp = (0.92, 0.99)  # only near-duplicates share a weight in a ranking
_NO_COPIES: Ramp = (2.0, 3.0)
_NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class Votes:
    agreements: Agreements
    copies_vote: bool  # the fallback for a table in which nothing but copies agrees

    @classmethod
    def of(cls, agreements: Agreements) -> "Votes":
        has_copies = any(
            np.count_nonzero(np.abs(row) > COPY_AGREEMENT) > 1 for row in agreements.signed
        )
        return cls(agreements, has_copies and not any(agreements.pairs_beyond_chance(CHANCE_LEVEL)))

    def scoring(self, left_out: Array | None = None) -> Scoring:
        """The scores, as they would be without the attributes that `left_out` marks."""
        problem = self.agreements.problem
        takes_part = np.ones(problem.columns.width, bool) if left_out is None else ~left_out
        weights = takes_part.astype(float)
        if not self.copies_vote:
            weights *= problem.is_original
            weights /= np.maximum(self._likeness(weights), 1)
        if not weights.any():
            return Scoring(weights, np.zeros(len(weights), np.int64))
        scores = self._scores(weights)[problem.twins] * takes_part
        scores = np.where(scores > _NEGLIGIBLE * scores.max(), scores / (scores.max() or 1.0), 0.0)
        return Scoring(scores, self._signs(weights, scores, best_first(scores + takes_part)[0]))

    def _scores(self, weights: Array) -> Array:
        """The weighted mean of the votes that each attribute can get, voters counting by merit."""
        merit = np.abs(self._leading(weights, np.ones(len(weights)), keep_signs=False))
        votes = self._votes(merit, self._ramp, keep_signs=False)
        if self.copies_vote:
            return votes
        electorate = weights.sum() - self._likeness(weights)
        has_voters = electorate > _NEGLIGIBLE
        means = np.divide(votes, electorate, out=np.zeros(len(votes)), where=has_voters)
        return np.where(has_voters, means, means.max())  # a copy of all the others is central

    def _signs(self, weights: Array, scores: Array, top: int) -> Array:
        beside_top = signs_of(self.agreements.signed[top], self.agreements.coverage[top])
        beside_top[top] = 1
        if not scores.any():
            return beside_top
        leaning = self._leading(weights, scores * beside_top, keep_signs=True)
        # Here copies do vote, and each attribute for itself, so that copies never part.
        pull = self._votes(leaning, _NO_COPIES, keep_signs=True) + leaning
        pull *= np.copysign(1, pull[top])
        is_told = np.abs(pull) > _NEGLIGIBLE * np.abs(pull).max()
        return np.where(is_told, np.sign(pull), beside_top).astype(np.int64)

    def _leading(self, weights: Array, start: Array, keep_signs: bool) -> Array:
        """The leading eigenvector of the weighted votes, times the weights."""
        roots = np.sqrt(weights)

        def times(vector: Array) -> Array:
            return roots * self._votes(roots * vector, self._ramp, keep_signs)

        return roots * leading_eigenvector(times, roots * start)

    @property
    def _ramp(self) -> Ramp:
        return _NO_COPIES if self.copies_vote else _VOTING_COPIES

    def _votes(self, voters: Array, ramp: Ramp, keep_signs: bool) -> Array:
        out = np.zeros(len(voters))
        add_votes(self.agreements.signed, self.agreements.coverage, ramp, keep_signs, voters, out)
        return out

    def _likeness(self, weights: Array) -> Array:
        out = np.zeros(len(weights))
        add_likeness(self.agreements.signed, _VOTING_COPIES, weights, out)
        return out


@dataclass(frozen=True)
class Robust:
    """The robust scores of one problem, and the agreement behind them."""

    problem: Problem
    scoring: Scoring
    votes: Votes | None  # without these, only the pairs that are asked for are computed
    _rows: dict[int, Array] = field(default_factory=dict)

    @classmethod
    def against_target(cls, problem: Problem) -> "Robust":
        agreement, coverage = problem.against(None, agreement_tile)
        scores = np.abs(agreement).astype(float) * coverage
        return cls(problem, Scoring(scores, signs_of(agreement, coverage)), None)

    @classmethod
    def of(cls, agreements: Agreements) -> "Robust":
        votes = Votes.of(agreements)
        return cls(agreements.problem, votes.scoring(), votes)

    def agreement_with(self, column: int) -> Array:
        if self.votes:
            return np.abs(self.votes.agreements.signed[column])
        if (row := self._rows.get(column)) is None:
            row = np.abs(self.problem.against(column, agreement_tile)[0])
            if len(self._rows) < 200:
                self._rows[column] = row
        return row

    def copies_of(self, column: int) -> Array:
        """Marks the attribute's copies, and the attribute itself."""
        twins = self.problem.twins
        return (self.agreement_with(column) > COPY_AGREEMENT) | (twins == twins[column])

    def shared_weights(self, scores: Array, chosen: Array) -> Array:
        """Each chosen attribute's score, shared among near-duplicates; equal if all score 0."""
        weights = np.where(chosen, scores if scores[chosen].any() else 1.0, 0.0)
        if self.copies_vote:
            return weights
        sharers = np.zeros(len(weights))
        twins = self.problem.twins
        twin_counts = np.maximum(np.bincount(twins[chosen], minlength=len(twins))[twins], 1)
        counted = chosen / twin_counts  # a set of twins is one sharer
        if self.votes:
            add_likeness(self.votes.agreements.signed, _WEIGHING_COPIES, counted, sharers)
        else:
            for column in np.flatnonzero(chosen).tolist():
                row = self.agreement_with(column)[None]
                add_likeness(row, _WEIGHING_COPIES, counted[[column]], sharers)
        return weights / np.maximum(sharers, 1) / twin_counts

    @property
    def copies_vote(self) -> bool:
        return bool(self.votes and self.votes.copies_vote)

    @property
    def notes(self) -> list[str]:
        if not self.scoring.scores.any():
            partner = "the target" if self.problem.target else "another"
            return [f"No attribute agrees with {partner} beyond chance, so every score is 0."]
        if self.copies_vote:
            return [
                "Only copies of one another agree beyond chance, so their agreement is the score."
            ]
        return []
