"""The selection again on seeded half-samples."""

from dataclasses import replace

import numpy as np

from rankmi.engine.progress import tracked
from rankmi.engine.runners import INLINE
from rankmi.engine.tiles import MOST_WORK, work_of
from rankmi.kernels.columns import Array
from rankmi.selection.choice import Chooser, shared_weights
from rankmi.selection.problem import Problem


def on_halves(chooser: Chooser, chosen: list[int], draws: int, seed: int, weigh: bool) -> Array:
    """An array (draws, 3, attributes): chosen or not, and if `weigh`, the weight and the sign.

    Each half-sample chooses as many as `chosen` holds; if `weigh`, exact copies count once.
    """
    if not draws:
        return np.empty((0, 3, chooser.problem.columns.width))
    k = len(set(chooser.problem.twins[chosen]) if weigh else chosen)
    problem, runner = chooser.problem, chooser.problem.runner
    width = problem.columns.width
    pairs = width if problem.target else width * width // 2
    calls = [(chooser.method, k, seed or 0, draw, weigh) for draw in range(draws)]
    if work_of(problem.columns.rows // 2, pairs) <= 2 * MOST_WORK:
        shared = runner.share(replace(problem, runner=INLINE))
        results = runner.map(_on_half, ((shared, *call) for call in calls))
    else:  # one at a time, in tiles: a single matrix in memory, and Ctrl-C stays quick
        results = (_on_half(problem, *call) for call in calls)
    return np.array(list(tracked(results, "Resampling", draws)))


def _on_half(problem: Problem, method: str, k: int, seed: int, draw: int, weigh: bool) -> Array:
    chooser = Chooser(problem.half(seed, draw), method)
    chosen = np.isin(np.arange(problem.columns.width), chooser.first(k, twins_once=weigh))
    weights = np.zeros(len(chosen))
    if weigh:
        weights = shared_weights(chooser.robust, chooser.robust.scoring.scores, chosen)
    return np.array([chosen, weights, chooser.scoring.signs])
