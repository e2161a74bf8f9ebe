"""The directions that the user named."""

from dataclasses import dataclass, field

from rankmi.attributes.prepare import Attributes
from rankmi.errors import InputError
from rankmi.names import Name, as_list, named_exactly, quoted
from rankmi.selection.options import SelectionOptions
from rankmi.spelling import option


@dataclass(frozen=True)
class Named:
    directions: dict[int, int] = field(default_factory=dict)  # by attribute position
    anchor: int | None = None
    outside: dict[Name, int] = field(default_factory=dict)  # of the target, or a column set aside


def named_directions(attributes: Attributes, options: SelectionOptions) -> Named:
    given = [(name, 1) for name in as_list(options.higher_is_better)]
    given += [(name, -1) for name in as_list(options.lower_is_better)]
    outsiders = attributes.set_aside + named_exactly(options.set_aside(), list(attributes.skipped))
    if attributes.target_name is not None:
        outsiders.append(attributes.target_name)

    outside: dict[Name, int] = {}
    inside = []
    for wanted, direction in given:
        if not (names := named_exactly([wanted], outsiders)):
            inside.append((wanted, direction))
        elif outside.setdefault(names[0], direction) != direction:
            raise _both_ways(names[0])
    directions: dict[int, int] = {}
    for column, direction in attributes.by_position(inside):
        if directions.setdefault(column, direction) != direction:
            raise _both_ways(attributes.names[column])

    if options.anchor is None or named_exactly([options.anchor], list(outside)):
        return Named(directions, None, outside)
    is_outside = bool(named_exactly([options.anchor], outsiders))
    anchor = None if is_outside else attributes.position(options.anchor)
    if anchor not in directions:
        raise InputError(
            f"The anchor {quoted(options.anchor)} needs a direction: name it with "
            f"{option('higher_is_better')} or {option('lower_is_better')} too."
        )
    return Named(directions, anchor, outside)


def _both_ways(name: Name) -> InputError:
    return InputError(f"{quoted(name)} cannot be both higher- and lower-is-better.")
