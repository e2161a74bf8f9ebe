"""What the page's script needs to rank the rows by the reader's own weights."""

import base64
from typing import Any

import numpy as np

from rankmi.arrays import Array
from rankmi.core.ties import TIE
from rankmi.output.report.outline import Part
from rankmi.output.report.subject import Subject
from rankmi.results import plain_values
from rankmi.spelling import printable

_MOST_STANDINGS = 60_000
_MOST_SLIDERS = 300


def model_for_script(subject: Subject, shown: Array) -> dict[str, Any]:
    """`standings` is None on a page that is too large to carry them exactly."""
    scorer = subject.formula.scorer
    standings = subject.index.composite.standings[:, shown].T
    is_whole = len(shown) == len(subject.rows)
    fits = is_whole and standings.size <= _MOST_STANDINGS and scorer.whole <= _MOST_SLIDERS
    if not fits:
        return {"standings": None}
    return {
        "standings": base64.b64encode(np.ascontiguousarray(standings, "<f8").data).decode(),
        "width": scorer.width,
        "parents": scorer.parents.tolist(),
        "weights": scorer.weights.tolist(),
        "isGeometric": scorer.is_geometric.tolist(),
        "fills": None if scorer.fills is None else plain_values(scorer.fills.tolist()),
        "minCoverage": float(scorer.min_coverage),
        "tie": TIE,
        "isUnscaled": subject.formula.is_unscaled,
        "outline": [_described(part) for part in subject.outline],
    }


def _described(part: Part) -> dict[str, Any]:
    return {
        "node": part.node,
        "name": printable(part.name),
        "title": printable(part.title),
        "goodEnd": None if part.members else part.good_end,
        "members": [_described(member) for member in part.members],
    }
