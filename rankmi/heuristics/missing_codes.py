"""Find numbers that stand for a missing value, such as -999, or that may do so, such as 99.

Every column here is a numeric array of shape (n_rows,), with NaN for a missing value. The "rest"
of a column is its distinct finite values, without the ones that are being tested.
"""

import functools
import itertools
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.names import Name

# These match a number without its sign. Values such as 7.7 and 9.8 are too common to count.
_CODE = re.compile(r"([678])\1+(\.\1+)?|9+[6-9]|99+\.9*[6-9]|9\.9+|[678]999+(\.9+)?")
_NINES = re.compile(r"(?P<whole>99+)(\.(?P<decimals>\d+))?")
_ONE_DIGIT_CODES = (-7, -8, -9)
_HIGHEST_NEGATIVE_CODE = -2  # A repeated -1 is usually a real value.
_HIGHEST_CERTAIN_CODE = -99

_MAX_NEGATIVE_CODES = 3
_MAX_CODES_AT_AN_END = 6
_MIN_OTHER_VALUES = 3
_MIN_OTHER_CELLS = 5
_BINARY_VALUES = ([0, 1], [1, 2])
_N_PROBED_CELLS = 8


class Codes(NamedTuple):
    """The numbers of one column that are codes for a missing value, or that may be."""

    certain: list[float]
    suspected: list[float]


def find_codes(columns: Mapping[Name, Array]) -> dict[Name, Codes]:
    """Return the codes of each column that has any.

    A negative code of one column is also suspected in the others, where it may hide among real
    negative values.
    """
    found = {}
    minima = {}
    for name, values in columns.items():
        minima[name], highest = _find_extremes(values)
        if _is_worth_examining(values, minima[name], highest):
            found[name] = _find_column_codes(values)

    certain = {code for codes in found.values() for code in codes.certain}
    suspected = {code for codes in found.values() for code in codes.suspected if code < 0}
    for name, values in columns.items():
        lowest = minima[name]
        shared = [code for code in certain if lowest <= code and is_any_of(values, [code]).any()]
        if lowest in suspected and _is_isolated_minimum(values):
            shared.append(lowest)
        if shared:
            own = found.get(name, Codes([], []))
            found[name] = Codes(own.certain, sorted({*own.suspected, *shared} - {*own.certain}))
    return {name: codes for name, codes in found.items() if codes.certain or codes.suspected}


def may_hold_code(values: Array) -> bool:
    """Return whether `find_codes` could report one of these values, given any further rows."""
    lowest, highest = _find_extremes(values)
    if lowest <= _HIGHEST_NEGATIVE_CODE or highest == np.inf:
        return True
    return looks_like_code(lowest) or looks_like_code(highest)


def may_share_code(values: Array) -> bool:
    """Return whether the codes of other columns could make one of these values a suspect."""
    lowest, _ = _find_extremes(values)
    return lowest <= _HIGHEST_NEGATIVE_CODE


@functools.lru_cache(maxsize=1 << 10)
def looks_like_code(number: float) -> bool:
    """Return whether the number, sign aside, is written like 77, 8888, 98, 999.9 or 7999."""
    return bool(_CODE.fullmatch(format_code(abs(number))))


def format_code(number: float) -> str:
    """Return the shortest text of a number, such as "99" for 99.0."""
    return repr(number).removesuffix(".0")


def is_any_of(values: Array, numbers: list[float]) -> Array:
    """Return whether each value equals one of the numbers, with shape (n_rows,).

    Unlike `numpy.isin`, this compares in the array's own precision, so 999.9 matches a float32.
    """
    is_match = np.zeros(len(values), bool)
    for number in numbers:
        is_match |= values == number
    return is_match


def _find_extremes(values: Array) -> tuple[float, float]:
    return _to_number(np.fmin.reduce(values)), _to_number(np.fmax.reduce(values))


def _to_number(value: Any) -> float:
    """Return a NumPy scalar as the Python number that was written: 999.9, and not 999.900024."""
    number: float = float(str(value)) if isinstance(value, np.float32) else value.item()
    return number


def _is_worth_examining(values: Array, lowest: float, highest: float) -> bool:
    """Rule out most columns by their extremes and first cells, without another pass over them."""
    if highest == np.inf or lowest == -np.inf or _is_negative_code(lowest):
        return True
    if looks_like_code(highest) or looks_like_code(lowest):
        return lowest < 0 or not _are_extremes_close(values, lowest, highest)
    if not lowest <= _HIGHEST_NEGATIVE_CODE:
        return False
    # A minimum that is farther from the rest than their range leaves the lower half empty.
    middle = (lowest + highest) / 2
    return not any(lowest < value < middle for value in values[:_N_PROBED_CELLS].tolist())


