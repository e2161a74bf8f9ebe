"""An index from a selection: each attribute weighs its robust score, unless the user says."""

from dataclasses import dataclass

import numpy as np

from rankmi.attributes.clues import doubtful_kind
from rankmi.attributes.known import levels_in
from rankmi.attributes.ties import best_first
from rankmi.errors import InputError
from rankmi.kernels.columns import Array
from rankmi.names import listed, quoted
from rankmi.ranking.composite import Composite, Origin, values_of
from rankmi.ranking.formula import Formula
from rankmi.ranking.indicator import Indicator
from rankmi.ranking.options import RankingOptions
from rankmi.ranking.rules import Rules
from rankmi.selection.halves import Half
from rankmi.selection.pipeline import Decision
from rankmi.spelling import option


@dataclass(frozen=True)
class Weighing:
    """By attribute position."""

    decision: Decision
    shares: Array  # they sum to 1, unless nothing was selected
    given: dict[int, float]
    in_use: list[int]  # the attributes selected or given a weight, heaviest first
    notes: list[str]

    @property
    def are_all_given(self) -> bool:
        return set(self.in_use) <= set(self.given)

    def on_half(self, half: Half) -> tuple[Array, Array]:
        """The half's own weights and signs, turned as the whole was, under what the user named."""
        assert half.weights is not None
        whole = self.decision.directions
        signs = half.signs * np.copysign(1, (half.signs * whole.signs * self.shares).sum())
        signs[whole.named] = whole.signs[whole.named]
        weights = half.weights.copy()
        weights[list(self.given)] = list(self.given.values())
        return weights, signs


def weigh(decision: Decision, options: RankingOptions) -> Weighing:
    attributes = decision.attributes
    picker = decision.picker
    signs = decision.directions.signs
    given = {c: float(value) for c, value in attributes.by_position(options.given_weights.items())}
    notes = list(picker.robust.notes)
    if decision.chosen and not picker.robust.scoring.scores[decision.chosen].any():
        notes.append("With no agreement to go by, the attributes are weighed equally.")
    weights = picker.weights(decision.chosen)
    weights[list(given)] = list(given.values())
    if unknown := [attributes.names[c] for c in np.flatnonzero((signs == 0) & (weights > 0))]:
        notes.append(
            f"No direction could be found for {listed(unknown)}, so no weight is given. "
            f"Name one with {option('higher_is_better')} or {option('lower_is_better')}."
        )
    weights[signs == 0] = 0
    wanted = {*decision.chosen, *given}
    if wanted and not weights.any():
        raise InputError(
            f"Every weight is 0, so nothing is left to rank by. Check {option('weight')}."
        )
    weights /= weights.max() or 1.0  # or their sum could overflow
    shares = weights / (weights.sum() or 1.0)
    in_use = [column for column in best_first(shares).tolist() if column in wanted]
    return Weighing(decision, shares, given, in_use, notes)


def composite_of(weighing: Weighing, columns: list[int], rules: Rules) -> Composite:
    decision = weighing.decision
    attributes = decision.attributes
    names = [attributes.names[column] for column in columns]
    levels = levels_in(attributes.table.frame, names)
    indicators = [
        Indicator(
            name=name,
            weight=float(weighing.shares[column]),
            direction=int(decision.directions.signs[column]),
            is_sure=bool(decision.directions.is_sure[column]),
            levels=levels.get(str(name)),
            kind=rules.scale,
        )
        for column, name in zip(columns, names, strict=True)
    ]
    orientation = decision.directions.orientation
    formula = Formula(indicators, [], rules, orientation, decision.picker.name, attributes.label)
    return Composite.learnt(formula, attributes, values_of(attributes, names), {})


def composite_by_selection(weighing: Weighing, rules: Rules) -> tuple[Composite, Origin]:
    decision = weighing.decision
    notes = decision.cautions + _on_doubtful_kinds(weighing) + weighing.notes + decision.notes
    notes = list(dict.fromkeys(notes))
    return composite_of(weighing, weighing.in_use, rules), Origin.of(decision.attributes, notes)


def _on_doubtful_kinds(weighing: Weighing) -> list[str]:
    """On attributes that weigh in the ranking, unasked, and that may say nothing of merit."""
    attributes = weighing.decision.attributes
    directions = weighing.decision.directions
    doubtful = []
    for column in sorted(set(weighing.in_use) - {*weighing.given, *directions.named}):
        name = attributes.names[column]
        if kind := doubtful_kind(name, attributes.values(name), directions.is_sure[column]):
            doubtful.append(f"{quoted(name)} may be {kind}")
    if not doubtful:
        return []
    return [
        f"{', '.join(doubtful[:12])}. Such a column is weighed as if it measured merit; if it does "
        f"not, leave it out with {option('exclude')}."
    ]
