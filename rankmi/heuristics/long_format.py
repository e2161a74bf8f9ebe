"""Recognise a table in long format, and work out the options that would pivot it.

A long table has one row for each pair of a label, such as a country, and an indicator. One column
names the indicator and another holds its value. Read without `pivot`, it gives a useless result.
"""

import re
from dataclasses import dataclass
from typing import Any

import pandas as pd

from rankmi.messages import format_option, is_command_line
from rankmi.names import Name, separate_words

_STARTS_WITH_YEAR = re.compile(r"(19|20)\d\d\b.*")
_YEAR_GLOB = "[12][09][0-9][0-9]*"
_VALUE_NAME = re.compile(r"(obs |data |numeric )?value|wert|valeur|valor")
_INDICATOR_NAME = re.compile(r".*\b(indicator|series|variable|measure|metric)\b.*")
_TIME_NAME = re.compile(r"year|time|time period|period|date")

# These limits keep the check cheap on a large table.
_MAX_SAMPLED_ROWS = 20_000
_MAX_COLUMNS_SEARCHED_FOR_TIME = 40
_MAX_TEXT_COLUMNS_SEARCHED = 30
_MAX_NUMERIC_COLUMNS = 10  # A table with more is wide, unless they are years.
# Two stacked downloads of one indicator each rarely list exactly the same labels.
_MAX_DISTINCT_SHARE_WITH_YEARS = 0.75


@dataclass(frozen=True)
class LongFormat:
    """The finding that a table seems to be in long format.

    Attributes
    ----------
    options
        The values of `pivot`, `values`, `id` and perhaps `time` that would make the table wide.
    is_confirmed_by_names
        Whether a column has a name such as "indicator" or "value". If none has, the table may
        simply be a wide one with a single measurement.
    """

    options: dict[str, Name]
    is_confirmed_by_names: bool

    @property
    def has_years_as_columns(self) -> bool:
        """Whether the values lie in one column for each year, as in the World Bank's files."""
        return self.options["values"] == _YEAR_GLOB

    @property
    def hint(self) -> str:
        """Sentences that tell the user what was found, and which options to type."""
        separator = " " if is_command_line() else ", "
        options = separator.join(format_option(*item) for item in self.options.items())
        return (
            "This table is in long format, with a row for each indicator. "
            f"Use {options} to give each indicator its own column."
        )


def has_indicator_name(name: Name) -> bool:
    """Return whether a column's name, such as "Series Name", says that its cells name features."""
    return bool(_INDICATOR_NAME.fullmatch(separate_words(name)))


def detect_long_format(frame: pd.DataFrame, time: list[Name]) -> LongFormat | None:
    """Return how to pivot the frame if it seems to be in long format, and otherwise None.

    `time` holds the column of periods, if the user named one.
    """
    dtypes = dict(zip(frame.columns.tolist(), frame.dtypes, strict=True))
    time_columns = time + [
        name
        for name in frame.columns[:_MAX_COLUMNS_SEARCHED_FOR_TIME]
        if _TIME_NAME.fullmatch(separate_words(name))
    ]
    text_columns = [
        name
        for name, dtype in dtypes.items()
        if dtype.kind == "O" and not getattr(dtype, "ordered", False)
    ]
    sample = frame.iloc[:: len(frame) // _MAX_SAMPLED_ROWS + 1]
    n_distinct = {
        name: sample[name].dropna().map(str).nunique()
        for name in text_columns[:_MAX_TEXT_COLUMNS_SEARCHED]
        if name not in time_columns
    }
    # Both the labels and the indicators of a long table repeat.
    has_years = sum(bool(_STARTS_WITH_YEAR.fullmatch(str(name))) for name in dtypes) > 1
    is_named = any(map(has_indicator_name, n_distinct))
    max_distinct = len(sample) * (_MAX_DISTINCT_SHARE_WITH_YEARS if has_years and is_named else 0.5)
    repeating = [name for name, count in n_distinct.items() if 2 <= count <= max_distinct]
    if len(repeating) < 2:
        return None

    named_indicator = [
        name for name in repeating if _INDICATOR_NAME.fullmatch(separate_words(name))
    ]
    if named_indicator:
        pivot = max(named_indicator, key=n_distinct.__getitem__)
    else:  # A table usually has fewer indicators than labels.
        pivot = min(repeating, key=n_distinct.__getitem__)
    labels = [name for name in repeating if name != pivot and name not in named_indicator]
    if not labels:
        return None
    label = max(labels, key=n_distinct.__getitem__)

    numeric = [name for name in dtypes if name not in text_columns and name not in time_columns]
    values = _find_value_column(sample, numeric, [label, pivot], bool(named_indicator))
    if values is None:
        return None
    options = {"pivot": pivot, "values": values, "id": label}
    if time_columns and frame[time_columns[0]].nunique() > 1:
        options["time"] = time_columns[0]
    return LongFormat(options, bool(named_indicator) or _has_value_name(values))


def _find_value_column(
    sample: pd.DataFrame, numeric: list[Any], keys: list[Name], has_indicator_name: bool
) -> Name | None:
    """Return the column that holds the values, or a glob if there is one for each year.

    `numeric` lists the candidates, and `keys` the columns of labels and of indicators.
    """
    are_years = len(numeric) > 1 and all(_STARTS_WITH_YEAR.fullmatch(str(name)) for name in numeric)
    if has_indicator_name and are_years:
        return _YEAR_GLOB
    if len(numeric) > _MAX_NUMERIC_COLUMNS:
        return None
    # A numeric code is constant within its label or its indicator, while values vary within both.
    groupings = [sample.groupby(sample[key].map(str)) for key in keys]
    varying = [
        name for name in numeric if all(groups[name].nunique().max() > 1 for groups in groupings)
    ]
    if len(varying) == 1:
        return varying[0]
    return next(filter(_has_value_name, varying), None) if has_indicator_name else None


def _has_value_name(name: Name) -> bool:
    return bool(_VALUE_NAME.fullmatch(separate_words(name)))
