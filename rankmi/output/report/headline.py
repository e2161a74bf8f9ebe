"""The finding, in a few true sentences, and what puts it in doubt."""

import math
from typing import Any

import numpy as np

from rankmi.messages import COMPARISON_KEY
from rankmi.names import as_list
from rankmi.output.report.context import ReportContext
from rankmi.output.report.outline import OutlineItem
from rankmi.ranking.frameworks.audit import Audit
from rankmi.ranking.scoring.indicator import get_title
from rankmi.results import to_json_records

_MOST_NAMED = 3
_MOST_JOINED = 6
_SIGNS = {"<": "under ", "<=": "at most ", ">": "over ", ">=": "at least "}


def build_headline(subject: ReportContext, audit: Audit | None) -> dict[str, Any]:
    ranks = subject.index.ranks[subject.latest_rows]
    attributes = list(subject.indicators.values())
    source = subject.index.table.source
    joins_groups = subject.groups and len(subject.outline) <= _MOST_JOINED
    return {
        "ranked": int(np.count_nonzero(ranks > 0)),
        "leaders": int(np.count_nonzero(ranks == 1)),
        "first": subject.format_labels(subject.latest_rows[ranks > 0][:_MOST_NAMED]),
        "period": subject.ranking.periods[-1] if subject.ranking.periods else None,
        "count": len(attributes),
        "joined": subject.outline if joins_groups else [],
        "heaviest": _heaviest(attributes),
        "top_share": attributes[0].share if attributes else None,
        "level_at_top": sum(math.isclose(one.share, attributes[0].share) for one in attributes),
        "movers": _movers(subject),
        "where": _conditions(source.where) if source else [],
        "rows_left_out": subject.index.table.rows_left_out,
        "complete_rows_only": subject.options.table.missing == "drop",
        "group": subject.options.group,
        "turn": _turn(subject),
        "opposed": _opposed(subject, audit),
    }


def _heaviest(attributes: list[OutlineItem]) -> list[OutlineItem]:
    """A few, and none that is only as heavy as one that goes unnamed."""
    if len(attributes) <= _MOST_NAMED:
        return attributes
    unnamed = attributes[_MOST_NAMED].share
    return [one for one in attributes[:_MOST_NAMED] if not math.isclose(one.share, unnamed)]


def _movers(subject: ReportContext) -> dict[str, Any] | None:
    """From the first period to the last, among the rows that are ranked in both."""
    periods = subject.ranking.periods
    if len(periods) < 2:
        return None
    moves = subject.like_for_like
    moves = moves.assign(last=subject.index.ranks[moves.index.to_numpy(int)].astype(int))

    def furthest(sign: int) -> list[dict[str, Any]]:
        places = sign * moves["gained"]
        rows = places[places > 0].nlargest(_MOST_NAMED).index
        return to_json_records(moves.loc[rows].assign(name=subject.format_labels(rows.to_numpy())))

    return {
        "periods": periods,
        "rows": len(moves),
        "rose": furthest(1),
        "fell": furthest(-1),
        "ranks_differ": bool((moves["first"] - moves["last"] != moves["gained"]).any()),
    }


def _turn(subject: ReportContext) -> dict[str, Any] | None:
    turn = subject.ranking.orientation
    if subject.ranking.method == "framework":
        return None
    titles = {indicator.name: get_title(indicator) for indicator in subject.formula.indicators}
    name = None if turn.name in subject.withheld_columns else titles.get(turn.name, turn.name)
    return vars(turn) | {"name": name}


def _opposed(subject: ReportContext, audit: Audit | None) -> list[Any]:
    """The attributes whose direction in a framework runs against the rest of their group."""
    if audit is None:
        return []
    flags = audit.attributes["flags"]
    return [part.title for node, part in subject.indicators.items() if "conflicts" in flags[node]]


def _conditions(given: Any) -> list[tuple[Any, str, list[Any]]]:
    """Each one's column, the words for its sign, and its values."""
    conditions = []
    for key, values in (given or {}).items():
        if comparison := COMPARISON_KEY.fullmatch(str(key)):
            conditions += [(comparison[1], _SIGNS[comparison[2]], [v]) for v in as_list(values)]
        else:
            conditions.append((key, "", as_list(values)))
    return conditions
