"""Which way each attribute counts. The data only relate the attributes; a guide turns them.

A set's guides are the first of these that it has: named attributes, columns that are set aside
(a rank, or one that is named), and words in the attributes' names.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.core.correlation import correlate_with, sample_row_indices, sample_rows, spearman
from rankmi.core.percentiles import compute_column_percentiles
from rankmi.core.signs import MIN_SURE_CORRELATION
from rankmi.directions.named import NamedDirections
from rankmi.directions.orientation import Orientation, Reason
from rankmi.features.encode import Features
from rankmi.heuristics.column_kinds import has_coordinate_name, has_price_name
from rankmi.heuristics.direction_words import guess_direction_from_name
from rankmi.heuristics.rank_columns import has_rank_name
from rankmi.names import Name
from rankmi.selection.picker import Picker

_SURE_WITHOUT_GROUP = 0.8  # Spearman, with a guide
_MOST_GUIDES = 500


class Guide(NamedTuple):
    orientation: Orientation
    says: Array  # the direction that it gives each member; 0 where that is not sure


@dataclass(frozen=True)
class Kin:
    """Attributes that are judged together: a group, or a whole table. Arrays go by `members`."""

    attributes: Features
    members: list[int]
    picker: Picker  # among the members alone
    is_group: bool = True  # else they have no consensus, and are held against each guide

    @cached_property
    def names(self) -> list[Name]:
        return [self.attributes.names[column] for column in self.members]

    @cached_property
    def is_sure(self) -> Array:
        return self.picker.signs.is_sure if self.is_group else np.ones(len(self.members), bool)

    @cached_property
    def words(self) -> Array:
        """What each sure member's own name says."""
        words = np.zeros(len(self.members), np.int64)
        sure = np.flatnonzero(self.is_sure)
        words[sure] = [guess_direction_from_name(self.names[place]) for place in sure]
        return words

    @cached_property
    def never_follows(self) -> Array:
        """A price rises with quality and is better lower; a place or a yes/no is no merit."""
        named_so = [has_price_name(name) or has_coordinate_name(name) for name in self.names]
        is_yes_no = self.attributes.columns.n_levels <= 2
        if is_yes_no.mean() > 0.5:
            return np.array(named_so)
        return named_so | is_yes_no[self.members]

    def beside(self, place: int) -> Array:
        """1 for the members that surely rise with this one, and -1 for those that fall."""
        if not self.is_group:
            return self._correlated(
                compute_column_percentiles(sample_rows(self.picker.problem.columns), place)
            )
        signs = self.picker.signs.signs * self.is_sure
        return signs * signs[place]

    def beside_outsider(self, name: Name) -> Array:
        values = self.attributes.get_values(name)[sample_row_indices(len(self.attributes.rows))]
        if not self.is_group:
            return self._correlated(values)
        fit = spearman(values, self.picker.signs.consensus)
        return (
            self.picker.signs.signs
            * self.is_sure
            * int(np.sign(fit))
            * (abs(fit) >= MIN_SURE_CORRELATION)
        )

    def _correlated(self, values: Array) -> Array:
        fits = correlate_with(sample_rows(self.picker.problem.columns), values)
        return (np.sign(fits) * (np.abs(fits) > _SURE_WITHOUT_GROUP)).astype(np.int64)


@dataclass(frozen=True)
class Directions:
    """Of one set of kin."""

    kin: Kin
    directions: Array  # 1: higher comes first; -1: lower does; 0: open
    guide: Guide | None  # the foremost, if it has guides and they agree
    has_guides: bool
    against_words: bool = False  # all its words oppose a named guide that has none of its own


