"""The questions that a ranking asks when it does not know whether higher or lower is better."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.correlation import sample_row_indices
from rankmi.directions.anchors import OrientedGroup
from rankmi.directions.orientation import DIRECTION_WORDS, Orientation
from rankmi.errors import InputError
from rankmi.features.encode import Features
from rankmi.heuristics.column_kinds import has_price_name
from rankmi.heuristics.direction_words import guess_direction_from_name
from rankmi.io.frames import describe_row, get_row_labels
from rankmi.io.options import ColumnRequest
from rankmi.messages import format_option, is_command_line, make_printable
from rankmi.names import Name, as_list, quote_list, quote_text
from rankmi.ranking.options import MIN_NAMED_COLUMNS

MAX_QUESTIONS = 8
_MAX_GROUPS_OFFERED = 4
_MAX_MEMBERS_LISTED = 200  # A longer list would push the question off the screen.
_N_EXAMPLE_ROWS = 3


@dataclass(frozen=True)
class Answer:
    """One possible answer. Choosing it adds `name` to the option `keyword`."""

    keyword: str
    name: Name
    meaning: str
    example_rows: tuple[str, ...] = ()  # one line for the top rows, and one for the bottom rows
    heading: str = ""  # introduces this answer and those after it


@dataclass(frozen=True)
class Question:
    """A question with its answers, the most likely one first."""

    text: str
    answers: list[Answer]
    is_about_groups: bool = False  # An answer then orients a group, and may settle later questions.
    # If `-k named` could drop the columns that follow a group, this is the number of directions
    # that are named elsewhere: in the options, or in the answers to the other questions.
    n_other_directions: int | None = None

    @property
    def offers_several_groups(self) -> bool:
        """Whether the user may choose several answers, one for each group."""
        return len({answer.name for answer in self.answers}) > 1

    def needs_auto(self, chosen: list[Answer]) -> bool:
        """Return whether these answers need `-k auto`, for the groups to stay in the ranking."""
        n_directions = sum(answer.keyword != "exclude" for answer in chosen)
        if self.n_other_directions is None or not n_directions:
            return False
        return self.n_other_directions + n_directions >= MIN_NAMED_COLUMNS


class MissingDirectionError(InputError):
    """A ranking needs a direction. The message lists the choices, and a terminal prompts."""

    questions: list[Question]


def keep_groups(questions: list[Question], n_named: int, has_followers: bool) -> list[Question]:
    """Return the questions of a run under `-k named`, so that no answer drops a group from it.

    `has_followers` says whether any indicator already takes its direction from an anchor.
    """
    if not has_followers and not any(question.is_about_groups for question in questions):
        return questions
    n_others = n_named + len(questions) - 1
    return [replace(question, n_other_directions=n_others) for question in questions]


def format_advice(keyword: str, value: object, needs_auto: bool) -> str:
    """Return an option as the reader would type it, followed by `-k auto` if it needs that."""
    option = format_option(keyword, value)
    if not needs_auto:
        return option
    separator = " " if is_command_line() else ", "
    return option + separator + format_option("k", "auto")


def build_error(questions: list[Question], request: ColumnRequest) -> MissingDirectionError:
    """Return the error that shows each answer as an option to add."""
    lines = []
    for question in questions[:MAX_QUESTIONS]:
        lines.append(f"{question.text} Add one of these:")
        for answer in question.answers:
            if answer.heading:
                lines.append(f"  {answer.heading}")
            lines.append(f"    {_format_answer(answer, request, question.needs_auto([answer]))}")
            if answer.example_rows:
                lines.append(f"        {'; '.join(answer.example_rows)}")
        if question.offers_several_groups:
            needs_auto = question.n_other_directions is not None
            also = f", and {format_option('k', 'auto')}" if needs_auto else ""
            lines.append(f"To rank by several groups, add one option for each{also}.")
    if rest := [question.answers[0].name for question in questions[MAX_QUESTIONS:]]:
        lines.append(f"The same goes for {quote_list(rest)}. A glob such as 'q*' names several.")
    error = MissingDirectionError("\n".join(map(make_printable, lines)))
    error.questions = questions
    return error


def _format_answer(answer: Answer, request: ColumnRequest, needs_auto: bool) -> str:
    # A flag can be repeated, but a Python keyword must also hold the names that it had.
    earlier = [] if is_command_line() else as_list(getattr(request, answer.keyword))
    value = [*earlier, answer.name] if earlier else answer.name
    return format_advice(answer.keyword, value, needs_auto)


def ask_about_groups(groups: list[OrientedGroup]) -> Question | None:
    """Return the question of which group to rank by, or None if no member can anchor any."""
    # A group that has an anchor, or a name that suggests good or bad, is the most likely meant.
    offered = sorted(
        groups[:_MAX_GROUPS_OFFERED],
        key=lambda one: (one.anchor is None, not one.group.name_hints.any()),
    )
    answers = []
    for oriented in offered:
        answers += _offer_both_directions(oriented)
    if not answers:
        return None
    return Question(
        "Which rows should rank highest? The table does not say.", answers, is_about_groups=True
    )


def ask_about_names(oriented: OrientedGroup) -> Question:
    """Return the question for a named direction that contradicts the other columns' names."""
    assert oriented.anchor is not None
    name = quote_text(oriented.anchor.orientation.name)
    text = f"The direction of {name} goes against the other columns' names. Which is meant?"
    return Question(text, _offer_both_directions(oriented), is_about_groups=True)


