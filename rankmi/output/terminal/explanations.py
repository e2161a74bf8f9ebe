"""An explanation on a terminal."""

import math
from typing import Any

import pandas as pd

from rankmi.output.terminal.tables import Lines, build_table, format_numbers, text_line
from rankmi.ranking.explanations.explanation import Explanation, RankedRow
from rankmi.ranking.scoring.indicator import Indicator, get_title
from rankmi.text import format_all_digits, format_value, truncate_middle

_ARROWS = {1: "↑", -1: "↓"}
_OUT_OF_REACH = "out of reach"
_NOT_ALONE = "not alone"


def render_explanation(explanation: Explanation, width: int) -> Lines:
    table = explanation.attributes
    versus = explanation.versus
    yield text_line(_standing(explanation._ranked_row), "bold")
    if versus:
        yield text_line(_standing(versus), "")
        table = table.sort_values("difference", ascending=False)
    indicators = [explanation._indicators[name] for name in table["name"]]
    denominators = [explanation._denominators.get(name) for name in table["name"]]

    def values(column: str, which: int) -> list[str]:
        pairs = zip(table[column], denominators, strict=True)
        return [_value(cell, None if by is None else by[which]) for cell, by in pairs]

    columns: dict[str, list[Any]] = {
        "attribute": [_heading(indicator) for indicator in indicators],
        "value": values("value", 0),
    }
    if versus:
        columns["theirs" if explanation.places is None else "then"] = values("versus_value", 1)
        columns["difference"] = _differences(table, explanation)
    else:
        columns["standing"] = format_numbers(table["standing"], ".2f")
        columns["weight"] = format_numbers(table["weight"], ".1%")
        columns["part"] = format_numbers(table["contribution"], ".4f")
    can_rise = explanation.rank is not None and explanation.rank > 1
    if can_rise:
        columns["to gain"] = [_goal(line, explanation) for line in table.to_dict("records")]
    yield build_table(columns, width, "attribute", [""] * len(table))

    yield text_line("↑ a higher value lifts a row; ↓ a lower one does.")
    yield from _on_ratios(indicators, denominators)
    if versus and (is_gap := _is_gap(table, explanation)).any():
        due = table["difference"][is_gap].sum()
        yield text_line(
            f"gap: one of the two has no value. Gaps make {due:+.4f} of the difference.", ""
        )
    if can_rise:
        yield text_line(_on_goals(columns["to gain"], any(denominators)))
    if explanation.groups:
        titles = [get_title(explanation._group_nodes[name]) for name in explanation.groups]
        scores = zip(titles, format_numbers(explanation.groups.values(), ".3f"), strict=True)
        yield text_line(
            f"Group scores: {', '.join(f'{name} {score}' for name, score in scores)}", ""
        )
    yield from (text_line(line, "") for line in explanation._footnotes())


def _standing(place: RankedRow) -> str:
    period = "" if place.period is None else f" in {place.period}"
    if place.rank is None:
        return f"{place.name} has too few values for a rank{period}"
    return f"{place.name} has rank {place.rank:,}{period}, with a score of {place.score:.4f}"


def _heading(indicator: Indicator) -> str:
    heading = get_title(indicator)
    if indicator.unit:
        heading += f" ({indicator.unit})"
    if indicator.per is not None and not indicator.unit_names_denominator:
        heading += f" per {indicator.per}"
    return f"{heading} {_ARROWS[indicator.direction]}"


def _value(cell: Any, denominator: float | None) -> str:
    """The one that was scored, and for a ratio also the cell."""
    if denominator is None or not isinstance(cell, float):
        return format_value(cell)
    return (
        "-" if math.isnan(cell) else f"{format_value(cell / denominator, 4)} ({format_value(cell)})"
    )


def _on_ratios(indicators: list[Indicator], denominators: list[list[float] | None]) -> Lines:
    pairs = zip(indicators, denominators, strict=True)
    by_name = {indicator.per: values for indicator, values in pairs if values}
    if by_name:
        each = [f"{name} {' and '.join(map(format_value, by))}" for name, by in by_name.items()]
        yield text_line(f"In brackets is the cell. Divided by: {'; '.join(each)}", "")


def _is_gap(table: pd.DataFrame, explanation: Explanation) -> pd.Series:
    def lacks(column: str, which: int) -> pd.Series:
        by = explanation._denominators
        lacks_denominator = [name in by and pd.isna(by[name][which]) for name in table["name"]]
        return table[column].isna() | pd.Series(lacks_denominator, table.index, dtype=bool)

    return (lacks("value", 0) != lacks("versus_value", 1)) & table["difference"].notna()


def _differences(table: pd.DataFrame, explanation: Explanation) -> list[str]:
    pairs = zip(
        format_numbers(table["difference"], "+.4f"), _is_gap(table, explanation), strict=True
    )
    return [f"gap {text}" if is_gap else text for text, is_gap in pairs]


def _goal(line: dict[Any, Any], explanation: Explanation) -> str:
    goal = line["to_gain_a_place"]
    if line["out_of_reach"]:
        return _OUT_OF_REACH
    if pd.isna(goal):
        lacks_ratio = line["per"] is not None and pd.isna(line["ratio"])
        return "-" if pd.isna(line["value"]) or lacks_ratio else _NOT_ALONE
    if not isinstance(goal, float) or not isinstance(line["value"], float):
        return truncate_middle(goal, 24)
    return format_all_digits(explanation._rounded_gain_values[line["name"]])


def _on_goals(goals: list[str], has_ratios: bool) -> str:
    said = "to gain: the value at which this attribute alone would gain a place, at these weights"
    said += ", in the cell's own units." if has_ratios else "."
    if _OUT_OF_REACH in goals:
        said += f" {_OUT_OF_REACH}: beyond every row's."
    if _NOT_ALONE in goals:
        said += f" {_NOT_ALONE}: no value would."
    return said
