"""Measure how often rankmi is right: python benchmarks/quality.py [--data FOLDER] [PART ...]"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from good_end import good_end
from indices import audit
from intervals import intervals
from planted import (
    LINES,
    MAIN_FACTOR,
    PLANTED,
    known_bounds,
    planted,
    share_found,
    two_factors,
    with_decoys,
)
from published import TABLES, published, whole
from quick import quick
from real_tables import added_noise
from sklearn.neighbors import kneighbors_graph
from sklearn.svm import SVC
from stops import stops
from structure import cover, groups, redundancy
from supervised import supervised
from timing import print_table
from wide_tables import classes

import rankmi
from rankmi.ordinal.cross_validation import add_noise, generate_stratified_folds
from rankmi.ordinal.preprocessing import Standardiser

SEEDS = range(60)
SHARES = (0.2, 0.4, 0.6, 0.8, 1.0)


def standardise(table: pd.DataFrame) -> np.ndarray:
    return ((table - table.mean()) / table.std()).fillna(0).to_numpy()


def score_by_correlation(table: pd.DataFrame, method: str) -> pd.Series:
    correlations = table.corr(method).abs()
    return correlations.mask(np.eye(len(correlations), dtype=bool)).mean()


def score_by_laplacian(table: pd.DataFrame) -> pd.Series:
    """Return He, Cai and Niyogi's score on a 5-neighbour heat-kernel graph, negated."""
    X = standardise(table)
    graph = kneighbors_graph(X, 5, mode="distance")
    graph.data = np.exp(-(graph.data**2) / np.mean(graph.data**2))
    graph = graph.maximum(graph.T).toarray()
    degrees = graph.sum(axis=1)
    X = X - degrees @ X / degrees.sum()
    return pd.Series((X * (graph @ X)).sum(axis=0) / (degrees @ X**2) - 1, table.columns)


def selection(_: Path) -> None:
    """Measure how many planted features each method and each baseline finds."""

    def shares(table: pd.DataFrame) -> list[float]:
        ours = [rankmi.select(table, PLANTED, m).selected for m in ("mean", "robust", "mrmr")]
        scores = (
            score_by_correlation(table, "spearman"),
            score_by_correlation(table, "kendall"),
            score_by_laplacian(table),
        )
        return [share_found(c) for c in ours + [list(s.nlargest(PLANTED).index) for s in scores]]

    rows = (
        [
            description,
            *(f"{x:.2f}" for x in np.mean([shares(planted(scenario, s)) for s in SEEDS], axis=0)),
        ]
        for scenario, description in LINES.items()
    )
    header = [
        "The table also has",
        "`mean`",
        "`robust`",
        "`mrmr`",
        "Spearman",
        "Kendall",
        "Laplacian",
    ]
    print_table("Share of planted features in the top 6", header, rows)


def coherence(_: Path) -> None:
    """Measure how often all five picks come from the larger of two factors."""
    tables = [two_factors(seed) for seed in range(200)]
    robust = [rankmi.select(table, 5) for table in tables]
    picks = {
        "`robust`": [one.selected for one in robust],
        "The five highest `robust` scores": [one.scores.index[:5] for one in robust],
        "`mean`": [rankmi.select(table, 5, "mean").selected for table in tables],
        "Spearman": [score_by_correlation(table, "spearman").nlargest(5).index for table in tables],
    }
    shares = [np.mean([max(five) < MAIN_FACTOR for five in runs]) for runs in picks.values()]
    print_table(
        "All five picks come from the main factor (target for `robust`: 90%)",
        list(picks),
        [[f"{share:.1%}" for share in shares]],
    )


def auto(_: Path) -> None:
    """Measure the recall and the false discovery rate of `-k auto`."""

    def row(scenario: str) -> list:
        kept = [
            c
            for seed in SEEDS
            for c in rankmi.select(planted(scenario, seed), "auto", "robust").selected
        ]
        true = sum(column < PLANTED for column in kept)
        return [
            LINES[scenario],
            f"{true / (PLANTED * len(SEEDS)):.1%}",
            f"{1 - true / len(kept):.1%}",
        ]

    print_table(
        "-k auto", ["The table also has", "Planted kept", "False among kept"], map(row, LINES)
    )
    noise = (np.random.default_rng(seed).normal(size=(150, 30)) for seed in range(200))
    fooled = sum(rankmi.select(table, "auto", "robust").k > 0 for table in noise)
    print(f"\nPure noise: something kept in {fooled} of 200 tables")


