"""Columns to the standardised numbers that the models take."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.features.known import numbers_in
from rankmi.names import quoted
from rankmi.spelling import option

LARGEST = 1e100  # the squares and products of anything larger overflow


def as_numbers(series: pd.Series) -> Array:
    """Floats with NaN for gaps; ordered levels count from 0."""
    numbers = numbers_in(series)
    if (too_large := np.abs(numbers) > LARGEST).any():
        row = int(np.argmax(too_large))
        raise InputError(
            f"In row {row + 1} of the data, column {quoted(series.name)} holds {numbers[row]}, "
            f"which is too large for a model. If it marks a gap, use "
            f"{option('na_values', str(numbers[row]))}; or drop the column with "
            f"{option('exclude')}."
        )
    return numbers


@dataclass(frozen=True)
class Scaling:
    """Gaps are filled with the median; then each column gets mean 0 and standard deviation 1."""

    fill: Array
    centre: Array
    spread: Array

    @classmethod
    def learn(cls, X: Array) -> "Scaling":
        fill = np.nanmedian(np.where(np.isnan(X).all(axis=0), 0, X), axis=0)
        whole = np.where(np.isnan(X), fill, X)
        return cls(
            fill, whole.mean(axis=0), np.where(np.ptp(whole, axis=0) > 0, whole.std(axis=0), 1)
        )

    def apply(self, X: Array) -> Array:
        return (np.where(np.isnan(X), self.fill, X) - self.centre) / self.spread
