"""Prepare the report's opening summary: who ranks first, on what grounds, and with what caveats."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from rankmi.messages import COMPARISON_KEY
from rankmi.names import as_list, find_exact_matches
from rankmi.output.report.context import ReportContext
from rankmi.output.report.outline import OutlineItem
from rankmi.ranking.frameworks.audit import Audit
from rankmi.ranking.scoring.indicator import get_title
from rankmi.results import to_json_records

_MAX_NAMED = 3  # rows or indicators in one sentence
_MAX_TOP_LEVEL_ITEMS = 6  # A longer list of the parts of the index is left out.
_OPERATOR_WORDS = {"<": "under ", "<=": "at most ", ">": "over ", ">=": "at least "}


def build_headline(context: ReportContext, audit: Audit | None) -> dict[str, Any]:
    """Return the data for `headline.html`."""
    ranks = context.index.ranks[context.latest_rows]
    ranked_rows = context.latest_rows[ranks > 0]
    periods = context.ranking.periods
    indicators = list(context.indicators.values())
    shares = [indicator.share for indicator in indicators]
    shows_top_level = context.groups and len(context.outline) <= _MAX_TOP_LEVEL_ITEMS
    source = context.index.table.source
    filters = _describe_row_filters(source.where) if source else []
    excluded = list(context.index.table.withheld)
    public_filters = [one for one in filters if not find_exact_matches([one[0]], excluded)]
    return {
        "n_ranked": len(ranked_rows),
        "n_ranked_first": int(np.count_nonzero(ranks == 1)),
        "top_labels": context.format_labels(ranked_rows[:_MAX_NAMED]),
        "period": periods[-1] if periods else None,
        "titles_by_period_range": _group_by_period_range(context),
        "n_indicators": len(indicators),
        "top_level": context.outline if shows_top_level else [],
        "heaviest": _find_heaviest(indicators),
        "top_share": shares[0] if shares else None,
        "n_with_top_share": sum(math.isclose(share, shares[0]) for share in shares),
        "movers": _describe_movers(context),
        "row_filters": public_filters,
        "has_withheld_filter": len(public_filters) < len(filters),
        "n_aggregates": len(set(context.index.table.left_out_aggregates.values())),
        "n_rows_left_out": context.index.table.rows_left_out,
        "complete_rows_only": context.options.table.missing == "drop",
        "group": context.options.group,
        "anchor": _describe_anchor(context),
        "conflicting": _find_conflicting_titles(context, audit),
    }


def _find_heaviest(indicators: list[OutlineItem]) -> list[OutlineItem]:
    """Return the first few indicators, except any that tie in weight with one that is cut off."""
    if len(indicators) <= _MAX_NAMED:
        return indicators
    next_share = indicators[_MAX_NAMED].share
    return [item for item in indicators[:_MAX_NAMED] if not math.isclose(item.share, next_share)]


def _group_by_period_range(context: ReportContext) -> dict[str, list[Any]]:
    """Return the indicators' titles by the periods that `latest` took their values from."""
    period_ranges = context.index.table.period_ranges
    titles = defaultdict(list)
    for indicator in context.formula.indicators:
        if indicator.name in period_ranges and indicator.name not in context.withheld_columns:
            titles[period_ranges[indicator.name]].append(get_title(indicator))
    return dict(titles)


def _describe_movers(context: ReportContext) -> dict[str, Any] | None:
    """Return the rows that rose and fell most from the first period to the last, like for like."""
    periods = context.ranking.periods
    if len(periods) < 2:
        return None
    moves = context.like_for_like
    last_ranks = context.index.ranks[moves.index.to_numpy(int)].astype(int)
    moves = moves.assign(last=last_ranks)

    def find_largest_moves(sign: int) -> list[dict[str, Any]]:
        distances = sign * moves["gained"]
        rows = distances[distances > 0].nlargest(_MAX_NAMED).index
        labels = context.format_labels(rows.to_numpy())
        return to_json_records(moves.loc[rows].assign(name=labels))

    # When rows join or leave, the change in a row's rank differs from its like-for-like move.
    rank_changes = moves["first"] - moves["last"]
    return {
        "periods": periods,
        "n_rows": len(moves),
        "rose": find_largest_moves(1),
        "fell": find_largest_moves(-1),
        "ranks_differ": bool((rank_changes != moves["gained"]).any()),
    }


def _describe_anchor(context: ReportContext) -> dict[str, Any] | None:
    """Return the column that set the ranking's direction. Its name is None if it is withheld."""
    if context.ranking.method == "framework":
        return None
    anchor = context.ranking.orientation
    titles = {indicator.name: get_title(indicator) for indicator in context.formula.indicators}
    is_withheld = anchor.name in context.withheld_columns
    return {
        "name": None if is_withheld else titles.get(anchor.name, anchor.name),
        "direction": anchor.direction,
        "reason": anchor.reason,
    }


def _find_conflicting_titles(context: ReportContext, audit: Audit | None) -> list[str]:
    """Return the titles of a framework's indicators that run against the rest of their group."""
    if audit is None:
        return []
    flags = audit.attributes["flags"]
    return [item.title for node, item in context.indicators.items() if "conflicts" in flags[node]]


def _describe_row_filters(where: Any) -> list[tuple[Any, str, list[Any]]]:
    """Return the column, the words for the operator, and the values of each `where` condition."""
    filters = []
    for key, values in (where or {}).items():
        if comparison := COMPARISON_KEY.fullmatch(str(key)):
            column = comparison[1]
            operator_words = _OPERATOR_WORDS[comparison[2]]
            filters += [(column, operator_words, [value]) for value in as_list(values)]
        else:
            filters.append((key, "", as_list(values)))
    return filters
