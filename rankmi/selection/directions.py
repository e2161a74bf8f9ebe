"""Which end is good. The data give each attribute's sign against the others, never the whole."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rankmi.attributes.percentiles import percentiles
from rankmi.attributes.prepare import Attributes
from rankmi.attributes.ties import TIE
from rankmi.attributes.words import direction_by_name
from rankmi.kernels.columns import Array
from rankmi.measures.fit import Blend, fits_with, fits_with_rest, sample_of, sampled, spearman
from rankmi.names import Name, listed, quoted
from rankmi.once import once
from rankmi.selection.named import Named
from rankmi.selection.orientation import WORDS, Orientation, Reason
from rankmi.selection.picker import Picker
from rankmi.spelling import option
from rankmi.tables.cautions import counts_rows

SURE = 0.3  # the Spearman correlation with the others from which a direction is sure
_DIVIDED = 1 / 3  # of the named directions' vote: a losing side this strong leaves no verdict
_GUESSED_AMONG = 5


@dataclass(frozen=True)
class Directions:
    signs: Array  # 1: higher is better; -1: lower is; 0: unknown
    is_sure: Array
    named: list[int]  # the attributes whose sign the user gave
    opposed: list[int]  # those of them that the data point the other way
    rank_columns: list[int]
    orientation: Orientation
    notes: list[str]


class _Verdict(NamedTuple):
    turn: int  # what the signs among the attributes are multiplied by
    orientation: Orientation


def find_directions(attributes: Attributes, picker: Picker, named: Named) -> Directions:
    clues = _Clues(attributes, picker, named)
    turn, orientation = clues.verdict()
    signs = picker.scoring.signs * turn
    opposed = clues.opposed_by(signs)
    notes = clues.on_disagreement(signs, opposed) + clues.on_weak_directions(orientation)
    given = list(named.directions)
    signs[given] = list(named.directions.values())
    return Directions(signs, clues.is_sure, given, opposed, clues.rank_columns, orientation, notes)


@dataclass(frozen=True)
class _Clues:
    attributes: Attributes
    picker: Picker
    named: Named

    def verdict(self) -> _Verdict:
        return (
            self._by_anchor()
            or self._by_target()
            or self._vote(self._trusted, "named")
            or self._by_outsiders(self.named.outside, "named")
            or self._vote(dict.fromkeys(self.rank_columns, -1), "rank")
            or self._by_outsiders(dict.fromkeys(self.attributes.ranks_set_aside, -1), "rank")
            or self._by_words()
            or self._by_guess()
        )

    @once
    def is_sure(self) -> Array:
        """By each attribute's correlation with the target, or with the others' consensus."""
        problem = self.picker.problem
        if problem.target:
            fits = fits_with(sampled(problem.columns), percentiles(sampled(problem.target), 0))
        else:
            fits = fits_with_rest(sampled(problem.columns), self._signed_weights)
        return (np.abs(fits) >= SURE) & (self._signs != 0)

    @once
    def rank_columns(self) -> list[int]:
        names = self.attributes.names
        return [column for column in self._sure if self.attributes.is_rank(names[column])]

    @property
    def _signs(self) -> Array:
        return self.picker.scoring.signs

    @once
    def _signed_weights(self) -> Array:
        return self.picker.consensus_weights() * self._signs

    @once
    def _sure(self) -> list[int]:
        return np.flatnonzero(self.is_sure).tolist()

    @once
    def _trusted(self) -> dict[int, int]:
        """The named directions that may turn the whole: the sure ones, or all if none can be."""
        return {
            column: direction
            for column, direction in self.named.directions.items()
            if self._signs[column] and (self.is_sure[column] or not self._sure)
        }

    def _by_anchor(self) -> _Verdict | None:
        anchor = self.named.anchor
        if anchor is None or not self._signs[anchor]:
            return None
        return self._vote({anchor: self.named.directions[anchor]}, "named")

    def _by_target(self) -> _Verdict | None:
        if not self.attributes.target:
            return None
        name = self.attributes.target_name
        if name is None:
            return _Verdict(1, Orientation("the target", 1, "target"))
        if direction := self.named.outside.get(name):
            return _Verdict(direction, Orientation(name, direction, "named"))
        direction = -1 if self.attributes.is_rank(name) else 1
        return _Verdict(direction, Orientation(name, direction, "target"))

    def _by_outsiders(self, directions: dict[Name, int], reason: Reason) -> _Verdict | None:
        """By the column that fits the attributes best, among some that were set aside."""
        if not directions:
            return None
        columns = self.picker.problem.columns
        consensus = Blend.of_columns(sampled(columns), self._signed_weights).mean()
        rows = sample_of(columns.rows)
        fits = {
            name: spearman(self.attributes.values(name)[rows], consensus) for name in directions
        }
        best = max(fits, key=lambda name: abs(fits[name]))
        if abs(fits[best]) < SURE:
            return None
        turn = directions[best] * int(np.sign(fits[best]))
        return _Verdict(turn, Orientation(best, directions[best], reason))

    def _by_words(self) -> _Verdict | None:
        names = self.attributes.names
        said = {column: direction_by_name(names[column]) for column in self._sure}
        return self._vote({column: word for column, word in said.items() if word}, "word")

    def _by_guess(self) -> _Verdict:
        """That more is better of the leftmost of the best few attributes."""
        ranked = self.picker.ranked
        counters = [column for column in ranked[: 4 * _GUESSED_AMONG] if self._counts_rows(column)]
        measures = ~np.isin(np.arange(len(ranked)), counters)
        is_original = self.picker.problem.is_original
        for is_eligible in (measures, self.is_sure, self._signs != 0, is_original):
            if is_eligible[ranked].any():
                ranked = ranked[is_eligible[ranked]]
        column = int(ranked[:_GUESSED_AMONG].min())
        direction = self.named.directions.get(column, 1)
        orientation = Orientation(self.attributes.names[column], direction, "guess")
        return _Verdict(direction * int(self._signs[column] or 1), orientation)

    def _counts_rows(self, column: int) -> bool:
        return counts_rows(self.attributes.values(self.attributes.names[column]))

    def _vote(self, voters: dict[int, int], reason: Reason) -> _Verdict | None:
        """Each votes with its score. The best attribute breaks a tie, and speaks for its side."""
        if not voters:
            return None
        best_first = [column for column in self.picker.ranked.tolist() if column in voters]
        turns = np.array([voters[column] for column in best_first]) * self._signs[best_first]
        balance = turns @ np.nan_to_num(self.picker.scoring.scores[best_first])
        turn = int(np.sign(balance) if abs(balance) > TIE else turns[0])
        leader = best_first[np.argmax(turns == turn)]
        return _Verdict(turn, Orientation(self.attributes.names[leader], voters[leader], reason))

    def opposed_by(self, signs: Array) -> list[int]:
        """`signs` are those of the data, turned."""
        return [
            column for column, named in sorted(self._trusted.items()) if signs[column] == -named
        ]

    def on_disagreement(self, signs: Array, losers: list[int]) -> list[str]:
        names = self.attributes.names
        trusted = self._trusted
        notes = [
            f"{quoted(names[column])} is taken as {WORDS[trusted[column]]}-is-better, as you "
            "named, but the data disagree: it runs the other way."
            for column in losers
        ]
        if not self._is_divided(losers):
            return notes
        inferred = [
            f"{WORDS[signs[column]]} {quoted(names[column])}"
            for column in self.picker.ranked.tolist()
            if signs[column] and column not in self.named.directions
        ]
        if not inferred:
            return notes
        more = f" and {len(inferred) - 12:,} more" if len(inferred) > 12 else ""
        doubt = (
            "The named directions pull against each other, so the data cannot turn the other "
            f"attributes. Taken as better: {', '.join(inferred[:12])}{more}. Name each with "
            f"{option('higher_is_better')} or {option('lower_is_better')}."
        )
        return [" ".join([*notes, doubt])]

    def _is_divided(self, losers: list[int]) -> bool:
        if not losers or self.named.anchor is not None or self.attributes.target:
            return False
        scores = np.nan_to_num(self.picker.scoring.scores)
        return bool(scores[losers].sum() >= _DIVIDED * scores[list(self._trusted)].sum())

    def on_weak_directions(self, orientation: Orientation) -> list[str]:
        weak = [
            self.attributes.names[column]
            for column in sorted(self.named.directions)
            if column not in self._trusted and column != self.named.anchor
        ]
        if not weak or self.attributes.target:
            return []
        note = (
            f"The direction named for {listed(weak)} fixes that column only, as it hardly agrees "
            "with the others."
        )
        if orientation.assumed:
            note += (
                f" To turn the whole, name a central attribute such as {quoted(orientation.name)}, "
                f"or insist with {option('anchor', weak[0])}."
            )
        return [note]
