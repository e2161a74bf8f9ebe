"""What the page's script needs to rank the rows by the reader's own weights."""

import base64
from typing import Any

import numpy as np

from rankmi.arrays import Array
from rankmi.core.ties import TIE_TOLERANCE
from rankmi.messages import make_printable
from rankmi.output.report.context import ReportContext
from rankmi.output.report.outline import OutlineItem
from rankmi.results import to_json_values

_MOST_STANDINGS = 60_000
_MOST_SLIDERS = 300


def build_slider_model(subject: ReportContext, shown: Array) -> dict[str, Any]:
    """`standings` is None on a page that is too large to carry them exactly."""
    scorer = subject.formula.scorer
    standings = subject.index.data.normalised[:, shown].T
    is_whole = len(shown) == len(subject.latest_rows)
    fits = is_whole and standings.size <= _MOST_STANDINGS and scorer.root <= _MOST_SLIDERS
    if not fits:
        return {"standings": None}
    return {
        "standings": base64.b64encode(np.ascontiguousarray(standings, "<f8").data).decode(),
        "width": scorer.n_indicators,
        "parents": scorer.parents.tolist(),
        "weights": scorer.weights.tolist(),
        "isGeometric": scorer.is_geometric.tolist(),
        "fills": None if scorer.fills is None else to_json_values(scorer.fills.tolist()),
        "minCoverage": float(scorer.min_coverage),
        "tie": TIE_TOLERANCE,
        "isUnscaled": subject.formula.is_unscaled,
        "outline": [_described(part) for part in subject.outline],
    }


def _described(part: OutlineItem) -> dict[str, Any]:
    return {
        "node": part.node,
        "name": make_printable(part.name),
        "title": make_printable(part.title),
        "goodEnd": None if part.members else part.good_end,
        "members": [_described(member) for member in part.members],
    }
