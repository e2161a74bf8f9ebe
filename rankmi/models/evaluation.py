"""`evaluate`: do the selected attributes predict known grades as well as all of them do?"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy import stats

from rankmi.attributes import ColumnOptions
from rankmi.engine.progress import tracked
from rankmi.engine.runners import INLINE, threads
from rankmi.errors import InputError, require_choice, require_count, warn
from rankmi.kernels.columns import Array
from rankmi.models.features import Scaling
from rankmi.models.training import MODELS, Graded, Settings, graded_rows
from rankmi.names import as_list, counted, listed
from rankmi.results import Result, records
from rankmi.selection.selecting import DEFAULT_K, K, check_options

SUBSETS = ("selected", "all", "random")
_METRICS = ("mze", "mae")
_NOISE_SD = 0.5  # of a noisy row's displacement, in each standardised attribute


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation(Result):
    """`results` has a row for each model, subset and noise share; `comparisons` has the t-tests."""

    results: pd.DataFrame
    comparisons: pd.DataFrame
    folds: int
    repeats: int

    def to_frame(self) -> pd.DataFrame:
        return self.results

    def _fields(self) -> dict[str, Any]:
        tables = {"results": records(self.results), "comparisons": records(self.comparisons)}
        return {"folds": self.folds, "repeats": self.repeats, **tables}


def evaluate(
    data: Any,
    target: Any,
    *,
    model: str | Sequence[str] = MODELS,
    k: K = DEFAULT_K,
    method: str = "robust",
    supervised: bool = False,
    noise: float | Sequence[float] = (),
    folds: int = 5,
    repeats: int = 3,
    kernel: str = "linear",
    C: float | None = None,
    gamma: float | str = "scale",
    delta: Any = 0.1,
    random_state: int = 0,
    n_jobs: int | None = None,
    **options: Unpack[ColumnOptions],
) -> Evaluation:
    """Cross-validate ordinal models on the k selected attributes, on all, and on k random ones.

    Filling, scaling and selection happen inside each fold. Each `noise` share repeats the run
    with that share of the training rows displaced. `fit` explains the other options.
    """
    check_options(k, method, random_state)
    require_count("folds", folds, 2)
    require_count("repeats", repeats, 1)
    models, shares = list(dict.fromkeys(as_list(model) or MODELS)), as_list(noise)
    for name in models:
        require_choice("model", name, MODELS)
    if not all(isinstance(share, Real) and 0 <= float(share) <= 1 for share in shares):
        raise InputError(f"A noise share must lie between 0 and 1, not {listed(shares)}.")
    shares, seed = sorted({0.0, *map(float, shares)}), random_state or 0
    settings = Settings(kernel, C, gamma)
    graded = graded_rows(data, target, delta, n_jobs, **options)
    warnings = graded.warnings + _cautions(graded, k, folds)

    plan = _Plan(graded, settings, models, shares, (k, method, supervised, seed))
    splits = enumerate(stratified(graded.classes, folds, repeats, seed))
    outcomes = threads(n_jobs).map(plan.errors, splits)
    by_split, troubles = zip(*tracked(outcomes, "Cross-validating", folds * repeats), strict=True)
    errors = np.array(by_split)  # split, noise, model, subset, metric
    evaluation = Evaluation(
        rows=len(graded.X),
        skipped=graded.found.skipped,
        warnings=warnings + [f"In some folds: {text}" for text in sorted(set().union(*troubles))],
        results=_summary(errors, shares, models),
        comparisons=_comparisons(errors, shares, models, folds),
        folds=folds,
        repeats=repeats,
    )
    warn(evaluation.warnings)
    return evaluation


def _cautions(graded: Graded, k: K, folds: int) -> list[str]:
    sizes, width, cautions = np.bincount(graded.classes), graded.X.shape[1], []
    if len(graded.X) < 2 * folds or np.sum(sizes >= 2) < 2:
        raise InputError(f"There are too few rows of each grade for {folds} folds.")
    if rare := [graded.grades[grade] for grade in np.flatnonzero((sizes > 0) & (sizes < folds))]:
        cautions.append(f"Rarer than the {folds} folds, so absent from some: grade {listed(rare)}.")
    if k != "auto" and (k or width) >= width:
        cautions.append(
            f"k covers all {counted(width, 'attribute')}, so the selected, all and random subsets "
            "coincide. Lower -k to test a selection."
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
class _Plan:
    graded: Graded
    settings: Settings
    models: list[str]
    shares: list[float]
    selection: tuple[K, str, bool, int]

    def errors(self, split: int, is_test: Array) -> tuple[Array, set[str]]:
        graded, train, seed = self.graded, np.flatnonzero(~is_test), self.selection[-1]
        X, width = Scaling.learn(graded.X[train]).apply(graded.X), graded.X.shape[1]
        chosen, troubles = graded.choose(train, *self.selection, INLINE), set()
        if not chosen:
            troubles.add("-k auto selected nothing, and the best attribute was used.")
            chosen = graded.choose(train, 1, *self.selection[1:], INLINE)
        at_random = np.random.default_rng([seed, split]).choice(width, len(chosen), replace=False)
        subsets = [tuple(sorted(columns)) for columns in (chosen, range(width), at_random)]

        errors = np.empty((len(self.shares), len(self.models), len(SUBSETS), len(_METRICS)))
        for columns, (level, share) in itertools.product(set(subsets), enumerate(self.shares)):
            noisy = with_noise(X[train][:, columns], share, np.random.default_rng([seed, split, 1]))
            for place, model in enumerate(self.models):
                fitted, found = self.settings.train(
                    model, noisy, graded.classes[train], graded.delta[train]
                )
                predict = getattr(fitted, "predict_median", fitted.predict)
                misses = np.abs(predict(X[is_test][:, columns]) - graded.classes[is_test])
                errors[level, place, [subset == columns for subset in subsets]] = (
                    (misses > 0).mean(),
                    misses.mean(),
                )
                troubles.update(found)
        return errors, troubles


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
