"""Match the column names that users type, and format names and numbers for messages."""

import decimal
import difflib
import fnmatch
import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import takewhile
from typing import Any

from rankmi.errors import ColumnNotFoundError

Name = Hashable
# An option that takes one name or glob, several of them, or none.
ColumnNames = str | int | Iterable[Name] | None

# A word ends at punctuation, between a small letter and a capital, or between a letter and a digit.
_WORD_BREAK = re.compile(r"[\W_]|(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)")
# A column is suggested for a mistyped name if difflib rates them at least this similar.
_MIN_SIMILARITY = 0.6
_MAX_QUOTED_LENGTH = 80


def normalise_name(name: object) -> str:
    """Return the name in a form that ignores case, extra spaces and Unicode variants."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def separate_words(name: object) -> str:
    """Return the name as lower-case words: `worldRank_2016` becomes `world rank 2016`."""
    return _separate_words_cached(str(name))


@functools.lru_cache(maxsize=1 << 14)  # Several heuristics ask for the words of the same names.
def _separate_words_cached(name: str) -> str:
    return normalise_name(_WORD_BREAK.sub(" ", name))


def as_list(values: Any) -> list[Any]:
    """Return one value, several values or None as a list. A string counts as one value."""
    if values is None:
        return []
    if isinstance(values, Iterable) and not isinstance(values, str):
        return list(values)
    return [values]


def find_column(query: Name, names: Sequence[Name]) -> Name:
    """Return the name that equals `query`, or else the only one that does once normalised.

    Raises `ColumnNotFoundError`, with a suggestion, if there is no such name.
    """
    if query in names:
        return names[names.index(query)]
    normalised_query = normalise_name(query)
    matches = [name for name in names if normalise_name(name) == normalised_query]
    if len(matches) == 1:
        return matches[0]
    hint = _suggest_column(normalised_query, names)
    raise ColumnNotFoundError(f"There is no column {quote_text(query)}. {hint}")


def _suggest_column(normalised_query: str, names: Sequence[Name]) -> str:
    """Return a sentence that offers the most similar name, or else lists the names."""
    originals = {normalise_name(name): name for name in names}
    similar = difflib.get_close_matches(normalised_query, originals, n=1, cutoff=_MIN_SIMILARITY)
    if not similar:
        similar = [normalised for normalised in originals if normalised_query in normalised]
    if similar:
        return f"Did you mean {quote_text(originals[similar[0]])}?"
    return f"The columns are {quote_list(names)}."


def build_column_finder(names: Sequence[Name]) -> Callable[[Name], Name]:
    """Return a function that acts as `find_column` on these names, in constant time per match."""
    by_exact_name = {name: name for name in names}
    by_normalised_name = defaultdict(list)
    for name in names:
        by_normalised_name[normalise_name(name)].append(name)

    def find(query: Name) -> Name:
        if query in by_exact_name:
            return by_exact_name[query]
        matches = by_normalised_name[normalise_name(query)]
        return matches[0] if len(matches) == 1 else find_column(query, names)

    return find


def is_glob(pattern: Name) -> bool:
    """Return whether a name has any of the characters with which a glob matches other names."""
    return isinstance(pattern, str) and any(character in pattern for character in "*?[")


def match_columns(pattern: Name, names: Sequence[Name]) -> list[Name]:
    """Return the names that match a name or a glob. The list is empty if none does.

    The pattern is read as a glob only if it equals no name, since a name may contain `*` or `[`.
    """
    if pattern in names:
        return [pattern]
    if not isinstance(pattern, str):
        return [name for name in names if str(name) == str(pattern)]
    normalised_pattern = normalise_name(pattern)
    if matches := [name for name in names if normalise_name(name) == normalised_pattern]:
        return matches
    return [name for name in names if fnmatch.fnmatchcase(normalise_name(name), normalised_pattern)]


def expand_patterns(patterns: Any, names: Sequence[Name]) -> set[Name]:
    """Return the names that match any of the patterns, each of which is a name or a glob.

    Raises `ColumnNotFoundError` if a pattern matches nothing.
    """
    known_names = set(names)
    matches = set()
    for pattern in as_list(patterns):
        if pattern in known_names:
            matches.add(pattern)
        else:
            matches.update(match_columns(pattern, names) or [find_column(pattern, names)])
    return matches


def find_exact_matches(patterns: Iterable[Name], names: Sequence[Name]) -> list[Name]:
    """Return the names that equal a pattern once normalised. Globs are not expanded."""
    normalised_patterns = {normalise_name(pattern) for pattern in patterns}
    if not normalised_patterns:
        return []
    return [name for name in names if normalise_name(name) in normalised_patterns]


def deduplicate_names(names: Iterable[Name]) -> tuple[list[Name], list[str]]:
    """Number repeated names, as in `a`, `a (2)`. Return all names, and a note if any changed."""
    unique_names = list(names)
    original_names = set(map(str, unique_names))
    if len(original_names) == len(unique_names):
        return unique_names, []
    last_number: dict[str, int] = {}
    renamed = []
    for position, name in enumerate(unique_names):
        number = last_number.get(str(name), 0) + 1
        if number > 1:
            while f"{name} ({number})" in original_names:
                number += 1
            unique_names[position] = f"{name} ({number})"
            renamed.append(unique_names[position])
        last_number[str(name)] = number
    notes = [f"Repeated column names were renamed to {quote_list(renamed)}."] if renamed else []
    return unique_names, notes


def truncate_text(value: object, max_length: int) -> str:
    """Return the value as text of at most `max_length` characters, ending in … if it was cut."""
    text = str(value)
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def quote_text(value: object) -> str:
    """Return a name or a cell in single quotes for a message, truncated if it is very long."""
    return f"'{truncate_text(value, _MAX_QUOTED_LENGTH)}'"


def quote_list(values: Iterable[object], max_shown: int = 6) -> str:
    """Return the first values in quotes, and count the rest: `'a', 'b' and 3 more`."""
    items = list(values)
    shown = ", ".join(map(quote_text, items[:max_shown]))
    n_hidden = len(items) - max_shown
    return f"{shown} and {n_hidden:,} more" if n_hidden > 0 else shown


def format_count(count: int, noun: str) -> str:
    """Return the count with its noun, as in `1 row` or `2,000 rows`."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def round_towards(number: float, direction: int, digits: int) -> float:
    """Return the number rounded to `digits` significant digits: up for +1, and down for -1."""
    rounding = decimal.ROUND_CEILING if direction > 0 else decimal.ROUND_FLOOR
    return float(decimal.Context(digits, rounding).create_decimal(repr(number)))


def find_common_prefix(texts: Iterable[str]) -> str:
    """Return the longest text with which all the texts start."""
    columns = zip(*texts, strict=False)
    return "".join(column[0] for column in takewhile(lambda cells: len(set(cells)) == 1, columns))
