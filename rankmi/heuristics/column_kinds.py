"""Guess from a column's name and values that it holds codes, years, ranks, prices or a total.

Every `values` here is an array of floats with shape (n_rows,), and NaN for a missing value.
"""

import re

import numpy as np

from rankmi.arrays import Array
from rankmi.core.encoding import Sortable, to_floats
from rankmi.names import Name, normalise_name, separate_words

_CODE_NAME = re.compile(
    r"(^|.* )(id|uid|code|fips|geoid|zip|zipcode|postcode|plz|isbn|identifier)( (no|nr|number))?"
    r"|id \w+|.*(编号|代码|学号|邮编|序号)"
)
# These words make a measurement of a name that looks like a code's, as in "lines of code".
_MEASUREMENT_WORD = re.compile(
    r"\b(of|with|without|per|has|pct|percent|share|rate|count|thefts?|checks?)\b"
)
_YEAR_NAME = re.compile(r"year|yr|jahr|année|año|ano|anno|jaar|年|年份|年度")
_TOTAL_WORD = re.compile(r"\b(total|overall|composite|score|index)\b|总分|综合")
_SUM_WORD = re.compile(r"\b(total|overall|composite)\b|总分|综合")
# A year may follow, as in "Score 2016".
_BARE_TOTAL_NAME = re.compile(
    r"((grand|total|overall|composite|score|index|总分|综合|得分|指数) ?)+((19|20)\d\d)?"
)
_UNCERTAINTY_WORDS = re.compile(
    r"\b((standard|std) (error|err|deviation|dev)|stderr|se|sd|margin of error)\b( of( the)?\b)?"
)
_PRICE_WORD = re.compile(r"\b(price|cost|fee|rent|tuition)s?\b")
_LATITUDE_NAME = re.compile(r"lat|.*\blatitude\b.*")
_LONGITUDE_NAME = re.compile(r"lon|long|lng|.*\blongitude\b.*")

_MIN_YEAR = 1800
_MAX_YEAR = 2200
_MIN_DISTINCT_CODES = 3
_MIN_SERIAL_CODES = 11  # A shorter run of consecutive numbers may be a rating scale.
_MIN_LARGE_CODE = 100  # Codes that repeat are recognised if all have three or more digits.
_MIN_UNIQUE_SHARE = 0.9  # An identifier may have a few repeats.
_MIN_COUNTER_ROWS = 6  # Fewer rows may well run 1, 2, 3 by chance.
_ENOUGH_DISTINCT_RANKS = 15  # No star rating has this many levels.


def starts_with_fraction(column: Sortable) -> bool:
    """Return whether the first value is not whole, in which case the column is no identifier.

    This cheap check spares most columns the slower checks of their names.
    """
    values, _ = column
    return values.dtype.kind == "f" and float(values[0]) % 1 > 0


def is_year_column(name: Name, column: Sortable, headers: list[Name]) -> bool:
    """Return whether the column gives each row's period. `headers` names all the columns.

    The whole name must be a word for "year", because `Year built` is an indicator. In a table laid
    out for the R package COINr, the period is called `Time` and may be any number.
    """
    words = separate_words(name)
    if words == "time":
        return has_coinr_headers(headers) and len(_find_distinct(to_floats(column))) > 1
    return bool(_YEAR_NAME.fullmatch(words)) and _are_years(to_floats(column))


def may_be_year_name(name: Name) -> bool:
    """Return whether a column of this name could pass `is_year_column`."""
    words = separate_words(name)
    return words == "time" or bool(_YEAR_NAME.fullmatch(words))


def has_coinr_headers(headers: list[Name]) -> bool:
    """Return whether the table has `uCode` or `uName`, by which the R package COINr names rows."""
    return any(normalise_name(header) in ("ucode", "uname") for header in headers)


def has_code_name(name: Name) -> bool:
    """Return whether the name suggests a code, as "store_id" and "postcode" do."""
    words = separate_words(name)
    return bool(_CODE_NAME.fullmatch(words)) and not _MEASUREMENT_WORD.search(words)


