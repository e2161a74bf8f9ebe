"""Recognise countries by name or code, and tell whether a table is about countries."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from rankmi.heuristics.aggregates import is_aggregate
from rankmi.heuristics.country_names import OTHER_NAMES

__all__ = [
    "MAX_LABELS",
    "CountryLabels",
    "find_country_code",
    "find_other_names",
    "identify_countries",
    "is_aggregate",
    "is_code_column",
    "may_list_countries",
]

_MIN_COUNTRIES = 20
# There are about 250 countries, so they cannot be half of more labels than this, even if each is
# spelled in several ways.
MAX_LABELS = 2_000
_MAX_NAME_LENGTH = 100

_IGNORED_WORDS = {"the", "of", "and"}
_SPELLINGS = {
    "afr": "african",
    "dem": "democratic",
    "fed": "federated",
    "is": "islands",
    "macau": "macao",
    "n": "north",
    "pap": "papua",
    "r": "republic",
    "rep": "republic",
    "s": "south",
    "st": "saint",
    "sts": "states",
}
_APOSTROPHE_OR_DOT_AFTER_INITIAL = re.compile(r"['`\u2018\u2019]|(?<=\b\w)\.")
_THREE_CAPITALS = re.compile(r"[A-Z]{3}")
# Either of two countries may go by these names, so a code beside the name decides.
_SHARED_NAMES: dict[tuple[str, ...], set[str]] = {
    ("congo",): {"COG", "COD"},
    ("korea",): {"KOR", "PRK"},
}


@dataclass(frozen=True)
class CountryLabels:
    """What the labels of a table about countries stand for.

    A label such as "Scotland", which is neither a country nor an aggregate, is in neither field.

    Attributes
    ----------
    codes
        The three-letter ISO code of each label that is a country.
    aggregates
        The labels that are groups of countries, such as "World".
    """

    codes: dict[str, str]
    aggregates: frozenset[str]


def find_country_code(label: str) -> str | None:
    """Return the three-letter ISO code for a country's name or code, or None for any other text."""
    if label in _load_codes():
        return label
    if len(label) > _MAX_NAME_LENGTH:
        return None
    return _load_names().get(_to_words(label))


def find_other_names(labels: Sequence[str]) -> dict[str, list[str]]:
    """Return the ISO code and every known name of each label, if most of the labels are countries.

    The names only widen a search, where a wrong guess does no harm, so a short table counts too.
    """
    distinct = set(labels)
    if len(distinct) > MAX_LABELS:
        return {}
    codes = {label: code for label in distinct if (code := find_country_code(label))}
    if len(codes) <= len(distinct) / 2:
        return {}
    names = {code: [code] for code in _load_codes()}
    for name, code in _load_spellings().items():
        names[code].append(name)
    return {label: names[code] for label, code in codes.items()}


def may_list_countries(n_labels: int) -> bool:
    """Return whether a table with this many distinct labels can be about countries."""
    return _MIN_COUNTRIES <= n_labels <= MAX_LABELS


def is_code_column(cells: Sequence[str]) -> bool:
    """Return whether most of a column's distinct cells are three-letter ISO codes."""
    distinct = set(cells) - {""}
    if sum(bool(_THREE_CAPITALS.fullmatch(cell)) for cell in distinct) < _MIN_COUNTRIES:
        return False
    return len(distinct & _load_codes()) > len(distinct) / 2


def identify_countries(
    labels: Sequence[str], codes: Sequence[str] | None = None
) -> CountryLabels | None:
    """Return the countries and aggregates among the labels, or None if the table has another topic.

    A table is about countries if at least 20 of its distinct labels, and over half of them, are
    countries. Labels may repeat. `codes` holds the code beside each label, or "" if it has none.
    """
    distinct = [label for label in dict.fromkeys(labels) if label]
    if not may_list_countries(len(distinct)):
        return None
    own_codes = {} if codes is None else _find_own_codes(labels, codes)
    found = {label: _identify_country(label, own_codes.get(label)) for label in distinct}
    countries = {label: code for label, code in found.items() if code}
    if len(countries) < _MIN_COUNTRIES or len(countries) <= len(distinct) / 2:
        return None
    others = (label for label in distinct if label not in countries)
    aggregates = frozenset(label for label in others if is_aggregate(label, own_codes.get(label)))
    return CountryLabels(countries, aggregates)


def _find_own_codes(labels: Sequence[str], codes: Sequence[str]) -> dict[str, str]:
    """Return the code of each label that has one code, which no other label has.

    A code that several labels share says where they are, as it does in a table of cities.
    """
    pairs = {(label, code) for label, code in zip(labels, codes, strict=True) if label and code}
    n_codes = Counter(label for label, _ in pairs)
    n_labels = Counter(code for _, code in pairs)
    return {label: code for label, code in pairs if n_codes[label] == n_labels[code] == 1}


def _identify_country(label: str, code: str | None) -> str | None:
    """Return a row's ISO code.

    The name comes first, because other systems of codes overlap with ISO's. At the Olympic Games
    BRN is Bahrain, and in ISO 3166 it is Brunei.
    """
    by_name = find_country_code(label)
    if by_name is None:
        return code if code in _load_codes() else None
    return code if code in _SHARED_NAMES.get(_to_words(label), ()) else by_name


def _to_words(name: str) -> tuple[str, ...]:
    """Return a name's words in sorted order, so that "Korea, Rep." equals "Republic of Korea"."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    words = re.findall(r"[^\W_]+", _APOSTROPHE_OR_DOT_AFTER_INITIAL.sub("", text))
    return tuple(sorted(_SPELLINGS.get(word, word) for word in words if word not in _IGNORED_WORDS))


@cache
def _load_names() -> dict[tuple[str, ...], str]:
    """Return the ISO code for the words of every known name."""
    return {_to_words(name): code for name, code in _load_spellings().items()}


@cache
def _load_spellings() -> dict[str, str]:
    """Return the ISO code for every known name."""
    import pycountry  # It is slow to import, and feature selection never needs it.

    names = {}
    for country in pycountry.countries:
        for field in ("name", "official_name", "common_name"):
            names[getattr(country, field, country.name)] = country.alpha_3
    for code, other_names in OTHER_NAMES.items():
        names |= dict.fromkeys(other_names, code)
    return names


@cache
def _load_codes() -> frozenset[str]:
    return frozenset(_load_names().values())
