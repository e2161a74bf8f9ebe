"""A framework's columns on how values become scores: goalposts, transforms and aggregates.

Frameworks may hold remarks under these names. Such a column is passed over, with a warning.
"""

import math
import re
from dataclasses import dataclass
from typing import Any, get_args

from rankmi.names import folded, quoted
from rankmi.ranking.frameworks.figures import Figures, unit_of
from rankmi.ranking.frameworks.sheet import Line, Sheet
from rankmi.ranking.indicator import TRANSFORMS
from rankmi.ranking.rules import Aggregate
from rankmi.tables.cells import YES_OR_NO, is_gap

_PERCENTILE = re.compile(r"p ?(100|\d\d?([.,]\d+)?)")
_WANTED = {
    "worst": "a number, or a percentile such as p5",
    "best": "a number, or a percentile such as p95",
    "transform": " or ".join(TRANSFORMS),
    "aggregate": " or ".join(get_args(Aggregate)),
}
_OTHER_END = {"worst": "best", "best": "worst"}


@dataclass(frozen=True)
class Goalpost:
    number: float
    is_percentile: bool = False


def treatments_of(sheet: Sheet) -> tuple[list[dict[str, Any]], list[str]]:
    """For each line its filled cells, read, by field; and warnings."""
    lines = sheet.lines
    figures = Figures.of([line.get(end) for line in lines for end in _OTHER_END], sheet.sep)
    groups = {line.cells.get("group", "") for line in lines}
    filled = {field: [line for line in lines if not is_gap(line.get(field))] for field in _WANTED}
    read = {
        field: {line.place: _cell(line, field, figures, groups) for line in filled[field]}
        for field in _WANTED
    }

    notes = []
    for field, values in read.items():
        bad = next((line for line in filled[field] if values[line.place] is None), None)
        if bad is None:
            continue
        problem = _problem(bad, field, groups)
        stands_alone = field in _OTHER_END and not any(read[_OTHER_END[field]].values())
        if any(values.values()) and not stands_alone:
            raise bad.fault(problem)
        notes.append(
            f"The framework's column {quoted(field)} is passed over as remarks: in {bad.place}, "
            f"{problem}"
        )
        values.clear()
    return [{field: read[field].get(line.place) for field in read} for line in lines], notes


def _cell(line: Line, field: str, figures: Figures, groups: set[str]) -> Any:
    """None if it cannot be used."""
    word = folded(line.get(field))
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
