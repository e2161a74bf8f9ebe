"""Skip the columns that leak the answer: row counters, and published ranks and totals.

`rankmi.heuristics.leakage` holds the tests. This module fetches the values that each test needs,
only when it needs them, and acts on the findings.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from rankmi.arrays import Array
from rankmi.core.compact import expand
from rankmi.core.correlation import sample_row_indices, sample_rows
from rankmi.core.encoding import array_to_sortable, encode_ranks
from rankmi.core.kernels.columns import RankedColumns
from rankmi.features.encode import Features
from rankmi.features.skip_notes import describe_skipped
from rankmi.features.usability import count_features_needed
from rankmi.heuristics.column_kinds import (
    has_bare_total_name,
    has_total_name,
    is_row_counter,
    names_uncertainty_of,
)
from rankmi.heuristics.leakage import (
    find_counter_candidates,
    find_neighbours,
    find_total_candidates,
    follows_rank_column,
    is_sum_of,
    summarises_neighbours,
)
from rankmi.io.keep import find_kept_columns
from rankmi.io.options import ColumnRequest
from rankmi.names import Name, find_exact_matches


def skip_leakage_columns(features: Features, request: ColumnRequest) -> Features:
    """Return the features without the leakage columns, and with a note on those.

    With a target, a published rank or total is a fair predictor, so only row counters are skipped.
    Nothing is skipped if too few features would be left.
    """
    has_target = features.target is not None
    counters = _find_row_counters(features)
    published = set() if has_target else _find_published(features, counters, request)

    # A direction keeps a row counter. It does not keep a published column, but makes it an anchor.
    named = set(find_exact_matches(request.named, counters))
    reasons = {name: "identifier" for name in counters if name not in named}
    reasons |= dict.fromkeys(published, "published")
    forced = find_exact_matches(request.forced, list(reasons))
    for name in find_kept_columns(request.keep, features.headers).union(forced):
        reasons.pop(name, None)
    if not reasons or len(features.names) - len(reasons) < count_features_needed(has_target):
        return features

    notes = list(features.notes)
    for reason in ("identifier", "published"):
        names = [name for name in features.names if reasons.get(name) == reason]
        notes += describe_skipped(names, reason)
    return replace(features.skip_features(reasons), notes=notes)


def _find_published(features: Features, counters: list[Name], request: ColumnRequest) -> set[Name]:
    """Return the features that are published ranks or totals."""
    rank_columns = _find_rank_columns(features)
    others = features.skip_features(dict.fromkeys(counters + rank_columns, "identifier"))
    others = _add_compared_total(others, request)
    totals = _find_totals(others, rank_columns + features.skipped_rank_columns)
    return {*rank_columns, *totals}.intersection(features.names)


def _add_compared_total(features: Features, request: ColumnRequest) -> Features:
    """Return the features with the `compare` column added, if it is named like a total.

    That column is never a feature, but its duplicates and its standard error are found through it.
    If they stayed, the ranking would be built from the very total that it is compared with.
    """
    for name in find_exact_matches(request.auxiliary, list(features.skipped)):
        if has_total_name(name) and features.can_be_anchor(name):
            values = array_to_sortable(features.get_values(name))
            added = encode_ranks([values], len(features.rows))
            arrays = zip(expand(features.columns), added, strict=True)
            columns = RankedColumns(*map(np.concatenate, arrays))
            features = replace(features, names=[*features.names, name], columns=columns)
    return features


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
    """Return the features that are named like a total and behave as one.

    A total's duplicates and its standard error are returned with it.
    """
    candidates = find_total_candidates(features.names)
    if not candidates:
        return []
    sample = sample_rows(expand(features.columns))
    sampled_rows = sample_row_indices(len(features.rows))
    rank_values = [features.get_values(name)[sampled_rows] for name in rank_columns]

    @cache
    def get_sampled_values(index: int) -> Array:
        return features.get_values(features.names[index])[sampled_rows]

    totals = []
    for index in candidates:
        values = get_sampled_values(index)
        neighbours = find_neighbours(sample, index)
        is_bare = has_bare_total_name(features.names[index])
        if (
            any(follows_rank_column(values, ranks) for ranks in rank_values)
            or (is_bare and summarises_neighbours(sample, neighbours))
            or is_sum_of(values, [get_sampled_values(other) for other in neighbours.distinct])
        ):
            totals += [features.names[duplicate] for duplicate in neighbours.duplicates]
            total = features.names[index]
            totals += [name for name in features.names if names_uncertainty_of(name, total)]
    return totals
