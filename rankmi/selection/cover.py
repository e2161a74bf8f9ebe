"""The `cover` method: a few attributes that stand in for all the others."""

import heapq
from collections.abc import Iterator

import numpy as np

from rankmi.kernels.columns import Array
from rankmi.measures.agreement import Agreements


def in_order_of_cover(
    agreements: Agreements, ranked: list[int], group_of: Array | None = None
) -> Iterator[int]:
    """Each pick most raises the sum, over all attributes, of their highest agreement with a pick.

    `ranked` holds the candidates, and breaks ties. With `group_of`, a group gives only one.
    """
    is_original = agreements.problem.is_original
    covered, groups_taken = np.zeros(len(is_original)), set()

    def reach(column: int) -> Array:
        row = np.abs(agreements.signed[column]) * agreements.coverage[column] * is_original
        row[column] = row.max()  # not 1, or noise would gain much by covering itself
        return row

    def loss_without(column: int) -> float:
        return -round(float(np.maximum(reach(column) - covered, 0).sum()), 9)

    # Gains only ever fall, so a candidate is judged again only when its last gain would win.
    waiting = [(loss_without(c), place, c) for place, c in enumerate(ranked) if is_original[c]]
    heapq.heapify(waiting)
    while waiting:
        _, place, column = heapq.heappop(waiting)
        if group_of is not None and group_of[column] in groups_taken:
            continue
        entry = (loss_without(column), place, column)
        if waiting and entry > waiting[0]:
            heapq.heappush(waiting, entry)
            continue
        yield column
        np.maximum(covered, reach(column), out=covered)
        if group_of is not None:
            groups_taken.add(group_of[column])
    if group_of is None:
        yield from (column for column in ranked if not is_original[column])
