"""The plan of a ranking that has no framework: which indicators it uses, and in which direction.

If a direction is needed and unknown, planning raises `MissingDirectionError` with a question.
"""

from dataclasses import dataclass

import numpy as np

from rankmi.arrays import Array
from rankmi.directions.anchors import OrientedGroup, orient_by_target, orient_group
from rankmi.directions.named import NamedDirections
from rankmi.directions.orientation import Orientation
from rankmi.errors import InputError
from rankmi.features.encode import Features
from rankmi.heuristics.column_kinds import has_price_name
from rankmi.messages import format_option
from rankmi.names import Name, quote_list, quote_text
from rankmi.ranking import questions
from rankmi.ranking.options import RankOptions
from rankmi.ranking.scoring.user_weights import Weight
from rankmi.selection.grouping.finder import analyse_group
from rankmi.selection.methods.base import Method
from rankmi.selection.picking import PickRule, describe_picks, pick_features
from rankmi.selection.scores import FeatureScores


@dataclass(frozen=True)
class IndicatorChoice:
    """The features that a ranking should use, by index, before their directions are known."""

    selector: Method
    scores: FeatureScores
    rule: PickRule
    picks: list[int]
    # This is True if the user asked for each pick, and False if the picks came as a group.
    is_explicit: bool
    user_weights: dict[int, Weight]

    @property
    def candidates(self) -> list[int]:
        """The picks, and the other features that the user gave a weight."""
        return list(dict.fromkeys([*self.picks, *self.user_weights]))

    def drop_zero_weights(self, features: list[int]) -> set[int]:
        """Return those of the features that the user did not give a weight of 0."""
        return {feature for feature in features if self.user_weights.get(feature) != 0}


@dataclass(frozen=True)
class RankingPlan:
    """The indicators of a ranking, by feature index. The arrays have the shape (n_features,)."""

    features: Features
    choice: IndicatorChoice
    in_use: list[int]  # the candidates that have a direction
    weighing_groups: list[list[int]]  # an indicator's weight is its score within one of these
    named: list[int]  # these weigh 1, since the user named their direction
    directions: Array
    is_sure: Array
    orientation: Orientation
    left_out: dict[Name, str]  # the reason for each feature that the result lists as skipped
    notes: list[str]

    @property
    def method(self) -> str:
        """The name of the selection method."""
        return self.choice.selector.name

    @property
    def user_weights(self) -> dict[int, Weight]:
        """The weights that the user set."""
        return self.choice.user_weights

    @property
    def has_learnt_weights(self) -> bool:
        """Whether any weight is estimated from the rows."""
        return not set(self.in_use) <= {*self.named, *self.user_weights}


def choose_indicators(
    selector: Method,
    scores: FeatureScores,
    rule: PickRule,
    user_weights: dict[int, Weight],
    options: RankOptions,
) -> IndicatorChoice:
    """Return the rule's picks, or under `-k auto` every feature if no group should be chosen."""
    uses_all = False
    if rule.k == "auto" and not selector.data.target:
        has_groups = bool(selector.group_finder.find_groups())
        uses_all = not has_groups or (options.is_narrowed and selector.seeks_common_factor)
    if uses_all:
        picks = selector.pick_from(scores, range(len(scores.values)))
    else:
        picks = pick_features(selector, scores, rule).features
    return IndicatorChoice(
        selector, scores, rule, picks, uses_all or rule.k != "auto", user_weights
    )


def orient_indicators(
    features: Features, choice: IndicatorChoice, named: NamedDirections, options: RankOptions
) -> RankingPlan:
    """Return the plan, in which every indicator in use has a direction."""
    if features.target:
        return _plan_by_target(features, choice, named, options)
    return _plan_by_anchors(features, choice, named, options)


def _plan_by_target(
    features: Features, choice: IndicatorChoice, named: NamedDirections, options: RankOptions
) -> RankingPlan:
    candidates = choice.candidates
    if not candidates:
        raise InputError(
            "No indicator agrees with the target beyond chance, so there is nothing to rank by. "
            f"To use them all anyway, add {format_option('k', 'all')}."
        )
    orientation = orient_by_target(features, named)
    if orientation.reason == "none":
        if not set(candidates) <= set(named.features):
            question = questions.ask_about_target(features, orientation.name)
            raise questions.build_error([question], options.table.request)
        orientation = _find_orientation(features, named, [], candidates)
    relative = choice.selector.compute_signs(choice.scores)
    directions = relative.signs * orientation.direction
    directions[list(named.features)] = list(named.features.values())
    return RankingPlan(
        features=features,
        choice=choice,
        in_use=[feature for feature in candidates if directions[feature]],
        weighing_groups=[list(range(len(directions)))],
        named=[],
        directions=directions,
        is_sure=relative.is_sure,
        orientation=orientation,
        left_out={features.names[i]: "undirected" for i in candidates if not directions[i]},
        notes=describe_picks(choice.selector, choice.scores, candidates),
    )


