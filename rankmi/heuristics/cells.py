"""What one cell says. Cells are judged by their shape, with every digit written as 0, so a column
of a million numbers needs only a few judgements."""

import contextlib
import functools
import math
import re
from typing import Any, NamedTuple

import pandas as pd

from rankmi.names import normalise_name

MISSING_MARKERS = frozenset(
    ["", "na", "n/a", "n.a.", "n.a", "<na>", "nan", "null", "none", "-", "--", "---", "—", "?"]
    + [".", "..", "...", "…", ":", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!"]
    + ["#null!", "#spill!", "#calc!", "#error!", "#nv", "#wert!"]
)
_WORDS = {"yes": 1, "true": 1, "y": 1, "no": 0, "false": 0, "n": 0}
YES_OR_NO = "yes/no"

# Not NFKC, which would read the footnote in 12.5¹ as a digit.
_PLAIN = {chr(ord(plain) + 0xFEE0): plain for plain in "0123456789.,+-%()$"}
_PLAIN |= dict.fromkeys("−–‒‑", "-") | dict.fromkeys("\u00a0\u202f\u2009\u3000", " ") | {"’": "'"}
_PLAIN |= dict.fromkeys("\u200b\u200e\u200f", "")
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)

_CURRENCY = (
    r"[A-Z]{0,3}[$£¥¢€₠-₿￥￡฿]|(?:kr|Rs|Rp|Fr)\.?|%"
    r"|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL"
)
_NUMBER = re.compile(
    rf"""\s*(?P<before>['=#]?[(+-]?\ ?(?P<currency>{_CURRENCY})?\ *[(+-]?\ ?)
    (?P<digits>0(?:[0.,' ]*0)?|[.,]0+)(?P<exponent>[eE][+-]?0+)?\.?(?P<closed>\))?
    \ ?(?P<unit>(?![ .,:;/+?<>~_*†‡¹²³⁰-⁹])[^0()=-]{{1,14}}?(?:-stars?)?)?
    \ *(?P<after>[)=-]?)\s*""",
    re.VERBOSE,
)
_NO_MONEY = re.compile(r"\s*(?:([$€£¥₹]) *-|- *([$€£¥₹]))\s*")  # zero, in accounting formats
STATUS_FLAG = re.compile(r"(?!bn)[bcdefnprsuz]{1,3}")  # as Eurostat writes after a value
_FLAGGED_GAP = re.compile(f": ?{STATUS_FLAG.pattern}")
SUFFIX_POWERS = {"k": 3, "K": 3, "M": 6, "B": 9, "T": 12}
_INFINITY = re.compile(r"([+-]?)(inf|infinity|∞)")
_ORDINALS = {"st", "nd", "rd", "th", "º", "ª"}
_GROUPED = {
    mark: re.compile(rf"(0*|0{{1,3}}([{group}' ])000(\2(000))*|0{{1,2}}(,00)+,000)(\{mark}0+)?")
    for mark, group in ((".", ","), (",", "."))
}


class NumberFormat(NamedTuple):
    decimal_marks: str  # the decimal marks under which it is a number
    unit: str
    is_money: bool = False
    is_negative: bool = False
    digits: slice = slice(0)
    exponent: slice = slice(0)
    constant: float | None = None  # for words, which have no digits
    power: int = 0  # of ten, as the B in 1.3B gives


def normalise_characters(text: str) -> str:
    """Full-width digits, odd minus signs and odd spaces as their ASCII equals."""
    if not text.isascii():
        for odd, usual in _PLAIN.items():
            text = text.replace(odd, usual)
    return text


def to_text(value: Any, mark: str = ".") -> str:
    """A typed value as a cell that reads back as the same value."""
    if pd.isna(value) is True:  # of a list, it is an array
        return ""
    if not isinstance(value, float):
        return str(value)
    text = repr(float(value)).removesuffix(".0")
    if text[-4:-3] == "." and "e" not in text:
        text += "0"  # 1.234 is not 1234
    return text.replace(".", mark)


def to_key(cell: object) -> object:
    """2015, 2015.0 and ２０１５ are one value, and so are Low and low."""
    text = normalise_name(cell)
    for read in (int, float):
        with contextlib.suppress(ValueError):
            number = read(text)
            return text if pd.isna(number) else number
    return text


def mask_digits(text: bytes) -> bytes:
    return text.translate(_DIGITS_TO_ZERO)


def to_shape(cell: str) -> str:
    return mask_digits(normalise_characters(cell).encode()).decode()


def is_missing_marker(shape: str) -> bool:
    word = shape.strip("$€£ \t\r\n").casefold()
    return bool(_FLAGGED_GAP.fullmatch(word)) or (
        word in MISSING_MARKERS and not _NO_MONEY.fullmatch(shape)
    )


@functools.lru_cache(maxsize=1 << 14)
def parse_number_format(shape: str) -> NumberFormat | None:
    word = shape.strip().casefold()
    if word in _WORDS:
        return NumberFormat(".,", YES_OR_NO, constant=_WORDS[word])
    if nothing := _NO_MONEY.fullmatch(shape):
        return NumberFormat(".,", nothing[1] or nothing[2], is_money=True, constant=0)
    if infinite := _INFINITY.fullmatch(word):
        return NumberFormat(".,", "", is_negative=infinite[1] == "-", constant=math.inf)
    match = _NUMBER.fullmatch(shape) if len(shape) < 400 else None
    if not match:
        return None
    marks = "".join(mark for mark in ".," if _GROUPED[mark].fullmatch(match["digits"]))
    bracketed = "(" in match["before"]
    if not marks or bracketed != bool(match["closed"] or match["after"] == ")"):
        return None
    unit = (match["unit"] or "").strip()
    power = 0 if f" {unit}" in shape else SUFFIX_POWERS.get(unit, 0)  # 300K is many, and 300 K warm
    if power or unit.casefold() in _ORDINALS:
        unit = ""
    if len(unit) > 3:
        unit = unit.casefold().removesuffix("s")  # 1 star, 2 Stars
    unit = (match["currency"] or "") + unit
    return NumberFormat(
        marks,
        unit,
        is_money=unit != "%" and bool(re.fullmatch(_CURRENCY, unit)),
        is_negative=bracketed or "-" in match["before"] + match["after"],
        digits=slice(*match.span("digits")),
        exponent=slice(*match.span("exponent")),
        power=power,
    )
