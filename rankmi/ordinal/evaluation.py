"""`evaluate`: do the selected attributes predict known grades as well as all of them do?"""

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
from rankmi.io.options import Cell, Cells, Conditions, MissingRule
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

_NO_BETTER = 0.97  # of the random attributes' error


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation(PlottableResult):
    """What `evaluate` returns.

    Attributes
    ----------
    results : DataFrame
        The errors of each model, subset and noise share: `mze` is the share of wrong grades, and
        `mae` the mean distance in grades.
    comparisons : DataFrame
        Corrected paired t-tests between them.
    selected : list
        The attributes that the folds selected most often.
    folds, repeats : int
    rows, skipped, warnings
        The rows that took part, the reason for each other column, and the notes.

    Examples
    --------
    >>> evaluate("sample_data/graded.csv", "stars", k=3, model="link").results["subset"].tolist()
    ['selected', 'all', 'random']
    """

    results: pd.DataFrame
    comparisons: pd.DataFrame
    selected: list[Name]
    folds: int
    repeats: int

    def to_frame(self) -> pd.DataFrame:
        return self.results

    def _used_columns_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"name": list(map(str, self.selected))})

    def _draw(self, sheet: "Canvas") -> "Axes":
        from rankmi.output.plots import figures

        return figures.plot_evaluation(self.results, sheet)

    def _fields(self) -> dict[str, Any]:
        tables = {
            "results": to_json_records(self.results),
            "comparisons": to_json_records(self.comparisons),
        }
        selected = [str(name) for name in self.selected]
        return {"folds": self.folds, "repeats": self.repeats, "selected": selected, **tables}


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
    na_values: Cells = (),
    where: Conditions | None = None,
    where_not: Conditions | None = None,
    drop_rows: Sequence[Cell] | FilePath | None = None,
    pivot: Name | None = None,
    values: ColumnNames = (),
    transpose: bool = False,
) -> Evaluation:
    """Cross-validate ordinal models on the k selected attributes, on all, and on k random ones.

    Filling, scaling and selection happen inside each fold.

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
        adds a penalty for redundancy. "cover" picks features that together represent the whole
        table.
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
    missing : {"pairwise", "drop", "error"}, default="pairwise"
        What to do about missing values: compare each pair of features on the rows that both have,
        drop incomplete rows, or raise an error.
    min_overlap : int, optional
        The number of rows that two features must share to be compared. By default it is 10, or all
        the rows of a smaller table.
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
    na_values : str, float or list, optional
        Files only. More values to read as missing, such as -999.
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
        value is used.
    transpose : bool, default=False
        Files only. The features are the file's rows, and the samples are its columns.

    Returns
    -------
    Evaluation

    Raises
    ------
    InputError
        If the table, the grades or an option cannot be used.

    Examples
    --------
    >>> mae = evaluate("sample_data/graded.csv", "stars", k=3, model="link").results["mae"]
    >>> bool(mae[0] < mae[2])  # the selection beats random attributes
    True
    """
    evaluation = _cross_validated(data, ModelOptions.from_arguments(collect_arguments(locals())))
    emit_warnings(evaluation.warnings)
    return evaluation


