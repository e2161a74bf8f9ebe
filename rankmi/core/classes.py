"""Statistics for a target of unordered classes, which is one column whose codes are the classes."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.encoding import encode_ranks, take_rows
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.percentiles import iter_percentile_blocks
from rankmi.core.significance import chi_square_p_values


def count_class_sizes(target: RankedColumns) -> Array:
    """Return the number of rows in each class, with shape (n_classes,)."""
    return np.bincount(target.codes[0])[: target.n_levels[0]]


def encode_class_indicators(target: RankedColumns, classes: slice) -> RankedColumns:
    """Return the yes/no column of each of these classes. A row with no class is missing in all."""
    has_class = None if target.n_valid[0] == target.n_rows else target.is_valid(0)
    indicators = [
        ((target.codes[0] == code).view(np.uint8), has_class)
        for code in range(classes.start, classes.stop)
    ]
    return encode_ranks(indicators, target.n_rows)


def compute_kruskal_p_values(columns: RankedColumns, target: RankedColumns) -> Array:
    """Return the p-values (n_features,) of the Kruskal-Wallis test, corrected for ties.

    Each feature is tested on the rows that have both a value and a class. It gets 1 if it is
    constant on those rows, or if they all belong to one class.
    """
    if target.n_levels[0] < 2:
        return np.ones(columns.n_features)
    rows_by_class = target.order[0, : target.n_valid[0]]
    if len(rows_by_class) < columns.n_rows:
        columns = take_rows(columns, rows_by_class)
        rows_by_class = np.arange(columns.n_rows)
    sizes = count_class_sizes(target)
    class_starts = sizes.cumsum() - sizes

    statistics = np.zeros(columns.n_features)
    degrees = np.zeros(columns.n_features, np.int64)
    for features, percentiles in iter_percentile_blocks(columns):
        centred = percentiles.take(rows_by_class, axis=1) - 0.5
        is_missing = np.isnan(centred)
        centred[is_missing] = 0
        counts = sizes - np.add.reduceat(is_missing, class_starts, axis=1, dtype=np.int64)
        sums = np.add.reduceat(centred, class_starts, axis=1)
        # H is n - 1 times the share of the ranks' variance that lies between the classes.
        between = (sums**2 / counts.clip(1)).sum(axis=1)
        total = np.einsum("ij,ij->i", centred, centred)
        statistics[features] = (counts.sum(axis=1) - 1) * between / np.where(total > 0, total, 1)
        degrees[features] = np.count_nonzero(counts, axis=1) - 1
    return chi_square_p_values(statistics, degrees)
