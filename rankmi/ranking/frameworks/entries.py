"""What each line of a framework says."""

import math
from dataclasses import dataclass
from typing import Any

from rankmi.heuristics import cells
from rankmi.names import Name, normalise_name, quote_text
from rankmi.ranking.frameworks.cell_numbers import NumberParser
from rankmi.ranking.frameworks.sheet import FrameworkLine, FrameworkSheet
from rankmi.ranking.frameworks.treatments import Goalpost, parse_treatments
from rankmi.ranking.scoring.rules import Aggregate

_DIRECTIONS: dict[object, int] = {"higher": 1, "lower": -1, 1: 1, -1: -1, "": 0}


@dataclass(frozen=True)
class FrameworkEntry:
    line: FrameworkLine
    name: str
    group: str | None = None
    direction: int = 0  # 0: blank
    weight: float = 1.0
    per: Name | None = None
    title: str | None = None
    unit: str | None = None
    worst: Goalpost | None = None
    best: Goalpost | None = None
    transform: str | None = None
    aggregate: Aggregate | None = None

    @property
    def is_declared_group(self) -> bool:
        return normalise_name(self.line.get("type")) == "aggregate" or self.aggregate is not None

    @property
    def looks_like_indicator(self) -> bool:
        return not self.is_declared_group and any([self.direction, self.per, self.worst, self.best])


def parse_entries(sheet: FrameworkSheet) -> list[FrameworkEntry]:
    weights = NumberParser.from_cells([line.get("weight") for line in sheet.lines], sheet.sep)
    has_group_na = any(line.cells["name"] == "NA" for line in sheet.lines)
    entries: dict[str, FrameworkEntry] = {}
    for line, treatment in zip(sheet.lines, parse_treatments(sheet), strict=True):
        name = line.cells["name"]
        if not name:
            raise line.make_error("the name is blank.")
        if name in entries:
            raise line.make_error(
                f"{quote_text(name)} is repeated from {entries[name].line.location}."
            )
        group = line.cells.get("group") if has_group_na else line.get("group")
        entries[name] = FrameworkEntry(
            line=line,
            name=name,
            group=group or None,
            direction=_direction(line),
            weight=_weight(line, weights),
            per=line.get("per") or None,
            title=line.get("title") or None,
            unit=line.get("unit") or None,
            **_by_merit(treatment, line),
        )
    return list(entries.values())


def _by_merit(treatment: dict[str, Any], line: FrameworkLine) -> dict[str, Any]:
    """COINr gives a lower and an upper goalpost, and the direction says which is the worst."""
    lower, upper = treatment.pop("lower", None), treatment.pop("upper", None)
    if not (lower or upper):
        return treatment
    if not _direction(line):
        raise line.make_error("a lower or upper goalpost needs a direction.")
    worst, best = (lower, upper)[:: _direction(line)]
    return {"worst": worst, "best": best} | treatment


def _direction(line: FrameworkLine) -> int:
    cell = line.get("direction")
    direction = _DIRECTIONS.get(cells.to_key(cells.normalise_characters(cell)))
    if direction is None:
        raise line.make_error(
            f"the direction must be higher, lower, 1 or -1, not {quote_text(cell)}."
        )
    return direction


def _weight(line: FrameworkLine, figures: NumberParser) -> float:
    if not line.get("weight"):
        return 1.0
    weight = figures.parse(line, "weight", may_be_large=False)
    if not 0 <= weight < math.inf:
        raise line.make_error(
            f"the weight of {quote_text(line.cells['name'])} must be 0 or more, not "
            f"{quote_text(line.get('weight'))}."
        )
    return weight
