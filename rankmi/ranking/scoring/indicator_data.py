"""An index and the numbers that go into it, whether a selection, a framework or a basis made it."""

from dataclasses import dataclass, replace

import numpy as np

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.core.correlation import to_percentiles
from rankmi.core.engine.runners import SERIAL_RUNNER, ThreadRunner
from rankmi.core.percentiles import compute_column_percentiles
from rankmi.core.ties import TIE_TOLERANCE
from rankmi.features.encode import Features
from rankmi.names import Name, format_count, quote_list
from rankmi.ranking.scoring.formula import Formula
from rankmi.ranking.scoring.indicator import compute_ratios
from rankmi.ranking.scoring.rules import Fill


@dataclass(frozen=True)
class IndicatorData:
    """Arrays are (indicators, rows), over every row of the table."""

    formula: Formula
    values: Array  # as in the table
    denominators: dict[Name, Array]  # by their own column
    normalised: Array  # NaN for a gap, filled or not
    is_frozen: bool = False  # its scales were not learnt from these rows

    @classmethod
    def fit(
        cls,
        formula: Formula,
        attributes: Features,
        values: Array,
        denominators: dict[Name, Array],
    ) -> "IndicatorData":
        """With scales and fills from these rows. `attributes` hold the ranks of the ratios."""
        draft = cls(formula, values, denominators, np.empty_like(values))
        position = {name: column for column, name in enumerate(attributes.names)}
        indicators = []
        for place, indicator in enumerate(formula.indicators):
            if indicator.scale_kind == "percentile" and indicator.transform:  # which may make ties
                scaled = to_percentiles(
                    indicator.clip_and_transform(draft.compute_ratios(place))[None]
                )[0]
            elif (
                indicator.scale_kind == "percentile"
            ):  # from the ranks, which are exact unlike floats
                ranks = compute_column_percentiles(attributes.columns, position[indicator.name])
                scaled = expand_to_all_rows(ranks, attributes)
            else:
                indicator = indicator.with_fitted_scale(draft.compute_ratios(place))
                scaled = indicator.apply_scale(draft.compute_ratios(place))
            draft.normalised[place] = indicator.apply_direction(scaled)
            fill = compute_fill_value(scaled, indicator.direction, formula.rules.fill)
            indicators.append(replace(indicator, fill=fill))
        return replace(draft, formula=replace(formula, indicators=indicators))

    @classmethod
    def from_fitted_formula(
        cls,
        formula: Formula,
        values: Array,
        denominators: dict[Name, Array],
        runner: ThreadRunner = SERIAL_RUNNER,
    ) -> "IndicatorData":
        """By the scales that the formula has."""
        composite = cls(formula, values, denominators, np.empty_like(values), is_frozen=True)

        def apply(place: int) -> None:
            composite.normalised[place] = formula.indicators[place].normalise(
                composite.compute_ratios(place)
            )

        list(runner.map(apply, ((place,) for place in range(len(values)))))
        return composite

    def compute_ratios(self, place: int) -> Array:
        per = self.formula.indicators[place].per
        return (
            self.values[place]
            if per is None
            else compute_ratios(self.values[place], self.denominators[per])
        )

    def describe_clipping(self) -> list[str]:
        counts = {}
        for place, indicator in enumerate(self.formula.indicators):
            if indicator.goalposts:
                lower, higher = indicator.goalposts
                ratios = self.compute_ratios(place)
                counts[indicator.name] = int(((ratios < lower) | (ratios > higher)).sum())
        if not any(counts.values()):
            return []
        clipped = format_count(sum(counts.values()), "value")
        return [
            f"Clipped {clipped} to the goalposts, in {quote_list(n for n in counts if counts[n])}."
        ]

    @cached_property
    def with_fitted_scales(self) -> "IndicatorData":
        """With every scale learnt, as a basis holds it."""
        given = self.formula.indicators
        learnt = [
            one.with_fitted_scale(self.compute_ratios(place)) for place, one in enumerate(given)
        ]
        return replace(self, formula=replace(self.formula, indicators=learnt))

    def normalise_as_saved(self, rows: Array) -> Array:
        """A basis thins the percentiles of a long table, so these may differ in the 4th decimal."""
        denominators = {name: values[rows] for name, values in self.denominators.items()}
        return IndicatorData.from_fitted_formula(
            self.with_fitted_scales.formula, self.values[:, rows], denominators
        ).normalised


@dataclass(frozen=True)
class BasisScores:
    """What a basis knows of the rows that it was made from."""

    scores: Array | None  # of its latest period; version 1 of the format has none

    def compute_ranks(self, scores: Array, is_unscaled: bool) -> Array:
        """Where rows with these scores would have stood."""
        if self.scores is None:
            return np.full(len(scores), np.nan)
        tie = TIE_TOLERANCE * (np.abs(self.scores).max(initial=0) if is_unscaled else 1)
        at_most = np.searchsorted(np.sort(self.scores), scores + tie, side="right")
        return np.where(np.isnan(scores), np.nan, 1 + len(self.scores) - at_most)


def expand_to_all_rows(values: Array, attributes: Features) -> Array:
    """From the rows that take part to all, of which the others are gaps."""
    if len(values) == len(attributes.table.frame):
        return values
    whole = np.full(len(attributes.table.frame), np.nan)
    whole[attributes.rows] = values
    return whole


def collect_values(attributes: Features, names: list[Name]) -> Array:
    values = np.empty((len(names), len(attributes.table.frame)))
    for place, name in enumerate(names):
        values[place] = expand_to_all_rows(attributes.get_values(name), attributes)
    return values


def compute_fill_value(scaled: Array, direction: int, rule: Fill) -> float | None:
    if rule == "none":
        return None
    present = scaled[~np.isnan(scaled)]
    if len(present) == 0:
        return np.nan
    if rule == "median":
        return float(np.median(present))
    return float(present.max() if direction < 0 else present.min())
