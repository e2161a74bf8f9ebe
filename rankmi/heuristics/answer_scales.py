"""Recognise the answer scales of a questionnaire.

Answers come either as words from a standard scale, such as "Never" to "Always", or as numbered
points of which some carry a label, such as "1 - Poor".
"""

import re

from rankmi.heuristics import cells
from rankmi.heuristics.text_columns import CELL_SEPARATOR, get_first_cells, join_cells
from rankmi.names import normalise_name

_MAX_POINTS = 11  # The longest common scale runs from 0 to 10.
_SAMPLE_SIZE = 200  # A column with many distinct cells among this many is rejected early.
_MIN_LABEL_LENGTH = 3  # A shorter word beside a number is a unit, as in "5 lb".

# Each scale runs from low to high. A level in brackets belongs to it only if the column holds it.
_AMOUNT_SCALES = (
    "never|rarely|(seldom)|(occasionally)|sometimes|often|(very often)|(usually)|always",
    "(very low)|low|(medium)|(moderate)|high|(very high)",
    "(very poor)|poor|fair|(average)|good|(very good)|excellent",
)
_OPINION_SCALES = (
    "strongly disagree|disagree|(somewhat disagree)|(slightly disagree)|(neutral)"
    "|(neither agree nor disagree)|(slightly agree)|(somewhat agree)|agree|strongly agree",
    "very dissatisfied|dissatisfied|(somewhat dissatisfied)|(neutral)"
    "|(neither satisfied nor dissatisfied)|(somewhat satisfied)|satisfied|very satisfied",
)
# Among numbers this word is a missing value, but on a scale of amounts it is the lowest level.
LOWEST_LEVEL = "none"

_BARE_POINT = re.compile(r"-?\d\d?")
_POINT_THEN_LABEL = re.compile(r"(?P<point>-?\d\d?) *(?P<joiner>[-–=:.(]?) *(?P<label>[^\d]{2,})")
_LABEL_THEN_POINT = re.compile(r"(?P<label>[^\d]{2,}?)(?P<joiner>[- =:(]+?)(?P<point>-?\d\d?)\)?")
# Cells such as "about 5" and "9 or more" are inexact amounts, not labelled points.
_INEXACT_AMOUNT = re.compile(
    r"(about|approx|around|ca|circa|over|under|above|below|up to|(less|more|fewer) than"
    r"|at (least|most))\b|.*([<>~≤≥]|\b(or|and) (more|less|fewer|over|under|above|below)\b|plus$)"
)
# A label such as that of "9 - Don't know" marks a missing answer, and not a point of the scale.
_NON_ANSWER = re.compile(
    r"\b(do(n.?t| not) know|not (applicable|answered|asked|stated)|no (answer|response)|refused"
    r"|prefer not|missing|unknown|n/a|dk)\b"
)


def find_standard_scale(column: str, na_values: list[str]) -> list[str] | None:
    """Return the levels, from low to high, of the standard scale that the column's cells are on.

    Levels that occur in the column are written as they are there. They never include
    `LOWEST_LEVEL`. The result is None if the cells fit no standard scale.
    """
    # One level may be written in several ways, such as in different letter cases.
    if len(set(get_first_cells(column, _SAMPLE_SIZE))) > 3 * _MAX_POINTS:
        return None
    missing = (cells.MISSING_MARKERS - {LOWEST_LEVEL}) | set(map(normalise_name, na_values))
    distinct = sorted(set(column.split(CELL_SEPARATOR)))
    answers = {normalise_name(cell): cell.strip() for cell in distinct}
    answers = {key: answer for key, answer in answers.items() if key not in missing}
    if len(answers) < 2:
        return None
    answers.pop(LOWEST_LEVEL, None)
    for scale in _AMOUNT_SCALES + _OPINION_SCALES:
        levels = [
            level.strip("()")
            for level in scale.split("|")
            if not level.startswith("(") or level.strip("()") in answers
        ]
        if answers.keys() <= set(levels):
            return [answers.get(level, level) for level in levels]
    return None


def is_standard_level(text: str) -> bool:
    """Return whether the text is a level of some standard scale."""
    key = normalise_name(text)
    scales = _AMOUNT_SCALES + _OPINION_SCALES
    return key == LOWEST_LEVEL or any(key in _list_levels(scale) for scale in scales)


def are_rising_amounts(levels: list[str]) -> bool:
    """Return whether the levels run from low to high on a standard scale that can start at none.

    A scale of opinions cannot, because no opinion is not the strongest disagreement.
    """
    keys = [normalise_name(level) for level in levels]
    scales = map(_list_levels, _AMOUNT_SCALES)
    return any([level for level in scale if level in keys] == keys for scale in scales)


def _list_levels(scale: str) -> list[str]:
    return [level.strip("()") for level in scale.split("|")]


def strip_scale_labels(column: str) -> str:
    """Return a column of labelled points, such as "1 - Poor", with only its numbers.

    A cell such as "9 - Don't know" stays as it is. If the column is not such a scale, the very
    same string is returned.
    """
    # Leave room for missing-value markers, and for stray spaces around the points.
    if len(set(get_first_cells(column, _SAMPLE_SIZE))) > 2 * _MAX_POINTS:
        return column
    texts = column.split(CELL_SEPARATOR)
    bare_points = set()
    labelled = {}
    for text in map(str.strip, set(texts)):
        if _BARE_POINT.fullmatch(text):
            bare_points.add(int(text))
        elif _NON_ANSWER.search(text.casefold()):
            continue
        elif match := _match_labelled_point(text):
            labelled[text] = match
        elif not cells.is_missing_marker(text):
            return column
    if not labelled or not _is_scale(bare_points, labelled, n_rows=len(texts)):
        return column
    points = {text: str(int(match["point"])) for text, match in labelled.items()}
    return join_cells(points.get(text.strip(), text) for text in texts)


def _match_labelled_point(text: str) -> re.Match[str] | None:
    match = _POINT_THEN_LABEL.fullmatch(text) or _LABEL_THEN_POINT.fullmatch(text)
    return match if match and not _INEXACT_AMOUNT.match(text.casefold()) else None


def _is_scale(bare_points: set[int], labelled: dict[str, re.Match[str]], n_rows: int) -> bool:
    """Return whether the bare numbers and the labelled cells together form an answer scale."""
    labelled_points = {int(match["point"]) for match in labelled.values()}
    labels = {match["label"].casefold() for match in labelled.values()}
    points = bare_points | labelled_points
    if max(points) - min(points) >= _MAX_POINTS:
        return False
    # Each point has a label of its own, unlike "Room 1" and "Room 5", and is written in one way.
    if len(labels) < len(labelled_points) or len(points) < len(bare_points) + len(labels):
        return False
    # Cells that start with a word and never repeat are names, such as "Pixel 8".
    if len(labelled) == n_rows and not any(text[0].isdigit() for text in labelled):
        return False
    if all(match["joiner"].strip() for match in labelled.values()):
        return True
    # With no punctuation between number and label, accept only labels at the scale's two ends.
    has_end_labels = bool(bare_points) and labelled_points <= {min(points), max(points)}
    return has_end_labels and min(map(len, labels)) >= _MIN_LABEL_LENGTH
