"""The formula of an index, together with a table's raw and normalised values.

A feature selection, a framework and a basis all lead to this one representation.
"""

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
    """The values of an index's indicators, for every row of the table.

    Throughout this package, `column` is an indicator's position in the formula. It indexes the
    first axis of these arrays.

    Attributes
    ----------
    formula : Formula
        The definition of the index.
    values : ndarray of shape (n_indicators, n_rows)
        The raw values, as the table holds them.
    denominators : dict of ndarray of shape (n_rows,)
        The values of each denominator column, by its name.
    normalised : ndarray of shape (n_indicators, n_rows)
        The normalised values. A missing value is NaN here even if the rules fill it.
    is_frozen : bool
        Whether the scales were fixed beforehand, as in a basis, rather than fitted to these rows.
    is_unrounded : ndarray of bool, of shape (n_indicators, n_rows), or None
        Which ratios are left unrounded, because a basis holds them in that form.
    """

    formula: Formula
    values: Array
    denominators: dict[Name, Array]
    normalised: Array
    is_frozen: bool = False
    is_unrounded: Array | None = None

    @classmethod
    def fit(
        cls,
        formula: Formula,
        features: Features,
        values: Array,
        denominators: dict[Name, Array],
    ) -> "IndicatorData":
        """Return the data normalised with scales and fill values that are fitted to these rows.

        `features` holds the rank encoding of the ratios, from which percentiles are taken.
        """
        data = cls(formula, values, denominators, np.empty_like(values))
        feature_by_name = {name: feature for feature, name in enumerate(features.names)}
        indicators = []
        for column, indicator in enumerate(formula.indicators):
            if indicator.scale_kind != "percentile":
                ratios = data.compute_ratios(column)
                indicator = indicator.with_fitted_scale(ratios)
                scaled = indicator.apply_scale(ratios)
            elif indicator.transform:
                # A transform can make close values equal, so they have to be ranked again.
                transformed = indicator.clip_and_transform(data.compute_ratios(column))
                scaled = to_percentiles(transformed[None])[0]
            else:
                # The rank encoding is exact, whereas large integers can tie as floats.
                feature = feature_by_name[indicator.name]
                percentiles = compute_column_percentiles(features.columns, feature)
                scaled = expand_to_all_rows(percentiles, features)
            data.normalised[column] = indicator.apply_direction(scaled)
            fill_value = compute_fill_value(scaled, indicator.direction, formula.rules.fill)
            indicators.append(replace(indicator, fill=fill_value))
        return replace(data, formula=replace(formula, indicators=indicators))

    @classmethod
    def from_fitted_formula(
        cls,
        formula: Formula,
        values: Array,
        denominators: dict[Name, Array],
        runner: ThreadRunner = SERIAL_RUNNER,
    ) -> "IndicatorData":
        """Return the data normalised with the scales that the formula already holds."""
        data = cls(formula, values, denominators, np.empty_like(values), is_frozen=True)

        def normalise_column(column: int) -> None:
            ratios = data.compute_ratios(column)
            data.normalised[column] = formula.indicators[column].normalise(ratios)

        # The runner's map is lazy, so its results must be consumed.
        list(runner.map(normalise_column, ((column,) for column in range(len(values)))))
        return data

    def compute_ratios(self, column: int) -> Array:
        """Return an indicator's values, divided by any denominator, with shape (n_rows,)."""
        denominator = self.formula.indicators[column].per
        if denominator is None:
            return self.values[column]
        values, divisors = self.values[column], self.denominators[denominator]
        ratios = compute_ratios(values, divisors)
        if self.is_unrounded is None:
            return ratios
        return np.where(self.is_unrounded[column], values / divisors, ratios)

    def with_unrounded_ratios(self, is_unrounded: Array) -> "IndicatorData":
        """Return the data normalised again by its fitted scales, with these ratios unrounded."""
        data = replace(self, normalised=self.normalised.copy(), is_unrounded=is_unrounded)
        for column, indicator in enumerate(self.formula.indicators):
            if indicator.per is not None:
                data.normalised[column] = indicator.normalise(data.compute_ratios(column))
        return data

    def describe_clipping(self) -> list[str]:
        """Return a note that counts the values beyond the goalposts, or no note if none are."""
        counts = {}
        for column, indicator in enumerate(self.formula.indicators):
            if indicator.goalposts:
                lower, upper = indicator.goalposts
                ratios = self.compute_ratios(column)
                counts[indicator.name] = int(((ratios < lower) | (ratios > upper)).sum())
        n_clipped = sum(counts.values())
        if not n_clipped:
            return []
        names = quote_list(name for name, count in counts.items() if count)
        verb = "was" if n_clipped == 1 else "were"
        return [f"{format_count(n_clipped, 'value')} of {names} {verb} clipped to the goalposts."]

    @cached_property
    def with_fitted_scales(self) -> "IndicatorData":
        """The same data with every scale fitted, percentile scales included, as a basis needs."""
        indicators = [
            indicator.with_fitted_scale(self.compute_ratios(column))
            for column, indicator in enumerate(self.formula.indicators)
        ]
        return replace(self, formula=replace(self.formula, indicators=indicators))

    def normalise_as_saved(self, rows: Array) -> Array:
        """Return these rows as a basis would normalise them, with shape (n_indicators, len(rows)).

        A basis thins the percentiles of a long table, so the result can differ from `normalised` in
        the fourth decimal.
        """
        if self.is_frozen:
            return self.normalised[:, rows]
        formula = self.with_fitted_scales.formula
        denominators = {name: values[rows] for name, values in self.denominators.items()}
        subset = IndicatorData.from_fitted_formula(formula, self.values[:, rows], denominators)
        return subset.normalised


