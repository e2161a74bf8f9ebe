"""`evaluate`: do the selected attributes predict known grades as well as all of them do?"""

import contextvars
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Annotated, Any, Unpack

import numpy as np
import pandas as pd
from scipy import stats

from rankmi.arrays import Array
from rankmi.core.engine.progress import reporting_to, tracked
from rankmi.core.engine.runners import threads
from rankmi.errors import InputError, require_choice, require_count, warn
from rankmi.features.provenance import provenance_of
from rankmi.features.roles import Target
from rankmi.io.frames import TableLike
from rankmi.names import Name, as_list, counted, listed
from rankmi.options import describe
from rankmi.ordinal.features import Scaling
from rankmi.ordinal.link import check_link_fits
from rankmi.ordinal.training import (
    MODELS,
    Graded,
    Model,
    ModelKeywords,
    ModelOptions,
    graded_rows,
    keeps_all,
    select_for_model,
    train,
)
from rankmi.results import Plottable, records
from rankmi.selection.choice import K
from rankmi.spelling import option

if TYPE_CHECKING:
    from rankmi.output.plots.canvas import Axes, Sheet

SUBSETS = ("selected", "all", "random")
_METRICS = ("mze", "mae")
_NO_BETTER = 0.97  # of the random attributes' error
_NOISE_SD = 0.5  # of a noisy row's displacement, in each standardised attribute


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation(Plottable):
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

    def attributes_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"name": list(map(str, self.selected))})

    def draw(self, sheet: "Sheet") -> "Axes":
        from rankmi.output.plots import figures

        return figures.evaluation_figure(self.results, sheet)

    def _fields(self) -> dict[str, Any]:
        tables = {"results": records(self.results), "comparisons": records(self.comparisons)}
        selected = [str(name) for name in self.selected]
        return {"folds": self.folds, "repeats": self.repeats, "selected": selected, **tables}


@dataclass(frozen=True, kw_only=True)
class EvaluationOptions(ModelOptions):
    k: Annotated[K, "How many attributes to select."] = 5
    model: Annotated[Model | Sequence[Model], "The models to try."] = MODELS
    noise: Annotated[
        float | Sequence[float], "Also run with these shares of the training rows displaced."
    ] = ()
    folds: Annotated[int, "The parts to split the rows into."] = 5
    repeats: Annotated[int, "The times to split them."] = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("folds", self.folds, 2)
        require_count("repeats", self.repeats, 1)
        for name in self.models:
            require_choice("model", name, MODELS)
        shares = as_list(self.noise)
        if not all(isinstance(share, Real) and 0 <= float(share) <= 1 for share in shares):
            raise InputError(f"A noise share must lie between 0 and 1, not {listed(shares)}.")

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(as_list(self.model) or MODELS))

    @property
    def shares(self) -> list[float]:
        return sorted({0.0, *map(float, as_list(self.noise))})


class EvaluationKeywords(ModelKeywords, total=False):
    model: Model | Sequence[Model]
    noise: float | Sequence[float]
    folds: int
    repeats: int


def evaluate(data: TableLike, target: Target, **options: Unpack[EvaluationKeywords]) -> Evaluation:
    """Cross-validate ordinal models on the k selected attributes, on all, and on k random ones.

    Filling, scaling and selection happen inside each fold.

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
    evaluation = _cross_validated(data, EvaluationOptions(target=target, **options))
    warn(evaluation.warnings)
    return evaluation


describe(evaluate, EvaluationOptions)


def _cross_validated(data: TableLike, options: EvaluationOptions) -> Evaluation:
    graded = graded_rows(data, options)
    if "link" in options.models:
        check_link_fits(len(graded.X) - len(graded.X) // options.folds, graded.X.shape[1])
    warnings = graded.attributes.notes + _cautions(graded, options.k, options.folds)
    splits = stratified(graded.classes, options.folds, options.repeats, options.seed)
    # Each thread runs in the caller's context, which says how messages spell options.
    calls = (
        (contextvars.copy_context(), _run_fold, graded, replace(options, n_jobs=1), split, is_test)
        for split, is_test in enumerate(splits)
    )
    running = threads(options.n_jobs).map(contextvars.Context.run, calls)
    folds: list[_Fold] = list(tracked(running, "Cross-validating", options.folds * options.repeats))
    errors = np.array([fold.errors for fold in folds])
    troubles = sorted({trouble for fold in folds for trouble in fold.troubles})
    picks = Counter(column for fold in folds for column in fold.chosen)
    usual = picks.most_common(round(picks.total() / len(folds)))
    selected_mae, _, random_mae = errors[:, 0, :, :, _METRICS.index("mae")].mean(axis=(0, 1))
    has_a_cut = len(usual) < graded.X.shape[1]
    if has_a_cut and not options.supervised and selected_mae > _NO_BETTER * random_mae:
        warnings.append(
            "The selected attributes do no better than random ones: what they share is not what "
            f"the grades follow. Try {option('supervised', True)}."
        )
    return Evaluation(
        selected=[graded.attributes.names[column] for column, _ in usual],
        rows=len(graded.X),
        skipped=graded.attributes.skipped,
        warnings=warnings + [f"In some folds: {trouble}" for trouble in troubles],
        provenance=provenance_of(graded.attributes.table, options, model=options.models),
        results=_summary(errors, options.shares, options.models),
        comparisons=_comparisons(errors, options.shares, options.models, options.folds),
        folds=options.folds,
        repeats=options.repeats,
    )


def _cautions(graded: Graded, k: K, folds: int) -> list[str]:
    sizes = np.bincount(graded.classes)
    width = graded.X.shape[1]
    cautions = []
    if len(graded.X) < 2 * folds or np.sum(sizes >= 2) < 2:
        raise InputError(f"There are too few rows of each grade for {folds} folds.")
    if rare := [graded.grades[grade] for grade in np.flatnonzero((sizes > 0) & (sizes < folds))]:
        cautions.append(f"Rarer than the {folds} folds, so absent from some: grade {listed(rare)}.")
    if keeps_all(k, width):
        cautions.append(
            f"k covers all {counted(width, 'attribute')}, so the selected, all and random subsets "
            f"coincide. Lower {option('k')} to test a selection."
        )
    return cautions


def stratified(classes: Array, folds: int, repeats: int, seed: int) -> Iterator[Array]:
    """Masks of test rows, dealt like cards: scikit-learn's splitter refuses rare grades."""
    random = np.random.default_rng(seed)
    for _ in range(repeats):
        fold_of = np.empty(len(classes), np.int64)
        fold_of[np.lexsort([random.random(len(classes)), classes])] = (
            np.arange(len(classes)) % folds
        )
        yield from (fold_of == fold for fold in range(folds))


