"""Split the rows into folds, and test the models on one fold."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine.progress import report_progress_to
from rankmi.ordinal.options import ModelOptions
from rankmi.ordinal.preprocessing import Standardiser
from rankmi.ordinal.training import (
    GradedRows,
    select_for_model,
    train_model,
)

SUBSETS = ("selected", "all", "random")
METRICS = ("mze", "mae")
_NOISE_SD = 0.5  # of a noisy row's displacement, in each standardised attribute


def generate_stratified_folds(
    classes: Array, folds: int, repeats: int, seed: int
) -> Iterator[Array]:
    """Masks of test rows, dealt like cards: scikit-learn's splitter refuses rare grades."""
    random = np.random.default_rng(seed)
    for _ in range(repeats):
        fold_of = np.empty(len(classes), np.int64)
        fold_of[np.lexsort([random.random(len(classes)), classes])] = (
            np.arange(len(classes)) % folds
        )
        yield from (fold_of == fold for fold in range(folds))


@dataclass(frozen=True)
class FoldResult:
    errors: Array  # by noise share, model, subset and metric
    chosen: list[int]
    troubles: list[str]


def run_fold(graded: GradedRows, options: ModelOptions, split: int, is_test: Array) -> FoldResult:
    rows = np.flatnonzero(~is_test)
    width = graded.X.shape[1]
    seed = options.seed
    X = Standardiser.from_training_data(graded.X[rows]).transform(graded.X)
    with report_progress_to(None):
        attributes = graded.features.take_rows(rows)
        chosen, troubles = select_for_model(attributes, options)
        if not chosen:
            troubles.append("With nothing selected, the best attribute was used.")
            chosen, _ = select_for_model(attributes, replace(options, k=1))
    at_random = np.random.default_rng([seed, split]).choice(width, len(chosen), replace=False)
    subsets = [tuple(sorted(columns)) for columns in (chosen, range(width), at_random)]

    errors = np.empty((len(options.noise_shares), len(options.models), len(SUBSETS), len(METRICS)))
    for columns, (level, share) in itertools.product(set(subsets), enumerate(options.noise_shares)):
        noisy = add_noise(X[rows][:, columns], share, np.random.default_rng([seed, split, 1]))
        is_subset = [subset == columns for subset in subsets]
        for place, model in enumerate(options.models):
            fitted, own = train_model(
                model, options, noisy, graded.classes[rows], graded.delta[rows]
            )
            predict = getattr(fitted, "predict_median", fitted.predict)
            misses = np.abs(predict(X[is_test][:, columns]) - graded.classes[is_test])
            errors[level, place, is_subset] = (misses > 0).mean(), misses.mean()
            troubles += own
    return FoldResult(errors, chosen, troubles)


def add_noise(X: Array, share: float, random: np.random.Generator) -> Array:
    """A share of the rows moved uniformly within a ball."""
    rows, width = X.shape
    moves = random.normal(size=X.shape)
    reach = _NOISE_SD * np.sqrt(width + 2) * random.random(rows) ** (1 / width)
    reach[random.permutation(rows) >= round(share * rows)] = 0
    return X + moves * (reach / np.linalg.norm(moves, axis=1))[:, None]
