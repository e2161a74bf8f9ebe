"""The attributes in use, and each one that is left out, with its reason in plain words."""

from collections import defaultdict
from typing import Any

import numpy as np

from rankmi.names import Name, named_exactly
from rankmi.reporting.subject import Subject
from rankmi.selection.methods import METHODS
from rankmi.views.text import SHAKY

_MOST_SHOWN = 200
_REASONS = {
    "label": "Names the rows",
    "text": "Text, with no order",
    "date": "Dates",
    "identifier": "Codes or periods, which measure nothing",
    "constant": "The same in every row",
    "empty": "No values",
    "sparse": "Too few values",
    "target": "The yardstick by which the attributes were chosen",
}


def attributes(subject: Subject) -> dict[str, Any]:
    selection = subject.selection
    stability = {}
    if selection is not None and selection.stability is not None:
        stability = selection.stability[selection.stability < SHAKY[1]].to_dict()
    indicators = subject.formula.indicators
    gaps = np.isnan(subject.index.composite.standings[:, subject.rows]).sum(axis=1)
    shown = {
        column: {
            "gaps": gaps[column],
            "stability": stability.get(indicators[column].name),
            "goalposts": indicators[column].goalposts,
            "is_logarithmic": indicators[column].transform is not None,
        }
        for column in subject.columns[:_MOST_SHOWN]
    }
    left_out = defaultdict(list)
    for name in subject.index.origin.table.frame.columns:
        if name not in subject.weights:
            left_out[_reason(subject, name)].append(name)
    return {
        "outline": subject.outline,
        "has_groups": bool(subject.groups),
        "shown": shown,
        "cut": len(subject.weights) - len(shown),
        "is_geometric": subject.formula.scorer.is_geometric,
        "left_out": left_out,
        "source": _source_of_weights(subject),
    }


def _source_of_weights(subject: Subject) -> str:
    weighing = subject.index.weighing
    if subject.options.basis is not None:
        return "basis"
    if weighing is None or weighing.are_all_given:
        return "author"
    if weighing.given:
        return "mixed"
    return "target" if weighing.decision.attributes.target else "agreement"


def _reason(subject: Subject, name: Name) -> str:
    skipped = subject.ranking.skipped.get(name)
    selection = subject.selection
    options = subject.options
    if name in subject.formula.divided_by:
        return "Used only to divide others by"
    if skipped == "excluded":
        return _why_excluded(subject, name)
    if skipped:
        return _REASONS[skipped]
    if selection is None or name in subject.formula.names:
        is_undirected = not subject.formula.indicators[subject.formula.names.index(name)].direction
        return "Too few values to tell which end is good" if is_undirected else "Given no weight"
    partner = "the others as a whole" if options.target is None else "the yardstick"
    if any(copy in subject.weights for copy in (selection.copies or {}).get(name, ())):
        return "Nearly the same as one that is in use"
    if selection.p_values is not None:
        return f"No clear agreement with {partner}, beyond what chance could give"
    return METHODS[selection.method].why_left_out.format(partner=partner)


def _why_excluded(subject: Subject, name: Name) -> str:
    options = subject.options
    if named_exactly(options.set_aside(), [name]):
        return "Kept aside, to compare the result with"
    if subject.selection is None:
        return "No part of this index"
    if name in subject.index.origin.table.unused:
        return "Left out by the author"
    return "Outside the group of attributes that was chosen"