def ask_about_indicator(features: Features, feature: int, can_exclude: bool) -> Question:
    """Return the question of one indicator's direction."""
    name = features.names[feature]
    likely = -1 if has_price_name(name) else guess_direction_from_name(name) or 1
    answers = _offer_column_directions(features, name, likely)
    if can_exclude:
        answers.append(Answer("exclude", name, "Leave it out"))
    return Question(f"Is a higher or a lower {quote_text(name)} better?", answers)


def ask_about_target(features: Features, name: Name) -> Question:
    """Return the question of the direction of a target that is named like a rank."""
    text = f"The target {quote_text(name)} may hold ranks. Is a higher or a lower value better?"
    return Question(text, _offer_column_directions(features, name, likely=-1))


def _offer_column_directions(features: Features, name: Name, likely: int) -> list[Answer]:
    values = features.get_values(name)
    rows = np.arange(len(values))
    return [_build_answer(features, name, sign, values, rows) for sign in (likely, -likely)]


def _offer_both_directions(oriented: OrientedGroup) -> list[Answer]:
    """Offer the best member that can be an anchor, and prefer one whose name is telling."""
    group = oriented.group
    hints = group.name_hints
    signs = group.signs.signs
    can_anchor = group.is_sure & ~group.needs_own_direction
    can_anchor &= (oriented.directions == 0) | (hints != 0)
    if oriented.anchor and not oriented.contradicts_names:
        can_anchor = oriented.directions != 0
    positions = group.order[can_anchor[group.order]].tolist()
    if not positions:
        return []
    anchor = min(positions, key=lambda position: hints[position] == 0)
    of_majority = int(np.sign(signs.sum()) or 1) * signs[anchor]
    likely = (
        int(oriented.anchor.implied[anchor] if oriented.anchor else hints[anchor]) or of_majority
    )
    values = group.signs.consensus * signs[anchor]
    rows = sample_row_indices(len(group.features.rows))
    first = _build_answer(group.features, group.names[anchor], likely, values, rows)
    second = _build_answer(group.features, group.names[anchor], -likely, values, rows)
    names = quote_list([group.names[position] for position in group.order], _MAX_MEMBERS_LISTED)
    return [replace(first, heading=f"By {names}, which go together:"), second]


def _build_answer(
    features: Features, name: Name, direction: int, values: Array, rows: Array
) -> Answer:
    """`values` rise with the named column. They belong to `rows`, which index `features.rows`."""
    order = _sort_example_rows(features, direction * values, rows)
    n_examples = max(min(_N_EXAMPLE_ROWS, len(order) // 2), 1)

    def list_rows(positions: Array) -> str:
        in_table = features.rows[rows[positions]].tolist()
        return ", ".join(describe_row(features.table, features.label, row) for row in in_table)

    examples = f"first {list_rows(order[:n_examples])}", f"last {list_rows(order[-n_examples:])}"
    meaning = Orientation(name, direction, "named").statement
    return Answer(f"{DIRECTION_WORDS[direction]}_is_better", name, meaning, examples)


def _sort_example_rows(features: Features, values: Array, rows: Array) -> Array:
    """Return positions in `rows`, one for each label, from the highest value to the lowest.

    A label that recurs, as it does in each period, is placed by the mean of its values.
    """
    positions = np.flatnonzero(~np.isnan(values))
    values = values[positions]
    labels = get_row_labels(features.table, features.label)
    if labels is not None:
        codes = pd.factorize(labels.iloc[features.rows[rows[positions]]])[0]
        codes = np.where(codes < 0, -1 - positions, codes)  # Each row with no label stands alone.
        _, firsts, label_indices = np.unique(codes, return_index=True, return_inverse=True)
        values = np.bincount(label_indices, values) / np.bincount(label_indices)
        positions = positions[firsts]
    return positions[np.argsort(-values, kind="stable")]
