"""Column names as users type them, and as messages show them."""

import decimal
import difflib
import fnmatch
import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from rankmi.errors import ColumnNotFoundError

Name = Hashable
ColumnNames = str | int | Iterable[Name] | None  # one name or glob, several, or none
_WORD_BREAK = re.compile(r"[\W_]|(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)")


def normalise_name(name: object) -> str:
    """The spelling under which case, width and spacing make no difference."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def separate_words(name: object) -> str:
    """`worldRank_2016` as `world rank 2016`."""
    return _words_of(str(name))


@functools.lru_cache(maxsize=1 << 14)  # each clue asks in turn
def _words_of(name: str) -> str:
    return normalise_name(_WORD_BREAK.sub(" ", name))


def as_list(names: Any) -> list[Any]:
    """One name, several or none, as a list."""
    if names is None:
        return []
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def find_column(wanted: Name, names: Sequence[Name]) -> Name:
    """The column that `wanted` names: exactly, or else in just one other spelling."""
    if wanted in names:
        return names[names.index(wanted)]
    alike = [name for name in names if normalise_name(name) == normalise_name(wanted)]
    if len(alike) == 1:
        return alike[0]
    spellings = {normalise_name(name): name for name in names}
    near = difflib.get_close_matches(normalise_name(wanted), spellings, n=1, cutoff=0.6)
    near = near or [spelling for spelling in spellings if normalise_name(wanted) in spelling][:1]
    hint = (
        f"Did you mean {quote_text(spellings[near[0]])}?"
        if near
        else f"Columns: {quote_list(names)}."
    )
    raise ColumnNotFoundError(f"There is no column {quote_text(wanted)}. {hint}")


def build_column_finder(names: Sequence[Name]) -> Callable[[Name], Name]:
    """`find`, for many look-ups among the same names."""
    exact = {name: name for name in names}
    spellings = defaultdict(list)
    for name in names:
        spellings[normalise_name(name)].append(name)

    def find_one(wanted: Name) -> Name:
        if wanted in exact:
            return exact[wanted]
        alike = spellings[normalise_name(wanted)]
        return alike[0] if len(alike) == 1 else find_column(wanted, names)

    return find_one


def match_columns(pattern: Name, names: Sequence[Name]) -> list[Name]:
    """The columns that a name or a glob stands for; an exact name wins."""
    if pattern in names or not isinstance(pattern, str):
        return [pattern] if pattern in names else [n for n in names if str(n) == str(pattern)]
    alike = [name for name in names if normalise_name(name) == normalise_name(pattern)]
    return alike or [
        name for name in names if fnmatch.fnmatchcase(normalise_name(name), normalise_name(pattern))
    ]


def expand_patterns(patterns: Any, names: Sequence[Name]) -> set[Name]:
    """The columns that any of the patterns stands for. Each must match something."""
    exact = set(names)
    found = set()
    for pattern in as_list(patterns):
        if pattern in exact:
            found.add(pattern)
        else:
            found.update(match_columns(pattern, names) or [find_column(pattern, names)])
    return found


def find_exact_matches(patterns: Iterable[Name], names: Sequence[Name]) -> list[Name]:
    """The columns that are spelt out among the patterns, not merely matched by a glob."""
    spellings = {normalise_name(pattern) for pattern in patterns}
    return [name for name in names if normalise_name(name) in spellings] if spellings else []


def deduplicate_names(names: Iterable[Name]) -> tuple[list[Name], list[str]]:
    """The names with repeats numbered, as in `a`, `a (2)`, and a warning if there were any."""
    result = list(names)
    taken = set(map(str, result))
    if len(taken) == len(result):
        return result, []
    last_number: dict[str, int] = {}
    renamed = []
    for position, name in enumerate(result):
        number = last_number.get(str(name), 0) + 1
        if number > 1:
            while f"{name} ({number})" in taken:
                number += 1
            result[position] = f"{name} ({number})"
            renamed.append(result[position])
        last_number[str(name)] = number
    return result, [f"Repeated headers are told apart as {quote_list(renamed)}."] if renamed else []


def truncate_text(text: object, width: int) -> str:
    whole = str(text)
    return whole if len(whole) <= width else whole[: width - 1] + "…"


def quote_text(text: object) -> str:
    return f"'{truncate_text(text, 80)}'"


def quote_list(names: Iterable[object], most: int = 6) -> str:
    every = list(names)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(map(quote_text, every[:most])) + rest


def format_count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def round_towards(number: float, side: int, digits: int) -> float:
    """To so many significant digits: up for a `side` of 1, and down for -1."""
    rounding = decimal.ROUND_CEILING if side > 0 else decimal.ROUND_FLOOR
    return float(decimal.Context(digits, rounding).create_decimal(repr(number)))