def _cross_validated(data: TableLike, options: ModelOptions) -> Evaluation:
    graded = read_graded_rows(data, options)
    if "link" in options.models:
        check_link_size(len(graded.X) - len(graded.X) // options.folds, graded.X.shape[1])
    warnings = graded.features.notes + _cautions(graded, options.k, options.folds)
    splits = generate_stratified_folds(graded.classes, options.folds, options.repeats, options.seed)
    # Each thread runs in the caller's context, which says how messages spell options.
    calls = (
        (
            contextvars.copy_context(),
            run_fold,
            graded,
            replace(options, table=replace(options.table, n_jobs=1)),
            split,
            is_test,
        )
        for split, is_test in enumerate(splits)
    )
    running = make_thread_runner(options.table.n_jobs).map(contextvars.Context.run, calls)
    folds: list[FoldResult] = list(
        track_progress(running, "Cross-validating", options.folds * options.repeats)
    )
    errors = np.array([fold.errors for fold in folds])
    troubles = sorted({trouble for fold in folds for trouble in fold.troubles})
    picks = Counter(column for fold in folds for column in fold.chosen)
    usual = picks.most_common(round(picks.total() / len(folds)))
    selected_mae, _, random_mae = errors[:, 0, :, :, METRICS.index("mae")].mean(axis=(0, 1))
    has_a_cut = len(usual) < graded.X.shape[1]
    if has_a_cut and not options.supervised and selected_mae > _NO_BETTER * random_mae:
        warnings.append(
            "The selected attributes do no better than random ones: what they share is not what "
            f"the grades follow. Try {format_option('supervised', True)}."
        )
    return Evaluation(
        selected=[graded.features.names[column] for column, _ in usual],
        rows=len(graded.X),
        skipped=graded.features.skipped,
        warnings=warnings + [f"In some folds: {trouble}" for trouble in troubles],
        provenance=build_provenance(graded.features.table, options.table, model=options.models),
        results=_summary(errors, options.noise_shares, options.models),
        comparisons=_comparisons(errors, options.noise_shares, options.models, options.folds),
        folds=options.folds,
        repeats=options.repeats,
    )


def _cautions(graded: GradedRows, k: K, folds: int) -> list[str]:
    sizes = np.bincount(graded.classes)
    width = graded.X.shape[1]
    cautions = []
    if len(graded.X) < 2 * folds or np.sum(sizes >= 2) < 2:
        raise InputError(f"There are too few rows of each grade for {folds} folds.")
    if rare := [graded.grades[grade] for grade in np.flatnonzero((sizes > 0) & (sizes < folds))]:
        cautions.append(
            f"Rarer than the {folds} folds, so absent from some: grade {quote_list(rare)}."
        )
    if keeps_all(k, width):
        cautions.append(
            f"k covers all {format_count(width, 'attribute')}, so the selected, all and random subsets "
            f"coincide. Lower {format_option('k')} to test a selection."
        )
    return cautions


def _summary(errors: Array, shares: list[float], models: list[str]) -> pd.DataFrame:
    keys = pd.DataFrame(
        itertools.product(shares, models, SUBSETS), columns=["noise", "model", "subset"]
    )
    figures = np.hstack(
        [errors.mean(axis=0).reshape(-1, 2), errors.std(axis=0, ddof=1).reshape(-1, 2)]
    )
    figures_frame = pd.DataFrame(figures, columns=[*METRICS, "mze_sd", "mae_sd"])
    return pd.concat([keys[["model", "subset", "noise"]], figures_frame], axis=1)


def _comparisons(errors: Array, shares: list[float], models: list[str], folds: int) -> pd.DataFrame:
    """Each model's selection against its other subsets, and the models against each other."""
    pairs = [((model, 0), (model, subset)) for model in range(len(models)) for subset in (1, 2)]
    pairs += [((a, 0), (b, 0)) for b, a in itertools.combinations(range(len(models)), 2)]
    rows = []
    for (level, share), pair, metric in itertools.product(enumerate(shares), pairs, range(2)):
        a, b = (errors[:, level, model, subset, metric] for model, subset in pair)
        names = [f"{models[model]}/{SUBSETS[subset]}" for model, subset in pair]
        rows.append(
            [
                *names,
                share,
                METRICS[metric],
                (a - b).mean(),
                compute_corrected_p_value(a - b, folds),
            ]
        )
    return pd.DataFrame(rows, columns=["a", "b", "noise", "metric", "difference", "p_value"])


def compute_corrected_p_value(differences: Array, folds: int) -> float:
    """Nadeau and Bengio's two-sided paired t-test, for splits that overlap. NaN if none differs."""
    if not differences.any():
        return float("nan")
    variance = differences.var(ddof=1) * (1 / len(differences) + 1 / (folds - 1))
    t = abs(differences.mean()) / np.sqrt(variance) if variance else np.inf
    return float(2 * stats.t.sf(t, len(differences) - 1))
