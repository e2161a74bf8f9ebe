"""Compare selection with a target against other tools, for accuracy and for time.

`make quality PARTS=supervised` runs all but the held-out tables. Run this file itself to choose:

    python benchmarks/supervised.py --methods cover mrmr --tables colon "modeldata/*"
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory
from labelled_tables import (
    LabelledTable,
    load_class_tables,
    load_held_out_tables,
    load_ordered_tables,
)
from peers import PEERS, VECTORISED
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits
from timing import print_table

import rankmi

RANKMI_METHODS = ("robust", "mrmr", "cover")
METHODS = (*PEERS, *RANKMI_METHODS)
N_FOLDS = 5
N_REPEATS = 2


@dataclass(frozen=True)
class Trial:
    """One method's picks in each fold of one table, and its CPU time on the first fold."""

    picks: list[list[int]]
    seconds: float
    matches_library: bool | None  # None unless a vectorised version of a peer made picks


def pick(method: str, X: np.ndarray, y: np.ndarray, k: int, has_classes: bool) -> list[int]:
    """Return the indices of a method's picks. Every method's smaller selections are prefixes."""
    if method in PEERS:
        return PEERS[method](X, y, k, has_classes)
    target_type = "classes" if has_classes else "ordered"
    return rankmi.select(X, k, method, y, target_type=target_type, n_jobs=1).selected


