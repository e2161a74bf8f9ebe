"""Work out which entries of a framework are groups and how they nest, and check the result.

An entry is a group if another entry names it as its group. Each name must mean one thing, so a name
that could be either a group or a column, or that looks like a typo, gets a note or an error.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

from rankmi.errors import InputError
from rankmi.heuristics.cells import is_missing_marker
from rankmi.heuristics.framework_names import find_misspelt_name
from rankmi.names import Name, normalise_name, quote_list, quote_text
from rankmi.ranking.frameworks.cell_numbers import find_unit
from rankmi.ranking.frameworks.entries import FrameworkEntry
from rankmi.ranking.frameworks.sheet import FrameworkLine

MAX_NESTING_DEPTH = 50


@dataclass(frozen=True)
class FrameworkTree:
    """The hierarchy of a framework.

    Attributes
    ----------
    indicators : list of FrameworkEntry
        The entries that are not groups, in the order of their lines.
    groups : dict
        The entry of each group, by name. Every group comes after all the groups within it.
    notes : list of str
        Sentences about how ambiguous names were interpreted.
    """

    indicators: list[FrameworkEntry]
    groups: dict[str, FrameworkEntry]
    notes: list[str]

    def find_ancestors(self, entry: FrameworkEntry) -> list[FrameworkEntry]:
        """Return the groups that contain an entry, from its own group up to the top."""
        ancestors: list[FrameworkEntry] = []
        current = entry
        while current.group is not None:
            current = self.groups[current.group]
            is_too_deep = len(ancestors) == MAX_NESTING_DEPTH
            # A cycle that lies above `entry` is noticed only when the walk reaches the limit.
            if current is entry or (is_too_deep and current in ancestors):
                raise current.line.make_error(
                    f"{quote_text(current.name)} is part of itself: the groups form a cycle."
                )
            if is_too_deep:
                raise entry.line.make_error(
                    f"the groups are nested beyond the limit of {MAX_NESTING_DEPTH} levels."
                )
            ancestors.append(current)
        return ancestors

    def compute_group_sign(self, entry: FrameworkEntry) -> int:
        """Return -1 if lower is better in an odd number of the entry's groups, and 1 otherwise."""
        return math.prod(group.direction or 1 for group in self.find_ancestors(entry))


def build_framework_tree(entries: list[FrameworkEntry], column_names: list[Name]) -> FrameworkTree:
    """Return the checked hierarchy of the entries. `column_names` are those of the data."""
    normalised_columns = {normalise_name(name) for name in column_names}
    entries = _unify_group_spellings(entries, normalised_columns)
    groups = _collect_groups(entries)
    indicators = [entry for entry in entries if groups.get(entry.name) is not entry]
    unsorted = FrameworkTree(indicators, groups, notes=[])
    deepest_first = sorted(groups.values(), key=lambda group: -len(unsorted.find_ancestors(group)))
    if not indicators:
        raise InputError("The framework names no indicator. Add a line for each column to rank by.")

    members = defaultdict(list)
    for entry in indicators + deepest_first:
        members[entry.group].append(entry)
    for siblings in members.values():
        _check_weights_share_a_unit(siblings)
    _check_no_misspelt_group(groups)
    _check_no_group_named_like_a_blank(groups)

    notes = _describe_na_groups(indicators)
    for group in deepest_first:
        is_also_a_column = normalise_name(group.name) in normalised_columns
        if is_also_a_column and _has_own_line(group) and not group.is_declared_group:
            _check_not_meant_as_indicator(group, members[group.group], groups)
            notes.append(
                f"{quote_text(group.name)} ({group.line.location} of the framework) is treated as "
                "a group, so the column of that name is not used. To use both, rename the group."
            )
        if any([group.per, group.worst, group.best, group.transform]):
            raise group.line.make_error(
                f"{quote_text(group.name)} is a group, so it cannot have a denominator, goalposts "
                "or a transform."
            )

    return FrameworkTree(indicators, {group.name: group for group in deepest_first}, notes)


def _unify_group_spellings(
    entries: list[FrameworkEntry], normalised_columns: set[str]
) -> list[FrameworkEntry]:
    """Return the entries with one spelling for each group, whose name may vary in letter case."""
    names = {entry.name for entry in entries}
    spellings = {normalise_name(entry.name): entry.name for entry in entries}
    normalised_groups = {normalise_name(entry.group) for entry in entries if entry.group}
    for entry in entries:
        name = normalise_name(entry.name)
        if name in normalised_columns and _is_namesake_indicator(entry, entries, normalised_groups):
            spellings.pop(name, None)

    def respell(group: str | None) -> str | None:
        if group is None or group in names:
            return group
        return spellings.setdefault(normalise_name(group), group)

    return [replace(entry, group=respell(entry.group)) for entry in entries]


