"""`evaluate`: test whether the selected features predict known grades as well as all features."""

import contextvars
import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from scipy import stats

from rankmi.arrays import Array
from rankmi.core.engine.progress import track_progress
from rankmi.core.engine.runners import make_thread_runner
from rankmi.errors import InputError, emit_warnings
from rankmi.features.provenance import build_provenance
from rankmi.features.roles import Target
from rankmi.files import FilePath
from rankmi.io.frames import TableLike, Values
from rankmi.io.options import Cell, Conditions, MissingRule, MissingValues
from rankmi.messages import format_option
from rankmi.names import ColumnNames, Name, format_count, quote_list
from rankmi.options import collect_arguments
from rankmi.ordinal.cross_validation import (
    METRICS,
    SUBSETS,
    FoldResult,
    generate_stratified_folds,
    run_fold,
)
from rankmi.ordinal.link import check_link_size
from rankmi.ordinal.options import MODELS, Model, ModelOptions
from rankmi.ordinal.training import (
    GradedRows,
    keeps_all,
    read_graded_rows,
)
from rankmi.results import PlottableResult, to_json_records
from rankmi.selection.options import K, MethodName, Seed

if TYPE_CHECKING:
    from rankmi.output.plots.canvas import Axes, Canvas

# The selection is no better than random if its error is above this share of the random subset's.
_MAX_ERROR_RATIO = 0.97


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation(PlottableResult):
    """The cross-validated errors of ordinal models on selected, all and random features.

    Attributes
    ----------
    results : DataFrame
        One row for each `model`, feature `subset` and `noise` share. `mze` is the share of wrong
        grades, and `mae` is the mean absolute error in grades. `mze_sd` and `mae_sd` are their
        standard deviations over the folds.
    comparisons : DataFrame
        Corrected paired t-tests. Each row compares `a` with `b`, both written as "model/subset", at
        one `noise` share and by one `metric`. The `difference` is a - b, so it is negative if a is
        better. The `p_value` is NaN if the two have the same errors in every fold.
    selected : list
        The features that were selected in the most folds.
    folds : int
        The number of cross-validation folds.
    repeats : int
        The number of times that the rows were split into folds.
    rows : int
        The number of rows that were used.
    skipped : dict
        The reason why each unused column was left out, by column name.
    warnings : list of str
        Notes on what was dropped or assumed, and on what may mislead.
    provenance : dict
        A record of the input and the options from which the result was computed.

    See Also
    --------
    evaluate : The function that returns this result.

    Examples
    --------
    >>> import numpy as np, pandas as pd, rankmi
    >>> rng = np.random.default_rng(0)
    >>> quality = rng.normal(size=200)
    >>> data = pd.DataFrame(rng.normal(size=(200, 4)), columns=["a", "b", "x", "y"])
    >>> data[["a", "b"]] += 2 * quality[:, None]  # The columns x and y are noise.
    >>> data["stars"] = np.digitize(quality, [-0.5, 0.5]) + 1
    >>> evaluation = rankmi.evaluate(data, "stars", k=2, model="link")
    >>> evaluation.results[["model", "subset"]]
      model    subset
    0  link  selected
    1  link       all
    2  link    random
    """

    results: pd.DataFrame
    comparisons: pd.DataFrame
    selected: list[Name]
    folds: int
    repeats: int

    def to_frame(self) -> pd.DataFrame:
        """Return the table of errors.

        Returns
        -------
        DataFrame
            The `results` table, which the command writes with ``--format csv``.
        """
        return self.results

    def _used_columns_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"name": list(map(str, self.selected))})

    def _draw(self, canvas: "Canvas") -> "Axes":
        from rankmi.output.plots import figures

        return figures.plot_evaluation(self.results, canvas)

    def _fields(self) -> dict[str, Any]:
        return {
            "folds": self.folds,
            "repeats": self.repeats,
            "selected": [str(name) for name in self.selected],
            "results": to_json_records(self.results),
            "comparisons": to_json_records(self.comparisons),
        }


