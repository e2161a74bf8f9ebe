"""`--quick` for the cover method: any column may be picked, to cover a random panel of them."""

from dataclasses import dataclass

import numpy as np

from rankmi.engine.pairs import agreement_tile
from rankmi.engine.tiles import across
from rankmi.kernels.columns import Array
from rankmi.measures.problem import Problem

PANEL_SIZE = 1_024


@dataclass(frozen=True)
class Panel:
    """A `Reach` over the panel alone."""

    reach: Array  # (attributes, panel), in single precision
    mean_agreement: Array  # of each attribute with the panel, itself aside

    @classmethod
    def drawn(cls, problem: Problem, seed: int) -> "Panel":
        columns = problem.columns
        originals = np.flatnonzero(problem.is_original)
        members = np.sort(np.random.default_rng(seed).permutation(originals)[:PANEL_SIZE])
        reach = np.empty((columns.width, len(members)), np.float32)
        panel = columns.take(members)
        tiles = across(columns, panel, agreement_tile, problem.runner, problem.min_overlap)
        for left, right, (signed, coverage) in tiles:
            reach[left, right] = np.abs(signed) * coverage

        with_itself = members, np.arange(len(members))
        reach[with_itself] = 0
        others = len(members) - np.isin(np.arange(columns.width), members)
        mean_agreement = reach.sum(axis=1, dtype=float) / np.maximum(others, 1)
        reach[with_itself] = reach[members].max(axis=1)
        return cls(reach, mean_agreement[problem.twins])

    def of(self, column: int) -> Array:
        return self.reach[column]

    def of_all(self) -> Array:
        return self.reach.max(axis=0)
