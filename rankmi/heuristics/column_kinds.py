"""What a column's name and values together say that it is: a code, a year, a rank or a total."""

import re

import numpy as np

from rankmi.arrays import Array
from rankmi.core.encoding import Sortable, to_floats
from rankmi.names import Name, normalise_name, separate_words

_CODE = re.compile(
    r"(^|.* )(id|uid|code|fips|geoid|zip|zipcode|postcode|plz|isbn|identifier)( (no|nr|number))?"
    r"|id \w+|.*(编号|代码|学号|邮编|序号)"
)
_MEASURE = re.compile(r"\b(of|with|without|per|has|pct|percent|share|rate|count|thefts?|checks?)\b")
_YEAR = re.compile(r"year|yr|jahr|année|año|ano|anno|jaar|年|年份|年度")
_TOTAL = re.compile(r"\b(total|overall|composite|score|index)\b|总分|综合")
_PRICE = re.compile(r"\b(price|cost|fee|rent|tuition)s?\b")
_LATITUDE = re.compile(r"lat|.*\blatitude\b.*")
_LONGITUDE = re.compile(r"lon|long|lng|.*\blongitude\b.*")
_MANY_PLACES = 15
_LEAST_COUNTED = 6  # rows; fewer may well go 1, 2, 3 by chance


def starts_with_fraction(column: Sortable) -> bool:
    """Then it is no identifier of any kind, which spares most columns a look at their names."""
    values, _ = column
    return values.dtype.kind == "f" and float(values[0]) % 1 > 0


def is_year_column(name: Name, column: Sortable, headers: list[Name]) -> bool:
    """Only under that very name: `Year built` is an indicator. COINr's `Time` is any number."""
    words = separate_words(name)
    if words == "time":
        return has_coinr_headers(headers) and len(_distinct(to_floats(column))) > 1
    return bool(_YEAR.fullmatch(words)) and _are_years(to_floats(column))


def may_be_year_name(name: Name) -> bool:
    return separate_words(name) == "time" or bool(_YEAR.fullmatch(separate_words(name)))


def has_coinr_headers(headers: list[Name]) -> bool:
    return any(normalise_name(header) in ("ucode", "uname") for header in headers)


def is_code_column(name: Name, column: Sortable) -> bool:
    words = separate_words(name)
    if not _CODE.fullmatch(words) or _MEASURE.search(words):
        return False
    values = to_floats(column)
    codes = _distinct(values)
    if len(codes) < 3 or codes[0] < 0 or not _are_whole(codes):
        return False
    are_serial = len(codes) > 10 and codes[-1] - codes[0] + 1 == len(codes)
    return bool(_tell_rows_apart(values) or are_serial or codes[0] >= 100)


def is_row_name_column(name: Name, column: Sortable) -> bool:
    """As R saves them. They may have gaps, or start anywhere."""
    return normalise_name(name) == "rownames" and _tell_rows_apart(to_floats(column))


def is_row_counter(values: Array, positions: Array) -> bool:
    """By one, from 0 or 1; a tie may repeat a number. In a slice, it follows the `positions`."""
    if len(values) < _LEAST_COUNTED:
        return False
    repeats = np.diff(values, prepend=np.nan) == 0
    for count in (np.arange(len(values)), positions):
        for start in (0, 1):
            is_next = values == count + start
            if (is_next | repeats).all() and is_next.mean() > 0.5:
                return True
    return False


def has_price_name(name: Name) -> bool:
    return bool(_PRICE.search(separate_words(name)))


def has_coordinate_name(name: Name) -> bool:
    words = separate_words(name)
    return bool(_LATITUDE.fullmatch(words) or _LONGITUDE.fullmatch(words))


def are_rank_values(values: Array, is_slice: bool) -> bool:
    """Counted from 1, and too many to be stars. A slice of a table need not hold its winner."""
    places = _distinct(values)
    if len(places) < min(np.count_nonzero(~np.isnan(values)) / 2, _MANY_PLACES):
        return False
    return bool(_are_whole(2 * places) and places[0] >= 1 and (is_slice or places[0] <= 2))


def may_be_rank_values(values: Array) -> bool:
    """Whatever the column's name."""
    return are_rank_values(values, is_slice=False) and bool(np.nanmax(values) <= 2 * len(values))


def has_total_name(name: Name) -> bool:
    return bool(_TOTAL.search(separate_words(name)))


def _are_years(values: Array) -> bool:
    years = _distinct(values)
    return len(years) > 1 and _are_whole(years) and years[0] >= 1800 and years[-1] <= 2200


def _tell_rows_apart(values: Array) -> bool:
    """Whole numbers, of which hardly any repeats."""
    codes = _distinct(values)
    filled = np.count_nonzero(~np.isnan(values))
    return len(codes) >= max(0.9 * filled, 2) and _are_whole(codes)


def _distinct(values: Array) -> Array:
    return np.unique(values[np.isfinite(values)])


def _are_whole(values: Array) -> bool:
    return not (values % 1).any()
