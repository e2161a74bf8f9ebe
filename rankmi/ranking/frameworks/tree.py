"""Which lines of a framework are groups, and how they nest. A name means one thing."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, replace

from rankmi.errors import InputError
from rankmi.heuristics.cells import is_missing_marker
from rankmi.names import Name, normalise_name, quote_list, quote_text
from rankmi.ranking.frameworks.cell_numbers import find_unit
from rankmi.ranking.frameworks.entries import FrameworkEntry
from rankmi.ranking.frameworks.sheet import FrameworkLine

MAX_NESTING_DEPTH = 50
_NUMBERING = re.compile(r"\d+|\b([a-z]|[ivx]+)\b")  # as in Pillar 2, Part B and Goal IV


@dataclass(frozen=True)
class FrameworkTree:
    indicators: list[FrameworkEntry]
    groups: dict[str, FrameworkEntry]  # each after all the groups within it
    notes: list[str]

    def find_ancestors(self, entry: FrameworkEntry) -> list[FrameworkEntry]:
        """The groups that it lies in, from the nearest."""
        groups: list[FrameworkEntry] = []
        inner = entry
        while inner.group is not None:
            inner = self.groups[inner.group]
            if inner is entry or (len(groups) == MAX_NESTING_DEPTH and inner in groups):
                raise inner.line.make_error(
                    f"{quote_text(inner.name)} is part of itself: the groups form a cycle."
                )
            if len(groups) == MAX_NESTING_DEPTH:
                raise entry.line.make_error(
                    f"the groups nest past the limit of {MAX_NESTING_DEPTH} levels."
                )
            groups.append(inner)
        return groups


def build_framework_tree(
    entries: list[FrameworkEntry], headers: list[Name], is_coinrs: bool
) -> FrameworkTree:
    """`headers` are those of the data."""
    columns = {normalise_name(header) for header in headers}
    entries, groups = _with_groups(entries, columns)
    attributes = [entry for entry in entries if groups.get(entry.name) is not entry]
    unsorted = FrameworkTree(attributes, groups, [])
    deepest_first = sorted(groups.values(), key=lambda group: -len(unsorted.find_ancestors(group)))
    if not attributes:
        raise InputError("The framework names no attribute.")

    members = defaultdict(list)
    for entry in attributes + deepest_first:
        members[entry.group].append(entry)
    for siblings in members.values():
        _check_units_of_weight(siblings)
    _check_no_slip(groups)
    notes = _on_blank_groups(attributes, groups)
    for group in deepest_first:
        if (
            normalise_name(group.name) in columns
            and group.line.cells
            and not group.is_declared_group
        ):
            notes.append(_on_group_like_column(group, members[group.group], groups))
        if any([group.per, group.worst, group.best, group.transform]):
            raise group.line.make_error(
                f"{quote_text(group.name)} is a group, and cannot have a denominator, goalposts or "
                "a transform."
            )
    if is_coinrs and (turned := [group.name for group in deepest_first if group.direction < 0]):
        notes.append(
            f"As in COINr, the direction of an aggregate is ignored: {quote_list(turned)}."
        )
        deepest_first = [replace(group, direction=0) for group in deepest_first]
    return FrameworkTree(attributes, {group.name: group for group in deepest_first}, notes)


def _with_groups(
    entries: list[FrameworkEntry], columns: set[str]
) -> tuple[list[FrameworkEntry], dict[str, FrameworkEntry]]:
    """A group needs no line of its own, and its name may differ in letter case."""
    names = {entry.name for entry in entries}
    spellings = {normalise_name(entry.name): entry.name for entry in entries}
    named_groups = {normalise_name(entry.group) for entry in entries if entry.group}
    for entry in entries:  # Jobs may well be a pillar, and jobs an attribute
        if normalise_name(entry.name) in columns and _stays_attribute(entry, entries, named_groups):
            spellings.pop(normalise_name(entry.name), None)

    def spelt(group: str | None) -> str | None:
        if group is None or group in names:
            return group
        return spellings.setdefault(normalise_name(group), group)

    entries = [replace(entry, group=spelt(entry.group)) for entry in entries]
    parents = {entry.group for entry in entries}
    groups = {entry.name: entry for entry in entries if entry.name in parents}
    for entry in entries:
        if entry.group is not None:
            groups.setdefault(
                entry.group, FrameworkEntry(FrameworkLine(entry.line.location, {}), entry.group)
            )
    return entries, groups


def _stays_attribute(
    entry: FrameworkEntry, entries: list[FrameworkEntry], named_groups: set[str]
) -> bool:
    """Whether a group that is spelt like this line, in another letter case, is something else."""
    if normalise_name(entry.name) not in named_groups:
        return False
    if normalise_name(entry.group) == normalise_name(entry.name):
        return True
    siblings = {normalise_name(other.name) for other in entries if other.group == entry.group}
    return entry.looks_like_indicator and siblings & named_groups == {normalise_name(entry.name)}


def _on_group_like_column(
    group: FrameworkEntry, siblings: list[FrameworkEntry], groups: dict[str, FrameworkEntry]
) -> str:
    name = quote_text(group.name)
    is_among_attributes = len(siblings) > 1 and sum(e.name in groups for e in siblings) == 1
    if group.looks_like_indicator and is_among_attributes:
        raise group.line.make_error(
            f"{name} is both a column of the data and a group of other lines. Rename the group; "
            "or, if only the group is meant, leave this line's direction blank."
        )
    return (
        f"{name} ({group.line.location} of the framework) is taken as a group, so the column of that "
        "name is not used. To use both, rename the group."
    )


def _check_units_of_weight(siblings: list[FrameworkEntry]) -> None:
    """10% beside 0.9 may be meant as a tenth, or as ten."""
    first_by_unit: dict[str, FrameworkEntry] = {}
    for entry in siblings:
        if entry.weight:
            first_by_unit.setdefault(find_unit(entry.line.get("weight")), entry)
    if len(first_by_unit) > 1:
        other, odd = (first_by_unit[unit] for unit in sorted(first_by_unit)[:2])
        raise odd.line.make_error(
            f"the weight {quote_text(odd.line.get('weight'))} cannot be set against "
            f"{quote_text(other.line.get('weight') or 'blank')}, that of {quote_text(other.name)}. Write "
            "all the weights of a group alike."
        )


def _on_blank_groups(
    attributes: list[FrameworkEntry], groups: dict[str, FrameworkEntry]
) -> list[str]:
    for name, group in groups.items():
        if is_missing_marker(name) and not group.line.cells:
            raise group.line.make_error(
                f"{quote_text(name)} may be a group or none. For none, leave the cell blank; for a "
                "group, give it a line of its own."
            )
    notes = []
    names = [e.name for e in attributes if e.group is None and e.line.cells.get("group")]
    if names:
        notes.append(
            f"The group 'NA' of {quote_list(names)} is read as blank, as R writes it. To make it a "
            "group, give it a line of its own."
        )
    return notes


def _check_no_slip(groups: dict[str, FrameworkEntry]) -> None:
    """A group with no line of its own, whose name is one slip away from another's."""
    # Two names that are one slip apart become the same if each may lose a letter.
    by_remainder = defaultdict(list)
    for name in groups:
        spelling = _NUMBERING.sub("0", normalise_name(name))
        for remainder in {spelling[:n] + spelling[n + 1 :] for n in range(len(spelling) + 1)}:
            by_remainder[remainder].append((name, spelling))
    for alike in by_remainder.values():
        spellings = {spelling: name for name, spelling in alike}
        for name, spelling in alike:
            others = (n for other, n in spellings.items() if _is_one_slip(spelling, other))
            if not groups[name].line.cells and (other := next(others, None)):
                raise groups[name].line.make_error(
                    f"the group {quote_text(name)} is one slip from {quote_text(other)}. Mend it; or, if "
                    "they are two groups, give each a line of its own."
                )


def _is_one_slip(one: str, other: str) -> bool:
    """A letter more, less or wrong, or two that are swapped."""
    start = len(os.path.commonprefix([one, other]))
    a = one[start:]
    b = other[start:]
    is_swap = a[:2] == b[1::-1] and a[2:] == b[2:]
    is_only_a_number = one.replace("0", "").strip() == other.replace("0", "").strip()
    return not is_only_a_number and (a[1:] == b[1:] or a[1:] == b or a == b[1:] or is_swap)
