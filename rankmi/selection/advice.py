"""The kinds of table on which a selection is misled."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rankmi.attributes.clues import has_total_name
from rankmi.attributes.prepare import Attributes
from rankmi.names import listed, quoted
from rankmi.spelling import option

# Stands in for an agreement of 0.85, which would cost `mean` the compiling of one more kernel.
_COPY_SPEARMAN = 0.96
_FEW_LEVELS, _MANY_LEVELS = 7, 21
_UNEQUAL_SHARE = 0.6
_MOST_SUMMED = 60
_MOST_CHECKED, _MOST_ROWS = 100, 5_000  # copies show in a sample


def advice_on_answers(
    attributes: Attributes, ranked: list[int], chosen: list[int], rank_columns: list[int]
) -> list[str]:
    """A published rank or total agrees with every indicator, and so is selected first."""
    names = attributes.names
    totals = [column for column in ranked[:_MOST_CHECKED] if has_total_name(names[column])]
    if 3 * len(totals) > max(len(ranked[:_MOST_CHECKED]), 3):  # most indicators are "scores"
        totals = []
    leaders = [column for column in ranked if column not in rank_columns][:3]
    suspects = {c for c in totals if c in leaders or _is_weighted_sum(attributes, c)}
    suspects.update(rank_columns)
    if not suspects and _is_weighted_sum(attributes, ranked[0]):
        suspects.add(ranked[0])
    if not (answers := [names[column] for column in chosen if column in suspects]):
        return []
    return [
        f"{listed(answers)} may be the answer itself: a rank or total made from the other "
        f"columns. If so, leave it out with {option('exclude')}."
    ]


def _is_weighted_sum(attributes: Attributes, column: int) -> bool:
    """Whether several other columns give this one almost exactly, though no single one does."""
    if not 2 < len(attributes.names) <= _MOST_SUMMED:
        return False
    head = replace(attributes.table, frame=attributes.table.frame.iloc[:_MOST_ROWS])
    sample = replace(attributes, table=head, rows=np.arange(len(head.frame)))
    values = np.array([sample.values(name) for name in attributes.names]).T
    values = values[(np.abs(values) < 1e100).all(axis=1)]
    if len(values) < 2 * values.shape[1] or not values[:, column].std():
        return False
    values = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-100)
    own, others = values[:, column], np.delete(values, column, axis=1)
    rest = own - others @ np.linalg.lstsq(others, own, rcond=None)[0]
    return bool(rest.var() < 0.002 and np.abs(own @ others).max() / len(own) < 0.99)


def advice_on_mean(attributes: Attributes, chosen: list[int]) -> list[str]:
    columns, causes = attributes.columns, []

    def name(column: np.integer | int) -> str:
        return quoted(attributes.names[column])

    if pair := _first_copies(attributes, chosen[:_MOST_CHECKED]):
        causes.append(f"{name(pair[0])} and {name(pair[1])} are copies, and each counts in full")
    if columns.levels.min() <= _FEW_LEVELS and columns.levels.max() >= _MANY_LEVELS:
        coarsest = columns.levels.argmin()
        causes.append(
            f"{name(coarsest)} has only {columns.levels[coarsest]} levels and cannot score as high "
            "as the continuous columns"
        )
    if columns.filled.min() < _UNEQUAL_SHARE * columns.filled.max():
        emptiest = columns.filled.argmin()
        causes.append(
            f"{name(emptiest)} is {1 - columns.filled[emptiest] / columns.rows:.0%} missing, and "
            "fewer rows score higher by chance"
        )
    if not causes:
        return []
    robust = option("method", "robust")
    return [f"The mean method may mislead here: {'; '.join(causes)}. Try {robust}."]


def _first_copies(attributes: Attributes, chosen: list[int]) -> tuple[int, int] | None:
    columns = attributes.columns
    rows = np.random.default_rng(0).choice(
        columns.rows, min(columns.rows, _MOST_ROWS), replace=False
    )
    codes = columns.codes[np.ix_(np.array(chosen, int), rows)].T
    ranks = pd.DataFrame(np.where(codes < columns.levels[chosen], codes, np.nan)).rank()
    spearman = ranks.corr(min_periods=min(attributes.min_overlap, 10)).to_numpy()
    pairs = np.argwhere(np.triu(np.abs(spearman) > _COPY_SPEARMAN, 1))
    return (chosen[pairs[0, 0]], chosen[pairs[0, 1]]) if len(pairs) else None