def directions_of(
    kin: Kin,
    named: NamedDirections,
    outsiders: list[Orientation],
    is_only_group: Callable[[], bool],
) -> Directions:
    """`outsiders` are the columns that are set aside and may guide."""
    given = np.array([named.features.get(column, 0) for column in kin.members])
    guides = (
        named_guides(kin, given)
        or _guides_set_aside(kin, outsiders)
        or _word_guides(kin, given, is_only_group)
    )
    if not guides:
        return Directions(kin, given, None, has_guides=False)
    followed = following(kin, guides)
    words = kin.words * _reading_of_words(guides)
    opposed = (words * followed < 0) & (given == 0)
    is_named_blindly = guides[0].orientation.reason == "named" and not any(
        guess_direction_from_name(guide.orientation.name) for guide in guides
    )
    against_words = is_named_blindly and opposed.any() and not (words * followed > 0).any()
    followed[opposed] = 0
    agree = not kin.is_group or _common_view(guides).any()
    directions = np.where(given != 0, given, followed)
    return Directions(kin, directions, guides[0] if agree else None, True, bool(against_words))


def outsiders_of(attributes: Features, named: NamedDirections) -> list[Orientation]:
    """The columns that are set aside and may guide: those that are named, and the ranks."""
    given = [Orientation(name, direction, "named") for name, direction in named.auxiliary.items()]
    ranks = [Orientation(name, -1, "rank") for name in attributes.skipped_rank_columns]
    return [one for one in given + ranks if not has_price_name(one.name)]


def named_guides(kin: Kin, given: Array) -> list[Guide]:
    places = [
        place for place in np.flatnonzero(given).tolist() if not has_price_name(kin.names[place])
    ]
    return _members_as_guides(kin, places, given, "named")


def following(kin: Kin, guides: list[Guide]) -> Array:
    """The direction that the guides give each member; 0 for one that stays open."""
    return _common_view(guides) * ~kin.never_follows


def _common_view(guides: list[Guide]) -> Array:
    says_higher = says_lower = np.zeros(len(guides[0].says), bool)
    for guide in guides:
        says_higher = says_higher | (guide.says > 0)
        says_lower = says_lower | (guide.says < 0)
    return says_higher.astype(np.int64) - says_lower


def _members_as_guides(
    kin: Kin, places: Array | list[int], directions: Array, reason: Reason
) -> list[Guide]:
    """The sure ones, best first."""
    ranked = kin.picker.ranked
    best_first = ranked[np.isin(ranked, places) & kin.is_sure[ranked]].tolist()
    return [
        Guide(
            Orientation(kin.names[place], int(directions[place]), reason),
            (directions[place] * kin.beside(place)).astype(np.int8),
        )
        for place in best_first[:_MOST_GUIDES]
    ]


def _guides_set_aside(kin: Kin, outsiders: list[Orientation]) -> list[Guide]:
    guides = [Guide(one, one.direction * kin.beside_outsider(one.name)) for one in outsiders]
    guides = [guide for guide in guides if guide.says.any()]
    named = [guide for guide in guides if guide.orientation.reason == "named"]
    ranks = [place for place, name in enumerate(kin.names) if kin.attributes.is_rank_column(name)]
    return named or guides or _members_as_guides(kin, ranks, np.full(len(kin.names), -1), "rank")


def _word_guides(kin: Kin, given: Array, is_only_group: Callable[[], bool]) -> list[Guide]:
    """Two that agree, with none against. One is enough in a table with a single group."""
    words = kin.words * (given == 0)
    guides = _members_as_guides(kin, np.flatnonzero(words), words, "word")
    if any((guide.says * words < 0).any() for guide in guides):
        return []
    backed = [guide for guide in guides if (guide.says * words > 0).sum() > 1]
    return backed or (guides if guides and kin.is_group and is_only_group() else [])


def _reading_of_words(guides: list[Guide]) -> int:
    """0 under a rank; -1 under a guide named against its own word, as in an index of need."""
    turns = [guide.orientation for guide in guides]
    if any(one.reason == "rank" or has_rank_name(one.name) for one in turns):
        return 0
    return -1 if any(guess_direction_from_name(one.name) == -one.direction for one in turns) else 1


def by_target(attributes: Features, named: NamedDirections) -> Orientation:
    name = attributes.target_name
    if name is None:
        return Orientation("the target", 1, "target")
    if direction := named.auxiliary.get(name):
        return Orientation(name, direction, "named")
    return Orientation(name, -1 if attributes.is_rank_column(name) else 1, "target")
