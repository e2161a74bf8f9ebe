"""Parse each line of a framework into an entry with a direction, a weight and treatments."""

import math
from dataclasses import dataclass
from typing import Any

from rankmi.heuristics import cells
from rankmi.names import Name, normalise_name, quote_text
from rankmi.ranking.frameworks.cell_numbers import NumberParser
from rankmi.ranking.frameworks.sheet import FrameworkError, FrameworkLine, FrameworkSheet
from rankmi.ranking.frameworks.treatments import Goalpost, parse_treatments
from rankmi.ranking.scoring.rules import Aggregate

_DIRECTIONS: dict[object, int] = {"higher": 1, "lower": -1, 1: 1, -1: -1, "": 0}


@dataclass(frozen=True)
class FrameworkEntry:
    """What a framework says about one indicator or group. A blank cell gives the default.

    Attributes
    ----------
    line : FrameworkLine
        The line that the entry came from.
    name : str
        The name of a column of the data, or of a group.
    group : str or None
        The group that the entry belongs to, or None at the top level.
    direction : int
        1 if higher is better, -1 if lower is better, and 0 if the cell is blank.
    weight : float
        The weight, relative to the other members of the same group.
    per : Name or None
        The column to divide the indicator by.
    title, unit : str or None
        The text to show to readers.
    worst, best : Goalpost or None
        The values that are normalised to 0 and to 1.
    transform : str or None
        The name of an indicator's transform.
    aggregate : str or None
        The kind of mean that combines a group's members.
    """

    line: FrameworkLine
    name: str
    group: str | None = None
    direction: int = 0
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
        """Whether the line itself says that it is a group, by its Type or its aggregate."""
        return normalise_name(self.line.get("type")) == "aggregate" or self.aggregate is not None

    @property
    def looks_like_indicator(self) -> bool:
        """Whether the line has a direction, denominator or goalpost, and is no declared group."""
        return not self.is_declared_group and any([self.direction, self.per, self.worst, self.best])


def parse_entries(sheet: FrameworkSheet) -> list[FrameworkEntry]:
    """Return an entry for each line of the framework, in the order of the lines."""
    weight_parser = NumberParser.from_cells([line.get("weight") for line in sheet.lines], sheet.sep)
    has_group_called_na = _is_na_a_group(sheet)
    entries: dict[str, FrameworkEntry] = {}
    for line, treatment in zip(sheet.lines, parse_treatments(sheet), strict=True):
        name = line.cells["name"]
        if not name:
            raise line.make_error("the name is blank. Fill it in, or delete the line.")
        if name in entries:
            raise make_repeated_name_error(name, line, entries[name].line)
        group = line.cells.get("group") if has_group_called_na else line.get("group")
        entries[name] = FrameworkEntry(
            line=line,
            name=name,
            group=group or None,
            direction=_parse_direction(line),
            weight=_parse_weight(line, weight_parser),
            per=line.get("per") or None,
            title=line.get("title") or None,
            unit=line.get("unit") or None,
            **_convert_coinr_goalposts(treatment, line),
        )
    return list(entries.values())


def _is_na_a_group(sheet: FrameworkSheet) -> bool:
    """Return whether NA names a group, such as North America, rather than being R's blank."""
    names = {line.cells["name"] for line in sheet.lines}
    members = [line for line in sheet.lines if line.cells.get("group") == "NA"]
    if "NA" in names:
        return True
    if sheet.has_coinr_names or not members:
        return False
    other_cells = {
        text for line in sheet.lines for field, text in line.cells.items() if field != "group"
    }
    if "NA" not in other_cells:
        return True
    # If everything lies within NA, the two readings give the same scores.
    if all(line.cells["group"] in {*names, "NA"} for line in sheet.lines):
        return False
    raise members[0].make_error(
        "'NA' may be a group's name, or may mean a blank, as it does in other columns. For no "
        "group, leave the cell blank. For a group, give it a line of its own."
    )


def make_repeated_name_error(
    name: Name, line: FrameworkLine, earlier_line: FrameworkLine
) -> FrameworkError:
    """Return the error for a line whose name was already given by an earlier line."""
    return line.make_error(
        f"{quote_text(name)} is repeated from {earlier_line.location}. Delete one of the two."
    )


def _convert_coinr_goalposts(treatment: dict[str, Any], line: FrameworkLine) -> dict[str, Any]:
    """Replace COINr's lower and upper goalposts by worst and best, according to the direction."""
    lower = treatment.pop("lower", None)
    upper = treatment.pop("upper", None)
    if not (lower or upper):
        return treatment
    direction = _parse_direction(line)
    if not direction:
        raise line.make_error(
            "a lower or upper goalpost needs a direction. Write higher or lower in the column "
            "direction."
        )
    worst, best = (lower, upper) if direction > 0 else (upper, lower)
    return {"worst": worst, "best": best} | treatment


def _parse_direction(line: FrameworkLine) -> int:
    cell = line.get("direction")
    direction = _DIRECTIONS.get(cells.to_key(cells.normalise_characters(cell)))
    if direction is None:
        raise line.make_error(
            f"the direction must be higher, lower, 1 or -1, not {quote_text(cell)}."
        )
    return direction


def _parse_weight(line: FrameworkLine, parser: NumberParser) -> float:
    if not line.get("weight"):
        return 1.0
    weight = parser.parse(line, "weight", may_be_large=False)
    if not 0 <= weight < math.inf:
        raise line.make_error(
            f"the weight of {quote_text(line.cells['name'])} must be 0 or more, not "
            f"{quote_text(line.get('weight'))}."
        )
    return weight
