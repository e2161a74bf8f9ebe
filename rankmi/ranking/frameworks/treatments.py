"""Parse a framework's treatments: its goalposts, transforms and aggregation methods."""

import math
import re
from dataclasses import dataclass
from typing import Any, get_args

from rankmi.heuristics.cells import YES_OR_NO, is_missing_marker
from rankmi.names import normalise_name, quote_text
from rankmi.ranking.frameworks.cell_numbers import NumberParser, find_unit
from rankmi.ranking.frameworks.sheet import FrameworkLine, FrameworkSheet
from rankmi.ranking.scoring.indicator import TRANSFORMS
from rankmi.ranking.scoring.rules import Aggregate

_PERCENTILE = re.compile(r"p ?(100|\d\d?([.,]\d+)?)")
_GOALPOST_FIELDS = ("worst", "best", "lower", "upper")
# Each field that holds a treatment, with the words that describe its valid values in an error.
_VALID_VALUES = {
    "worst": "a number, or a percentile such as p5",
    "best": "a number, or a percentile such as p95",
    "lower": "a number",
    "upper": "a number",
    "transform": " or ".join(TRANSFORMS),
    "aggregate": " or ".join(get_args(Aggregate)),
}
_SYNONYMS = {
    "ln": "log",
    **dict.fromkeys(["geomean", "gmean", "geometric mean"], "geometric"),
    **dict.fromkeys(["amean", "arithmetic", "average"], "mean"),
}


@dataclass(frozen=True)
class Goalpost:
    """One end of an indicator's scale: a value, or a percentile of the data from 0 to 100."""

    number: float
    is_percentile: bool = False


def parse_treatments(sheet: FrameworkSheet) -> list[dict[str, Any]]:
    """Return a dictionary for each line, with the parsed value of each treatment that it gives.

    The value is a `Goalpost` for "worst", "best", "lower" and "upper", and a string for "transform"
    and "aggregate".
    """
    goalpost_cells = [line.get(field) for line in sheet.lines for field in _GOALPOST_FIELDS]
    parser = NumberParser.from_cells(goalpost_cells, sheet.sep)
    group_names = {line.cells.get("group", "") for line in sheet.lines}
    treatments = []
    for line in sheet.lines:
        fields = [field for field in _VALID_VALUES if not is_missing_marker(line.get(field))]
        treatment = {field: _parse_cell(line, field, parser, group_names) for field in fields}
        for field, value in treatment.items():
            if value is None:
                raise line.make_error(_describe_invalid_cell(line, field, group_names))
        treatments.append(treatment)
    return treatments


def _parse_cell(
    line: FrameworkLine, field: str, parser: NumberParser, group_names: set[str]
) -> Goalpost | str | None:
    """Return the value of a cell, or None if it is invalid."""
    if _is_on_wrong_kind_of_line(line, field, group_names):
        return None
    text = normalise_name(line.get(field))
    text = _SYNONYMS.get(text, text)
    if field == "aggregate":
        return text if text in get_args(Aggregate) else None
    if field == "transform":
        return text if text in TRANSFORMS else None
    if percentile := _PERCENTILE.fullmatch(text):
        return Goalpost(float(percentile[1].replace(",", ".")), is_percentile=True)
    number = parser.parse(line, field, may_be_large=True)
    # The parser reads "yes" and "no" as numbers, but they make no sense as goalposts.
    is_valid = math.isfinite(number) and find_unit(text) != YES_OR_NO
    return Goalpost(number) if is_valid else None


def _is_on_wrong_kind_of_line(line: FrameworkLine, field: str, group_names: set[str]) -> bool:
    """Return whether an indicator has an aggregate, or a group has a goalpost or a transform."""
    name = line.cells["name"]
    if field == "aggregate":
        return normalise_name(name) not in map(normalise_name, group_names)
    return name in group_names


def _describe_invalid_cell(line: FrameworkLine, field: str, group_names: set[str]) -> str:
    name = quote_text(line.cells["name"])
    if _is_on_wrong_kind_of_line(line, field, group_names):
        owner = "a group" if field == "aggregate" else "an indicator"
        return (
            f"{name} has a value in the column {field}, which only {owner} can have. "
            "Leave that cell blank."
        )
    found = quote_text(line.get(field))
    return f"the column {field} of {name} must hold {_VALID_VALUES[field]}, not {found}."
