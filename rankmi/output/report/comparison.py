"""Prepare the comparison of the ranking with a column that holds another rank or score."""

from typing import Any

import numpy as np

from rankmi.output.report.context import ReportContext
from rankmi.results import to_json_records
from rankmi.text import format_row_labels

# The lowest Spearman correlation that each description needs.
_MIN_CLOSE = 0.9
_MIN_BROADLY_ALIKE = 0.7


def build_comparison_section(context: ReportContext) -> dict[str, Any] | None:
    """Return the data for `comparison.html` and the headline, or None if nothing is compared."""
    compared = context.ranking.comparison
    if compared is None:
        return None
    moves = compared.moves.assign(
        id=format_row_labels(compared.moves),
        on_page=context.index.ranks[compared._moved_rows].astype(int),
        printed=context.format_published_ranks(compared._moved_rows),
    )
    is_recounted = (moves["on_page"] != moves["rank"]) | (
        moves["printed"] != moves["published"].map("{:,}".format)
    )
    spearman = round(compared.spearman, 3)  # as it is shown
    return {
        "name": compared.name,
        "direction": compared.direction,
        "rows": compared.rows,
        "has_periods": len(context.ranking.periods) > 1,
        "spearman": spearman,
        "word": _describe_likeness(spearman),
        # Of two middle values this takes the lower, so that it is a whole number of places.
        "typical_move": int(np.quantile(compared._distances, 0.5, method="lower")),
        "largest_move": int(compared._distances.max()),
        "moves": to_json_records(moves),
        "is_recounted": bool(is_recounted.any()),
    }


def _describe_likeness(spearman: float) -> str:
    if spearman >= _MIN_CLOSE:
        return "close"
    return "broadly alike" if spearman >= _MIN_BROADLY_ALIKE else "different"