def _is_namesake_indicator(
    entry: FrameworkEntry, entries: list[FrameworkEntry], normalised_groups: set[str]
) -> bool:
    """Return whether an entry is an indicator, although a group has its name in another case.

    For example, "Jobs" may be a group and "jobs" an indicator. That is so if the entry belongs to
    that very group, or if it looks like an indicator and none of its siblings is a group.
    """
    name = normalise_name(entry.name)
    if name not in normalised_groups:
        return False
    if normalise_name(entry.group) == name:
        return True
    siblings = {normalise_name(other.name) for other in entries if other.group == entry.group}
    return entry.looks_like_indicator and siblings & normalised_groups == {name}


def _collect_groups(entries: list[FrameworkEntry]) -> dict[str, FrameworkEntry]:
    """Return the entry of each group, by name. A group without a line gets a default entry."""
    group_names = {entry.group for entry in entries}
    groups = {entry.name: entry for entry in entries if entry.name in group_names}
    for entry in entries:
        if entry.group is not None and entry.group not in groups:
            first_mention = FrameworkLine(entry.line.location, cells={})
            groups[entry.group] = FrameworkEntry(first_mention, entry.group)
    return groups


def _has_own_line(group: FrameworkEntry) -> bool:
    return bool(group.line.cells)


def _check_not_meant_as_indicator(
    group: FrameworkEntry, siblings: list[FrameworkEntry], groups: dict[str, FrameworkEntry]
) -> None:
    """Raise an error if a group named like a column has a line that looks like an indicator's."""
    n_groups = sum(sibling.name in groups for sibling in siblings)
    is_among_indicators = len(siblings) > 1 and n_groups == 1
    if group.looks_like_indicator and is_among_indicators:
        raise group.line.make_error(
            f"{quote_text(group.name)} is both a column of the data and the group of other lines. "
            "Rename the group. If only the group is meant, leave this line's direction blank."
        )


def _check_weights_share_a_unit(siblings: list[FrameworkEntry]) -> None:
    """Raise an error if a group mixes units: next to 0.9, "10%" may mean 0.1 or 10."""
    first_by_unit: dict[str, FrameworkEntry] = {}
    for entry in siblings:
        if entry.weight:
            first_by_unit.setdefault(find_unit(entry.line.get("weight")), entry)
    if len(first_by_unit) < 2:
        return
    units = sorted(first_by_unit)  # A plain number sorts first, so the error is on the other line.
    reference = first_by_unit[units[0]]
    mismatch = first_by_unit[units[1]]
    raise mismatch.line.make_error(
        f"the weight {quote_text(mismatch.line.get('weight'))} cannot be compared with "
        f"{quote_text(reference.line.get('weight') or 'blank')}, the weight of "
        f"{quote_text(reference.name)}. Write all the weights of a group in the same unit."
    )


def _check_no_group_named_like_a_blank(groups: dict[str, FrameworkEntry]) -> None:
    """Raise an error if a group without a line has a name such as "-", which may mean no group."""
    for name, group in groups.items():
        if name != "NA" and is_missing_marker(name) and not _has_own_line(group):
            raise group.line.make_error(
                f"{quote_text(name)} may be a group's name or may mean no group. For no group, "
                "leave the cell blank. For a group, give it a line of its own."
            )


def _describe_na_groups(indicators: list[FrameworkEntry]) -> list[str]:
    """Return a note on the indicators whose group was written as NA, if there are any."""
    names = [
        entry.name for entry in indicators if entry.group is None and entry.line.cells.get("group")
    ]
    if not names:
        return []
    return [
        f"The group 'NA' of {quote_list(names)} is read as blank, because R writes a blank that "
        "way. To make it a group, give it a line of its own."
    ]


def _check_no_misspelt_group(groups: dict[str, FrameworkEntry]) -> None:
    """Raise an error if a group has no line of its own, and is one typo from another group."""
    declared = {name for name, group in groups.items() if _has_own_line(group)}
    if similar := find_misspelt_name(groups, confirmed=declared):
        name, other_name = similar
        raise groups[name].line.make_error(
            f"the group {quote_text(name)} may be a misspelling of {quote_text(other_name)}. If "
            "so, correct it. If they are two groups, give each a line of its own."
        )
