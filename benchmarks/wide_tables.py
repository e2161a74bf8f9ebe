"""Measure selections from wide tables of genes and faces, for `quality.py`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import print_table

import rankmi

METHODS = ("mean", "robust", "cover")
SIZES = (10, 20, 50)


def wide_tables(data: Path) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Yield the name, the features and the classes of each table."""
    for path in sorted((data / "wide").glob("*.mat")):
        content = loadmat(path)
        yield path.stem, content["X"].astype(float), content["Y"].ravel()


def _accuracy(X: np.ndarray, y: np.ndarray) -> float:
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(1))
    folds = RepeatedStratifiedKFold(n_splits=2, n_repeats=10, random_state=0)
    return cross_val_score(model, X, y, cv=folds).mean()


def classes(data: Path) -> None:
    """Measure accuracy on selected columns. Selection sees no class, so it needs no folds."""
    random = np.random.default_rng(0)
    by_size = {k: {} for k in SIZES}
    for name, X, y in wide_tables(data):
        orders = [rankmi.select(X, max(SIZES), method).selected for method in METHODS]
        for k in SIZES:
            random_subsets = [random.choice(X.shape[1], k, replace=False) for _ in range(20)]
            by_chance = np.mean([_accuracy(X[:, columns], y) for columns in random_subsets])
            by_size[k][name] = [by_chance, *(_accuracy(X[:, order[:k]], y) for order in orders)]
    for k, figures in by_size.items():
        figures["all six"] = np.mean(list(figures.values()), axis=0)
        print_table(
            f"Accuracy of one nearest neighbour on {k} columns",
            ["Table", "random", *(f"`{method}`" for method in METHODS)],
            ([name, *accuracies] for name, accuracies in figures.items()),
        )
