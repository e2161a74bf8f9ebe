"""The directions that the user named with `higher_is_better` and `lower_is_better`."""

from dataclasses import dataclass, field

from rankmi.errors import InputError
from rankmi.features.encode import Features
from rankmi.io.options import ColumnRequest
from rankmi.messages import format_option
from rankmi.names import Name, as_list, find_exact_matches, quote_text


@dataclass(frozen=True)
class NamedDirections:
    """Named directions: 1 if higher is better, and -1 if lower is."""

    features: dict[int, int] = field(default_factory=dict)  # by the feature's index
    # These are columns that are not features, such as the target or a published rank.
    auxiliary: dict[Name, int] = field(default_factory=dict)


def resolve_named_directions(features: Features, request: ColumnRequest) -> NamedDirections:
    """Return the directions of the columns that the user's names and globs match."""
    patterns = [(pattern, 1) for pattern in as_list(request.higher_is_better)]
    patterns += [(pattern, -1) for pattern in as_list(request.lower_is_better)]
    skipped = list(features.skipped)
    with_a_role = [features.target_name, *find_exact_matches(request.auxiliary, skipped)]

    auxiliary: dict[Name, int] = {}
    feature_patterns = []
    for pattern, direction in patterns:
        matches = [] if pattern in features.names else find_exact_matches([pattern], skipped)
        if not matches or not (matches[0] in with_a_role or features.can_be_anchor(matches[0])):
            feature_patterns.append((pattern, direction))
        elif auxiliary.setdefault(matches[0], direction) != direction:
            raise _build_conflict_error(matches[0])

    by_feature: dict[int, int] = {}
    for feature, direction in features.resolve_patterns(feature_patterns):
        if by_feature.setdefault(feature, direction) != direction:
            raise _build_conflict_error(features.names[feature])
    return NamedDirections(by_feature, auxiliary)


def _build_conflict_error(name: Name) -> InputError:
    return InputError(
        f"Column {quote_text(name)} is named by both {format_option('higher_is_better')} and "
        f"{format_option('lower_is_better')}. Remove it from one of them."
    )
