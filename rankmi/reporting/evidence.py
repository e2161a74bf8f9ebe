"""Why to believe the ranking: its groups or its audit, its intervals, and any comparison."""

from typing import Any

import numpy as np

from rankmi.ranking.audit import audit_of
from rankmi.ranking.draws import COVERED
from rankmi.reporting.subject import Subject
from rankmi.results import records
from rankmi.selection.groups import GroupsOptions, grouping_of
from rankmi.selection.named import Named
from rankmi.views.text import shown_labels

_MOST_GROUPED, _MOST_AUDITED, _MOST_IN_GRID, _MOST_LEFT_OUT = 2_000, 500, 24, 40


def groups(subject: Subject) -> dict[str, Any] | None:
    if subject.index.weighing is None:
        return None
    decision = subject.index.weighing.decision
    if decision.attributes.target or len(decision.attributes.names) > _MOST_GROUPED:
        return None
    grouping = grouping_of(
        decision.attributes, decision.picker.agreements, Named({}, None), GroupsOptions()
    )
    shares = {
        name: sum(subject.weights.get(m, 0) for m in members)
        for name, members in grouping.groups.items()
    }
    grid = grouping.agreement if len(grouping.agreement) <= _MOST_IN_GRID else None
    return {
        "groups": [
            {"members": members, "share": shares[name], "reliability": grouping.reliability[name]}
            for name, members in grouping.groups.items()
        ],
        "in_use": sum(share > 0 for share in shares.values()),
        "outside": list(grouping.attributes.index[grouping.attributes["group"].isna()]),
        "grid": None
        if grid is None
        else list(zip(grid.index, grid.to_numpy().tolist(), strict=True)),
    }


def audit(subject: Subject) -> dict[str, Any] | None:
    if subject.ranking.method != "framework" or len(subject.formula.names) > _MOST_AUDITED:
        return None
    result = audit_of(subject.index, subject.options)
    return {"findings": result.findings, "groups": records(result.groups)}


def certainty(subject: Subject) -> dict[str, Any] | None:
    ranking, index = subject.ranking, subject.index
    if np.isnan(index.ranks).all():
        return None
    columns = subject.columns[:_MOST_LEFT_OUT] if len(subject.columns) > 1 else []
    moves = index.moves_without(columns).fillna(0)
    moves["name"] = [str(subject.formula.names[column]) for column in columns]
    table, has_intervals = ranking.table.iloc[subject.rows], "rank_low" in ranking.table
    return {
        "draws": ranking.provenance["options"]["intervals"],
        "covered": [COVERED[kind] for kind in ranking.varied],
        "usual_width": (table["rank_high"] - table["rank_low"] + 1).astype(float).median()
        if has_intervals
        else None,
        "moves": records(moves.sort_values("mean", ascending=False, kind="stable")),
        "cut": len(subject.columns) - len(columns) if columns else 0,
    }


def comparison(subject: Subject) -> dict[str, Any] | None:
    compared = subject.ranking.comparison
    if compared is None:
        return None
    moves = records(compared.moves.assign(id=shown_labels(compared.moves)))
    return {
        "name": compared.name,
        "rows": compared.rows,
        "spearman": compared.spearman,
        "moves": moves,
    }
