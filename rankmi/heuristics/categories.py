"""Recognise a column of names or categories, although most of its cells read as numbers.

Taking such a column for text loses no measurement, so its other cells need not stop the run.
"""

import re

from rankmi.heuristics import cells
from rankmi.heuristics.column_kinds import has_code_name
from rankmi.names import Name, separate_words

_MAX_CATEGORIES = 20
_MIN_SERIAL_NUMBERS = 30  # A shorter run of consecutive numbers may be a sorted count or age.
_MIN_SERIAL_DENSITY = 0.9
_MIN_LISTS = 3  # One or two cells such as "1, 5" may be mistyped decimals.
_LIST = re.compile(r"\d\d?([,;] \d\d?)+")  # several answers to one question
_LETTERED_CLASS = re.compile(r"\d+(?P<letter>[a-f]?)")
_LETTERED_CODE = re.compile(r"[A-Za-z]{0,3}-?\d+-?[A-Za-z]{0,3}|[A-Z]")
# A name such as "course_num" numbers things, unlike "num_courses".
_NUMBERING_NAME = re.compile(r"\w+ (no|nr|num|number)")


def holds_categories(name: Name, column: list[str], texts: set[str]) -> bool:
    """Return whether the cells are categories or codes. `texts` are those that are not numbers."""
    present = [cell for cell in dict.fromkeys(column) if not cells.is_missing_marker(cell)]
    numbers = [cell for cell in present if cell not in texts]
    are_few = len(present) <= min(_MAX_CATEGORIES, len(column) / 2)
    # These are like "1Story" and "2Story" among six other styles, or "5k" beside "marathon".
    if are_few and (len(numbers) == 1 or len(texts) >= 2 * len(numbers)):
        return True
    if are_few and _are_lettered_classes(present):
        return True
    if len(texts) >= _MIN_LISTS and all(_LIST.fullmatch(text.strip()) for text in texts):
        return True
    if not all(_LETTERED_CODE.fullmatch(text.strip()) for text in texts):
        return False
    is_named_as_code = has_code_name(name) or bool(_NUMBERING_NAME.fullmatch(separate_words(name)))
    return is_named_as_code or _count_upwards(numbers)


def _are_lettered_classes(distinct: list[str]) -> bool:
    """Return whether the cells are like 5a, 5b and 6, in which the letters are not units."""
    matches = [_LETTERED_CLASS.fullmatch(cell.strip()) for cell in distinct]
    return all(matches) and {"a", "b"} <= {match["letter"] for match in matches if match}


def _count_upwards(numbers: list[str]) -> bool:
    """Return whether the distinct numbers first appear as 1, 2, 3 and so on, with few left out."""
    if len(numbers) < _MIN_SERIAL_NUMBERS or not all(cell.strip().isdecimal() for cell in numbers):
        return False
    values = list(map(int, numbers))
    is_dense = values[0] == 1 and len(values) / _MIN_SERIAL_DENSITY >= values[-1]
    return is_dense and values == sorted(values)
