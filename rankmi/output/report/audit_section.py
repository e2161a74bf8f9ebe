"""Prepare the audit for readers: its gravest finding, and how far the ranks depend on that."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rankmi.arrays import Array
from rankmi.core.correlation import compute_cronbach_alpha, spearman_by_row, to_percentiles
from rankmi.output.report.context import ReportContext
from rankmi.output.report.outline import OutlineItem, build_outline, flatten_outline
from rankmi.ranking.frameworks.audit import Audit, audit_index
from rankmi.ranking.frameworks.findings import AuditCase, find_group_cases
from rankmi.ranking.scoring.indicator import get_title
from rankmi.ranking.scoring.rescorer import compute_leave_one_out_scores
from rankmi.results import to_json_records

MAX_AUDITED = 500
_MAX_MEMBERS_TRIED = 10
# These kinds cancel or distort part of the score. The others concern only how it is organised.
_SERIOUS_KINDS = ("opposed", "conflicts", "outliers")
# The mean change in rank, as a share of the list, from which an effect is moderate or large.
_MIN_MODERATE_SHIFT = 0.02
_MIN_LARGE_SHIFT = 0.1


@dataclass(frozen=True)
class _Trial:
    """How far the ranks move when the weight of the indicator or group `title` is changed."""

    title: str
    mean: float
    most: int


def run_audit(context: ReportContext) -> Audit | None:
    """Return the audit of the ranking's framework, or None if it has none or is too large."""
    if context.ranking.method != "framework" or len(context.formula.names) > MAX_AUDITED:
        return None
    return audit_index(context.index, context.options)


def build_audit_section(context: ReportContext, result: Audit | None) -> dict[str, Any] | None:
    """Return the data for `audit.html`, and the audit's figures for `provenance.html`."""
    if result is None:
        return None
    items = _index_outline(context)
    top_level_reliability = _compute_top_level_reliability(context)
    cases = result._cases + find_group_cases(context.formula.scorer.root, top_level_reliability)
    cases = [case for case in cases if _affects_ranking(context, case, items)]
    cases.sort(key=lambda case: _order_by_gravity(case, items[case.node]))
    described = [_describe_case(context, case, items) for case in cases]

    other_cases: dict[str, list[dict[str, Any]]] = {}
    for case in described[1:]:
        other_cases.setdefault(case["kind"], []).append(case)
    records = to_json_records(result.groups)
    n_indicators = context.formula.scorer.n_indicators
    return {
        "gravest": described[0] if described else None,
        "effect": _measure_effect(context, items[cases[0].node]) if cases else None,
        "other_cases": other_cases,
        "indicator_cases": [case for case in described if case["diagnostics"]],
        "n_indicators": len(context.weights),
        "has_groups": bool(context.groups),
        "periods": context.ranking.periods,
        "top_level_reliability": None if np.isnan(top_level_reliability) else top_level_reliability,
        "groups": [
            (item, records[item.node - n_indicators])
            for item in flatten_outline(build_outline(context.formula))
            if item.members
        ],
    }


def _index_outline(context: ReportContext) -> dict[int, OutlineItem]:
    """Return every indicator and group that has weight, and the whole index, by node."""
    top_level = build_outline(context.formula)
    root = OutlineItem(context.formula.scorer.root, "", "", None, 0, 1.0, -1, top_level)
    return {item.node: item for item in flatten_outline([root])}


def _compute_top_level_reliability(context: ReportContext) -> float:
    """Return Cronbach's alpha over the top-level parts, which belong to no group of the audit.

    It is NaN if they are all indicators, since each of those is checked against the rest anyway.
    """
    top_level = build_outline(context.formula)
    if not any(item.members for item in top_level):
        return float("nan")
    scores = np.vstack([context.index.data.normalised, context.index.scores.groups])
    return compute_cronbach_alpha(to_percentiles(scores[[item.node for item in top_level]]))


def _find_near_duplicate(context: ReportContext, case: AuditCase) -> int:
    assert case.diagnostics and case.diagnostics.near_duplicate
    return context.formula.names.index(case.diagnostics.near_duplicate.name)


def _affects_ranking(
    context: ReportContext, case: AuditCase, items: dict[int, OutlineItem]
) -> bool:
    """Return False for a case about something without weight, which readers never see."""
    if case.kind == "redundant" and _find_near_duplicate(context, case) not in items:
        return False
    return case.node in items


def _order_by_gravity(case: AuditCase, item: OutlineItem) -> tuple[bool, float, float]:
    """Sort the serious kinds first, then the largest weight, and then the lowest agreement."""
    agreement = case.diagnostics.fit if case.diagnostics else case.reliability
    return case.kind not in _SERIOUS_KINDS, -round(item.share, 9), np.nan_to_num(agreement or 0.0)


def _describe_case(
    context: ReportContext, case: AuditCase, items: dict[int, OutlineItem]
) -> dict[str, Any]:
    """Return what the sentence about a case needs. A group title of None is the top level."""
    diagnostics = case.diagnostics
    described = {"kind": case.kind, "item": items[case.node], "diagnostics": diagnostics}
    if diagnostics is None:
        return described
    titles = {group.name: get_title(group) for group in context.formula.groups}
    described["group"] = titles.get(diagnostics.indicator.group or "")
    described["best_group"] = titles.get(diagnostics.best_group or "")
    if case.kind == "outliers":
        labels = context.format_labels(np.array(diagnostics.outlier_rows))
        described["outliers"] = list(dict.fromkeys(labels))  # A name recurs in each period.
    if case.kind == "redundant":
        other = _find_near_duplicate(context, case)
        percentiles = to_percentiles(context.index.data.normalised[[case.node, other]])
        described["near_duplicate"] = items[other].title
        described["is_reversed"] = spearman_by_row(percentiles[:1], percentiles[1:])[0] < 0
    return described


def _measure_effect(context: ReportContext, item: OutlineItem) -> dict[str, Any] | None:
    """Return how far the ranks depend on a finding, or None if that cannot be tried.

    An indicator is left out. In a group whose members disagree, it is their weights that decide,
    so each member's weight is doubled in turn and the largest effect is returned.
    """
    scorer = context.formula.scorer
    normalised = context.index.data.normalised
    trials = []
    if item.members:
        for member in item.members[:_MAX_MEMBERS_TRIED]:
            weights = scorer.scaled_weights.copy()
            weights[member.node] *= 2
            scores = replace(scorer, weights=weights).compute_scores(normalised).score
            trials += _compare_ranks(context, member, scores)
    else:
        for scores in compute_leave_one_out_scores(scorer, normalised, [item.node]):
            trials += _compare_ranks(context, item, scores)
    if not trials:
        return None
    trial = max(trials, key=lambda trial: trial.mean)
    n_ranked = [np.sum(context.index.ranks[rows] > 0) for rows in context.index.periods.members]
    share = trial.mean / np.mean([count for count in n_ranked if count])
    size = "small"
    if share >= _MIN_MODERATE_SHIFT:
        size = "large" if share >= _MIN_LARGE_SHIFT else "moderate"
    return {"trial": trial, "size": size}


def _compare_ranks(context: ReportContext, item: OutlineItem, scores: Array) -> list[_Trial]:
    """Return the trial that gave these scores, or nothing if they leave every row unranked."""
    shifts = np.abs(context.index.rank_scores(scores) - context.index.ranks)
    shifts = shifts[~np.isnan(shifts)]
    return [_Trial(item.title, float(shifts.mean()), int(shifts.max()))] if len(shifts) else []