@dataclass(frozen=True)
class BasisScores:
    """The scores of the rows from which a basis was made.

    Attributes
    ----------
    scores : ndarray of shape (n_basis_rows,), or None
        The scores in the latest period. Version 1 of the file format holds none.
    """

    scores: Array | None

    def compute_ranks(self, scores: Array, is_unscaled: bool) -> Array:
        """Return the rank that each score would have had among the rows of the basis.

        The result has the shape of `scores`. It is all NaN if the basis holds no scores.
        """
        if self.scores is None:
            return np.full(len(scores), np.nan)
        magnitude = np.abs(self.scores).max(initial=0) if is_unscaled else 1
        tolerance = TIE_TOLERANCE * magnitude
        n_not_better = np.searchsorted(np.sort(self.scores), scores + tolerance, side="right")
        n_better = len(self.scores) - n_not_better
        return np.where(np.isnan(scores), np.nan, 1 + n_better)


def expand_to_all_rows(values: Array, features: Features) -> Array:
    """Spread the values of the rows in use over all the table's rows, with NaN for the others.

    `values` has shape (len(features.rows),), and the result has shape (n_rows,).
    """
    n_rows = len(features.table.frame)
    if len(values) == n_rows:
        return values
    expanded = np.full(n_rows, np.nan)
    expanded[features.rows] = values
    return expanded


def collect_values(features: Features, names: list[Name]) -> Array:
    """Return the raw values of these features, with shape (len(names), n_rows)."""
    values = np.empty((len(names), len(features.table.frame)))
    for column, name in enumerate(names):
        values[column] = expand_to_all_rows(features.get_values(name), features)
    return values


def compute_fill_value(scaled: Array, direction: int, rule: Fill) -> float | None:
    """Return the scaled value that replaces an indicator's missing values, or None for no fill.

    `scaled` has shape (n_rows,), and the direction has not been applied to it.
    """
    if rule == "none":
        return None
    present = scaled[~np.isnan(scaled)]
    if len(present) == 0:
        return np.nan
    if rule == "median":
        return float(np.median(present))
    worst = present.max() if direction < 0 else present.min()
    return float(worst)