def evaluate(
    data: TableLike,
    target: Target,
    *,
    k: K = 5,
    method: MethodName = "robust",
    model: Model | Sequence[Model] = MODELS,
    supervised: bool = False,
    link: Literal["logit", "probit"] = "logit",
    kernel: Literal["linear", "rbf"] = "linear",
    C: float | None = None,
    gamma: float | str = "scale",
    delta: float | str | Values = 0.1,
    noise: float | Sequence[float] = (),
    folds: int = 5,
    repeats: int = 3,
    id: Name | list[Name] = None,
    columns: ColumnNames = None,
    exclude: ColumnNames = (),
    time: Name | None = None,
    order: Mapping[Name, Sequence[Cell]] | None = None,
    keep: ColumnNames = (),
    missing: MissingRule = "pairwise",
    min_overlap: int | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    sep: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
    cells: str | None = None,
    header_row: int | None = None,
    no_header: bool = False,
    no_tidy: bool = False,
    na_values: MissingValues = (),
    where: Conditions | None = None,
    where_not: Conditions | None = None,
    drop_rows: Sequence[Cell] | FilePath | None = None,
    pivot: Name | None = None,
    values: ColumnNames = (),
    transpose: bool = False,
    alias: Mapping[str, str] | None = None,
    latest: bool = False,
) -> Evaluation:
    """Cross-validate feature selection by rank mutual information, with ordinal regression.

    Each model is tested on the k selected features, on all features, and on k random features. A
    good selection is as accurate as all the features, and more accurate than the random ones.
    Imputation, scaling and selection are repeated inside each fold, so they never see a test row.

    Parameters
    ----------
    data : DataFrame, array, sparse matrix, path, list of paths or open file
        The table, with a row for each sample and a column for each feature. pandas, polars and
        Arrow frames are accepted. Several files are stacked or joined.
    target : str, int or array-like of shape (n_samples,)
        The known grades, as a column's name or as one value for each row. Rows with no grade are
        left out.
    k : int, "auto", "all" or None, default=5
        The number of features to select. "auto" selects the strongest group of related features, or
        with a target every feature that is significantly related to it. "all" and None keep every
        feature.
    method : {"robust", "mean", "mrmr", "cover"}, default="robust"
        The selection method. "mean" scores a feature by its mean RMI with the others, as published.
        "robust" corrects that for chance, for few distinct values and for near-duplicates. "mrmr"
        adds a penalty for redundancy. "cover" picks features that together explain the target or,
        without one, represent the whole table.
    model : str or list of str, optional
        The models to cross-validate, from "link", "svor" and "usvor". By default all three are.
    supervised : bool, default=False
        Score the features against the target. Otherwise the selection does not see it.
    link : {"logit", "probit"}, default="logit"
        The link function of the cumulative link model.
    kernel : {"linear", "rbf"}, default="linear"
        The kernel of SVOR and USVOR.
    C : float, optional
        The cost of errors; a lower cost regularises more. By default it is 1 for SVOR and USVOR,
        and the cumulative link is not penalised.
    gamma : float or "scale", default="scale"
        The coefficient of the RBF kernel.
    delta : float, str or array-like of shape (n_samples,), default=0.1
        USVOR's bound on the error in each row, in standard deviations: one number, a column's name,
        or a value for each row.
    noise : float or list of float, optional
        Also run with noise added to each of these shares of the training rows.
    folds : int, default=5
        The number of cross-validation folds.
    repeats : int, default=3
        The number of times that the rows are split into folds.
    id : str or list of str, optional
        The column of row labels. Give a list if several files name it differently. By default it is
        detected.
    columns : str or list of str, optional
        Use only these columns, by name or glob.
    exclude : str or list of str, optional
        Leave out these columns, by name or glob.
    time : str, optional
        The column of periods, such as years. It is never a feature, and a ranking ranks the rows
        within each period.
    order : dict, optional
        The levels of text columns from low to high, by name or glob, as in ``{"q*": ["never",
        "often"]}``.
    keep : str or list of str, optional
        Row labels or column names to take as they are; columns take globs. No check stops at them,
        drops them, skips them, or reads one of their numbers as missing. In a file, "line 6"
        accepts a short row or a quoted line break there, and "short rows" accepts every short row.
    missing : {"pairwise", "drop", "error"}, default="pairwise"
        What to do about missing values: compare each pair of features on the rows that both have,
        drop incomplete rows, or raise an error.
    min_overlap : int, optional
        The number of rows that two features must share to be compared. By default it is 10, or half
        of the rows if that is less, and at least 2.
    random_state : int, RandomState or None, default=0
        The seed of all random samples.
    n_jobs : int, optional
        The number of threads. By default every core is used. The result does not depend on it.
    sep : str, optional
        Files only. The separator: one character, "tab" or "space". By default it is detected.
    decimal : {".", ","}, optional
        Files only. The decimal mark. By default it is detected.
    encoding : str, default="utf-8"
        Files only. The text encoding, such as "cp1252". It is never guessed.
    sheet : str or int, optional
        Files only. The sheet of a workbook, by name or counted from 1.
    cells : str, optional
        Files only. Read only this range, such as "A3:F40" or "A3:F".
    header_row : int, optional
        Files only. The line that holds the column names, counted from 1.
    no_header : bool, default=False
        Files only. The file has no line of column names.
    no_tidy : bool, default=False
        Files only. Skip the checks for total rows and missing-value codes, and read the file as it
        is.
    na_values : str, float, list or dict, optional
        Files only. More values to read as missing, such as -999. A dictionary gives them by column,
        as in ``{"age": [98, 99]}``.
    where : dict, optional
        Files only. Keep only the rows that meet these conditions, as in ``{"year": [2015, 2016],
        "cost <=": 900}``.
    where_not : dict, optional
        Files only. Leave out the rows that meet these conditions.
    drop_rows : list or path, optional
        Files only. Leave out the rows with these labels. A file lists one label on each line.
    pivot : str, optional
        Files only. For a table in long format, the column whose cells name the features.
    values : str or list of str, optional
        Files only. The column that holds the values for `pivot`. Of several, the last one with a
        value is used, unless `time` names a column that the file lacks. Then each is a period.
    transpose : bool, default=False
        Files only. The features are the file's rows, and the samples are its columns.
    alias : dict, optional
        Files only. Row labels to read as other labels, in every file, as in ``{"Burma":
        "Myanmar"}``.
    latest : bool, default=False
        Files only. With `time`, keep one row for each label, with each column's most recent value.

    Returns
    -------
    Evaluation
        The errors in `results`, the t-tests in `comparisons`, the features that were most often
        `selected`, and the numbers of `folds` and `repeats`.

    Raises
    ------
    InputError
        If the table, the grades or an option cannot be used, there are too few rows for the folds,
        or a solver does not converge.

    Warns
    -----
    DataWarning
        If data was left out, a grade has fewer rows than there are folds, the features separate the
        grades perfectly, or the selection is no better than random.

    See Also
    --------
    fit : Fit one model to all the graded rows.
    select : Select features without fitting a model.

    Notes
    -----
    The folds are stratified by grade. Their training sets overlap, so the differences d between two
    sets of errors are tested with the corrected paired t-test of [1]_::

        t = mean(d) / sqrt(var(d) * (1 / (folds * repeats) + 1 / (folds - 1)))

    A noisy training row moves uniformly within a ball, with a standard deviation of 0.5 in each
    standardised feature. Test rows get no noise.

    References
    ----------
    .. [1] Nadeau and Bengio's corrected paired t-test.

    Examples
    --------
    >>> import numpy as np, pandas as pd, rankmi
    >>> rng = np.random.default_rng(0)
    >>> quality = rng.normal(size=200)
    >>> data = pd.DataFrame(rng.normal(size=(200, 4)), columns=["a", "b", "x", "y"])
    >>> data[["a", "b"]] += 2 * quality[:, None]  # The columns x and y are noise.
    >>> data["stars"] = np.digitize(quality, [-0.5, 0.5]) + 1
    >>> evaluation = rankmi.evaluate(data, "stars", k=2, model="link")
    >>> sorted(evaluation.selected)
    ['a', 'b']
    >>> mae = evaluation.results.set_index("subset")["mae"]
    >>> bool(mae["selected"] < mae["random"])
    True
    """
    options = ModelOptions.from_arguments(collect_arguments(locals()))
    evaluation = _cross_validate(data, options)
    emit_warnings(evaluation.warnings)
    return evaluation


