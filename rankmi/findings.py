"""What a report shows beyond a selection and a ranking, cut down to what a page can hold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rankmi.kernels.columns import Array
from rankmi.matrices import all_pairs, grouped
from rankmi.names import Name
from rankmi.ranking import Ranking, ranks_of
from rankmi.ranks import best_first, mean_percentiles, percentiles
from rankmi.selection.selecting import Choice, Selection

MOST_ATTRIBUTES = 40
_MOST_IN_HEAT_MAP = 24
_MOST_POINTS = 1_500


@dataclass(frozen=True)
class Findings:
    selection: Selection
    ranking: Ranking
    matrix: pd.DataFrame  # of the leading attributes, grouped
    percentiles: pd.DataFrame  # of the top attribute, the next ones, and last the weakest
    moves: pd.DataFrame  # `mean` and `most` places that rows move without each attribute


def findings_of(choice: Choice, selection: Selection, ranking: Ranking) -> Findings:
    found, chooser = choice.found, choice.chooser
    ranked = best_first(chooser.scoring.scores).tolist()
    leading = list(dict.fromkeys(choice.chosen + ranked))[:_MOST_IN_HEAT_MAP]
    names = pd.Index([found.names[column] for column in leading], tupleize_cols=False)
    values = all_pairs(
        found.columns.take(leading), found.min_overlap, "unsupervised", chooser.problem.runner
    )

    shown: list[int] = []
    for column in leading:  # a copy's plot is a straight line that shows nothing
        if (
            len(shown) < 4
            and column != ranked[-1]
            and not chooser.robust.copies_of(column)[shown].any()
        ):
            shown.append(column)
    rows = np.random.default_rng(0).permutation(found.columns.rows)[:_MOST_POINTS]
    points = {found.names[c]: percentiles(found.columns, c)[rows] for c in [*shown, ranked[-1]]}
    matrix = grouped(pd.DataFrame(values, names, names))
    return Findings(selection, ranking, matrix, pd.DataFrame(points), _moves(choice, ranking))


def _moves(choice: Choice, ranking: Ranking) -> pd.DataFrame:
    found = choice.found
    signed = ranking.weights * ranking.directions
    position = {name: column for column, name in enumerate(found.names)}
    weights = np.zeros(len(position))
    weights[[position[name] for name in signed.index]] = signed.to_numpy()

    def ranks(without: Name | None) -> Array:
        kept = weights * (np.arange(len(weights)) != position.get(without, -1))
        return ranks_of(mean_percentiles(found.columns, kept)[0])

    full = ranks(None)
    names = (
        list(signed.index[signed != 0][:MOST_ATTRIBUTES]) if np.count_nonzero(weights) > 1 else []
    )
    moves = [pd.Series(np.abs(ranks(name) - full)).agg(["mean", "max"]).tolist() for name in names]
    index = pd.Index(names, tupleize_cols=False)
    return pd.DataFrame(moves, index, ["mean", "most"], dtype=float).fillna(0)
