"""Recognise columns of dates, so that they are not used as features.

The dates are never parsed, so it does not matter whether the day or the month is written first.
"""

import datetime
import re

import numpy as np
import pandas as pd

from rankmi.names import normalise_name

DATE_SAMPLE_SIZE = 200  # Only this many cells of a column of text are examined.

# This matches month names, full or abbreviated, in English, German, French, Spanish and
# related languages.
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
_DATE_FORMATS = (
    r"\d{4}[-/.] ?\d\d?[-/.] ?\d\d?\.?",  # 2024-01-31
    rf"\d\d?[-/.] ?\d\d?[-/.] ?{_YEAR}",  # 31/01/2024
    rf"{_FULL_YEAR}[-/m]{_MONTH_NUMBER}|{_MONTH_NUMBER}[-/]{_FULL_YEAR}",  # 2024-01
    rf"({_DAY}{_JOIN})?{_MONTH}{_JOIN}({_DAY}{_JOIN})?{_YEAR}",  # 31 jan 2024
    rf"{_DAY}{_JOIN}{_MONTH}|{_MONTH}{_JOIN}{_DAY}",  # 31 jan
    rf"\d{{4}}{_JOIN}{_MONTH}({_JOIN}{_DAY})?",  # 2024 jan
    r"(\d{2,4}[年년] ?)?\d\d?[月월]( ?\d\d?[日일])?",  # 2024年1月31日
    rf"{_FULL_YEAR}[- ]?[qhw]\d\d?|[qh][1-4][- /]?{_FULL_YEAR}",  # 2024-q1
    r"\d{8}t\d{4,6}z?",  # 20240131t1200z
)
_WEEKDAY = r"[a-z]{3,9}\.?,? "
_TIME_OF_DAY = r"(t|,? |, at )\d\d?:\d\d.{0,24}"
_DATE = re.compile(rf"({_WEEKDAY})??({'|'.join(_DATE_FORMATS)})({_TIME_OF_DAY})?")
_MAX_DATE_LENGTH = 59  # characters
_MIN_SHARE_OF_DATES = 0.8

# This matches column names that suggest dates. It excludes "to date", as in "sales to date".
_DATE_NAME = re.compile(r"(?<![a-z])(?<!to[ _-])(date|datum|fecha|timestamp|updated)(?![a-z])|日期")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")
_MIN_DATE_NUMBER = 10_000  # A smaller number cannot be a date in any of the ranges below.
_YYYYMMDD_RANGE = (1900_01_01, 2100_12_31)
_RANGES_NEEDING_A_DATE_NAME = (
    (15_000, 60_000),  # a spreadsheet's day number
    (1900_01, 2100_12),  # YYYYMM
    (5e8, 4e9),  # Unix time in seconds
    (5e11, 4e12),  # Unix time in milliseconds
)


def is_date_text(column: list[str]) -> bool:
    """Return whether over 80% of the first cells are dates, ignoring blanks and punctuation."""
    sample = map(normalise_name, column[:DATE_SAMPLE_SIZE])
    texts = [text for text in sample if any(map(str.isalnum, text))]
    n_dates = sum(len(text) <= _MAX_DATE_LENGTH and bool(_DATE.fullmatch(text)) for text in texts)
    return n_dates > _MIN_SHARE_OF_DATES * len(texts)


def is_date_column(name: object, series: pd.Series | np.ndarray) -> bool:
    """Return whether the column holds dates, as a date type, as text or as numbers."""
    if isinstance(series, np.ndarray):
        return _are_numeric_dates(name, series)
    dtype = series.dtype
    if dtype.kind == "M" or isinstance(dtype, pd.PeriodDtype):
        return True
    if dtype.kind in "fiu":
        return isinstance(dtype, np.dtype) and _are_numeric_dates(name, series.to_numpy())
    if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
        return False
    sample = series.dropna().iloc[:DATE_SAMPLE_SIZE].tolist()
    if sample and all(isinstance(cell, datetime.date) for cell in sample):
        return True
    return is_date_text([str(cell) for cell in sample])


def _are_numeric_dates(name: object, values: np.ndarray) -> bool:
    """Return whether the numbers encode dates.

    YYYYMMDD values, such as 20240131, always count. Other encodings, such as Unix time, count only
    if the column's name suggests a date.
    """
    if len(values) == 0 or values[0] < _MIN_DATE_NUMBER:
        return False
    values = values[~np.isnan(values)]
    if len(values) == 0:
        return False
    lowest = values.min()
    highest = values.max()

    def lie_within(bounds: tuple[float, float]) -> bool:
        return bool(bounds[0] <= lowest and highest <= bounds[1])

    if lie_within(_YYYYMMDD_RANGE):
        month = values // 100 % 100
        day = values % 100
        if np.all((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31) & (values % 1 == 0)):
            return True
    if not any(map(lie_within, _RANGES_NEEDING_A_DATE_NAME)):
        return False
    words = normalise_name(_CAMEL_CASE_BOUNDARY.sub(" ", str(name)))
    return bool(_DATE_NAME.search(words))
