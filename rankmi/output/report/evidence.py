"""Why to believe the ranking: its groups or its audit, its intervals, and any comparison."""

import math
from typing import Any

import numpy as np

from rankmi.directions.named import NamedDirections
from rankmi.output.report.context import ReportContext
from rankmi.output.report.outline import flatten_outline
from rankmi.ranking.frameworks.audit import Audit, audit_index
from rankmi.ranking.scoring.simulations import VARIATION_DESCRIPTIONS
from rankmi.results import to_json_records
from rankmi.selection.grouping.groups import grouping_of
from rankmi.text import format_row_labels

_MOST_GROUPED = 2_000
_MOST_AUDITED = 500
_MOST_IN_GRID = 24
_MOST_LEFT_OUT = 40
_GOOD_FIT = 0.5
_TRIED = VARIATION_DESCRIPTIONS | {"rows": "the weights that a random half of the rows leads to"}


def build_groups_section(subject: ReportContext) -> dict[str, Any] | None:
    plan = subject.plan
    if plan is None or plan.features.target or len(plan.features.names) > _MOST_GROUPED:
        return None
    grouping = grouping_of(
        plan.features, plan.picker.agreements, NamedDirections(), None, subject.options.table
    )
    fits = grouping.attributes["fit"].to_dict()
    described = [
        {
            "members": members,
            "share": sum(subject.weights.get(member, 0) for member in members),
            "reliability": grouping.reliability[name],
            "loose": [member for member in members if fits[member] < _GOOD_FIT],
        }
        for name, members in grouping.groups.items()
    ]
    agreement = grouping.agreement
    grid = None
    if len(agreement) <= _MOST_IN_GRID:
        grid = list(zip(agreement.index, agreement.to_numpy().tolist(), strict=True))
    return {
        "groups": described,
        "in_use": sum(group["share"] > 0 for group in described),
        "outside": list(grouping.attributes.index[grouping.attributes["group"].isna()]),
        "grid": grid,
    }


def run_audit(subject: ReportContext) -> Audit | None:
    if subject.ranking.method != "framework" or len(subject.formula.names) > _MOST_AUDITED:
        return None
    return audit_index(subject.index, subject.options, for_readers=True)


def build_audit_section(subject: ReportContext, result: Audit | None) -> dict[str, Any] | None:
    if result is None:
        return None
    figures = to_json_records(result.groups)
    width = subject.formula.scorer.n_indicators
    groups = [part for part in flatten_outline(subject.outline) if part.members]
    return {
        "kinds": result._structured_findings,
        "groups": [(part, figures[part.node - width]["reliability_of_members"]) for part in groups],
        "top_depth": subject.outline[0].depth,
    }


def build_certainty_section(subject: ReportContext) -> dict[str, Any] | None:
    ranking = subject.ranking
    if np.isnan(subject.index.ranks[subject.latest_rows]).all():
        return None
    columns = (
        subject.indicator_indices[:_MOST_LEFT_OUT] if len(subject.indicator_indices) > 1 else []
    )
    moves = subject.index.compute_leave_one_out_shifts(columns).fillna(0)
    moves["title"] = [subject.indicators[column].title for column in columns]
    widths = None
    if "rank_low" in ranking.table:
        table = ranking.table.iloc[subject.latest_rows]
        widths = (table["rank_high"] - table["rank_low"] + 1).dropna().astype(int)
    return {
        "draws": ranking.provenance["options"]["intervals"],
        "covered": [_TRIED[kind] for kind in ranking.varied],
        "usual_width": None if widths is None else math.ceil(widths.median()),
        "widest": None if widths is None else widths.max(),
        "moves": to_json_records(moves.sort_values("mean", ascending=False, kind="stable")),
        "cut": len(subject.indicator_indices) - len(columns) if columns else 0,
    }


def build_comparison_section(subject: ReportContext) -> dict[str, Any] | None:
    compared = subject.ranking.comparison
    if compared is None:
        return None
    moves = compared.moves.assign(
        id=format_row_labels(compared.moves),
        on_page=subject.index.ranks[compared._moved_rows].astype(int),
        printed=subject.format_published_ranks(compared._moved_rows),
    )
    figure = round(compared.spearman, 3)  # as it is shown
    return {
        "name": compared.name,
        "rows": compared.rows,
        "spearman": figure,
        "word": "close" if figure >= 0.9 else "broadly alike" if figure >= 0.7 else "different",
        "moves": to_json_records(moves),
    }
