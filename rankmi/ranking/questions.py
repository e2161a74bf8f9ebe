"""What a ranking asks when nothing settles which end comes first."""

from dataclasses import dataclass, replace

import numpy as np

from rankmi.arrays import Array
from rankmi.core.correlation import sample_row_indices
from rankmi.directions.anchors import Directions
from rankmi.directions.orientation import DIRECTION_WORDS
from rankmi.errors import InputError
from rankmi.features.encode import Features
from rankmi.heuristics.column_kinds import has_price_name
from rankmi.heuristics.direction_words import guess_direction_from_name
from rankmi.io.frames import describe_row
from rankmi.io.options import ColumnRequest
from rankmi.messages import format_option, is_command_line, make_printable
from rankmi.names import Name, as_list, quote_list, quote_text

MAX_QUESTIONS = 8
_MOST_GROUPS = 4
_ROWS_SHOWN = 3


@dataclass(frozen=True)
class Answer:
    keyword: str  # the option that gives it
    name: Name  # and the option's value
    meaning: str
    example_rows: tuple[str, ...] = ()  # the rows that would come first, and last
    heading: str = ""  # of a run of answers


@dataclass(frozen=True)
class Question:
    text: str
    answers: list[Answer]  # the likely one first
    may_settle_others: bool = False


class MissingDirectionError(InputError):
    """Its message lists the choices. A terminal puts the questions instead."""

    questions: list[Question]


def unsettled(questions: list[Question], options: ColumnRequest) -> MissingDirectionError:
    lines = []
    for question in questions[:MAX_QUESTIONS]:
        lines.append(f"{question.text} Add one of these:")
        for answer in question.answers:
            lines += [f"  {answer.heading}"] if answer.heading else []
            lines.append(f"    {_spelt(answer, options)}")
            lines += [f"        {'; '.join(answer.example_rows)}"] if answer.example_rows else []
    if rest := [question.answers[0].name for question in questions[MAX_QUESTIONS:]]:
        lines.append(f"The same goes for {quote_list(rest)}. A glob such as 'q*' names several.")
    error = MissingDirectionError("\n".join(map(make_printable, lines)))
    error.questions = questions
    return error


def _spelt(answer: Answer, options: ColumnRequest) -> str:
    """A flag may repeat, but a keyword must hold what it had."""
    earlier = [] if is_command_line() else as_list(getattr(options, answer.keyword))
    return format_option(answer.keyword, [*earlier, answer.name] if earlier else answer.name)


def on_groups(groups: list[Directions]) -> Question | None:
    """Which of these groups to rank by, and which way. None if no one attribute would turn any."""
    answers = []
    for found in sorted(groups[:_MOST_GROUPS], key=lambda found: found.guide is None):
        answers += _ways_to_turn(found)
    if not answers:
        return None
    return Question("Which rows should come first? The table does not say.", answers, True)


def on_words(found: Directions) -> Question:
    assert found.guide is not None
    named = quote_text(found.guide.orientation.name)
    text = f"The direction of {named} goes against the other columns' names. Which is meant?"
    return Question(text, _ways_to_turn(found), True)


def on_attribute(attributes: Features, column: int, may_settle_others: bool) -> Question:
    name = attributes.names[column]
    likely = -1 if has_price_name(name) else guess_direction_from_name(name) or 1
    values = attributes.get_values(name)
    rows = np.arange(len(values))
    answers = [_answer(attributes, name, way, way * values, rows) for way in (likely, -likely)]
    answers.append(Answer("exclude", name, "Leave it out"))
    return Question(f"Which way does {quote_text(name)} count?", answers, may_settle_others)


def _ways_to_turn(found: Directions) -> list[Answer]:
    """Through the best attribute that would be a guide; one with a word, if there is one."""
    kin = found.kin
    signs = kin.picker.signs
    ranked = kin.picker.ranked
    can_guide = kin.is_sure & ~kin.never_follows & ((found.directions == 0) | (kin.words != 0))
    if found.guide and not found.against_words:
        can_guide = found.directions != 0
    leaders = sorted(ranked[can_guide[ranked]].tolist(), key=lambda place: kin.words[place] == 0)
    if not leaders:
        return []
    leader = leaders[0]
    majority = int(np.sign(signs.signs.sum()) or 1) * signs.signs[leader]
    likely = int(found.guide.says[leader] if found.guide else kin.words[leader]) or majority
    merits = signs.consensus * signs.signs[leader]
    rows = sample_row_indices(len(kin.attributes.rows))
    name = kin.names[leader]
    first, second = (_answer(kin.attributes, name, w, w * merits, rows) for w in (likely, -likely))
    heading = f"By {quote_list([kin.names[place] for place in ranked], 4)}, which go together:"
    return [replace(first, heading=heading), second]


def _answer(attributes: Features, name: Name, way: int, merits: Array, rows: Array) -> Answer:
    """`merits` are those of these `rows`, among the rows that take part."""
    order = np.argsort(-merits, kind="stable")[: np.count_nonzero(~np.isnan(merits))]
    count = max(min(_ROWS_SHOWN, len(order) // 2), 1)

    def names(places: Array) -> str:
        in_table = attributes.rows[rows[places]].tolist()
        return ", ".join(describe_row(attributes.table, attributes.label, row) for row in in_table)

    meaning = f"{DIRECTION_WORDS[way].capitalize()} {quote_text(name)} comes first"
    ends = f"first {names(order[:count])}", f"last {names(order[-count:])}"
    return Answer(f"{DIRECTION_WORDS[way]}_is_better", name, meaning, ends)
