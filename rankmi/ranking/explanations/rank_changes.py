"""Splitting the changes in rank between two periods into their causes."""

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.ties import TIE_TOLERANCE, rank_scores


def split_rank_changes(
    before: Array, after: Array, scores: Array, ranks: Array, is_unscaled: bool
) -> pd.DataFrame:
    """Split each improvement in rank into three causes, in a table that is indexed by `after`.

    `before` and `after` are the rows of all the labels that are ranked in both periods, as
    `match_ranked_rows` returns them. Among those labels, "own" is the improvement if only this
    row's score had changed, and "others" is the rest. "entries" is due to the rows that are ranked
    in only one of the periods.
    """
    rank_before = rank_scores(-ranks[before])
    rank_after = rank_scores(-ranks[after])

    earlier_scores = scores[before]
    magnitude = np.abs(earlier_scores).max(initial=0) if is_unscaled else 1
    thresholds = scores[after] + TIE_TOLERANCE * magnitude
    n_ahead = len(before) - np.searchsorted(np.sort(earlier_scores), thresholds, side="right")
    # A row does not compete with its own earlier score.
    counterfactual_rank = 1 + n_ahead - (earlier_scores > thresholds)

    total_change = ranks[before] - ranks[after]
    comparable_change = rank_before - rank_after
    own_change = rank_before - counterfactual_rank
    causes = {
        "own": own_change,
        "others": comparable_change - own_change,
        "entries": total_change - comparable_change,
    }
    return pd.DataFrame(causes, index=after).astype(int)
