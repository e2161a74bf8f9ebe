"""Prepare the report's opening summary: who ranks first, on what grounds, and with what caveats."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.ties import rank_scores
from rankmi.directions.named import resolve_named_directions
from rankmi.messages import COMPARISON_KEY
from rankmi.names import as_list, find_exact_matches
from rankmi.output.report.context import ReportContext
from rankmi.output.report.outline import OutlineItem
from rankmi.ranking.frameworks.audit import Audit
from rankmi.ranking.scoring.indicator import get_title
from rankmi.results import to_json_records

_MAX_NAMED = 3  # rows or indicators in one sentence
_MAX_TOP_LEVEL_ITEMS = 6  # A longer list of the parts of the index is left out.
_LEADING_SHARE = 0.2  # This share of the ranked rows counts as the top of the list.
_LEAD_DECIMALS = 12  # A lead that is smaller than this is a rounding error.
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
        "first_means": (context.first_means or "").strip().rstrip("."),
        "traits": _find_leading_traits(context, ranked_rows),
        "period": periods[-1] if periods else None,
        "titles_by_period_range": _group_by_period_range(context),
        "n_indicators": len(indicators),
        "top_level": context.outline if shows_top_level else [],
        "heaviest": _find_heaviest(indicators),
        "max_percent": math.ceil(round(100 * max(shares, default=0), _LEAD_DECIMALS)),
        "n_with_top_share": sum(math.isclose(share, shares[0]) for share in shares),
        "movers": _describe_movers(context),
        "row_filters": public_filters,
        "has_withheld_filter": len(public_filters) < len(filters),
        "n_aggregates": len(set(context.index.table.left_out_aggregates.values())),
        "n_rows_left_out": context.index.table.rows_left_out,
        "complete_rows_only": context.options.table.missing == "drop",
        "direction_source": _find_direction_source(context),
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


def _find_leading_traits(context: ReportContext, ranked_rows: Array) -> list[OutlineItem]:
    """Return the few indicators that do most to set the first rows apart from the rest.

    They are measured, since the first rows need not do well on an indicator with a large weight.
    """
    if not len(ranked_rows):
        return []
    ranks = context.index.ranks[ranked_rows]
    last_leader = math.ceil(_LEADING_SHARE * len(ranks)) - 1
    n_leaders = np.count_nonzero(ranks <= ranks[last_leader])  # A tie is not split.
    normalised = pd.DataFrame(
        context.index.data.normalised[np.ix_(np.array(context.indicator_indices), ranked_rows)]
    )
    leads = normalised.iloc[:, :n_leaders].mean(axis=1) - normalised.mean(axis=1)
    indicators = list(context.indicators.values())
    contributions = (leads * [item.share for item in indicators]).round(_LEAD_DECIMALS)
    largest = contributions[contributions > 0].nlargest(_MAX_NAMED)
    return [indicators[position] for position in largest.index]


def _describe_movers(context: ReportContext) -> dict[str, Any] | None:
    """Return the rows that rose and fell most from the first period to the last, like for like."""
    periods = context.ranking.periods
    if len(periods) < 2:
        return None
    # Both ranks are counted among the rows of both periods, so that their difference is the move.
    moves = context.like_for_like
    before = rank_scores(-moves["first"].to_numpy(float)).astype(int)
    moves = moves.assign(before=before, after=before - moves["gained"])

    def find_largest_moves(sign: int) -> list[dict[str, Any]]:
        distances = sign * moves["gained"]
        rows = distances[distances > 0].nlargest(_MAX_NAMED).index
        labels = context.format_labels(rows.to_numpy())
        return to_json_records(moves.loc[rows].assign(name=labels))

    def count_ranked(period: int) -> int:
        return int(np.count_nonzero(context.index.ranks[context.index.periods.members[period]] > 0))

    return {
        "periods": periods,
        "n_rows": len(moves),
        "n_left": count_ranked(0) - len(moves),
        "n_joined": count_ranked(-1) - len(moves),
        "rose": find_largest_moves(1),
        "fell": find_largest_moves(-1),
    }


def _find_direction_source(context: ReportContext) -> str | None:
    """Return the key of the template's sentence on who decided which way the indicators count."""
    if context.options.basis is not None:
        return "basis"
    plan = context.plan
    if plan is None:
        return None
    named = resolve_named_directions(plan.features, context.options.table.request).features
    if set(context.weights) <= {plan.features.names[feature] for feature in named}:
        return "author"
    return "target" if plan.orientation.reason == "target" else "anchor"


def _describe_anchor(context: ReportContext) -> dict[str, Any] | None:
    """Return the column that set the ranking's direction. Its name is None if it is not shown."""
    if context.ranking.method == "framework":
        return None
    anchor = context.ranking.orientation
    titles = {indicator.name: get_title(indicator) for indicator in context.formula.indicators}
    is_in_table = anchor.name in titles or anchor.name in context.index.table.frame.columns
    is_shown = is_in_table and anchor.name not in context.withheld_columns
    return {
        "name": titles.get(anchor.name, anchor.name) if is_shown else None,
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
