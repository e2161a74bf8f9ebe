"""The redundancy of `mrmr`, computed only for the features that could be picked next."""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.agreement import Agreements
from rankmi.core.ties import TIE_TOLERANCE

# The first batch of features has about this many cells, which hides the cost of a call.
_CELLS_PER_BATCH = 100_000
# Beyond this share of the features, a whole row of the matrix is better than a copy of their ranks.
_MAX_SHARE_TRACKED = 0.5


class LazyRedundancy:
    """Each feature's highest agreement with any pick.

    `values` has the shape (n_features,). It is exact for the features that are tracked, and a lower
    bound for the others. A merit falls as redundancy rises, so a feature need not be tracked until
    its merit under that bound reaches the best merit of a tracked feature.
    """

    def __init__(self, agreements: Agreements) -> None:
        columns = agreements.data.columns
        self._agreements = agreements
        self._picks: list[int] = []
        self._is_tracked = np.full(columns.n_features, agreements.has_matrix)
        self._first_batch_size = max(_CELLS_PER_BATCH // columns.n_rows, 1)
        self.values = np.zeros(columns.n_features)

    def add_pick(self, pick: int, candidates: Array) -> None:
        """Count a new pick. `candidates` holds the features that may still be picked."""
        self._picks.append(pick)
        self._compare([pick], candidates[self._is_tracked[candidates]])

    def track_contenders(self, candidates: Array, relevance: Array) -> None:
        """Make `values` exact for every candidate that may have, or tie for, the highest merit."""
        if not self._picks:
            return
        batch_size = self._first_batch_size
        while True:
            merits = relevance[candidates] * (1 - self.values[candidates])
            is_tracked = self._is_tracked[candidates]
            best_merit = merits[is_tracked].max(initial=-np.inf)
            is_contender = ~is_tracked & (merits >= best_merit - 2 * TIE_TOLERANCE)
            if not is_contender.any():
                return
            best_first = np.argsort(-merits[is_contender], kind="stable")
            batch = candidates[is_contender][best_first[:batch_size]]
            self._compare(self._picks, batch)
            self._is_tracked[batch] = True
            batch_size *= 2

    def _compare(self, picks: list[int], features: Array) -> None:
        """Raise the redundancy of these features to their agreement with these picks."""
        if len(features) > _MAX_SHARE_TRACKED * len(self.values):
            for pick in picks:
                agreement = np.abs(self._agreements.compute_row(pick)[0])
                self.values = np.maximum(self.values, agreement)
        elif len(features):
            signed, _ = self._agreements.compute_block(np.array(picks), features)
            self.values[features] = np.maximum(self.values[features], np.abs(signed).max(axis=0))
