"""Recognise periods that are calendar years."""

import re
from collections.abc import Sequence

_YEAR = re.compile(r"(1[5-9]|2[01])\d\d(\.0)?")


def are_years(periods: Sequence[object]) -> bool:
    """Return whether there are periods, and each is a year such as 2019."""
    return bool(periods) and all(_YEAR.fullmatch(str(period).strip()) for period in periods)
