"""Read the periods in the headers of a table that has a column for each period."""

import re
from collections.abc import Sequence

from rankmi.names import Name

# The World Bank's DataBank repeats the period as a code, as in "2010 [YR2010]".
_PERIOD_WITH_CODE = re.compile(r"(?P<period>\S+) \[(YR)?(?P=period)\]", re.IGNORECASE)
# Many programs allow no name to start with a digit, so they write "X2010", "YR2010" or "gdp_2010".
_YEAR = re.compile(
    r"(?P<prefix>[xyf]|yr|fy|year ?|\D*_)?(?P<year>[12]\d{3})(\.0)?", re.IGNORECASE | re.ASCII
)
_YEAR_AND_PART = re.compile(r"(19|20)\d\d[-/ ]?[QMHSW]?\d\d?", re.IGNORECASE)  # such as "2010Q1"


def find_periods(headers: Sequence[Name]) -> list[int] | list[str]:
    """Return the period that each header names. Different headers never get the same period.

    The periods are whole numbers if every header is a year, and otherwise text.
    """
    texts = [_strip_code(header) for header in headers]
    if len(set(texts)) < len(texts):
        return [str(header) for header in headers]
    matches = [match for text in texts if (match := _YEAR.fullmatch(text))]
    years = [int(match["year"]) for match in matches]
    prefixes = {match["prefix"] for match in matches}
    return years if len(set(years)) == len(texts) and len(prefixes) == 1 else texts


def is_period_header(header: Name) -> bool:
    """Return whether a header names a year, or a part of a year such as a quarter."""
    text = _strip_code(header)
    return bool(_YEAR.fullmatch(text) or _YEAR_AND_PART.fullmatch(text))


def _strip_code(header: Name) -> str:
    text = str(header).strip()
    match = _PERIOD_WITH_CODE.fullmatch(text)
    return match["period"] if match else text
