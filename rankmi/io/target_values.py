"""Read the argument `y` of the selector and the score functions, as scikit-learn would pass it."""

from typing import Any

import numpy as np
import pandas as pd

from rankmi.errors import InputError
from rankmi.io.frames import convert_to_pandas


def convert_y(y: Any, n_rows: int) -> Any:
    """Return a vector, or a table of one column, as a pandas array of shape (n_rows,).

    The array has no index, because scikit-learn matches X and y by position.
    """
    if y is None:
        raise InputError("y is None, but a target is needed. Give one value for each row of X.")
    y = convert_to_pandas(y)
    if not isinstance(y, pd.DataFrame | pd.Series | pd.api.extensions.ExtensionArray):
        # In a list of text, numpy would otherwise turn a missing value into the text "nan".
        y = np.asarray(y, object if isinstance(y, list | tuple) else None)
    if y.shape not in ((n_rows,), (n_rows, 1)):
        raise InputError(
            f"y must hold one value for each of the {n_rows:,} rows of X, but has shape {y.shape}."
        )
    return pd.DataFrame(y).iloc[:, 0].infer_objects().array
