"""How often `--quick` gives the exact answer. `quality.py` runs this, and tests use its tables."""

from pathlib import Path

import numpy as np
from timing import show

import rankmi
from rankmi.selection.cover import shares_covered
from rankmi.selection.options import SelectionOptions
from rankmi.selection.pipeline import picker_for


def factors(random: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    loadings = random.normal(size=(8, columns)) * np.c_[[0.9, 0.6, 0.5, 0.4, 0.3, 0.3, 0.2, 0.2]]
    return random.normal(size=(rows, 8)) @ loadings + random.normal(size=(rows, columns))


def made_up(kind: str, seed: int, rows: int = 60, columns: int = 2_500) -> np.ndarray:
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


def _same_answers(table: np.ndarray, seeds: range) -> int:
    exact = rankmi.select(table, 5)
    same = 0
    for seed in seeds:
        raced = rankmi.select(table, 5, quick=True, random_state=seed)
        same += raced.selected == exact.selected and np.allclose(
            raced.scores[:5], exact.scores[:5], rtol=0, atol=1e-12
        )
    return same


def _share_of_objective(table: np.ndarray, k: int) -> float:
    """The least over three seeds, by the exact agreements."""
    _, picker = picker_for(table, SelectionOptions(method="cover"))
    names = np.flatnonzero(np.ptp(table, axis=0)).tolist()
    exact = shares_covered(picker.reach, picker.first(k, twins_count_once=False))[-1]
    shares = []
    for seed in range(3):
        picks = rankmi.select(table, k, "cover", quick=True, random_state=seed).selected
        shares.append(shares_covered(picker.reach, list(map(names.index, picks)))[-1] / exact)
    return min(shares)


def quick(data: Path) -> None:
    from wide_tables import wide_tables

    lines = (
        [kind, sum(_same_answers(made_up(kind, seed), range(10)) for seed in range(10))]
        for kind in KINDS
    )
    show("--quick on 60 x 2,500: 10 tables, 10 seeds each", ["Table", "Same answer, of 100"], lines)
    lines = (
        [name, _same_answers(X, range(20)), _share_of_objective(X, 10)]
        for name, X, _ in wide_tables(data)
    )
    header = [
        "Table",
        "`mean`: same answer, of 20",
        "`cover`: share of the objective (target 0.98)",
    ]
    show("--quick on real tables", header, lines)
