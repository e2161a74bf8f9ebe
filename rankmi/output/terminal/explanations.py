"""The terminal view of `rankmi explain`: what each indicator contributes to one row's score."""

import math
from typing import Any

import pandas as pd

from rankmi.output.terminal.tables import (
    MAX_CELL_WIDTH,
    Lines,
    TableColumns,
    build_table,
    footnote,
    format_numbers,
    text_line,
)
from rankmi.ranking.explanations.explanation import Explanation, RankedRow
from rankmi.ranking.scoring.indicator import Indicator, get_title
from rankmi.text import format_all_digits, format_value, truncate_middle

_ARROWS = {1: "↑", -1: "↓"}
_TO_MOVE_UP = "to move up"
_OUT_OF_REACH = "out of reach"
_NOT_ALONE = "not alone"
_RATIO_DIGITS = 4
# An indicator that is a ratio has one denominator for each of the rows that are shown. This maps
# the column that holds a row's values to the index of that row's denominator.
_DENOMINATOR_INDEX = {"value": 0, "versus_value": 1}


def render_explanation(explanation: Explanation, width: int) -> Lines:
    """Yield the row's rank, a table with one line for each indicator, and the notes on it.

    If the row is compared with another row or an earlier period, the table splits the difference
    between the two scores. Otherwise it splits the row's own score.
    """
    table = explanation.attributes
    yield text_line(_describe_rank(explanation._ranked_row), "bold")
    if explanation.versus:
        yield text_line(_describe_rank(explanation.versus))
        table = table.sort_values("difference", ascending=False)
    columns = _build_columns(table, explanation)
    yield build_table(columns, width, "indicator")

    yield footnote("↑ means that a higher value raises the score, and ↓ that a lower value does.")
    yield from _render_denominators(table, explanation)
    if explanation.versus:
        yield from _render_missing_note(table, explanation)
    if _TO_MOVE_UP in columns:
        has_ratios = any(explanation._denominators.get(name) for name in table["name"])
        yield from _render_move_up_legend(columns[_TO_MOVE_UP], has_ratios)
    if explanation.groups:
        yield text_line(_describe_group_scores(explanation))
    yield from map(text_line, explanation._footnotes())


def _describe_rank(row: RankedRow) -> str:
    period = "" if row.period is None else f" in {row.period}"
    if row.rank is None:
        return f"{row.name} is not ranked{period}, because it has too many missing values"
    return f"{row.name} has rank {row.rank:,}{period}, with a score of {row.score:.4f}"


def _build_columns(table: pd.DataFrame, explanation: Explanation) -> TableColumns:
    columns: TableColumns = {
        "indicator": [_describe_indicator(explanation._indicators[name]) for name in table["name"]],
        "value": _format_values(table, "value", explanation),
    }
    if explanation.versus:
        is_earlier_period = explanation.places is not None
        heading = "earlier" if is_earlier_period else "other row"
        columns[heading] = _format_values(table, "versus_value", explanation)
        columns["difference"] = _format_differences(table, explanation)
    else:
        columns["normalised"] = format_numbers(table["standing"], ".2f")
        columns["weight"] = format_numbers(table["weight"], ".1%")
        columns["contribution"] = format_numbers(table["contribution"], ".4f")
    if explanation.rank is not None and explanation.rank > 1:
        records = table.to_dict("records")
        columns[_TO_MOVE_UP] = [_format_value_to_move_up(record, explanation) for record in records]
    return columns


def _describe_indicator(indicator: Indicator) -> str:
    """Return the indicator's title, with its unit, its denominator and its direction."""
    description = get_title(indicator)
    if indicator.unit:
        description += f" ({indicator.unit})"
    if indicator.per is not None and not indicator.unit_names_denominator:
        description += f" per {indicator.per}"
    return f"{description} {_ARROWS[indicator.direction]}"