def _cross_validate(data: TableLike, options: ModelOptions) -> Evaluation:
    """Read the graded rows, run every fold, and combine the folds into the result."""
    graded = read_graded_rows(data, options)
    n_rows, n_features = graded.X.shape
    if "link" in options.models:
        check_link_size(n_rows - n_rows // options.folds, n_features)
    warnings = graded.features.notes + _check_design(graded, options.k, options.folds)

    folds = _run_folds(graded, options)
    # The shape is (n_splits, n_noise_shares, n_models, n_subsets, n_metrics).
    errors = np.array([fold.errors for fold in folds])
    selected = _find_most_selected(folds)

    if len(selected) < n_features and not options.supervised and _is_no_better_than_random(errors):
        warnings.append(
            "The selected features predict no better than random ones, so what they have in common "
            f"is not what determines the grades. Try {format_option('supervised', True)}."
        )
    fold_warnings = sorted({warning for fold in folds for warning in fold.warnings})
    warnings += [f"In some folds: {warning}" for warning in fold_warnings]

    return Evaluation(
        selected=[graded.features.names[index] for index in selected],
        rows=n_rows,
        skipped=graded.features.skipped,
        warnings=warnings,
        provenance=build_provenance(graded.features.table, options.table, model=options.models),
        results=_summarise_errors(errors, options.noise_shares, options.models),
        comparisons=_compare_errors(errors, options.noise_shares, options.models, options.folds),
        folds=options.folds,
        repeats=options.repeats,
    )


def _check_design(graded: GradedRows, k: K, n_folds: int) -> list[str]:
    """Raise `InputError` if the rows cannot fill the folds. Return warnings of lesser problems."""
    n_rows, n_features = graded.X.shape
    class_sizes = np.bincount(graded.classes)
    # A grade with two rows is in every training set, and a model needs two such grades.
    if n_rows < 2 * n_folds or np.sum(class_sizes >= 2) < 2:
        raise InputError(
            f"There are too few rows of each grade for {n_folds} folds. Cross-validation needs two "
            f"rows for each fold, and two grades with at least two rows each. Add graded rows, or "
            f"lower {format_option('folds')}."
        )

    warnings = []
    is_rare = (class_sizes > 0) & (class_sizes < n_folds)
    if rare_grades := [graded.grades[index] for index in np.flatnonzero(is_rare)]:
        warnings.append(
            f"Some of the {n_folds} folds have no row of grade {quote_list(rare_grades)}, because "
            "there are fewer such rows than folds."
        )
    if keeps_all(k, n_features):
        warnings.append(
            f"The selection keeps all {format_count(n_features, 'feature')}, so the selected, all "
            f"and random subsets coincide. Lower {format_option('k')} to test a selection."
        )
    return warnings


def _run_folds(graded: GradedRows, options: ModelOptions) -> list[FoldResult]:
    """Run the folds of every repeat in parallel, each on one thread."""
    masks = generate_stratified_folds(graded.classes, options.folds, options.repeats, options.seed)
    single_threaded = replace(options, table=replace(options.table, n_jobs=1))
    # Each fold inherits the caller's context, which says whether messages name flags or keywords.
    calls = (
        (contextvars.copy_context(), run_fold, graded, single_threaded, split_index, is_test)
        for split_index, is_test in enumerate(masks)
    )
    results = make_thread_runner(options.table.n_jobs).map(contextvars.Context.run, calls)
    return list(track_progress(results, "Cross-validating", options.folds * options.repeats))


def _find_most_selected(folds: list[FoldResult]) -> list[int]:
    """Return the most often selected features, as many as a fold selects on average."""
    counts = Counter(index for fold in folds for index in fold.selected)
    mean_size = round(counts.total() / len(folds))
    return [index for index, _ in counts.most_common(mean_size)]


def _is_no_better_than_random(errors: Array) -> bool:
    """Compare the selection's MAE with the random subset's, without noise and over all models."""
    mae_without_noise = errors[:, 0, :, :, METRICS.index("mae")]
    selected_mae, _, random_mae = mae_without_noise.mean(axis=(0, 1))
    return bool(selected_mae > _MAX_ERROR_RATIO * random_mae)


def _summarise_errors(errors: Array, noise_shares: list[float], models: list[str]) -> pd.DataFrame:
    """Return `Evaluation.results`: each error's mean and standard deviation over the splits."""
    keys = pd.DataFrame(
        itertools.product(noise_shares, models, SUBSETS), columns=["noise", "model", "subset"]
    )
    means = errors.mean(axis=0).reshape(-1, len(METRICS))
    deviations = errors.std(axis=0, ddof=1).reshape(-1, len(METRICS))
    statistics = pd.DataFrame(
        np.hstack([means, deviations]), columns=[*METRICS, "mze_sd", "mae_sd"]
    )
    return pd.concat([keys[["model", "subset", "noise"]], statistics], axis=1)


def _compare_errors(
    errors: Array, noise_shares: list[float], models: list[str], n_folds: int
) -> pd.DataFrame:
    """Return `Evaluation.comparisons`.

    Each model's selection is compared with its other two subsets, and then the models are compared
    with each other on the selected features.
    """
    pairs = [
        ((model, "selected"), (model, subset)) for model in models for subset in ("all", "random")
    ]
    pairs += [
        ((later, "selected"), (earlier, "selected"))
        for earlier, later in itertools.combinations(models, 2)
    ]
    rows = []
    for noise_index, noise_share in enumerate(noise_shares):
        for pair in pairs:
            names = [f"{model}/{subset}" for model, subset in pair]
            errors_a, errors_b = (
                errors[:, noise_index, models.index(model), SUBSETS.index(subset)]
                for model, subset in pair
            )
            for metric_index, metric in enumerate(METRICS):
                differences = errors_a[:, metric_index] - errors_b[:, metric_index]
                p_value = compute_corrected_p_value(differences, n_folds)
                rows.append([*names, noise_share, metric, differences.mean(), p_value])
    return pd.DataFrame(rows, columns=["a", "b", "noise", "metric", "difference", "p_value"])


def compute_corrected_p_value(differences: Array, n_folds: int) -> float:
    """Return the two-sided p-value of Nadeau and Bengio's corrected paired t-test.

    `differences` has shape (n_splits,). Their variance is inflated, because the training sets of
    the splits overlap. The result is NaN if every difference is zero.
    """
    if not differences.any():
        return float("nan")
    n_splits = len(differences)
    test_to_train_ratio = 1 / (n_folds - 1)
    variance = differences.var(ddof=1) * (1 / n_splits + test_to_train_ratio)
    t_statistic = abs(differences.mean()) / np.sqrt(variance) if variance else np.inf
    return float(2 * stats.t.sf(t_statistic, n_splits - 1))