def decoys(data: Path) -> None:
    """Count how often added noise is selected from a published table."""

    def fooled(table: pd.DataFrame, method: str) -> int:
        tops = (rankmi.select(with_decoys(table, seed), 5, method).selected for seed in range(20))
        return sum(any("decoy" in name for name in top) for top in tops)

    def row(name: str) -> list:
        table, indicators = whole(name, data), published(name, data)[0]
        return [name, fooled(table, "mean"), fooled(table, "robust"), fooled(indicators, "robust")]

    header = ["Table", "`mean`", "`robust`", "`robust`, published indicators alone"]
    print_table("Paddings, of 20, with a decoy in the top 5", header, map(row, TABLES))


def ranking(data: Path) -> None:
    """Compare `rank` and two baselines with published rankings."""

    def row(name: str) -> list:
        table, truth = published(name, data)
        X = standardise(table)
        signs = np.sign(table.corrwith(truth, method="spearman"))
        closest = table.corrwith(truth, method="spearman").idxmax()
        # Fragility rises with inequality, so that table has to say that it is an index of need.
        result = rankmi.rank(table, higher_is_better="E2*" if "Fragile" in name else closest)
        component = X @ np.linalg.svd(X, full_matrices=False)[2][0]
        equal = rankmi.rank(table, None, signs.index[signs > 0], signs.index[signs < 0])
        scores = (result.table["score"], pd.Series(component, table.index), equal.table["score"])
        return [name, len(table), *(abs(score.corr(truth, "spearman")) for score in scores)]

    header = ["Table", "Rows", "`rank`", "First principal component", "Equal weights"]
    print_table("Spearman correlation with the published order", header, map(row, TABLES))


def ordinal(data: Path) -> None:
    """Measure the errors of the ordinal models as noise is added to the training rows."""

    def plain_svc(X: np.ndarray, y: np.ndarray, share: float) -> tuple[float, float]:
        misses = []
        for split, test in enumerate(generate_stratified_folds(y, 5, 3, 0)):
            Z = Standardiser.from_training_data(X[~test]).transform(X)
            noisy = add_noise(Z[~test], share, np.random.default_rng([0, split, 1]))
            misses.append(np.abs(SVC().fit(noisy, y[~test]).predict(Z[test]) - y[test]))
        return np.mean([(m > 0).mean() for m in misses]), np.mean([m.mean() for m in misses])

    def rows(name: str):
        table = rankmi.read_table(data / "ordinal" / f"{name}.csv")
        X, y = table.iloc[:, :-1].to_numpy(float), pd.factorize(table.iloc[:, -1], sort=True)[0]
        results = rankmi.evaluate(table, table.columns[-1], k=None, noise=SHARES).results
        for share, part in results.query("subset == 'all'").groupby("noise"):
            errors = [*zip(part["mze"], part["mae"], strict=True), plain_svc(X, y, share)]
            yield [name, f"{share:.0%}", *(f"{mze:.3f} / {mae:.3f}" for mze, mae in errors)]

    every = (row for name in ("era", "esl", "lev", "swd", "winequality-red") for row in rows(name))
    print_table("MZE / MAE", ["Data", "Noisy rows", "link", "SVOR", "USVOR", "SVC (RBF)"], every)


def bounds(_: Path) -> None:
    """Compare SVOR with USVOR when each row's error bound is known."""

    def errors(seed: int) -> list[float]:
        X, y, delta, test, truth = known_bounds(seed)
        models = rankmi.SVOR().fit(X, y), rankmi.USVOR().fit(X, y, delta=delta)
        return [np.abs(model.predict(test) - truth).mean() for model in models]

    print_table(
        "MAE with known error bounds",
        ["SVOR", "USVOR"],
        [np.mean([errors(s) for s in SEEDS], axis=0)],
    )


if __name__ == "__main__":
    standalone = (
        selection,
        coherence,
        auto,
        added_noise,
        stops,
        good_end,
        groups,
        cover,
        redundancy,
        audit,
        intervals,
        bounds,
    )
    from_files = (decoys, ranking, ordinal, classes, quick, supervised)
    parts = {part.__name__: part for part in standalone + from_files}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", rankmi.DataWarning)
    for name in arguments.parts or parts:
        if parts[name] in from_files and not arguments.data.is_dir():
            print(f"\nSkipped {name}: there is no folder {arguments.data}")
        else:
            parts[name](arguments.data)
