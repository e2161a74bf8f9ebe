"""Test whether a row is the sum or mean of other rows, and estimate the chance of a coincidence.

A bare match proves little: among many rows, runs and columns, some agree by luck. So each test
returns roughly the probability that an ordinary row would match as well, and 1 if nothing matches.
Every `values` here has shape (n_columns, n_rows), with NaN for a missing value.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rankmi.arrays import Array

_MAX_DECIMALS = 8
_SAMPLED_ROWS = 500  # These show a column's precision, and whether it repeats another column.
_FLOAT_ERROR = 1e-9  # relative
_MAX_SEARCHED_COLUMNS = 3  # The start of a run is sought in this many columns.
_MIN_STEPS = 20  # A count below this is too small to be evidence against an ordinary label.
_MIN_LONE_RUN = 4  # rows
_MAX_CHANCE_OF_COVER = 0.01
_MAX_CHANCE_INSIDE = 0.02
_NEAR_SUM_ERROR = 0.1  # relative
_NORMAL_WIDTH = 2.5  # A normal density is at most 1 / (2.5 standard deviations).


class _Runs(NamedTuple):
    """For each tested row, a range of the data rows. Both arrays have shape (n_tested,)."""

    starts: Array
    stops: Array
    # The column in which the run was chosen to fit, if any. The match of such a run means less.
    fitted_column: int | None = None


class DataRows:
    """The rows that count as data, against which other rows are tested."""

    def __init__(self, values: Array, is_data: Array) -> None:
        self._values = values
        self._is_data = is_data
        self._data = values.compress(is_data, axis=1)
        self._n_above = np.cumsum(is_data) - is_data  # the number of data rows above each row
        self._sums = _cumulate(np.nan_to_num(self._data))

    @cached_property
    def _counts(self) -> Array:
        return _cumulate(~np.isnan(self._data))

    @cached_property
    def _steps(self) -> Array:
        """The largest number that divides all of each column's values, as (n_columns, 1)."""
        return np.array([[_find_step(column)] for column in _sample_rows(self._data)])

    @cached_property
    def _present(self) -> list[Array]:
        return [column[~np.isnan(column)] for column in self._data]

    @cached_property
    def _sorted(self) -> list[Array]:
        return list(map(np.sort, self._present))

    def test_labelled(self, rows: Array, min_run: int = 2, is_near: bool = False) -> Array:
        """Return the chance for each of `rows`, with shape (n_tested,).

        A row may summarise all the data, or a run of `min_run` or more rows directly above or
        below it. With `is_near`, a sum may be off by a tenth, and means are not tested.
        """
        tested = self._values[:, rows]
        chances = np.ones(len(rows))
        for runs in self._list_natural_runs(rows) + self._search_runs(rows):
            by_column = self._match_sums(tested, runs, min_run, is_near)
            is_searched = runs.fitted_column is not None
            if not is_near and not is_searched:
                by_column = np.minimum(by_column, self._match_means(tested, runs))
            n_tries = (runs.stops - runs.starts).clip(1) if is_searched else 1
            chances = np.minimum(chances, _combine_columns(by_column, tested) * n_tries)
        return chances

    def test_every_row(self, with_runs: bool) -> Array:
        """Return the chance for each row, with shape (n_rows,). It is 1 outside the data.

        A row must match in two or more columns, and small counts are no evidence.
        """
        n_data = self._data.shape[1]
        chances = np.ones(n_data)
        # A row that is the sum of the others is half the sum of all rows.
        errors = np.abs(self._sums[:, -1:] - 2 * self._data)
        is_half = errors <= self._find_tolerances(self._data, self._steps, n_data - 1)
        rows = np.flatnonzero(is_half.sum(axis=0) >= 2)
        all_others = self._sums[:, -1:] - self._data[:, rows]
        chances[rows] = self._test_exact_sums(rows, all_others, n_data - 1)
        if with_runs:
            chances = np.minimum.reduce([chances, self._test_runs(), self._test_mean_of_others()])
        by_row = np.ones(len(self._is_data))
        by_row[self._is_data] = chances
        return by_row

    def _test_runs(self) -> Array:
        """Return the chance for each data row of being the sum of the rows above or below it."""
        n_data = self._data.shape[1]
        chances = np.ones(n_data)
        run_lengths = np.zeros(n_data, int)
        for runs in self._search_runs(np.flatnonzero(self._is_data)):
            lengths = runs.stops - runs.starts
            # Few rows match even in the column that chose the run, so only those are examined.
            column = runs.fitted_column
            values = self._data[column]
            errors = np.abs(
                self._sums[column][runs.stops] - self._sums[column][runs.starts] - values
            )
            is_match = errors <= self._find_tolerances(values, self._steps[column], lengths)
            rows = np.flatnonzero(is_match & (lengths >= 2))

            sums = self._sum_runs(_Runs(runs.starts[rows], runs.stops[rows]))
            run_chances = self._test_exact_sums(rows, sums, lengths[rows]) * lengths[rows]
            is_better = run_chances < chances[rows]
            chances[rows[is_better]] = run_chances[is_better]
            run_lengths[rows[is_better]] = lengths[rows[is_better]]
        # A large portion may really be the sum of the smaller ones that a menu lists above it. So
        # short runs count only where such runs make up much of the table, as subtotals do.
        n_covered = (run_lengths + 1)[chances * n_data < _MAX_CHANCE_OF_COVER].sum()
        if n_covered < n_data / 4:
            chances[run_lengths < _MIN_LONE_RUN] = 1
        return chances

    @staticmethod
    def _find_tolerances(values: Array, steps: Array, lengths: Array | int) -> Array:
        """Return how far a sum may be off. Decimals are rounded, but whole numbers are exact."""
        return steps * (steps < 1) * np.sqrt(lengths) / 2 + _FLOAT_ERROR * np.abs(values)

    def _test_exact_sums(self, rows: Array, sums: Array, lengths: Array | int) -> Array:
        """Return the chance for each of these data rows of equalling its sums of `lengths` rows."""
        chances = np.ones(len(rows))
        tested = self._data[:, rows]
        errors = np.abs(tested - sums)
        is_match = errors <= self._find_tolerances(tested, self._steps, lengths)
        is_match &= np.abs(tested) >= _MIN_STEPS * self._steps
        is_candidate = is_match.sum(axis=0) >= 2
        if not is_candidate.any():
            return chances
        tested = tested[:, is_candidate]
        # A run that holds the same value again, beside zeros, is a repeat and not a sum.
        n_equal = self._share_near(tested, _FLOAT_ERROR * np.abs(tested)) * self._data.shape[1]
        is_match = is_match[:, is_candidate] & (n_equal.round() == 1)
        widths = np.maximum(2 * errors[:, is_candidate], self._steps)
        by_column = np.where(is_match, self._estimate_sum_chance(tested, widths), 1)
        chances[is_candidate] = _combine_columns(by_column, tested, min_columns=2)
        return chances

    def _test_mean_of_others(self) -> Array:
        """Return the chance for each data row of being the mean of the others in most columns.

        Fewer columns would not do, because missing values are often filled with the mean.
        """
        chances = np.ones(self._data.shape[1])
        min_columns = max(len(self._data) // 2 + 1, 2)
        # A row that is the mean of the others is also the mean of all rows.
        means = self._sums[:, -1:] / self._counts[:, -1:].clip(1)
        is_close = np.abs(self._data - means) <= 0.05 * self._spreads
        rows = np.flatnonzero(is_close.sum(axis=0) >= min_columns)
        if len(rows) == 0:
            return chances
        tested = self._data[:, rows]
        n_others = (self._counts[:, -1:] - 1).clip(1)
        means_of_others = (self._sums[:, -1:] - tested) / n_others
        by_column = self._estimate_mean_chance(tested, means_of_others, n_others, n_own=1)
        # With correlated columns, a typical row is near the mean in all of them at once. So inside
        # the table, where a mean is seldom put, the best column must be convincing by itself.
        is_inside = (rows > 0) & (rows < len(chances) - 1)
        is_typical = is_inside & (by_column.min(axis=0) * len(chances) > _MAX_CHANCE_INSIDE)
        chances[rows] = np.where(is_typical, 1, _combine_columns(by_column, tested, min_columns))
        return chances

    @cached_property
    def _spreads(self) -> Array:
        return np.array([[column.std() if len(column) else 0] for column in self._present])

    def _list_natural_runs(self, rows: Array) -> list[_Runs]:
        """Return all the data, and the runs that reach up and down to the next row that is not."""
        n_data = self._data.shape[1]
        above = self._n_above[rows]
        below = above + self._is_data[rows]
        breaks = np.unique([0, *self._n_above[~self._is_data], n_data])
        starts = breaks[(np.searchsorted(breaks, above) - 1).clip(0)]
        stops = breaks[np.searchsorted(breaks, below, "right").clip(max=len(breaks) - 1)]
        whole = _Runs(np.zeros_like(above), np.full_like(above, n_data))
        return [whole, _Runs(starts, above), _Runs(below, stops)]

    def _search_runs(self, rows: Array) -> list[_Runs]:
        """Return the runs above and below each row whose sums come nearest to it in some column."""
        n_data = self._data.shape[1]
        above = self._n_above[rows]
        below = above + self._is_data[rows]
        # A column with no negative value has sorted running sums, so bisection finds a run's end.
        columns = np.flatnonzero(~(self._data < 0).any(axis=1))
        # Counts add up and rates do not, and the columns with the largest values are likely counts.
        columns = columns[np.argsort(-self._sums[columns, -1])][:_MAX_SEARCHED_COLUMNS]
        runs = []
        for column in columns.tolist():
            sums = self._sums[column]
            midpoints = (sums[:-1] + sums[1:]) / 2
            targets = np.nan_to_num(self._values[column, rows])
            starts = np.searchsorted(midpoints, sums[above] - targets).clip(max=above)
            stops = np.searchsorted(midpoints, sums[below] + targets).clip(below, n_data)
            runs += [_Runs(starts, above, column), _Runs(below, stops, column)]
        return runs

    def _sum_runs(self, runs: _Runs) -> Array:
        return self._sums.take(runs.stops, axis=1) - self._sums.take(runs.starts, axis=1)

    def _count_runs(self, runs: _Runs) -> Array:
        return self._counts.take(runs.stops, axis=1) - self._counts.take(runs.starts, axis=1)

    def _match_sums(self, tested: Array, runs: _Runs, min_run: int, is_near: bool) -> Array:
        """Return the chance of each cell's match with its run's sum, or 1 for no match."""
        counts = self._count_runs(runs)
        errors = np.abs(tested - self._sum_runs(runs))
        # The total may have been computed before the rows were rounded, and then rounded itself.
        tolerances = self._steps * np.sqrt(counts) + _find_last_digits(tested) / 2
        tolerances = np.minimum(tolerances, 0.02 * np.abs(tested))
        tolerances += (_NEAR_SUM_ERROR if is_near else _FLOAT_ERROR) * np.abs(tested)
        is_match = (errors <= tolerances) & (counts >= min_run) & (tested != 0)
        widths = np.maximum(2 * errors, self._steps)
        # A value that is common in the column is no surprise. One such row may be the run itself.
        by_count = self._share_near(tested, widths / 2) - 1 / self._data.shape[1]
        return np.where(
            is_match, np.maximum(self._estimate_sum_chance(tested, widths), by_count), 1
        )

    def _match_means(self, tested: Array, runs: _Runs) -> Array:
        """Return the chance of each cell's match with its run's mean, or 1 for no match."""
        counts = self._count_runs(runs)
        means = self._sum_runs(runs) / counts.clip(1)
        return np.where(counts >= 2, self._estimate_mean_chance(tested, means, counts.clip(1)), 1)

    def _estimate_sum_chance(self, tested: Array, widths: Array) -> Array:
        """Return the chance that an ordinary value is this large, and lands within `widths`."""
        sizes = np.abs(np.nan_to_num(tested)).clip(1e-300)
        shares = np.ones_like(sizes)
        for index, column in enumerate(self._sorted):
            if len(column) == 0:
                continue
            magnitudes = np.sort(np.abs(column))
            n_as_large = len(column) - np.searchsorted(magnitudes, sizes[index])
            # Beyond the largest value, the tail is taken to be as heavy as that of incomes.
            tail = (magnitudes[-1] / np.maximum(sizes[index], magnitudes[-1])) ** 2
            shares[index] = (n_as_large + tail) / (len(column) + 1)
        return np.minimum(widths, sizes) / sizes * shares

    def _estimate_mean_chance(
        self, tested: Array, means: Array, counts: Array, n_own: int = 0
    ) -> Array:
        """Return the chance of lying this near the mean, or 1 if rounding cannot explain the error.

        `n_own` is 1 if the tested rows are themselves among the data.
        """
        last_digits = _find_last_digits(tested)
        errors = np.abs(tested - means)
        tolerances = last_digits / 2 + np.minimum(self._steps, last_digits) / np.sqrt(counts)
        is_match = errors <= tolerances + _FLOAT_ERROR * np.abs(tested)
        widths = np.maximum(2 * errors, np.minimum(self._steps, last_digits))
        by_spread = widths / np.maximum(_NORMAL_WIDTH * self._spreads, widths)
        # A column with few levels has far more values at its mean than its spread suggests.
        by_count = self._share_near(means, widths / 2) - n_own / self._data.shape[1]
        return np.where(is_match, np.maximum(by_spread, by_count), 1)

    def _share_near(self, centres: Array, distances: Array) -> Array:
        """Return the share of the data rows that lie within `distances` of the `centres`."""
        counts = [
            np.searchsorted(column, centre + distance, "right")
            - np.searchsorted(column, centre - distance)
            for column, centre, distance in zip(self._sorted, centres, distances, strict=True)
        ]
        return np.array(counts) / self._data.shape[1]


def _cumulate(values: Array) -> Array:
    """Return the running sums along each column, from 0, with shape (n_columns, n_rows + 1)."""
    sums = np.zeros((len(values), values.shape[1] + 1))
    np.cumsum(values, axis=1, out=sums[:, 1:])
    return sums


def _sample_rows(values: Array) -> Array:
    return values[:, :: max(values.shape[1] // _SAMPLED_ROWS, 1)]


def _iter_whole_numbers(values: Array) -> Iterator[tuple[float, Array]]:
    """Yield 1, 0.1, 0.01 and so on, each with a mask of the values that are multiples of it."""
    for n_decimals in range(_MAX_DECIMALS + 1):
        scaled = values * 10.0**n_decimals
        yield 10.0**-n_decimals, np.abs(scaled - scaled.round()) <= 1e-13 * np.abs(scaled)


def _find_last_digits(values: Array) -> Array:
    """Return the unit of each value's last digit, such as 0.01 for 2.75."""
    units = np.zeros_like(values)
    for unit, is_multiple in _iter_whole_numbers(values):
        units[is_multiple & (units == 0)] = unit
    return units.clip(10.0**-_MAX_DECIMALS)


def _find_step(column: Array) -> float:
    """Return the greatest common divisor of the values, such as 0.25 for 1.5, 2 and 2.75."""
    column = column[~np.isnan(column)]
    for unit, is_multiple in _iter_whole_numbers(column):
        if is_multiple.all():
            multiples = (column / unit).round().clip(-(2.0**62), 2.0**62).astype(np.int64)
            return unit * max(int(np.gcd.reduce(multiples)), 1)
    return 10.0**-_MAX_DECIMALS


def _combine_columns(by_column: Array, tested: Array, min_columns: int = 1) -> Array:
    """Return the chance of each row's matches together, with shape (n_tested,).

    Columns in which a row has the same value count once.
    """
    order = np.lexsort([by_column, tested], axis=0)
    by_column = np.take_along_axis(by_column, order, axis=0)
    by_column[1:][np.diff(np.take_along_axis(tested, order, axis=0), axis=0) == 0] = 1
    # The best match could have been in any column, the next in any other, and so on.
    n_columns = len(by_column)
    n_choices = (n_columns - np.arange(n_columns)) / np.arange(1, n_columns + 1)
    chances = np.cumprod(np.sort(by_column, axis=0) * n_choices[:, np.newaxis], axis=0)
    n_matches = (by_column < 1).sum(axis=0)
    return np.where(n_matches >= min_columns, chances.min(axis=0).clip(max=1), 1)


def drop_repeated_columns(values: Array) -> Array:
    """Return the columns that vary, without those that give an earlier one in other units."""
    sample = _sample_rows(values)
    is_valid = ~np.isnan(sample)
    means = np.nansum(sample, axis=1, keepdims=True) / is_valid.sum(axis=1, keepdims=True).clip(1)
    centred = np.where(is_valid, sample - means, 0)
    norms = np.linalg.norm(centred, axis=1, keepdims=True)
    directions = centred / norms.clip(1e-300)
    is_repeat = np.tril(np.abs(directions @ directions.T) > 1 - 1e-7, -1).any(axis=1)
    varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    return values[varies & ~is_repeat]


def is_statistic(name: str, row_values: Array, data: Array) -> bool:
    """Return whether a row, of shape (n_columns,), is that statistic of `data`.

    `name` is "min", "max", "mean", "median", "std" or "count". Missing values are not tested.
    """
    is_tested = ~np.isnan(row_values) & ((~np.isnan(data)).sum(axis=1) > 1)
    row_values = row_values[is_tested]
    data = data[is_tested]
    if len(data) == 0:
        return False
    expected = {
        "min": [np.nanmin(data, axis=1)],
        "max": [np.nanmax(data, axis=1)],
        "mean": [np.nanmean(data, axis=1)],
        "median": [np.nanmedian(data, axis=1)],
        "std": [np.nanstd(data, axis=1), np.nanstd(data, axis=1, ddof=1)],
        "count": [(~np.isnan(data)).sum(axis=1)],
    }[name]
    tolerances = _find_last_digits(row_values) / 2 + _FLOAT_ERROR * np.abs(row_values)
    tolerances = np.minimum(tolerances, 0.05 * np.abs(row_values))
    return any((np.abs(row_values - each) <= tolerances).all() for each in expected)