@dataclass(frozen=True)
class _Fold:
    errors: Array  # by noise share, model, subset and metric
    chosen: list[int]
    troubles: list[str]


def _run_fold(graded: Graded, options: EvaluationOptions, split: int, is_test: Array) -> _Fold:
    rows = np.flatnonzero(~is_test)
    width = graded.X.shape[1]
    seed = options.seed
    X = Scaling.learn(graded.X[rows]).apply(graded.X)
    with reporting_to(None):
        attributes = graded.attributes.among(rows)
        chosen, troubles = select_for_model(attributes, options)
        if not chosen:
            troubles.append("With nothing selected, the best attribute was used.")
            chosen, _ = select_for_model(attributes, replace(options, k=1))
    at_random = np.random.default_rng([seed, split]).choice(width, len(chosen), replace=False)
    subsets = [tuple(sorted(columns)) for columns in (chosen, range(width), at_random)]

    errors = np.empty((len(options.shares), len(options.models), len(SUBSETS), len(_METRICS)))
    for columns, (level, share) in itertools.product(set(subsets), enumerate(options.shares)):
        noisy = with_noise(X[rows][:, columns], share, np.random.default_rng([seed, split, 1]))
        is_subset = [subset == columns for subset in subsets]
        for place, model in enumerate(options.models):
            fitted, own = train(model, options, noisy, graded.classes[rows], graded.delta[rows])
            predict = getattr(fitted, "predict_median", fitted.predict)
            misses = np.abs(predict(X[is_test][:, columns]) - graded.classes[is_test])
            errors[level, place, is_subset] = (misses > 0).mean(), misses.mean()
            troubles += own
    return _Fold(errors, chosen, troubles)


def with_noise(X: Array, share: float, random: np.random.Generator) -> Array:
    """A share of the rows moved uniformly within a ball."""
    rows, width = X.shape
    moves = random.normal(size=X.shape)
    reach = _NOISE_SD * np.sqrt(width + 2) * random.random(rows) ** (1 / width)
    reach[random.permutation(rows) >= round(share * rows)] = 0
    return X + moves * (reach / np.linalg.norm(moves, axis=1))[:, None]


def _summary(errors: Array, shares: list[float], models: list[str]) -> pd.DataFrame:
    keys = pd.DataFrame(
        itertools.product(shares, models, SUBSETS), columns=["noise", "model", "subset"]
    )
    figures = np.hstack(
        [errors.mean(axis=0).reshape(-1, 2), errors.std(axis=0, ddof=1).reshape(-1, 2)]
    )
    figures_frame = pd.DataFrame(figures, columns=[*_METRICS, "mze_sd", "mae_sd"])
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
            [*names, share, _METRICS[metric], (a - b).mean(), corrected_p_value(a - b, folds)]
        )
    return pd.DataFrame(rows, columns=["a", "b", "noise", "metric", "difference", "p_value"])


def corrected_p_value(differences: Array, folds: int) -> float:
    """Nadeau and Bengio's two-sided paired t-test, for splits that overlap. NaN if none differs."""
    if not differences.any():
        return float("nan")
    variance = differences.var(ddof=1) * (1 / len(differences) + 1 / (folds - 1))
    t = abs(differences.mean()) / np.sqrt(variance) if variance else np.inf
    return float(2 * stats.t.sf(t, len(differences) - 1))
