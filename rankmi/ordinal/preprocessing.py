"""Columns to the standardised numbers that the models take."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.features.saved_columns import require_numbers
from rankmi.messages import format_option
from rankmi.names import quote_text

MAX_MAGNITUDE = 1e100  # the squares and products of anything larger overflow


def to_model_input(series: pd.Series) -> Array:
    """Floats with NaN for gaps; ordered levels count from 0."""
    numbers = require_numbers(series)
    if (too_large := np.abs(numbers) > MAX_MAGNITUDE).any():
        row = int(np.argmax(too_large))
        raise InputError(
            f"In row {row + 1} of the data, column {quote_text(series.name)} holds {numbers[row]}, "
            f"which is too large for a model. If it marks a gap, use "
            f"{format_option('na_values', str(numbers[row]))}; or drop the column with "
            f"{format_option('exclude')}."
        )
    return numbers


@dataclass(frozen=True)
class Standardiser:
    """Gaps are filled with the median; then each column gets mean 0 and standard deviation 1."""

    fill: Array
    centre: Array
    spread: Array

    @classmethod
    def from_training_data(cls, X: Array) -> "Standardiser":
        fill = np.nanmedian(np.where(np.isnan(X).all(axis=0), 0, X), axis=0)
        whole = np.where(np.isnan(X), fill, X)
        return cls(
            fill, whole.mean(axis=0), np.where(np.ptp(whole, axis=0) > 0, whole.std(axis=0), 1)
        )

    def transform(self, X: Array) -> Array:
        return (np.where(np.isnan(X), self.fill, X) - self.centre) / self.spread
