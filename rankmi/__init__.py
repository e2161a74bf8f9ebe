"""Unsupervised and supervised feature selection by rank mutual information (RMI).

RMI measures how much the order of one feature says about the order of another. rankmi uses it to
find the features that belong in a ranking, and the direction in which each one points.

- `select` and `groups` select features, and group the features that measure the same thing.
- `rank`, `audit` and `report` build a composite index, check it, and describe it in an HTML page.
- `fit`, `evaluate` and `load_model` train, cross-validate and load ordinal regression models.
- `RankMISelector`, `CumulativeLink`, `SVOR` and `USVOR` are scikit-learn estimators.
- `rmi_regression` and `rmi_classif` are score functions for scikit-learn's `SelectKBest`.
- `rmi`, `rmi_matrix` and `rank_entropy` compute the measures themselves.
- `read_table` reads a file in the same way as the commands do.

The ordinal models and the estimators need the `models` extra.

Examples
--------
>>> import numpy as np, pandas as pd, rankmi
>>> rng = np.random.default_rng(0)
>>> data = pd.DataFrame(rng.normal(size=(200, 3)), columns=["a", "b", "noise"])
>>> data["b"] += data["a"]
>>> sorted(rankmi.select(data, k=2).selected)
['a', 'b']
"""

import re
import sys
from pathlib import Path
from typing import Any

import lazy_loader

from rankmi.errors import MissingExtraError, has_extra

__version__ = "0.2.0"

# `__init__.pyi` lists the public names. Each one is imported on first use, because pandas and numba
# take seconds to import.
_import_name, _, __all__ = lazy_loader.attach_stub(__name__, __file__)

# `import *` and `help` import every name in `__all__`, so leave out those whose extra is missing.
if not has_extra("models"):
    _stub = Path(__file__).with_suffix(".pyi").read_text("utf-8")
    _ordinal_names = re.findall(r"\.ordinal\.\w+ import (\w+)", _stub)
    __all__ = sorted(set(__all__) - set(_ordinal_names))


def __getattr__(name: str) -> Any:
    try:
        return _import_name(name)
    except MissingExtraError as error:
        # `hasattr` needs an AttributeError. But `from rankmi import fit` would replace that with an
        # ImportError that does not say what to install, so the import system gets the original.
        if sys._getframe(1).f_code.co_name == "_handle_fromlist":
            raise
        raise AttributeError(f"rankmi.{name} is not available. {error}") from None


def __dir__() -> list[str]:
    return __all__
