"""Prepare the data with which the page's script ranks the rows again under a reader's weights."""

import base64
from typing import Any

from rankmi.arrays import Array
from rankmi.core.ties import TIE_TOLERANCE
from rankmi.messages import make_printable
from rankmi.output.report.context import ReportContext
from rankmi.output.report.outline import OutlineItem
from rankmi.results import to_json_values

_MAX_EMBEDDED_VALUES = 60_000
_MAX_SLIDERS = 300


def build_slider_model(context: ReportContext, shown_rows: Array) -> dict[str, Any]:
    """Return the scorer and the normalised values of the shown rows, as JSON for `score.js`.

    "normalised" is an array of shape (n_shown_rows, n_indicators), as little-endian float64 in
    base64, so that the script's ranks equal Python's. If the page is too large to hold every row
    that exactly, "normalised" is None and the page has no sliders.
    """
    scorer = context.formula.scorer
    shows_every_row = len(shown_rows) >= len(context.latest_rows)
    n_values = len(shown_rows) * scorer.n_indicators
    is_small_enough = n_values <= _MAX_EMBEDDED_VALUES and scorer.root <= _MAX_SLIDERS
    if not (shows_every_row and is_small_enough):
        return {"normalised": None}
    return {
        "normalised": encode_normalised_values(context, shown_rows),
        "nIndicators": scorer.n_indicators,
        "parents": scorer.parents.tolist(),
        "weights": scorer.weights.tolist(),
        "isGeometric": scorer.is_geometric.tolist(),
        "fills": None if scorer.fills is None else to_json_values(scorer.fills.tolist()),
        "minCoverage": float(scorer.min_coverage),
        "tieTolerance": TIE_TOLERANCE,
        "isUnscaled": context.formula.is_unscaled,
        "outline": [_serialise_item(item) for item in context.outline],
    }


def encode_normalised_values(context: ReportContext, rows: Array) -> str:
    """Return these rows' normalised values, one row after another, as float64 in base64."""
    normalised = context.index.data.normalised[:, rows].T
    return base64.b64encode(normalised.astype("<f8").tobytes()).decode()


def _serialise_item(item: OutlineItem) -> dict[str, Any]:
    return {
        "node": item.node,
        "name": make_printable(item.name),
        "title": make_printable(item.title),
        "direction": item.direction,
        "members": [_serialise_item(member) for member in item.members],
    }
