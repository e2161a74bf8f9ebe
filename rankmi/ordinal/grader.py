"""`Grader`, the fitted model that grades new rows, and `load_model`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.errors import InputError, emit_warnings
from rankmi.features.provenance import build_provenance
from rankmi.features.saved_columns import read_saved_columns
from rankmi.files import FilePath, check_destination
from rankmi.heuristics.units import lies_far_from_mean
from rankmi.io.frames import TableLike, get_row_labels, labels_to_ids
from rankmi.io.keep import find_kept_columns
from rankmi.io.options import TableOptions
from rankmi.io.read import read_table
from rankmi.messages import format_option
from rankmi.names import (
    ColumnNames,
    as_list,
    find_exact_matches,
    format_count,
    quote_list,
    quote_text,
)
from rankmi.options import Arguments, fill_defaults
from rankmi.ordinal import model_file
from rankmi.ordinal.loss import compute_class_probabilities
from rankmi.ordinal.model_file import StoredModel
from rankmi.ordinal.preprocessing import to_model_input
from rankmi.ordinal.rbf_solver import compute_kernel_sums
from rankmi.ordinal.summary import ModelSummary, summarise_model
from rankmi.results import Result, to_json_records
from rankmi.text import format_value

# The class of a row that gets no grade. pandas also uses this code for a missing value.
_NO_CLASS = -1
_MAX_GRADES_SHOWN = 30
_MAX_MISSING_SHARE = 0.5


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Predictions(Result):
    """The grades that a model gives to new rows. Both tables have the input's index.

    Attributes
    ----------
    table : DataFrame
        Each row's position (`row`), label (`id`) and `grade`.
    probabilities : DataFrame or None
        A column for each grade, from low to high. Only the cumulative link has probabilities.
    """

    table: pd.DataFrame
    probabilities: pd.DataFrame | None

    def to_frame(self) -> pd.DataFrame:
        """Return the grades, followed by a column `p_<grade>` for each probability."""
        frames = [self.table]
        if self.probabilities is not None:
            frames.append(self.probabilities.add_prefix("p_"))
        return pd.concat(frames, axis=1)

    def _fields(self) -> dict[str, Any]:
        predictions = to_json_records(self.table)
        if self.probabilities is not None:
            probabilities = to_json_records(self.probabilities)
            for prediction, row_probabilities in zip(predictions, probabilities, strict=True):
                prediction["probabilities"] = row_probabilities
        return {"predictions": predictions}


@dataclass(frozen=True, eq=False)
class Grader:
    """A fitted ordinal regression model, which predicts the grades of new rows.

    It also holds the imputation and scaling of its features, so it takes data in the original
    units. Create one with `fit` or `load_model`.

    Attributes
    ----------
    selected : list of str
        The features that the model uses. New data must have these columns.
    grades : list
        The grades, from low to high.

    See Also
    --------
    fit : Fit a model to rows whose grades are known.
    load_model : Load a model that was saved.

    Examples
    --------
    >>> import pandas as pd, rankmi
    >>> hours = [1, 2, 2, 3, 4, 4, 5, 6, 6, 7, 8, 9]
    >>> marks = [1, 1, 2, 1, 2, 1, 2, 3, 2, 3, 2, 3]
    >>> grader = rankmi.fit(pd.DataFrame({"hours": hours}), marks)
    >>> grader.grades
    [1, 2, 3]
    >>> grader.predict(pd.DataFrame({"hours": [1, 5, 9]})).tolist()
    [1, 2, 3]
    """

    _stored: StoredModel
    _summary: ModelSummary
    _training_paths: tuple[Path, ...] = ()  # `save` refuses to overwrite these files.

    @property
    def selected(self) -> list[str]:
        """The features that the model uses. New data must have these columns."""
        return list(self._stored.feature_names)

    @property
    def grades(self) -> list[Any]:
        """The grades, from low to high."""
        return list(self._stored.grades)

    def predict(self, data: TableLike, **options: Any) -> pd.Series:
        """Predict the grade of each row.

        The cumulative link predicts its median grade, which minimises the expected absolute error.

        Parameters
        ----------
        data : DataFrame, array, path or open file
            The rows to grade. Columns are matched to the model's features by name, and a missing
            value is filled with the training median.
        **options : dict
            The keywords of `read_table`, which say how to read a file. `keep` also names the
            columns to accept although their values lie far from those of the training rows.

        Returns
        -------
        Series
            The grades, with the input's index. Text grades form an ordered categorical. The grade
            is missing for a row that lacks over half of the features.

        Raises
        ------
        InputError
            If a feature's column is absent, holds text or an unknown level, or seems to be in other
            units than in training.

        Warns
        -----
        DataWarning
            If missing values were filled, or a row lacks too many to get a grade.
        """
        predictions = predict_grades(self, data, options)
        emit_warnings(predictions.warnings)
        return predictions.table["grade"]

    def predict_proba(self, data: TableLike, **options: Any) -> pd.DataFrame:
        """Predict the probability of each grade, for each row.

        Parameters
        ----------
        data : DataFrame, array, path or open file
            The rows to grade. Columns are matched to the model's features by name, and a missing
            value is filled with the training median.
        **options : dict
            The keywords of `read_table`, which say how to read a file. `keep` also names the
            columns to accept although their values lie far from those of the training rows.

        Returns
        -------
        DataFrame
            The probabilities, with the input's index and a column for each grade from low to high.
            They are NaN for a row that lacks over half of the features.

        Raises
        ------
        InputError
            If the model is not a cumulative link, or if a feature's column is absent, holds text or
            an unknown level, or seems to be in other units than in training.

        Warns
        -----
        DataWarning
            If missing values were filled, or a row lacks too many to get a grade.
        """
        predictions = predict_grades(self, data, options)
        if predictions.probabilities is None:
            raise InputError(
                f"Only the link model gives probabilities, but this model is {self._stored.model}. "
                "Fit it again with model='link'."
            )
        emit_warnings(predictions.warnings)
        return predictions.probabilities

    def summary(self) -> ModelSummary:
        """Summarise the fitted model.

        Returns
        -------
        ModelSummary
            The `model`, the `selected` features and the `grades`. A cumulative link also has its
            `link`, its `coefficients` in the features' original units with standard errors and
            p-values, its `thresholds`, its `log_likelihood` and its `aic`.

        Warns
        -----
        DataWarning
            If the model was loaded from a file in format 1, which lacks some of these statistics.
        """
        is_format_1 = self._stored.n_rows is None
        if is_format_1:
            emit_warnings(self._summary.warnings)
        return self._summary

    def save(self, path: FilePath) -> None:
        """Write the model to a JSON file that `load_model` can read.

        A model with the RBF kernel contains standardised training rows, so its file reveals them.

        Parameters
        ----------
        path : str or path-like
            The file to write. An earlier model file at this path is replaced.

        Raises
        ------
        InputError
            If the path cannot be written, or holds the training data or another kind of file.
        """
        check_destination(path, "model", *self._training_paths)
        model_file.save(self._stored, path)

    def __repr__(self) -> str:
        grades = quote_list(self.grades, _MAX_GRADES_SHOWN)
        return f"Grader({self._stored.model}: {grades} from {quote_list(self.selected)})"


def load_model(path: FilePath) -> Grader:
    """Load an ordinal regression model from a file.

    The file is plain JSON, so loading it runs no code.

    Parameters
    ----------
    path : str or path-like
        A file that `Grader.save` or ``rankmi fit`` wrote, in this release or an earlier one.

    Returns
    -------
    Grader
        The fitted model. It has the `selected` features and the `grades`, and the methods
        `predict`, `predict_proba`, `summary` and `save`.

    Raises
    ------
    InputError
        If the file is absent, damaged or in a newer format.

    See Also
    --------
    fit : Fit a model to rows whose grades are known.
    Grader.save : Write a model to a file.

    Examples
    --------
    >>> import tempfile
    >>> import pandas as pd, rankmi
    >>> hours = [1, 2, 2, 3, 4, 4, 5, 6, 6, 7, 8, 9]
    >>> marks = [1, 1, 2, 1, 2, 1, 2, 3, 2, 3, 2, 3]
    >>> grader = rankmi.fit(pd.DataFrame({"hours": hours}), marks)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     grader.save(f"{folder}/model.json")
    ...     rankmi.load_model(f"{folder}/model.json").selected
    ['hours']
    """
    stored = model_file.load(path)
    return Grader(stored, summarise_model(stored))


def predict_grades(grader: Grader, data: TableLike, keywords: Arguments) -> Predictions:
    """Read new rows with these keywords of `read_table`, and return their predicted grades."""
    options = TableOptions.from_arguments(fill_defaults(read_table, keywords))
    stored = grader._stored
    new_data = read_saved_columns(
        data, options, stored.feature_names, stored.levels, stored.label, "model"
    )
    table = new_data.table
    index = table.frame.index
    X = np.column_stack([to_model_input(series) for series in new_data.columns.values()])
    _check_units(X, stored, options.request.keep)
    is_missing = np.isnan(X)
    # The grade of such a row would say more about the training medians than about the row.
    is_ungraded = is_missing.mean(axis=1) > _MAX_MISSING_SHARE

    scores = _compute_scores(stored, X)
    scores[is_ungraded] = np.nan
    classes = np.where(is_ungraded, _NO_CLASS, np.searchsorted(stored.thresholds, scores))
    grades = _decode_classes(classes, stored.grades)
    probabilities = None
    if stored.model == "link":
        by_class = compute_class_probabilities(scores, stored.thresholds, stored.link)
        probabilities = pd.DataFrame(by_class, index=index, columns=stored.grades)

    # The new data may hold the target's column too. It is then skipped with the reason "target".
    targets = find_exact_matches([stored.target], list(new_data.skipped)) if stored.target else []
    ids = labels_to_ids(get_row_labels(table, new_data.label), len(index))
    return Predictions(
        rows=len(index),
        skipped=new_data.skipped | dict.fromkeys(targets, "target"),
        warnings=table.notes
        + _describe_missing_values(is_missing, is_ungraded, stored.feature_names),
        provenance=build_provenance(table, options),
        table=pd.DataFrame({"row": table.positions, "id": ids, "grade": grades}, index=index),
        probabilities=probabilities,
    )


def _check_units(X: Array, stored: StoredModel, keep: ColumnNames) -> None:
    """Raise `InputError` if a feature's new values all lie far to one side of its training mean."""
    names = stored.feature_names
    standardiser = stored.standardiser
    # Ordered levels have no units.
    exempt = find_kept_columns(keep, names) | set(stored.levels)
    far = [
        index
        for index, name in enumerate(names)
        if name not in exempt
        and lies_far_from_mean(X[:, index], standardiser.centre[index], standardiser.spread[index])
    ]
    if not far:
        return
    first = far[0]
    low, high, mean, deviation = (
        format_value(float(number), digits=4)
        for number in (
            np.nanmin(X[:, first]),
            np.nanmax(X[:, first]),
            standardiser.centre[first],
            standardiser.spread[first],
        )
    )
    far_names = [names[index] for index in far]
    others = f" The same goes for {quote_list(far_names[1:])}." if len(far) > 1 else ""
    raise InputError(
        f"Column {quote_text(names[first])} seems to be in other units than the model's. Its "
        f"values run from {low} to {high}, but in training they had a mean of {mean} and a "
        f"standard deviation of {deviation}.{others} Convert the values to the model's units. If "
        f"they are right as they are, use {format_option('keep', [*as_list(keep), *far_names])}."
    )


