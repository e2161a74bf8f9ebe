"""The supervised selectors that rankmi is compared with, for `supervised.py`.

Each takes the features, the target, k, and whether the target holds classes. It returns the
indices of its picks, best first.

Mutual information and mrmr_selection loop over the columns in Python, which takes minutes for one
fold of the wide tables. `VECTORISED` holds the same two rules for classes, on whole arrays.
`supervised.py` checks their picks against the libraries', and never times them.
"""

import warnings

import numpy as np
import pandas as pd
from scipy.special import digamma
from sklearn import feature_selection
from sklearn.preprocessing import scale

with warnings.catch_warnings():  # Importing it would silence every warning in the process.
    import mrmr

_N_NEIGHBOURS = 3  # scikit-learn's default
_MIN_CORRELATION = 0.001  # mrmr_selection's floor


def _take_best(scores: np.ndarray, k: int) -> list[int]:
    return np.argsort(-np.nan_to_num(scores), kind="stable")[:k].tolist()


def _compute_f(X: np.ndarray, y: np.ndarray, has_classes: bool) -> np.ndarray:
    test = feature_selection.f_classif if has_classes else feature_selection.f_regression
    with warnings.catch_warnings(action="ignore"):  # A column may be constant within a fold.
        return test(X, y)[0]


def pick_by_f_test(X: np.ndarray, y: np.ndarray, k: int, has_classes: bool) -> list[int]:
    return _take_best(_compute_f(X, y, has_classes), k)


def pick_by_information(X: np.ndarray, y: np.ndarray, k: int, has_classes: bool) -> list[int]:
    if has_classes:
        return _take_best(feature_selection.mutual_info_classif(X, y, random_state=0), k)
    return _take_best(feature_selection.mutual_info_regression(X, y, random_state=0), k)


def pick_by_mrmr_package(X: np.ndarray, y: np.ndarray, k: int, has_classes: bool) -> list[int]:
    select = mrmr.mrmr_classif if has_classes else mrmr.mrmr_regression
    with warnings.catch_warnings(action="ignore"):
        picks = select(pd.DataFrame(X), pd.Series(y), k, n_jobs=1, show_progress=False)
    return [int(pick) for pick in picks]


def _pick_by_vectorised_information(X: np.ndarray, y: np.ndarray, k: int) -> list[int]:
    """Pick by Ross's nearest-neighbour estimate, after breaking ties as scikit-learn does."""
    X = scale(np.asfortranarray(X), with_mean=False)  # This order rounds as scikit-learn does.
    noise = np.random.RandomState(0).standard_normal(X.shape)
    X += 1e-10 * np.maximum(1, np.abs(X).mean(axis=0)) * noise
    classes, counts = np.unique(y, return_counts=True)
    has_neighbours = np.isin(y, classes[counts > 1])
    X, y = X[has_neighbours], y[has_neighbours]

    # The estimate's other terms depend on the classes alone, so they do not change the order.
    scores = np.zeros(X.shape[1])
    for row, label in zip(X, y, strict=True):
        radius = _find_radius(row, X[y == label])
        scores -= digamma((np.abs(X - row) <= np.nextafter(radius, 0)).sum(axis=0))
    return _take_best(scores, k)


def _find_radius(row: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Return, for each column, the distance from a row to its third neighbour in its class."""
    n_neighbours = min(_N_NEIGHBOURS, len(members) - 1)
    if n_neighbours < len(members) // 2:
        distances = np.abs(members - row)
    else:
        # In a small class scikit-learn expands the square, and the rounding changes its picks.
        distances = np.sqrt((row**2 - 2 * row * members + members**2).clip(0))
    return np.sort(distances, axis=0)[n_neighbours]


def _pick_by_vectorised_mrmr(X: np.ndarray, y: np.ndarray, k: int) -> list[int]:
    """Pick by the F statistic over the mean absolute correlation with the earlier picks."""
    relevance = np.nan_to_num(_compute_f(X, y, has_classes=True))
    centred = X - X.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    unit = centred / np.where(lengths > 0, lengths, 1)
    total_correlation = np.zeros(X.shape[1])
    picks = [int(relevance.argmax())]
    while len(picks) < k:
        correlations = unit[:, picks[-1]] @ unit
        total_correlation += np.abs(correlations).clip(_MIN_CORRELATION)
        redundancy = total_correlation / len(picks)
        merits = np.where(np.isclose(redundancy, 1, rtol=0, atol=1e-12), 0, relevance / redundancy)
        merits[picks] = -np.inf
        picks.append(int(merits.argmax()))
    return picks


PEERS = {
    "f_test": pick_by_f_test,
    "mutual_info": pick_by_information,
    "mrmr_selection": pick_by_mrmr_package,
}
VECTORISED = {
    "mutual_info": _pick_by_vectorised_information,
    "mrmr_selection": _pick_by_vectorised_mrmr,
}
