"""What a column's name and values together say that it is: a code, a year, a rank or a total."""

import re

import numpy as np

from rankmi.attributes.encoding import Sortable, as_floats
from rankmi.kernels.columns import Array
from rankmi.names import Name, words_of

_CODE = re.compile(
    r"(^|.* )(id|uid|code|fips|geoid|zip|zipcode|postcode|plz|isbn|identifier)( (no|nr|number))?"
    r"|id \w+|.*(编号|代码|学号|邮编|序号)"
)
_MEASURE = re.compile(r"\b(of|with|without|per|has|pct|percent|share|rate|count|thefts?|checks?)\b")
_YEAR = re.compile(r"year|yr|jahr|année|año|ano|anno|jaar|年|年份|年度")
_RANK = re.compile(r"\b(rank|ranking|position|place|rang|platz)\b|名次|排名")
_NOT_A_PLACE = re.compile(r"\b(points?|score|percentile|pct|change|diff\w*|gain|minus)\b|星级")
_TOTAL = re.compile(r"\b(total|overall|composite|score|index)\b|总分|综合")
_MANY_PLACES = 15


def is_identifier(name: Name, column: Sortable) -> bool:
    return is_year(name, column) or _is_code(name, column)


def is_year(name: Name, column: Sortable) -> bool:
    """Only under that very name: `Year built` is an indicator."""
    if not _YEAR.fullmatch(words_of(name)):
        return False
    years = _distinct(as_floats(column))
    return len(years) > 1 and _are_whole(years) and years[0] >= 1800 and years[-1] <= 2200


def _is_code(name: Name, column: Sortable) -> bool:
    words = words_of(name)
    if not _CODE.fullmatch(words) or _MEASURE.search(words):
        return False
    values = as_floats(column)
    codes = _distinct(values)
    if len(codes) < 3 or codes[0] < 0 or not _are_whole(codes):
        return False
    are_unique = len(codes) >= 0.9 * np.count_nonzero(values == values)
    are_serial = len(codes) > 10 and codes[-1] - codes[0] + 1 == len(codes)
    return bool(are_unique or are_serial or codes[0] >= 100)


def has_rank_name(name: Name) -> bool:
    words = words_of(name)
    return bool(_RANK.search(words)) and not _NOT_A_PLACE.search(words)


def are_places(values: Array, is_slice: bool) -> bool:
    """Counted from 1, and too many to be stars. A slice of a table need not hold its winner."""
    places = _distinct(values)
    if len(places) < min(np.count_nonzero(values == values) / 2, _MANY_PLACES):
        return False
    return bool(_are_whole(2 * places) and places[0] >= 1 and (is_slice or places[0] <= 2))


def has_total_name(name: Name) -> bool:
    return bool(_TOTAL.search(words_of(name)))


def _distinct(values: Array) -> Array:
    return np.unique(values[np.isfinite(values)])


def _are_whole(values: Array) -> bool:
    return not (values % 1).any()
