"""Prepare the section that lists the indicators, and explains why other columns are left out."""

from collections import defaultdict
from typing import Any

import numpy as np

from rankmi.names import Name, find_exact_matches
from rankmi.output.report.context import ReportContext
from rankmi.text import UNSTABLE_SELECTION_RANGE

_MAX_INDICATORS_SHOWN = 200
# What the reader is told for each reason in `Ranking.skipped`.
_SKIP_EXPLANATIONS = {
    "label": "Names the rows",
    "text": "Text, with no order",
    "date": "Dates",
    "identifier": "Codes or periods, which measure nothing",
    "constant": "The same in every row",
    "empty": "No values",
    "sparse": "Too few values",
    "published": "A published rank or total, made from the others",
    "undirected": "Nothing says which way to count them",
    "target": "The yardstick by which the attributes were chosen",
}
# What the reader is told about a column that one of these methods did not select.
_NOT_SELECTED_EXPLANATIONS = {
    "mrmr": "Would add less than those in use",
    "cover": "Those in use were chosen to stand in for these",
}
_NOT_SELECTED_WITH_TARGET = dict.fromkeys(("mrmr", "cover"), _NOT_SELECTED_EXPLANATIONS["mrmr"])


def build_indicators_section(context: ReportContext) -> dict[str, Any]:
    """Return the data for `indicators.html`."""
    _, min_stable_share = UNSTABLE_SELECTION_RANGE
    unstable = {
        name: share for name, share in context.stability.items() if share < min_stable_share
    }
    n_missing = np.isnan(context.index.data.normalised[:, context.latest_rows]).sum(axis=1)
    details = {}
    for position in context.indicator_indices[:_MAX_INDICATORS_SHOWN]:
        indicator = context.formula.indicators[position]
        details[position] = {
            "n_missing": n_missing[position],
            "stability": unstable.get(indicator.name),
            "goalposts": indicator.goalposts,
            "is_logarithmic": indicator.transform is not None,
        }

    unused_by_reason = defaultdict(list)
    for name in context.index.table.frame.columns:
        if name not in context.weights and name not in context.withheld_columns:
            unused_by_reason[_explain_unused_column(context, name)].append(name)
    return {
        "outline": context.outline,
        "has_groups": bool(context.groups),
        "details": details,
        "n_omitted": len(context.weights) - len(details),
        "is_geometric": context.formula.scorer.is_geometric,
        "unused_by_reason": unused_by_reason,
        "n_withheld": len(context.withheld_columns),
        "weight_source": _find_weight_source(context),
    }


def _find_weight_source(context: ReportContext) -> str:
    """Return the key of the template's sentence on where the weights came from."""
    plan = context.plan
    if context.options.basis is not None:
        return "basis"
    if plan is None or not plan.has_learnt_weights:
        return "author"
    if plan.user_weights:
        return "mixed"
    if plan.features.target:
        return "target"
    return "named" if set(plan.named).intersection(plan.in_use) else "agreement"


def _explain_unused_column(context: ReportContext, name: Name) -> str:
    skip_reason = context.ranking.skipped.get(name)
    plan = context.plan
    if name in context.formula.indicators_by_denominator:
        return "Used only to divide others by"
    if skip_reason == "excluded":
        return _explain_excluded_column(context, name)
    if skip_reason:
        return _SKIP_EXPLANATIONS[skip_reason]
    if plan is None or name in context.formula.names:
        return "Given no weight"
    # The column was a candidate, and was not selected.
    if context.options.selection_k == "auto":
        return "No clear agreement with the yardstick, beyond what chance could give"
    explanations = _NOT_SELECTED_WITH_TARGET if plan.features.target else _NOT_SELECTED_EXPLANATIONS
    if plan.method in explanations:
        return explanations[plan.method]
    reference = "the others" if context.options.target is None else "the yardstick"
    return f"Less in agreement with {reference}, or a copy"


def _explain_excluded_column(context: ReportContext, name: Name) -> str:
    if find_exact_matches(context.options.table.request.auxiliary, [name]):
        return "Kept aside, to compare the result with"
    if context.plan is None:
        return "No part of this index"
    return "Outside the group of attributes that was chosen"
