"""Repeat a computation on random halves of the rows, to see how stable its result is."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine.progress import track_progress
from rankmi.core.engine.runners import SERIAL_RUNNER
from rankmi.core.engine.tiles import MAX_TILE_WORK, estimate_work
from rankmi.core.ranked_data import RankedData
from rankmi.selection.methods.base import Method
from rankmi.selection.picking import PickRule, pick_features, score_features

Outcome = TypeVar("Outcome")


def compute_stability(
    method: Method, rule: PickRule, picks: list[int], n_subsamples: int, seed: int
) -> Array:
    """Return the share of subsamples that pick each feature, with shape (n_features,).

    If all features are picked, or none, there is no choice to measure, and every share is NaN.
    """
    data = method.data
    n_features = data.columns.n_features
    if not 0 < len(picks) < n_features:
        return np.full(n_features, np.nan)
    if data.target and rule.k == "auto":
        # A test on half of the rows has less power, so it would always pass fewer features.
        rule = replace(rule, k=len(picks))
    counts = np.zeros(n_features)
    for picked in map_subsamples(data, partial(_select, type(method), rule), n_subsamples, seed):
        counts[picked] += 1
    return counts / n_subsamples


def map_subsamples(
    data: RankedData, function: Callable[[RankedData], Outcome], n_subsamples: int, seed: int
) -> list[Outcome]:
    """Return the function's result on each of so many seeded subsamples."""
    n_features = data.columns.n_features
    n_pairs = n_features if data.target else n_features * n_features // 2
    if estimate_work(data.columns.n_rows // 2, n_pairs) <= 2 * MAX_TILE_WORK:
        # Small subsamples run in parallel, each on one thread.
        shared = data.runner.share(replace(data, runner=SERIAL_RUNNER))
        calls = ((shared, function, seed, number) for number in range(n_subsamples))
        results = data.runner.map(_apply, calls)
    else:
        # Large ones run in turn, in tiles. That holds one matrix in memory and keeps Ctrl-C quick.
        results = (_apply(data, function, seed, number) for number in range(n_subsamples))
    return list(track_progress(results, "Resampling", n_subsamples))


def _select(method_class: type[Method], rule: PickRule, subsample: RankedData) -> list[int]:
    method = method_class(subsample)
    return pick_features(method, score_features(method, rule), rule).features


def _apply(
    data: RankedData, function: Callable[[RankedData], Outcome], seed: int, number: int
) -> Outcome:
    return function(data.subsample(seed, number))
