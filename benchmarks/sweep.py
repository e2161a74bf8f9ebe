"""Time `rmi_matrix` beside Kendall's tau, for each length of table and each kind of column."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.stats import kendalltau
from timing import print_table, time_alternately

import rankmi

# Longer tables have fewer columns, so that every cell of the sweep takes about a second.
N_COLUMNS_BY_ROWS = {1_000: 200, 10_000: 60, 100_000: 24, 1_000_000: 12}
KINDS = [
    "no ties",
    "1 decimal",
    "2 decimals",
    "3 decimals",
    "4 decimals",
    "five levels",
    "90% zeros",
    "5% missing",
    "all of these",
]
MIN_ROWS_TIMED_FOR_KENDALL = 300_000


def make_table(n_rows: int, n_columns: int, kind: str) -> np.ndarray:
    """Return related columns of the given kind, with shape (n_rows, n_columns).

    They are standard normal, with correlations of 0.2. The values beside zeros and missing values
    are rounded to three decimals.
    """
    if kind == "all of these":
        kinds = np.resize(KINDS[:-1], n_columns)
        columns = [make_columns(n_rows, 1, kind, seed) for seed, kind in enumerate(kinds)]
        return np.vstack(columns).T
    return make_columns(n_rows, n_columns, kind, seed=0).T


def make_columns(n_rows: int, n_columns: int, kind: str, seed: int) -> np.ndarray:
    """Return columns with shape (n_columns, n_rows). Every seed has the same common factor."""
    factor = np.random.default_rng(n_rows).normal(size=n_rows)
    random = np.random.default_rng(seed)
    values = np.sqrt(0.2) * factor + np.sqrt(0.8) * random.normal(size=(n_columns, n_rows))
    if "decimal" in kind:
        return values.round(int(kind[0]))
    if kind == "five levels":
        return values.round().clip(-2, 2)
    if kind == "90% zeros":
        return np.where(random.random(values.shape) < 0.9, 0, np.exp(values).round(3))
    if kind == "5% missing":
        return np.where(random.random(values.shape) < 0.05, np.nan, values.round(3))
    return values


def run_kendall(table: np.ndarray, pairs: list[tuple[int, int]]) -> None:
    for first, second in pairs:
        u, v = table[:, first], table[:, second]
        is_shared = ~np.isnan(u + v)
        kendalltau(u[is_shared], v[is_shared])


def measure(n_rows: int, kind: str) -> tuple[float, float]:
    """Return the nanoseconds for each row of a pair: rankmi's, and then Kendall's.

    rankmi's time is that of the whole call, so it includes ranking the columns.
    """
    n_columns = N_COLUMNS_BY_ROWS[n_rows]
    table = make_table(n_rows, n_columns, kind)
    n_timed = max(MIN_ROWS_TIMED_FOR_KENDALL // n_rows, 4 if kind == "all of these" else 1)
    pairs = [(2 * index % n_columns, (2 * index + 3) % n_columns) for index in range(n_timed)]
    jobs: list[Callable[[], object]] = [
        partial(rankmi.rmi_matrix, table, n_jobs=1),
        partial(run_kendall, table, pairs),
    ]
    ours, kendall = time_alternately(*jobs, clock=time.process_time)
    n_pairs = n_columns * (n_columns - 1) / 2
    return 1e9 * ours / (n_pairs * n_rows), 1e9 * kendall / (len(pairs) * n_rows)


def sweep() -> None:
    """Print the time for each row of a pair, with how many times as fast as Kendall that is."""

    def build_row(kind: str) -> list[str]:
        times = [measure(n_rows, kind) for n_rows in N_COLUMNS_BY_ROWS]
        cells = [f"{ours:.1f} ({kendall:.0f}; {kendall / ours:.0f}x)" for ours, kendall in times]
        return [kind, *cells, f"{times[-1][0] / times[-2][0]:.1f}x"]

    print_table(
        "ns for each row of a pair, one thread (Kendall's ns; the ratio). "
        "Targets: 8x from 10,000 rows, aiming for 12x; growth of at most 3x",
        ["Columns", *(f"{n_rows:,} rows" for n_rows in N_COLUMNS_BY_ROWS), "Growth from 100,000"],
        map(build_row, KINDS),
    )
