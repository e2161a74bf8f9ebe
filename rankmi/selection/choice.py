"""Which attributes are kept: so many, all, or by `auto`; and how often half of the rows agree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
from rankmi.core.engine.progress import track_progress
from rankmi.core.engine.runners import SERIAL_RUNNER
from rankmi.core.engine.tiles import MAX_TILE_WORK, estimate_work
from rankmi.core.ranked_data import RankedData
from rankmi.core.ties import find_tie_groups
from rankmi.selection.methods.robust import MAX_FEATURES_WITH_MATRIX
from rankmi.selection.options import K
from rankmi.selection.picker import Picker
from rankmi.selection.redundancy import Redundancy

Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Choice:
    chosen: list[int]  # in order of choice
    stand_ins: Array | None = None  # under a limit: the pick that each is too close to, or -1


@dataclass(frozen=True)
class Rule:
    """How to choose, for the whole table and for each half-sample alike."""

    k: K
    named: Sequence[int] = ()  # under `auto`, these bring their groups
    twins_count_once: bool = False  # then adding an exact copy cannot move a ranking
    max_correlation: float | None = None
    tie_order: Array | None = None  # under that limit, the order of the columns must not decide

    def applied(self, picker: Picker) -> Choice:
        width = picker.problem.columns.n_features
        pool = picker.auto(self.named) if self.k == "auto" else list(range(width))
        count = min(self.k, width) if isinstance(self.k, int | np.integer) else width
        if self.max_correlation is not None:
            return self._apart(picker, pool, count, self.max_correlation)
        if self.k == "auto":
            return Choice(pool)
        if (
            count == width and width > MAX_FEATURES_WITH_MATRIX
        ):  # to order them would cost more than to score
            return Choice(picker.ranked.tolist())
        return Choice(self._first(picker, count))

    def _first(self, picker: Picker, count: int) -> list[int]:
        width = len(picker.ranked)
        twins = picker.problem.first_duplicate if self.twins_count_once else np.arange(width)
        chosen = []
        originals = set()
        for column in picker.in_order(picker.ranked, np.zeros(width, bool)):
            chosen.append(column)
            originals.add(twins[column])
            if len(originals) == count:
                break
        with_twins = np.flatnonzero(np.isin(twins, list(originals)))
        return chosen + sorted(set(with_twins.tolist()) - set(chosen))

    def _apart(self, picker: Picker, pool: list[int], count: int, limit: float) -> Choice:
        assert self.tie_order is not None
        candidates = np.lexsort([self.tie_order, find_tie_groups(picker.scoring.scores)])
        is_barred = ~np.isin(np.arange(len(candidates)), pool)
        redundancy = Redundancy(picker.problem, limit)
        chosen = []
        for column in picker.in_order(candidates, is_barred):
            chosen.append(column)
            redundancy.add(column)
            is_barred |= redundancy.stand_ins >= 0
            if len(chosen) == count:
                break
        return Choice(chosen, redundancy.stand_ins)


def stability_of(picker: Picker, rule: Rule, chosen: list[int], draws: int, seed: int) -> Array:
    """The share of half-samples that choose each attribute; NaN if all are kept, or none."""
    problem = picker.problem
    width = problem.columns.n_features
    if not 0 < len(chosen) < width:
        return np.full(width, np.nan)
    if problem.target and rule.k == "auto":  # a test on half of the rows would pass fewer
        rule = replace(rule, k=len(chosen))
    method = partial(type(picker), quick=picker.quick)
    counts = np.zeros(width)
    for picks in on_halves(problem, partial(_chosen, method, rule), draws, seed):
        counts[picks] += 1
    return counts / draws


def _chosen(method: Callable[[Agreements], Picker], rule: Rule, half: RankedData) -> list[int]:
    return rule.applied(method(Agreements(half))).chosen


def on_halves(
    problem: RankedData, work: Callable[[RankedData], Outcome], draws: int, seed: int
) -> list[Outcome]:
    """`work` on each of so many seeded half-samples."""
    width = problem.columns.n_features
    pairs = width if problem.target else width * width // 2
    if estimate_work(problem.columns.n_rows // 2, pairs) <= 2 * MAX_TILE_WORK:
        shared = problem.runner.share(replace(problem, runner=SERIAL_RUNNER))
        halves = problem.runner.map(_on_half, ((shared, work, seed, n) for n in range(draws)))
    else:  # one at a time, in tiles: a single matrix in memory, and Ctrl-C stays quick
        halves = (_on_half(problem, work, seed, draw) for draw in range(draws))
    return list(track_progress(halves, "Resampling", draws))


def _on_half(
    problem: RankedData, work: Callable[[RankedData], Outcome], seed: int, draw: int
) -> Outcome:
    return work(problem.subsample(seed, draw))
