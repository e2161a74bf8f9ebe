"""What a report shows beyond a selection and a ranking, cut down to what a page can hold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rankmi.attributes.percentiles import percentiles
from rankmi.attributes.ties import best_first
from rankmi.measures.matrix import all_pairs, clustered
from rankmi.ranking.index import Index
from rankmi.ranking.result import Ranking
from rankmi.selection.pipeline import Decision
from rankmi.selection.select import Selection

MOST_ATTRIBUTES = 40
_MOST_IN_HEAT_MAP = 24
_MOST_POINTS = 1_500


@dataclass(frozen=True)
class Evidence:
    selection: Selection
    ranking: Ranking
    matrix: pd.DataFrame  # of the leading attributes, clustered
    percentiles: pd.DataFrame  # of the top attribute, the next ones, and last the weakest
    moves: pd.DataFrame  # `mean` and `most` places that rows move without each attribute


def evidence_of(
    decision: Decision, index: Index, selection: Selection, ranking: Ranking
) -> Evidence:
    attributes, picker = decision.attributes, decision.picker
    ranked = best_first(picker.scoring.scores).tolist()
    leading = list(dict.fromkeys(decision.chosen + ranked))[:_MOST_IN_HEAT_MAP]
    names = pd.Index([attributes.names[column] for column in leading], tupleize_cols=False)
    values = all_pairs(
        attributes.columns.take(leading),
        attributes.min_overlap,
        "unsupervised",
        picker.problem.runner,
    )

    shown: list[int] = []
    for column in leading:  # a copy's plot is a straight line that shows nothing
        if (
            len(shown) < 4
            and column != ranked[-1]
            and not picker.robust.copies_of(column)[shown].any()
        ):
            shown.append(column)
    rows = np.random.default_rng(0).permutation(attributes.columns.rows)[:_MOST_POINTS]
    points = {
        attributes.names[c]: percentiles(attributes.columns, c)[rows] for c in [*shown, ranked[-1]]
    }
    matrix = clustered(pd.DataFrame(values, names, names))
    weighed = np.flatnonzero(ranking.weights.to_numpy()).tolist()
    moves = index.moves_without(weighed[:MOST_ATTRIBUTES] if len(weighed) > 1 else [])
    moves.index = ranking.weights.index[: len(moves)]
    return Evidence(selection, ranking, matrix, pd.DataFrame(points), moves.fillna(0))
