"""The 90% interval of each row's rank, computed from simulated rankings."""

from collections.abc import Iterable

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine.progress import track_progress

_TAIL_PROBABILITY = 0.05  # the share of the simulations that lies beyond each bound


def compute_interval_bounds(
    simulated_ranks: Iterable[Array], n_simulations: int, ranks: Array
) -> tuple[Array, Array]:
    """Return the lower and the upper bound of each row's 90% interval, each of shape (n_rows,).

    `simulated_ranks` yields `n_simulations` arrays of shape (n_rows,), and `ranks` holds the actual
    ranks. An interval is widened, if necessary, so that it contains the row's actual rank.
    """
    # Keeping only the two tails takes a tenth of the memory that all the simulations would take.
    tail_size = int(_TAIL_PROBABILITY * n_simulations) + 1
    lower_tail, negated_upper_tail = np.full((2, tail_size, len(ranks)), np.inf, np.float32)
    for simulated in track_progress(simulated_ranks, "Simulating rankings", n_simulations):
        # A row that one simulation cannot rank counts with its actual rank.
        simulated = np.where(np.isnan(simulated), ranks, simulated)
        _keep_smallest(lower_tail, simulated)
        _keep_smallest(negated_upper_tail, -simulated)
    return np.minimum(lower_tail[-1], ranks), np.maximum(-negated_upper_tail[-1], ranks)


def _keep_smallest(smallest: Array, new_values: Array) -> None:
    """Insert one new value into each sorted column of `smallest`, and drop the column's largest.

    `smallest` has shape (tail_size, n_rows) and is modified. `new_values` has shape (n_rows,).
    """
    carried = new_values
    for order_statistic in smallest:
        larger = np.maximum(order_statistic, carried)
        np.minimum(order_statistic, carried, out=order_statistic)
        carried = larger
