"""A framework: the table in which a user sets out groups, directions, weights and denominators."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from rankmi.attributes.frames import from_other_library
from rankmi.errors import InputError
from rankmi.names import folded, quoted
from rankmi.tables import cells
from rankmi.tables.delimited import NotText
from rankmi.tables.numbers import TypedColumn
from rankmi.tables.read import records_of

_FIELDS = {"icode": "name", "parent": "group", "denominator": "per"}  # as R's COINr names them
_DIRECTIONS: dict[object, int] = {"higher": 1, "lower": -1, 1: 1, -1: -1, "": 0}
_TYPES = ("indicator", "aggregate", "")


@dataclass(frozen=True)
class Entry:
    place: str  # for messages: its line
    name: str
    group: str | None = None
    direction: int = 0  # 0: blank
    weight: float = 1.0
    per: str | None = None

    def fault(self, problem: str) -> InputError:
        return InputError(f"In {self.place} of the framework, {problem}")


@dataclass(frozen=True)
class Framework:
    attributes: list[Entry]
    groups: list[Entry]  # each after all the groups within it

    def ancestors(self, entry: Entry) -> list[Entry]:
        by_name, line = {group.name: group for group in self.groups}, []
        while entry.group is not None:
            entry = by_name[entry.group]
            if entry in line:
                raise entry.fault(
                    f"{quoted(entry.name)} is part of itself: the groups form a cycle."
                )
            line.append(entry)
        return line


def read_framework(given: Any) -> Framework:
    entries: dict[str, Entry] = {}
    for entry in _entries(_lines(given)):
        if (first := entries.setdefault(entry.name, entry)) is not entry:
            raise entry.fault(f"{quoted(entry.name)} is repeated from {first.place}.")

    # A group needs no line of its own, and its name may differ in letter case.
    spellings = {folded(name): name for name in entries}
    for entry in list(entries.values()):
        if entry.group is not None and entry.group not in entries:
            group = spellings.setdefault(folded(entry.group), entry.group)
            entries.setdefault(group, Entry(entry.place, group))
            entries[entry.name] = replace(entry, group=group)
    parents = {entry.group for entry in entries.values()}
    unsorted = Framework(
        [entry for entry in entries.values() if entry.name not in parents],
        [entry for entry in entries.values() if entry.name in parents],
    )
    groups = sorted(unsorted.groups, key=lambda group: -len(unsorted.ancestors(group)))
    if not unsorted.attributes:
        raise InputError("The framework names no attribute.")
    for entry in groups:
        if entry.per is not None:
            raise entry.fault(f"{quoted(entry.name)} is a group, and cannot have a denominator.")
    return Framework(unsorted.attributes, groups)


def _lines(given: Any) -> list[tuple[str, Sequence[str]]]:
    given = from_other_library(given)
    if isinstance(given, pd.DataFrame):
        frame = given.reset_index() if given.index.name is not None else given
        rows = [list(frame.columns), *frame.astype(object).to_numpy().tolist()]
        return [(f"row {n}", [cells.spelt(cell) for cell in row]) for n, row in enumerate(rows)]
    if not isinstance(given, str | os.PathLike):
        raise InputError("A framework must be a DataFrame or the path of a file.")
    try:
        return [(f"line {record.line}", record.cells) for record in records_of(given)]
    except NotText:
        raise InputError(f"The framework {given} must be UTF-8 text, or a workbook.") from None


def _entries(lines: list[tuple[str, Sequence[str]]]) -> list[Entry]:
    header: list[str] = []
    entries = []
    for place, row in lines:
        if "name" not in header:  # any title above the header is passed over
            header = [_FIELDS.get(folded(cell), folded(cell)) for cell in row]
            continue
        if any(map(str.strip, row[len(header) :])):
            raise Entry(place, "").fault("there are more cells than in the header.")
        fields = {key: _plain(cell) for key, cell in reversed(list(zip(header, row, strict=False)))}
        is_blank = not any(fields.get(key) for key in ("name", "group", "direction", "weight"))
        if not is_blank and folded(fields.get("type", "")) in _TYPES:
            entries.append(_entry(place, fields))
    if "name" not in header:
        raise InputError("The framework needs a column called name (or iCode).")
    return entries


def _plain(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running a name as a formula."""
    text = cell.strip()
    return text[1:] if text[:2] in ("'=", "'+", "'-", "'@") else text


def _entry(place: str, fields: dict[str, str]) -> Entry:
    own = {key: "" if cell == "NA" and key != "name" else cell for key, cell in fields.items()}
    entry = Entry(place, own.get("name", ""), own.get("group") or None, per=own.get("per") or None)
    if not entry.name:
        raise entry.fault("the name is blank.")
    direction = _DIRECTIONS.get(cells.key(cells.plain(own.get("direction", ""))))
    if direction is None:
        raise entry.fault(
            f"the direction must be higher, lower, 1 or -1, not {quoted(own['direction'])}."
        )
    typed = TypedColumn(own.get("weight") or "1")
    mark = "," if "," in typed.marks and typed.punctuation == {","} else "."  # 1,125 is no thousand
    weight = float(typed.values(mark)[0]) if typed.is_number[0] else math.nan
    if not 0 <= weight < math.inf:
        raise entry.fault(
            f"the weight of {quoted(entry.name)} must be 0 or more, not {quoted(own['weight'])}."
        )
    return replace(entry, direction=direction, weight=weight)