def _plan_by_anchors(
    features: Features, choice: IndicatorChoice, named: NamedDirections, options: RankOptions
) -> RankingPlan:
    groups = _orient_groups(features, choice.selector, named)
    directions = np.zeros(len(features.names), np.int64)
    is_sure = np.zeros(len(features.names), bool)
    for oriented in groups:
        directions[oriented.group.members] = oriented.directions
        is_sure[oriented.group.members] = oriented.group.signs.is_sure
    directions[list(named.features)] = list(named.features.values())

    weighted = choice.drop_zero_weights(choice.candidates)
    used_groups = [one for one in groups if weighted.intersection(one.group.members)]
    if open_questions := _find_questions(features, choice, named, groups, used_groups, directions):
        has_followers = any(directions[i] for i in choice.picks if i not in named.features)
        if options.prefers_named_columns:
            open_questions = questions.keep_groups(
                open_questions, len(named.features), has_followers
            )
        raise questions.build_error(open_questions, options.table.request)

    in_use = [feature for feature in choice.candidates if directions[feature]]
    # With a number for k, the features beyond it were simply not picked, and need no reason.
    considered = range(len(features.names)) if choice.rule.k == "auto" else choice.candidates
    left_out = {
        features.names[feature]: "excluded" if directions[feature] else "undirected"
        for feature in sorted(set(considered) - set(in_use))
    }
    # Naming a second column would leave out the group of the first.
    needs_auto = options.prefers_named_columns and bool(named.features)
    notes = _describe_undirected(features, choice, directions, needs_auto)
    if not options.direction_of_compared:
        notes += _describe_auxiliary_anchors(features, named, needs_auto)
    return RankingPlan(
        features=features,
        choice=choice,
        in_use=in_use,
        weighing_groups=[oriented.group.members for oriented in used_groups],
        named=list(named.features),
        directions=directions,
        is_sure=is_sure,
        orientation=_find_orientation(features, named, used_groups, in_use),
        left_out=left_out,
        notes=notes,
    )


def _orient_groups(
    features: Features, selector: Method, named: NamedDirections
) -> list[OrientedGroup]:
    """Orient each group, the strongest first, or the whole table if it has no group."""
    groups = selector.group_finder.find_groups()
    oriented = []
    for members in groups or [list(range(len(features.names)))]:
        group = analyse_group(features, selector.agreements, members, is_coherent=bool(groups))
        oriented.append(orient_group(group, named))
    return oriented


def _find_questions(
    features: Features,
    choice: IndicatorChoice,
    named: NamedDirections,
    groups: list[OrientedGroup],
    used_groups: list[OrientedGroup],
    directions: Array,
) -> list[questions.Question]:
    """Return a question for each group with no anchor, and each lone feature with no direction."""
    explicit = choice.picks if choice.is_explicit else []
    requested = choice.drop_zero_weights([*explicit, *choice.user_weights])
    undirected = {feature for feature in choice.candidates if not directions[feature]}
    to_ask_singly = requested & undirected
    found = []
    for oriented in used_groups:
        members = set(oriented.group.members)
        # If the strongest group was chosen unasked, the user may have meant any other.
        is_requested = members & {*requested, *named.features} or len(used_groups) > 1
        if oriented.contradicts_names:
            found.append(questions.ask_about_names(oriented))
        elif oriented.has_anchors or not oriented.group.is_coherent or not members & undirected:
            continue
        elif question := questions.ask_about_groups([oriented] if is_requested else groups):
            found.append(question)
        else:
            to_ask_singly |= choice.drop_zero_weights(list(members & undirected))
            continue
        to_ask_singly -= members
    for feature in sorted(to_ask_singly):
        can_exclude = feature not in choice.user_weights
        found.append(questions.ask_about_indicator(features, feature, can_exclude))
    return found


def _find_orientation(
    features: Features, named: NamedDirections, used_groups: list[OrientedGroup], in_use: list[int]
) -> Orientation:
    anchors = [oriented.anchor.orientation for oriented in used_groups if oriented.anchor]
    if anchors:
        return anchors[0]
    for feature in in_use:
        if feature in named.features:
            return Orientation(features.names[feature], named.features[feature], "named")
    raise InputError(
        "The columns that could show which rows are better disagree with each other. Name an "
        f"indicator with {format_option('higher_is_better')} or {format_option('lower_is_better')}."
    )


def _describe_undirected(
    features: Features, choice: IndicatorChoice, directions: Array, needs_auto: bool
) -> list[str]:
    dropped = [
        i for i in sorted(choice.picks) if not directions[i] and i not in choice.user_weights
    ]
    names = [features.names[feature] for feature in dropped]
    if not names:
        return []
    keyword = "lower_is_better" if has_price_name(names[0]) else "higher_is_better"
    advice = questions.format_advice(keyword, names[0], needs_auto)
    return [
        f"The ranking leaves out {quote_list(names)}, because it is not known whether higher or "
        f"lower is better. To include one, name its direction: {advice}."
    ]


def _describe_auxiliary_anchors(
    features: Features, named: NamedDirections, needs_auto: bool
) -> list[str]:
    return [
        f"Column {quote_text(name)} is skipped as {features.skipped[name]}, so its direction only "
        "orients the others. To rank by it too, add "
        f"{questions.format_advice('weight', {name: 1}, needs_auto)}."
        for name in named.auxiliary
        if features.skipped[name] in ("published", "identifier")
    ]