def _compute_scores(stored: StoredModel, X: Array) -> Array:
    """Return the latent scores, of shape (n_rows,), of rows in their original units."""
    X = stored.standardiser.transform(X)
    if stored.support_vectors is None:
        return X @ stored.weights
    return compute_kernel_sums(X, stored.support_vectors, stored.weights, stored.gamma or 0.0)


def _describe_missing_values(
    is_missing: Array, is_ungraded: Array, feature_names: list[str]
) -> list[str]:
    """Return warnings about imputed values and ungraded rows. `is_missing` has X's shape."""
    is_imputed = is_missing[~is_ungraded]
    warnings = []
    if n_imputed := int(is_imputed.sum()):
        imputed_features = np.array(feature_names)[is_imputed.any(axis=0)]
        warnings.append(
            f"Filled {format_count(n_imputed, 'missing value')} in {quote_list(imputed_features)} "
            "with the training median."
        )
    if n_ungraded := int(is_ungraded.sum()):
        warnings.append(
            f"No grade is given to {format_count(n_ungraded, 'row')} in which over half of the "
            "model's features are missing."
        )
    return warnings


def _decode_classes(classes: Array, grades: list[Any]) -> Any:
    """Return each class as its grade. Text keeps its order, and integers stay integers."""
    scale = pd.Series(grades)
    is_numeric = scale.dtype.kind in "fiub"
    if not is_numeric:
        return pd.Categorical.from_codes(classes, pd.Index(grades), ordered=True)
    if (classes != _NO_CLASS).all():
        return scale.to_numpy()[classes]
    # A nullable type holds the missing grades without converting integers to floats.
    return scale.convert_dtypes().array.take(classes, allow_fill=True)
