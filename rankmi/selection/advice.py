"""The kinds of table on which the mean method is misled."""

import numpy as np

from rankmi.attributes.percentiles import all_percentiles
from rankmi.attributes.prepare import Attributes
from rankmi.attributes.ties import best_first
from rankmi.measures.agreement import COPY_SPEARMAN
from rankmi.measures.fit import correlations, sampled
from rankmi.names import listed, quoted
from rankmi.selection.picker import Picker
from rankmi.spelling import option

_FEW_LEVELS = 7
_MANY_LEVELS = 21
_UNEQUAL_SHARE = 0.6
_MOST_CHECKED = 100


def on_mean(attributes: Attributes, picker: Picker, chosen: list[int]) -> list[str]:
    """A small table is put to the robust method too; in a large one a cause is enough."""
    causes = _on_copies(attributes, chosen) + _on_levels(attributes) + _on_gaps(attributes)
    if not causes:
        return []
    note = f"The mean method may mislead here: {'; '.join(causes)}."
    robust = option("method", "robust")
    if not picker.problem.is_small:
        return [f"{note} Try {robust}."]
    instead = best_first(picker.robust.scoring.scores)[: len(chosen)].tolist()
    gained = [attributes.names[column] for column in instead if column not in chosen]
    lost = [attributes.names[column] for column in chosen if column not in instead]
    if not gained:
        return []
    return [f"{note} {robust} selects {listed(gained)} in place of {listed(lost)}."]


def _on_copies(attributes: Attributes, chosen: list[int]) -> list[str]:
    if len(chosen) < 2:
        return []
    ranks = all_percentiles(sampled(attributes.columns.take(chosen[:_MOST_CHECKED])))
    closeness = np.abs(correlations(ranks, min(attributes.min_overlap, 10)))
    pairs = np.argwhere(np.triu(closeness > COPY_SPEARMAN, 1))
    if len(pairs) == 0:
        return []
    first, second = (quoted(attributes.names[chosen[place]]) for place in pairs[0])
    return [f"{first} and {second} are copies, and each counts in full"]


def _on_levels(attributes: Attributes) -> list[str]:
    levels = attributes.columns.levels
    if levels.min() > _FEW_LEVELS or levels.max() < _MANY_LEVELS:
        return []
    return [
        f"{quoted(attributes.names[levels.argmin()])} has only {levels.min()} levels and cannot "
        "score as high as the continuous columns"
    ]


def _on_gaps(attributes: Attributes) -> list[str]:
    filled = attributes.columns.filled
    if filled.min() >= _UNEQUAL_SHARE * filled.max():
        return []
    missing = 1 - filled.min() / attributes.columns.rows
    return [
        f"{quoted(attributes.names[filled.argmin()])} is {missing:.0%} missing, and fewer rows "
        "score higher by chance"
    ]
