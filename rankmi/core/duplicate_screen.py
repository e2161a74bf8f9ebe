"""Rule out near-duplicates by Spearman's correlation, which is much cheaper than agreement.

The screen only chooses the pairs whose agreement is computed. It clears a pair if the correlation
on a sample of the rows is low even after allowing for sampling error, ties and missing values.
"""

import numpy as np

from rankmi.arrays import Array
from rankmi.core.correlation import compute_centred_ranks, sample_row_indices
from rankmi.core.encoding import take_rows
from rankmi.core.engine.tiles import split_into_slices
from rankmi.core.kernels.columns import RankedColumns
from rankmi.core.percentiles import compute_doubled_ranks

# Near-duplicates match in both tails, so only about 15% of their variation can be unmatched. At
# worst that part runs the other way, which leaves a correlation near 0.85 - 0.15. The lowest that
# a search over joint distributions found is 0.686, with rare values at both ends of a constant.
_MIN_SPEARMAN = 0.65
# A margin is divided by the root of the effective number of rows. In those units, the standard
# error of a near-duplicate's correlation is about 0.7 at most. Without sampling, a margin is needed
# only because the correction for chance is large when few rows vary.
_MARGIN_WITH_SAMPLING = 3.0
_MARGIN_WITHOUT_SAMPLING = 1.0

_MAX_SAMPLE_ROWS = 1_000
_CELLS_PER_BLOCK = 50_000
# On a shorter table, it is faster to compute a pair's agreement than to sort its sample.
_MIN_ROWS_TO_SORT_SAMPLE = 10 * _MAX_SAMPLE_ROWS


class DuplicateScreen:
    """The ranks of every feature within a sample of the rows."""

    def __init__(self, columns: RankedColumns) -> None:
        rows = sample_row_indices(columns.n_rows, _MAX_SAMPLE_ROWS)
        is_sampled = len(rows) < columns.n_rows
        self._margin = _MARGIN_WITH_SAMPLING if is_sampled else _MARGIN_WITHOUT_SAMPLING
        self._sorts_sample = columns.n_rows >= _MIN_ROWS_TO_SORT_SAMPLE
        # The ranks are doubled and centred, with 0 for a missing value.
        self._ranks = np.empty((columns.n_features, len(rows)), np.int16)
        self._is_valid = np.empty(self._ranks.shape, bool)
        self._blocks = split_into_slices(columns.n_features, _CELLS_PER_BLOCK // len(rows))
        for block in self._blocks:
            sample = columns.take(block)
            if is_sampled:
                sample = take_rows(sample, rows)
            self._ranks[block] = compute_doubled_ranks(sample)
            self._is_valid[block] = sample.codes < sample.n_levels.astype(np.uint32)[:, None]
        self._n_valid = np.count_nonzero(self._is_valid, axis=1)
        self._sums_of_squares = np.einsum("ij,ij->i", self._ranks, self._ranks, dtype=np.int32)

    def find_suspects(self, feature: int) -> Array:
        """Return the indices of the other features that may be near-duplicates of this one."""
        is_suspect = self._may_be_near(*self._bound_correlations(feature))
        is_suspect[feature] = False
        if self._sorts_sample:
            # The bounds are loose if many values are missing, so the shared rows are ranked again.
            is_incomplete = self._n_valid < self._ranks.shape[1]
            is_doubtful = is_suspect & (is_incomplete | is_incomplete[feature])
            for other in np.flatnonzero(is_doubtful).tolist():
                is_suspect[other] = self._may_be_near(*self._correlate(feature, other))
        return np.flatnonzero(is_suspect)

    def _bound_correlations(self, feature: int) -> tuple[Array, Array]:
        """Return the highest possible correlations, and the lowest effective numbers of rows.

        Both have the shape (n_features,), and are exact for a pair without missing values.

        Spearman's correlation is the cosine of the angle between two vectors of centred ranks.
        If d rows are dropped because the other feature lacks them, each doubled rank falls by
        between 0 and 2 d. After centring, a vector of n ranks therefore moves by at most
        d sqrt(n), which limits both how far it turns and how much it shrinks.
        """
        n_shared, products, sums, squares = self._sum_over_shared_rows(feature)
        divisor = n_shared.clip(1)
        lengths = np.sqrt((squares - sums**2 / divisor).clip(1))
        cosines = np.abs(products - sums.prod(axis=0) / divisor) / lengths.prod(axis=0)
        n_dropped = np.array([self._n_valid[feature] - n_shared, self._n_valid - n_shared])
        shifts = n_dropped * np.sqrt(n_shared)
        turns = np.arcsin((shifts / lengths).clip(max=1))
        angles = np.arccos(cosines.clip(max=1)) - turns.sum(axis=0)
        shortest = (lengths - shifts).min(axis=0).clip(0)
        return np.cos(angles.clip(0)), (shortest / divisor) ** 2

    def _sum_over_shared_rows(self, feature: int) -> tuple[Array, Array, Array, Array]:
        """Return each pair's number of shared rows, and its sums of products, ranks and squares.

        The first two have the shape (n_features,). The others have the shape (2, n_features),
        with the given feature's sums first.
        """
        n_features, n_rows = self._ranks.shape
        own_ranks = self._ranks[feature].astype(float)
        own_is_valid = self._is_valid[feature].astype(float)
        is_complete = np.minimum(self._n_valid, self._n_valid[feature]) == n_rows

        # These values hold for complete pairs, and are replaced for the others.
        n_shared = np.full(n_features, float(n_rows))
        sums = np.zeros((2, n_features))
        squares = np.array(np.broadcast_arrays(own_ranks @ own_ranks, self._sums_of_squares))
        products = np.empty(n_features)
        for block in self._blocks:
            ranks = self._ranks[block].astype(float)
            products[block] = ranks @ own_ranks
            if not is_complete[block].all():
                is_valid = self._is_valid[block].astype(float)
                n_shared[block] = is_valid @ own_is_valid
                sums[:, block] = is_valid @ own_ranks, ranks @ own_is_valid
                squares[:, block] = is_valid @ own_ranks**2, ranks**2 @ own_is_valid
        return n_shared, products, sums, squares

    def _correlate(self, feature: int, other: int) -> tuple[Array, Array]:
        """Return a pair's absolute correlation in the sample, and its effective number of rows."""
        is_shared = self._is_valid[feature] & self._is_valid[other]
        n_shared = np.count_nonzero(is_shared)
        if n_shared == 0:
            return np.array(1.0), np.array(0.0)
        ranks = compute_centred_ranks(self._ranks[[feature, other]][:, is_shared].astype(float))
        lengths = np.linalg.norm(ranks, axis=1).clip(1)
        return np.abs(ranks[0] @ ranks[1]) / lengths.prod(), (lengths.min() / n_shared) ** 2

    def _may_be_near(self, correlations: Array, n_effective: Array) -> Array:
        """Return whether each absolute correlation is too high or too uncertain to clear its pair.

        The effective number of rows is the sum of the squared doubled ranks over the square of the
        number of rows, in the feature where that is lower. It is a third of the rows if there are
        no ties. If nearly all values are equal, it is the number of the others.
        """
        return (_MIN_SPEARMAN - correlations) * np.sqrt(n_effective) <= self._margin
