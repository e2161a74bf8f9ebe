"""Percentile ranks of ranked columns."""

import numpy as np

from rankmi.attributes.ties import TIE_DECIMALS
from rankmi.kernels.columns import Array, Columns
from rankmi.kernels.rows import add_percentiles


def percentiles(columns: Columns, column: int) -> Array:
    """(rank - 1/2) / n with ties averaged, and NaN for a missing cell."""
    codes, levels = columns.codes[column], columns.levels[column]
    sizes = np.bincount(codes, minlength=levels + 1)[:levels]
    by_level = (sizes.cumsum() - sizes / 2) / max(columns.filled[column], 1)
    return np.append(by_level, np.nan)[codes]


def consensus(columns: Columns, signed_weights: Array) -> Array:
    """Each row's weighted mean percentile, less 1/2; NaN if it has under half of the weight.

    Attributes are judged against this. It is apart from the scorer of rows, so that no option of
    a ranking can move a selection.
    """
    total, present = np.zeros(columns.rows), np.zeros(columns.rows)
    weights = signed_weights / (np.abs(signed_weights).sum() or 1.0)
    add_percentiles(columns.writable(), weights, total, present)
    has_enough = present.round(TIE_DECIMALS) >= 0.5
    mean = np.divide(total, present, out=np.full(columns.rows, np.nan), where=has_enough)
    return mean.round(TIE_DECIMALS)
