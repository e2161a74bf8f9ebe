"""Convert columns to the imputed and standardised numbers that the models take."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.errors import InputError
from rankmi.features.saved_columns import require_numbers
from rankmi.messages import format_option
from rankmi.names import quote_text

# The solvers square and multiply their inputs, which could overflow for anything larger.
MAX_MAGNITUDE = 1e100


def to_model_input(series: pd.Series) -> Array:
    """Return a column as floats of shape (n_rows,), with NaN for missing values.

    Ordered levels become 0, 1, 2 and so on. Raises `InputError` for text and for huge values.
    """
    values = require_numbers(series)
    is_too_large = np.abs(values) > MAX_MAGNITUDE
    if is_too_large.any():
        row = int(np.argmax(is_too_large))
        raise InputError(
            f"In row {row + 1} of the data, column {quote_text(series.name)} holds {values[row]}, "
            "which is too large for a model. If it stands for a missing value, use "
            f"{format_option('na_values', {series.name: str(values[row])})}. Otherwise leave out "
            f"the column with {format_option('exclude', series.name)}."
        )
    return values


@dataclass(frozen=True)
class Standardiser:
    """The statistics that impute missing values and standardise each feature.

    The model file stores each field under its name.

    Attributes
    ----------
    fill : array of shape (n_features,)
        The median, which replaces missing values. It is 0 for a feature with no values.
    centre : array of shape (n_features,)
        The mean after imputation.
    spread : array of shape (n_features,)
        The standard deviation after imputation. It is 1 for a constant feature.
    """

    fill: Array
    centre: Array
    spread: Array

    @classmethod
    def from_training_data(cls, X: Array) -> "Standardiser":
        """Return the statistics of X, which has shape (n_rows, n_features) and may hold NaN."""
        is_missing = np.isnan(X)
        is_empty_feature = is_missing.all(axis=0)
        medians = np.nanmedian(np.where(is_empty_feature, 0, X), axis=0)
        imputed = np.where(is_missing, medians, X)
        varies = np.ptp(imputed, axis=0) > 0
        spread = np.where(varies, imputed.std(axis=0), 1)
        return cls(fill=medians, centre=imputed.mean(axis=0), spread=spread)

    def transform(self, X: Array) -> Array:
        """Return X imputed and standardised, in its shape of (n_rows, n_features)."""
        imputed = np.where(np.isnan(X), self.fill, X)
        return (imputed - self.centre) / self.spread
