"""A framework's columns on how values become scores: goalposts, transforms and aggregates."""

import math
import re
from dataclasses import dataclass
from typing import Any, get_args

from rankmi.heuristics.cells import YES_OR_NO, is_gap
from rankmi.names import folded, quoted
from rankmi.ranking.frameworks.cell_numbers import Figures, unit_of
from rankmi.ranking.frameworks.sheet import Line, Sheet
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


def treatments_of(sheet: Sheet) -> list[dict[str, Any]]:
    """For each line, its filled cells, read, by field."""
    figures = Figures.of([line.get(end) for line in sheet.lines for end in _ENDS], sheet.sep)
    groups = {line.cells.get("group", "") for line in sheet.lines}
    treatments = []
    for line in sheet.lines:
        filled = [field for field in _WANTED if not is_gap(line.get(field))]
        read = {field: _cell(line, field, figures, groups) for field in filled}
        if unread := [field for field in filled if read[field] is None]:
            raise line.fault(_problem(line, unread[0], groups))
        treatments.append(read)
    return treatments


def _cell(line: Line, field: str, figures: Figures, groups: set[str]) -> Any:
    """None if it cannot be used."""
    word = folded(line.get(field))
    word = _SYNONYMS.get(word, word)
    if _is_misplaced(line, field, groups):
        return None
    if field == "aggregate":
        return word if word in get_args(Aggregate) else None
    if field == "transform":
        return word if word in TRANSFORMS else None
    if percentile := _PERCENTILE.fullmatch(word):
        return Goalpost(float(percentile[1].replace(",", ".")), is_percentile=True)
    number = figures.read(line, field, may_be_large=True)
    return Goalpost(number) if math.isfinite(number) and unit_of(word) != YES_OR_NO else None


def _is_misplaced(line: Line, field: str, groups: set[str]) -> bool:
    name = line.cells["name"]
    if field == "aggregate":
        return folded(name) not in map(folded, groups)
    return name in groups


def _problem(line: Line, field: str, groups: set[str]) -> str:
    name = quoted(line.cells["name"])
    if _is_misplaced(line, field, groups):
        owner = "a group" if field == "aggregate" else "an attribute"
        return f"{name} has a cell under {field}, which only {owner} can have."
    return f"the {field} of {name} must be {_WANTED[field]}, not {quoted(line.get(field))}."
