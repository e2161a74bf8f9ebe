"""The finding, in a few true sentences."""

import math
from typing import Any

import numpy as np

from rankmi.names import as_list
from rankmi.reporting.subject import Subject
from rankmi.spelling import COMPARISON

_MOST_NAMED = 3
_SIGNS = {"<": "under ", "<=": "at most ", ">": "over ", ">=": "at least "}


def headline(subject: Subject) -> dict[str, Any]:
    ranks, weights = subject.index.ranks[subject.rows], list(subject.weights.items())
    heaviest = weights[:_MOST_NAMED]
    source, turn = subject.index.origin.table.source, subject.ranking.orientation
    return {
        "ranked": int(np.count_nonzero(ranks > 0)),
        "leaders": int(np.count_nonzero(ranks == 1)),
        "first": subject.labels(subject.rows[ranks > 0][:_MOST_NAMED]),
        "period": subject.ranking.periods[-1] if subject.ranking.periods else None,
        "count": len(weights),
        "heaviest": heaviest,
        "as_heavy": sum(
            math.isclose(weight, heaviest[-1][1]) for _, weight in weights[_MOST_NAMED:]
        ),
        "are_equal": bool(weights) and math.isclose(weights[0][1], weights[-1][1]),
        "where": _conditions(source.where) if source else [],
        "where_not": _conditions(source.where_not) if source else [],
        "has_dropped_rows": bool(source and source.drop_rows is not None),
        "complete_rows_only": subject.options.missing == "drop",
        "group": subject.options.group,
        "turn": None if subject.ranking.method == "framework" and not turn.assumed else turn,
    }


def _conditions(given: Any) -> list[tuple[Any, str, list[Any]]]:
    """Each one's column, the words for its sign, and its values."""
    conditions = []
    for key, values in (given or {}).items():
        if comparison := COMPARISON.fullmatch(str(key)):
            conditions += [(comparison[1], _SIGNS[comparison[2]], [v]) for v in as_list(values)]
        else:
            conditions.append((key, "", as_list(values)))
    return conditions