def generate_folds(
    table: LabelledTable, n_repeats: int
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Yield the features, the training rows and the test rows of each fold.

    scikit-learn refuses missing values, so every method gets the training rows' medians instead.
    """
    splitter = RepeatedStratifiedKFold if table.has_classes else RepeatedKFold
    folds = splitter(n_splits=N_FOLDS, n_repeats=n_repeats, random_state=0)
    with warnings.catch_warnings(action="ignore"):  # Some classes have fewer rows than folds.
        splits = list(folds.split(table.X, table.y))
    is_missing = np.isnan(table.X)
    for train, test in splits:
        medians = np.nanmedian(table.X[train], axis=0) if is_missing.any() else 0
        yield np.where(is_missing, medians, table.X), train, test


def _time_picks(job: Callable[[], list[int]], rounds: int) -> tuple[list[int], float]:
    """Return the picks and the least CPU time, which leaves out compilation and other load."""
    times = []
    for _ in range(rounds):
        started = time.process_time()
        picks = job()
        times.append(time.process_time() - started)
    return picks, min(times)


def run_trial(table: LabelledTable, method: str, n_repeats: int) -> Trial:
    k = max(table.sizes)
    first, *others = [(X[rows], table.y[rows]) for X, rows, _ in generate_folds(table, n_repeats)]
    select = partial(pick, method, k=k, has_classes=table.has_classes)
    is_slow = table.is_wide and method in VECTORISED
    picks, seconds = _time_picks(partial(select, *first), rounds=1 if is_slow else 3)
    matches_library = None
    if is_slow:
        select = partial(VECTORISED[method], k=k)
        matches_library = all(set(select(*first)[:n]) == set(picks[:n]) for n in table.sizes)
    return Trial([picks, *(select(X, y) for X, y in others)], seconds, matches_library)


def _create_models(has_classes: bool) -> list[BaseEstimator]:
    if has_classes:
        return [LogisticRegression(max_iter=1_000), KNeighborsClassifier(3)]
    return [Ridge(), KNeighborsRegressor(15)]


def score_trial(table: LabelledTable, trial: Trial, n_repeats: int) -> np.ndarray:
    """Return the accuracy or R² of a linear model and of nearest neighbours, over all sizes.

    The predictions of one repeat are scored together, since R² is erratic on a fold of six rows.
    """
    models = _create_models(table.has_classes)
    predictions = np.empty((len(models), len(table.sizes), n_repeats, len(table.y)))
    for fold, (X, train, test) in enumerate(generate_folds(table, n_repeats)):
        for size_index, k in enumerate(table.sizes):
            selected = X[:, trial.picks[fold][:k]]
            selected = StandardScaler().fit(selected[train]).transform(selected)
            for model, predicted in zip(models, predictions, strict=True):
                model.fit(selected[train], table.y[train])
                predicted[size_index, fold // N_FOLDS, test] = model.predict(selected[test])
    metric = accuracy_score if table.has_classes else r2_score
    return np.apply_along_axis(partial(metric, table.y), -1, predictions).mean(axis=(1, 2))


def measure(
    tables: list[LabelledTable], methods: Sequence[str], n_repeats: int, cache: Path | None
) -> pd.DataFrame:
    """Return one row of figures for each table and method."""
    run_peer = Memory(cache, verbose=0).cache(run_trial)
    rows = []
    for table in tables:
        for method in methods:
            trial = (run_peer if method in PEERS else run_trial)(table, method, n_repeats)
            linear, neighbours = score_trial(table, trial, n_repeats)
            rows.append(
                {
                    "table": table.name,
                    "method": method,
                    "linear": linear,
                    "neighbours": neighbours,
                    "both": (linear + neighbours) / 2,
                    "ms": trial.seconds * 1_000,
                    "matches_library": trial.matches_library,
                }
            )
    return pd.DataFrame(rows)


def _spread(figures: pd.DataFrame, column: str) -> pd.DataFrame:
    """Return one figure with a row for each table and a column for each method."""
    return figures.pivot_table(column, "table", "method", sort=False)


def print_accuracy(figures: pd.DataFrame, title: str) -> None:
    scores = _spread(figures, "both")
    rows = [
        *scores.itertuples(),
        ["mean", *scores.mean()],
        ["mean, linear model alone", *_spread(figures, "linear").mean()],
        ["mean, neighbours alone", *_spread(figures, "neighbours").mean()],
    ]
    print_table(title, ["Table", *scores], rows)
    checks = figures.dropna(subset="matches_library")
    for method, matches in checks.groupby("method")["matches_library"]:
        print(
            f"\nOn the first fold, the vectorised {method} gave the library's picks "
            f"in {matches.sum()} of {len(matches)} wide tables."
        )


def print_times(figures: pd.DataFrame) -> None:
    times = _spread(figures, "ms")
    times.loc["total"] = times.sum()
    rows = ([name, *(f"{ms:,.1f}" for ms in row)] for name, row in times.iterrows())
    print_table("CPU milliseconds for one selection, on one thread", ["Table", *times], rows)


def print_comparisons(figures: pd.DataFrame) -> None:
    """Print each of rankmi's methods against each peer. The standard error is over the tables."""
    scores, times = _spread(figures, "both"), _spread(figures, "ms")

    def compare(method: str, peer: str) -> list[str]:
        leads = (scores[method] - scores[peer]).round(9)
        speedups = times[peer] / times[method]
        return [
            f"{method} against {peer}",
            f"{leads.mean():+.3f} ± {leads.sem():.3f}",
            f"{(leads > 0).sum()}, {(leads < 0).sum()}",
            f"{times[peer].sum() / times[method].sum():.2f}",
            f"{speedups.median():.2f}",
            f"{speedups.min():.2f}",
            f"{(speedups >= 5).sum()} of {len(speedups)}",
        ]

    ours = [method for method in scores if method in RANKMI_METHODS]
    rows = [compare(method, peer) for method in ours for peer in scores if peer in PEERS]
    header = ["", "Mean lead", "Wins, losses", "Speed-up in total", "Median", "Least", "5 or more"]
    if rows:
        print_table("rankmi against each peer", header, rows)


def print_u_shape(methods: Sequence[str]) -> None:
    """Count how often the only feature that matters is the first pick, of ten."""

    def count_found(method: str, shape: Callable, has_classes: bool) -> int:
        found = 0
        for seed in range(50):
            random = np.random.default_rng(seed)
            X = random.uniform(-1, 1, (300, 10))
            feature = seed % 10
            y = shape(X[:, feature]) + random.normal(0, 0.1, len(X))
            y = (y > np.median(y)).astype(int) if has_classes else y
            found += pick(method, X, y, 1, has_classes) == [feature]
        return found

    cases = {
        "x³ plus noise": (lambda x: x**3, False),
        "x² plus noise": (np.square, False),
        "the same, cut into two classes": (np.square, True),
    }
    rows = ([name, *(count_found(m, *case) for m in methods)] for name, case in cases.items())
    print_table("Tables, of 50, in which x is the first pick of ten", ["Target", *methods], rows)


def supervised(
    data: Path,
    methods: Sequence[str] = METHODS,
    patterns: Sequence[str] = ("*",),
    n_repeats: int = N_REPEATS,
    cache: Path | None = None,
    held_out: bool = False,
) -> None:
    """Cross-validate each method, with the selection inside each fold."""

    def is_requested(name: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in patterns)

    kinds = {
        "Accuracy with a target of classes": load_class_tables(data),
        "R² with an ordered target": load_ordered_tables(),
    }
    if held_out:
        kinds = {"Accuracy on the held-out tables of classes": load_held_out_tables()}
    kinds = {title: [t for t in tables if is_requested(t.name)] for title, tables in kinds.items()}
    shows_u_shape = is_requested("u_shape") and not held_out
    if not any(kinds.values()) and not shows_u_shape:
        raise SystemExit(f"No table matches {' '.join(patterns)}.")
    with threadpool_limits(1):
        for title, tables in kinds.items():
            if tables:
                figures = measure(tables, methods, n_repeats, cache)
                print_accuracy(figures, title)
                print_times(figures)
                print_comparisons(figures)
        if shows_u_shape:
            print_u_shape(methods)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--data",
        type=Path,
        default=Path("../shared/data"),
        metavar="FOLDER",
        help="the folder that holds wide/*.mat, as docs/accuracy.md describes",
    )
    parser.add_argument(
        "--methods",
        nargs="+",
        choices=METHODS,
        default=METHODS,
        metavar="METHOD",
        help="run only these methods, from: %(choices)s",
    )
    parser.add_argument(
        "--tables",
        nargs="+",
        default=["*"],
        metavar="PATTERN",
        help="run only the tables with these names or patterns; u_shape is the simulated test",
    )
    parser.add_argument(
        "--repeats",
        type=int,
        default=N_REPEATS,
        metavar="N",
        help="repeat the five folds N times (default: %(default)s)",
    )
    parser.add_argument(
        "--cache",
        type=Path,
        metavar="FOLDER",
        help="keep the other tools' picks and times here for later runs; "
        "empty the folder after changing those tools",
    )
    parser.add_argument(
        "--held-out",
        action="store_true",
        help="run the twelve tables of classes that played no part in tuning rankmi instead",
    )
    arguments = parser.parse_args()
    if not (arguments.data / "wide").is_dir():
        parser.error(f"there is no folder {arguments.data / 'wide'}; give its parent with --data")
    warnings.simplefilter("ignore", rankmi.DataWarning)
    supervised(
        arguments.data,
        arguments.methods,
        arguments.tables,
        arguments.repeats,
        arguments.cache,
        arguments.held_out,
    )
