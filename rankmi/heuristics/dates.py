"""Recognising dates, which are skipped. They are never parsed, so any order will do."""

import datetime
import re

import numpy as np
import pandas as pd

from rankmi.names import normalise_name

_MONTH = (
    r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|jän|mär|mrz|mai|okt|dez|fév|avr|juin|juil"
    r"|aoû|déc|ene|abr|ago|dic|gen|mag|giu|lug|set|ott|fev|out|mrt|mei|maj)"
    r"(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember|uar|ruar|z|i|vier|rier|s|v|r|let|tembre|obre"
    r"|embre|ro|rero|zo|o|io|sto|tiembre|ubre|iembre)?\.?"
)
_DAY = r"\d\d?(st|nd|rd|th|er)?"
_YEAR = r"'?(\d\d|\d{4})"
_JOIN = r"([-/., ]{0,2}| de | of )"
_FULL_YEAR = r"(19|20)\d\d"
_MONTH_NUMBER = r"(0?[1-9]|1[0-2])"
_SPELLINGS = (
    r"\d{4}[-/.] ?\d\d?[-/.] ?\d\d?\.?",
    rf"\d\d?[-/.] ?\d\d?[-/.] ?{_YEAR}",
    rf"{_FULL_YEAR}[-/m]{_MONTH_NUMBER}|{_MONTH_NUMBER}[-/]{_FULL_YEAR}",
    rf"({_DAY}{_JOIN})?{_MONTH}{_JOIN}({_DAY}{_JOIN})?{_YEAR}",
    rf"{_DAY}{_JOIN}{_MONTH}|{_MONTH}{_JOIN}{_DAY}|\d{{4}}{_JOIN}{_MONTH}({_JOIN}{_DAY})?",
    r"(\d{2,4}[年년] ?)?\d\d?[月월]( ?\d\d?[日일])?",
    rf"{_FULL_YEAR}[- ]?[qhw]\d\d?|[qh][1-4][- /]?{_FULL_YEAR}",
    r"\d{8}t\d{4,6}z?",
)
_DATE = re.compile(
    rf"([a-z]{{3,9}}\.?,? )??({'|'.join(_SPELLINGS)})((t|,? |, at )\d\d?:\d\d.{{0,24}})?"
)
_DATE_NAME = re.compile(r"(?<![a-z])(?<!to[ _-])(date|datum|fecha|timestamp|updated)(?![a-z])|日期")
_SAMPLE = 200


def is_date_text(column: list[str]) -> bool:
    filled = [cell for cell in map(normalise_name, column[:_SAMPLE]) if any(map(str.isalnum, cell))]
    dates = sum(len(cell) < 60 and bool(_DATE.fullmatch(cell)) for cell in filled)
    return dates > 0.8 * len(filled) if filled else False


def is_date_column(name: object, series: pd.Series | np.ndarray) -> bool:
    if isinstance(series, np.ndarray):
        return _is_date_number(name, series)
    dtype = series.dtype
    if dtype.kind == "M" or isinstance(dtype, pd.PeriodDtype):
        return True
    if dtype.kind in "fiu":
        return isinstance(dtype, np.dtype) and _is_date_number(name, series.to_numpy())
    if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
        return False
    sample = series.dropna().iloc[:_SAMPLE].tolist()
    if sample and all(isinstance(cell, datetime.date) for cell in sample):
        return True
    return is_date_text([str(cell) for cell in sample])


def _is_date_number(name: object, values: np.ndarray) -> bool:
    """20240131 under any name; a spreadsheet's day or a Unix time only under a date's name."""
    if len(values) == 0 or values[0] < 10_000:
        return False
    values = values[~np.isnan(values)]
    if len(values) == 0:
        return False
    low = values.min()
    high = values.max()
    if low >= 19_000_101 and high <= 21_001_231:
        month = values // 100 % 100
        day = values % 100
        if np.all((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31) & (values % 1 == 0)):
            return True
    words = normalise_name(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)))
    ranges = ((15_000, 60_000), (190_001, 210_012), (5e8, 4e9), (5e11, 4e12))
    in_range = any(least <= low and high <= most for least, most in ranges)
    return in_range and bool(_DATE_NAME.search(words))
