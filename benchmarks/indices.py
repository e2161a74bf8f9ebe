"""Measure the audit of frameworks and the coverage of rank intervals, for `quality.py`."""

from pathlib import Path

import numpy as np
from planted import with_misplaced
from structure import real_tables
from timing import print_table

import rankmi


def audit(_: Path) -> None:
    """Measure how many misplaced indicators are flagged, and how many others."""
    flags, moved = [], []
    for table, framework, is_moved in map(with_misplaced, range(100)):
        flags += rankmi.audit(table, framework).attributes["flags"].tolist()
        moved += is_moved.tolist()
    caught = np.array(["misplaced" in indicator_flags for indicator_flags in flags])[moved].mean()
    wrongly = np.array([bool(indicator_flags) for indicator_flags in flags])[
        ~np.array(moved)
    ].mean()
    header = ["Moved, and flagged as misplaced (target 95%)", "Others with any flag (target 5%)"]
    print_table("The audit of planted frameworks", header, [[f"{caught:.1%}", f"{wrongly:.1%}"]])


def intervals(_: Path) -> None:
    """Hide some values, and measure how often an interval holds the rank from the full table."""

    def interval_coverage(table, seed: int, vary: tuple[str, ...]) -> float:
        signs = rankmi.select(table, columns=list(table)).directions
        directions = {
            "higher_is_better": signs.index[signs >= 0],
            "lower_is_better": signs.index[signs < 0],
        }
        whole = rankmi.rank(table, **directions)
        hidden = table.mask(np.random.default_rng(seed).random(table.shape) < 0.15)
        ranks = rankmi.rank(hidden, intervals=100, vary=vary, **directions).table.dropna(
            subset="rank"
        )
        truth = whole.table["score"][ranks.index].rank(ascending=False, method="min")
        return truth.between(ranks["rank_low"], ranks["rank_high"])[ranks["coverage"] < 1].mean()

    figures = {
        name: [
            np.mean([interval_coverage(table.dropna(), seed, vary) for seed in range(3)])
            for vary in ((), ("rows",))
        ]
        for name, (table, _) in real_tables().items()
    }
    figures["mean"] = np.mean(list(figures.values()), axis=0)
    title = "With 15% of cells hidden, 90% intervals that hold the true rank (target 85% to 97%)"
    print_table(
        title,
        ["Table", "Default", "`--vary rows`"],
        ([n, *(f"{x:.0%}" for x in r)] for n, r in figures.items()),
    )
