"""Measure how often `--quick` gives the exact answer. Tests use these tables too."""

from pathlib import Path

import numpy as np
from timing import print_table

import rankmi


def factors(random: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    """Return a table that is generated from eight latent factors and noise."""
    loadings = random.normal(size=(8, columns)) * np.c_[[0.9, 0.6, 0.5, 0.4, 0.3, 0.3, 0.2, 0.2]]
    return random.normal(size=(rows, 8)) @ loadings + random.normal(size=(rows, columns))


def shared_signal(random: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    """Return a table in which every column is the same signal plus as much noise, to 3 decimals."""
    return (random.normal(size=(rows, 1)) + random.normal(size=(rows, columns))).round(3)


def made_up(kind: str, seed: int, rows: int = 60, columns: int = 2_500) -> np.ndarray:
    """Return a wide synthetic table of one of the `KINDS`."""
    random = np.random.default_rng(seed)
    table = factors(random, rows, columns)
    if kind == "unequal gaps":
        table[random.random(table.shape) < random.uniform(0, 0.7, columns) ** 2] = np.nan
    elif kind == "three levels":
        table = np.digitize(table, [-0.7, 0.7])
    elif kind == "tied scores":
        table = table[:, random.integers(columns // 4, size=columns)]
    elif kind == "pure noise":
        table = random.normal(size=table.shape)
    elif kind == "a small, tight module":
        table = 0.35 * table + random.normal(size=table.shape)
        module = random.choice(columns, random.integers(20, 90), replace=False)
        table[:, module] = random.normal(size=(rows, 1)) + 0.1 * table[:, module]
    return table


KINDS = (
    "eight factors",
    "unequal gaps",
    "three levels",
    "tied scores",
    "pure noise",
    "a small, tight module",
)


def _count_exact_answers(table: np.ndarray, method: str, seeds: range) -> int:
    exact = rankmi.select(table, 5, method)
    picks = exact.selected
    same = 0
    for seed in seeds:
        estimated = rankmi.select(table, 5, method, quick=True, random_state=seed)
        is_exact = np.allclose(estimated.scores[picks], exact.scores[picks], rtol=0, atol=1e-9)
        same += estimated.selected == picks and is_exact
    return same


def quick(data: Path) -> None:
    from wide_tables import wide_tables

    def count_for_kind(kind: str, method: str) -> int:
        return sum(
            _count_exact_answers(made_up(kind, seed), method, range(3)) for seed in range(10)
        )

    methods = ("robust", "mean")
    rows = ([kind, *(count_for_kind(kind, method) for method in methods)] for kind in KINDS)
    print_table(
        "--quick on 60 x 2,500: same answer, of 10 tables x 3 seeds", ["Table", *methods], rows
    )
    rows = (
        [name, *(_count_exact_answers(X, method, range(5)) for method in methods)]
        for name, X, _ in wide_tables(data)
    )
    print_table("--quick on real tables: same answer, of 5 seeds", ["Table", *methods], rows)
