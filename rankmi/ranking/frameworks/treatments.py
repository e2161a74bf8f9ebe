"""A framework's columns on how values become scores: goalposts, transforms and aggregates."""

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
_WANTED = {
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
_ENDS = ("worst", "best", "lower", "upper")


@dataclass(frozen=True)
class Goalpost:
    number: float
    is_percentile: bool = False


def parse_treatments(sheet: FrameworkSheet) -> list[dict[str, Any]]:
    """For each line, its filled cells, read, by field."""
    figures = NumberParser.from_cells(
        [line.get(end) for line in sheet.lines for end in _ENDS], sheet.sep
    )
    groups = {line.cells.get("group", "") for line in sheet.lines}
    treatments = []
    for line in sheet.lines:
        filled = [field for field in _WANTED if not is_missing_marker(line.get(field))]
        read = {field: _cell(line, field, figures, groups) for field in filled}
        if unread := [field for field in filled if read[field] is None]:
            raise line.make_error(_problem(line, unread[0], groups))
        treatments.append(read)
    return treatments


def _cell(line: FrameworkLine, field: str, figures: NumberParser, groups: set[str]) -> Any:
    """None if it cannot be used."""
    word = normalise_name(line.get(field))
    word = _SYNONYMS.get(word, word)
    if _is_misplaced(line, field, groups):
        return None
    if field == "aggregate":
        return word if word in get_args(Aggregate) else None
    if field == "transform":
        return word if word in TRANSFORMS else None
    if percentile := _PERCENTILE.fullmatch(word):
        return Goalpost(float(percentile[1].replace(",", ".")), is_percentile=True)
    number = figures.parse(line, field, may_be_large=True)
    return Goalpost(number) if math.isfinite(number) and find_unit(word) != YES_OR_NO else None


def _is_misplaced(line: FrameworkLine, field: str, groups: set[str]) -> bool:
    name = line.cells["name"]
    if field == "aggregate":
        return normalise_name(name) not in map(normalise_name, groups)
    return name in groups


def _problem(line: FrameworkLine, field: str, groups: set[str]) -> str:
    name = quote_text(line.cells["name"])
    if _is_misplaced(line, field, groups):
        owner = "a group" if field == "aggregate" else "an attribute"
        return f"{name} has a cell under {field}, which only {owner} can have."
    return f"the {field} of {name} must be {_WANTED[field]}, not {quote_text(line.get(field))}."
