"""The main path of feature selection: read, encode, score, pick, orient, and build the result."""

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.directions.named import resolve_named_directions
from rankmi.features.encode import Features
from rankmi.features.provenance import build_provenance
from rankmi.io.frames import TableLike, as_table, make_name_index
from rankmi.io.table import Table
from rankmi.names import Name
from rankmi.selection.methods.base import CoverPick, Method
from rankmi.selection.options import SelectOptions
from rankmi.selection.orienting import FeatureDirections, orient_features
from rankmi.selection.picking import (
    PickRule,
    Picks,
    create_method,
    describe_picks,
    pick_features,
    score_features,
)
from rankmi.selection.preparation import encode_candidates
from rankmi.selection.quick import QuickMode
from rankmi.selection.result import Selection
from rankmi.selection.scores import FeatureScores
from rankmi.selection.stability import compute_stability
from rankmi.selection.weak_picks import describe_weak_picks


def select_features(data: TableLike | Table, options: SelectOptions) -> Selection:
    """Select features. Unlike `rankmi.select`, this stores warnings without emitting them."""
    # Read the table, and encode its usable columns as ranks.
    table = as_table(data, options.table, keep_sparse=True)
    features, ranks = encode_candidates(
        table, options.table, options.target, options.group, options.target_type
    )
    named = resolve_named_directions(features, options.table.request)

    # Score the features, and pick some of them.
    method = create_method(options.method, ranks, is_one_group=options.group is not None)
    rule = _build_rule(features, options)
    scores = score_features(method, rule)
    picks = pick_features(method, scores, rule)

    # Find each feature's direction, estimate stability if requested, and build the result.
    directions = orient_features(features, method, scores, named)
    stability = None
    if options.stability:
        stability = compute_stability(method, rule, picks.features, options.stability, options.seed)
    return _build_selection(features, method, scores, picks, directions, stability, options)


def _build_rule(features: Features, options: SelectOptions) -> PickRule:
    if options.quick:
        k = options.k if isinstance(options.k, int | np.integer) else len(features.names)
        return PickRule(options.k, quick=QuickMode(int(k), options.seed))
    if options.max_correlation is None:
        return PickRule(options.k)
    alphabetical = np.argsort(np.argsort([str(name) for name in features.names]))
    return PickRule(options.k, max_correlation=options.max_correlation, tie_order=alphabetical)


def _build_selection(
    features: Features,
    method: Method,
    scores: FeatureScores,
    picks: Picks,
    directions: FeatureDirections,
    stability: Array | None,
    options: SelectOptions,
) -> Selection:
    names = features.names
    index = make_name_index([names[feature] for feature in scores.order])

    def to_series(values: Array, name: str) -> pd.Series:
        return pd.Series(values[scores.order], index, values.dtype, name)

    def to_optional_series(values: Array | None, name: str) -> pd.Series | None:
        return None if values is None else to_series(values, name)

    summary = method.summarise(scores, picks.features)
    p_values = method.compute_p_values() if options.k == "auto" or options.needs_p_values else None
    is_estimated = scores.is_estimated
    if options.quick and is_estimated is None:
        is_estimated = np.zeros(len(names), bool)
    redundant_with = None
    if picks.redundant_with is not None:
        # A feature that is not redundant has the index -1, which selects the appended None.
        redundant_with = np.fromiter([*names, None], object)[picks.redundant_with]
    notes = describe_picks(method, scores, picks.features) + features.notes
    if options.k not in (None, "all"):
        notes += describe_weak_picks(method, picks.features, directions.relative_signs, names)
    return Selection(
        rows=len(features.rows),
        skipped=features.skipped,
        warnings=notes,
        provenance=build_provenance(features.table, options.table),
        method=method.name,
        selected=[names[feature] for feature in picks.features],
        scores=to_series(scores.values, "score"),
        directions=to_series(directions.signs, "direction"),
        direction_sure=to_series(directions.is_sure, "direction_sure"),
        missing=to_series(features.columns.n_rows - features.columns.n_valid, "missing"),
        p_values=to_optional_series(p_values, "p_value"),
        stability=to_optional_series(stability, "stability"),
        estimated=to_optional_series(is_estimated, "estimated"),
        redundant_with=to_optional_series(redundant_with, "redundant_with"),
        copies=_name_near_duplicates(summary.near_duplicates, names),
        picks=_tabulate_cover_picks(summary.cover_picks, names),
        orientation=directions.orientation,
        _has_known_direction=to_series(directions.is_known, "has_known_direction"),
        _top_sign=directions.top_sign,
        _has_target=features.target is not None,
    )


def _name_near_duplicates(
    near_duplicates: list[list[int]] | None, names: list[Name]
) -> dict[Name, list[Name]] | None:
    if near_duplicates is None:
        return None
    pairs = zip(names, near_duplicates, strict=True)
    return {name: [names[other] for other in others] for name, others in pairs}


def _tabulate_cover_picks(picks: list[CoverPick] | None, names: list[Name]) -> pd.DataFrame | None:
    if picks is None:
        return None
    rows = [
        (names[pick.feature], pick.covered, [names[other] for other in pick.represents])
        for pick in picks
    ]
    return pd.DataFrame(rows, columns=["name", "covered", "stands_for"])
