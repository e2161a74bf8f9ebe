"""Li, Zhang and Li's score: an attribute's mean RMI with the others. Linear in memory."""

import numpy as np

from rankmi.attributes.ties import best_first
from rankmi.engine.pairs import signed_tile, sums_tile
from rankmi.engine.tiles import over_all_pairs
from rankmi.kernels.columns import Array
from rankmi.measures.problem import Problem, Scoring


def mean_scoring(problem: Problem) -> Scoring:
    if problem.target:
        scores, signs = problem.against(None, signed_tile)
        return Scoring(scores, signs.astype(np.int64))
    return with_signs(problem, _means(problem))


def with_signs(problem: Problem, scores: Array, is_estimated: Array | None = None) -> Scoring:
    """Signs are those against the best attribute."""
    _, signs = problem.against(int(best_first(scores)[0]), signed_tile)
    return Scoring(scores, signs.astype(np.int64), is_estimated)


def _means(problem: Problem) -> Array:
    totals = np.zeros((2, problem.columns.width))
    tiles = over_all_pairs(problem.columns, sums_tile, problem.runner, problem.min_overlap)
    for left, right, (of_left, of_right) in tiles:
        totals[:, left] += of_left
        totals[:, right] += of_right
    sums, pairs = totals
    return np.divide(sums, pairs, out=np.full(len(sums), np.nan), where=pairs > 0)