def _are_extremes_close(values: Array, lowest: float, highest: float) -> bool:
    """Return whether the first cells already spread too widely for either extreme to be far."""
    first = values[:_N_PROBED_CELLS]
    cells = map(_to_number, first) if values.dtype == np.float32 else first.tolist()
    # The comparison is false for NaN.
    rest: list[float] = [cell for cell in cells if cell >= lowest and not looks_like_code(cell)]
    if not rest:
        return False
    bottom = min(rest)
    top = max(rest)
    return max(bottom - lowest, highest - top) <= 2 * (top - bottom)


def _find_distinct(values: Array) -> Array:
    """Return the distinct finite values in ascending order."""
    distinct = pd.unique(values)
    return np.sort(distinct[np.isfinite(distinct)])


def _find_column_codes(values: Array) -> Codes:
    """Return the codes that a column shows by its own values."""
    distinct = _find_distinct(values)
    negative = _find_negative_codes(values, distinct)
    # Once those are set aside, they cannot hide a code at the other end by widening the range.
    rest = distinct[len(negative.certain) + len(negative.suspected) :]
    return Codes(negative.certain, negative.suspected + _find_far_codes(values, rest))


def _find_negative_codes(values: Array, distinct: Array) -> Codes:
    """Return the codes among the lowest of the `distinct` values, if those are negative."""
    n_negative = np.count_nonzero(distinct < 0)
    if n_negative == 0 or len(distinct) < 2:
        return Codes([], [])
    negatives = [_to_number(value) for value in distinct[: min(n_negative, _MAX_NEGATIVE_CODES)]]
    lowest = negatives[0]
    n_others = len(distinct) - n_negative
    repeats = np.count_nonzero(values == lowest) > 1

    if n_negative == 1 and (nines := _NINES.fullmatch(format_code(-lowest))):
        # A single -99.37 may well be a real loss, unlike -99.9 or -999.25.
        has_other_decimals = bool((nines["decimals"] or "").strip("9"))
        is_deliberate = not has_other_decimals or repeats or len(nines["whole"]) > 2
        if is_deliberate and n_others >= _MIN_OTHER_VALUES:
            return Codes([lowest], [])
        return Codes([], [lowest])
    are_all_codes = n_negative <= _MAX_NEGATIVE_CODES and all(map(_is_negative_code, negatives))
    if are_all_codes and (n_others >= _MIN_OTHER_VALUES or _is_binary(distinct[n_negative:])):
        return Codes([], negatives)
    if lowest <= _HIGHEST_NEGATIVE_CODE and repeats and _has_far_minimum(distinct):
        return Codes([], [lowest])
    return Codes([], [])


def _is_negative_code(number: float) -> bool:
    if number in _ONE_DIGIT_CODES or (number < 0 and looks_like_code(number)):
        return True
    return number <= _HIGHEST_CERTAIN_CODE and bool(_NINES.fullmatch(format_code(-number)))


def _is_binary(distinct: Array) -> bool:
    return len(distinct) == 2 and distinct.tolist() in _BINARY_VALUES


def _has_far_minimum(distinct: Array) -> bool:
    """Return whether the lowest value lies farther from two or more others than their range."""
    if len(distinct) < 3:
        return False
    lowest, second, highest = map(float, distinct[[0, 1, -1]])
    return second - lowest > highest - second


def _is_isolated_minimum(values: Array) -> bool:
    """Return whether the minimum is the only negative value, or lies far from the rest."""
    distinct = _find_distinct(values)
    return np.count_nonzero(distinct < 0) == 1 or _has_far_minimum(distinct)


def _find_far_codes(values: Array, distinct: Array) -> list[float]:
    """Return the codes at either end that lie farther from the rest than twice their range."""
    low = _take_leading_codes(distinct)
    high = _take_leading_codes(distinct[::-1])
    splits = itertools.product(range(len(low) + 1), range(len(high) + 1))
    # The split with the most codes comes first, and the one with none is left out.
    for n_low, n_high in sorted(splits, key=sum, reverse=True)[:-1]:
        rest = distinct[n_low : max(len(distinct) - n_high, 0)]
        if len(rest) < _MIN_OTHER_VALUES and not _is_binary(rest):
            continue
        bottom = float(rest[0])
        top = float(rest[-1])
        codes = low[:n_low] + high[:n_high]
        distance = min(max(bottom - code, code - top) for code in codes)
        if distance <= 2 * (top - bottom):
            continue
        if np.count_nonzero((rest[0] <= values) & (values <= rest[-1])) >= _MIN_OTHER_CELLS:
            return sorted(codes)
    return []


def _take_leading_codes(distinct: Array) -> list[float]:
    numbers = map(_to_number, distinct[:_MAX_CODES_AT_AN_END])
    return list(itertools.takewhile(looks_like_code, numbers))
