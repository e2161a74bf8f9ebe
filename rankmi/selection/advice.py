"""The kinds of table on which `mean` is misled."""

import numpy as np
import pandas as pd

from rankmi.attributes.prepare import Attributes
from rankmi.names import quoted
from rankmi.spelling import option

# Stands in for an agreement of 0.85, which would cost `mean` the compiling of one more kernel.
_COPY_SPEARMAN = 0.96
_FEW_LEVELS, _MANY_LEVELS = 7, 21
_UNEQUAL_SHARE = 0.6
_MOST_CHECKED, _MOST_ROWS = 100, 5_000  # copies show in a sample


def advice_on_mean(attributes: Attributes, chosen: list[int]) -> list[str]:
    columns, causes = attributes.columns, []

    def name(column: np.integer | int) -> str:
        return quoted(attributes.names[column])

    if pair := _first_copies(attributes, chosen[:_MOST_CHECKED]):
        causes.append(f"{name(pair[0])} and {name(pair[1])} are copies, and each counts in full")
    if columns.levels.min() <= _FEW_LEVELS and columns.levels.max() >= _MANY_LEVELS:
        coarsest = columns.levels.argmin()
        causes.append(
            f"{name(coarsest)} has only {columns.levels[coarsest]} levels and cannot score as high "
            "as the continuous columns"
        )
    if columns.filled.min() < _UNEQUAL_SHARE * columns.filled.max():
        emptiest = columns.filled.argmin()
        causes.append(
            f"{name(emptiest)} is {1 - columns.filled[emptiest] / columns.rows:.0%} missing, and "
            "fewer rows score higher by chance"
        )
    if not causes:
        return []
    robust = option("method", "robust")
    return [f"The mean method may mislead here: {'; '.join(causes)}. Try {robust}."]


def _first_copies(attributes: Attributes, chosen: list[int]) -> tuple[int, int] | None:
    columns = attributes.columns
    rows = np.random.default_rng(0).choice(
        columns.rows, min(columns.rows, _MOST_ROWS), replace=False
    )
    codes = columns.codes[np.ix_(np.array(chosen, int), rows)].T
    ranks = pd.DataFrame(np.where(codes < columns.levels[chosen], codes, np.nan)).rank()
    spearman = ranks.corr(min_periods=min(attributes.min_overlap, 10)).to_numpy()
    pairs = np.argwhere(np.triu(np.abs(spearman) > _COPY_SPEARMAN, 1))
    return (chosen[pairs[0, 0]], chosen[pairs[0, 1]]) if len(pairs) else None
