"""Attributes that may be the answer itself: a published rank or total agrees with all others."""

from dataclasses import replace

import numpy as np

from rankmi.attributes.clues import has_total_name
from rankmi.attributes.percentiles import all_percentiles
from rankmi.attributes.prepare import Attributes
from rankmi.kernels.columns import Array
from rankmi.measures.agreement import COPY_SPEARMAN
from rankmi.measures.fit import sampled, spearman, spearmans
from rankmi.names import Name, listed
from rankmi.spelling import option

_GIVEN_BY_OTHERS = 0.9  # R² on ranks
_LEADERS = 3
_MOST_CHECKED = 100
_MOST_SUMMED = 60
_MOST_ROWS = 5_000


def likely_answers(attributes: Attributes, ranked: list[int], rank_columns: list[int]) -> set[int]:
    best = ranked[:_MOST_CHECKED]
    totals = [column for column in best if has_total_name(attributes.names[column])]
    if 3 * len(totals) > max(len(best), 3):  # most indicators are called scores
        totals = []
    leaders = [column for column in best if column not in rank_columns][:_LEADERS]
    ranks = [attributes.names[column] for column in rank_columns] + attributes.ranks_set_aside

    answers = set(rank_columns)
    for column in totals:
        if column in leaders and _is_copy_of_any(attributes, column, ranks):
            answers.add(column)
        if column in leaders and _may_be_given_by(attributes, column, best):
            answers.add(column)
        if _is_weighted_sum(attributes, column):
            answers.add(column)
    if not answers and _is_weighted_sum(attributes, ranked[0]):
        answers.add(ranked[0])
    return answers


def on_answers(names: list[Name]) -> list[str]:
    if not names:
        return []
    return [
        f"{listed(names)} may be the answer itself: a rank or total made from the other "
        f"columns. If so, leave it out with {option('exclude')}."
    ]


def _is_copy_of_any(attributes: Attributes, column: int, others: list[Name]) -> bool:
    values = attributes.values(attributes.names[column])
    return any(abs(spearman(values, attributes.values(name))) > COPY_SPEARMAN for name in others)


def _may_be_given_by(attributes: Attributes, column: int, others: list[int]) -> bool:
    """Whether the others, its copies aside, give its ranks; or the rows are too few to tell."""
    ranks = all_percentiles(sampled(attributes.columns.take([column, *others])))
    ranks = ranks[:, ~np.isnan(ranks[0])]
    total = ranks[0]
    parts = ranks[np.abs(spearmans(ranks, total)) <= COPY_SPEARMAN]
    least_rows = 2 * (len(parts) + 1)
    if len(total) < least_rows:
        return True
    is_complete = ~np.isnan(parts).any(axis=0)
    rows = is_complete if is_complete.sum() >= least_rows else slice(None)
    total = total[rows]
    unexplained = _unexplained(total, np.nan_to_num(parts[:, rows], nan=0.5).T)
    # Adjusted for the number of parts, or many columns of noise would give anything.
    return unexplained * (len(total) - 1) / (len(total) - len(parts) - 1) <= 1 - _GIVEN_BY_OTHERS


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
    total = values[:, column]
    parts = np.delete(values, column, axis=1)
    closest = np.abs(total @ parts).max() / len(total)
    return _unexplained(total, parts) < 0.002 and bool(closest < 0.99)


def _unexplained(total: Array, parts: Array) -> float:
    """1 - R², for parts that are an array (rows, columns)."""
    design = np.column_stack([np.ones(len(total)), parts])
    rest = total - design @ np.linalg.lstsq(design, total, rcond=None)[0]
    return float(rest.var() / total.var()) if total.var() else 1.0