def is_code_column(name: Name, column: Sortable) -> bool:
    """Return whether both name and values suggest a numeric code, such as an ID or a postcode."""
    if not has_code_name(name):
        return False
    values = to_floats(column)
    codes = _find_distinct(values)
    if len(codes) < _MIN_DISTINCT_CODES or codes[0] < 0 or not _are_whole(codes):
        return False
    are_serial = len(codes) >= _MIN_SERIAL_CODES and codes[-1] - codes[0] + 1 == len(codes)
    return bool(_are_nearly_unique_integers(values) or are_serial or codes[0] >= _MIN_LARGE_CODE)


def is_row_name_column(name: Name, column: Sortable) -> bool:
    """Return whether the column holds R's row names, which may start anywhere and skip numbers."""
    return normalise_name(name) == "rownames" and _are_nearly_unique_integers(to_floats(column))


def is_row_counter(values: Array, positions: Array) -> bool:
    """Return whether the values count the rows from 0 or 1. Tied rows may repeat a number.

    `positions`, of shape (n_rows,), gives each row's index before any filter, because a counter in
    a filtered table follows those.
    """
    if len(values) < _MIN_COUNTER_ROWS:
        return False
    repeats_previous = np.diff(values, prepend=np.nan) == 0
    for indices in (np.arange(len(values)), positions):
        for start in (0, 1):
            matches_index = values == indices + start
            if (matches_index | repeats_previous).all() and matches_index.mean() > 0.5:
                return True
    return False


def has_price_name(name: Name) -> bool:
    """Return whether the name has a word such as "price", "cost" or "fee"."""
    return bool(_PRICE_WORD.search(separate_words(name)))


def has_coordinate_name(name: Name) -> bool:
    """Return whether the name is that of a latitude or a longitude."""
    words = separate_words(name)
    return bool(_LATITUDE_NAME.fullmatch(words) or _LONGITUDE_NAME.fullmatch(words))


def has_total_name(name: Name) -> bool:
    """Return whether the name has a word such as "total", "score" or "index"."""
    return bool(_TOTAL_WORD.search(separate_words(name)))


def has_sum_name(name: Name) -> bool:
    """Return whether the name has a word such as "total" that says more than "score" does."""
    return bool(_SUM_WORD.search(separate_words(name)))


def has_bare_total_name(name: Name) -> bool:
    """Return whether the name has only words for a total, as "Overall score" has."""
    return bool(_BARE_TOTAL_NAME.fullmatch(separate_words(name)))


def names_uncertainty_of(name: Name, total: Name) -> bool:
    """Return whether the name is that of the total's standard error, such as "Score SE"."""
    rest, n_found = _UNCERTAINTY_WORDS.subn("", separate_words(name))
    return n_found > 0 and rest.split() == separate_words(total).split()


def are_rank_values(values: Array, is_slice: bool) -> bool:
    """Return whether the values look like ranks counted from 1, rather than a star rating.

    `is_slice` says that a filter left out some rows, so that the top ranks may be absent.
    """
    ranks = _find_distinct(values)
    n_valid = np.count_nonzero(~np.isnan(values))
    if len(ranks) < min(n_valid / 2, _ENOUGH_DISTINCT_RANKS):
        return False
    # Tied rows may share their mean rank, which is a multiple of one half.
    return bool(_are_whole(2 * ranks) and ranks[0] >= 1 and (is_slice or ranks[0] <= 2))


def may_be_rank_values(values: Array) -> bool:
    """Return whether the values alone look like ranks, whatever the column is called."""
    return are_rank_values(values, is_slice=False) and bool(np.nanmax(values) <= 2 * len(values))


def _are_years(values: Array) -> bool:
    years = _find_distinct(values)
    return len(years) > 1 and _are_whole(years) and years[0] >= _MIN_YEAR and years[-1] <= _MAX_YEAR


def _are_nearly_unique_integers(values: Array) -> bool:
    distinct = _find_distinct(values)
    n_valid = np.count_nonzero(~np.isnan(values))
    return len(distinct) >= max(_MIN_UNIQUE_SHARE * n_valid, 2) and _are_whole(distinct)


def _find_distinct(values: Array) -> Array:
    """Return the distinct finite values in ascending order."""
    return np.unique(values[np.isfinite(values)])


def _are_whole(values: Array) -> bool:
    return not (values % 1).any()
