"""Groups as a selection meets them: keeping to one, or being told that there are several."""

from dataclasses import replace

from rankmi.attributes.options import TableOptions
from rankmi.attributes.prepare import Attributes
from rankmi.attributes.ties import tie_groups
from rankmi.errors import InputError
from rankmi.measures.agreement import Agreements
from rankmi.measures.partition import partition
from rankmi.measures.problem import Problem
from rankmi.names import Name, listed, quoted
from rankmi.options import non_defaults
from rankmi.selection.methods import RobustPicker
from rankmi.selection.picker import Picker
from rankmi.spelling import command_line, in_shell, option
from rankmi.tables.options import FileOptions

_SUFFIX = " group"


def group_name(most_central: Name) -> str:
    return f"{most_central}{_SUFFIX}"


def picker_within(agreements: Agreements, members: list[int]) -> Picker:
    within = agreements.among(members)
    return RobustPicker(within.problem, within)


def by_centrality(picker: Picker, names: list[Name]) -> list[int]:
    """Equal scores go by name, so that the order of the columns does not name a group."""
    levels = tie_groups(picker.scoring.scores.round(6))
    return sorted(range(len(names)), key=lambda column: (levels[column], str(names[column])))


def _leaders(attributes: Attributes, agreements: Agreements, groups: list[list[int]]) -> list[Name]:
    leaders = []
    for members in groups:
        names = [attributes.names[column] for column in members]
        leaders.append(names[by_centrality(picker_within(agreements, members), names)[0]])
    return leaders


def keep_to_group(attributes: Attributes, problem: Problem, wanted: Name) -> Attributes:
    if isinstance(wanted, str) and wanted not in attributes.headers:
        wanted = wanted.removesuffix(_SUFFIX)
    column = attributes.position(wanted)
    agreements = Agreements.of(replace(problem, target=None))
    groups = partition(agreements)
    for members in groups:
        if column in members:
            return attributes.only(members)
    leaders = listed(_leaders(attributes, agreements, groups))
    others = f"The groups are those of {leaders}." if groups else "This table has none."
    raise InputError(f"{quoted(attributes.names[column])} belongs to no group. {others}")


def on_groups(attributes: Attributes, picker: Picker, options: TableOptions) -> list[str]:
    if len(attributes.names) < 4 or not picker.problem.is_small:
        return []
    groups = partition(picker.agreements)
    if len(groups) < 2:
        return []
    leaders = _leaders(attributes, picker.agreements, groups)
    source = attributes.table.source
    command = "rankmi.groups(data)"
    if in_shell() and source:
        keywords = non_defaults(source, FileOptions) | non_defaults(options, TableOptions)
        command = command_line("groups", source.path, keywords)
    return [
        f"These attributes measure {len(groups)} different things, in the groups of "
        f"{listed(leaders)}. Keep to one with {option('group', leaders[0])}, select a few that "
        f"stand for all with {option('method', 'cover')}, or see the groups with: {command}"
    ]
