"""An index and the numbers that go into it, whether a selection, a framework or a basis made it."""

from dataclasses import dataclass, replace

import numpy as np

from rankmi.arrays import Array
from rankmi.core.correlation import as_percentiles
from rankmi.core.engine.runners import INLINE, Threads
from rankmi.core.percentiles import percentiles
from rankmi.core.ties import TIE
from rankmi.features.prepare import Attributes
from rankmi.names import Name, counted, listed
from rankmi.once import once
from rankmi.ranking.scoring.formula import Formula
from rankmi.ranking.scoring.indicator import ratio
from rankmi.ranking.scoring.rules import Fill


@dataclass(frozen=True)
class Composite:
    """Arrays are (indicators, rows), over every row of the table."""

    formula: Formula
    values: Array  # as in the table
    denominators: dict[Name, Array]  # by their own column
    standings: Array  # NaN for a gap, filled or not
    is_frozen: bool = False  # its scales were not learnt from these rows

    @classmethod
    def learnt(
        cls,
        formula: Formula,
        attributes: Attributes,
        values: Array,
        denominators: dict[Name, Array],
    ) -> "Composite":
        """With scales and fills from these rows. `attributes` hold the ranks of the ratios."""
        draft = cls(formula, values, denominators, np.empty_like(values))
        position = {name: column for column, name in enumerate(attributes.names)}
        indicators = []
        for place, indicator in enumerate(formula.indicators):
            if indicator.kind == "percentile" and indicator.transform:  # which may make ties
                scaled = as_percentiles(indicator.treated(draft.ratios(place))[None])[0]
            elif indicator.kind == "percentile":  # from the ranks, which are exact unlike floats
                ranks = percentiles(attributes.columns, position[indicator.name])
                scaled = on_every_row(ranks, attributes)
            else:
                indicator = indicator.learnt_from(draft.ratios(place))
                scaled = indicator.scaled(draft.ratios(place))
            draft.standings[place] = indicator.turned(scaled)
            fill = fill_of(scaled, indicator.direction, formula.rules.fill)
            indicators.append(replace(indicator, fill=fill))
        return replace(draft, formula=replace(formula, indicators=indicators))

    @classmethod
    def applied(
        cls,
        formula: Formula,
        values: Array,
        denominators: dict[Name, Array],
        runner: Threads = INLINE,
    ) -> "Composite":
        """By the scales that the formula has."""
        composite = cls(formula, values, denominators, np.empty_like(values), is_frozen=True)

        def apply(place: int) -> None:
            composite.standings[place] = formula.indicators[place].standings(
                composite.ratios(place)
            )

        list(runner.map(apply, ((place,) for place in range(len(values)))))
        return composite

    def ratios(self, place: int) -> Array:
        per = self.formula.indicators[place].per
        return (
            self.values[place] if per is None else ratio(self.values[place], self.denominators[per])
        )

    def on_clipping(self) -> list[str]:
        counts = {}
        for place, indicator in enumerate(self.formula.indicators):
            if indicator.goalposts:
                lower, higher = indicator.goalposts
                ratios = self.ratios(place)
                counts[indicator.name] = int(((ratios < lower) | (ratios > higher)).sum())
        if not any(counts.values()):
            return []
        clipped = counted(sum(counts.values()), "value")
        return [f"Clipped {clipped} to the goalposts, in {listed(n for n in counts if counts[n])}."]

    @once
    def frozen(self) -> "Composite":
        """With every scale learnt, as a basis holds it."""
        given = self.formula.indicators
        learnt = [one.learnt_from(self.ratios(place)) for place, one in enumerate(given)]
        return replace(self, formula=replace(self.formula, indicators=learnt))

    def standings_as_saved(self, rows: Array) -> Array:
        """A basis thins the percentiles of a long table, so these may differ in the 4th decimal."""
        denominators = {name: values[rows] for name, values in self.denominators.items()}
        return Composite.applied(self.frozen.formula, self.values[:, rows], denominators).standings


@dataclass(frozen=True)
class Saved:
    """What a basis knows of the rows that it was made from."""

    scores: Array | None  # of its latest period; version 1 of the format has none

    def ranks_of(self, scores: Array, is_unscaled: bool) -> Array:
        """Where rows with these scores would have stood."""
        if self.scores is None:
            return np.full(len(scores), np.nan)
        tie = TIE * (np.abs(self.scores).max(initial=0) if is_unscaled else 1)
        at_most = np.searchsorted(np.sort(self.scores), scores + tie, side="right")
        return np.where(np.isnan(scores), np.nan, 1 + len(self.scores) - at_most)


def on_every_row(values: Array, attributes: Attributes) -> Array:
    """From the rows that take part to all, of which the others are gaps."""
    if len(values) == len(attributes.table.frame):
        return values
    whole = np.full(len(attributes.table.frame), np.nan)
    whole[attributes.rows] = values
    return whole


def values_of(attributes: Attributes, names: list[Name]) -> Array:
    values = np.empty((len(names), len(attributes.table.frame)))
    for place, name in enumerate(names):
        values[place] = on_every_row(attributes.values(name), attributes)
    return values


def fill_of(scaled: Array, direction: int, rule: Fill) -> float | None:
    if rule == "none":
        return None
    present = scaled[~np.isnan(scaled)]
    if len(present) == 0:
        return np.nan
    if rule == "median":
        return float(np.median(present))
    return float(present.max() if direction < 0 else present.min())
