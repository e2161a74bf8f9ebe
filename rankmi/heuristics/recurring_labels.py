"""Recognise a table that holds the same labels once in each of several periods."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.encoding import to_sortable
from rankmi.heuristics.column_kinds import is_code_column
from rankmi.names import Name, separate_words

_PERIOD_NAME = re.compile(
    r"(\w+ )?(year|yr|fy|season|semester|term|quarter|qtr|month|week|weekday|wday|day|date|time"
    r"|period|wave|round|edition)( \w+)?"
)
_MAX_COLUMNS_SEARCHED = 20  # Labels and periods come early in a wide table.
_MIN_LABELS = 3
# Fewer labels may fall into sections by chance, unless they also come in the same order.
_MIN_LABELS_IN_ANY_ORDER = 6
# At least this share of all pairs of a label and a period must have a row.
_MIN_FILLED_SHARE = 2 / 3
# A few values that come round again and again are a category, such as the arms of a trial.
_MAX_SECTIONS_PER_LABEL = 2


def find_likeliest_labels(frame: pd.DataFrame, indicators: Collection[Name]) -> Name | None:
    """Return the column of text or codes with the most distinct values, or None if there is none.

    This is for a table without recognised labels, as when they recur too often to tell rows apart.
    """
    n_distinct = {}
    for name, column in frame.iloc[:, :_MAX_COLUMNS_SEARCHED].items():
        if name in indicators or _has_period_name(name):
            continue
        if sortable := to_sortable(column):
            may_be_labels = is_code_column(name, sortable)
        else:
            may_be_labels = pd.api.types.infer_dtype(column) in ("string", "categorical")
        if may_be_labels:
            n_distinct[name] = column.nunique()
    return max(n_distinct, key=n_distinct.__getitem__, default=None)


def mostly_recur(labels: pd.Series) -> bool:
    """Return whether there are several labels, and most rows share theirs with another row."""
    counts = labels.value_counts()
    counts = counts[counts > 0]
    return len(counts) >= _MIN_LABELS and 2 * int(counts[counts > 1].sum()) > len(labels)


def find_named_periods(frame: pd.DataFrame, label: Name) -> Name | None:
    """Return a column with a name such as "Season" that tells each label's rows apart, or None."""
    for name, column in frame.iloc[:, :_MAX_COLUMNS_SEARCHED].items():
        if name != label and _has_period_name(name) and _tells_repeats_apart(column, frame[label]):
            return name
    return None


def count_unnamed_sections(frame: pd.DataFrame, label: Name) -> int:
    """Return how many sections list much the same labels, if no column names them, and else 1.

    That is what remains of a table with a heading above each year, once the headings are dropped.
    Sections that a column does name, such as the blocks of an experiment, have lost nothing.
    """
    labels = frame[label]
    n_sections = _count_sections(labels)
    is_first_column = label == frame.columns[0]
    if n_sections > _MAX_SECTIONS_PER_LABEL * labels.nunique() and not is_first_column:
        return 1
    for _, column in frame.iloc[:, :_MAX_COLUMNS_SEARCHED].items():
        if n_sections > 1 and _is_in_blocks(column) and _tells_repeats_apart(column, labels):
            return 1
    return n_sections


def _has_period_name(name: Name) -> bool:
    return bool(_PERIOD_NAME.fullmatch(separate_words(name)))


def _is_in_blocks(column: pd.Series) -> bool:
    """Return whether the rows of each value are adjacent. Nested values never count as equal."""
    if pd.api.types.infer_dtype(column) == "mixed":
        return False
    codes, _ = pd.factorize(column.dropna())
    return bool((np.diff(codes) >= 0).all())


def _tells_repeats_apart(periods: pd.Series, labels: pd.Series) -> bool:
    """Return whether most labels occur in most of these periods, and none occurs twice in one."""
    pairs = pd.DataFrame({"label": labels, "period": periods}).dropna().astype(str)
    n_periods = pairs["period"].nunique()
    n_possible = labels.nunique() * n_periods
    if n_periods < 2 or len(pairs) < _MIN_FILLED_SHARE * n_possible:
        return False
    return not pairs.duplicated().any()


def _count_sections(labels: pd.Series) -> int:
    """Return how many runs of rows each list much the same labels once, or 1 if none do.

    A category, such as a species, repeats too. But it is sorted or scattered, and so has many short
    runs without a repeat.
    """
    codes, distinct = pd.factorize(labels.dropna())
    n_labels = len(distinct)
    max_sections = len(codes) / (_MIN_FILLED_SHARE * n_labels)
    if np.bincount(codes).max() > max_sections:
        return 1
    if n_labels < _MIN_LABELS_IN_ANY_ORDER and (codes != np.arange(len(codes)) % n_labels).any():
        return 1
    n_sections = _count_runs_without_repeats(codes)
    return n_sections if n_sections <= max_sections else 1


def _count_runs_without_repeats(codes: Array) -> int:
    n_runs = 1
    seen: set[int] = set()
    for code in codes.tolist():
        if code in seen:
            n_runs += 1
            seen.clear()
        seen.add(code)
    return n_runs
