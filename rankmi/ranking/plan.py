"""Which attributes a ranking uses, and which way each counts. It never guesses: it asks."""

from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.caching import cached_property
from rankmi.directions.anchors import Directions, Kin, by_target, directions_of, outsiders_of
from rankmi.directions.named import NamedDirections, resolve_named_directions
from rankmi.directions.orientation import Orientation
from rankmi.errors import InputError
from rankmi.features.encode import Features
from rankmi.heuristics.column_kinds import has_price_name, may_be_rank_values
from rankmi.heuristics.rank_columns import has_rank_name
from rankmi.io.frames import TableLike
from rankmi.messages import format_option
from rankmi.names import Name, as_list, find_column, find_exact_matches, quote_list, quote_text
from rankmi.ranking import questions
from rankmi.ranking.options import RankOptions
from rankmi.ranking.questions import Question
from rankmi.ranking.scoring.periods import check_single_period
from rankmi.ranking.scoring.user_weights import Weight
from rankmi.selection.choice import Rule
from rankmi.selection.picker import Picker
from rankmi.selection.pipeline import attributes_of, on_scores, picker_for


@dataclass(frozen=True)
class RankingPlan:
    """By attribute position."""

    features: Features
    picker: Picker
    rule: Rule
    chosen: list[int]  # by the rule
    in_use: list[int]  # those of them that have a direction, and those that are given a weight
    sets: list[list[int]]  # within which scores are measured
    named: list[int]  # as their direction is named
    user_weights: dict[int, Weight]
    directions: Array
    is_sure: Array
    orientation: Orientation
    left_out: dict[Name, str]
    notes: list[str]

    @property
    def method(self) -> str:
        return self.picker.name

    @property
    def has_learnt_weights(self) -> bool:
        """Whether the rows give any of the weights."""
        return not set(self.in_use) <= {*self.named, *self.user_weights}


def plan_for(data: TableLike, options: RankOptions) -> RankingPlan:
    attributes = attributes_of(data, options.table, options.target)
    if options.table.request.time is None:
        check_single_period(
            attributes.table,
            attributes.label,
            find_exact_matches(options.table.request.named, attributes.names),
        )
    attributes, picker = picker_for(attributes, options)
    named = resolve_named_directions(attributes, options.table.request)
    given = dict(attributes.resolve_patterns(options.given_weights.items()))
    if attributes.target:
        return _by_target(attributes, picker, named, given, options)
    return _ByGuides(attributes, picker, named, given, options).plan()


def _by_target(
    attributes: Features,
    picker: Picker,
    named: NamedDirections,
    given: dict[int, Weight],
    options: RankOptions,
) -> RankingPlan:
    rule = Rule(options.k, twins_count_once=True)
    chosen = rule.applied(picker).chosen
    wanted = list(dict.fromkeys([*chosen, *given]))
    if not wanted:
        raise InputError(
            "No attribute agrees with the target beyond chance, so there is nothing to rank by. "
            f"{format_option('k', 'all')} uses them all the same."
        )
    orientation = by_target(attributes, named)
    directions = picker.signs.signs * orientation.direction
    directions[list(named.features)] = list(named.features.values())
    return RankingPlan(
        features=attributes,
        picker=picker,
        rule=rule,
        chosen=chosen,
        in_use=[column for column in wanted if directions[column]],
        sets=[list(range(len(directions)))],
        named=[],
        user_weights=given,
        directions=directions,
        is_sure=picker.signs.is_sure,
        orientation=orientation,
        left_out={attributes.names[c]: "undirected" for c in wanted if not directions[c]},
        notes=on_scores(picker, wanted),
    )


