"""The questions that a ranking asks when it does not know whether higher or lower is better."""

from dataclasses import dataclass, replace

import numpy as np

from rankmi.arrays import Array
from rankmi.core.correlation import sample_row_indices
from rankmi.directions.anchors import OrientedGroup
from rankmi.directions.orientation import DIRECTION_WORDS, Orientation
from rankmi.errors import InputError
from rankmi.features.encode import Features
from rankmi.heuristics.column_kinds import has_price_name
from rankmi.heuristics.direction_words import guess_direction_from_name
from rankmi.io.frames import describe_row
from rankmi.io.options import ColumnRequest
from rankmi.messages import format_option, is_command_line, make_printable
from rankmi.names import Name, as_list, quote_list, quote_text

MAX_QUESTIONS = 8
_MAX_GROUPS_OFFERED = 4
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
    may_settle_others: bool = False  # whether the answer can make later questions needless


class MissingDirectionError(InputError):
    """A ranking needs a direction. The message lists the choices, and a terminal prompts."""

    questions: list[Question]


def build_error(questions: list[Question], request: ColumnRequest) -> MissingDirectionError:
    """Return the error that shows each answer as an option to add."""
    lines = []
    for question in questions[:MAX_QUESTIONS]:
        lines.append(f"{question.text} Add one of these:")
        for answer in question.answers:
            if answer.heading:
                lines.append(f"  {answer.heading}")
            lines.append(f"    {_format_answer(answer, request)}")
            if answer.example_rows:
                lines.append(f"        {'; '.join(answer.example_rows)}")
    if rest := [question.answers[0].name for question in questions[MAX_QUESTIONS:]]:
        lines.append(f"The same goes for {quote_list(rest)}. A glob such as 'q*' names several.")
    error = MissingDirectionError("\n".join(map(make_printable, lines)))
    error.questions = questions
    return error


def _format_answer(answer: Answer, request: ColumnRequest) -> str:
    # A flag can be repeated, but a Python keyword must also hold the names that it had.
    earlier = [] if is_command_line() else as_list(getattr(request, answer.keyword))
    return format_option(answer.keyword, [*earlier, answer.name] if earlier else answer.name)


def ask_about_groups(groups: list[OrientedGroup]) -> Question | None:
    """Return the question of which group to rank by, or None if no member can anchor any."""
    answers = []
    for oriented in sorted(groups[:_MAX_GROUPS_OFFERED], key=lambda one: one.anchor is None):
        answers += _offer_both_directions(oriented)
    if not answers:
        return None
    return Question("Which rows should rank highest? The table does not say.", answers, True)


def ask_about_names(oriented: OrientedGroup) -> Question:
    """Return the question for a named direction that contradicts the other columns' names."""
    assert oriented.anchor is not None
    name = quote_text(oriented.anchor.orientation.name)
    text = f"The direction of {name} goes against the other columns' names. Which is meant?"
    return Question(text, _offer_both_directions(oriented), True)


def ask_about_indicator(features: Features, feature: int, may_settle_others: bool) -> Question:
    """Return the question of one indicator's direction."""
    name = features.names[feature]
    likely = -1 if has_price_name(name) else guess_direction_from_name(name) or 1
    values = features.get_values(name)
    rows = np.arange(len(values))
    answers = [_build_answer(features, name, sign, values, rows) for sign in (likely, -likely)]
    answers.append(Answer("exclude", name, "Leave it out"))
    text = f"Is a higher or a lower {quote_text(name)} better?"
    return Question(text, answers, may_settle_others)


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
    names = quote_list([group.names[position] for position in group.order], 4)
    return [replace(first, heading=f"By {names}, which go together:"), second]


def _build_answer(
    features: Features, name: Name, direction: int, values: Array, rows: Array
) -> Answer:
    """`values` rise with the named column. They belong to `rows`, which index `features.rows`."""
    order = np.argsort(-direction * values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
    n_examples = max(min(_N_EXAMPLE_ROWS, len(order) // 2), 1)

    def list_rows(positions: Array) -> str:
        in_table = features.rows[rows[positions]].tolist()
        return ", ".join(describe_row(features.table, features.label, row) for row in in_table)

    examples = f"first {list_rows(order[:n_examples])}", f"last {list_rows(order[-n_examples:])}"
    meaning = Orientation(name, direction, "named").statement
    return Answer(f"{DIRECTION_WORDS[direction]}_is_better", name, meaning, examples)