def _format_values(table: pd.DataFrame, column: str, explanation: Explanation) -> list[str]:
    """Return the values that were scored. A ratio is followed by its raw value in brackets."""
    texts = []
    for name, value in zip(table["name"], table[column], strict=True):
        denominators = explanation._denominators.get(name)
        if denominators is None or not isinstance(value, float):
            texts.append(format_value(value))
        elif math.isnan(value):
            texts.append("-")
        else:
            ratio = value / denominators[_DENOMINATOR_INDEX[column]]
            texts.append(f"{format_value(ratio, _RATIO_DIGITS)} ({format_value(value)})")
    return texts


def _render_denominators(table: pd.DataFrame, explanation: Explanation) -> Lines:
    """Yield a line that gives the denominators, if any indicator is a ratio."""
    values_by_denominator = {}
    for name in table["name"]:
        if values := explanation._denominators.get(name):
            values_by_denominator[explanation._indicators[name].per] = values
    if values_by_denominator:
        descriptions = [
            f"{denominator} {' and '.join(map(format_value, values))}"
            for denominator, values in values_by_denominator.items()
        ]
        yield text_line(f"Raw values are in brackets. Divided by: {'; '.join(descriptions)}")


def _find_one_sided_missing(table: pd.DataFrame, explanation: Explanation) -> pd.Series:
    """Return, for each indicator, whether its difference arises because just one row lacks it."""
    denominators = explanation._denominators

    def find_missing(column: str) -> pd.Series:
        index = _DENOMINATOR_INDEX[column]
        lacks_denominator = [
            name in denominators and pd.isna(denominators[name][index]) for name in table["name"]
        ]
        return table[column].isna() | pd.Series(lacks_denominator, table.index, dtype=bool)

    return (find_missing("value") != find_missing("versus_value")) & table["difference"].notna()


def _format_differences(table: pd.DataFrame, explanation: Explanation) -> list[str]:
    differences = format_numbers(table["difference"], "+.4f")
    pairs = zip(differences, _find_one_sided_missing(table, explanation), strict=True)
    return [f"missing {text}" if is_missing else text for text, is_missing in pairs]


def _render_missing_note(table: pd.DataFrame, explanation: Explanation) -> Lines:
    is_missing = _find_one_sided_missing(table, explanation)
    if is_missing.any():
        total = table["difference"][is_missing].sum()
        yield text_line("'missing' marks an indicator for which only one of the two has a value.")
        yield text_line(f"Missing values account for {total:+.4f} of the difference.")


def _format_value_to_move_up(record: dict[Any, Any], explanation: Explanation) -> str:
    """Format the indicator value needed to move the row up, or say why there is no such value."""
    needed = record["to_gain_a_place"]
    if record["out_of_reach"]:
        return _OUT_OF_REACH
    if pd.isna(needed):
        lacks_ratio = record["per"] is not None and pd.isna(record["ratio"])
        return "-" if pd.isna(record["value"]) or lacks_ratio else _NOT_ALONE
    is_numeric = isinstance(needed, float) and isinstance(record["value"], float)
    if not is_numeric:
        return truncate_middle(needed, MAX_CELL_WIDTH)
    return format_all_digits(explanation._rounded_gain_values[record["name"]])


def _render_move_up_legend(cells: list[str], has_ratios: bool) -> Lines:
    value = "raw value" if has_ratios else "value"
    yield footnote(
        f"'{_TO_MOVE_UP}' is the {value} at which this indicator alone would move the row up one "
        "rank, at these weights."
    )
    if _OUT_OF_REACH in cells:
        yield footnote(f"'{_OUT_OF_REACH}' means that the value lies beyond that of every row.")
    if _NOT_ALONE in cells:
        yield footnote(f"'{_NOT_ALONE}' means that no value of this indicator would be enough.")


def _describe_group_scores(explanation: Explanation) -> str:
    titles = [get_title(explanation._group_nodes[name]) for name in explanation.groups]
    scores = format_numbers(explanation.groups.values(), ".3f")
    listed = ", ".join(f"{title} {score}" for title, score in zip(titles, scores, strict=True))
    return f"Group scores: {listed}"
