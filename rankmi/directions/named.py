"""The directions that the user named."""

from dataclasses import dataclass, field

from rankmi.errors import InputError
from rankmi.features.encode import Features
from rankmi.io.options import ColumnRequest
from rankmi.names import Name, as_list, find_exact_matches, quote_text


@dataclass(frozen=True)
class NamedDirections:
    features: dict[int, int] = field(default_factory=dict)  # by attribute position
    auxiliary: dict[Name, int] = field(default_factory=dict)  # of the target, or a column set aside


def resolve_named_directions(attributes: Features, request: ColumnRequest) -> NamedDirections:
    given = [(name, 1) for name in as_list(request.higher_is_better)]
    given += [(name, -1) for name in as_list(request.lower_is_better)]
    skipped = list(attributes.skipped)
    others = [attributes.target_name, *find_exact_matches(request.auxiliary, skipped)]
    outside: dict[Name, int] = {}
    inside = []
    for wanted, direction in given:
        names = find_exact_matches([wanted], skipped) if wanted not in attributes.names else []
        if not names or not (names[0] in others or attributes.can_be_anchor(names[0])):
            inside.append((wanted, direction))
        elif outside.setdefault(names[0], direction) != direction:
            raise _both_ways(names[0])
    directions: dict[int, int] = {}
    for column, direction in attributes.resolve_patterns(inside):
        if directions.setdefault(column, direction) != direction:
            raise _both_ways(attributes.names[column])
    return NamedDirections(directions, outside)


def _both_ways(name: Name) -> InputError:
    return InputError(f"{quote_text(name)} cannot be both higher- and lower-is-better.")
