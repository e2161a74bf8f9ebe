"""Why to believe the ranking: its groups or its audit, its intervals, and any comparison."""

import math
from typing import Any

import numpy as np

from rankmi.directions.named import Named
from rankmi.output.report.outline import flattened
from rankmi.output.report.subject import Subject
from rankmi.ranking.frameworks.audit import Audit, audit_of
from rankmi.ranking.scoring.draws import COVERED
from rankmi.results import records
from rankmi.selection.grouping.groups import grouping_of
from rankmi.text import shown_labels

_MOST_GROUPED = 2_000
_MOST_AUDITED = 500
_MOST_IN_GRID = 24
_MOST_LEFT_OUT = 40
_GOOD_FIT = 0.5
_TRIED = COVERED | {"rows": "the weights that a random half of the rows leads to"}


def groups(subject: Subject) -> dict[str, Any] | None:
    plan = subject.plan
    if plan is None or plan.attributes.target or len(plan.attributes.names) > _MOST_GROUPED:
        return None
    grouping = grouping_of(
        plan.attributes, plan.picker.agreements, Named(), None, subject.options.table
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


def audit_for(subject: Subject) -> Audit | None:
    if subject.ranking.method != "framework" or len(subject.formula.names) > _MOST_AUDITED:
        return None
    return audit_of(subject.index, subject.options, for_readers=True)


def audit(subject: Subject, result: Audit | None) -> dict[str, Any] | None:
    if result is None:
        return None
    figures = records(result.groups)
    width = subject.formula.scorer.width
    groups = [part for part in flattened(subject.outline) if part.members]
    return {
        "kinds": result.kinds,
        "groups": [(part, figures[part.node - width]["reliability_of_members"]) for part in groups],
        "top_depth": subject.outline[0].depth,
    }


def certainty(subject: Subject) -> dict[str, Any] | None:
    ranking = subject.ranking
    if np.isnan(subject.index.ranks[subject.rows]).all():
        return None
    columns = subject.columns[:_MOST_LEFT_OUT] if len(subject.columns) > 1 else []
    moves = subject.index.moves_without(columns).fillna(0)
    moves["title"] = [subject.attributes[column].title for column in columns]
    widths = None
    if "rank_low" in ranking.table:
        table = ranking.table.iloc[subject.rows]
        widths = (table["rank_high"] - table["rank_low"] + 1).dropna().astype(int)
    return {
        "draws": ranking.provenance["options"]["intervals"],
        "covered": [_TRIED[kind] for kind in ranking.varied],
        "usual_width": None if widths is None else math.ceil(widths.median()),
        "widest": None if widths is None else widths.max(),
        "moves": records(moves.sort_values("mean", ascending=False, kind="stable")),
        "cut": len(subject.columns) - len(columns) if columns else 0,
    }


def comparison(subject: Subject) -> dict[str, Any] | None:
    compared = subject.ranking.comparison
    if compared is None:
        return None
    moves = compared.moves.assign(
        id=shown_labels(compared.moves),
        on_page=subject.index.ranks[compared.movers].astype(int),
        printed=subject.published(compared.movers),
    )
    figure = round(compared.spearman, 3)  # as it is shown
    return {
        "name": compared.name,
        "rows": compared.rows,
        "spearman": figure,
        "word": "close" if figure >= 0.9 else "broadly alike" if figure >= 0.7 else "different",
        "moves": records(moves),
    }
