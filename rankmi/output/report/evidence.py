"""The report's evidence: the groups of related indicators, and how certain the ranks are.

Each `build_` function returns the values for its template, or None if the section does not apply.
"""

import math
from typing import Any

import numpy as np

from rankmi.directions.named import NamedDirections
from rankmi.output.report.context import ReportContext
from rankmi.results import to_json_records
from rankmi.selection.grouping.building import build_grouping

_MAX_GROUPED = 2_000
_MAX_IN_GRID = 24
_MAX_LEFT_OUT = 40
_MIN_GOOD_CORRELATION = 0.5
_VARIATION_WORDING = {
    "rows": "choosing the indicators and their weights again, from a random half of the table",
    "weights": "making each weight up to a quarter larger or smaller",
    "gaps": "filling in the missing values with plausible ones",
    "scale": "using other usual ways to put the indicators on a common scale",
}


def build_groups_section(context: ReportContext) -> dict[str, Any] | None:
    """Return the groups of related indicators, for a ranking that chose its own."""
    plan = context.plan
    if plan is None or plan.features.target or len(plan.features.names) > _MAX_GROUPED:
        return None
    grouping = build_grouping(
        plan.features,
        plan.choice.selector.agreements,
        NamedDirections(),
        None,
        context.options.table,
    )
    correlations = grouping.attributes["fit"].to_dict()
    groups = [
        {
            "members": members,
            "share": sum(context.weights.get(member, 0) for member in members),
            "reliability": grouping.reliability[name],
            "loose": [member for member in members if correlations[member] < _MIN_GOOD_CORRELATION],
        }
        for name, members in grouping.groups.items()
    ]
    agreement = grouping.agreement
    grid = None
    if len(agreement) <= _MAX_IN_GRID:
        grid = list(zip(agreement.index, agreement.to_numpy().tolist(), strict=True))
    return {
        "groups": groups,
        "in_use": sum(group["share"] > 0 for group in groups),
        "outside": list(grouping.attributes.index[grouping.attributes["group"].isna()]),
        "grid": grid,
    }


def build_certainty_section(context: ReportContext) -> dict[str, Any] | None:
    """Return the widths of the intervals, and how far rows move without each indicator."""
    ranking = context.ranking
    if np.isnan(context.index.ranks[context.latest_rows]).all():
        return None
    columns = (
        context.indicator_indices[:_MAX_LEFT_OUT] if len(context.indicator_indices) > 1 else []
    )
    moves = context.index.compute_leave_one_out_shifts(columns).fillna(0)
    moves["title"] = [context.indicators[column].title for column in columns]
    widths = None
    contenders = []
    if "rank_low" in ranking.table:
        table = ranking.table.iloc[context.latest_rows]
        widths = (table["rank_high"] - table["rank_low"] + 1).dropna().astype(int)
        reaches_first = table["rank_low"].fillna(0).to_numpy() == 1
        contenders = context.format_labels(context.latest_rows[reaches_first])
    return {
        "draws": ranking.provenance["options"]["intervals"],
        "covered": [_VARIATION_WORDING[kind] for kind in ranking.varied],
        "periods": ranking.periods,
        "contenders": contenders,
        "usual_width": None if widths is None else math.ceil(widths.median()),
        "widest": None if widths is None else widths.max(),
        "moves": to_json_records(moves.sort_values("mean", ascending=False, kind="stable")),
        "cut": len(context.indicator_indices) - len(columns) if columns else 0,
    }
