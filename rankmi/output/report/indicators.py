"""Prepare the section that lists the indicators with their weights."""

from typing import Any

import numpy as np

from rankmi.output.report.context import ReportContext
from rankmi.text import UNSTABLE_SELECTION_RANGE

_MAX_INDICATORS_SHOWN = 200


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

    return {
        "outline": context.outline,
        "period": context.ranking.periods[-1] if context.ranking.periods else None,
        "has_groups": bool(context.groups),
        "details": details,
        "n_omitted": len(context.weights) - len(details),
        "is_geometric": context.formula.scorer.is_geometric,
        "weight_source": _find_weight_source(context),
    }


def _find_weight_source(context: ReportContext) -> str:
    """Return the key of the template's sentence on where the weights came from."""
    plan = context.plan
    if context.options.basis is not None:
        return "basis"
    if plan is None or set(plan.in_use) <= set(plan.user_weights):
        return "author"
    if not plan.has_learnt_weights:
        return "author_or_default" if plan.user_weights else "equal"
    if plan.user_weights:
        return "mixed"
    if plan.features.target:
        return "target"
    return "named" if set(plan.named).intersection(plan.in_use) else "agreement"
