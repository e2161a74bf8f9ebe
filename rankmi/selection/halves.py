"""The selection again, on seeded half-samples."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from rankmi.engine.progress import tracked
from rankmi.engine.runners import INLINE
from rankmi.engine.tiles import MOST_WORK, work_of
from rankmi.kernels.columns import Array
from rankmi.measures.problem import Problem
from rankmi.selection.picker import Picker
from rankmi.selection.pipeline import Decision


@dataclass(frozen=True)
class Half:
    """What half of the rows lead to."""

    chosen: list[int]
    signs: Array
    weights: Array | None  # only for a ranking


def on_halves(decision: Decision, draws: int) -> list[Half]:
    """Each half-sample chooses as many attributes as the whole table did."""
    if not draws:
        return []
    options = decision.options
    problem = decision.picker.problem
    for_ranking = options.twins_count_once
    k = len(set(problem.twins[decision.chosen]) if for_ranking else decision.chosen)
    method = partial(type(decision.picker), quick=decision.picker.quick)
    calls = [(method, k, for_ranking, options.seed, draw) for draw in range(draws)]
    width = problem.columns.width
    pairs = width if problem.target else width * width // 2
    if work_of(problem.columns.rows // 2, pairs) <= 2 * MOST_WORK:
        shared = problem.runner.share(replace(problem, runner=INLINE))
        halves = problem.runner.map(_on_half, ((shared, *call) for call in calls))
    else:  # one at a time, in tiles: a single matrix in memory, and Ctrl-C stays quick
        halves = (_on_half(problem, *call) for call in calls)
    return list(tracked(halves, "Resampling", draws))


def _on_half(
    problem: Problem,
    method: Callable[[Problem], Picker],
    k: int,
    for_ranking: bool,
    seed: int,
    draw: int,
) -> Half:
    picker = method(problem.half(seed, draw))
    chosen = picker.first(k, twins_count_once=for_ranking)
    return Half(chosen, picker.scoring.signs, picker.weights(chosen) if for_ranking else None)
