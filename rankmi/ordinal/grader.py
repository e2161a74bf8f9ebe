"""A fitted model that grades new rows."""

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
from rankmi.io.frames import TableLike, get_row_labels, labels_to_ids
from rankmi.io.options import TableOptions
from rankmi.io.read import read_table
from rankmi.names import find_exact_matches, format_count, quote_list
from rankmi.options import Arguments, fill_defaults
from rankmi.ordinal import model_file
from rankmi.ordinal.loss import compute_class_probabilities
from rankmi.ordinal.model_file import StoredModel
from rankmi.ordinal.preprocessing import to_model_input
from rankmi.ordinal.rbf_solver import compute_kernel_sums
from rankmi.ordinal.summary import ModelSummary, summarise_model
from rankmi.results import Result, to_json_records


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Predictions(Result):
    table: pd.DataFrame  # row, id and grade, in the input's index
    probabilities: pd.DataFrame | None  # a column for each grade

    def to_frame(self) -> pd.DataFrame:
        extra = [] if self.probabilities is None else [self.probabilities.add_prefix("p_")]
        return pd.concat([self.table, *extra], axis=1)

    def _fields(self) -> dict[str, Any]:
        predictions = to_json_records(self.table)
        if self.probabilities is not None:
            for prediction, chances in zip(
                predictions, to_json_records(self.probabilities), strict=True
            ):
                prediction["probabilities"] = chances
        return {"predictions": predictions}


@dataclass(frozen=True, eq=False)
class Grader:
    """A fitted ordinal model, made by `fit` or `load_model`.

    Attributes
    ----------
    selected : list of str
        The columns that prediction needs.
    grades : list
        The grades, low to high.

    Examples
    --------
    >>> import rankmi
    >>> grader = rankmi.fit("sample_data/graded.csv", "stars", k=3)
    >>> grader.predict({"on_time": [99], "defects": [0.5], "audit": [95]}).tolist()
    [5]
    """

    _stored: StoredModel
    _summary: ModelSummary
    _inputs: tuple[Path, ...] = ()

    @property
    def selected(self) -> list[str]:
        """The columns that prediction needs."""
        return list(self._stored.names)

    @property
    def grades(self) -> list[Any]:
        return list(self._stored.grades)

    def predict(self, data: TableLike, **options: Any) -> pd.Series:
        """Grade new rows.

        Parameters
        ----------
        data : DataFrame, array or path
            Columns are matched by name, and a gap is filled with the training median.
        options
            How to read a file, as for `read_table`.

        Returns
        -------
        Series
            A grade for each row that has any value, in the input's index. Text is ordered.

        Raises
        ------
        InputError
            If a column is absent, or holds text or an unknown level.
        """
        result = predict_grades(self, data, options)
        emit_warnings(result.warnings)
        return result.table["grade"]

    def predict_proba(self, data: TableLike, **options: Any) -> pd.DataFrame:
        """As `predict`, but the chance of each grade: a column for each, from low to high.

        Raises `InputError` for a support vector model, which has no probabilities.
        """
        result = predict_grades(self, data, options)
        if result.probabilities is None:
            raise InputError(f"Only the link model gives probabilities, not {self._stored.model}.")
        emit_warnings(result.warnings)
        return result.probabilities

    def summary(self) -> ModelSummary:
        """For the cumulative link: coefficients, their errors, thresholds, likelihood and AIC."""
        if self._stored.rows is None:
            emit_warnings(self._summary.warnings)
        return self._summary

    def save(self, path: FilePath) -> None:
        """Write the model to `path` as JSON, for `load_model`; raises `InputError` if it cannot."""
        check_destination(path, "model", *self._inputs)
        model_file.save(self._stored, path)

    def __repr__(self) -> str:
        stored = self._stored
        return f"Grader({stored.model}: {quote_list(stored.grades, 30)} from {quote_list(stored.names)})"


def load_model(path: FilePath) -> Grader:
    """Read a model file. It is plain JSON, and loading it runs no code.

    Parameters
    ----------
    path : path
        A file that `Grader.save` or `rankmi fit` wrote, in this release or an earlier one.

    Returns
    -------
    Grader

    Raises
    ------
    InputError
        If the file is absent, damaged or in a newer format.

    Examples
    --------
    >>> import rankmi, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rankmi.fit("sample_data/graded.csv", "stars").save(f"{folder}/model.json")
    ...     load_model(f"{folder}/model.json").grades
    [1, 2, 3, 4, 5]
    """
    stored = model_file.load(path)
    return Grader(stored, summarise_model(stored))


def predict_grades(grader: Grader, data: TableLike, keywords: Arguments) -> Predictions:
    options = TableOptions.from_arguments(fill_defaults(read_table, keywords))
    stored = grader._stored
    known = read_saved_columns(data, options, stored.names, stored.levels, stored.label, "model")
    table = known.table
    frame = known.table.frame
    X = np.column_stack([to_model_input(series) for series in known.columns.values()])
    warnings = list(table.notes)
    is_blank = np.isnan(X).all(axis=1)
    if (gaps := np.isnan(X[~is_blank])).any():
        warnings.append(
            f"Filled {format_count(int(gaps.sum()), 'missing cell')} with the training median, in "
            f"{quote_list(np.array(stored.names)[gaps.any(axis=0)])}."
        )
    if is_blank.any():
        warnings.append(f"No grade for {format_count(int(is_blank.sum()), 'row')} with no values.")

    X = stored.scaling.transform(X)
    if stored.support_vectors is None:
        scores = X @ stored.weights
    else:
        scores = compute_kernel_sums(X, stored.support_vectors, stored.weights, stored.gamma or 0.0)
    scores[is_blank] = np.nan
    grades = _graded(
        stored.grades, np.where(is_blank, -1, np.searchsorted(stored.thresholds, scores))
    )
    chances = None
    if stored.model == "link":
        chances = pd.DataFrame(
            compute_class_probabilities(scores, stored.thresholds, stored.link),
            frame.index,
            stored.grades,
        )

    targets = find_exact_matches([stored.target], list(known.skipped)) if stored.target else []
    ids = labels_to_ids(get_row_labels(table, known.label), len(frame))
    return Predictions(
        rows=len(frame),
        skipped=known.skipped | dict.fromkeys(targets, "target"),
        warnings=warnings,
        provenance=build_provenance(table, options),
        table=pd.DataFrame({"row": table.positions, "id": ids, "grade": grades}, frame.index),
        probabilities=chances,
    )


def _graded(grades: list[Any], codes: Array) -> Any:
    """Text keeps its order, and whole numbers stay whole. A code of -1 is no grade."""
    scale = pd.Series(grades)
    if scale.dtype.kind not in "fiub":
        return pd.Categorical.from_codes(codes, pd.Index(grades), ordered=True)
    if (codes >= 0).all():
        return scale.to_numpy()[codes]
    return scale.convert_dtypes().array.take(codes, allow_fill=True)
