"""Measure how often a rank interval holds the true rank, for `quality.py`.

Each trial names one direction, hides 15% of a complete table's cells, and ranks it with the default
options. The true rank is the one that the same command gives on the complete table.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from structure import load_numeric_columns, real_tables
from timing import print_table

import rankmi

HIDDEN_SHARE = 0.15
N_SIMULATIONS = 100
SEEDS = range(5)

# All of these have 6 to 20 numeric columns. The method was chosen on the manual's 13 real tables
# and on the first list. The second list must stay out of any tuning.
FURTHER_TABLES = (
    "datasets/attitude",
    "datasets/swiss",
    "datasets/state.x77",
    "MASS/Boston",
    "MASS/Cars93",
    "MASS/UScereal",
    "MASS/biopsy",
    "ISLR/College",
    "AER/CASchools",
    "carData/Ericksen",
    "psych/sat.act",
    "HSAUR/heptathlon",
    "carData/States",
    "carData/UN98",
    "carData/Highway1",
    "MASS/fgl",
    "MASS/Pima.te",
    "AER/MASchools",
    "HSAUR/pottery",
    "HistData/Guerry",
    "DAAG/possum",
    "openintro/fastfood",
    "robustbase/milk",
    "wooldridge/hprice2",
)
HELD_OUT_TABLES = (
    "MASS/cpus",
    "ISLR/Credit",
    "AER/Guns",
    "openintro/mlbbat10",
    "openintro/gifted",
    "mosaicData/SAT",
    "Stat2Data/NFL2007Standings",
    "Stat2Data/BlueJays",
    "wooldridge/meap93",
    "wooldridge/ceosal2",
    "wooldridge/hprice1",
    "carData/Soils",
)


def load_tables() -> dict[str, dict[str, pd.DataFrame]]:
    """Return the sets of tables by title, and each set's tables by name."""
    return {
        "The 13 real tables": {name: table for name, (table, _) in real_tables().items()},
        "Further tables": {name: load_numeric_columns(name) for name in FURTHER_TABLES},
        "Held-out tables": {name: load_numeric_columns(name) for name in HELD_OUT_TABLES},
    }


def run_trials(table: pd.DataFrame, seeds: range = SEEDS) -> Iterator[pd.DataFrame]:
    """Yield the outcome for each ranked row, in one trial for each seed.

    A trial names a random column of the strongest group. If rankmi then asks for more directions,
    it claims no interval, and the trial takes the opposite direction or the next column.
    """
    complete = table.dropna()
    group = sorted(rankmi.select(complete, "auto").selected or complete)
    for seed in seeds:
        rng = np.random.default_rng(seed)
        hidden = complete.mask(rng.random(complete.shape) < HIDDEN_SHARE)
        directions = [
            {keyword: group[position]}
            for position in rng.permutation(len(group))
            for keyword in ("higher_is_better", "lower_is_better")
        ]
        for direction in directions:
            try:
                scores = rankmi.rank(complete, **direction).table["score"]
                ranking = rankmi.rank(hidden, intervals=N_SIMULATIONS, **direction)
            except rankmi.InputError:
                continue
            yield compare_with_truth(ranking.table.dropna(subset="rank"), scores)
            break


def compare_with_truth(ranked: pd.DataFrame, true_scores: pd.Series) -> pd.DataFrame:
    """Return whether each row lacks an indicator and holds its true rank, and its width."""
    # A row with too many missing values gets no rank, so it has no place in the true ranking.
    true_ranks = true_scores[ranked.index].round(12).rank(ascending=False, method="min")
    outcome = {
        "is_affected": ranked["coverage"] < 1,
        "is_held": true_ranks.between(ranked["rank_low"], ranked["rank_high"]),
        "width": (ranked["rank_high"] - ranked["rank_low"] + 1) / len(ranked),
    }
    return pd.DataFrame(outcome)


def summarise(trials: list[pd.DataFrame]) -> list[float]:
    """Return one table's figures, in the order of the header in `intervals`."""
    rows = pd.concat(trials, keys=range(len(trials)))
    affected = rows[rows["is_affected"]]
    worst_trial = affected["is_held"].groupby(level=0).mean().min()
    return [
        affected["is_held"].mean(),
        worst_trial,
        affected["width"].median(),
        rows["is_held"].mean(),
    ]


def intervals(_: Path) -> None:
    """Hide some cells, and measure how often an interval holds the complete table's rank."""
    for title, tables in load_tables().items():
        figures = {name: summarise(list(run_trials(table))) for name, table in tables.items()}
        figures["mean"] = np.mean(list(figures.values()), axis=0)
        print_table(
            f"{title}: 90% intervals that hold the true rank (target 85% to 95%; none under 80%)",
            ["Table", "Affected rows", "In the worst trial", "Their median width", "All rows"],
            ([name, *(f"{share:.0%}" for share in row)] for name, row in figures.items()),
        )
