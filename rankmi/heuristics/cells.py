"""Classify one cell of text as a number, a missing value or neither.

A cell is classified by its *shape*, which is its text with every digit replaced by 0. For example,
"$1,234.50" has the shape "$0,000.00". A column of a million numbers has only a few distinct
shapes, so the regular expressions here run only a few times for it.
"""

import contextlib
import functools
import math
import re
from typing import Any, NamedTuple

import pandas as pd

from rankmi.names import normalise_name

# The texts that mean "missing", in lower case. Those that start with # are spreadsheet errors.
MISSING_MARKERS = frozenset(
    ["", "na", "n/a", "n.a.", "n.a", "<na>", "nan", "null", "none", "-", "--", "---", "—", "?"]
    + [".", "..", "...", "…", ":", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!"]
    + ["#null!", "#spill!", "#calc!", "#error!", "#nv", "#wert!"]
)
# Eurostat writes these letters after a value, such as "p" for provisional. It combines them in
# alphabetical order, which rules out units such as "sec" and "usd". "bn" means billion.
STATUS_FLAG = re.compile(r"(?!bn)(?=[a-z]{1,3}$)b?c?d?e?f?n?p?r?s?u?z?")
# The power of ten that each suffix stands for, as in 12.5k or 1.3B.
SUFFIX_POWERS = {"k": 3, "K": 3, "M": 6, "B": 9, "T": 12}
# Words such as yes and no count as numbers in this unit, so they never mix with real numbers.
YES_OR_NO = "yes/no"

_BOOLEAN_WORDS = {"yes": 1, "true": 1, "y": 1, "no": 0, "false": 0, "n": 0}
_ORDINAL_SUFFIXES = {"st", "nd", "rd", "th", "º", "ª"}
_MAX_NUMBER_LENGTH = 399  # characters
# A letter that touches this many digits is no unit, because nobody writes such a sum in pence.
_MIN_DIGITS_BEFORE_FLAG = 7
_MAX_SYMBOL_LENGTH = 3  # A longer unit is a word, whose case and plural make no difference.

# Unicode's NFKC form would do most of this, but it turns the footnote mark in 12.5¹ into a digit.
_FULL_WIDTH_OFFSET = 0xFEE0
_ASCII_EQUIVALENTS = {
    **{chr(ord(character) + _FULL_WIDTH_OFFSET): character for character in "0123456789.,+-%()$"},
    **dict.fromkeys("−–‒‑", "-"),
    **dict.fromkeys("\u00a0\u202f\u2009\u3000", " "),
    "’": "'",
    **dict.fromkeys("\u200b\u200e\u200f", ""),  # These are invisible.
}
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)

_CURRENCY = (
    r"[A-Z]{0,3}[$£¥¢€₠-₿￥￡฿]|(?:kr|Rs|Rp|Fr)\.?|%"
    r"|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL"
)
# A dash in place of the decimals, as in 12.- or 12,-, marks a whole amount and is not a sign.
_NUMBER_SHAPE = re.compile(
    rf"""\s*(?P<before>['=#]?[(+-]?\ ?(?P<currency>{_CURRENCY})?\ *[(+-]?\ ?)
    (?P<digits>0(?:[0.,' ]*0)?|[.,]0+)(?P<exponent>[eE][+-]?0+)?(?:[.,]-|\.)?
    (?P<closing_bracket>\))?
    \ ?(?P<unit>(?![ .,:;/+?<>~_*†‡¹²³⁰-⁹])[^0()=-]{{1,14}}?(?:-stars?)?)?
    \ *(?P<after>[)=-]?)\s*""",
    re.VERBOSE,
)
# For each decimal mark, these are the valid ways to write the digits: ungrouped, in groups of
# three, or in the Indian style of 12,34,567.
_VALID_DIGITS = {
    mark: re.compile(rf"(0*|0{{1,3}}([{group}' ])000(\2(000))*|0{{1,2}}(,00)+,000)(\{mark}0+)?")
    for mark, group in ((".", ","), (",", "."))
}
# Accounting formats write zero as a dash beside the currency sign.
_ACCOUNTING_ZERO = re.compile(r"\s*(?:([$€£¥₹]) *-|- *([$€£¥₹]))\s*")
_FLAGGED_MISSING_VALUE = re.compile(r": ?[bcdefnprsuz]{1,3}")
_INFINITY = re.compile(r"([+-]?)(inf|infinity|∞)")


class NumberFormat(NamedTuple):
    """How to read a number from any cell of one shape.

    Attributes
    ----------
    decimal_marks
        The decimal marks with which the shape is a valid number: ".", "," or ".," for either.
    unit
        The currency or unit that is written with the number, or "" if there is none.
    is_money
        Whether the unit is a currency.
    is_negative
        Whether the cell has a minus sign or accounting brackets.
    digits, exponent
        Where the digits, with their separators, and the exponent lie in the cell.
    constant
        The absolute value of a cell that has no digits, such as "yes" or "inf".
    power
        The power of ten to multiply by, such as 9 for "1.3B".
    has_trailing_minus
        Whether the minus sign follows the number, as in "12.50-".
    may_be_flagged
        Whether the unit could be a status flag, as in "52 p" and "339108003p" but not in "52p".
    """

    decimal_marks: str
    unit: str
    is_money: bool = False
    is_negative: bool = False
    digits: slice = slice(0)
    exponent: slice = slice(0)
    constant: float | None = None
    power: int = 0
    has_trailing_minus: bool = False
    may_be_flagged: bool = False


