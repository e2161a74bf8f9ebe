"""How far each row's rank moves when what it rests on is drawn again."""

from collections.abc import Iterable

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine.progress import track_progress

_TAIL = 0.05  # left outside each end of an interval


def compute_interval_bounds(
    redrawn: Iterable[Array], draws: int, published: Array
) -> tuple[Array, Array]:
    """The 90% interval of each row's redrawn ranks, widened if need be to hold its own rank."""
    # Only the ranks in each tail are kept: a tenth of the memory that all the draws would take.
    kept = int(_TAIL * draws) + 1
    lowest, negated_highest = np.full((2, kept, len(published)), np.inf, np.float32)
    for ranks in track_progress(redrawn, "Ranking again", draws):
        ranks = np.where(np.isnan(ranks), published, ranks)
        _keep_smallest(lowest, ranks)
        _keep_smallest(negated_highest, -ranks)
    return np.minimum(lowest[-1], published), np.maximum(-negated_highest[-1], published)


def _keep_smallest(smallest: Array, entering: Array) -> None:
    """Sort `entering` into each column of `smallest`, whose largest value then falls out."""
    for level in smallest:
        larger = np.maximum(level, entering)
        np.minimum(level, entering, out=level)
        entering = larger
