"""Split the graded rows into folds, and measure the models' errors on one fold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rankmi.arrays import Array
from rankmi.core.engine.progress import report_progress_to
from rankmi.ordinal.options import ModelOptions
from rankmi.ordinal.preprocessing import Standardiser
from rankmi.ordinal.training import GradedRows, select_for_model, train_model

# The feature subsets that are compared: the selection, all features, and as many chosen at random.
SUBSETS = ("selected", "all", "random")
# The mean zero-one error is the share of wrong grades. The mean absolute error is in grades.
METRICS = ("mze", "mae")
# The standard deviation of the noise in each standardised feature of a noisy row.
_NOISE_SD = 0.5


@dataclass(frozen=True)
class FoldResult:
    """The outcome of training on all folds but one, and testing on that one.

    Attributes
    ----------
    errors : array of shape (n_noise_shares, n_models, n_subsets, n_metrics)
        The errors on the test rows.
    selected : list of int
        The indices of the features that were selected from the training rows.
    warnings : list of str
        The warnings of the selection and of the models.
    """

    errors: Array
    selected: list[int]
    warnings: list[str]


def generate_stratified_folds(
    classes: Array, n_folds: int, n_repeats: int, seed: int
) -> Iterator[Array]:
    """Yield `n_folds * n_repeats` boolean masks of test rows, each of shape (n_rows,).

    The rows are shuffled within each class and then assigned to the folds in rotation. This works
    for classes with fewer rows than folds, which scikit-learn's splitter objects to.
    """
    rng = np.random.default_rng(seed)
    n_rows = len(classes)
    for _ in range(n_repeats):
        order = np.lexsort([rng.random(n_rows), classes])
        row_to_fold = np.empty(n_rows, np.int64)
        row_to_fold[order] = np.arange(n_rows) % n_folds
        for fold in range(n_folds):
            yield row_to_fold == fold


def run_fold(
    graded: GradedRows, options: ModelOptions, split_index: int, is_test: Array
) -> FoldResult:
    """Select features and train every model without the test rows, and return the test errors."""
    train_rows = np.flatnonzero(~is_test)
    X = Standardiser.from_training_data(graded.X[train_rows]).transform(graded.X)
    train_classes = graded.classes[train_rows]
    train_delta = graded.delta[train_rows]

    selected, warnings = _select_from_training_rows(graded, options, train_rows)
    n_features = X.shape[1]
    subset_rng = np.random.default_rng([options.seed, split_index])
    random_features = subset_rng.choice(n_features, len(selected), replace=False)
    subsets = [tuple(sorted(subset)) for subset in (selected, range(n_features), random_features)]

    errors = np.empty((len(options.noise_shares), len(options.models), len(SUBSETS), len(METRICS)))
    for columns in set(subsets):  # Subsets with the same features share one fit.
        has_these_columns = [subset == columns for subset in subsets]
        X_test = X[is_test][:, columns]
        for noise_index, noise_share in enumerate(options.noise_shares):
            # Every share starts from the same seed, so a larger share only adds more noisy rows.
            noise_rng = np.random.default_rng([options.seed, split_index, 1])
            X_train = add_noise(X[train_rows][:, columns], noise_share, noise_rng)
            for model_index, model in enumerate(options.models):
                estimator, fit_warnings = train_model(
                    model, options, X_train, train_classes, train_delta
                )
                warnings += fit_warnings
                # The cumulative link predicts its median grade, as a `Grader` does.
                predict = getattr(estimator, "predict_median", estimator.predict)
                absolute_errors = np.abs(predict(X_test) - graded.classes[is_test])
                mze = (absolute_errors > 0).mean()
                mae = absolute_errors.mean()
                errors[noise_index, model_index, has_these_columns] = mze, mae
    return FoldResult(errors, selected, warnings)


def _select_from_training_rows(
    graded: GradedRows, options: ModelOptions, train_rows: Array
) -> tuple[list[int], list[str]]:
    """Return the indices of at least one selected feature, and the selection's warnings."""
    with report_progress_to(None):  # The progress bar counts folds, not the work inside them.
        features = graded.features.take_rows(train_rows)
        selected, warnings = select_for_model(features, options)
        if not selected:
            warnings.append("No feature was selected, so the best-scoring feature was used.")
            selected, _ = select_for_model(features, replace(options, k=1))
    return selected, warnings


def add_noise(X: Array, share: float, rng: np.random.Generator) -> Array:
    """Return X, of shape (n_rows, n_features), with noise added to a random share of its rows.

    Each noisy row moves to a uniformly random point in a ball around it. In d dimensions, a ball of
    radius `sd * sqrt(d + 2)` gives a standard deviation of `sd` in each feature.
    """
    n_rows, n_features = X.shape
    directions = rng.normal(size=X.shape)
    radius = _NOISE_SD * np.sqrt(n_features + 2)
    distances = radius * rng.random(n_rows) ** (1 / n_features)
    is_clean = rng.permutation(n_rows) >= round(share * n_rows)
    distances[is_clean] = 0
    return X + directions * (distances / np.linalg.norm(directions, axis=1))[:, None]
