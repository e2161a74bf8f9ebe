"""The directions that the user named."""

from dataclasses import dataclass, field

from rankmi.errors import InputError
from rankmi.features.prepare import Attributes
from rankmi.io.options import ColumnRequest
from rankmi.names import Name, as_list, named_exactly, quoted


@dataclass(frozen=True)
class Named:
    directions: dict[int, int] = field(default_factory=dict)  # by attribute position
    outside: dict[Name, int] = field(default_factory=dict)  # of the target, or a column set aside


def named_directions(attributes: Attributes, request: ColumnRequest) -> Named:
    given = [(name, 1) for name in as_list(request.higher_is_better)]
    given += [(name, -1) for name in as_list(request.lower_is_better)]
    skipped = list(attributes.skipped)
    others = [attributes.target_name, *named_exactly(request.auxiliary, skipped)]
    outside: dict[Name, int] = {}
    inside = []
    for wanted, direction in given:
        names = named_exactly([wanted], skipped) if wanted not in attributes.names else []
        if not names or not (names[0] in others or attributes.may_guide(names[0])):
            inside.append((wanted, direction))
        elif outside.setdefault(names[0], direction) != direction:
            raise _both_ways(names[0])
    directions: dict[int, int] = {}
    for column, direction in attributes.by_position(inside):
        if directions.setdefault(column, direction) != direction:
            raise _both_ways(attributes.names[column])
    return Named(directions, outside)


def _both_ways(name: Name) -> InputError:
    return InputError(f"{quoted(name)} cannot be both higher- and lower-is-better.")
