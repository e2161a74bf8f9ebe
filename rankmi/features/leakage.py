"""Skip the columns that leak the answer: row counters, and published ranks and totals.

`rankmi.heuristics.leakage` holds the tests. This module fetches the values that each test needs,
only when it needs them, and acts on the findings.
"""

import numpy as np

from rankmi.core.correlation import sample_row_indices, sample_rows
from rankmi.features.encode import Features
from rankmi.heuristics.column_kinds import is_row_counter
from rankmi.heuristics.leakage import (
    can_test_weighted_sum,
    examine_total,
    find_counter_candidates,
    find_total_candidates,
    follows_rank_column,
    is_weighted_sum,
)
from rankmi.names import Name


def skip_leakage_columns(features: Features, forced: set[Name]) -> Features:
    """Return the features without the leakage columns, apart from those named in `forced`.

    Nothing is skipped if fewer than two features would be left.
    """
    rank_columns = _find_rank_columns(features)
    reasons = dict.fromkeys(_find_row_counters(features), "identifier")
    reasons |= dict.fromkeys(rank_columns, "published")

    remaining = features.skip_features(reasons)
    totals = _find_totals(remaining, rank_columns + features.skipped_rank_columns)
    reasons |= dict.fromkeys(totals, "published")

    reasons = {name: reason for name, reason in reasons.items() if name not in forced}
    if len(features.names) - len(reasons) < 2:
        return features
    return features.skip_features(reasons)


def _find_rank_columns(features: Features) -> list[Name]:
    """Return the features that are published ranks."""
    rank_columns = [name for name in features.names if features.is_rank_column(name)]
    if 2 * len(rank_columns) > len(features.names):
        return []  # If most features are ranks, then they are the table's measurements.
    return rank_columns


def _find_row_counters(features: Features) -> list[Name]:
    """Return the features that only number the rows."""
    candidates = [features.names[index] for index in find_counter_candidates(features.columns)]
    positions = features.table.positions[features.rows]
    return [name for name in candidates if is_row_counter(features.get_values(name), positions)]


def _find_totals(features: Features, rank_columns: list[Name]) -> list[Name]:
    """Return the features that are named like a total and behave as one, with their duplicates."""
    candidates = find_total_candidates(features.names)
    if not candidates:
        return []
    sample = sample_rows(features.columns)
    totals = []
    for index in candidates:
        evidence = examine_total(sample, index)
        if (
            evidence.summarises_others
            or (evidence.is_central and _follows_any(features, index, rank_columns))
            or _is_sum_of_others(features, index)
        ):
            totals += [features.names[duplicate] for duplicate in evidence.near_duplicates]
    return totals


def _follows_any(features: Features, index: int, rank_columns: list[Name]) -> bool:
    """Return whether a feature orders the rows almost exactly as one of the rank columns does."""
    values = features.get_values(features.names[index])
    return any(follows_rank_column(values, features.get_values(name)) for name in rank_columns)


def _is_sum_of_others(features: Features, index: int) -> bool:
    if not can_test_weighted_sum(len(features.names)):
        return False
    rows = sample_row_indices(len(features.rows))
    values = np.array([features.get_values(name)[rows] for name in features.names])
    return is_weighted_sum(values, index)