@dataclass(frozen=True)
class _ByGuides:
    attributes: Features
    picker: Picker
    named: NamedDirections
    given: dict[int, Weight]
    options: RankOptions

    def plan(self) -> RankingPlan:
        if asked := self._questions():
            raise questions.unsettled(asked, self.options.table.request)
        in_use = [column for column in self._wanted if self._directions[column]]
        is_sure = np.zeros(len(self._directions), bool)
        for found in self._found:
            is_sure[found.kin.members] = found.kin.picker.signs.is_sure
        return RankingPlan(
            features=self.attributes,
            picker=self.picker,
            rule=self._rule,
            chosen=self._chosen,
            in_use=in_use,
            sets=[found.kin.members for found in self._used],
            named=list(self.named.features),
            user_weights=self.given,
            directions=self._directions,
            is_sure=is_sure,
            orientation=self._orientation(in_use),
            left_out=self._left_out(in_use),
            notes=self._on_open() + self._on_named_but_set_aside(),
        )

    @cached_property
    def _rule(self) -> Rule:
        return Rule(self.options.k, list(self.named.features), twins_count_once=True)

    @property
    def _requests_all(self) -> bool:
        if self.options.k != "auto":
            return False
        is_narrowed = as_list(self.options.table.request.columns) or self.options.group is not None
        return not self.picker.groups or bool(is_narrowed and self.picker.seeks_one_thing)

    @cached_property
    def _chosen(self) -> list[int]:
        if self._requests_all:
            return self.picker.of_pool(list(range(len(self.attributes.names))))
        return self._rule.applied(self.picker).chosen

    @cached_property
    def _wanted(self) -> list[int]:
        return list(dict.fromkeys([*self._chosen, *self.given]))

    @cached_property
    def _requested(self) -> set[int]:
        """By the user, and not as the rest of a group."""
        chosen = self._chosen if self.options.k != "auto" or self._requests_all else []
        return {column for column in [*chosen, *self.given] if self.given.get(column) != 0}

    @cached_property
    def _found(self) -> list[Directions]:
        """Of each group, the strongest first; or of the whole table, if it has none."""
        groups = self.picker.groups
        every = list(range(len(self.attributes.names)))
        outsiders = self._compared() + outsiders_of(self.attributes, self.named)
        return [
            directions_of(
                Kin(self.attributes, members, self.picker.within(members), bool(groups)),
                self.named,
                outsiders,
                lambda: len(groups) == 1,
            )
            for members in groups or [every]
        ]

    @cached_property
    def _used(self) -> list[Directions]:
        wanted = {column for column in self._wanted if self.given.get(column) != 0}
        return [found for found in self._found if wanted.intersection(found.kin.members)]

    @cached_property
    def _directions(self) -> Array:
        directions = np.zeros(len(self.attributes.names), np.int64)
        for found in self._found:
            directions[found.kin.members] = found.directions
        directions[list(self.named.features)] = list(self.named.features.values())
        return directions

    def _compared(self) -> list[Orientation]:
        """As a guide. Numbers that count 1, 2, 3 under another name may be places or points."""
        if self.options.compare is None or self.options.direction_of_compared:
            return []
        name = find_column(self.options.compare, self.attributes.headers)
        if has_rank_name(name):
            return [Orientation(name, -1, "rank")]
        values = self.attributes.get_values(name)
        return [] if may_be_rank_values(values) else [Orientation(name, 1, "named")]

    def _questions(self) -> list[Question]:
        asked = []
        open_ones = {column for column in self._requested if not self._directions[column]}
        for found in self._used:
            members = found.kin.members
            unnamed = {c for c in members if c in self._wanted and not self._directions[c]}
            if found.against_words:
                asked.append(questions.on_words(found))
            elif found.has_guides or not found.kin.is_group or not unnamed:
                continue
            elif question := questions.on_groups(self._offered_with(found)):
                asked.append(question)
            else:
                open_ones |= {column for column in unnamed if self.given.get(column) != 0}
                continue
            open_ones -= set(members)
        has_no_group = not self.picker.groups
        return asked + [
            questions.on_attribute(self.attributes, column, may_settle_others=has_no_group)
            for column in sorted(open_ones)
        ]

    def _offered_with(self, found: Directions) -> list[Directions]:
        """If the strongest group came unasked, any other may be what the user means."""
        members = set(found.kin.members)
        is_asked_for = members & {*self._requested, *self.named.features}
        return [found] if is_asked_for or len(self._used) > 1 else self._found

    def _orientation(self, in_use: list[int]) -> Orientation:
        turns = [found.guide.orientation for found in self._used if found.guide]
        turns.sort(key=lambda turn: turn.assumed)
        named = [column for column in in_use if column in self.named.features]
        if not turns and not named:
            raise InputError(
                "The columns that could tell which end comes first disagree. Name an attribute "
                f"with {format_option('higher_is_better')} or {format_option('lower_is_better')}."
            )
        if turns:
            return turns[0]
        return Orientation(self.attributes.names[named[0]], self.named.features[named[0]], "named")

    def _left_out(self, in_use: list[int]) -> dict[Name, str]:
        """Under a k that was given, the rest were simply not chosen."""
        names = self.attributes.names
        considered = range(len(names)) if self.options.k == "auto" else self._wanted
        return {
            names[column]: "excluded" if self._directions[column] else "undirected"
            for column in sorted(set(considered) - set(in_use))
        }

    def _on_open(self) -> list[str]:
        open_ones = [c for c in self._chosen if not self._directions[c] and c not in self.given]
        names = [self.attributes.names[column] for column in sorted(open_ones)]
        if not names:
            return []
        example = format_option(
            "lower_is_better" if has_price_name(names[0]) else "higher_is_better", names[0]
        )
        return [
            f"Left out {quote_list(names)}, as nothing says which way to count "
            f"{'it' if len(names) == 1 else 'them'}. A direction brings one in, as with {example}."
        ]

    def _on_named_but_set_aside(self) -> list[str]:
        compared = self.options.direction_of_compared
        return [
            f"{quote_text(name)} is skipped as {self.attributes.skipped[name]}, so its direction only "
            f"guides the others. {format_option('weight', {name: 1})} weighs it too."
            for name in self.named.auxiliary
            if self.attributes.skipped[name] in ("published", "identifier") and not compared
        ]