def normalise_characters(text: str) -> str:
    """Return the text with full-width digits, Unicode minus signs and spaces made ASCII."""
    if not text.isascii():
        for character, equivalent in _ASCII_EQUIVALENTS.items():
            text = text.replace(character, equivalent)
    return text


def to_text(value: Any, mark: str = ".") -> str:
    """Return the text of a cell that reads back as `value`, with `mark` as its decimal mark."""
    if pd.isna(value) is True:  # For a list, pd.isna returns an array.
        return ""
    if not isinstance(value, float):
        return str(value)
    text = repr(float(value)).removesuffix(".0")
    has_three_decimals = text[-4:-3] == "." and "e" not in text
    if has_three_decimals:
        text += "0"  # Without a fourth decimal, 1.234 could be read as 1234.
    return text.replace(".", mark)


def to_key(cell: object) -> object:
    """Return a key that is equal for cells that mean the same.

    For example, 2015, "2015.0" and "２０１５" have one key, and so have "Low" and "low".
    """
    text = normalise_name(cell)
    for number_type in (int, float):
        with contextlib.suppress(ValueError):
            number = number_type(text)
            return text if pd.isna(number) else number
    return text


def split_at_equals_signs(text: str) -> list[tuple[str, str]]:
    """Return every way to read the text as `COL=TEXT`, since either part may hold an = itself."""
    positions = [index for index, character in enumerate(text) if character == "=" and index > 0]
    return [(text[:index].strip(), text[index + 1 :].strip()) for index in positions]


def mask_digits(text: bytes) -> bytes:
    """Return the UTF-8 text with every ASCII digit replaced by 0."""
    return text.translate(_DIGITS_TO_ZERO)


def to_shape(cell: str) -> str:
    """Return the cell's shape, such as "$0,000.00" for "$1,234.50"."""
    return mask_digits(normalise_characters(cell).encode()).decode()


def is_missing_marker(shape: str) -> bool:
    """Return whether cells of this shape stand for a missing value."""
    word = shape.strip("$€£ \t\r\n").casefold()
    if _FLAGGED_MISSING_VALUE.fullmatch(word):
        return True
    return word in MISSING_MARKERS and not _ACCOUNTING_ZERO.fullmatch(shape)


@functools.lru_cache(maxsize=1 << 14)
def parse_number_format(shape: str) -> NumberFormat | None:
    """Return how to read cells of this shape, or None if they are not numbers."""
    return _parse_format_without_digits(shape) or _parse_format_with_digits(shape)


def _parse_format_without_digits(shape: str) -> NumberFormat | None:
    """Recognise words for yes and no, an accounting zero, and infinity."""
    word = shape.strip().casefold()
    if word in _BOOLEAN_WORDS:
        return NumberFormat(".,", YES_OR_NO, constant=_BOOLEAN_WORDS[word])
    if zero := _ACCOUNTING_ZERO.fullmatch(shape):
        currency = zero[1] or zero[2]
        return NumberFormat(".,", currency, is_money=True, constant=0)
    if infinity := _INFINITY.fullmatch(word):
        return NumberFormat(".,", "", is_negative=infinity[1] == "-", constant=math.inf)
    return None


def _parse_format_with_digits(shape: str) -> NumberFormat | None:
    """Recognise digits, with any sign, currency, exponent, suffix or unit around them."""
    match = _NUMBER_SHAPE.fullmatch(shape) if len(shape) <= _MAX_NUMBER_LENGTH else None
    if not match:
        return None
    decimal_marks = "".join(mark for mark in ".," if _VALID_DIGITS[mark].fullmatch(match["digits"]))
    opens_bracket = "(" in match["before"]
    closes_bracket = bool(match["closing_bracket"]) or match["after"] == ")"
    if not decimal_marks or opens_bracket != closes_bracket:
        return None

    unit = (match["unit"] or "").strip()
    has_spaced_unit = bool(unit) and shape[match.start("unit") - 1] == " "
    # A suffix touches the digits: 300K is 300,000, but 300 K is a temperature.
    power = 0 if has_spaced_unit else SUFFIX_POWERS.get(unit, 0)
    if power or unit.casefold() in _ORDINAL_SUFFIXES:
        unit = ""
    if len(unit) > _MAX_SYMBOL_LENGTH:
        unit = unit.casefold().removesuffix("s")  # "1 star" and "2 Stars" have the same unit.
    unit = (match["currency"] or "") + unit
    whole_part = re.split("[.,]", match["digits"])[0]

    return NumberFormat(
        decimal_marks,
        unit,
        is_money=unit != "%" and bool(re.fullmatch(_CURRENCY, unit)),
        is_negative=opens_bracket or "-" in match["before"] + match["after"],
        digits=slice(*match.span("digits")),
        exponent=slice(*match.span("exponent")),
        power=power,
        has_trailing_minus=match["after"] == "-",
        may_be_flagged=has_spaced_unit or "0" * _MIN_DIGITS_BEFORE_FLAG in whole_part,
    )
