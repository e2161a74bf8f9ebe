"""The attributes in use, and each one that is left out, with its reason in plain words."""

from collections import defaultdict
from typing import Any

import numpy as np

from rankmi.names import Name, find_exact_matches
from rankmi.output.report.context import ReportContext
from rankmi.text import UNSTABLE_SELECTION_RANGE

_MOST_SHOWN = 200
_REASONS = {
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
_NOT_CHOSEN = {
    "mrmr": "Would add less than those in use",
    "cover": "Those in use were chosen to stand in for these",
}


def build_indicators_section(subject: ReportContext) -> dict[str, Any]:
    stability = {
        name: share
        for name, share in subject.stability.items()
        if share < UNSTABLE_SELECTION_RANGE[1]
    }
    indicators = subject.formula.indicators
    gaps = np.isnan(subject.index.data.normalised[:, subject.latest_rows]).sum(axis=1)
    shown = {
        column: {
            "gaps": gaps[column],
            "stability": stability.get(indicators[column].name),
            "goalposts": indicators[column].goalposts,
            "is_logarithmic": indicators[column].transform is not None,
        }
        for column in subject.indicator_indices[:_MOST_SHOWN]
    }
    left_out = defaultdict(list)
    for name in subject.index.table.frame.columns:
        if name not in subject.weights and name not in subject.withheld_columns:
            left_out[_reason(subject, name)].append(name)
    return {
        "outline": subject.outline,
        "has_groups": bool(subject.groups),
        "shown": shown,
        "cut": len(subject.weights) - len(shown),
        "is_geometric": subject.formula.scorer.is_geometric,
        "left_out": left_out,
        "withheld": len(subject.withheld_columns),
        "source": _source_of_weights(subject),
    }


def _source_of_weights(subject: ReportContext) -> str:
    plan = subject.plan
    if subject.options.basis is not None:
        return "basis"
    if plan is None or not plan.has_learnt_weights:
        return "author"
    if plan.user_weights:
        return "mixed"
    if plan.features.target:
        return "target"
    return "named" if set(plan.named).intersection(plan.in_use) else "agreement"


def _reason(subject: ReportContext, name: Name) -> str:
    skipped = subject.ranking.skipped.get(name)
    plan = subject.plan
    if name in subject.formula.indicators_by_denominator:
        return "Used only to divide others by"
    if skipped == "excluded":
        return _why_excluded(subject, name)
    if skipped:
        return _REASONS[skipped]
    if plan is None or name in subject.formula.names:
        return "Given no weight"
    if subject.options.k == "auto":
        return "No clear agreement with the yardstick, beyond what chance could give"
    partner = "the others" if subject.options.target is None else "the yardstick"
    return _NOT_CHOSEN.get(plan.method, f"Less in agreement with {partner}, or a copy")


def _why_excluded(subject: ReportContext, name: Name) -> str:
    options = subject.options
    if find_exact_matches(options.table.request.auxiliary, [name]):
        return "Kept aside, to compare the result with"
    if subject.plan is None:
        return "No part of this index"
    return "Outside the group of attributes that was chosen"
