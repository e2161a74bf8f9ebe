"""Columns that give the answer away: a published rank or total agrees with all the others."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.correlation import (
    compute_correlation_matrix,
    correlate_with,
    sample_row_indices,
    sample_rows,
    spearman,
)
from rankmi.core.duplicates import (
    DUPLICATE_OF_TOTAL_SPEARMAN,
    NEAR_DUPLICATE_SPEARMAN,
)
from rankmi.core.percentiles import compute_column_percentiles, compute_percentiles
from rankmi.features.encode import Features
from rankmi.heuristics.column_kinds import has_total_name, is_row_counter
from rankmi.names import Name

_GIVEN_BY_OTHERS = 0.9  # R² on ranks
_LEADERS = 3
_MOST_CHECKED = 100
_MOST_SUMMED = 60
_SPARE_ROWS = 4  # beyond the parts, without which any fit is exact


def find_row_counters(attributes: Features) -> list[Name]:
    columns = attributes.columns
    head = columns.codes[:, :6].astype(int)
    may_count = (np.diff(head) >= 0).all(axis=1) & (columns.n_levels > columns.n_rows / 2)
    names = [attributes.names[column] for column in np.flatnonzero(may_count)]
    positions = attributes.table.positions[attributes.rows]
    return [name for name in names if is_row_counter(attributes.get_values(name), positions)]


def find_published_totals(attributes: Features, rank_columns: list[Name]) -> list[Name]:
    """The columns that are named like a total and behave as one, with their copies."""
    names = attributes.names
    candidates = [column for column, name in enumerate(names) if has_total_name(name)]
    if not candidates or 3 * len(candidates) > max(len(names), 3):  # most are called scores
        return []
    sample = sample_rows(attributes.columns)
    totals = []
    for column in candidates[:_MOST_CHECKED]:
        closeness = np.abs(correlate_with(sample, compute_column_percentiles(sample, column)))
        closeness[column] = np.inf
        nearest = np.argsort(-closeness, kind="stable")[:_MOST_CHECKED]
        ranks = compute_percentiles(sample.take(nearest))  # the candidate's come first
        parts = ranks[closeness[nearest] <= NEAR_DUPLICATE_SPEARMAN]
        is_answer = _leads(ranks, len(ranks) - len(parts)) and (
            _follows_any(attributes, column, rank_columns) or _is_given_by(ranks[0], parts)
        )
        if is_answer or _is_weighted_sum(attributes, column):
            totals += [
                names[copy] for copy in np.flatnonzero(closeness > DUPLICATE_OF_TOTAL_SPEARMAN)
            ]
    return totals


def _leads(ranks: Array, copies: int) -> bool:
    """Whether the first line is among those that agree most with all, its `copies` aside."""
    agreement = np.nan_to_num(np.abs(compute_correlation_matrix(ranks, 3))).sum(axis=1)
    return bool(np.count_nonzero(agreement[copies:] > agreement[0]) < _LEADERS)


def _follows_any(attributes: Features, column: int, others: list[Name]) -> bool:
    values = attributes.get_values(attributes.names[column])
    return any(
        abs(spearman(values, attributes.get_values(name))) > NEAR_DUPLICATE_SPEARMAN
        for name in others
    )


def _is_given_by(total: Array, parts: Array) -> bool:
    """Both are percentiles."""
    rows = ~np.isnan(total)
    is_complete = rows & ~np.isnan(parts).any(axis=0)
    least_rows = 2 * (len(parts) + 1)
    if is_complete.sum() >= least_rows:
        rows = is_complete
    if rows.sum() < max(least_rows, 10):
        return False
    return (
        _unexplained(total[rows], np.nan_to_num(parts[:, rows], nan=0.5).T) <= 1 - _GIVEN_BY_OTHERS
    )


def _is_weighted_sum(attributes: Features, column: int) -> bool:
    """Whether several other columns give this one almost exactly, though no single one does."""
    if not 2 < len(attributes.names) <= _MOST_SUMMED:
        return False
    rows = sample_row_indices(len(attributes.rows))
    values = np.array([attributes.get_values(name)[rows] for name in attributes.names]).T
    values = values[(np.abs(values) < 1e100).all(axis=1)]
    if len(values) < values.shape[1] + _SPARE_ROWS or not values[:, column].std():
        return False
    values = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-100)
    total = values[:, column]
    parts = np.delete(values, column, axis=1)
    closest = np.abs(total @ parts).max() / len(total)
    return _unexplained(total, parts) < 0.002 and bool(closest < 0.99)


def _unexplained(total: Array, parts: Array) -> float:
    """1 - R², adjusted, or many columns of noise would give anything. `parts`: (rows, columns)."""
    rows, count = parts.shape
    design = np.column_stack([np.ones(rows), parts])
    rest = total - design @ np.linalg.lstsq(design, total, rcond=None)[0]
    return float(rest.var() / total.var()) * (rows - 1) / (rows - count - 1) if total.var() else 1.0
